//! JSON as agents really write it.

use guard_core::limits::MAX_DEPTH;
use serde::Deserialize;
use serde_json::Value;

/// The most JSON text that one call may take. Escapes make it longer than the arguments that it holds.
pub const MAX_JSON_BYTES: usize = 64 << 20;

/// Text that cannot be read as one JSON value. No message quotes the text.
#[derive(Debug, thiserror::Error)]
pub enum JsonError {
    /// More than [`MAX_JSON_BYTES`].
    #[error("it is larger than the limit of {} MB", MAX_JSON_BYTES >> 20)]
    Size,
    /// Arguments that are nested too deeply.
    #[error("it is nested deeper than the limit of {MAX_DEPTH} levels")]
    Depth,
    /// Repaired, two such keys could be equal, and the value of one would go unseen.
    #[error("a key in it holds half of a surrogate pair")]
    Key,
    /// Broken or cut JSON.
    #[error("it is not valid JSON ({0})")]
    Syntax(#[from] serde_json::Error),
}

/// Reads the JSON object that wraps a call. A BOM is skipped, and a character that was cut in half becomes U+FFFD.
pub fn read_json(bytes: &[u8]) -> Result<Value, JsonError> {
    if bytes.len() > MAX_JSON_BYTES {
        return Err(JsonError::Size);
    }
    let text = String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes));
    // serde_json refuses lone surrogates, and stops just short of our depth limit.
    serde_json::from_str(&text).or_else(|_| {
        let mut text = text.into_owned().into_bytes();
        repair(&mut text)?;
        let mut reader = serde_json::Deserializer::from_slice(&text);
        reader.disable_recursion_limit();
        let value = Value::deserialize(&mut reader)?;
        reader.end()?;
        Ok(value)
    })
}

/// Checks the depth, and overwrites the escape of each lone surrogate.
fn repair(text: &mut [u8]) -> Result<(), JsonError> {
    let (mut index, mut depth, mut in_string, mut repaired) = (0, 0_usize, false, false);
    while let Some(&byte) = text.get(index) {
        match (in_string, byte) {
            (true, b'\\') => match (code_unit(text, index), code_unit(text, index + 6)) {
                (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => index += 11,
                (Some(0xd800..=0xdfff), _) => {
                    text.iter_mut().skip(index + 2).zip(b"fffd").for_each(|(digit, new)| *digit = *new);
                    repaired = true;
                }
                _ => index += 1,
            },
            (true, b'"') => in_string = false,
            (false, b'"') => (in_string, repaired) = (true, false),
            (false, b':') if repaired => return Err(JsonError::Key),
            // The wrapper is one level more.
            (false, b'[' | b'{') if depth > MAX_DEPTH => return Err(JsonError::Depth),
            (false, b'[' | b'{') => depth += 1,
            (false, b']' | b'}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        index += 1;
    }
    Ok(())
}

/// The value of the `\uXXXX` at `index`.
fn code_unit(text: &[u8], index: usize) -> Option<u16> {
    let digits = text.get(index..index + 6)?.strip_prefix(br"\u")?;
    u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn half_a_character_is_replaced_and_a_whole_one_is_kept() {
        for (text, expected) in [
            (&br#"["\ud83d"]"#[..], json!(["\u{fffd}"])),
            (br#"["\ude00\ud83d\ude00\ud83d\n"]"#, json!(["\u{fffd}😀\u{fffd}\n"])),
            (br#"{"a":"\uD83D","b":"\\ud83d"}"#, json!({"a": "\u{fffd}", "b": "\\ud83d"})),
            (b"\xef\xbb\xbf[\"\xf0\x9f\"]", json!(["\u{fffd}"])),
        ] {
            assert_eq!(read_json(text).unwrap(), expected);
        }
        assert!(matches!(read_json(br#"{"\ud800":"x","\ud801":"y"}"#), Err(JsonError::Key)));
    }

    #[test]
    fn arguments_may_be_as_deep_as_the_limit() {
        let nested = |depth| format!(r#"{{"args":{}"[["{}}}"#, "[".repeat(depth), "]".repeat(depth));
        assert!(read_json(nested(MAX_DEPTH).as_bytes()).is_ok());
        assert!(matches!(read_json(nested(MAX_DEPTH + 1).as_bytes()), Err(JsonError::Depth)));
        assert!(matches!(read_json(nested(1_000_000).as_bytes()), Err(JsonError::Depth)));
    }
}
