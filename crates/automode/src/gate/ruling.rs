//! The last word on a call, and its line in the log.

use guard_core::{Decision, Verdict, excerpt};

use super::{Automode, Case, wording};
use crate::view::is_file_tool;
use crate::{Assessment, Breaker, Record, Session, Tier, event};

const DETAIL_CHARS: usize = 1000;

/// What the host must do with a call.
#[derive(Debug)]
pub struct Ruling {
    /// `allow`: run it, and grant its approval. `pass`: run it, granting nothing. `review`: ask the human. `deny`.
    pub verdict: Verdict,
    /// Who decided.
    pub tier: Tier,
    /// Whether this refusal tripped the breaker.
    pub tripped: bool,
    /// Faults that the user should hear of, such as a log that cannot be written.
    pub warnings: Vec<String>,
    begun: Option<(String, Assessment)>,
}

impl Ruling {
    /// Notes the state of what the call would write, so that the session may later delete what it made.
    /// Call it last before the call runs, and [`Session::finish`] afterwards.
    pub fn begin(&self, session: &mut Session) {
        if let Some((call_id, assessment)) = &self.begun {
            session.ledger.begin(call_id, assessment);
        }
    }

    /// What to tell the agent if the ruling is `review` and there turns out to be nobody to ask.
    pub fn unanswered(&self) -> String {
        wording::unanswerable(&self.verdict.reason, "nobody is there to answer")
    }
}

impl From<Verdict> for Ruling {
    /// The ruling of a guard that decides by rules alone.
    fn from(verdict: Verdict) -> Self {
        Self { tier: rules_tier(verdict.decision), verdict, tripped: false, warnings: Vec::new(), begun: None }
    }
}

pub(super) fn rules_tier(decision: Decision) -> Tier {
    match decision {
        Decision::Allow => Tier::Allow,
        Decision::Pass => Tier::Pass,
        Decision::Review => Tier::NoReviewer,
        Decision::Deny => Tier::Deny,
    }
}

/// What came of asking the human.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HumanAnswer {
    /// They let the call run.
    Allowed,
    /// They refused it.
    Rejected,
    /// The question was withdrawn.
    Cancelled,
    /// There was nobody to ask.
    Unavailable,
}

impl HumanAnswer {
    /// The answer as the log and DSH spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Allowed => "allowed-once",
            Self::Rejected => "rejected",
            Self::Cancelled => "cancelled",
            Self::Unavailable => "unavailable",
        }
    }
}

/// How a case ends, before it is recorded.
pub(super) struct Ending {
    pub(super) decision: Decision,
    pub(super) tier: Tier,
    pub(super) reason: String,
    /// What the log says, where that is not the reason.
    pub(super) detail: Option<String>,
    pub(super) model_calls: u32,
    pub(super) faults: Vec<String>,
    pub(super) tripped: bool,
    pub(super) cancelled: bool,
}

impl Ending {
    pub(super) fn new(decision: Decision, tier: Tier, reason: String) -> Self {
        let faults = Vec::new();
        Self { decision, tier, reason, detail: None, model_calls: 0, faults, tripped: false, cancelled: false }
    }
}

impl Automode {
    /// Records what the human answered about a call. A real decision, either way, resets the breaker.
    /// Returns a warning if the log could not be written.
    pub fn human_answered(
        &self,
        answer: HumanAnswer,
        (session_id, call_id, tool): (&str, &str, &str),
        session: &mut Session,
    ) -> Option<String> {
        let record = |event, detail: &str| Record {
            outcome: answer.name().to_owned(),
            tool: excerpt(tool, DETAIL_CHARS),
            tier: Tier::Human.name().to_owned(),
            session_id: session_id.to_owned(),
            call_id: call_id.to_owned(),
            ..Record::now(event, detail)
        };
        let has_decided = matches!(answer, HumanAnswer::Allowed | HumanAnswer::Rejected);
        let warning =
            self.write(&record(event::DECISION, if has_decided { "The user decided." } else { "No answer." }));
        if has_decided && std::mem::take(&mut session.breaker).tripped {
            return self.write(&record(event::RESUME, "A human decision resumed auto mode.")).or(warning);
        }
        warning
    }

    /// Logs that a host has loaded automode. Returns a warning if the log could not be written.
    pub fn log_boot(&self) -> Option<String> {
        self.write(&Record::now(event::BOOT, concat!("dsh-guard automode ", env!("CARGO_PKG_VERSION"))))
    }

    pub(super) fn close(&self, case: Case, mut ending: Ending, session: &mut Session) -> Ruling {
        if let (Decision::Review, Some(why)) = (ending.decision, case.no_human) {
            ending.reason = wording::unanswerable(&ending.reason, why);
            ending.decision = Decision::Deny;
        }
        let (outcome, status) = match ending.decision {
            _ if ending.cancelled => ("cancelled", "cancelled"),
            Decision::Allow | Decision::Pass => ("allowed-once", "ran"),
            Decision::Review => ("asked", "left to the user"),
            Decision::Deny => ("rejected", "refused"),
        };
        if let Some(args) = &case.remembered {
            session.history.note(&case.tool, args, status, &self.config);
        }
        let event = event_of(&case, &ending);
        let about = Record {
            tool: case.tool,
            tier: ending.tier.name().to_owned(),
            session_id: case.session_id,
            call_id: case.call_id.clone(),
            rule: case.verdict.rule.to_owned(),
            ..Record::now(event, excerpt(ending.detail.as_ref().unwrap_or(&ending.reason), DETAIL_CHARS))
        };
        let aside = |event: &str, detail| Record { event: event.to_owned(), detail, ..about.clone() };
        let mut records: Vec<_> = ending.faults.into_iter().map(|fault| aside(event::CLASSIFIER_FAIL, fault)).collect();
        let Breaker { consecutive, total, .. } = session.breaker;
        let trip =
            ending.tripped.then(|| aside(event::BREAKER, format!("Refusals: {consecutive} in a row, {total} in all.")));
        records.push(Record {
            outcome: outcome.to_owned(),
            call: Some(case.logged),
            model_calls: ending.model_calls,
            duration_ms: Some((case.started.elapsed().as_secs_f64() * 1e6).round() / 1e3),
            ..about
        });
        let mut warnings: Vec<_> = records.iter().chain(&trip).filter_map(|record| self.write(record)).collect();
        warnings.dedup();
        Ruling {
            verdict: Verdict { decision: ending.decision, reason: ending.reason, ..case.verdict },
            tier: ending.tier,
            tripped: ending.tripped,
            warnings,
            begun: case.assessment.filter(|_| ending.decision != Decision::Deny).map(|found| (case.call_id, found)),
        }
    }

    fn write(&self, record: &Record) -> Option<String> {
        let error = self.log.append(record).err()?;
        Some(format!("The audit log {} cannot be written: {error}.", self.log.path().display()))
    }
}

fn event_of(case: &Case, ending: &Ending) -> &'static str {
    match (ending.decision, ending.tier) {
        (Decision::Review, Tier::Failure) => event::FAIL_OPEN,
        (Decision::Review, _) => event::ASK,
        _ if case.logged.approval => event::DECISION,
        (Decision::Deny, Tier::Deny) => event::DENY,
        _ if case.escalation.is_some() => event::DECISION,
        (Decision::Deny, _) => event::DENY,
        (_, Tier::Allow) if is_file_tool(&case.tool) => event::FILE_OP,
        _ => event::ALLOW,
    }
}
