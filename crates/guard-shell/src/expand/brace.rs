//! Brace expansion: `{a,b}` and `{1..3}`.

use crate::Text;
use crate::syntax::{Part, Word};

/// The most atoms that the words of one expansion may hold together.
const MAX_ATOMS: usize = 1 << 16;
/// A longer run of numbers becomes one unknown number.
const MAX_SEQUENCE: u64 = 256;
const MAX_NESTING: usize = 32;

pub(super) enum Expanded<'a> {
    Unchanged,
    TooMany,
    Words(Vec<Vec<Piece<'a>>>),
}

pub(super) enum Piece<'a> {
    Kept(&'a Part),
    New(Part),
}

impl Piece<'_> {
    pub fn part(&self) -> &Part {
        match self {
            Self::Kept(part) => part,
            Self::New(part) => part,
        }
    }
}

#[derive(Clone, Copy)]
enum Atom<'a> {
    Char(char),
    Part(&'a Part),
}

type Atoms<'a> = Vec<Atom<'a>>;

pub(super) fn expand(word: &Word) -> Expanded<'_> {
    let has = |wanted: &[char]| word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains(wanted)));
    if !(has(&['{']) && has(&['}']) && has(&[',', '.'])) {
        return Expanded::Unchanged;
    }
    let mut atoms = Atoms::new();
    for part in word {
        match part {
            Part::Bare(text) => atoms.extend(text.chars().take(MAX_ATOMS).map(Atom::Char)),
            other => atoms.push(Atom::Part(other)),
        }
    }
    match Some(&atoms).filter(|atoms| atoms.len() < MAX_ATOMS).and_then(|atoms| product(atoms, 0)) {
        Some(words) => Expanded::Words(words.iter().map(pieces).collect()),
        None => Expanded::TooMany,
    }
}

fn pieces<'a>(atoms: &Atoms<'a>) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    for atom in atoms {
        match (atom, pieces.last_mut()) {
            (Atom::Char(letter), Some(Piece::New(Part::Bare(text)))) => text.push(*letter),
            (Atom::Char(letter), _) => pieces.push(Piece::New(Part::Bare(letter.to_string()))),
            (Atom::Part(part), _) => pieces.push(Piece::Kept(part)),
        }
    }
    pieces
}

/// For each `{` that closes, the positions of its own commas and then of its `}`.
fn groups(atoms: &[Atom<'_>]) -> Vec<Vec<usize>> {
    let mut groups = vec![Vec::new(); atoms.len()];
    let mut open: Vec<(usize, Vec<usize>)> = Vec::new();
    for (at, atom) in atoms.iter().enumerate() {
        match atom {
            Atom::Char('{') => open.push((at, Vec::new())),
            Atom::Char(',') => open.last_mut().into_iter().for_each(|(_, ends)| ends.push(at)),
            Atom::Char('}') => {
                if let Some((start, mut ends)) = open.pop()
                    && let Some(group) = groups.get_mut(start)
                {
                    ends.push(at);
                    *group = ends;
                }
            }
            _ => {}
        }
    }
    groups
}

fn product<'a>(atoms: &[Atom<'a>], depth: usize) -> Option<Vec<Atoms<'a>>> {
    let groups = Some(atoms).filter(|_| depth < MAX_NESTING).map(groups)?;
    let mut words = vec![Atoms::new()];
    let (mut at, mut size) = (0, 0);
    while let (Some(atom), Some(ends)) = (atoms.get(at), groups.get(at)) {
        let mut choices = Vec::new();
        if let [end] = ends.as_slice() {
            choices = sequence(atoms.get(at + 1..*end)?).unwrap_or_default();
        } else {
            for (start, end) in std::iter::once(&at).chain(ends).zip(ends) {
                choices.extend(product(atoms.get(start + 1..*end)?, depth + 1)?);
                Some(()).filter(|()| choices.len() < MAX_ATOMS)?;
            }
        }
        if choices.is_empty() {
            size += words.len();
            Some(()).filter(|()| size <= MAX_ATOMS)?;
            words.iter_mut().for_each(|word| word.push(*atom));
            at += 1;
        } else {
            size = size * choices.len() + words.len() * choices.iter().map(|choice| choice.len() + 1).sum::<usize>();
            Some(()).filter(|()| size <= MAX_ATOMS)?;
            words =
                words.iter().flat_map(|word| choices.iter().map(|choice| [word.as_slice(), choice].concat())).collect();
            at = ends.last()? + 1;
        }
    }
    Some(words)
}

fn sequence<'a>(inside: &[Atom<'a>]) -> Option<Vec<Atoms<'a>>> {
    let letters = Some(inside).filter(|inside| inside.len() < 64)?.iter();
    let text: String = letters.map(|atom| if let Atom::Char(letter) = atom { *letter } else { ' ' }).collect();
    let mut ends = text.split("..");
    let (first, last) = (ends.next()?, ends.next()?);
    let step = ends.next().map_or(Some(1), |step| step.parse::<i32>().ok())?.unsigned_abs().max(1);
    let letter =
        |end: &str| end.bytes().next().filter(|byte| end.len() == 1 && byte.is_ascii_alphabetic()).map(i64::from);
    let letters = letter(first).zip(letter(last));
    let (from, to) = letters.or_else(|| first.parse().ok().zip(last.parse().ok()))?;
    let count = from.abs_diff(to) / u64::from(step);
    if count >= MAX_SEQUENCE {
        return Some(vec![vec![Atom::Char(Text::NAME)]]);
    }
    let is_padded = [first, last].iter().any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if is_padded { first.len().max(last.len()) } else { 0 };
    let stride = if from <= to { i64::from(step) } else { -i64::from(step) };
    let items = (0..=count as i64).map(|index| from + index * stride);
    let spell =
        |item: i64| if letters.is_some() { char::from(item as u8).to_string() } else { format!("{item:0width$}") };
    Some(items.map(|item| spell(item).chars().map(Atom::Char).collect()).collect())
}
