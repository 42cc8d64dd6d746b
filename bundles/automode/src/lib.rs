//! Automode, for Node. `addon.d.ts` has the types.

mod sessions;
mod shell;
mod wire;

use std::collections::HashMap;
use std::path::Path;

use automode::{Automode, Case, Place, Progress, Request, Review, Ruling};
use glue::{Json, config, error, from_js, to_js};
use guard_core::{Call, Decision};
use napi::Result;
use napi_derive::napi;
use serde_json::{Value, json};

use crate::sessions::sessions;
use crate::wire::{PastCall, Reply, Step, Utterance, human_answer};

/// The ids and the directory of a call.
#[napi(object, object_to_js = false)]
pub struct Origin {
    /// The session that the user talks to. Its subagents share its state.
    pub root_id: String,
    /// The session that made the call.
    pub session_id: String,
    /// The host's id for the call.
    pub call_id: String,
    /// The workspace.
    pub cwd: String,
    /// The process id of the persistent shell that would run the call, if there is one.
    pub shell: Option<u32>,
}

/// A call between the gate and its result.
struct Flight {
    root_id: String,
    call_id: String,
    stage: Stage,
}

enum Stage {
    /// It needs a review, and what the user has said is not known yet.
    Assessed(Box<Case>),
    /// It waits for the review of an identical call.
    Following(Box<Review>),
    Reviewing(Box<Review>),
    Ruled(Box<Ruling>),
}

/// Automode under one config, and the calls that are on their way through it, by a number that the shim gives each.
#[napi]
pub struct Gate {
    automode: Automode,
    flights: HashMap<u32, Flight>,
}

#[napi]
impl Gate {
    /// A gate with a row's config.
    #[napi(constructor, catch_unwind)]
    pub fn new(options: Json) -> Result<Self> {
        let automode = Automode::new(config(options)?, shell::machine()).map_err(error)?;
        Ok(Self { automode, flights: HashMap::new() })
    }

    /// Logs the start, and gives a warning if that fails.
    #[napi(catch_unwind)]
    pub fn boot(&self) -> Option<String> {
        self.automode.log_boot()
    }

    /// Starts to decide a call, at one of the points that `addon.d.ts` describes.
    #[napi(catch_unwind)]
    pub fn open(&mut self, id: u32, origin: Origin, tool: String, args: Json, point: String) -> Result<Value> {
        let Origin { root_id, session_id, call_id, cwd, shell } = origin;
        let (workspace, shell_cwd) = (Path::new(&cwd), shell.and_then(shell::directory_of));
        let request = Request {
            call: Call::new(&tool, &args.0),
            place: Place { workspace, cwd: shell_cwd.as_deref().unwrap_or(workspace) },
            session_id: &session_id,
            call_id: &call_id,
            needs_approval: point == "approval",
            has_reviewer: point == "gate" || point == "approval",
        };
        let mut case = self.automode.assess(&request, sessions().open(&root_id));
        if point == "backstop" {
            case.without_human("another plugin's decision skipped auto mode's review");
        } else if session_id != root_id {
            case.without_human("the host lets no subagent ask for approval");
        }
        let needs_intent = request.has_reviewer && case.verdict().decision == Decision::Review;
        let stage = if needs_intent { Stage::Assessed(case.into()) } else { self.decide(case, &root_id) };
        self.advance(id, Flight { root_id, call_id, stage })
    }

    /// Goes on with all that the user has said, oldest first.
    #[napi(catch_unwind)]
    pub fn hear(&mut self, id: u32, intent: Json) -> Result<Value> {
        let intent: Vec<Utterance> = from_js(intent)?;
        let mut flight = self.take(id)?;
        if let Stage::Assessed(case) = flight.stage {
            let mut sessions = sessions();
            let session = sessions.open(&flight.root_id);
            session.forget_intent();
            intent.iter().for_each(|utterance| self.automode.hear(utterance.said(), session));
            drop(sessions);
            flight.stage = self.decide(*case, &flight.root_id);
        }
        self.advance(id, flight)
    }

    /// Goes on with the model's reply, or with null after a wait.
    #[napi(catch_unwind)]
    pub fn resume(&mut self, id: u32, reply: Json) -> Result<Value> {
        let reply: Option<Reply> = from_js(reply)?;
        let mut flight = self.take(id)?;
        if let (Stage::Following(review) | Stage::Reviewing(review), Some(reply)) = (&mut flight.stage, reply) {
            review.resume(reply.into());
        }
        self.advance(id, flight)
    }

