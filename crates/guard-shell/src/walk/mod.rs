//! Follows a script through every branch that can run.

mod assign;
mod builtin;
mod control;
mod directory;
mod output;
mod redirect;
mod simple;

use std::rc::Rc;

pub use directory::absolute;

use crate::budget::{MAX_DEPTH, with_stack};
use crate::state::{Flow, Shared, State, States};
use crate::syntax::{self, Node, Script};
use crate::{Command, Host, Limit, Scope, Text, Unseen};

/// Where a walk begins.
#[derive(Clone, Debug)]
pub struct Start {
    state: State,
    stdin: Option<Rc<Text>>,
    certain: bool,
}

impl Start {
    /// A new shell in the absolute directory `cwd`.
    pub fn in_directory(cwd: &str) -> Self {
        let state = State { cwd: Some(cwd.into()), arguments: Shared::new(vec!["bash".into()]), ..State::default() };
        Self { state, stdin: None, certain: true }
    }

    /// The start of a program that `command` starts, with its directory, environment and input.
    pub fn inside(command: &Command<'_>) -> Self {
        let state = command.scope.state.clone();
        Self { state, stdin: command.stdin.cloned().map(Rc::new), certain: false }
    }

    /// The same start for a shell that something in another walk starts.
    #[must_use]
    pub fn nested(self) -> Self {
        Self { certain: false, ..self }
    }

    /// The same start in another directory, or in an unknown one.
    #[must_use]
    pub fn at(mut self, cwd: Option<&str>) -> Self {
        self.state.cwd = cwd.map(Rc::from);
        self
    }
}

/// Tells `host` what the shell text `text` could run. Afterwards, [`Budget::passed`](crate::Budget::passed) says
/// whether a limit cut that short.
pub fn walk(text: &str, start: Start, host: &mut dyn Host) {
    Walker::start(start, host, |walker, state| walker.text(text, state.into()));
}

/// Tells `host` what starting the program `argv` could run, with no shell to expand its words.
pub fn walk_argv(argv: &[Text], start: Start, host: &mut dyn Host) {
    Walker::start(start, host, |walker, state| {
        walker.launch(argv, &state);
        Flow::default()
    });
}

/// What belongs to one shell process. A subshell has its own.
#[derive(Default)]
pub(crate) struct Process {
    /// Handlers that run when it ends.
    traps: Vec<Text>,
    /// The states in which it called `exit`.
    exits: States,
    /// The states at `break` and `continue`, while inside a loop.
    jumps: Option<States>,
    /// The states at `return`, while inside a function or a sourced file.
    returns: Option<States>,
    /// Names that the running function made local.
    locals: Vec<String>,
}

/// What a command inherits from the commands around it.
#[derive(Clone, Default)]
pub(crate) struct Frame {
    pub stdin: Option<Rc<Text>>,
    /// The origin of unknown text that was pasted into the code being walked.
    pub spliced: Option<Text>,
    /// How many branches that may not be taken lead here.
    branches: usize,
    /// Whether a condition is being tested, so that `set -e` is off.
    is_tested: bool,
    /// The absolute path that a test on the way here has found missing.
    missing: Option<Rc<str>>,
}

impl Frame {
    pub fn scope<'s>(&'s self, state: &'s State) -> Scope<'s> {
        let checked = self.is_tested || state.exits_on_error;
        Scope { state, certain: self.branches == 0, checked, missing: self.missing.as_deref() }
    }
}

/// Output that a pipe, a substitution or a file will get.
struct Capture {
    text: Text,
    /// The frame's `branches` when it began. What is printed under more of them may not be printed at all.
    branches: usize,
}

pub(crate) struct Walker<'h> {
    pub host: &'h mut dyn Host,
    pub frame: Frame,
    process: Process,
    capture: Option<Capture>,
    /// The functions being run.
    calls: Vec<Rc<Node>>,
    /// How many pieces of text are being walked, one inside the other.
    texts: usize,
}

impl<'h> Walker<'h> {
    fn start(start: Start, host: &'h mut dyn Host, run: impl FnOnce(&mut Self, State) -> Flow) {
        let frame = Frame { stdin: start.stdin, branches: usize::from(!start.certain), ..Frame::default() };
        let texts = usize::from(!start.certain);
        let mut walker = Self { host, frame, process: Process::default(), capture: None, calls: Vec::new(), texts };
        if start.certain {
            walker.process(|walker| run(walker, start.state));
        } else {
            walker.deeper(|walker| walker.process(|walker| run(walker, start.state)));
        }
    }

