//! What the rules found in a call.

use std::ops::Range;

use guard_core::{Decision, Verdict};
use serde::Serialize;

use super::ledger::Watch;
use super::rules::{self, Rule};

const GUARD: &str = "automode";

/// One objection to a call.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The rule that objects.
    pub rule: &'static Rule,
    /// The resolved facts, such as the unsaved files that would go.
    pub detail: String,
    /// The simple command that caused it, as an `allow` glob would have to match it, if such a glob can cover it.
    pub command: Option<String>,
}

impl Finding {
    fn verdict(&self) -> Verdict {
        let Rule { id, decision, summary, alternative, .. } = self.rule;
        Verdict::new(*decision, GUARD, id, format!("{}: {}. {alternative}", summary.trim_end_matches('.'), self.detail))
    }
}

/// One command that a call would run, and what it would do.
#[derive(Clone, Debug, Serialize)]
pub struct Step {
    /// The command after expansion.
    pub command: String,
    /// Its effects in words, with resolved paths.
    pub effects: Vec<String>,
}

/// A script on disk that a call would run.
#[derive(Clone, Debug, Serialize)]
pub struct Script {
    /// Its resolved path, or `package.json: NAME`.
    pub name: String,
    /// Its whole text.
    pub body: String,
}

/// What the rules found in a call.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The strictest finding, or `allow` or `pass`. A sandbox escalation that is not `allow` is `review`.
    pub verdict: Verdict,
    /// Every objection.
    pub findings: Vec<Finding>,
    /// The scripts that were read.
    pub scripts: Vec<Script>,
    /// Byte ranges of a `bash` call's `command` that are written to files: its heredocs.
    pub contents: Vec<Range<usize>>,
    /// Those of `contents` that are data only: nothing in the call could run them, and no rule objects to the write.
    pub inert: Vec<Range<usize>>,
    /// The steps as they were noted, not yet fit to show.
    pub(super) trace: Vec<Step>,
    pub(super) watch: Watch,
}

impl Assessment {
    pub(super) fn new(findings: Vec<Finding>, is_proven: bool) -> Self {
        // Among equals the first finding decides, unless it only says that something could not be seen.
        let deciding = findings.iter().rev().max_by_key(|finding| (finding.rule.decision, finding.rule.is_definite()));
        let verdict = match deciding {
            Some(finding) => finding.verdict(),
            None if is_proven => Verdict::new(Decision::Allow, GUARD, "safe", "It only reads, or edits trusted files."),
            None => {
                Verdict::new(Decision::Pass, GUARD, "no-objection", "No rule objects, and not every effect is known.")
            }
        };
        Self {
            verdict,
            findings,
            scripts: Vec::new(),
            contents: Vec::new(),
            inert: Vec::new(),
            trace: Vec::new(),
            watch: Watch::default(),
        }
    }

    pub(super) fn failed(detail: &str) -> Self {
        Self::new(vec![Finding { rule: &rules::ERROR, detail: detail.into(), command: None }], false)
    }

    /// The commands found and their effects.
    pub fn steps(&self) -> Vec<Step> {
        let step = |step: &Step| Step {
            command: shown(&step.command),
            effects: step.effects.iter().map(|effect| shown(effect)).collect(),
        };
        self.trace.iter().map(step).collect()
    }
}

/// Text from a call, made fit for a reason: short, redacted, and free of control characters.
pub(super) fn shown(text: &str) -> String {
    guard_core::printable(&guard_core::excerpt(&text.replace(['\0', '\u{1}'], "…"), 400)).into_owned()
}
