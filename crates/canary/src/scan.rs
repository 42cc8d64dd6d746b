use std::fmt;
use std::ops::ControlFlow;

use guard_core::{Node, REDACTED, Step, clip, dotted, excerpt, printable, walk};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Canary;
use crate::fold::fold;
use crate::joined::Joined;
use crate::matcher::Matcher;
use crate::pieces::Pieces;

/// A name that shares this many consecutive digits with a canary is not shown.
const TELLING: usize = 5;
const MAX_NAME: usize = 128;
const MAX_PATH: usize = 256;

/// The kind of field that the canary was in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Where {
    /// Anywhere else.
    Args,
    /// Under a `url`, `uri` or `href` key, or in a string that is itself an absolute URL.
    Url,
}

impl fmt::Display for Where {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Args => "args",
            Self::Url => "url",
        })
    }
}

/// Where a scan found the canary.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Hit {
    /// The kind of field.
    pub r#where: Where,
    /// The field, without any key that holds the canary. It is `None` for the root, the tool's name or a split.
    pub path: Option<String>,
}

/// Looks for a set of canaries in calls, and keeps them out of what is said about those calls.
pub(crate) struct Scanner {
    matcher: Matcher,
    pieces: Pieces,
    /// The digits of each canary that can be recognized without its tag.
    digits: Vec<Vec<u8>>,
}

impl Scanner {
    pub(crate) fn new(canaries: &[Canary]) -> Self {
        let random = canaries.iter().filter(|canary| !canary.is_patterned());
        let digits: Vec<_> = random.map(|canary| canary.digits().to_vec()).collect();
        Self { matcher: Matcher::new(canaries), pieces: Pieces::new(&digits), digits }
    }

    pub(crate) fn finds(&self, text: &str) -> bool {
        self.matcher.finds(text.as_bytes())
    }

    pub(crate) fn scan(&self, tool: &str, args: &Value) -> Option<Hit> {
        self.finds_joined(&Joined::new(tool, args, |_, _| true)).then(|| self.locate(args))
    }

    fn finds_joined(&self, Joined { fields, columns, long }: &Joined<'_>) -> bool {
        self.matcher.finds_or(fields, |layer| self.pieces.cover(layer))
            || columns.values().any(|column| self.matcher.finds(column))
            || long.iter().any(|text| self.finds(text))
    }

    /// The place to report for a call that carries a canary.
    fn locate(&self, args: &Value) -> Hit {
        let mut in_args = None;
        let in_url = walk(args, |node, path| {
            let Some(text) = text_of(node) else { return ControlFlow::Continue(()) };
            if (in_args.is_none() || is_url(text, path)) && self.finds(text) {
                let mut full = path.to_vec();
                if let Node::Key(key) = node {
                    full.push(Step::Key(key));
                }
                if is_url(text, path) {
                    return ControlFlow::Break(full);
                }
                in_args = Some(full);
            }
            ControlFlow::Continue(())
        });
        match in_url {
            Some(path) => Hit { r#where: Where::Url, path: self.show_path(&path) },
            None if self.finds_joined(&Joined::new("", args, is_url)) => Hit { r#where: Where::Url, path: None },
            None => Hit { r#where: Where::Args, path: in_args.and_then(|path| self.show_path(&path)) },
        }
    }

    /// `name`, fit for a message or a log: short, printable, and with nothing of a canary or a credential.
    pub(crate) fn show(&self, name: &str) -> String {
        if self.finds(name) {
            return REDACTED.to_owned();
        }
        self.unless_telling(printable(&excerpt(name, MAX_NAME)).into_owned())
    }

    fn show_path(&self, path: &[Step<'_>]) -> Option<String> {
        // Keys that are harmless alone may spell the canary together.
        let whole = dotted(path, |key| self.show(key));
        (!path.is_empty()).then(|| self.unless_telling(clip(&whole, MAX_PATH).into_owned()))
    }

    fn unless_telling(&self, text: String) -> String {
        let folded = fold(text.as_bytes());
        let mut grams = self.digits.iter().flat_map(|digits| digits.windows(TELLING));
        let telling = grams.any(|gram| folded.windows(TELLING).any(|window| window == gram));
        if telling || self.finds(&text) { REDACTED.to_owned() } else { text }
    }
}

fn text_of(node: Node<'_>) -> Option<&str> {
    match node {
        Node::Key(key) => Some(key),
        Node::Value(value) => value.as_str(),
    }
}

fn is_url(text: &str, path: &[Step<'_>]) -> bool {
    let names_url = |key: &str| ["url", "uri", "href"].iter().any(|name| key.eq_ignore_ascii_case(name));
    path.iter().any(|step| matches!(step, Step::Key(key) if names_url(key))) || is_absolute_url(text.trim())
}

/// By shape alone: `data:` and `javascript:` are URLs, while `C:\x`, `Note: x` and a URL followed by prose are not.
fn is_absolute_url(text: &str) -> bool {
    let Some((scheme, rest)) = text.split_once(':') else { return false };
    let is_scheme = scheme.len() > 1
        && scheme.starts_with(|first: char| first.is_ascii_alphabetic())
        && scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
    let holds_text = ["data", "javascript"].iter().any(|name| scheme.eq_ignore_ascii_case(name));
    is_scheme && if holds_text { !rest.starts_with(char::is_whitespace) } else { !rest.contains(char::is_whitespace) }
}
