//! The session that a hook has locked: its saves, its reviews and its approvals.

use std::path::PathBuf;

use automode::{Automode, Case, Progress};
use host_adapter::hooks::ToolUse;
use host_adapter::{HumanAnswer, Request, Ruling};

use super::state::{Human, Recent};
use super::store::Store;
use super::watchdog::{self, Stage};
use super::{REVIEW_SECONDS, RULES_SECONDS};
use crate::endpoint::Endpoint;
use crate::output::{safe, shown};

/// A session's file, and what has gone wrong with it or with the logs.
pub struct OpenSession {
    pub store: Store,
    pub path: PathBuf,
    pub warnings: Vec<String>,
}

impl OpenSession {
    pub fn open(path: PathBuf) -> Self {
        Self { store: Store::open(&path), path, warnings: Vec::new() }
    }

    /// Whether the state is now on disk.
    pub fn save(&mut self) -> bool {
        let Err(error) = self.store.save() else { return true };
        let path = shown(&self.path);
        self.warn(&format!("The session's state cannot be saved in {path}: {error}. The rules still apply."));
        false
    }

    pub fn warn(&mut self, warning: &str) {
        let warning = safe(warning);
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// Runs `slow` with the lock released, and then reads the state as other processes have left it.
    fn unlocked(&mut self, slow: impl FnOnce()) {
        let is_saved = self.save();
        self.store.unlock();
        slow();
        if is_saved {
            self.store = Store::open(&self.path);
        }
    }

    /// Settles `case`, with the classifier if it needs one.
    pub fn decide(&mut self, automode: &Automode, case: Case) -> Ruling {
        let ruling = match automode.decide(case, &mut self.store.state.automode) {
            Progress::Done(ruling) => *ruling,
            Progress::Consult(mut review) => {
                self.unlocked(|| {
                    watchdog::allow(Stage::Verdict, REVIEW_SECONDS);
                    Endpoint::new(&automode.config().classifier).answer(&mut review);
                    watchdog::allow(Stage::Verdict, RULES_SECONDS / 2);
                });
                automode.conclude(*review, &mut self.store.state.automode)
            }
        };
        ruling.warnings.iter().for_each(|warning| self.warn(warning));
        ruling
    }

    /// Whether `allow-once` covers the call. An approval that cannot be struck off would work for ever, so it fails.
    pub fn use_approval(&mut self, tool: &ToolUse, key: &str, reason: &str) -> bool {
        let state = &mut self.store.state;
        let is_approved_parent =
            |call: &Recent| call.human == Human::Approved && tool.parent_id.as_ref() == Some(&call.id);
        state.recent(is_approved_parent).is_some() || (state.take_approval(key, reason) && self.save())
    }

    /// Records a call as left to the human, and as allowed by them.
    pub fn approved(&mut self, automode: &Automode, request: Request<'_>) -> Ruling {
        let case = automode.assess(&Request { has_reviewer: false, ..request }, &self.store.state.automode);
        let ruling = self.decide(automode, case);
        let ids = (request.session_id, request.call_id, request.call.tool);
        let warning = automode.human_answered(HumanAnswer::Allowed, ids, &mut self.store.state.automode);
        warning.iter().for_each(|warning| self.warn(warning));
        ruling.begin(&mut self.store.state.automode);
        ruling
    }
}
