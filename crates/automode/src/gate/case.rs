//! A call, from the moment that the rules have judged it.

use std::time::Instant;

use guard_core::{Call, Decision, Verdict, contain, excerpt, limits, printable};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::{Automode, GUARD};
use crate::classifier::Subject;
use crate::view::{Data, is_prose, secrets_in, view};
use crate::{Assessment, Finding, Ledger, LoggedCall, Place, Session};

/// How much of a call the log keeps.
const LOGGED_CHARS: usize = 4000;

/// How much of a call later reviews see.
const REMEMBERED_CHARS: usize = 300;

const NAME_CHARS: usize = 200;
const LOGGED_COMMANDS: usize = 16;

/// A call to decide, and its circumstances.
#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    /// The call.
    pub call: Call<'a>,
    /// Where it would run.
    pub place: Place<'a>,
    /// The host's id for the session, for the log.
    pub session_id: &'a str,
    /// The host's id for the call, unique in the session.
    pub call_id: &'a str,
    /// Whether the host would ask the human about this call. Then `pass` is not enough, and it is reviewed.
    pub needs_approval: bool,
    /// Whether the host can ask a model. If not, reviews go to the human.
    pub has_reviewer: bool,
}

impl<'a> Request<'a> {
    /// A call with no ids, on its way to run, in a host that can ask a model.
    pub fn new(call: Call<'a>, place: Place<'a>) -> Self {
        Self { call, place, session_id: "", call_id: "", needs_approval: false, has_reviewer: true }
    }
}

/// A call that the rules have judged, ready for [`Automode::decide`].
#[derive(Debug)]
pub struct Case {
    pub(super) verdict: Verdict,
    pub(super) assessment: Option<Assessment>,
    pub(super) started: Instant,
    pub(super) tool: String,
    pub(super) session_id: String,
    pub(super) call_id: String,
    pub(super) logged: LoggedCall,
    /// What later reviews see of it, where there is a reviewer.
    pub(super) remembered: Option<Value>,
    /// The sandbox mode that it asks for.
    pub(super) escalation: Option<String>,
    pub(super) justification: Option<String>,
    /// Why no human can be asked, if that is so.
    pub(super) no_human: Option<&'static str>,
    /// For a call that needs a review and has a reviewer: what to show, or why it cannot be shown.
    pub(super) dossier: Option<Result<Dossier, &'static str>>,
}

#[derive(Debug)]
pub(super) struct Dossier {
    pub(super) subject: Subject,
    /// The hash so far of all that a cached judgement depends on.
    pub(super) hash: Sha256,
}

impl Case {
    /// What the rules said.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// Denies the call where it would be left to the human. `why` completes "The user cannot be asked, because".
    pub fn without_human(&mut self, why: &'static str) {
        self.no_human = Some(why);
    }
}

impl Automode {
    /// What the rules say about a call on its own: no session, no model, no log.
    pub fn check(&self, call: &Call<'_>, place: Place<'_>) -> Verdict {
        self.apply_rules(&Request::new(*call, place), &Ledger::default()).0
    }

    /// Applies the rules to a call. This is the slow part, as it may ask git, and it changes nothing.
    pub fn assess(&self, request: &Request<'_>, session: &Session) -> Case {
        let started = Instant::now();
        let (verdict, assessment) = self.apply_rules(request, &session.ledger);
        let Request { call, place, .. } = request;
        let path = |path: &std::path::Path| excerpt(&path.to_string_lossy(), LOGGED_CHARS);
        let line = |name| call.text(name).map(|text| printable(&excerpt(text, REMEMBERED_CHARS)).into_owned());
        let mut case = Case {
            logged: LoggedCall {
                clipped: true,
                cwd: path(place.cwd),
                workspace: (place.workspace != place.cwd).then(|| path(place.workspace)),
                approval: request.needs_approval,
                decision: Some(verdict.decision),
                ..LoggedCall::default()
            },
            verdict,
            assessment: None,
            started,
            tool: excerpt(call.tool, NAME_CHARS),
            session_id: request.session_id.to_owned(),
            call_id: request.call_id.to_owned(),
            remembered: None,
            escalation: line("sandbox_permissions"),
            justification: line("justification"),
            no_human: None,
            dossier: None,
        };
        if let Some(assessment) = assessment {
            if contain(|| self.describe(&mut case, request, &assessment)).is_none() {
                case.verdict = super::wording::internal_error();
            }
            case.assessment = Some(assessment);
        }
        case
    }

