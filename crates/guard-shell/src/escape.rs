//! Backslash escapes, as `$'…'`, `printf` and `echo -e` read them.

/// Decodes `text`. With `zero_prefix`, an octal escape is `\0nnn` as well as `\nnn`.
pub(crate) fn decode(text: &str, zero_prefix: bool) -> String {
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend_from_slice(before.as_bytes());
        let mut chars = after.chars();
        let letter = chars.next();
        rest = chars.as_str();
        match letter {
            Some('0'..='7') => {
                rest = after.strip_prefix('0').filter(|_| zero_prefix).unwrap_or(after);
                bytes.push(number(&mut rest, 8, 3).unwrap_or(0) as u8);
            }
            Some('x') => match number(&mut rest, 16, 2) {
                Some(byte) => bytes.push(byte as u8),
                None => bytes.extend_from_slice(b"\\x"),
            },
            Some(letter @ ('u' | 'U')) => {
                let decoded = number(&mut rest, 16, if letter == 'u' { 4 } else { 8 }).and_then(char::from_u32);
                bytes.extend_from_slice(decoded.unwrap_or('\0').encode_utf8(&mut [0; 4]).as_bytes());
            }
            // A control character, or the end of the output: either way what follows is not plain to see.
            Some('c') => bytes.push(0),
            Some(letter) => match named(letter) {
                Some(byte) => bytes.push(byte),
                None => bytes.extend_from_slice(format!("\\{letter}").as_bytes()),
            },
            None => bytes.push(b'\\'),
        }
    }
    bytes.extend_from_slice(rest.as_bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

fn named(letter: char) -> Option<u8> {
    Some(match letter {
        'a' => 7,
        'b' => 8,
        'e' | 'E' => 27,
        'f' => 12,
        'n' => b'\n',
        'r' => b'\r',
        't' => b'\t',
        'v' => 11,
        '\\' | '\'' | '"' | '?' => letter as u8,
        _ => return None,
    })
}

fn number(text: &mut &str, radix: u32, most: usize) -> Option<u32> {
    let length = text.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
    let (digits, rest) = text.split_at_checked(length)?;
    *text = rest;
    u32::from_str_radix(digits, radix).ok()
}

/// `text` with C's backslash escapes decoded, as in `$'…'`.
pub fn unescape(text: &str) -> String {
    decode(text, false)
}
