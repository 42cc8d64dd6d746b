//! The guards' order, and the async API.
#![cfg(test)]

use std::sync::Mutex;
use std::time::Duration;

use host_adapter::automode::Tier;
use host_adapter::*;
use serde_json::{Value, json};
use tempfile::TempDir;

const CANARY: &str = "DSHCANARY_9f3c1b7ae05d48c2a6e1f04b7d92c835";
const ALLOW: &str = r#"{"decision":"allow","reason":"asked for"}"#;

struct Host {
    home: TempDir,
    waterfall: Waterfall,
    session: SharedSession,
    /// How long the model takes, and the prompts that it got.
    latency: Duration,
    prompts: Mutex<Vec<String>>,
}

#[async_trait]
impl Model for Host {
    async fn complete(&self, request: &ModelRequest) -> Result<String, ModelError> {
        self.prompts.lock().unwrap().push(request.prompt.clone());
        tokio::time::sleep(self.latency).await;
        Ok(ALLOW.to_owned())
    }
}

impl Host {
    fn new(guards: &str, latency_secs: u64) -> Self {
        let home = tempfile::tempdir().unwrap();
        let config = json!({ "canary": { "canary": CANARY, "incidentLog": home.path().join("incidents.jsonl") } });
        let machine = Machine::from_vars([("HOME".to_owned(), home.path().display().to_string())]);
        let waterfall = Waterfall::new(serde_json::from_value(config).unwrap(), guards.parse().unwrap(), machine);
        let (session, prompts) = Default::default();
        Self { home, waterfall: waterfall.unwrap(), session, latency: Duration::from_secs(latency_secs), prompts }
    }

    fn check(&self, args: &Value) -> Verdict {
        let schema = json!({ "properties": { "timeoutMs": { "type": "number" } } });
        self.waterfall
            .check(&Call { parameters: Some(&schema), ..Call::new("bash", args) }, Place::at(self.home.path()))
    }

    async fn judge(&self, command: &str) -> Ruling {
        let args = json!({ "command": command });
        let request = Request::new(Call::new("bash", &args), Place::at(self.home.path()));
        self.waterfall.judge(&request, &self.session, self).await
    }

    fn requests(&self) -> usize {
        self.prompts.lock().unwrap().len()
    }
}

#[test]
fn the_first_guard_that_objects_decides_and_a_dry_run_writes_nothing() {
    let args = json!({ "command": "git push", "timeoutMs": CANARY });
    for (guards, expected) in [
        ("automode,arg-guard,canary", (Decision::Deny, "canary")),
        ("automode, arg-guard", (Decision::Deny, "arg-guard")),
        ("automode", (Decision::Review, "automode")),
    ] {
        let host = Host::new(guards, 0);
        let verdict = host.check(&args);
        assert_eq!((verdict.decision, verdict.guard), expected);
        assert!(!verdict.reason.contains(CANARY));
        assert_eq!(host.home.path().read_dir().unwrap().count(), 0);
    }
    assert_eq!(Host::new("canary", 0).check(&json!({ "command": "git push" })).decision, Decision::Pass);
}

#[test]
fn a_config_names_what_is_wrong_and_takes_empty_sections() {
    let parse = |config| serde_json::from_value::<Config>(config).map_err(|error| error.to_string());
    assert_eq!(parse(json!({ "canary": null, "arg-guard": {} })), Ok(Config::default()));
    assert!(parse(json!({ "automode": {} })).unwrap_err().contains("unknown field `automode`"));
    assert!("canary,auto".parse::<Guards>().unwrap_err().to_string().starts_with("\"auto\" is not a guard"));
    insta::assert_json_snapshot!(Config::default());
}

#[tokio::test(start_paused = true)]
async fn a_call_with_a_disguised_canary_never_reaches_the_reviewer_even_later() {
    let host = Host::new("canary,automode", 1);
    let backwards: String = CANARY.chars().rev().collect();
    assert_eq!(host.judge(&format!("git push origin {backwards}")).await.verdict.guard, "canary");
    assert_eq!(host.judge("git push origin main").await.verdict.decision, Decision::Allow);
    assert!(host.prompts.lock().unwrap().iter().all(|prompt| !prompt.contains(&backwards)));
    assert_eq!(host.requests(), 2);
}

#[tokio::test(start_paused = true)]
async fn identical_calls_share_one_review() {
    let host = Host::new("automode", 1);
    let (first, second, other) =
        tokio::join!(host.judge("git push"), host.judge("git push"), host.judge("git push -f"));
    assert_eq!([first.tier, second.tier, other.tier], [Tier::Model, Tier::Cache, Tier::Model]);
    assert_eq!(host.requests(), 4);
}

#[tokio::test(start_paused = true)]
async fn a_waiting_call_takes_over_from_one_that_is_cancelled() {
    let host = Host::new("automode", 10);
    let impatient = tokio::time::timeout(Duration::from_secs(1), host.judge("git push"));
    let (cancelled, patient) = tokio::join!(impatient, host.judge("git push"));
    assert!(cancelled.is_err());
    assert_eq!((patient.verdict.decision, patient.tier), (Decision::Allow, Tier::Model));
}

#[tokio::test(start_paused = true)]
async fn a_model_that_hangs_is_an_outage() {
    let host = Host::new("automode", 3600);
    fn is_send<T: Send>(future: T) -> T {
        future
    }
    let verdict = is_send(host.judge("git push")).await.verdict;
    assert_eq!(verdict.decision, Decision::Deny);
    assert!(verdict.reason.contains("outage (the request timed out after 45000 ms)"), "{}", verdict.reason);
}
