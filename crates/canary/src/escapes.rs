//! Undoes one layer of percent, backslash and HTML escapes.

use memchr::memchr3_iter;

use crate::fold::{CHUNK, count_kept};

/// What an escape of anything but ASCII becomes.
const SEPARATOR: u8 = b' ';

/// The stretches of `text` around its escapes, with those escapes decoded once. It is empty if there are none.
///
/// A stretch takes in `reach` letters and digits on both sides. Text further away reads as it did before.
pub(crate) fn unescape(text: &[u8], reach: usize) -> Vec<u8> {
    let mut out = Vec::new();
    let mut done = 0;
    for at in memchr3_iter(b'%', b'\\', b'&', text) {
        let (Some(plain), Some(rest)) = (text.get(done..at), text.get(at..)) else { continue };
        let Some((byte, after)) = decode(rest) else { continue };
        let (head, others) = plain.split_at(if done == 0 { 0 } else { head_len(plain, reach) });
        out.extend_from_slice(head);
        out.extend_from_slice(tail(others, reach));
        out.push(byte);
        done = text.len() - after.len();
    }
    if done > 0 {
        let rest = text.get(done..).unwrap_or_default();
        out.extend_from_slice(rest.split_at(head_len(rest, reach)).0);
    }
    out
}

fn head_len(text: &[u8], reach: usize) -> usize {
    span(text.as_chunks().0.iter(), reach).unwrap_or(text.len())
}

fn tail(text: &[u8], reach: usize) -> &[u8] {
    span(text.as_rchunks().1.iter().rev(), reach).map_or(text, |len| text.split_at(text.len() - len).1)
}

/// The length of as many `blocks` as hold `reach` letters and digits, if they do.
fn span<'a>(mut blocks: impl Iterator<Item = &'a [u8; CHUNK]>, reach: usize) -> Option<usize> {
    let mut kept = 0;
    let last = blocks.position(|block| {
        kept += count_kept(block);
        kept >= reach
    })?;
    Some((last + 1) * CHUNK)
}

/// The byte that the escape at the start of `text` stands for, and the text after it.
fn decode(text: &[u8]) -> Option<(u8, &[u8])> {
    match text {
        [b'%', b'2', b'5', rest @ ..] => Some((b'%', shorten_run(rest, b"25"))),
        [b'%', b'u' | b'U', rest @ ..] => number(rest, 16, 4, 4),
        [b'%', rest @ ..] => number(rest, 16, 2, 2),
        [b'\\', b'u' | b'x', b'{', rest @ ..] => number(rest, 16, 1, 8),
        [b'\\', b'u', rest @ ..] => number(rest, 16, 4, 4),
        [b'\\', b'U', rest @ ..] => number(rest, 16, 8, 8).or_else(|| number(rest, 16, 4, 4)),
        [b'\\', b'x' | b'X', rest @ ..] => number(rest, 16, 2, 2),
        [b'\\', b'n' | b'r' | b't' | b'v' | b'f' | b'b', rest @ ..] => Some((SEPARATOR, rest)),
        [b'\\', rest @ ..] => number(rest, 8, 2, 3),
        [b'&', b'#', b'x' | b'X', rest @ ..] => number(rest, 16, 1, 32).map(without_semicolon),
        [b'&', b'#', rest @ ..] => number(rest, 10, 1, 32).map(without_semicolon),
        [b'&', rest @ ..] => named_entity(rest),
        _ => None,
    }
}

/// Reads from `min` to `max` digits as a code point.
fn number(text: &[u8], radix: u32, min: usize, max: usize) -> Option<(u8, &[u8])> {
    let digits = text.iter().take(max).map_while(|&byte| char::from(byte).to_digit(radix));
    let (len, code) =
        digits.fold((0, 0_u32), |(len, code), digit| (len + 1, code.saturating_mul(radix).saturating_add(digit)));
    let byte = u8::try_from(code).ok().filter(u8::is_ascii).unwrap_or(SEPARATOR);
    (len >= min).then(|| (byte, text.split_at(len).1))
}

fn without_semicolon((byte, rest): (u8, &[u8])) -> (u8, &[u8]) {
    (byte, rest.strip_prefix(b";").unwrap_or(rest))
}

/// No entity names an ASCII letter or digit, so only those that can start another escape matter.
fn named_entity(text: &[u8]) -> Option<(u8, &[u8])> {
    let (name, rest) = text.split_at(text.iter().take(32).take_while(|byte| byte.is_ascii_alphabetic()).count());
    let rest = rest.strip_prefix(b";")?;
    Some(match name {
        b"amp" | b"AMP" => (b'&', shorten_run(rest, b"amp;")),
        b"percnt" => (b'%', rest),
        b"bsol" => (b'\\', rest),
        b"num" => (b'#', rest),
        b"semi" => (b';', rest),
        _ => (SEPARATOR, rest),
    })
}

/// Skips all but four of a run of `unit`, so that `%252525…` takes a few layers however long it is.
fn shorten_run<'a>(text: &'a [u8], unit: &[u8]) -> &'a [u8] {
    let run = text.chunks_exact(unit.len()).take_while(|chunk| *chunk == unit).count();
    text.split_at(run.saturating_sub(4) * unit.len()).1
}