    pub(crate) fn is_outermost(&self) -> bool {
        self.texts == 1
    }

    /// Parses and walks `text` in the current shell.
    pub(crate) fn text(&mut self, text: &str, states: States) -> Flow {
        if !self.host.budget().spend(2 * text.len() + 256) {
            return Flow::default();
        }
        let parsed = syntax::parse(text, self.host.budget().depth);
        if let Some(limit) = parsed.limit {
            self.host.budget().pass(limit);
            return Flow::default();
        }
        if let Some(cause) = parsed.error {
            self.host.unseen(Unseen::Syntax(cause));
        }
        self.texts += 1;
        let flow = self.script(&parsed.script, states);
        self.texts -= 1;
        flow
    }

    /// Walks `code`, parts of which may be unknown, in the current shell.
    pub(crate) fn code(&mut self, code: &Text, states: States) -> Flow {
        let outer = self.frame.spliced.clone();
        if code.has_hole() {
            let is_names = matches!(code.source.as_deref(), Some(crate::Source::Found(_))) && code.found().is_none();
            self.host.unseen(if is_names { Unseen::Doubt } else { Unseen::Code(code.marks) });
            self.frame.spliced = Some(code.with_value(""));
        }
        let is_blank = code.value.chars().all(|letter| letter == Text::HOLE || letter.is_whitespace());
        let flow = if is_blank { Flow::either(states) } else { self.deeper(|walker| walker.text(&code.value, states)) };
        self.frame.spliced = outer;
        flow
    }

    /// Runs `work` one level down, unless that is too deep.
    pub(crate) fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.host.budget().depth;
        if depth >= MAX_DEPTH {
            self.host.budget().pass(Limit::Depth);
            return T::default();
        }
        self.host.budget().depth += 1;
        let result = with_stack(depth > 3, || work(self));
        self.host.budget().depth -= 1;
        result
    }

    /// Runs `work` as a branch, which may not be taken if `is_uncertain`.
    pub(crate) fn maybe<T>(&mut self, is_uncertain: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        self.frame.branches += usize::from(is_uncertain);
        let result = work(self);
        self.frame.branches -= usize::from(is_uncertain);
        result
    }

    /// Runs `work` as a process of its own, and then its traps.
    pub(crate) fn process(&mut self, work: impl FnOnce(&mut Self) -> Flow) {
        let outer = std::mem::take(&mut self.process);
        let frame = self.frame.clone();
        let flow = work(self);
        if !self.process.traps.is_empty() {
            let mut ends = flow.all();
            ends.add(std::mem::take(&mut self.process.exits));
            while let Some(trap) = self.process.traps.pop().filter(|_| self.host.budget().passed().is_none()) {
                self.maybe(true, |walker| walker.code(&trap, ends.clone()));
            }
        }
        self.frame = frame;
        self.process = outer;
    }

    /// Runs `work`, and returns what it prints.
    pub(crate) fn captured<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> (T, Text) {
        let outer = self.capture.replace(Capture { text: Text::default(), branches: self.frame.branches });
        let result = work(self);
        (result, std::mem::replace(&mut self.capture, outer).map(|capture| capture.text).unwrap_or_default())
    }

    pub(crate) fn print(&mut self, mut text: Text) {
        let Some(capture) = &mut self.capture else { return };
        if self.frame.branches > capture.branches && !text.value.is_empty() && text.found().is_none() {
            text = Text::unknown().marked(text.marks);
        }
        self.host.budget().spend(text.value.len());
        if capture.text.value.is_empty() {
            capture.text = text.marked(capture.text.marks);
        } else {
            capture.text.push(&text);
        }
    }

    /// What the substitution `script` prints.
    pub(crate) fn substitute(&mut self, script: &Script, state: &State) -> Text {
        let state = State { exits_on_error: false, ..state.clone() };
        self.captured(|walker| walker.deeper(|walker| walker.process(|walker| walker.script(script, state.into())))).1
    }
}
