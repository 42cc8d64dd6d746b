//! Approves or refuses an agent's tool calls: rules over their effects first, a model review for the rest.
//!
//! [`Automode`] is synchronous and talks to no model. When a call needs one, it hands the host a [`Review`] that holds
//! the request and is resumed with the reply:
//!
//! ```
//! use automode::{Automode, Config, Machine, Place, Progress, Request, Said, Session};
//! use guard_core::{Call, Decision};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (home, project) = (scratch.path().display().to_string(), scratch.path().join("project"));
//! let automode = Automode::new(Config::default(), Machine::from_vars([("HOME".into(), home)]))?;
//! let mut session = Session::default();
//! automode.hear(Said::Message("Fix the typo and commit it."), &mut session);
//!
//! let args = serde_json::json!({ "command": "git push --force origin main" });
//! let case = automode.assess(&Request::new(Call::new("bash", &args), Place::at(&project)), &session);
//! let ruling = match automode.decide(case, &mut session) {
//!     Progress::Done(ruling) => *ruling,
//!     Progress::Consult(mut review) => {
//!         while let Some(_request) = review.request() {
//!             // A real host sends the request to a model here.
//!             review.resume(Ok(r#"{"decision":"reject","reason":"Nobody asked for a push."}"#.into()));
//!         }
//!         automode.conclude(*review, &mut session)
//!     }
//! };
//! assert_eq!(ruling.verdict.decision, Decision::Deny);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Policy`] is the deterministic half on its own.

mod audit;
mod classifier;
mod config;
mod gate;
mod policy;
mod session;
mod view;

pub use audit::{LoggedCall, Record, Tier, event};
pub use classifier::{Conclusion, Judgement, ModelError, ModelRequest, parse_judgement, parse_screening};
pub use config::{ClassifierConfig, Config, ConfigError, LogConfig, ProseRules, ReasoningLevel};
pub use gate::{Automode, Case, HumanAnswer, Progress, Request, Review, Ruling};
pub use policy::{Assessment, Finding, Ledger, Machine, Place, Policy, PolicyError, RULES, Rule, Script, Step};
pub use session::{Breaker, Said, Session};
