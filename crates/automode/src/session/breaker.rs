//! The circuit breaker.

use serde::{Deserialize, Serialize};

use crate::Config;

/// Counts the reviewer's refusals, so that an agent cannot go round in circles with nobody watching.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Breaker {
    /// Refusals since the reviewer last allowed a call.
    pub consecutive: u32,
    /// Refusals since a human last decided.
    pub total: u32,
    /// Whether reviews go to the human.
    pub tripped: bool,
}

impl Breaker {
    /// Counts a refusal, and says whether this one tripped the breaker.
    pub(crate) fn refused(&mut self, config: &Config) -> bool {
        self.consecutive = self.consecutive.saturating_add(1);
        self.total = self.total.saturating_add(1);
        let trips = !self.tripped
            && (self.consecutive >= config.breaker_consecutive.get() || self.total >= config.breaker_total.get());
        self.tripped |= trips;
        trips
    }

    pub(crate) fn allowed(&mut self) {
        self.consecutive = 0;
    }
}
