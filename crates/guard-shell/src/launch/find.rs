//! `find` and `fd`, and the commands that they run on what they find.

use std::rc::Rc;

use super::feeders::fill;
use super::search::{Search, takes_values};
use crate::state::State;
use crate::walk::Walker;
use crate::{Open, Options, Text, Unseen};

impl Walker<'_> {
    /// `-delete` is reported as `rm -d` of what is found, and `-fprint` as a redirect.
    pub(super) fn find(&mut self, args: &[Text], state: &State) -> bool {
        let is_option =
            |arg: &&Text| matches!(arg.value.as_str(), "-H" | "-L" | "-P" | "-E" | "-x" | "-s" | "-O1" | "-O2" | "-O3");
        let (options, args) = args.split_at(args.iter().take_while(is_option).count());
        let (roots, expression) =
            args.split_at(args.iter().take_while(|arg| !arg.value.starts_with(['-', '(', '!'])).count());
        let mut search = Search::new(roots, expression, state.cwd.clone());
        search.is_exact = true;
        search.follows_links =
            options.iter().chain(expression).any(|arg| matches!(arg.value.as_str(), "-L" | "-follow"));
        if roots.iter().any(Text::has_hole) {
            self.host.unseen(Unseen::Doubt);
        }
        let (mut at, mut prints_paths, mut prints_more, mut acts) = (0, false, false, false);
        while let Some(word) = expression.get(at) {
            let reached = || Text::found_by(search.reaching(at));
            let values = expression.get(at + 1..).unwrap_or_default();
            let count = takes_values(&word.value, values);
            match word.value.as_str() {
                "-delete" => self.launch(&["rm".into(), "-d".into(), reached()], state),
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let command = values.get(..count.unwrap_or(1).saturating_sub(1)).unwrap_or_default();
                    let mut inner = state.clone();
                    inner.cwd = inner.cwd.filter(|_| !word.value.ends_with("dir"));
                    let argv: Vec<_> = command.iter().map(|word| fill(word, "{}", &reached())).collect();
                    self.maybe(true, |walker| walker.launch(&argv, &inner));
                }
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => {
                    for file in values.iter().take(1) {
                        self.host.open(file, Open::Replace(&Text::unknown()), self.frame.scope(state));
                    }
                }
                "-print" | "-print0" => prints_paths = true,
                "-printf" | "-ls" => prints_more = true,
                _ if count.is_none() => self.host.unseen(Unseen::Doubt),
                _ => {}
            }
            acts |= word.value == "-delete" || word.value.starts_with("-exec") || word.value.starts_with("-ok");
            at += 1 + count.unwrap_or(0);
        }
        if !prints_more && (prints_paths || !acts) {
            self.print(Text::found_by(search));
        }
        prints_more
    }

    pub(super) fn fd(&mut self, args: &[Text], state: &State) -> bool {
        let starts = |arg: &Text| {
            let is_cluster =
                arg.value.starts_with('-') && !arg.value.starts_with("--") && arg.value.ends_with(['x', 'X']);
            is_cluster || matches!(arg.value.as_str(), "--exec" | "--exec-batch")
        };
        let (own, command) = args.split_at(args.iter().position(starts).map_or(args.len(), |at| at + 1));
        let spec = "-HIusigFalLp0xXe:t:d:E:S:c: --hidden --no-ignore --glob --extension: --type: --max-depth: --exclude: --exec --exec-batch";
        let options = Options::parse(own, spec);
        if options.unknown {
            self.host.unseen(if args.iter().any(|arg| arg.value.starts_with("--exec")) {
                Unseen::Code(0)
            } else {
                Unseen::Doubt
            });
        }
        let extensions: Vec<_> = options.values("e extension").collect();
        let name = match (extensions.as_slice(), options.word(0)) {
            ([extension], _) => format!("*.{}", extension.value.trim_start_matches('.')),
            (_, glob) if options.has("g glob") && !options.has("p") => glob.to_owned(),
            (_, plain) if plain.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => {
                format!("*{plain}*")
            }
            _ => "*".to_owned(),
        };
        let roots: Vec<_> = options.from(1).iter().copied().cloned().collect();
        let expression = ["-mindepth".into(), "1".into(), "-iname".into(), name.into()];
        let paths = Text::found_by(Search::new(&roots, &expression, state.cwd.as_ref().map(Rc::clone)));
        if command.is_empty() {
            self.print(paths);
            return false;
        }
        let mut argv: Vec<_> =
            command.iter().filter(|word| word.value != ";").map(|word| fill(word, "{}", &paths)).collect();
        if !command.iter().any(|word| word.value.contains('{')) {
            argv.push(paths);
        }
        for part in ["{.}", "{/}", "{//}", "{/.}"] {
            argv = argv.iter().map(|word| fill(word, part, &Text::unknown())).collect();
        }
        self.maybe(true, |walker| walker.launch(&argv, state));
        false
    }
}
