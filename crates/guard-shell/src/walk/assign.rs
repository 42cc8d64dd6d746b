//! Assignments, and the builtins that set variables.

use super::Walker;
use crate::state::{Flow, State, Variable, blur};
use crate::syntax::{Part, Word, name_length};
use crate::{Options, Role, Source, Text, Unseen, listed};

pub(super) fn is_declaration(name: &str) -> bool {
    matches!(name, "export" | "local" | "declare" | "typeset" | "readonly")
}

/// The name that `text` starts with, and what follows it.
fn split_name(text: &str) -> (&str, &str) {
    text.split_at_checked(name_length(text)).unwrap_or(("", text))
}

pub(super) fn is_assignment(word: &Word) -> bool {
    let Some((Part::Bare(first), _)) = word.split_first() else { return false };
    let (name, rest) = split_name(first);
    let closes =
        || word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains("]=") || text.contains("]+=")));
    !name.is_empty() && (rest.starts_with('=') || rest.starts_with("+=") || rest.starts_with('[') && closes())
}

impl Walker<'_> {
    /// Carries out the assignment `word`, and returns the variable's name.
    pub(super) fn assign(&mut self, word: &Word, state: &mut State) -> String {
        if let [Part::Bare(first), Part::Array(items)] = word.as_slice() {
            let (name, operator) = split_name(first);
            let mut values = if operator == "+=" { self.values(name, state) } else { Vec::new() };
            values.extend(self.expand_words(items, state));
            if values.iter().any(|value| value.value.starts_with('[')) {
                values.iter().for_each(|value| self.check_subscript(value));
                values = vec![blur(&values)];
            }
            state.set_all(name, values);
            return name.to_owned();
        }
        let text = self.expand_text(word, state);
        self.assign_text(&text, state).to_owned()
    }

    /// Carries out `name=value`, already expanded.
    pub(crate) fn assign_text<'t>(&mut self, text: &'t Text, state: &mut State) -> &'t str {
        let (name, rest) = split_name(&text.value);
        if state.get(name).is_some_and(|variable| variable.is_special) || rest.starts_with('[') {
            self.check_subscript(text);
        }
        let value = if let Some(value) = rest.strip_prefix('=') {
            text.with_value(value)
        } else if let Some(added) = rest.strip_prefix("+=") {
            let mut value = self.values(name, state).into_iter().next().unwrap_or_default();
            value.push(&text.with_value(added));
            value
        } else {
            self.host.unseen(Unseen::Doubt);
            Text::unknown().marked(text.marks)
        };
        // These hold code that the shell runs by itself.
        if listed("PS4 PROMPT_COMMAND BASH_ENV BASH_ALIASES BASH_CMDS", name)
            && value.value.contains(['$', '`', '/', '\0'])
        {
            self.host.unseen(Unseen::Code(value.marks));
        }
        state.set(name, value);
        name
    }

    /// `export`, `local` and their kin, whose arguments are assignments and are not split.
    pub(super) fn declaration(&mut self, words: &[Word], mut state: State) -> Flow {
        let mut argv = Vec::new();
        let mut arrays = Vec::new();
        for word in words {
            match word.as_slice() {
                [Part::Bare(first), Part::Array(_)] => {
                    argv.push(split_name(first).0.into());
                    arrays.push(word);
                }
                _ if is_assignment(word) => argv.push(self.expand_text(word, &mut state)),
                _ => self.expand_word(word, &mut state, &mut argv),
            }
        }
        let before = state.clone();
        self.declare(&argv, &mut state);
        for word in arrays {
            let mut assigned = before.clone();
            let name = self.assign(word, &mut assigned);
            state.restore(&[name], &assigned);
        }
        Flow::either(state)
    }

    pub(super) fn declare(&mut self, argv: &[Text], state: &mut State) {
        let Some((program, args)) = argv.split_first() else { return };
        let builtin = program.value.as_str();
        let output = self.report(argv, builtin, Role::Builtin, state);
        let options = Options::parse(args, "-aAfFgilnprtux");
        if options.operands.is_empty() || options.has("p") {
            return self.print(output);
        }
        for operand in &options.operands {
            let (name, rest) = split_name(&operand.value);
            if options.has("f F") {
                let definitions = state.functions.edit().get_mut(operand.value.as_str());
                definitions.into_iter().flatten().for_each(|function| function.exported = true);
            } else if name.is_empty() || rest.starts_with(Text::HOLE) || options.has("n") && builtin != "export" {
                // An unknown name, or a reference through which any variable may be set from now on.
                self.host.unseen(if options.has("n") { Unseen::Code(operand.marks) } else { Unseen::Doubt });
                state.set("_", Text::unknown().marked(operand.marks));
                state.export("_");
            } else {
                self.declare_one(builtin, &options, operand, state);
            }
        }
    }

    fn declare_one(&mut self, builtin: &str, options: &Options<'_>, operand: &Text, state: &mut State) {
        let (name, rest) = split_name(&operand.value);
        let is_local = !matches!(builtin, "export" | "readonly") && !options.has("g") && !self.calls.is_empty();
        if is_local {
            self.process.locals.push(name.to_owned());
        }
        if !rest.is_empty() {
            if options.has("i a A") {
                self.arithmetic(&operand.with_value(rest.replace('=', " ").replace("($(", "[$(")), state);
            }
            self.assign_text(operand, state);
        } else if is_local {
            state.set_all(name, Vec::new());
        }
        let mut values = self.values(name, state);
        if options.has("i l u") {
            values = vec![blur(&values)];
        }
        let old = state.get(name);
        let exported = builtin == "export" || options.has("x") || old.is_some_and(|old| old.exported);
        let is_special = builtin == "readonly" || options.has("r i l u") || old.is_some_and(|old| old.is_special);
        state.put(name, Variable { values: values.into(), exported, is_special });
    }

    /// `read`, `mapfile` and `getopts`: their variables get unknown text, or paths where `find` gives the input.
    pub(super) fn read(&mut self, args: &[Text], default: &str, state: &mut State) {
        let spec = if default == "REPLY" { "-a:d:ei:n:N:p:rst:u:" } else { "-d:n:O:s:tu:C:c:" };
        let options = Options::parse(args, spec);
        let input = self.frame.stdin.as_deref().cloned().unwrap_or_default();
        let mut value = Text::unknown().marked(input.marks);
        if matches!(input.source.as_deref(), Some(Source::Found(_))) && options.operands.len() <= 1 {
            value.source.clone_from(&input.source);
        }
        // What is left of the input is no longer known.
        self.frame.stdin = self.frame.stdin.take().map(|_| value.clone().into());
        if options.has("C") {
            self.host.unseen(Unseen::Code(input.marks));
        }
        state.set(default, value.clone());
        for name in options.operands.iter().copied().chain(options.values("a")) {
            self.set_named(name, value.clone(), state);
        }
    }

    /// Sets the variable whose name is the argument `name`.
    pub(super) fn set_named(&mut self, name: &Text, value: Text, state: &mut State) {
        self.check_subscript(name);
        match name.known().map(split_name) {
            Some((name, "")) => state.set(name, value),
            Some((name, _)) => state.set(name, blur(&[value])),
            None => {
                self.host.unseen(Unseen::Doubt);
                state.forget_values();
            }
        }
    }
}
