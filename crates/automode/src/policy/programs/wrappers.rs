//! What a program that starts others does itself. guard-shell reports the commands that it starts.

use guard_shell::{Command, Options, Text, listed};

use super::environment;
use crate::policy::analysis::{Analysis, Content};
use crate::policy::rules;

/// Wrappers that do nothing but run what they are given.
const TRANSPARENT: &str =
    "env timeout gtimeout nice stdbuf xargs command builtin exec eval source . trap sh bash zsh dash busybox fd fdfind";

pub(super) fn judge(analysis: &mut Analysis<'_>, command: &Command<'_>) {
    match command.name {
        "sudo" | "doas" | "pkexec" | "run0" | "su" | "runuser" | "nsenter" | "chroot" => analysis.object(&rules::SUDO),
        "systemd-run" => analysis.object(&rules::SERVICE),
        "awk" | "gawk" | "mawk" | "nawk" => awk(analysis, command),
        "find" | "gfind" => {
            command
                .args
                .iter()
                .take_while(|arg| !arg.value.starts_with(['-', '(', '!']))
                .for_each(|root| analysis.list(root));
            if command.args.iter().any(|arg| arg.value.starts_with("-fprint") || arg.value == "-fls") {
                analysis.doubt();
            }
        }
        "time" | "gtime" | "strace" | "ltrace" => {
            let (options, _) = Options::leading(command.args, "-e:f?o:p:s: --output:");
            options.values("o output").for_each(|file| analysis.write(file, Content::Replace(&Text::unknown())));
            if options.has("o output") || command.name.ends_with("trace") {
                analysis.doubt();
            }
        }
        name if listed(TRANSPARENT, name) => {}
        _ => analysis.run_unknown(),
    }
}

fn awk(analysis: &mut Analysis<'_>, command: &Command<'_>) {
    let (options, rest) =
        Options::leading(command.args, "-F:v:f:e:i: --field-separator: --assign: --file: --source: --include:");
    let (program, files) = rest.split_at(usize::from(!options.has("f file e source")).min(rest.len()));
    analysis.now.marks |= command.marks();
    for code in options.values("e source").chain(program) {
        let writes = code.value.split('>').skip(1).any(|after| after.trim_start().starts_with('"'));
        if writes || code.value.contains("system") || code.value.contains("getline") {
            analysis.doubt();
        }
        if code.value.contains("ENVIRON") {
            analysis.doubt();
            analysis.now.marks |= environment::marks(analysis);
        }
    }
    options.values("f file").for_each(|file| analysis.read(file));
    let edits = options.has("i include");
    for file in files
        .iter()
        .filter(|file| file.value != "-" && (!file.value.contains('=') || file.value.starts_with(['/', '.'])))
    {
        analysis.read(file);
        if edits {
            analysis.doubt();
            analysis.write(file, Content::Edit);
        }
    }
}
