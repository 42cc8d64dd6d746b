//! Programs that run the command in their arguments. To add one, add a row to [`WRAPPERS`].

use crate::state::State;
use crate::walk::Walker;
use crate::{Options, Role, Text, Unseen, listed};

struct Wrapper {
    names: &'static str,
    /// The subcommands that run something, for a program that has others too.
    subcommands: &'static str,
    /// Its flags, as [`Options`] reads them.
    flags: &'static str,
    /// How many operands of its own stand before the command.
    skips: usize,
    /// Flags whose value is shell code.
    code: &'static str,
    /// Flags whose value is the directory to run in.
    chdir: &'static str,
    /// Flags with which it runs nothing.
    idle: &'static str,
    /// Whether it joins the words and gives them to a shell.
    joins: bool,
    /// A use of it that runs `m 1`.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests read it"))]
    example: &'static str,
}

const fn wrapper(names: &'static str, flags: &'static str, example: &'static str) -> Wrapper {
    Wrapper { names, subcommands: "", flags, skips: 0, code: "", chdir: "", idle: "", joins: false, example }
}

const fn runner(names: &'static str, subcommands: &'static str, flags: &'static str, example: &'static str) -> Wrapper {
    Wrapper { subcommands, chdir: "C dir cwd directory prefix", ..wrapper(names, flags, example) }
}

const NPX: &str = "-yqp:c:w:C: --yes --no --quiet --no-install --package: --call: --workspace: --prefix: --bun";
const UV: &str = "-qvmp:w: --with: --from: --python: --project: --directory: --package: --extra: --group: --env-file: --index: \
    --with-requirements: --with-editable: --spec:";

#[rustfmt::skip]
static WRAPPERS: &[Wrapper] = &[
    Wrapper { chdir: "D chdir", idle: "l list e edit v K", ..wrapper("sudo doas pkexec run0",
        "-AbEHiknPSsleKvu:g:h:p:C:D:R:T:U:r:t: --user: --group: --chdir: --preserve-env? --login --shell --list --edit",
        "sudo -u root A=1 m 1") },
    Wrapper { code: "c command", skips: usize::MAX, ..wrapper("su runuser script", "-lmpqaefc:s:u:g: --command:", "su - root -c 'm 1'") },
    Wrapper { code: "S split-string", chdir: "C chdir", ..wrapper("env genv",
        "-i0vu:C:S:P: --ignore-environment --null --unset: --chdir: --split-string:", "env -i -u B A=1 m 1") },
    Wrapper { skips: 1, ..wrapper("timeout gtimeout",
        "-vfpk:s: --signal: --kill-after: --preserve-status --foreground --verbose", "timeout -k 1 5 m 1") },
    wrapper("nice", "-0123456789n: --adjustment:", "nice -n 5 m 1"),
    wrapper("ionice", "-tc:n: --class: --classdata:", "ionice -c 3 m 1"),
    wrapper("nohup setsid unbuffer chronic busybox toybox shx noglob", "-fwc", "nohup m 1"),
    wrapper("caffeinate", "-dimsut:w:", "caffeinate -i m 1"),
    wrapper("time gtime", "-pvaqlo:f: --output: --format: --verbose --portability --append", "/usr/bin/time -f %e m 1"),
    wrapper("stdbuf", "-i:o:e: --input: --output: --error:", "stdbuf -oL m 1"),
    Wrapper { skips: 1, ..wrapper("taskset chrt chroot setarch faketime", "-acfrbio --userspec:", "taskset -c 0 m 1") },
    Wrapper { skips: 1, code: "c command", ..wrapper("flock", "-sxenuow:E:c: --timeout: --command:", "flock lock -c 'm 1'") },
    Wrapper { joins: true, ..wrapper("watch", "-bcegtwpxd?n: --interval: --differences? --exec", "watch -n 1 'm 1'") },
    wrapper("strace ltrace", "-fcCtTrvyqe:o:p:s:E:u:", "strace -f -e open m 1"),
    wrapper("valgrind fakeroot unshare nsenter bwrap firejail proxychains proxychains4 torsocks eatmydata systemd-run", "-q", "valgrind -q m 1"),
    Wrapper { joins: true, ..wrapper("watchexec", "-crnpqe:w:i:f:d: --exts: --watch: --ignore: --restart --clear?", "watchexec -e rs m 1") },
    wrapper("xvfb-run", "-an:s:e:f: --server-args:", "xvfb-run -a m 1"),
    wrapper("sshpass", "-ep:f:", "sshpass -p x m 1"),
    wrapper("entr", "-acdnprz", "entr -c m 1"),
    wrapper("cross-env dotenv env-cmd", "-e:f:c:v:", "cross-env A=1 m 1"),
    Wrapper { code: "c call", ..wrapper("npx pnpx bunx", NPX, "npx -y m@latest 1") },
    Wrapper { code: "c call", ..runner("npm", "exec x", NPX, "npm exec -- m 1") },
    Wrapper { code: "c shell-mode", ..runner("pnpm yarn", "exec dlx", "-rwsc:C:F: --filter: --dir: --cwd: --package: --shell-mode:", "pnpm -C . exec m 1") },
    runner("bun", "x", NPX, "bun x m 1"),
    wrapper("corepack", "", "corepack m 1"),
    wrapper("uvx", UV, "uvx --from x m 1"),
    runner("uv pipx", "run", UV, "uv run --with x m 1"),
    runner("poetry pipenv pdm hatch rye pixi", "run", "-qvC:e: --directory: --environment:", "poetry run m 1"),
    runner("conda mamba micromamba", "run", "-n:p: --name: --cwd:", "conda run -n x m 1"),
    runner("bundle rbenv pyenv asdf volta", "exec run", "", "bundle exec m 1"),
    Wrapper { skips: 1, ..runner("direnv rustup aws-vault", "exec run", "", "rustup run stable m 1") },
    runner("mise doppler op infisical", "exec x run", "-p:c: --env-file:", "mise exec -- m 1"),
    Wrapper { code: "run command", skips: usize::MAX, ..wrapper("nix-shell", "-p --run: --command:", "nix-shell -p x --run 'm 1'") },
    Wrapper { joins: true, ..runner("tmux", "new new-session new-window neww split-window run-shell", "-ds:n:t:c:L:S:x:y:", "tmux new -d -s x 'm 1'") },
    wrapper("screen", "-dmDLS:", "screen -dmS x m 1"),
];

