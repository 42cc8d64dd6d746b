//! The waterfall for async Rust hosts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use automode::{Conclusion, ModelError, ModelRequest, Progress, Request, Review, Ruling, Session};
use tokio::sync::OnceCell;

use crate::Waterfall;

/// The host's way to its reviewer. The waterfall applies the request's `delay` and `timeout`, and does the retrying.
#[async_trait::async_trait]
pub trait Model: Send + Sync {
    /// Sends `request` and returns the reply's text.
    async fn complete(&self, request: &ModelRequest) -> Result<String, ModelError>;
}

/// One session's state, for calls that may be judged at the same time.
#[derive(Debug, Default)]
pub struct SharedSession {
    state: Mutex<Session>,
    under_review: Mutex<HashMap<String, Weak<OnceCell<Conclusion>>>>,
}

impl SharedSession {
    /// The state. Do not keep the guard across an `await`.
    pub fn lock(&self) -> MutexGuard<'_, Session> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Where the reviews with `key` that are going on now meet.
    fn meeting(&self, key: &str) -> Arc<OnceCell<Conclusion>> {
        let mut under_review = self.under_review.lock().unwrap_or_else(PoisonError::into_inner);
        under_review.retain(|_, meeting| meeting.strong_count() > 0);
        under_review.get(key).and_then(Weak::upgrade).unwrap_or_else(|| {
            let meeting = Arc::default();
            under_review.insert(key.to_owned(), Arc::downgrade(&meeting));
            meeting
        })
    }
}

impl From<Session> for SharedSession {
    fn from(session: Session) -> Self {
        Self { state: Mutex::new(session), under_review: Mutex::default() }
    }
}

impl Waterfall {
    /// Takes a call through every guard, asking `model` if it needs a review. Identical calls share one review.
    ///
    /// Drop the future to cancel: nothing is counted, and an identical call that was waiting takes over the review.
    /// The rules run on the calling thread, and a call that deletes or discards waits there for git.
    pub async fn judge(&self, request: &Request<'_>, session: &SharedSession, model: &dyn Model) -> Ruling {
        let automode = match self.screen(&request.call) {
            Ok(automode) => automode,
            Err(verdict) => return verdict.into(),
        };
        let case = automode.assess(request, &session.lock());
        let progress = automode.decide(case, &mut session.lock());
        let mut review = match progress {
            Progress::Done(ruling) => return *ruling,
            Progress::Consult(review) => *review,
        };
        let meeting = session.meeting(review.key());
        let shared = meeting.get_or_try_init(|| consult(&mut review, model)).await;
        if let (Ok(conclusion), Some(_)) = (shared, review.request()) {
            review.adopt(conclusion.clone());
        }
        automode.conclude(review, &mut session.lock())
    }
}

/// Runs `review` to its end. A cancelled one has no conclusion to share.
async fn consult(review: &mut Review, model: &dyn Model) -> Result<Conclusion, ()> {
    while let Some(request) = review.request() {
        if !request.delay.is_zero() {
            tokio::time::sleep(request.delay).await;
        }
        let reply = tokio::time::timeout(request.timeout, model.complete(request)).await;
        review.resume(reply.unwrap_or(Err(ModelError::Timeout)));
    }
    review.conclusion().cloned().ok_or(())
}
