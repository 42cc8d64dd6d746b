//! Programs that start other commands.

mod awk;
mod feeders;
mod find;
mod search;
mod shells;
mod wrappers;

pub use search::{Entry, Search};

use crate::state::State;
use crate::walk::Walker;
use crate::{Role, Text};

impl Walker<'_> {
    /// Reports `argv` and what it starts, if it is a program that starts others.
    pub(crate) fn unwrap(&mut self, name: &str, argv: &[Text], state: &State) -> bool {
        let args = argv.get(1..).unwrap_or_default();
        if matches!(args, [only] if matches!(only.value.as_str(), "--help" | "--version")) {
            return false;
        }
        let follow = match name {
            "xargs" => Self::xargs,
            "parallel" => Self::parallel,
            "find" | "gfind" => Self::find,
            "fd" | "fdfind" => Self::fd,
            "awk" | "gawk" | "mawk" | "nawk" => Self::awk,
            "sh" | "bash" | "zsh" | "dash" | "ksh" | "ash" | "mksh" | "fish" | "csh" | "tcsh" => Self::shell,
            _ => return self.wrapper(name, argv, state),
        };
        let reported = self.report(argv, name, Role::Wrapper, state);
        if self.deeper(|walker| follow(walker, args, state)) {
            self.print(reported);
        }
        true
    }

    /// Walks `code` in a new shell. `arguments` begin with `$0`.
    fn run_code(&mut self, code: &Text, arguments: Vec<Text>, state: &State) {
        let child = state.child(if arguments.is_empty() { vec!["sh".into()] } else { arguments });
        self.process(|walker| walker.code(code, child.into()));
    }
}
