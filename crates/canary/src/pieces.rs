//! Finds a canary that was cut into pieces, which may be in any order and have other text between them.

use crate::plant::{DIGITS, WINDOW};

const SHORTEST: usize = 4;
/// Pieces of one length count only while the words of that length are under 1 in 2^12 of all that there could be.
/// A table of every four-digit code holds all the pieces of any canary, and leaks nothing.
const RARITY_BITS: usize = 12;

/// Whether whole words of `text` cover [`WINDOW`] consecutive digits of one of `canaries`.
pub(crate) fn covers<'a>(text: &[u8], mut canaries: impl Iterator<Item = &'a [u8]>) -> bool {
    let is_piece = |word: &&[u8]| (SHORTEST..WINDOW).contains(&word.len()) && word.iter().all(u8::is_ascii_hexdigit);
    let mut words: Vec<&[u8]> = text.split(|byte| !byte.is_ascii_alphanumeric()).filter(is_piece).collect();
    if words.len() < 2 {
        return false;
    }
    words.sort_unstable_by_key(|word| (word.len(), *word));
    words.dedup();
    let rare =
        |alike: &&[&[u8]]| alike.first().is_some_and(|word| alike.len() as u64 <= 1 << (4 * word.len() - RARITY_BITS));
    canaries.any(|digits| {
        let words = words.chunk_by(|a, b| a.len() == b.len()).filter(rare).flatten();
        let covered = words.fold(0, |covered, word| covered | places(word, digits));
        (0..=DIGITS - WINDOW).any(|start| (covered >> start).trailing_ones() as usize >= WINDOW)
    })
}

/// One bit for each of `digits` that an occurrence of `word` covers.
fn places(word: &[u8], digits: &[u8]) -> u64 {
    let starts = digits.windows(word.len()).enumerate().filter(|(_, window)| window.eq_ignore_ascii_case(word));
    starts.fold(0, |bits, (start, _)| bits | ((1 << word.len()) - 1) << start)
}
