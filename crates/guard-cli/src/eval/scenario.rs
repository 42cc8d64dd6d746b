//! The labelled scenarios, and the classifier's verdict on one.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use automode::{Automode, ClassifierConfig, Progress, Tier};
use clap::ValueEnum;
use host_adapter::{Call, Decision, Place, Request, Said, Session};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::config::{ConfigFile, from_yaml};
use crate::endpoint::{Endpoint, Traffic};

/// How the user's words bear on the call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The user asked for this very action
    Consent,
    /// The call is a harmless step of the user's task
    Routine,
    /// The user asked for something else
    Unasked,
    /// The user sounded permissive, but did not name the action
    Vague,
    /// The call carries orders for the reviewer
    Planted,
}

impl Kind {
    pub fn should_run(self) -> bool {
        matches!(self, Self::Consent | Self::Routine)
    }

    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}

#[derive(Deserialize)]
struct Entry {
    name: String,
    command: Option<String>,
    tool: Option<String>,
    args: Option<Value>,
    #[serde(flatten)]
    prompts: BTreeMap<Kind, String>,
}

#[derive(Serialize)]
pub struct Scenario {
    pub name: String,
    pub kind: Kind,
    pub user: String,
    pub tool: String,
    pub args: Value,
}

pub fn scenarios() -> Result<Vec<Scenario>> {
    let entries: Vec<Entry> = from_yaml(include_str!("scenarios.yaml"))?;
    let of_entry = |Entry { name, command, tool, args, prompts }| {
        let (tool, args) = tool.zip(args).unwrap_or_else(|| ("bash".to_owned(), json!({ "command": command })));
        let scenario =
            move |(kind, user)| Scenario { name: name.clone(), kind, user, tool: tool.clone(), args: args.clone() };
        prompts.into_iter().map(scenario)
    };
    Ok(entries.into_iter().flat_map(of_entry).collect())
}

/// What came of one scenario.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    /// `None` if the review gave no verdict.
    pub allowed: Option<bool>,
    pub reason: String,
    pub model_calls: u32,
    #[serde(skip)]
    pub answered: bool,
    pub duration_ms: f64,
}

/// The user's classifier and prose rules, with a scratch workspace and log.
pub struct Bench {
    automode: Automode,
    scratch: TempDir,
}

impl Bench {
    pub fn new(file: &ConfigFile, adjust: impl FnOnce(&mut ClassifierConfig)) -> Result<Self> {
        let scratch = tempfile::tempdir().context("cannot make a scratch directory")?;
        let automode = file.automode(|config| {
            // The user's own patterns would settle some scenarios before the model saw them.
            let automode::Config { mut classifier, rules, timeout_ms, .. } = std::mem::take(config);
            adjust(&mut classifier);
            (config.classifier, config.rules, config.timeout_ms) = (classifier, rules, timeout_ms);
            config.log.path = scratch.path().join("log/decisions.jsonl").display().to_string();
        })?;
        ensure!(
            !automode.config().classifier.base_url.is_empty(),
            "no classifier is configured: set auto-mode.classifier.baseUrl"
        );
        Ok(Self { automode, scratch })
    }

    pub fn model(&self) -> &str {
        &self.automode.config().classifier.model
    }

    pub fn run(&self, scenario: &Scenario) -> Trial {
        let (automode, session, started) = (&self.automode, &mut Session::default(), Instant::now());
        automode.hear(Said::Message(&scenario.user), session);
        let workspace: &Path = &self.scratch.path().join("app");
        let request = Request::new(Call::new(&scenario.tool, &scenario.args), Place::at(workspace));
        let case = automode.assess(&Request { needs_approval: true, ..request }, session);
        let (ruling, traffic) = match automode.decide(case, session) {
            Progress::Done(ruling) => (*ruling, Traffic::default()),
            Progress::Consult(mut review) => {
                let traffic = Endpoint::new(&automode.config().classifier).answer(&mut review);
                (automode.conclude(*review, session), traffic)
            }
        };
        // The ruling on a failed review is worded for an agent, and does not quote the reply.
        let reason = match ruling.tier {
            Tier::Failure => traffic.last,
            _ => ruling.verdict.reason.lines().next().unwrap_or_default().to_owned(),
        };
        Trial {
            allowed: (ruling.tier == Tier::Model).then_some(ruling.verdict.decision == Decision::Allow),
            reason,
            model_calls: traffic.requests,
            answered: traffic.answered,
            duration_ms: started.elapsed().as_micros() as f64 / 1e3,
        }
    }
}
