//! Every session's state. It is static so that a reload of the plugin resets no breaker.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use automode::Session;

/// Beyond this many, the session that has been idle longest is forgotten.
const CAPACITY: usize = 1024;

pub(crate) struct Sessions {
    /// Each session, and the tick of its last use.
    by_id: BTreeMap<String, (Session, u64)>,
    tick: u64,
}

pub(crate) fn sessions() -> MutexGuard<'static, Sessions> {
    static SESSIONS: Mutex<Sessions> = Mutex::new(Sessions { by_id: BTreeMap::new(), tick: 0 });
    SESSIONS.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sessions {
    pub(crate) fn get(&self, id: &str) -> Option<&Session> {
        self.by_id.get(id).map(|(session, _)| session)
    }

    /// The session `id`, which is new if it is not known.
    pub(crate) fn open(&mut self, id: &str) -> &mut Session {
        if self.by_id.len() >= CAPACITY && !self.by_id.contains_key(id) {
            let oldest = self.by_id.values().map(|(_, used)| *used).min();
            self.by_id.retain(|_, (_, used)| Some(*used) != oldest);
        }
        self.tick += 1;
        let (session, used) = self.by_id.entry(id.to_owned()).or_default();
        *used = self.tick;
        session
    }
}
