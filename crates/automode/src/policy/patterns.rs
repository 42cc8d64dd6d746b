//! The user's `allow` globs and `deny` expressions.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobMatcher};
use guard_shell::listed;

/// The most steps that one `deny` pattern may take on one text.
pub(super) const MAX_STEPS: usize = 20_000_000;

#[derive(Debug)]
pub(super) struct AllowList(Vec<(Glob, OnceLock<GlobMatcher>)>);

impl AllowList {
    pub fn glob(pattern: &str) -> Result<Glob, String> {
        let glob = GlobBuilder::new(pattern.trim()).backslash_escape(true).build();
        glob.map_err(|error| format!("is not a glob: {}", error.kind()))
    }

    pub fn new(globs: Vec<Glob>) -> Self {
        Self(globs.into_iter().map(|glob| (glob, OnceLock::new())).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn matching<'a>(&'a self, command: &'a str) -> impl Iterator<Item = &'a str> {
        // Compiling a glob costs more than a whole verdict, so its fixed start is tried first.
        let may_match = move |glob: &Glob| {
            command.starts_with(glob.glob().split(['*', '?', '[', '{', '\\']).next().unwrap_or_default())
        };
        let is_match = move |(glob, matcher): &&(Glob, OnceLock<GlobMatcher>)| {
            may_match(glob) && matcher.get_or_init(|| glob.compile_matcher()).is_match(command)
        };
        self.0.iter().filter(is_match).map(|(glob, _)| glob.glob())
    }

    pub fn covers(&self, command: &str) -> bool {
        self.matching(command).next().is_some()
    }

    /// Whether a glob for `wrapper` names the `program` inside it: `sudo apt *` does, and `timeout *` names none.
    pub fn covers_inside(&self, wrapper: &str, program: &str) -> bool {
        self.matching(wrapper).any(|glob| listed(&glob.replace('*', " "), program))
    }
}

/// A JavaScript regular expression, matched without regard to case.
///
/// `regress` knows that dialect and compiles at once, but cannot be stopped. It is used while its worst case is small.
/// Otherwise the pattern is rewritten for `fancy-regex`, which is linear where it can be and counts its steps elsewhere.
#[derive(Debug)]
pub(super) struct DenyPattern {
    pub source: String,
    direct: regress::Regex,
    /// Its worst case is the text's length to this power.
    degree: u32,
    /// It with every lookaround optional, which matches wherever it does and in linear time.
    loose: OnceLock<Option<fancy_regex::Regex>>,
    bounded: OnceLock<Option<fancy_regex::Regex>>,
}

impl DenyPattern {
    pub fn new(source: &str) -> Result<Self, String> {
        let direct =
            regress::Regex::with_flags(source, "i").map_err(|error| format!("is not a regular expression: {error}"))?;
        let is_repeat = |letter: &char| matches!(letter, '*' | '+' | '{');
        let repeats_group =
            source.split(')').skip(1).any(|after| after.chars().next().is_some_and(|next| is_repeat(&next)));
        let choices = source.matches('?').count() + source.split(')').filter(|group| group.contains('|')).count();
        let degree =
            if repeats_group { u32::MAX } else { (1 + source.chars().filter(is_repeat).count() + choices / 4) as u32 };
        Ok(Self { source: source.to_owned(), direct, degree, loose: OnceLock::new(), bounded: OnceLock::new() })
    }

    /// Whether it matches in `text`, or `None` if that takes more than [`MAX_STEPS`].
    pub fn is_match(&self, text: &str) -> Option<bool> {
        if self.degree == 1 || text.len().max(16).checked_pow(self.degree).is_some_and(|steps| steps <= MAX_STEPS) {
            return Some(self.direct.find(text).is_some());
        }
        self.is_bounded_match(text)
    }

    fn is_bounded_match(&self, text: &str) -> Option<bool> {
        let loosen = || LOOKAROUNDS.iter().fold(translate(&self.source), |pattern, open| pattern.replace(open, "(?:|"));
        let loose = self.loose.get_or_init(|| compile(&loosen()));
        if loose.as_ref().is_some_and(|loose| matches!(loose.is_match(text), Ok(false))) {
            return Some(false);
        }
        // A repeat inside a lookaround may scan the rest of the text from each start, and counts as one step.
        let inside = LOOKAROUNDS.iter().flat_map(|open| self.source.split(open).skip(1));
        if text.len() > MAX_RESCANNED && inside.map(group).any(|group| group.contains(['*', '+', '{'])) {
            return None;
        }
        self.bounded.get_or_init(|| compile(&translate(&self.source))).as_ref()?.is_match(text).ok()
    }
}

const MAX_RESCANNED: usize = 32 << 10;
const LOOKAROUNDS: [&str; 4] = ["(?=", "(?!", "(?<=", "(?<!"];

/// The rest of the group that is open where `pattern` starts.
fn group(pattern: &str) -> &str {
    let mut open = 1;
    let closes = |letter: char| {
        open += i32::from(letter == '(') - i32::from(letter == ')');
        open == 0
    };
    pattern.split(closes).next().unwrap_or(pattern)
}

fn compile(pattern: &str) -> Option<fancy_regex::Regex> {
    let refers_back =
        pattern.split('\\').skip(1).any(|escape| matches!(escape.bytes().next(), Some(b'k' | b'1'..=b'9')));
    // What follows the last lookaround would be scanned anew from each start, in steps that nobody counts. So one
    // that always holds goes last.
    let backtracks = refers_back || LOOKAROUNDS.iter().any(|open| pattern.contains(open));
    let pattern = format!("(?:{pattern}){}", if backtracks { r"(?![^\s\S])" } else { "" });
    fancy_regex::RegexBuilder::new(&pattern).backtrack_limit(MAX_STEPS).build().ok()
}

/// Rewrites a valid JavaScript pattern in the dialect of `fancy-regex`.
fn translate(source: &str) -> String {
    let mut out = String::from("(?i)");
    let mut in_class = false;
    let mut letters = source.chars();
    let literal = |letter: char| format!("\\x{{{:x}}}", u32::from(letter));
    while let Some(letter) = letters.next() {
        let rest = letters.as_str();
        let (text, skip) = match letter {
            '\\' => escape(rest, in_class).unwrap_or_else(|| (rest.chars().take(1).map(literal).collect(), 1)),
            '[' if !in_class && rest.starts_with(']') => ("[^\\s\\S]".into(), 1),
            '[' if !in_class && rest.starts_with("^]") => ("[\\s\\S]".into(), 2),
            '[' | ']' if in_class == (letter == ']') => {
                in_class = !in_class;
                (letter.into(), 0)
            }
            '[' | ']' | '&' | '~' | '}' => (literal(letter), 0),
            '(' if in_class => (literal(letter), 0),
            '-' if in_class
                && (out.ends_with([']', '-']) || ["\\w", "\\d", "\\s"].iter().any(|class| rest.starts_with(class))) =>
            {
                (literal('-'), 0)
            }
            '.' if !in_class => ("[^\\n\\r\\x{2028}\\x{2029}]".into(), 0),
            '{' => {
                let is_count = |count: &&str| {
                    count.starts_with(|first: char| first.is_ascii_digit())
                        && count.bytes().all(|byte| byte.is_ascii_digit() || byte == b',')
                };
                let count = rest.split_once('}').map(|(count, _)| count).filter(is_count).filter(|_| !in_class);
                count.map_or((literal('{'), 0), |count| (format!("{{{count}}}"), count.len() + 1))
            }
            _ => (letter.into(), 0),
        };
        out.push_str(&text);
        letters.by_ref().take(skip).for_each(drop);
    }
    out
}

/// The escape that `rest` starts and its length, or `None` if it stands for its own letter.
fn escape(rest: &str, in_class: bool) -> Option<(String, usize)> {
    const WORD: &str = "[0-9A-Za-z_]";
    let hex = |length: usize| {
        let digits = rest.get(1..=length).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))?;
        Some((format!("\\x{{{digits}}}"), length + 1))
    };
    let text = match rest.chars().next()? {
        'd' => "[0-9]".into(),
        'D' => "[^0-9]".into(),
        'w' => WORD.into(),
        'W' => "[^0-9A-Za-z_]".into(),
        's' => "[\\s\\x{feff}]".into(),
        'b' if in_class => "\\x08".into(),
        // JavaScript's words are ASCII, so `\b` also holds between Chinese text and a letter.
        'b' => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        'B' => format!("(?:(?<={WORD})(?={WORD})|(?<!{WORD})(?!{WORD}))"),
        '0' => "\\x00".into(),
        'x' => return hex(2),
        'u' => return hex(4),
        'c' => return Some((format!("\\x{:02x}", rest.as_bytes().get(1)? % 32), 2)),
        letter @ ('S' | 'n' | 'r' | 't' | 'f' | 'v' | 'k' | '1'..='9') => format!("\\{letter}"),
        _ => return None,
    };
    Some((text, 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_engines_read_the_javascript_dialect_alike() {
        let patterns = [
            r"curl\s+[^|]*\|\s*(?:ba)?sh",
            r"(?<!no-)force",
            r"(?<=git\s+)push",
            r"\brm\b",
            "删除.+数据",
            r"a{,2}",
            r"[^]x",
            r"[\w-]+\.key$",
            r"\/etc\/\p",
            r"(a)\1",
            r"(?<n>b)\k<n>",
            r"\u5220\x41?",
            r"[[a&&]+",
            r"^\d{2,3}$",
            r"x.y",
            r"\<a\>",
            r"\Bor",
            r"a[(?=]b",
        ];
        let texts = [
            "CURL -s x | bash",
            "no-force",
            "force",
            "git  push",
            "用rm删",
            "firm",
            "删除全部数据",
            "a{,2}",
            "\nx",
            "my-id.KEY",
            "/etc/p",
            "aa",
            "bb",
            "&",
            "123",
            "١٢",
            "x\ry",
            "x y",
            "<a>",
            "a=b",
        ];
        for pattern in patterns.map(|source| DenyPattern::new(source).unwrap()) {
            assert!(texts.iter().any(|text| pattern.direct.find(text).is_some()), "{}", pattern.source);
            for text in texts {
                assert_eq!(
                    pattern.is_bounded_match(text),
                    Some(pattern.direct.find(text).is_some()),
                    "{} on {text}",
                    pattern.source
                );
            }
        }
    }

    #[test]
    fn a_pattern_that_backtracks_ends() {
        let text = "a".repeat(5000) + "!";
        assert_eq!(DenyPattern::new("(a+)+$").unwrap().is_match(&text), Some(false));
        assert_eq!(DenyPattern::new("a*a*a*a*a*b").unwrap().is_match(&text), Some(false));
        let text = "a ".repeat(100_000) + &text;
        for pattern in ["(?<=a)(a+)+$", r"\ba\s+[^|]*\|"] {
            assert_eq!(DenyPattern::new(pattern).unwrap().is_match(&text), Some(false), "{pattern}");
        }
        assert_eq!(DenyPattern::new(r"\ba\s+[^|]*\|").unwrap().is_match(&(text + "|")), Some(true));
    }
}
