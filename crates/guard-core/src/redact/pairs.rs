//! A sieve that spares nearly every word the walk through a table.

/// A set of pairs of bytes, made at compile time. It ignores case, and may hold a few pairs too many.
pub(super) struct Pairs([u32; 32]);

#[expect(clippy::indexing_slicing, reason = "tables are read at compile time, and a slot is below 32")]
impl Pairs {
    pub(super) const fn of_starts(table: &[(&str, usize)]) -> Self {
        let (mut pairs, mut index) = (Self([0; 32]), 0);
        while index < table.len() {
            let word = table[index].0.as_bytes();
            pairs.0[slot(word[0])] |= 1 << slot(word[1]);
            index += 1;
        }
        pairs
    }

    pub(super) const fn of_ends(words: &[&str]) -> Self {
        let (mut pairs, mut index) = (Self([0; 32]), 0);
        while index < words.len() {
            let word = words[index].as_bytes();
            pairs.0[slot(word[word.len() - 2])] |= 1 << slot(word[word.len() - 1]);
            index += 1;
        }
        pairs
    }

    pub(super) fn may_start(&self, text: &[u8]) -> bool {
        text.first_chunk().is_some_and(|pair| self.has(*pair))
    }

    pub(super) fn may_end(&self, text: &[u8]) -> bool {
        text.last_chunk().is_some_and(|pair| self.has(*pair))
    }

    fn has(&self, [first, second]: [u8; 2]) -> bool {
        self.0[slot(first)] & (1 << slot(second)) != 0
    }
}

/// The same for a letter in either case.
const fn slot(byte: u8) -> usize {
    (byte % 32) as usize
}
