use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use crate::Search;

/// Bits that a [`Host`](crate::Host) puts on a command's output. They follow it through pipes and variables.
pub type Marks = u16;

/// Where the unknown part of a [`Text`] comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Paths that `find` gives.
    Found(Search),
    /// The content of the file at this absolute path.
    File(String),
    /// The text is the name of a pipe, as `<(…)` makes, that carries this.
    Pipe(Text),
    /// The text is one match of this glob.
    Glob(String),
    /// The text is a variable that may be unset, and then it is this.
    Fallback(Text),
    /// The text is a heredoc, at these bytes of the outermost script.
    Heredoc(Range<usize>),
}

/// A word or a stream, as far as it can be known without running anything.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    /// The characters, with [`Text::HOLE`] and [`Text::NAME`] for the parts that are not known.
    pub value: String,
    /// The marks of everything that went into it.
    pub marks: Marks,
    /// Where it comes from, if from one place.
    pub source: Option<Rc<Source>>,
}

impl Text {
    /// Stands for any text at all. No real argument holds this character.
    pub const HOLE: char = '\0';
    /// Stands for a number, a date or the like: unknown, but neither a flag, a path nor code.
    pub const NAME: char = '\u{1}';

    /// Text of which nothing is known.
    pub fn unknown() -> Self {
        Self::from(Self::HOLE.to_string())
    }

    /// An unknown number or plain name.
    pub fn name() -> Self {
        Self::from(Self::NAME.to_string())
    }

    /// Any one of the paths that `search` gives.
    pub fn found_by(search: Search) -> Self {
        Self::unknown().with_source(Source::Found(search))
    }

    /// Whether any part could be anything.
    pub fn has_hole(&self) -> bool {
        self.value.contains(Self::HOLE)
    }

    /// The characters, if all are known.
    pub fn known(&self) -> Option<&str> {
        memchr::memchr2(0, 1, self.value.as_bytes()).is_none().then_some(&self.value)
    }

    /// The same text with `marks` added.
    #[must_use]
    pub fn marked(mut self, marks: Marks) -> Self {
        self.marks |= marks;
        self
    }

    /// The same text, coming from `source`.
    #[must_use]
    pub fn with_source(mut self, source: Source) -> Self {
        self.source = Some(Rc::new(source));
        self
    }

    /// Other characters with the same origin, such as the value of `--flag=value`.
    #[must_use]
    pub fn with_value(&self, value: impl Into<String>) -> Self {
        Self { value: value.into(), marks: self.marks, source: self.source.clone() }
    }

    /// The search that gives this word, if it is nothing but a path that `find` gives.
    pub fn found(&self) -> Option<&Search> {
        match self.source.as_deref() {
            Some(Source::Found(search)) if self.value == "\0" => Some(search),
            _ => None,
        }
    }

    /// What the word is if its one unknown part is `${NAME:-default}`, and the variable is unset.
    pub fn fallback(&self) -> Option<Self> {
        match self.source.as_deref() {
            Some(Source::Fallback(default)) if self.has_hole() => {
                Some(self.value.replacen(Self::HOLE, &default.value, 1).into())
            }
            _ => None,
        }
    }

    /// Appends `other`. The source survives only while one piece alone has unknown parts.
    pub(crate) fn push(&mut self, other: &Self) {
        if other.source.is_some() && (self.value.is_empty() || self.source.is_none() && !self.has_hole()) {
            self.source.clone_from(&other.source);
        } else if self.source.is_some() && other.has_hole() && self.source != other.source {
            self.source = None;
        }
        self.value.push_str(&other.value);
        self.marks |= other.marks;
    }

    pub(crate) fn join<'a>(words: impl IntoIterator<Item = &'a Self>, separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, word) in words.into_iter().enumerate() {
            if index > 0 {
                joined.value.push_str(separator);
            }
            joined.push(word);
        }
        joined
    }
}

impl<T: Into<String>> From<T> for Text {
    fn from(value: T) -> Self {
        Self { value: value.into(), marks: 0, source: None }
    }
}

/// Shows unknown parts as `…`.
impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.known() {
            Some(known) => f.write_str(known),
            None => f.write_str(&self.value.replace([Self::HOLE, Self::NAME], "…")),
        }
    }
}