impl Wrapper {
    /// Its flags, and the words after them.
    fn split<'a>(&self, args: &'a [Text]) -> Option<(Vec<Options<'a>>, &'a [Text])> {
        let (first, mut rest) = Options::leading(args, self.flags);
        let mut all = vec![first];
        let is_subcommand = !self.subcommands.is_empty();
        if is_subcommand && !listed(self.subcommands, &rest.first()?.value) {
            return None;
        }
        for _ in 0..self.skips.saturating_add(usize::from(is_subcommand)).min(args.len()) {
            let Some((_, after)) = rest.split_first() else { break };
            let (options, after) = Options::leading(after, self.flags);
            rest = after;
            let is_end = options.separator.is_some();
            all.push(options);
            if is_end {
                break;
            }
        }
        Some((all, rest))
    }
}

impl Walker<'_> {
    pub(super) fn wrapper(&mut self, name: &str, argv: &[Text], state: &State) -> bool {
        let args = argv.get(1..).unwrap_or_default();
        let mut rows = WRAPPERS.iter().filter(|row| listed(row.names, name));
        let Some((row, (options, mut rest))) = rows.find_map(|row| Some((row, row.split(args)?))) else { return false };
        let mut inner = state.clone();
        while let Some((word, after)) = rest.split_first().filter(|(word, _)| word.value == "-" || is_assignment(word))
        {
            if word.value != "-" {
                let name = self.assign_text(word, &mut inner);
                inner.export(name);
            }
            rest = after;
        }
        let values = |names| options.iter().flat_map(move |options| options.values(names));
        let starts_shell = matches!(name, "sudo" | "su" | "doas" | "chroot") && self.frame.stdin.is_some();
        let runs_nothing = rest.is_empty() && values(row.code).next().is_none() && !starts_shell;
        if runs_nothing || options.iter().any(|options| options.has(row.idle)) {
            return false;
        }
        self.report(argv, name, Role::Wrapper, state);
        let own = args.get(..args.len() - rest.len()).unwrap_or_default();
        if options.iter().any(|options| options.unknown) || own.iter().any(|arg| arg.has_hole() && !is_assignment(arg))
        {
            self.host.unseen(Unseen::Doubt);
        }
        for directory in values(row.chdir) {
            self.enter(directory, true, &mut inner);
        }
        self.deeper(|walker| match values(row.code).last() {
            Some(code) => walker.run_code(&Text::join(std::iter::once(code).chain(rest), " "), Vec::new(), &inner),
            None if rest.is_empty() => drop(walker.shell(&[], &inner)),
            None if row.joins => walker.run_code(&Text::join(rest, " "), Vec::new(), &inner),
            None => walker.launch(&without_version(rest), &inner),
        });
        true
    }
}

fn is_assignment(word: &Text) -> bool {
    let name = crate::syntax::name_length(&word.value);
    name > 0 && word.value.as_bytes().get(name) == Some(&b'=')
}

/// Package runners take `name@version` for a program.
fn without_version(argv: &[Text]) -> Vec<Text> {
    let mut argv = argv.to_vec();
    if let Some(program) = argv.first_mut().filter(|program| !program.value.starts_with(['.', '/']))
        && let Some(at) = program.value.rfind('@').filter(|at| *at > 0)
    {
        program.value.truncate(at);
    }
    argv
}

#[cfg(test)]
mod tests {
    use crate::{Budget, Command, Host, Start, Text, Unseen, walk};

    #[derive(Default)]
    struct Last(String, Budget);

    impl Host for Last {
        fn run(&mut self, command: &Command<'_>) -> Text {
            self.0 = command.to_string();
            Text::unknown()
        }
        fn unseen(&mut self, what: Unseen) {
            panic!("{what}");
        }
        fn budget(&mut self) -> &mut Budget {
            &mut self.1
        }
    }

    #[test]
    fn each_example_runs_its_command() {
        for row in super::WRAPPERS {
            let mut last = Last::default();
            walk(row.example, Start::in_directory("/"), &mut last);
            assert_eq!(last.0, "m 1", "{}", row.example);
        }
    }
}
