//! The strings and paths that expressions give, as far as they can be known.

use std::ops::Range;

use guard_shell::{Marks, Search, Text, listed};

use super::tokens::Token;
use super::{Language, Reader};
use crate::policy::analysis::mark;
use crate::policy::disk::parent;

/// Stands before each item of a list.
pub(super) const ITEM: char = '\u{2}';
/// Stands for a new file or directory in the temp directory.
const TEMPORARY: &str = "/tmp/tmp.XXXXXXXX";
/// A longer value that is built from parts is taken as unknown, so that doubling one stays cheap.
const MAX_BUILT: usize = 1 << 14;
const MAX_NESTING: usize = 6;

/// The items of a list, or the value itself.
pub(super) fn items(value: &Text) -> Vec<Text> {
    match value.value.strip_prefix(ITEM) {
        Some(list) => list.split(ITEM).map(|item| Text::from(item).marked(value.marks)).collect(),
        None => vec![value.clone()],
    }
}

fn join(parts: &[Text], separator: &str) -> Text {
    if let [only] = parts {
        return only.clone();
    }
    // A later absolute path replaces what is before it.
    let start = parts.iter().rposition(|part| separator == "/" && part.value.starts_with('/')).unwrap_or(0);
    let mut joined = parts.iter().skip(start).map(|part| part.value.as_str()).collect::<Vec<_>>().join(separator);
    if joined.starts_with(TEMPORARY) {
        joined = joined.replace(Text::HOLE, "x");
    }
    let is_lost = joined.len() > MAX_BUILT || joined.contains(ITEM) && !joined.starts_with(ITEM);
    if is_lost { Text::unknown() } else { joined.into() }.marked(parts.iter().fold(0, |marks, part| marks | part.marks))
}

impl Reader<'_, '_> {
    pub(super) fn value(&mut self, range: Range<usize>) -> Text {
        let marks = self.marks(range.clone());
        self.expression(range, 0).marked(marks)
    }

    fn expression(&mut self, range: Range<usize>, depth: usize) -> Text {
        if depth > MAX_NESTING || range.is_empty() || !self.analysis.spend(64) {
            return Text::unknown();
        }
        let adds: &[char] = if matches!(self.language, Language::Perl | Language::Php) { &['.'] } else { &['+'] };
        let mut sums = Vec::new();
        for sum in self.tokens.split(range, adds) {
            let names: Vec<_> = self.tokens.split(sum, &['/']).into_iter().map(|term| self.term(term, depth)).collect();
            sums.push(join(&names, "/"));
        }
        join(&sums, "")
    }

    fn each(&mut self, open: usize, depth: usize) -> Vec<Text> {
        let parts = self.tokens.split(open + 1..self.tokens.partner(open), &[',']);
        parts.into_iter().map(|part| self.expression(part, depth + 1)).collect()
    }

    /// A literal or a name, and the attributes and calls after it.
    fn term(&mut self, range: Range<usize>, depth: usize) -> Text {
        let (tokens, mut value) = (self.tokens, None);
        for at in tokens.outer(range) {
            let follows_name = !tokens.name(at.wrapping_sub(1)).is_empty() && value.is_some();
            value = Some(match (tokens.get(at), value) {
                (Token::Name("await" | "new"), None) => {
                    value = None;
                    continue;
                }
                (Token::Text(text, interpolates), None) => self.interpolate(text, interpolates),
                (Token::Mark('.'), Some(value)) => value,
                (Token::Mark('(' | '[' | '{'), Some(value)) if follows_name => value,
                (Token::Name(name), receiver) if matches!(tokens.get(at + 1), Token::Mark('(' | '[' | '{')) => {
                    let args = self.each(at + 1, depth);
                    self.result(name, receiver, &args)
                }
                (Token::Name(name), None) => self.variables.get(name).cloned().unwrap_or_else(Text::unknown),
                (Token::Name(name), receiver) => self.result(name, receiver, &[]),
                (Token::Mark(open @ ('(' | '[')), None) => match self.each(at, depth).as_slice() {
                    [only] if open == '(' => only.clone(),
                    items => join(&[&[Text::default()], items].concat(), &ITEM.to_string()),
                },
                _ => return Text::unknown(),
            });
        }
        value.unwrap_or_else(Text::unknown)
    }

