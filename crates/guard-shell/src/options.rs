use std::borrow::Cow;

use crate::Text;

/// Whether `word` is one of the space-separated words of `list`.
pub fn listed(list: &str, word: &str) -> bool {
    let (bytes, Some(&first)) = (list.as_bytes(), word.as_bytes().first()) else { return false };
    let is_edge = |index: usize| bytes.get(index).is_none_or(u8::is_ascii_whitespace);
    memchr::memchr_iter(first, bytes).any(|at| {
        is_edge(at.wrapping_sub(1))
            && is_edge(at + word.len())
            && bytes.get(at..at + word.len()) == Some(word.as_bytes())
    }) && !word.contains([' ', '\n'])
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    AttachedValue,
}

/// A command's arguments, split into flags and operands as `getopt_long` would.
///
/// A spec is a list of words: `-abn:i?` for short flags, `--all --lines: --color?` for long ones, and `=name:` for a
/// long flag with one dash. `:` takes a value, and `?` takes one only when it is attached. A long flag may be
/// abbreviated, and `--no-x` takes back an earlier `--x`.
#[derive(Debug, Default)]
pub struct Options<'a> {
    flags: Vec<(&'a str, Option<Cow<'a, Text>>)>,
    /// The words that are not flags.
    pub operands: Vec<&'a Text>,
    /// How many operands stand before `--`, if there is one.
    pub separator: Option<usize>,
    /// Whether a flag is not in the spec, or an unknown word could be one.
    pub unknown: bool,
}

impl<'a> Options<'a> {
    /// Reads flags wherever they stand.
    pub fn parse(args: &'a [Text], spec: &'a str) -> Self {
        let mut options = Self::default();
        let mut rest = options.read_flags(args, spec);
        while let Some((operand, after)) = rest.split_first() {
            options.operands.push(operand);
            rest = if options.separator.is_some() { after } else { options.read_flags(after, spec) };
        }
        options
    }

    /// Reads the flags before the first operand, and returns the words from there on.
    pub fn leading(args: &'a [Text], spec: &'a str) -> (Self, &'a [Text]) {
        let mut options = Self::default();
        let rest = options.read_flags(args, spec);
        (options, rest)
    }

    /// Whether any of the space-separated `names`, written without dashes, is given.
    pub fn has(&self, names: &str) -> bool {
        self.flags.iter().any(|(name, _)| listed(names, name))
    }

    /// The values of all the flags in `names`, in order.
    pub fn values<'s>(&'s self, names: &'s str) -> impl Iterator<Item = &'s Text> {
        self.flags.iter().filter(move |(name, _)| listed(names, name)).filter_map(|(_, value)| value.as_deref())
    }

    /// The last value of the flags in `names`.
    pub fn value<'s>(&'s self, names: &'s str) -> Option<&'s Text> {
        self.values(names).last()
    }

    /// Every flag, with its value.
    pub fn flags(&self) -> impl Iterator<Item = (&str, Option<&Text>)> {
        self.flags.iter().map(|(name, value)| (*name, value.as_deref()))
    }

    /// The operand at `index`, or the empty string.
    pub fn word(&self, index: usize) -> &'a str {
        self.operands.get(index).map_or("", |operand| &operand.value)
    }

    /// The operands from `index` on.
    pub fn from(&self, index: usize) -> &[&'a Text] {
        self.operands.get(index..).unwrap_or_default()
    }

    fn read_flags(&mut self, mut args: &'a [Text], spec: &'a str) -> &'a [Text] {
        while let Some((word, rest)) = args.split_first() {
            let Some(flag) = word.value.strip_prefix('-').filter(|flag| !flag.is_empty()) else {
                self.unknown |= word.value.starts_with(Text::HOLE) && word.found().is_none();
                break;
            };
            if flag == "-" {
                self.separator = Some(self.operands.len());
                return rest;
            }
            let wants_next = match flag.strip_prefix('-') {
                Some(long) => self.read_long(word, long, spec),
                None if single_dash(spec, flag).is_some() => self.read_long(word, flag, spec),
                None => self.read_short(word, flag, spec),
            };
            args = rest;
            if let (true, Some((value, rest)), Some(last)) = (wants_next, rest.split_first(), self.flags.last_mut()) {
                last.1 = Some(Cow::Borrowed(value));
                args = rest;
            }
        }
        args
    }

    fn read_long(&mut self, word: &Text, flag: &'a str, spec: &'a str) -> bool {
        let (given, value) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let (name, takes) = long(spec, given).or_else(|| single_dash(spec, given)).unwrap_or_else(|| {
            self.unknown = true;
            (given, Takes::Nothing)
        });
        if let Some(negated) = given.strip_prefix("no-") {
            let negated = long(spec, negated).map_or(negated, |(name, _)| name);
            // Only the latest few, so that a flood of flags stays linear.
            let recent = self.flags.iter_mut().rev().take(64);
            recent.filter(|(name, _)| *name == negated).for_each(|flag| *flag = ("", None));
        }
        self.flags.push((name, value.map(|value| Cow::Owned(word.with_value(value)))));
        takes == Takes::Value && value.is_none()
    }

    fn read_short(&mut self, word: &Text, cluster: &'a str, spec: &str) -> bool {
        for (at, letter) in cluster.char_indices() {
            let end = at + letter.len_utf8();
            let (name, rest) = (cluster.get(at..end).unwrap_or_default(), cluster.get(end..).unwrap_or_default());
            let takes = short(spec, letter);
            self.unknown |= takes.is_none();
            let is_valued = takes.is_some_and(|takes| takes != Takes::Nothing);
            self.flags.push((name, (is_valued && !rest.is_empty()).then(|| Cow::Owned(word.with_value(rest)))));
            if is_valued {
                return rest.is_empty() && takes == Some(Takes::Value);
            }
        }
        false
    }
}

fn entry(word: &str) -> (&str, Takes) {
    match (word.strip_suffix(':'), word.strip_suffix('?')) {
        (Some(name), _) => (name, Takes::Value),
        (_, Some(name)) => (name, Takes::AttachedValue),
        _ => (word, Takes::Nothing),
    }
}

fn short(spec: &str, letter: char) -> Option<Takes> {
    let letters = spec.split_ascii_whitespace().next()?.strip_prefix('-').filter(|rest| !rest.starts_with('-'))?;
    if letter == Text::NAME {
        return short(spec, '0');
    }
    let (_, after) = letters.split_once(letter).filter(|_| !matches!(letter, ':' | '?'))?;
    Some(entry(after.get(..1).unwrap_or_default()).1)
}

fn long<'a>(spec: &'a str, given: &str) -> Option<(&'a str, Takes)> {
    let entries = || spec.split_ascii_whitespace().filter_map(|word| word.strip_prefix("--")).map(entry);
    entries().find(|(name, _)| *name == given).or_else(|| {
        let mut longer = entries().filter(|(name, _)| !given.is_empty() && name.starts_with(given));
        longer.next().filter(|_| longer.next().is_none())
    })
}

fn single_dash<'a>(spec: &'a str, flag: &str) -> Option<(&'a str, Takes)> {
    let given = flag.split('=').next().filter(|_| spec.contains('='))?;
    spec.split_ascii_whitespace().filter_map(|word| word.strip_prefix('=')).map(entry).find(|(name, _)| *name == given)
}
