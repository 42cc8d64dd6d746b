//! Code in other languages that a call spells out. It is searched for calls that delete, start, send, write or read.
//!
//! This finds what honest code does, and proves nothing: such a call is never `allow`.

mod effects;
mod requests;
mod sinks;
mod tokens;
mod values;

use std::collections::HashMap;

use guard_shell::{Command, Text, listed};

use self::tokens::{Token, Tokens};
use super::analysis::Analysis;
use super::rules;

/// Code that runs code is followed this deep.
const MAX_DEPTH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Language {
    Python,
    JavaScript,
    Perl,
    Ruby,
    Php,
}

impl Language {
    pub fn of_program(name: &str) -> Option<Self> {
        let known = [
            ("python", Self::Python),
            ("node", Self::JavaScript),
            ("perl", Self::Perl),
            ("ruby", Self::Ruby),
            ("php", Self::Php),
        ];
        known.into_iter().find(|(start, _)| name.starts_with(start)).map(|(_, language)| language)
    }

    pub fn of_file(name: &str) -> Option<Self> {
        let known = [
            ("py", Self::Python),
            ("js mjs cjs ts", Self::JavaScript),
            ("pl", Self::Perl),
            ("rb", Self::Ruby),
            ("php", Self::Php),
        ];
        let (_, extension) = name.rsplit_once('.')?;
        known.into_iter().find(|(extensions, _)| listed(extensions, extension)).map(|(_, language)| language)
    }
}

/// One piece of code, read from top to bottom with no regard for its branches.
struct Reader<'r, 'a> {
    analysis: &'r mut Analysis<'a>,
    caller: Option<&'r Command<'r>>,
    language: Language,
    tokens: &'r Tokens<'r>,
    variables: HashMap<&'r str, Text>,
    /// What each imported name stands for: a module, and perhaps a function of it.
    imports: HashMap<&'r str, (&'r str, Option<&'r str>)>,
    /// The addresses that it calls, and whether it sends them data.
    requests: Vec<(Text, bool)>,
    /// Whether it has opened a database that the session did not make.
    has_database: bool,
    depth: usize,
}

/// Judges `code`, which `caller` runs, or else a tool of the host.
pub(super) fn judge(analysis: &mut Analysis<'_>, caller: Option<&Command<'_>>, language: Language, code: &Text) {
    let cwd = analysis.now.cwd.clone();
    read(analysis, caller, language, code, 0);
    analysis.now.cwd = cwd;
}

fn read(analysis: &mut Analysis<'_>, caller: Option<&Command<'_>>, language: Language, code: &Text, depth: usize) {
    analysis.run_code(code);
    if code.has_hole()
        && code.value.trim_matches(|letter: char| letter == Text::HOLE || letter.is_whitespace()).is_empty()
        || depth > MAX_DEPTH
    {
        return analysis.object_to(&rules::CODE, "the code is computed");
    }
    if !analysis.spend(4 * code.value.len()) {
        return;
    }
    let tokens = Tokens::new(&code.value, language);
    let (variables, imports, requests, has_database) = Default::default();
    let mut reader =
        Reader { analysis, caller, language, tokens: &tokens, variables, imports, requests, has_database, depth };
    (0..tokens.len()).for_each(|at| reader.visit(at));
    reader.judge_requests();
}

impl<'r> Reader<'r, '_> {
    fn visit(&mut self, at: usize) {
        let tokens = self.tokens;
        match (tokens.get(at), tokens.get(at + 1)) {
            (Token::Shell(code), _) => {
                let code = self.interpolate(code, true);
                self.spawn(&[code]);
            }
            (Token::Name("import"), next) if next != Token::Mark('(') => self.import(at),
            (Token::Name("for"), Token::Name(name)) => self.iterate(name, at),
            (Token::Name("as"), Token::Name(name)) => {
                let value = self.value(tokens.receiver(at)..at);
                self.variables.insert(name, value);
            }
            (Token::Name(name), Token::Mark('='))
                if !matches!(tokens.get(at + 2), Token::Mark('=' | '>' | '~')) && !tokens.is_keyword_argument(at) =>
            {
                let end = tokens.end_of_expression(at + 2);
                if let Some(module) =
                    tokens.module_at(end.saturating_sub(1)).or_else(|| tokens.module_at(end.saturating_sub(3)))
                {
                    self.imports.insert(name, (module, None));
                }
                let value = self.value(at + 2..end);
                self.variables.insert(name, value);
            }
            (Token::Name(name), _) => self.call(name, at),
            _ => {}
        }
    }

    /// `import a as b` and `from a import b as c` in Python, and `import b from 'a'` in JavaScript.
    fn import(&mut self, at: usize) {
        let tokens = self.tokens;
        let line = (at + 1..tokens.len()).take(64).take_while(|at| !matches!(tokens.get(*at), Token::Mark(';' | '\n')));
        let from = (at.saturating_sub(6)..at)
            .rev()
            .take_while(|at| !matches!(tokens.get(*at), Token::Mark(';' | '\n')))
            .find(|at| tokens.get(*at) == Token::Name("from"));
        let module = from.map(|from| tokens.name(from + 1)).or_else(|| line.clone().find_map(|at| tokens.text(at)));
        for at in line.filter(|at| !listed("as from", tokens.name(*at)) && !tokens.name(*at).is_empty()) {
            let original = if tokens.name(at - 1) == "as" { tokens.name(at - 2) } else { tokens.name(at) };
            let meaning = module.map_or((original, None), |module| (tokens::module_name(module), Some(original)));
            self.imports.insert(tokens.name(at), meaning);
        }
    }

    /// A loop over a list or a directory gives its variable each of the paths there.
    fn iterate(&mut self, name: &'r str, at: usize) {
        let end = self.tokens.end_of_expression(at + 3);
        let items = if self.tokens.name(at + 2) == "in" { self.value(at + 3..end) } else { Text::unknown() };
        let is_each = items.found().is_some() || items.value.starts_with(values::ITEM);
        self.variables.insert(name, if is_each { items } else { Text::unknown().marked(items.marks) });
    }
}
