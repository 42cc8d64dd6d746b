use std::fmt;

use crate::state::State;
use crate::{Budget, Marks, Text};

/// Who hears what would run, and answers what the walk asks about the machine.
///
/// The defaults know nothing about the machine, so every answer that depends on it is unknown.
pub trait Host {
    /// `command` could run. Returns what it prints. A command is reported once for each state that can reach it.
    fn run(&mut self, command: &Command<'_>) -> Text;

    /// Something could run that the walk cannot show.
    fn unseen(&mut self, what: Unseen);

    /// The work done so far.
    fn budget(&mut self) -> &mut Budget;

    /// A redirect opens `path`. Returns what reading it gives.
    fn open(&mut self, _path: &Text, _how: Open<'_>, _scope: Scope<'_>) -> Text {
        Text::unknown()
    }

    /// A variable of the environment, or `None` if it is certainly unset.
    fn variable(&mut self, _name: &str) -> Option<Text> {
        Some(Text::unknown())
    }

    /// The physical path of `path`, if it is certainly a directory.
    fn directory(&mut self, _path: &str) -> Option<String> {
        None
    }

    /// The names in the directory at `path`, none if it is not one, or `None` if they cannot be listed.
    fn list(&mut self, _path: &str) -> Option<Vec<String>> {
        None
    }

    /// A shell is about to run the file at `path`. Returns each text that it may hold.
    fn enter_script(&mut self, _path: &Text, _scope: Scope<'_>) -> Vec<String> {
        self.unseen(Unseen::Code(0));
        Vec::new()
    }

    /// The script of the latest [`Host::enter_script`] has ended.
    fn leave_script(&mut self) {}
}

/// How a redirect opens a file.
#[derive(Clone, Copy, Debug)]
pub enum Open<'a> {
    /// For reading.
    Read,
    /// To replace its content with this.
    Replace(&'a Text),
    /// To add this.
    Append(&'a Text),
}

/// What the walk cannot show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unseen {
    /// Text that does not parse. Bash still runs what comes before the error.
    Syntax(&'static str),
    /// A program whose name is computed from text with these marks.
    Program(Marks),
    /// Shell code that is computed from text with these marks.
    Code(Marks),
    /// A function that calls itself.
    Recursion,
    /// Something that is ordinary, but could run more given unusual data, such as arithmetic on a file's text.
    Doubt,
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Syntax(cause) => write!(f, "the shell text does not parse ({cause})"),
            Self::Program(_) => f.write_str("the program's name is computed"),
            Self::Code(_) => f.write_str("the shell code is computed"),
            Self::Recursion => f.write_str("a function calls itself"),
            Self::Doubt => f.write_str("it depends on values that are not known"),
        }
    }
}

/// How much of a command the walk has followed itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A program. What it does is the host's to know.
    Program,
    /// A builtin that changes only the shell or prints its arguments.
    Builtin,
    /// A program that starts other commands, which are reported next.
    Wrapper,
}

/// The directory and variables at one point of a script.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub(crate) state: &'a State,
    /// Whether this point is reached on every run.
    pub certain: bool,
    /// Whether a failure here changes what runs next, by `&&`, `if` or `set -e`.
    pub checked: bool,
    /// An absolute path that has to be missing or empty for this point to be reached, as after `[ -f path ] ||`.
    pub missing: Option<&'a str>,
}

impl<'a> Scope<'a> {
    /// The absolute directory, as `cd` spelled it, if it is known.
    pub fn cwd(&self) -> Option<&'a str> {
        self.state.cwd.as_deref()
    }

    /// The value that the script gave to `name`.
    pub fn variable(&self, name: &str) -> Option<&'a Text> {
        self.state.get(name)?.values.first()
    }

    /// Each variable that the script set or unset, and whether it exported it.
    pub fn variables(&self) -> impl Iterator<Item = (&'a str, bool)> {
        self.state.variables.iter().map(|(name, variable)| (&**name, variable.exported))
    }
}

/// One simple command, after expansion.
#[derive(Clone, Copy, Debug)]
pub struct Command<'a> {
    /// The first word, as written.
    pub program: &'a Text,
    /// The program as macOS and Windows would match it: no directory, no `.exe`, lower case.
    pub name: &'a str,
    /// The other words.
    pub args: &'a [Text],
    /// How much of it the walk follows.
    pub role: Role,
    /// Its input, if a pipe or a redirect gives it one.
    pub stdin: Option<&'a Text>,
    /// Whether its output goes to a pipe, a substitution or a file, and not to the caller.
    pub captured: bool,
    /// Where it runs.
    pub scope: Scope<'a>,
}

impl Command<'_> {
    /// The marks of its arguments and its input.
    pub fn marks(&self) -> Marks {
        self.args.iter().chain(self.stdin).fold(0, |marks, text| marks | text.marks)
    }
}

/// The words with one space between them, and no quoting.
impl fmt::Display for Command<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.program.fmt(f)?;
        self.args.iter().try_for_each(|arg| write!(f, " {arg}"))
    }
}
