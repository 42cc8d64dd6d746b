use std::borrow::Cow;

use crate::redact;

/// How far past a cut [`excerpt`] looks, so that a credential which straddles the cut is still recognised.
const LOOKAHEAD_CHARS: usize = 1024;

/// `text` in at most `max_chars` characters, the last of which is `…` if any were dropped.
///
/// Redact first: half a credential is no longer recognised.
pub fn clip(text: &str, max_chars: usize) -> Cow<'_, str> {
    if first_chars(text, max_chars).len() == text.len() {
        return Cow::Borrowed(text);
    }
    max_chars.checked_sub(1).map_or(Cow::Borrowed(""), |kept| Cow::Owned(format!("{}…", first_chars(text, kept))))
}

/// `text` on one line that shows what it holds: control, bidirectional and invisible characters become escapes.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for character in text.chars() {
        if is_unprintable(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    Cow::Owned(shown)
}

/// The start of `text`, redacted and then clipped. The work is bounded by `max_chars`, however long `text` is.
pub fn excerpt(text: &str, max_chars: usize) -> String {
    let window = first_chars(text, max_chars.saturating_add(LOOKAHEAD_CHARS));
    let mut redacted = redact(window).into_owned();
    if window.len() < text.len() {
        // Redaction may have pulled the window's end, and a credential cut short there, into view.
        let whole_words = redacted.trim_end_matches(|last: char| last.is_ascii_alphanumeric() || "_-".contains(last));
        if redacted.len() < window.len() {
            redacted.truncate(whole_words.len());
        }
        redacted.push('…');
    }
    clip(&redacted, max_chars).into_owned()
}

fn first_chars(text: &str, count: usize) -> &str {
    if text.len() <= count {
        return text;
    }
    text.char_indices().nth(count).and_then(|(end, _)| text.get(..end)).unwrap_or(text)
}

fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{061c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clip_counts_characters_and_marks_the_cut() {
        for (text, max, expected) in
            [("abc", 3, "abc"), ("abcd", 3, "ab…"), ("删除文件", 4, "删除文件"), ("删除文件", 2, "删…"), ("a", 0, "")]
        {
            assert_eq!(clip(text, max), expected);
        }
    }

    #[test]
    fn printable_escapes_what_a_terminal_would_obey_or_hide() {
        assert_eq!(printable("a\n\u{1b}[2J\u{202e}\u{9b}\u{e0041}"), r"a\n\u{1b}[2J\u{202e}\u{9b}\u{e0041}");
        assert_eq!(printable("删除 \"é\" 👩‍💻 \\"), "删除 \"é\" 👩‍💻 \\");
    }

    #[test]
    fn an_excerpt_never_shows_the_start_of_a_credential() {
        let token = format!("ghp_{}", "Zq7".repeat(12));
        assert_eq!(excerpt(&format!("push {token} now"), 12), "push [REDAC…");
        for padding in 1000..1100 {
            let text = format!("TOKEN={} {token} {}", "x".repeat(padding), "y ".repeat(100));
            assert!(!excerpt(&text, 40).contains("Zq7"), "{padding}");
        }
        assert_eq!(excerpt(&"a".repeat(5000), 4), "aaa…");
    }
}
