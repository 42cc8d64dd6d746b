//! Drops the case and the separators of a text. Forms and arguments are compared this way.

pub(crate) const CHUNK: usize = 16;
const CAPACITY: usize = 2048;

/// Letters in lower case and digits as they are. Any other byte is a separator, and maps to 0.
static FOLDED: [u8; 256] = {
    let mut table = [0; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        #[expect(clippy::indexing_slicing, reason = "evaluated at compile time")]
        if byte.is_ascii_alphanumeric() {
            table[byte as usize] = byte.to_ascii_lowercase();
        }
        byte += 1;
    }
    table
};

pub(crate) fn fold(text: &[u8]) -> Vec<u8> {
    let mut folded = vec![0; text.len()];
    let len = append(&mut folded, 0, text);
    folded.truncate(len);
    folded
}

/// Folds `text` a block at a time, until `test` holds for one. A block repeats the last `overlap` bytes of the one before.
pub(crate) fn any_block(text: &[u8], overlap: usize, test: impl Fn(&[u8]) -> bool) -> bool {
    let mut block = [0; CAPACITY];
    let mut len = 0;
    let (mut chunks, tail) = text.as_chunks();
    // A chunk may be written whole, whatever is kept of it.
    while let Some((next, rest)) = chunks.split_at_checked(chunks.len().min((CAPACITY - len) / CHUNK - 1))
        && !next.is_empty()
    {
        (len, chunks) = (append_chunks(&mut block, len, next), rest);
        if len > CAPACITY / 2 {
            if test(block.split_at(len).0) {
                return true;
            }
            block.copy_within(len - overlap..len, 0);
            len = overlap;
        }
    }
    len = append(&mut block, len, tail);
    test(block.split_at(len).0)
}

/// How many bytes of `chunk` survive folding.
#[inline]
pub(crate) fn count_kept(chunk: &[u8; CHUNK]) -> usize {
    let kept = |byte: u8| (byte.wrapping_sub(b'0') < 10) | ((byte | 0x20).wrapping_sub(b'a') < 26);
    usize::from(chunk.iter().map(|&byte| u8::from(kept(byte))).sum::<u8>())
}

/// Folds `text` into `out` after its first `len` bytes, without a branch, and returns the new length.
#[inline]
fn append(out: &mut [u8], mut len: usize, text: &[u8]) -> usize {
    for &byte in text {
        let folded = FOLDED.get(usize::from(byte)).copied().unwrap_or_default();
        if let Some(slot) = out.get_mut(len) {
            *slot = folded;
        }
        len += usize::from(folded != 0);
    }
    len
}

/// [`append`], as fast as this processor can.
fn append_chunks(out: &mut [u8; CAPACITY], len: usize, chunks: &[[u8; CHUNK]]) -> usize {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("ssse3") && is_x86_feature_detected!("popcnt") {
        #[expect(unsafe_code, reason = "the compiler cannot turn a filter into a shuffle")]
        // SAFETY: the processor has the features that the function is compiled for.
        return unsafe { x86::append_chunks(out, len, chunks) };
    }
    append_portably(out, len, chunks)
}

/// It has short cuts that the compiler turns into vector code.
fn append_portably(out: &mut [u8; CAPACITY], len: usize, chunks: &[[u8; CHUNK]]) -> usize {
    chunks.iter().fold(len, |len, chunk| match (count_kept(chunk), out.get_mut(len..len + CHUNK)) {
        (0, _) => len,
        (CHUNK, Some(room)) => {
            // Digits have this bit already.
            room.copy_from_slice(&chunk.map(|byte| byte | 0x20));
            len + CHUNK
        }
        _ => append(out, len, chunk),
    })
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::{CAPACITY, CHUNK};

    /// For each set of eight bytes to keep, the shuffle that moves them to the front.
    static SHUFFLES: [i64; 256] = {
        let mut table = [0; 256];
        let mut keep = 1_usize;
        while keep < 256 {
            #[expect(clippy::indexing_slicing, reason = "evaluated at compile time")]
            {
                table[keep] = table[keep & (keep - 1)] << 8 | keep.trailing_zeros() as i64;
            }
            keep += 1;
        }
        table
    };

    #[target_feature(enable = "ssse3,popcnt")]
    pub(super) fn append_chunks(out: &mut [u8; CAPACITY], mut len: usize, chunks: &[[u8; CHUNK]]) -> usize {
        let within = |bytes, first: u8, last: u8| {
            let offsets = _mm_sub_epi8(bytes, _mm_set1_epi8(first as i8));
            _mm_cmpeq_epi8(_mm_min_epu8(offsets, _mm_set1_epi8((last - first) as i8)), offsets)
        };
        for chunk in chunks {
            let bytes = i128::from_le_bytes(*chunk);
            let bytes = _mm_set_epi64x((bytes >> 64) as i64, bytes as i64);
            let lower = _mm_or_si128(bytes, _mm_set1_epi8(0x20));
            let keep = _mm_movemask_epi8(_mm_or_si128(within(bytes, b'0', b'9'), within(lower, b'a', b'z')));
            for (half, keep) in [(lower, keep as u8), (_mm_srli_si128::<8>(lower), (keep >> 8) as u8)] {
                let shuffle = _mm_cvtsi64_si128(SHUFFLES.get(usize::from(keep)).copied().unwrap_or_default());
                if let Some(room) = out.get_mut(len..len + 8) {
                    room.copy_from_slice(&_mm_cvtsi128_si64(_mm_shuffle_epi8(half, shuffle)).to_le_bytes());
                }
                len += keep.count_ones() as usize;
            }
        }
        len
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn text() -> impl Strategy<Value = Vec<u8>> {
        let run =
            prop_oneof![prop::collection::vec(any::<u8>(), 0..300), "[0-9a-zA-Z]{0,300}| {0,300}".prop_map(Vec::from)];
        prop::collection::vec(run, 0..40).prop_map(|runs| runs.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn every_way_to_fold_agrees(text in text(), overlap in 0..200_usize) {
            let expected: Vec<u8> = text.iter().filter(|byte| byte.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect();
            prop_assert_eq!(&fold(&text), &expected);

            let joined = RefCell::new(Vec::new());
            any_block(&text, overlap, |block| {
                let mut joined = joined.borrow_mut();
                let repeated = joined.len().min(overlap);
                assert!(joined.ends_with(&block[..repeated]));
                joined.extend_from_slice(&block[repeated..]);
                false
            });
            prop_assert_eq!(joined.into_inner(), expected);

            let (mut out, chunks) = ([0; CAPACITY], text[..text.len().min(CAPACITY)].as_chunks().0);
            let len = append_portably(&mut out, 0, chunks);
            prop_assert_eq!(&out[..len], fold(chunks.as_flattened()));
        }
    }
}
