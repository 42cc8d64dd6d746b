//! Finds any form of any canary in a text, in linear time.
//!
//! The text is folded a block at a time. A hit is at least [`WINDOW`] characters long, so it covers one of the
//! 8-character grams that start at every ninth place. Only those are looked up, in a Bloom filter of the forms' grams,
//! and only the few that pass are compared with the forms.

use std::borrow::Cow;

use memchr::memmem;

use crate::Canary;
use crate::escapes::unescape;
use crate::forms::{Form, fold_byte, forms};
use crate::plant::WINDOW;

const GRAM: usize = 8;
const STRIDE: usize = WINDOW - GRAM + 1;
const BUFFER: usize = 2048;
const CHUNK: usize = 32;
/// How many times a text may have been escaped. The bound keeps a chain of escapes linear.
const MAX_LAYERS: usize = 16;

pub(crate) struct Matcher {
    forms: Vec<Form>,
    /// Its length is a power of two.
    filter: Vec<u64>,
    /// The longest `need` of any form.
    reach: usize,
}

impl Matcher {
    pub(crate) fn new(canaries: &[Canary]) -> Self {
        let forms: Vec<Form> = canaries.iter().flat_map(forms).collect();
        let grams: usize = forms.iter().map(|form| form.text.len()).sum();
        let mut filter = vec![0; (grams / 2).next_power_of_two()];
        for form in &forms {
            for gram in form.text.array_windows() {
                let (word, bits) = locate(gram, filter.len());
                if let Some(word) = filter.get_mut(word) {
                    *word |= bits;
                }
            }
        }
        let reach = forms.iter().map(|form| form.need).max().unwrap_or(WINDOW);
        Self { forms, filter, reach }
    }

    /// Whether `text` holds a canary, under any number of escapes up to [`MAX_LAYERS`].
    pub(crate) fn finds(&self, text: &[u8]) -> bool {
        // Each layer is searched as it stands, because a stray `%` makes an escape of the two digits after it.
        let mut layer = Cow::Borrowed(text);
        for _ in 0..=MAX_LAYERS {
            if layer.len() < WINDOW {
                break;
            }
            if self.finds_unescaped(&layer) {
                return true;
            }
            layer = Cow::Owned(unescape(&layer, self.reach));
        }
        false
    }

    fn finds_unescaped(&self, text: &[u8]) -> bool {
        let mut buffer = [0; BUFFER];
        let mut len = 0;
        let (chunks, tail) = text.as_chunks::<CHUNK>();
        for chunk in chunks {
            len = append_chunk(&mut buffer, len, chunk);
            if len > BUFFER - CHUNK {
                if self.finds_folded(buffer.get(..len).unwrap_or_default()) {
                    return true;
                }
                buffer.copy_within(len - self.reach..len, 0);
                len = self.reach;
            }
        }
        len = append(&mut buffer, len, tail);
        self.finds_folded(buffer.get(..len).unwrap_or_default())
    }

    fn finds_folded(&self, text: &[u8]) -> bool {
        let mut at = 0;
        while let Some(gram) = text.get(at..).and_then(<[u8]>::first_chunk) {
            let (word, bits) = locate(gram, self.filter.len());
            if self.filter.get(word).is_some_and(|word| word & bits == bits) && self.confirms(text, at, gram) {
                return true;
            }
            at += STRIDE;
        }
        false
    }

    /// Whether `gram`, which starts at `at` in `text`, lies in a long enough stretch of some form.
    #[cold]
    fn confirms(&self, text: &[u8], at: usize, gram: &[u8; GRAM]) -> bool {
        let (before, after) = text.split_at(at);
        let finder = memmem::Finder::new(gram);
        self.forms.iter().any(|form| {
            let mut from = 0;
            while let Some(found) = form.text.get(from..).and_then(|rest| finder.find(rest)) {
                let (left, right) = form.text.split_at(from + found);
                let behind = left.iter().rev().zip(before.iter().rev()).take_while(|(a, b)| a == b).count();
                let ahead = right.iter().zip(after).take_while(|(a, b)| a == b).count();
                if behind + ahead >= form.need {
                    return true;
                }
                from += found + 1;
            }
            false
        })
    }
}

/// The word of a filter that stands for `gram`, and its four bits in that word.
#[inline]
fn locate(gram: &[u8; GRAM], words: usize) -> (usize, u64) {
    let product = u128::from(u64::from_le_bytes(*gram)) * 0x9e37_79b9_7f4a_7c15;
    let hash = (product >> 64) as u64 ^ product as u64;
    let bit = |shift: u32| 1 << (hash >> shift & 63);
    (hash as usize & (words - 1), bit(58) | bit(52) | bit(46) | bit(40))
}

/// [`append`], with short cuts that the compiler turns into vector code.
#[inline]
fn append_chunk(buffer: &mut [u8; BUFFER], len: usize, chunk: &[u8; CHUNK]) -> usize {
    match count_kept(chunk) {
        0 => len,
        CHUNK => {
            if let Some(room) = buffer.get_mut(len..len + CHUNK) {
                // Digits have this bit already.
                room.copy_from_slice(&chunk.map(|byte| byte | 0x20));
            }
            len + CHUNK
        }
        _ => append(buffer, len, chunk),
    }
}

/// Folds `text` into `buffer` after its first `len` bytes, without a branch, and returns the new length.
#[inline]
fn append(buffer: &mut [u8; BUFFER], mut len: usize, text: &[u8]) -> usize {
    for &byte in text {
        let folded = fold_byte(byte);
        if let Some(slot) = buffer.get_mut(len % BUFFER) {
            *slot = folded;
        }
        len += usize::from(folded != 0);
    }
    len
}

/// How many bytes of `chunk` survive folding.
#[inline]
pub(crate) fn count_kept<const N: usize>(chunk: &[u8; N]) -> usize {
    let kept = |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26);
    usize::from(chunk.iter().map(|&byte| u8::from(kept(byte))).sum::<u8>())
}
