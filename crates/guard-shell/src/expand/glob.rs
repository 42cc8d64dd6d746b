//! Shell patterns, and their expansion to paths.

use crate::state::State;
use crate::walk::{Walker, absolute};
use crate::{Search, Source, Text};

/// A glob that reaches more names than this stands for everything under its fixed part.
const MAX_NAMES: usize = 20_000;

/// Whether the shell pattern `pattern` matches all of `text`. `*` matches `/` too, as in `case`.
///
/// An extended group such as `@(a|b)` or `!(a)` counts as `*`, so it matches at least what bash would.
pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut retry = None;
    loop {
        if let Some(rest) = after_star(pattern) {
            pattern = rest;
            retry = Some((pattern, text));
            continue;
        }
        let mut letters = text.chars();
        match letters.next().map(|letter| after_match(pattern, letter)) {
            None if pattern.is_empty() => return true,
            Some(Some(rest)) => (pattern, text) = (rest, letters.as_str()),
            _ => {
                let Some((after, from)) = retry.filter(|(_, from)| !from.is_empty()) else { return false };
                let mut letters = from.chars();
                letters.next();
                (pattern, text) = (after, letters.as_str());
                retry = Some((pattern, text));
            }
        }
    }
}

fn after_star(pattern: &str) -> Option<&str> {
    let [b'*' | b'?' | b'+' | b'@' | b'!', b'(', ..] = pattern.as_bytes() else { return pattern.strip_prefix('*') };
    let mut open = 0;
    let end = pattern.bytes().position(|byte| {
        open += i32::from(byte == b'(') - i32::from(byte == b')');
        byte == b')' && open == 0
    });
    end.map_or_else(|| pattern.strip_prefix('*'), |end| pattern.get(end + 1..))
}

/// The rest of `pattern`, if its first element matches `letter`.
fn after_match(pattern: &str, letter: char) -> Option<&str> {
    let mut rest = pattern.chars();
    let is_match = match rest.next()? {
        '?' => true,
        '\\' => rest.next().unwrap_or('\\') == letter,
        '[' => match class(rest.as_str(), letter) {
            Some((is_match, after)) => return is_match.then_some(after),
            None => letter == '[',
        },
        plain => plain == letter,
    };
    is_match.then_some(rest.as_str())
}

/// Whether the bracket expression that `inside` starts holds `letter`, and what follows it.
fn class(inside: &str, letter: char) -> Option<(bool, &str)> {
    let negated = inside.strip_prefix(['!', '^']);
    let mut rest = negated.unwrap_or(inside).chars();
    let (mut found, mut is_first) = (false, true);
    loop {
        if let Some((name, after)) = rest.as_str().strip_prefix("[:").and_then(|named| named.split_once(":]")) {
            found |= match name {
                "digit" => letter.is_ascii_digit(),
                "alpha" => letter.is_alphabetic(),
                "alnum" => letter.is_alphanumeric(),
                "upper" => letter.is_uppercase(),
                "lower" => letter.is_lowercase(),
                "space" | "blank" => letter.is_whitespace(),
                _ => negated.is_none(),
            };
            rest = after.chars();
        } else {
            let low = match rest.next()? {
                ']' if !is_first => return Some((found != negated.is_some(), rest.as_str())),
                '\\' => rest.next()?,
                low => low,
            };
            let is_range = rest.as_str().starts_with('-') && !rest.as_str().starts_with("-]");
            found |= (low..=if is_range { rest.nth(1)? } else { low }).contains(&letter);
        }
        is_first = false;
    }
}

fn is_pattern(component: &str) -> bool {
    let mut escaped = false;
    let closes = component.contains(']');
    component.bytes().any(|byte| {
        let is_active = !escaped && (matches!(byte, b'*' | b'?' | b'(') || byte == b'[' && closes);
        escaped = byte == b'\\' && !escaped;
        is_active
    })
}

impl Walker<'_> {
    /// Adds the matches of `pattern` to `arguments`. Says whether there were any.
    pub(super) fn expand_glob(&mut self, pattern: &str, word: &Text, state: &State, arguments: &mut Vec<Text>) -> bool {
        if word.has_hole() || pattern.len() > 4096 || !is_pattern(pattern) {
            return false;
        }
        let mut paths = vec![String::new()];
        let mut fixed = None;
        let mut seen = 0;
        for component in pattern.split_inclusive('/') {
            let name = component.trim_end_matches('/');
            let slash = if name.len() < component.len() { "/" } else { "" };
            if !is_pattern(name) && (fixed.is_none() || matches!(name, "" | "." | "..")) {
                paths.iter_mut().for_each(|path| path.push_str(&component.replace('\\', "")));
                continue;
            }
            let root = fixed.get_or_insert_with(|| paths.concat()).clone();
            let mut matched = Vec::new();
            for path in &paths {
                let directory = absolute(state.cwd.as_deref(), path).filter(|_| !(state.loose_globs && name == "**"));
                let names = directory.and_then(|directory| self.host.list(&directory));
                seen += names.as_ref().map_or(MAX_NAMES, Vec::len) + 1;
                let Some(names) =
                    names.filter(|names| seen <= MAX_NAMES && self.host.budget().spend(4096 + 64 * names.len()))
                else {
                    let root = if root.is_empty() { ".".into() } else { root };
                    let search = Search::under(root.into(), pattern.rsplit('/').next(), state.cwd.clone());
                    arguments.push(Text::unknown().marked(word.marks).with_source(Source::Found(search)));
                    return true;
                };
                let is_match = |entry: &&String| match state.loose_globs {
                    true => matches(&name.to_lowercase(), &entry.to_lowercase()),
                    false => (name.starts_with('.') || !entry.starts_with('.')) && matches(name, entry),
                };
                matched.extend(names.iter().filter(is_match).map(|entry| format!("{path}{entry}{slash}")));
            }
            paths = matched;
        }
        paths.sort();
        if pattern.ends_with('/') {
            paths.retain(|path| {
                absolute(state.cwd.as_deref(), path).and_then(|path| self.host.directory(&path)).is_some()
            });
        }
        let origin = Text::default().marked(word.marks).with_source(Source::Glob(pattern.into()));
        arguments.extend(paths.iter().map(|path| origin.with_value(path)));
        !paths.is_empty()
    }
}
