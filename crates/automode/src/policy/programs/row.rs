//! One program's row in a table, and how it is applied to a command.

use std::ops::Deref;

use guard_shell::{Command, Options, Text, glob_matches, listed};

use super::unknown;
use crate::policy::analysis::{Analysis, Content, Filter, mark};
use crate::policy::rules::{self, Rule};

/// Programs that print nothing, so that a redirect of their output only empties a file.
const SILENT: &str = "mkdir touch cp mv ln rm rmdir chmod sleep true false";

/// What a program does with its operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Operands {
    /// They may be files, which it may read. This is the default.
    Mentioned,
    /// They are not files, or its `judge` function handles them.
    Ignored,
    /// It looks at their names and sizes.
    Listed,
    /// It reads them, and prints only a count or a hash.
    Measured,
    Read,
    Edited,
    Deleted,
}

/// One use of a program, and the rule that objects to it. The first case that fits decides.
#[derive(Clone, Copy)]
pub(super) struct Case {
    words: &'static str,
    with: &'static str,
    unless: &'static str,
    rule: Option<&'static Rule>,
}

/// `words` are the first operands: `a|b` is either, `*` is a glob, `**` is any number, and no words fit every use.
pub(super) const fn case(words: &'static str, rule: &'static Rule) -> Case {
    Case { rule: Some(rule), ..harmless(words) }
}

pub(super) const fn harmless(words: &'static str) -> Case {
    Case { words, with: "", unless: "", rule: None }
}

impl Case {
    /// It fits only with one of these flags.
    pub const fn with(self, with: &'static str) -> Self {
        Self { with, ..self }
    }

    /// It fits only without these flags.
    pub const fn unless(self, unless: &'static str) -> Self {
        Self { unless, ..self }
    }
}

/// A command, with its arguments split by its row's flags.
pub(super) struct Use<'c> {
    pub command: &'c Command<'c>,
    options: Options<'c>,
}

impl<'c> Deref for Use<'c> {
    type Target = Options<'c>;

    fn deref(&self) -> &Options<'c> {
        &self.options
    }
}

impl<'c> Use<'c> {
    /// Whether the operands begin with `words`, as [`case`] takes them.
    pub fn is(&self, words: &str) -> bool {
        self.after(words).is_some()
    }

    /// The operands that follow `words`.
    pub fn after(&self, words: &str) -> Option<&[&'c Text]> {
        let (mut at, mut skips) = (0, false);
        for word in words.split_ascii_whitespace() {
            if word == "**" {
                skips = true;
                continue;
            }
            let fits = |operand: &str| {
                word.split('|').any(|choice| choice == operand || choice.contains('*') && glob_matches(choice, operand))
            };
            while !fits(&self.operands.get(at).filter(|_| at < 32)?.value) {
                at += (skips || self.may_be_value(at)).then_some(1)?;
            }
            (at, skips) = (at + 1, false);
        }
        Some(self.from(at))
    }

    /// Whether the operand at `index` follows a flag that the row does not list, and so may be its value.
    fn may_be_value(&self, index: usize) -> bool {
        let mut pairs = self.command.args.iter().zip(self.command.args.iter().skip(1)).take(256);
        let before =
            pairs.find(|(_, arg)| self.operands.get(index).is_some_and(|operand| std::ptr::eq(*operand, *arg)));
        self.unknown && before.is_some_and(|(flag, _)| flag.value.starts_with('-') && !flag.value.contains('='))
    }

    /// Whether one of `flags` is given, and not as `--flag=false`.
    pub fn is_on(&self, flags: &str) -> bool {
        self.has(flags)
            && self.value(flags).is_none_or(|value| !value.has_hole() && !listed("false none 0 no", &value.value))
    }

    /// The operands, or the current directory if there are none.
    pub fn or_here<'s>(operands: &'s [&'s Text], here: &'s Text) -> impl Iterator<Item = &'s Text> + Clone {
        operands.iter().copied().chain(operands.is_empty().then_some(here))
    }
}

pub(super) type Judge = fn(&mut Analysis<'_>, &Use<'_>);

#[derive(Clone, Copy)]
pub(super) struct Program {
    pub names: &'static str,
    flags: &'static str,
    is_modelled: bool,
    stops_at_operand: bool,
    operands: Operands,
    reads: &'static str,
    writes: &'static str,
    dry_run: &'static str,
    cases: &'static [Case],
    judge: Option<Judge>,
    /// Commands that are stopped, that pass, and that are allowed.
    #[cfg(test)]
    pub examples: [&'static [&'static str]; 3],
}

/// A program of which the row knows some effects. It is never proven safe.
pub(super) const fn program(names: &'static str) -> Program {
    Program {
        names,
        flags: "",
        is_modelled: false,
        stops_at_operand: false,
        operands: Operands::Mentioned,
        reads: "",
        writes: "",
        dry_run: "",
        cases: &[],
        judge: None,
        #[cfg(test)]
        examples: [&[]; 3],
    }
}

/// A program of which the row knows every effect, as long as it is given only `flags`.
pub(super) const fn modelled(names: &'static str, operands: Operands, flags: &'static str) -> Program {
    Program { is_modelled: true, operands, flags, ..program(names) }
}