    /// Tells later reviews of a call that ran before automode was watching. It must have passed the canary.
    pub fn recall(&self, call: &Call<'_>, place: Place<'_>, session: &mut Session) {
        if let (_, Some(assessment)) = self.apply_rules(&Request::new(*call, place), &session.ledger) {
            let args = view(call, &assessment.contents, Data::Dropped, REMEMBERED_CHARS).args;
            session.history.note(&excerpt(call.tool, NAME_CHARS), &args, "ran", &self.config);
        }
    }

    fn apply_rules(&self, request: &Request<'_>, ledger: &Ledger) -> (Verdict, Option<Assessment>) {
        if let Err(exceeded) = limits::check(&request.call) {
            return (Verdict::new(Decision::Deny, GUARD, "limit", exceeded.to_string()), None);
        }
        let mut assessment = self.policy.assess(&request.call, request.place, ledger);
        if !assessment.findings.is_empty() {
            let secrets = secrets_in(&request.call, &assessment);
            secrets.hide(&mut assessment.verdict.reason);
            for Finding { detail, command, .. } in &mut assessment.findings {
                command.iter_mut().chain([detail]).for_each(|text| secrets.hide(text));
            }
        }
        let is_asked = request.needs_approval || request.call.text("sandbox_permissions").is_some();
        let verdict = match assessment.verdict.decision {
            Decision::Pass if request.needs_approval => {
                Verdict::new(Decision::Review, GUARD, "approval", "The call needs approval, and is not proven safe.")
            }
            Decision::Review if !self.config.pre_execute_gate && !is_asked => {
                Verdict::new(Decision::Pass, GUARD, assessment.verdict.rule, "Not reviewed: preExecuteGate is off.")
            }
            _ => assessment.verdict.clone(),
        };
        (verdict, Some(assessment))
    }

    fn describe(&self, case: &mut Case, request: &Request<'_>, assessment: &Assessment) {
        let Request { call, place, .. } = request;
        let logged = view(call, &assessment.contents, Data::Dropped, LOGGED_CHARS);
        case.remembered = request.has_reviewer.then(|| {
            if logged.chars < REMEMBERED_CHARS {
                logged.args.clone()
            } else {
                view(call, &assessment.contents, Data::Dropped, REMEMBERED_CHARS).args
            }
        });
        case.logged.args = logged.args;
        case.logged.clipped = logged.is_clipped || assessment.contents != assessment.inert;
        if case.verdict.decision != Decision::Review {
            return;
        }
        case.logged.commands = sparing_commands(assessment).unwrap_or_default();
        case.dossier = request.has_reviewer.then(|| {
            let subject = Subject::new(call, *place, assessment, &self.config)?;
            Ok(Dossier { subject, hash: fingerprint(call, *place, assessment) })
        });
    }
}

/// The simple commands behind the findings, if each finding has one and the log can hold them whole.
fn sparing_commands(assessment: &Assessment) -> Option<Vec<String>> {
    let mut commands = Vec::new();
    for finding in &assessment.findings {
        let command = finding.command.as_deref().filter(|command| command.len() <= REMEMBERED_CHARS)?;
        let command = guard_core::redact(command).into_owned();
        if !commands.contains(&command) {
            commands.push(command);
        }
        if commands.len() > LOGGED_COMMANDS {
            return None;
        }
    }
    Some(commands)
}

/// Hashes the call as it is, not as it is shown: calls that differ only in a secret or in elided data are different.
fn fingerprint(call: &Call<'_>, place: Place<'_>, assessment: &Assessment) -> Sha256 {
    let mut args = call.args.clone();
    if let Some(members) = args.as_object_mut() {
        members.retain(|key, _| !is_prose(call.tool, key));
    }
    args.sort_all_objects();
    let findings: Vec<_> = assessment.findings.iter().map(|finding| (finding.rule.id, &finding.detail)).collect();
    let place = (place.cwd.to_string_lossy(), place.workspace.to_string_lossy());
    let facts = (call.tool, args, place, findings, &assessment.scripts);
    Sha256::new_with_prefix(serde_json::to_vec(&facts).unwrap_or_default())
}
