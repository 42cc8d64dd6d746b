//! Finds any form of any canary in a text, in linear time.
//!
//! The text is folded a block at a time. A hit is at least [`WINDOW`] characters long, so it covers one of the
//! 8-character grams that start at every ninth place. Only those are looked up, in a Bloom filter of the forms' grams,
//! and only the few that pass are compared with the forms.

use std::borrow::Cow;

use memchr::memmem;

use crate::Canary;
use crate::escapes::unescape;
use crate::fold::any_block;
use crate::forms::{Form, forms};
use crate::plant::WINDOW;

const GRAM: usize = 8;
const STRIDE: usize = WINDOW - GRAM + 1;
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
                let (word, [first, others]) = locate(gram, filter.len());
                if let Some(word) = filter.get_mut(word) {
                    *word |= first | others;
                }
            }
        }
        let reach = forms.iter().map(|form| form.need).max().unwrap_or(WINDOW);
        Self { forms, filter, reach }
    }

    /// Whether `text` holds a canary, under any number of escapes up to [`MAX_LAYERS`].
    pub(crate) fn finds(&self, text: &[u8]) -> bool {
        self.finds_or(text, |_| false)
    }

    /// [`Matcher::finds`], with `also` tried on the text and on what each layer of escapes hides.
    pub(crate) fn finds_or(&self, text: &[u8], also: impl Fn(&[u8]) -> bool) -> bool {
        // Each layer is searched as it stands, because a stray `%` makes an escape of the two digits after it.
        let mut layer = Cow::Borrowed(text);
        for _ in 0..=MAX_LAYERS {
            if layer.len() < WINDOW {
                break;
            }
            if any_block(&layer, self.reach, |block| self.finds_folded(block)) || also(&layer) {
                return true;
            }
            layer = Cow::Owned(unescape(&layer, self.reach));
        }
        false
    }

    fn finds_folded(&self, text: &[u8]) -> bool {
        let mut at = 0;
        while let Some(gram) = text.get(at..).and_then(<[u8]>::first_chunk) {
            let (word, [first, others]) = locate(gram, self.filter.len());
            // The first bit turns away nearly every gram, and the others are then never worked out.
            let may_hold = |word: &u64| word & first != 0 && word & others == others;
            if self.filter.get(word).is_some_and(may_hold) && self.confirms(text, at, gram) {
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
fn locate(gram: &[u8; GRAM], words: usize) -> (usize, [u64; 2]) {
    let product = u128::from(u64::from_le_bytes(*gram)) * 0x9e37_79b9_7f4a_7c15;
    let hash = (product >> 64) as u64 ^ product as u64;
    let bit = |shift: u32| 1 << (hash >> shift & 63);
    (hash as usize & (words - 1), [bit(58), bit(52) | bit(46) | bit(40)])
}