pub(super) fn find(table: &'static [Program], name: &str) -> Option<&'static Program> {
    table.iter().find(|row| listed(row.names, name))
}

impl Program {
    /// The flags that take values or may be abbreviated, as [`Options`] reads them.
    pub const fn flags(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    /// Its flags end at the first operand.
    pub const fn leading(self) -> Self {
        Self { stops_at_operand: true, ..self }
    }

    pub const fn operands(self, operands: Operands) -> Self {
        Self { operands, ..self }
    }

    /// The flags whose value is a file that it reads.
    pub const fn reads(self, reads: &'static str) -> Self {
        Self { reads, ..self }
    }

    /// The flags whose value is a file that it writes.
    pub const fn writes(self, writes: &'static str) -> Self {
        Self { writes, ..self }
    }

    /// The flags with which it changes nothing.
    pub const fn dry_run(self, dry_run: &'static str) -> Self {
        Self { dry_run, ..self }
    }

    pub const fn cases(self, cases: &'static [Case]) -> Self {
        Self { cases, ..self }
    }

    /// A function for the effects that a row cannot state.
    pub const fn judge(self, judge: Judge) -> Self {
        Self { judge: Some(judge), ..self }
    }

    /// Examples that are stopped, in the project of `policy::fixture`.
    pub const fn matches(self, examples: &'static [&'static str]) -> Self {
        self.with_examples(0, examples)
    }

    /// Examples that pass.
    pub const fn not_matches(self, examples: &'static [&'static str]) -> Self {
        self.with_examples(1, examples)
    }

    /// Examples that are allowed.
    pub const fn proves(self, examples: &'static [&'static str]) -> Self {
        self.with_examples(2, examples)
    }

    #[cfg(test)]
    const fn with_examples(mut self, kind: usize, examples: &'static [&'static str]) -> Self {
        self.examples[kind] = examples;
        self
    }

    #[cfg(not(test))]
    const fn with_examples(self, _: usize, _: &'static [&'static str]) -> Self {
        self
    }

    fn split<'c>(&self, command: &'c Command<'c>) -> Use<'c> {
        if !self.stops_at_operand {
            return Use { command, options: Options::parse(command.args, self.flags) };
        }
        let (mut options, rest) = Options::leading(command.args, self.flags);
        options.operands.extend(rest);
        Use { command, options }
    }

    pub fn apply(&self, analysis: &mut Analysis<'_>, command: &Command<'_>) {
        if !self.is_modelled {
            analysis.run_unknown();
        }
        if matches!(command.args, [only] if matches!(only.value.as_str(), "--help" | "--version")) {
            return;
        }
        let given = self.split(command);
        if given.unknown {
            analysis.doubt();
        }
        given.values(self.reads).for_each(|file| analysis.read(file));
        // BSD's `rm file --help` deletes the file, so only programs with subcommands are excused by it.
        let asks_help = given.has("help") || command.args.last().is_some_and(|last| listed("-h -help", &last.value));
        if given.is_on(self.dry_run) && !given.has("no-dry-run")
            || asks_help && self.cases.iter().any(|case| !case.words.is_empty())
        {
            return analysis.doubt();
        }
        self.use_operands(analysis, &given);
        // A credential in a filter's input is in its output. Another program is taken to use it, not to print it.
        analysis.now.marks |= command.marks() & if self.is_modelled { !0 } else { !mark::CREDENTIAL };
        self.judge.iter().for_each(|judge| judge(analysis, &given));
        for file in given.values(self.writes).filter(|file| file.value != "-") {
            analysis.doubt();
            analysis.write(file, Content::Replace(&Text::unknown().marked(analysis.now.marks)));
        }
        let fits = |case: &&Case| {
            (case.with.is_empty() || given.is_on(case.with)) && !given.is_on(case.unless) && given.is(case.words)
        };
        match self.cases.iter().find(fits).and_then(|case| case.rule) {
            Some(rule) if [rules::UPLOAD.id, rules::REMOTE_SHELL.id].contains(&rule.id) => {
                analysis.send(rule, "another machine", command.marks())
            }
            Some(rule) => analysis.object(rule),
            None => {}
        }
        if listed(SILENT, command.name) && !given.has("v verbose") {
            analysis.now.output = Some(Text::default());
        }
        if matches!(self.operands, Operands::Measured | Operands::Edited | Operands::Deleted) {
            analysis.now.marks = 0;
        }
    }

    fn use_operands(&self, analysis: &mut Analysis<'_>, given: &Use<'_>) {
        if self.operands == Operands::Mentioned {
            return unknown::mention_all(analysis, given.command.args);
        }
        if self.operands == Operands::Listed && given.operands.is_empty() {
            analysis.list(&".".into());
        }
        for operand in given.operands.iter().filter(|operand| operand.value != "-") {
            match self.operands {
                Operands::Mentioned | Operands::Ignored => {}
                Operands::Listed => analysis.list(operand),
                Operands::Measured => analysis.search(operand, &Filter::default()),
                Operands::Read => analysis.read(operand),
                Operands::Edited => analysis.write(operand, Content::Edit),
                Operands::Deleted => analysis.delete(operand, true),
            }
        }
    }
}
