//! The one road from a call to its ruling, which every host takes.

mod case;
mod ruling;
mod wording;

use std::time::SystemTime;

use guard_core::{Decision, JsonlLog};
use sha2::Digest;

pub use case::{Case, Request};
pub use ruling::{HumanAnswer, Ruling};

use self::ruling::{Ending, rules_tier};
use crate::classifier::{self, Classifier, Failure};
use crate::{
    Conclusion, Config, ConfigError, Judgement, Machine, ModelError, ModelRequest, Policy, Said, Session, Tier,
};

const GUARD: &str = "automode";

/// The guard: the rules, the reviewer's instructions and the log, under one checked config.
#[derive(Debug)]
pub struct Automode {
    config: Config,
    policy: Policy,
    log: JsonlLog,
}

/// How far a decision has come.
#[derive(Debug)]
pub enum Progress {
    /// It is made.
    Done(Box<Ruling>),
    /// It needs a model. Answer the review's requests, then give it to [`Automode::conclude`].
    Consult(Box<Review>),
}

/// A decision that waits for a model. It borrows nothing, so no lock is held while the model thinks.
#[derive(Debug)]
pub struct Review {
    case: Case,
    key: String,
    classifier: Classifier,
    is_adopted: bool,
}

impl Review {
    /// The next request to make, or `None` once the review is over.
    pub fn request(&self) -> Option<&ModelRequest> {
        self.classifier.request()
    }

    /// Takes what came of the last request.
    pub fn resume(&mut self, reply: Result<String, ModelError>) {
        self.classifier.resume(reply);
    }

    /// The same for two reviews of one session exactly when they may share a judgement.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// How the review ended, unless it is still going on or was cancelled.
    pub fn conclusion(&self) -> Option<&Conclusion> {
        self.classifier.conclusion.as_ref().filter(|conclusion| conclusion.0 != Err(Failure::Cancelled))
    }

    /// Ends the review as another with the same [key](Self::key) ended, with no request of its own.
    pub fn adopt(&mut self, conclusion: Conclusion) {
        self.classifier.conclusion = Some(conclusion);
        self.is_adopted = true;
    }
}

impl Automode {
    /// Checks `config`. It touches no file.
    pub fn new(config: Config, machine: Machine) -> Result<Self, ConfigError> {
        if !(0.0..=2.0).contains(&config.classifier.temperature) {
            return Err(ConfigError::Temperature(config.classifier.temperature));
        }
        let log = config.log.open(&machine)?;
        let policy = Policy::new(&config, machine.protecting(log.path()))?;
        Ok(Self { config, policy, log })
    }

    /// The options in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The rules.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// The audit log.
    pub fn log(&self) -> &JsonlLog {
        &self.log
    }

    /// Takes note of what a human wrote.
    pub fn hear(&self, said: Said<'_>, session: &mut Session) {
        session.history.hear(said, &self.config);
    }

    /// Decides a call that the rules have [assessed](Self::assess), or says that it needs a model.
    pub fn decide(&self, mut case: Case, session: &mut Session) -> Progress {
        let ask = |case: &Case, tier, why| Ending::new(Decision::Review, tier, wording::question(case, why));
        let ending = match (case.verdict.decision, case.dossier.take()) {
            (Decision::Review, None) => ask(&case, Tier::NoReviewer, None),
            (Decision::Review, _) if session.breaker.tripped => ask(&case, Tier::Breaker, Some(wording::PAUSED)),
            (Decision::Review, Some(Err(why))) => ask(&case, Tier::Unshowable, Some(why)),
            (Decision::Review, Some(Ok(dossier))) => {
                // State outlives a change of config, and other guidance or another model may judge otherwise.
                let context = (session.history.intent(), &self.config.rules, &self.config.classifier);
                let hash = dossier.hash.chain_update(serde_json::to_vec(&context).unwrap_or_default()).finalize();
                let key: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
                let Some(judgement) = session.cache.get(&key, SystemTime::now()).cloned() else {
                    let (intent, calls) = session.history.window(&self.config);
                    let input = classifier::input(&intent, &calls, &dossier.subject);
                    let classifier = Classifier::new(classifier::system(&self.config.rules), input, &self.config);
                    return Progress::Consult(Box::new(Review { case, key, classifier, is_adopted: false }));
                };
                self.judged(&case, judgement, Tier::Cache, session)
            }
            (decision, _) => Ending::new(decision, rules_tier(decision), std::mem::take(&mut case.verdict.reason)),
        };
        Progress::Done(Box::new(self.close(case, ending, session)))
    }

    /// Finishes the decision that `review` belongs to. A review that is not over counts as cancelled.
    pub fn conclude(&self, review: Review, session: &mut Session) -> Ruling {
        let Review { case, key, classifier, is_adopted } = review;
        let ending = match classifier.conclusion.map_or(Err(Failure::Cancelled), |conclusion| conclusion.0) {
            Ok(judgement) if is_adopted => self.judged(&case, judgement, Tier::Cache, session),
            Ok(judgement) => {
                session.cache.put(&key, judgement.clone(), SystemTime::now());
                self.judged(&case, judgement, Tier::Model, session)
            }
            Err(failure) if self.config.fail_closed || failure == Failure::Cancelled => Ending {
                cancelled: failure == Failure::Cancelled,
                ..Ending::new(Decision::Deny, Tier::Failure, wording::unreviewed(&case, &failure))
            },
            Err(failure) => {
                let question = wording::question(&case, Some(&wording::failure(&failure)));
                Ending::new(Decision::Review, Tier::Failure, question)
            }
        };
        self.close(case, Ending { model_calls: classifier.requests, faults: classifier.faults, ..ending }, session)
    }

    fn judged(&self, case: &Case, judgement: Judgement, tier: Tier, session: &mut Session) -> Ending {
        if judgement.allowed {
            session.breaker.allowed();
            return Ending::new(Decision::Allow, tier, judgement.reason);
        }
        let tripped = session.breaker.refused(&self.config);
        let reason = wording::refusal(case, &judgement.reason, session.breaker.tripped);
        Ending { tripped, detail: Some(judgement.reason), ..Ending::new(Decision::Deny, tier, reason) }
    }
}
