//! What automode remembers of one session.

mod breaker;
mod cache;
mod history;
mod lines;

use serde::{Deserialize, Serialize};

pub use breaker::Breaker;
pub(crate) use cache::Cache;
pub(crate) use history::History;
pub use history::Said;

use crate::Ledger;

/// One session's state. It is bounded, holds no canary or credential, and can be stored between processes.
///
/// No method holds on to it while a model is asked. A host that shares it takes its lock around each method alone, and
/// loses no count, because each method updates the state as it then finds it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub(crate) breaker: Breaker,
    pub(crate) cache: Cache,
    pub(crate) history: History,
    pub(crate) ledger: Ledger,
}

impl Session {
    /// The count of refusals.
    pub fn breaker(&self) -> Breaker {
        self.breaker
    }

    /// Records what a call made. Call it as soon as the call has run, even if it failed.
    pub fn finish(&mut self, call_id: &str) {
        self.ledger.finish(call_id);
    }

    /// Forgets what the user said, for a host that is about to repeat all of it from its transcript.
    pub fn forget_intent(&mut self) {
        self.history.forget_intent();
    }
}
