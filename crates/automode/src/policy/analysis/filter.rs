//! What a search would show of the files that it passes.

use guard_shell::glob_matches;

use crate::policy::disk::{file_name, may_be_ignored};

/// Which lines of which files a search prints.
#[derive(Debug, Default)]
pub(crate) struct Filter {
    /// A regular expression for the lines, or `None` if they could be any.
    pub pattern: Option<String>,
    pub prints_lines: bool,
    pub is_recursive: bool,
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    /// Globs for file names. With any, only these files are searched, even hidden ones.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
}

impl Filter {
    /// Whether a line of `text` may match.
    pub fn may_match(&self, text: &str) -> bool {
        if self.pattern.as_deref().is_some_and(|pattern| lacks_every_start(pattern, text)) {
            return false;
        }
        let compile = |pattern: &String| fancy_regex::RegexBuilder::new(pattern).backtrack_limit(100_000).build().ok();
        let expression =
            self.pattern.as_ref().filter(|pattern| pattern.len() < 4096 && !text.is_empty()).and_then(compile);
        text.lines().any(|line| expression.as_ref().is_none_or(|expression| expression.is_match(line).unwrap_or(true)))
    }

    pub(super) fn may_open(&self, path: &str, home: &str) -> bool {
        let name = file_name(path);
        let is_match = |glob: &String| {
            let matcher = glob.contains('{').then(|| globset::Glob::new(file_name(glob)).ok()).flatten();
            matcher
                .map_or_else(|| glob_matches(file_name(glob), name), |matcher| matcher.compile_matcher().is_match(name))
        };
        let is_skipped =
            || self.skips_hidden && name.starts_with('.') || self.skips_ignored && may_be_ignored(path, home);
        let is_included = if self.include.is_empty() {
            !is_skipped()
        } else {
            self.include.iter().any(|glob| glob.contains('\0') || is_match(glob))
        };
        is_included && !self.exclude.iter().any(is_match)
    }
}

/// Whether each alternative of `pattern` starts with plain words that `text` lacks. That saves compiling most patterns.
fn lacks_every_start(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.trim_start_matches("(?i)").to_ascii_lowercase(), text.to_lowercase());
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | ' ');
    let is_lacking = |alternative: &str| {
        let alternative = alternative.trim_start_matches('^');
        let length = alternative.find(|letter| !is_plain(letter)).unwrap_or(alternative.len());
        // The last letter may be made optional by what follows it.
        !text.contains(alternative.get(..length.saturating_sub(1)).unwrap_or_default())
    };
    pattern.len() < 4096 && pattern.split('|').all(is_lacking)
}
