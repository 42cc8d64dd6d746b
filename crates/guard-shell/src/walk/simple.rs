//! One simple command: its assignments, and then a function, a builtin or a program.

use super::Walker;
use super::assign::{is_assignment, is_declaration};
use crate::state::{Flow, State};
use crate::syntax::{Word, bare};
use crate::{Command, Role, Text, Unseen};

/// `program` as macOS and Windows would match it.
pub(crate) fn program_name(program: &str) -> String {
    let mut name = program.rsplit(['/', '\\']).next().unwrap_or(program).to_ascii_lowercase();
    if [".exe", ".cmd", ".bat", ".com"].iter().any(|extension| name.ends_with(extension)) {
        name.truncate(name.len() - 4);
    }
    name
}

impl Walker<'_> {
    pub(super) fn simple(&mut self, words: &[Word], mut state: State) -> Flow {
        let (assignments, words) = words.split_at(words.iter().take_while(|word| is_assignment(word)).count());
        let first = words.first().and_then(|word| bare(word)).filter(|name| !state.functions.contains_key(*name));
        if first.is_some_and(is_declaration) {
            return self.declaration(words, state);
        }
        let argv = match first {
            // Inside `[[ ]]` nothing is split or globbed, and the right side of a comparison is a pattern.
            Some("[[") => words.iter().map(|word| self.expand_text(word, &mut state)).collect(),
            _ => self.expand_words(words, &mut state),
        };
        if assignments.is_empty() && !argv.is_empty() {
            return self.execute(&argv, state, true);
        }
        let before = state.clone();
        let names: Vec<_> = assignments.iter().map(|word| self.assign(word, &mut state)).collect();
        if argv.is_empty() {
            return Flow::either(state);
        }
        names.iter().for_each(|name| state.export(name));
        let mut flow = self.execute(&argv, state, true);
        flow.each().for_each(|after| after.restore(&names, &before));
        flow
    }

    /// Runs `argv` as the shell would look it up.
    pub(super) fn execute(&mut self, argv: &[Text], state: State, sees_functions: bool) -> Flow {
        let Some((program, args)) = argv.split_first() else { return Flow::either(state) };
        let mut flow = Flow::default();
        if let Some(definitions) = state.functions.get(program.value.as_str()).filter(|_| sees_functions) {
            let is_uncertain = definitions.iter().any(|function| function.is_uncertain);
            for function in definitions {
                // An alias does not expand inside itself.
                if !(is_uncertain && self.calls.last().is_some_and(|last| std::rc::Rc::ptr_eq(last, &function.body))) {
                    flow.add(self.maybe(is_uncertain, |walker| walker.call(&function.body, args, state.clone())));
                }
            }
            if !is_uncertain {
                return flow;
            }
        }
        flow.add(match self.builtin(argv, state) {
            Ok(flow) => flow,
            Err(state) => {
                self.launch(argv, &state);
                Flow::either(state)
            }
        });
        flow
    }

    /// Starts the program `argv`, with no function or builtin in its way.
    pub(crate) fn launch(&mut self, argv: &[Text], state: &State) {
        let Some(program) = argv.first().filter(|_| self.host.budget().spend(32 * argv.len())) else { return };
        let name = program_name(&program.value);
        if name.contains([Text::HOLE, Text::NAME]) {
            self.host.unseen(Unseen::Program(program.marks));
            return self.print(Text::unknown());
        }
        if program.known().is_none() {
            self.host.unseen(Unseen::Program(program.marks));
        }
        if !self.unwrap(&name, argv, state) {
            let output = self.report(argv, &name, Role::Program, state);
            self.print_program(&name, argv, output, state);
        }
    }

    /// Tells the host of a command, and returns what the host says that it prints.
    pub(crate) fn report(&mut self, argv: &[Text], name: &str, role: Role, state: &State) -> Text {
        let Some((program, args)) = argv.split_first() else { return Text::default() };
        let (stdin, captured) = (self.frame.stdin.as_deref(), self.capture.is_some());
        self.host.run(&Command { program, name, args, role, stdin, captured, scope: self.frame.scope(state) })
    }
}
