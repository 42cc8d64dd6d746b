//! Finds a canary that was cut into pieces, which may be in any order and have other text between them.
//!
//! Pieces count only while the text has few enough candidates for them to mean something. A table of every four-digit
//! code holds all the pieces of any canary, and leaks nothing.

use crate::plant::{DIGITS, WINDOW};

/// The shortest piece. Below [`GLUED`] digits, it must be a word of its own.
const SHORTEST: usize = 4;
const GLUED: usize = 8;
/// Words of one length count while they are under 1 in 2^12 of all that there could be.
const RARITY_BITS: usize = 12;
/// Two of this many stretches of [`GLUED`] digits cover a window by chance in one call of a hundred million.
const MAX_STRETCHES: usize = 1 << 16;

pub(crate) struct Pieces {
    /// The digits of each canary, forwards and backwards.
    spellings: Vec<Vec<u8>>,
    /// A bit for the [`key`] of every [`SHORTEST`] digits in a row of any spelling.
    known: Box<[u64; 256]>,
}

impl Pieces {
    pub(crate) fn new(canaries: &[Vec<u8>]) -> Self {
        let backwards = canaries.iter().map(|digits| digits.iter().rev().copied().collect());
        let spellings: Vec<Vec<u8>> = canaries.iter().cloned().chain(backwards).collect();
        let mut known = Box::new([0; 256]);
        for (word, bit) in spellings.iter().flat_map(|digits| digits.array_windows()).map(key) {
            if let Some(word) = known.get_mut(word) {
                *word |= bit;
            }
        }
        Self { spellings, known }
    }

    /// Whether pieces in `text` cover [`WINDOW`] consecutive digits of one spelling.
    pub(crate) fn cover(&self, text: &[u8]) -> bool {
        let hints = text.array_windows().filter(|gram| self.knows(gram) && gram.iter().all(u8::is_ascii_hexdigit));
        if hints.take(WINDOW / SHORTEST).count() < WINDOW / SHORTEST {
            return false;
        }
        let mut pieces = short_words(text);
        pieces.extend(stretches(text));
        pieces.retain(|piece| piece.array_windows().all(|gram| self.knows(gram)));
        self.spellings.iter().any(|digits| {
            let covered = pieces.iter().fold(0, |covered, piece| covered | places(piece, digits));
            (0..=DIGITS - WINDOW).any(|start| (covered >> start).trailing_ones() as usize >= WINDOW)
        })
    }

    fn knows(&self, gram: &[u8; SHORTEST]) -> bool {
        let (word, bit) = key(gram);
        self.known.get(word).is_some_and(|word| word & bit != 0)
    }
}

/// The word and the bit that stand for `gram`, in any case.
fn key(gram: &[u8; SHORTEST]) -> (usize, u64) {
    let hash = (u32::from_le_bytes(*gram) | 0x2020_2020).wrapping_mul(0x9e37_79b1);
    (hash as usize >> 24, 1 << (hash >> 18 & 63))
}

fn short_words(text: &[u8]) -> Vec<&[u8]> {
    let is_piece = |word: &&[u8]| (SHORTEST..GLUED).contains(&word.len()) && word.iter().all(u8::is_ascii_hexdigit);
    let mut words: Vec<&[u8]> = text.split(|byte| !byte.is_ascii_alphanumeric()).filter(is_piece).collect();
    words.sort_unstable_by_key(|word| (word.len(), *word));
    words.dedup();
    let rare = |alike: &&[&[u8]]| alike.first().is_some_and(|word| alike.len() <= 1 << (4 * word.len() - RARITY_BITS));
    words.chunk_by(|a, b| a.len() == b.len()).filter(rare).flatten().copied().collect()
}

/// Every [`GLUED`] digits in a row. If those are too many, the hashes among them are left out.
fn stretches(text: &[u8]) -> Vec<&[u8]> {
    let up_to = |longest: usize| {
        let runs = text.split(|byte| !byte.is_ascii_hexdigit()).filter(|run| run.len() <= longest);
        let stretches: Vec<_> = runs.flat_map(|run| run.windows(GLUED)).take(MAX_STRETCHES + 1).collect();
        (stretches.len() <= MAX_STRETCHES).then_some(stretches)
    };
    up_to(usize::MAX).or_else(|| up_to(WINDOW - 1)).unwrap_or_default()
}

/// One bit for each of `digits` that an occurrence of `piece` covers.
fn places(piece: &[u8], digits: &[u8]) -> u64 {
    let starts = digits.windows(piece.len()).enumerate().filter(|(_, window)| window.eq_ignore_ascii_case(piece));
    starts.fold(0, |bits, (start, _)| bits | ((1 << piece.len()) - 1) << start)
}
