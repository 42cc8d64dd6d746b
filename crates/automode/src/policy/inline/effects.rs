//! From a call of a function to its effects.

use std::ops::Range;

use guard_shell::{Text, listed};

use super::sinks::{self, Effect};
use super::tokens::Token;
use super::values::{ITEM, items};
use super::{Language, Reader};
use crate::policy::analysis::{Content, mark};
use crate::policy::programs::only_reads;
use crate::policy::rules;

const POWERFUL_MODULES: &str = "os shutil subprocess fs child_process";

/// A call's arguments.
pub(super) struct Call<'c> {
    pub name: &'c str,
    /// What it is a method of, if that is not a module.
    receiver: Option<Range<usize>>,
    pub inside: Range<usize>,
    pub positional: Vec<Range<usize>>,
}

impl<'r> Reader<'r, '_> {
    /// The module of the function named at `at`, and the function's own name.
    fn origin(&self, name: &'r str, at: usize) -> (Option<&'r str>, &'r str) {
        let tokens = self.tokens;
        if tokens.get(at.wrapping_sub(1)) == Token::Mark('.') {
            let holder = tokens.module_at(at.wrapping_sub(2)).unwrap_or(tokens.name(at.wrapping_sub(2)));
            return (Some(self.imports.get(holder).map_or(holder, |(module, _)| module)), name);
        }
        match self.imports.get(name) {
            Some((module, Some(original))) => (Some(module), original),
            // `const { exec } = require('child_process')` binds it with no `import`.
            _ if self.language == Language::JavaScript && listed("exec execFile spawn", name) => {
                (Some("child_process"), name)
            }
            _ if self.language == Language::JavaScript && name == "rm" => (Some("fs"), name),
            _ => (None, name),
        }
    }

    pub(super) fn call(&mut self, written: &'r str, at: usize) {
        let (tokens, before) = (self.tokens, at.wrapping_sub(1));
        let needs_brackets = matches!(self.language, Language::Python | Language::JavaScript);
        let inside = match tokens.get(at + 1) {
            Token::Mark('(') => at + 2..tokens.partner(at + 1),
            Token::Mark('[')
                if !needs_brackets || !listed(POWERFUL_MODULES, tokens.module_at(at).unwrap_or(written)) =>
            {
                return;
            }
            Token::Mark('[') => return self.unresolved(written),
            Token::Name(_) | Token::Text(..) | Token::Mark('@' | '<') if !needs_brackets => {
                at + 1
                    ..tokens
                        .outer(at..usize::MAX)
                        .find(|at| matches!(tokens.get(*at), Token::Mark(';' | '\n' | '}' | ')')))
                        .unwrap_or(at)
            }
            // A function that is passed on, as in `map(os.remove, paths)`, is called with anything.
            Token::Mark(',' | ')' | ';' | '\n')
                if listed(POWERFUL_MODULES, tokens.name(at.wrapping_sub(2))) || !needs_brackets =>
            {
                at..at
            }
            _ => return,
        };
        let (module, name) = self.origin(written, at);
        let Some(effect) =
            sinks::find(self.language, module, name).filter(|_| !listed("def function sub", tokens.name(before)))
        else {
            return;
        };
        let is_keyword = |part: &Range<usize>| {
            tokens.get(part.start + 1) == Token::Mark('=') && !listed("args path file", tokens.name(part.start))
        };
        let value_of = |part: Range<usize>| {
            if tokens.get(part.start + 1) == Token::Mark('=') { part.start + 2..part.end } else { part }
        };
        let positional =
            tokens.split(inside.clone(), &[',']).into_iter().filter(|part| !is_keyword(part)).map(value_of).collect();
        let is_method = self.language == Language::Python
            && module.is_some_and(|module| !listed(POWERFUL_MODULES, module))
            && listed("unlink read_text read_bytes write_text write_bytes", name);
        let receiver = is_method.then(|| tokens.receiver(before)..before);
        self.perform(effect, &Call { name, receiver, inside, positional });
    }

    pub(super) fn unresolved(&mut self, name: &str) {
        self.analysis.object_to(&rules::CODE, format_args!("{name}(…)"));
    }

    /// The argument at `index`, with a method's receiver as the first.
    pub(super) fn argument(&mut self, call: &Call<'_>, index: usize) -> Text {
        call.receiver
            .iter()
            .chain(&call.positional)
            .nth(index)
            .map_or_else(Text::unknown, |range| self.value(range.clone()))
    }

    /// The value of `key=` or `key:` among a call's arguments.
    pub(super) fn option(&mut self, call: &Call<'_>, keys: &str) -> Option<Text> {
        let tokens = self.tokens;
        let is_key = |at: &usize| {
            listed(keys, tokens.text(*at).unwrap_or(tokens.name(*at)))
                && matches!(tokens.get(at + 1), Token::Mark('=' | ':' | ',' | '}'))
        };
        let at = call.inside.clone().take(256).find(is_key)?;
        Some(self.value(at + 2..tokens.end_of_expression(at + 2)))
    }

    fn perform(&mut self, effect: Effect, call: &Call<'_>) {
        if effect == Effect::Print {
            if self.marks(call.inside.clone()) & (mark::CREDENTIAL | mark::ENVIRONMENT) != 0 {
                self.analysis.object_to(&rules::SECRET_PRINT, "the code prints the environment");
            }
            return;
        }
        let first = self.argument(call, 0);
        match effect {
            Effect::Spawn => self.spawn_call(call),
            Effect::Evaluate => self.evaluate(call, &first),
            Effect::Reflect
                if listed(POWERFUL_MODULES, self.tokens.name(call.inside.start))
                    || self.tokens.name(call.inside.start) == "__import__" =>
            {
                self.unresolved(call.name)
            }
            Effect::Reflect | Effect::Print => {}
            Effect::ChangeDirectory => {
                self.analysis.now.cwd = self.analysis.location(&first).map(|location| location.path)
            }
            Effect::ReadOr(path) if call.positional.is_empty() => {
                self.analysis.read(&self.analysis.policy.machine.expand_tilde(path).into())
            }
            Effect::Connect => {
                let file = first.value.trim_start_matches("sqlite:///");
                let place = self.analysis.location(&first.with_value(file));
                let is_others =
                    place.is_some_and(|place| place.kind.is_some() && !self.analysis.ledger.owns(&place.path));
                self.has_database |= is_others
                    || file.contains("://") && !file.starts_with("sqlite")
                    || self.option(call, "host dbname").is_some();
            }
            Effect::Query if self.has_database && !only_reads(&first.value.replace(Text::HOLE, " ")) => {
                self.analysis.object_to(&rules::DATABASE, &first);
            }
            Effect::Query => {}
            Effect::Unpickle => self.analysis.run_code(&first),
            Effect::Open if self.language == Language::Perl => self.open_handle(call),
            Effect::Request | Effect::Send => self.request(call, first, effect == Effect::Send),
            _ => items(&first).iter().for_each(|path| self.touch(effect, call, path)),
        }
    }

    /// Perl's `open(HANDLE, MODE, PATH)`, whose mode may also be a part of the path.
    fn open_handle(&mut self, call: &Call<'_>) {
        let mut spec = self.argument(call, 1);
        if call.positional.len() > 2 {
            spec.value =
                format!("{}{}", spec.value.split(':').next().unwrap_or_default(), self.argument(call, 2).value);
        }
        let path = spec.with_value(spec.value.trim_matches(['<', '>', '+', '|', '-', ' ']));
        let is_used =
            (call.inside.end..self.tokens.len()).take(256).any(|at| listed("print printf say", self.tokens.name(at)));
        match spec.value.trim() {
            spec if spec.starts_with(['|', '-']) || spec.ends_with('|') => self.spawn(&[path]),
            _ if path.has_hole() => {}
            spec if spec.starts_with(">>") || spec.starts_with('>') && is_used => {
                self.analysis.write(&path, Content::Edit)
            }
            spec if spec.starts_with('>') => self.analysis.write(&path, Content::Replace(&Text::default())),
            _ => self.analysis.read(&path),
        }
    }

    /// An effect on a file. Only a deletion or a move needs its path to be known.
    fn touch(&mut self, effect: Effect, call: &Call<'_>, path: &Text) {
        let is_known = |path: &Text| !path.has_hole() || path.found().is_some();
        let second = self.argument(call, 1);
        let unknown = Text::unknown();
        match effect {
            Effect::Delete | Effect::DeleteTree | Effect::Truncate if !is_known(path) => self.unresolved(call.name),
            Effect::Move if !is_known(&second) => self.unresolved(call.name),
            Effect::Delete | Effect::DeleteTree => {
                let is_recursive = effect == Effect::DeleteTree || self.option(call, "recursive").is_some();
                self.analysis.delete(path, is_recursive);
            }
            Effect::Truncate => self.analysis.write(path, Content::Replace(&Text::default())),
            _ if !is_known(path) => {}
            Effect::Move | Effect::Copy if is_known(&second) => {
                let landing = self.analysis.landing(path, &second, None);
                if effect == Effect::Move {
                    self.analysis.relocate(path, &landing, true)
                } else {
                    self.analysis.copy(path, &landing, true, true)
                }
            }
            Effect::Write if call.name.starts_with("append") || call.name == "makedirs" => {
                self.analysis.write(path, Content::Keep)
            }
            Effect::Write => {
                self.analysis.write(path, Content::Replace(if second.value.is_empty() { &second } else { &unknown }))
            }
            Effect::ChangeMode => self.analysis.change_mode(path, false),
            Effect::Open => {
                let mode = self.option(call, "mode").unwrap_or(second).value;
                let after = call.inside.end + 1;
                let is_unused = self.tokens.name(after + 1) == "close"
                    || matches!(self.tokens.get(call.inside.start.wrapping_sub(3)), Token::Mark(';' | '\n'))
                        && self.tokens.get(after) != Token::Mark('.');
                match mode.chars().next().filter(|_| mode.len() < 4) {
                    Some('w') => {
                        self.analysis.write(path, Content::Replace(&if is_unused { Text::default() } else { unknown }))
                    }
                    Some('a' | 'x') => self.analysis.write(path, Content::Edit),
                    _ => self.analysis.read(path),
                }
            }
            _ => self.analysis.read(path),
        }
    }

    fn spawn_call(&mut self, call: &Call<'_>) {
        let mut words: Vec<_> = call.positional.iter().map(|range| self.value(range.clone())).collect();
        // What follows the command is options or a callback, unless it is a list or plain words.
        let count = words
            .iter()
            .skip(1)
            .take_while(|word| word.value.starts_with(ITEM) || word.known().is_some() && call.name != "popen")
            .count();
        words.truncate(count + 1);
        let cwd = self.analysis.now.cwd.clone();
        if let Some(directory) = self.option(call, "cwd") {
            self.analysis.now.cwd = self.analysis.location(&directory).map(|location| location.path);
        }
        if words.is_empty() {
            self.unresolved(call.name)
        } else {
            self.spawn(&words)
        }
        self.analysis.now.cwd = cwd;
    }

    /// Starts one string as shell code, or several as a program and its arguments.
    pub(super) fn spawn(&mut self, words: &[Text]) {
        match words {
            [first, ..] if first.value.trim_start_matches(ITEM).starts_with(Text::HOLE) => {
                self.analysis.run_code(first);
                self.unresolved("a command");
            }
            [code] if !code.value.starts_with(ITEM) => self.analysis.nested(self.caller, code),
            _ => self.analysis.nested_argv(self.caller, &words.iter().flat_map(items).collect::<Vec<_>>()),
        }
    }

    fn evaluate(&mut self, call: &Call<'_>, code: &Text) {
        let is_decoded = call.inside.clone().take(64).any(|at| {
            listed(
                "b64decode decodebytes fromhex atob Buffer base64_decode decode64 decompress stdin",
                self.tokens.name(at),
            )
        });
        if !code.has_hole() || is_decoded || code.marks != 0 {
            super::read(self.analysis, self.caller, self.language, code, self.depth + 1);
        }
    }
}