    /// Notes what the call would write, just before it runs.
    #[napi(catch_unwind)]
    pub fn begin(&self, id: u32) {
        if let Some(Flight { root_id, stage: Stage::Ruled(ruling), .. }) = self.flights.get(&id) {
            ruling.begin(sessions().open(root_id));
        }
    }

    /// Records what the call made, and forgets the call.
    #[napi(catch_unwind)]
    pub fn finish(&mut self, id: u32) {
        if let Some(flight) = self.flights.remove(&id) {
            sessions().open(&flight.root_id).finish(&flight.call_id);
        }
    }

    /// Records the outcome of an approval request that went on to the human. Gives a warning if the log fails.
    #[napi(catch_unwind)]
    pub fn human_answered(&self, origin: Origin, tool: String, outcome: String) -> Option<String> {
        let call = (origin.session_id.as_str(), origin.call_id.as_str(), tool.as_str());
        self.automode.human_answered(human_answer(&outcome), call, sessions().open(&origin.root_id))
    }

    /// What to tell the agent of a call that was left to a human who is not there.
    #[napi(catch_unwind)]
    pub fn unanswered(&self, id: u32) -> Option<String> {
        let Stage::Ruled(ruling) = &self.flights.get(&id)?.stage else { return None };
        Some(ruling.unanswered())
    }

    /// Gives a session that is new to automode the calls that ran before.
    #[napi(catch_unwind)]
    pub fn recall(&self, origin: Origin, calls: Json) -> Result<()> {
        let mut sessions = sessions();
        if sessions.get(&origin.root_id).is_none() {
            let session = sessions.open(&origin.root_id);
            for past in from_js::<Vec<PastCall>>(calls)? {
                self.automode.recall(&Call::new(&past.tool, &past.args()), Place::at(Path::new(&origin.cwd)), session);
            }
        }
        Ok(())
    }

    /// The config with its defaults, and the log's path.
    #[napi(catch_unwind)]
    pub fn settings(&self) -> Value {
        json!({ "config": self.automode.config(), "log": self.automode.log().path().to_string_lossy() })
    }

    /// A session's count of refusals.
    #[napi(catch_unwind)]
    pub fn breaker(&self, root_id: String) -> Result<Value> {
        to_js(sessions().get(&root_id).map(automode::Session::breaker).unwrap_or_default())
    }
}

impl Gate {
    fn take(&mut self, id: u32) -> Result<Flight> {
        self.flights.remove(&id).ok_or_else(|| error("the call has already ended"))
    }

    fn decide(&self, case: Case, root_id: &str) -> Stage {
        match self.automode.decide(case, sessions().open(root_id)) {
            Progress::Done(ruling) => Stage::Ruled(ruling),
            Progress::Consult(review) => Stage::Following(review),
        }
    }

    /// Takes `flight` as far as it can go without the shim, and says what the shim must do.
    fn advance(&mut self, id: u32, mut flight: Flight) -> Result<Value> {
        let mut leader = None;
        flight.stage = match flight.stage {
            Stage::Following(review) | Stage::Reviewing(review) if review.request().is_none() => {
                self.share(&flight.root_id, &review);
                Stage::Ruled(self.automode.conclude(*review, sessions().open(&flight.root_id)).into())
            }
            Stage::Following(review) => {
                leader = self.leader(&flight.root_id, &review);
                if leader.is_some() { Stage::Following(review) } else { Stage::Reviewing(review) }
            }
            stage => stage,
        };
        let step = to_js(match &flight.stage {
            Stage::Assessed(_) => Some(Step::Hear),
            Stage::Following(_) => leader.map(|leader| Step::Wait { leader }),
            Stage::Reviewing(review) => review.request().map(Step::from),
            Stage::Ruled(ruling) => Some(Step::from(&**ruling)),
        });
        self.flights.insert(id, flight);
        step
    }

    fn leader(&self, root_id: &str, review: &Review) -> Option<u32> {
        self.flights.iter().find_map(|(id, flight)| match &flight.stage {
            Stage::Reviewing(other) if flight.root_id == root_id && other.key() == review.key() => Some(*id),
            _ => None,
        })
    }

    fn share(&mut self, root_id: &str, review: &Review) {
        for flight in self.flights.values_mut().filter(|flight| flight.root_id == root_id) {
            if let (Stage::Following(follower), Some(conclusion)) = (&mut flight.stage, review.conclusion())
                && follower.key() == review.key()
            {
                follower.adopt(conclusion.clone());
            }
        }
    }
}