    /// What the function or attribute `name` gives.
    fn result(&mut self, name: &str, receiver: Option<Text>, args: &[Text]) -> Text {
        let subject = args.first().or(receiver.as_ref()).cloned().unwrap_or_else(Text::unknown);
        let machine = &self.analysis.policy.machine;
        let is_home = name == "HOME" || listed("environ getenv get ENV $ENV", name) && subject.value == "HOME";
        let cwd = self.analysis.now.cwd.as_deref();
        match name {
            _ if is_home || listed("home homedir", name) => machine.expand_tilde("~").into(),
            "expanduser" | "expand_path" => subject.with_value(machine.expand_tilde(&subject.value)),
            "join" if args.len() == 1 && receiver.as_ref().is_some_and(|separator| separator.known().is_some()) => {
                Text::unknown()
            }
            "Path" | "PurePath" if args.is_empty() => ".".into(),
            "join" | "Path" | "PurePath" | "resolve" if !args.is_empty() => join(args, "/"),
            "joinpath" => join(&[receiver.as_slice(), args].concat(), "/"),
            "dirname" | "parent" => subject.known().and_then(parent).map_or_else(Text::unknown, Text::from),
            "name" if subject.value.starts_with(TEMPORARY) => subject,
            "split" if args.is_empty() || receiver.as_ref().is_some_and(Text::has_hole) => {
                subject.with_value(format!("{ITEM}{}", subject.value.replace(' ', &ITEM.to_string())))
            }
            "format" => receiver.map_or_else(Text::unknown, |format| self.interpolate(&format.value, true)),
            "glob" | "iglob" | "globSync" | "rglob" | "iterdir" => {
                let base = receiver.filter(|base| !base.has_hole() || name == "iterdir");
                let all = args.is_empty().then(|| Text::from("*"));
                let pattern = join(&[base.as_slice(), args, all.as_slice()].concat(), "/").value;
                let (root, name) = pattern.rsplit_once('/').unwrap_or((".", &pattern));
                let root = root.split(['*', '?', '[']).next().filter(|root| !root.is_empty()).unwrap_or(".");
                Text::found_by(Search::under(root.into(), Some(name), cwd.map(Into::into)))
            }
            _ if listed(
                "str String abspath realpath normpath fspath resolve absolute as_posix toString strip URL Request",
                name,
            ) =>
            {
                subject
            }
            _ if listed(
                "mkdtemp mkdtempSync mkstemp mktemp TemporaryDirectory NamedTemporaryFile mktmpdir tempdir tempnam",
                name,
            ) =>
            {
                TEMPORARY.into()
            }
            "gettempdir" | "tmpdir" => "/tmp".into(),
            "getcwd" | "cwd" | "pwd" => ".".into(),
            "executable" => "python".into(),
            "execPath" => "node".into(),
            _ => Text::unknown(),
        }
    }

    /// The string that the literal `text` gives.
    pub(super) fn interpolate(&self, text: &str, interpolates: bool) -> Text {
        let decoded = guard_shell::unescape(text);
        let opener = match self.language {
            _ if !interpolates => return decoded.into(),
            Language::Python => "{",
            Language::JavaScript => "${",
            Language::Ruby => "#{",
            Language::Perl | Language::Php => "$",
        };
        let mut pieces = decoded.split(opener);
        let mut parts = vec![Text::from(pieces.next().unwrap_or_default())];
        for piece in pieces.take(256) {
            let (name, rest) = match opener {
                "$" => piece
                    .split_at_checked(
                        piece.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(piece.len()),
                    )
                    .unwrap_or_default(),
                _ => piece.split_once('}').unwrap_or(("", piece)),
            };
            let variable = self.variables.get(name).or_else(|| self.variables.get(format!("${name}").as_str()));
            let is_home = listed("os.homedir() process.env.HOME Path.home() Dir.home", name)
                || name == "ENV" && rest.starts_with("{HOME}");
            let home = is_home.then(|| self.analysis.policy.machine.expand_tilde("~").into());
            parts.extend([
                home.or(variable.cloned()).unwrap_or_else(Text::unknown),
                rest.trim_start_matches("{HOME}").into(),
            ]);
        }
        join(&parts, "")
    }

    /// Where the data in `range` may come from.
    pub(super) fn marks(&self, range: Range<usize>) -> Marks {
        let (tokens, machine) = (self.tokens, &self.analysis.policy.machine);
        let marks_at = |at: usize| match tokens.name(at) {
            "" => 0,
            "stdin" | "STDIN" | "input" => self.caller.and_then(|caller| caller.stdin).map_or(0, |input| input.marks),
            "readFileSync" if tokens.name(at + 2) == "0" => {
                self.caller.and_then(|caller| caller.stdin).map_or(0, |input| input.marks)
            }
            "urlopen" | "fetch" | "requests" | "httpx" | "axios" | "URI" | "HTTP" => mark::DOWNLOAD,
            name @ ("environ" | "getenv" | "env" | "ENV" | "$ENV")
                if name != "env" || tokens.name(at.wrapping_sub(2)) == "process" =>
            {
                let key = tokens
                    .text(at + 2)
                    .or(tokens.text(at + 4).filter(|_| tokens.name(at + 2) == "get"))
                    .unwrap_or(tokens.name(at + 2));
                let is_whole =
                    tokens.get(at + 1) == Token::Mark(')') && tokens.name(at.wrapping_sub(3)) != "in" || key == "items";
                match is_whole {
                    true if !machine.credentials().is_empty() => mark::ENVIRONMENT,
                    false if machine.is_credential(key) => mark::CREDENTIAL,
                    _ => 0,
                }
            }
            name => self.variables.get(name).map_or(0, |value| value.marks),
        };
        range.take(64).fold(0, |marks, at| marks | marks_at(at))
    }
}
