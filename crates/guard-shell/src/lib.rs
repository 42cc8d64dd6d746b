//! Shows the commands that bash would run for a piece of shell text, without running any.
//!
//! [`walk`] follows the text as bash would: it expands words, tracks variables and the directory through every
//! branch, and looks through wrappers such as `sudo`, `xargs` and `sh -c`. It tells a [`Host`] each command that
//! could run, and each place where it cannot tell. It holds no policy, and reads the disk only through the host.
//!
//! ```
//! use guard_shell::{Budget, Command, Host, Start, Text, Unseen, walk};
//!
//! #[derive(Default)]
//! struct Lines(Vec<String>, Budget);
//!
//! impl Host for Lines {
//!     fn run(&mut self, command: &Command<'_>) -> Text {
//!         self.0.push(command.to_string());
//!         Text::unknown()
//!     }
//!     fn unseen(&mut self, what: Unseen) {
//!         self.0.push(what.to_string());
//!     }
//!     fn budget(&mut self) -> &mut Budget {
//!         &mut self.1
//!     }
//! }
//!
//! let mut lines = Lines::default();
//! walk("x=rm; nice $x -r {a,b}", Start::in_directory("/work"), &mut lines);
//! assert_eq!(lines.0, ["nice rm -r a b", "rm -r a b"]);
//! ```

mod budget;
mod escape;
mod expand;
mod host;
mod launch;
mod options;
mod state;
mod syntax;
mod text;
mod walk;

pub use budget::{Budget, Limit};
pub use escape::unescape;
pub use expand::matches as glob_matches;
pub use host::{Command, Host, Open, Role, Scope, Unseen};
pub use launch::{Entry, Search};
pub use options::{Options, listed};
pub use text::{Marks, Source, Text};
pub use walk::{Start, absolute, walk, walk_argv};
