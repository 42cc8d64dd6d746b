use std::fmt;

use serde::{Deserialize, Serialize};

/// What happens to a call, ordered from the most lenient to the strictest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// Proven safe: every effect is known, and it only reads, or edits inside trusted roots.
    Allow,
    /// No objection, and no proof.
    Pass,
    /// Needs the judgement of a model or a human.
    Review,
    /// Never runs.
    Deny,
}

impl fmt::Display for Decision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Allow => "allow",
            Self::Pass => "pass",
            Self::Review => "review",
            Self::Deny => "deny",
        })
    }
}

/// A decision, with who made it and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// What happens to the call.
    pub decision: Decision,
    /// The guard that decided.
    pub guard: &'static str,
    /// The stable id of the rule that decided.
    pub rule: &'static str,
    /// Why, and what the agent can do instead. It never holds a canary or a credential.
    pub reason: String,
}

impl Verdict {
    /// Builds a verdict.
    pub fn new(decision: Decision, guard: &'static str, rule: &'static str, reason: impl Into<String>) -> Self {
        Self { decision, guard, rule, reason: reason.into() }
    }

    /// The stricter of the two, or `self` on a tie.
    #[must_use]
    pub fn strictest(self, other: Self) -> Self {
        if other.decision > self.decision { other } else { self }
    }
}
