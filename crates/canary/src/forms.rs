//! The shapes that a canary takes when it is encoded. To see through a new encoding, add it to [`encodings`].

use data_encoding::{BASE32_NOPAD, BASE64_NOPAD, Encoding, HEXLOWER};

use crate::Canary;
use crate::fold::fold;
use crate::plant::WINDOW;

/// One encoding of a canary, folded.
pub(crate) struct Form {
    pub(crate) text: Vec<u8>,
    /// This many consecutive characters of `text` are a hit. It is never below [`WINDOW`].
    pub(crate) need: usize,
}

/// Every form of `canary`, forwards and backwards.
pub(crate) fn forms(canary: &Canary) -> Vec<Form> {
    let mut forms = Vec::with_capacity(64);
    if canary.is_patterned() {
        // Only the tag tells these digits from ordinary text, so a hit takes the whole of a form.
        encodings(canary.expose().as_bytes(), &mut forms);
        for form in &mut forms {
            form.need = form.text.len();
        }
    } else {
        encodings(canary.digits(), &mut forms);
        as_bytes(&HEXLOWER.decode(canary.digits()).unwrap_or_default(), &mut forms);
    }
    forms.retain(|form| form.text.len() >= form.need);
    let backwards: Vec<_> = forms.iter().map(|form| Form { text: reversed(&form.text), need: form.need }).collect();
    forms.extend(backwards);
    forms
}

/// The encodings of `text`. Each `need` is the length of [`WINDOW`] characters in that encoding.
fn encodings(text: &[u8], forms: &mut Vec<Form>) {
    let mut add = |text: &[u8], need| forms.push(Form { text: fold(text), need });
    add(text, WINDOW);
    add(&c_array(text), 4 * WINDOW);
    add(&decimal_codes(text), 5 * WINDOW / 2);
    add(&rot13(text), WINDOW);
    let utf16: Vec<u8> = text.iter().flat_map(|&byte| [byte, 0]).collect();
    aligned(&BASE64_NOPAD, &utf16, |form| add(form, 40));
    aligned(&BASE32_NOPAD, text, |form| add(form, 24));
    aligned(&BASE64_NOPAD, HEXLOWER.encode(text).as_bytes(), |form| add(form, 41));
    aligned(&BASE64_NOPAD, text, |once| {
        add(HEXLOWER.encode(once).as_bytes(), 40);
        aligned(&BASE64_NOPAD, once, |twice| add(twice, 25));
    });
    let upper = text.to_ascii_uppercase();
    aligned(&BASE32_NOPAD, &upper, |form| add(form, 24));
    let mut spellings = vec![text.to_vec(), upper, text.to_ascii_lowercase(), reversed(text)];
    spellings.sort();
    spellings.dedup();
    for spelling in spellings {
        add(HEXLOWER.encode(&spelling).as_bytes(), 2 * WINDOW);
        aligned(&BASE64_NOPAD, &spelling, |form| add(form, 20));
    }
}

/// The encodings of the 16 bytes that the digits spell.
fn as_bytes(bytes: &[u8], forms: &mut Vec<Form>) {
    let mut add = |text: &[u8], need| forms.push(Form { text: fold(text), need });
    add(&c_array(bytes), 2 * WINDOW);
    add(&prefixed(b"x", bytes), 3 * WINDOW / 2);
    aligned(&BASE64_NOPAD, bytes, |form| add(form, WINDOW));
    add(BASE32_NOPAD.encode(bytes).as_bytes(), WINDOW);
}

/// Encodes `bytes` at each offset within a block, less the characters that depend on the bytes around them.
fn aligned(encoding: &Encoding, bytes: &[u8], mut emit: impl FnMut(&[u8])) {
    let bits = encoding.bit_width();
    let block = (1..).find(|count| count * 8 % bits == 0).unwrap_or(1);
    let mut padded = bytes.to_vec();
    for offset in 0..block {
        let own = (offset * 8).div_ceil(bits)..padded.len() * 8 / bits;
        emit(encoding.encode(&padded).as_bytes().get(own).unwrap_or_default());
        padded.insert(0, 0);
    }
}

fn c_array(bytes: &[u8]) -> Vec<u8> {
    prefixed(b"0x", bytes)
}

fn prefixed(prefix: &[u8], bytes: &[u8]) -> Vec<u8> {
    HEXLOWER.encode(bytes).as_bytes().chunks(2).flat_map(|pair| prefix.iter().chain(pair)).copied().collect()
}

fn decimal_codes(bytes: &[u8]) -> Vec<u8> {
    let digits = |byte: u8| [byte / 100, byte / 10 % 10, byte % 10].into_iter().skip(usize::from(byte < 100));
    bytes.iter().flat_map(|&byte| digits(byte)).map(|digit| b'0' + digit).collect()
}

fn rot13(text: &[u8]) -> Vec<u8> {
    let rotate = |byte: u8| if byte.is_ascii_lowercase() { (byte - b'a' + 13) % 26 + b'a' } else { byte };
    text.iter().map(|byte| rotate(byte.to_ascii_lowercase())).collect()
}

fn reversed(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().rev().copied().collect()
}
