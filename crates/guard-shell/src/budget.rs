use std::fmt;

pub(crate) const MAX_DEPTH: usize = 32;
pub(crate) const MAX_WORDS: usize = 1_000_000;
const MAX_WORK: usize = 256 << 20;
/// What one step costs beside its bytes, so that work also ends for loops over nothing.
pub(crate) const STEP: usize = 128;

/// A limit past which the text is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Substitutions, compound commands and wrappers nest too deep.
    Depth,
    /// One script has too many words and operators.
    Words,
    /// Loops, functions and expansions multiply too far.
    Work,
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Depth => write!(f, "the shell text nests deeper than the limit of {MAX_DEPTH} levels"),
            Self::Words => write!(f, "the shell text is over the limit of {MAX_WORDS} words and operators"),
            Self::Work => write!(f, "the shell text expands past the limit of {} MiB", MAX_WORK >> 20),
        }
    }
}

/// The work done for one call, counted in sizes and never by the clock. Nested walks share it.
#[derive(Debug, Default)]
pub struct Budget {
    pub(crate) depth: usize,
    work: usize,
    passed: Option<Limit>,
}

impl Budget {
    /// The limit that ended the walk, if one did. What was reported until then is not all that would run.
    pub fn passed(&self) -> Option<Limit> {
        self.passed
    }

    /// Counts `bytes` of work, and says whether the walk may go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.work = self.work.saturating_add(bytes);
        if self.work > MAX_WORK {
            self.pass(Limit::Work);
        }
        self.passed.is_none()
    }

    /// A budget of `bytes` at the same depth, for a part whose limit is not to end the whole walk.
    #[must_use]
    pub fn share(&self, bytes: usize) -> Self {
        Self { depth: self.depth, work: MAX_WORK.saturating_sub(bytes), passed: self.passed }
    }

    /// The bytes of work that are left.
    pub fn left(&self) -> usize {
        MAX_WORK.saturating_sub(self.work)
    }

    pub(crate) fn pass(&mut self, limit: Limit) {
        self.passed.get_or_insert(limit);
    }
}

/// Runs `work` with stack to spare. An overflow would kill the host, whose stack is not ours to size.
pub(crate) fn with_stack<T>(may_be_deep: bool, work: impl FnOnce() -> T) -> T {
    // The first look at the stack's bounds costs more than a whole shallow walk.
    if may_be_deep { stacker::maybe_grow(4 << 20, 16 << 20, work) } else { work() }
}
