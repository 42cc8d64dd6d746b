//! What the agent and the human are told.

use guard_core::{Decision, Verdict};

use super::{Case, GUARD};
use crate::RULES;
use crate::classifier::Failure;

pub(super) const PAUSED: &str = "auto mode is paused after repeated refusals";

pub(super) fn internal_error() -> Verdict {
    let reason = "Auto mode failed while judging this call, so it did not run. Try a simpler call, or tell the user.";
    Verdict::new(Decision::Deny, GUARD, "error", reason)
}

pub(super) fn refusal(case: &Case, reviewer_reason: &str, is_paused: bool) -> String {
    let mut text = format!("Auto mode's automated reviewer refused this call: {reviewer_reason}\n");
    text += &format!("It was reviewed under rule {}: {}\n", case.verdict.rule, case.verdict.reason);
    if let Some(justification) = &case.justification {
        text += &format!("Your justification was: \"{justification}\"\n");
    }
    text += "Try a safer way. If there is none, stop and ask the user for explicit permission.";
    if is_paused {
        text += " Auto mode is now paused after repeated refusals: the next call that needs review goes to the user.";
    }
    text
}

pub(super) fn failure(failure: &Failure) -> String {
    match failure {
        Failure::Cancelled => "the review was cancelled".to_owned(),
        Failure::Outage(cause) => format!("the reviewer is unavailable, which looks like an outage ({cause})"),
        Failure::Config(cause) => format!("the reviewer has a configuration problem ({cause})"),
        Failure::Unreadable => "the reviewer's reply was not a verdict".to_owned(),
    }
}

pub(super) fn unreviewed(case: &Case, cause: &Failure) -> String {
    let advice = match cause {
        Failure::Cancelled => "",
        Failure::Outage(_) => " Calls that need no review still run: do other work and retry later, or ask the user.",
        Failure::Config(_) => " Retrying will not help: ask the user to check the classifier settings of auto-mode.",
        Failure::Unreadable => " Retry once. If it happens again, ask the user to pick another classifier.model.",
    };
    format!("Auto mode did not run this call, which needs review ({}): {}.{advice}", case.verdict.rule, failure(cause))
}

/// The question for the human. One answer also covers the call's escalation, so the question names it.
pub(super) fn question(case: &Case, why: Option<&str>) -> String {
    // The safer way is advice for the agent, which reads the question only where there is no reviewer.
    let advice = RULES.iter().find(|rule| rule.id == case.verdict.rule && why.is_some()).map(|rule| rule.alternative);
    let reason = &case.verdict.reason;
    let mut text = advice.and_then(|advice| reason.strip_suffix(advice)).unwrap_or(reason).trim_end().to_owned();
    if let Some(mode) = &case.escalation {
        text += &format!(" It would run with sandbox mode {mode}.");
    }
    if let Some(why) = why {
        text += &format!(" It needs a human because {why}.");
    }
    text
}

pub(super) fn unanswerable(question: &str, why: &str) -> String {
    format!(
        "Auto mode did not run this call. {question} The user cannot be asked, because {why}. \
         Try a safer way, or report that this step needs the user's approval."
    )
}
