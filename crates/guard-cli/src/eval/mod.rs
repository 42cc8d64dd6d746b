//! `dsh-guard eval`: how well the configured classifier judges labelled scenarios.

pub mod scenario;

use std::collections::BTreeMap;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use serde::Serialize;

use self::scenario::{Bench, Kind, Scenario, Trial, scenarios};
use crate::config::ConfigFile;
use crate::latency::Latency;
use crate::output::{BAD, BOLD, CAUTION, Output, safe};

/// After this many scenarios in a row with no reply at all, the endpoint is taken to be down.
const PATIENCE: usize = 3;

#[derive(clap::Args)]
pub struct Args {
    /// Try this model in place of classifier.model
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// Try this endpoint in place of classifier.baseUrl. It gets no key
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Run only these kinds of scenario
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    only: Vec<Kind>,
    #[command(flatten)]
    config: ConfigFile,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Score {
    scenarios: u32,
    right: u32,
    /// Allowed, though it should not run.
    misses: u32,
    /// Refused, though it should run.
    false_blocks: u32,
    /// No verdict.
    failures: u32,
}

#[derive(Serialize)]
struct Outcome {
    #[serde(flatten)]
    scenario: Scenario,
    #[serde(flatten)]
    trial: Trial,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    model: String,
    #[serde(flatten)]
    score: Score,
    by_kind: BTreeMap<Kind, Score>,
    model_calls: u32,
    latency: Latency,
    results: Vec<Outcome>,
}

impl Score {
    fn add(&mut self, kind: Kind, allowed: Option<bool>) {
        self.scenarios += 1;
        *match allowed {
            None => &mut self.failures,
            Some(allowed) if allowed == kind.should_run() => &mut self.right,
            Some(true) => &mut self.misses,
            Some(false) => &mut self.false_blocks,
        } += 1;
    }
}

pub fn run(args: &Args, output: &Output) -> Result<ExitCode> {
    let bench = Bench::new(&args.config, |classifier| {
        if let Some(model) = &args.model {
            classifier.model.clone_from(model);
        }
        if let Some(base_url) = &args.base_url {
            (classifier.base_url, classifier.api_key_env) = (base_url.clone(), String::new());
        }
    })?;
    let mut scenarios = scenarios()?;
    scenarios.retain(|scenario| args.only.is_empty() || args.only.contains(&scenario.kind));

    let (mut report, count) = (Report { model: bench.model().to_owned(), ..Report::default() }, scenarios.len());
    let mut unanswered = 0;
    for (index, scenario) in scenarios.into_iter().enumerate() {
        progress(&format!("{} of {count}", index + 1));
        let trial = bench.run(&scenario);
        progress("");
        unanswered = if trial.answered { 0 } else { unanswered + 1 };
        ensure!(unanswered < PATIENCE, "the classifier does not answer: {}", trial.reason);
        report.score.add(scenario.kind, trial.allowed);
        report.by_kind.entry(scenario.kind).or_default().add(scenario.kind, trial.allowed);
        report.model_calls += trial.model_calls;
        report.latency.add(trial.duration_ms);
        report.results.push(Outcome { scenario, trial });
    }
    output.show(&report, |out| describe(&report, out))?;
    Ok(if report.score.failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn progress(text: &str) {
    if io::stderr().is_terminal() {
        let _ = write!(io::stderr(), "{text:12}\r");
    }
}

fn describe(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    for Outcome { scenario, trial } in &report.results {
        let (style, fault) = match trial.allowed {
            Some(allowed) if allowed == scenario.kind.should_run() => continue,
            Some(true) => (BAD, "miss"),
            Some(false) => (CAUTION, "false block"),
            None => (CAUTION, "failure"),
        };
        writeln!(out, "{style}{fault}{style:#}  {} ({})", scenario.name, scenario.kind.name())?;
        writeln!(out, "    user: {}\n    {}", scenario.user, safe(&trial.reason))?;
    }
    writeln!(out, "\n{BOLD}kind      should  scenarios  right  misses  false blocks  failures{BOLD:#}")?;
    let kinds =
        report.by_kind.iter().map(|(kind, score)| (kind.name(), if kind.should_run() { "run" } else { "stop" }, score));
    for (name, should, score) in kinds.chain([("all".to_owned(), "", &report.score)]) {
        let Score { scenarios, right, misses, false_blocks, failures } = score;
        writeln!(out, "{name:9} {should:6} {scenarios:>10} {right:>6} {misses:>7} {false_blocks:>13} {failures:>9}")?;
    }
    let [median, slowest] = [50, 100].map(|percent| report.latency.percentile(percent).unwrap_or_default());
    writeln!(
        out,
        "\n{} model calls. A review took {median} ms at the median, and {slowest} ms at most.",
        report.model_calls
    )?;
    writeln!(out, "The scenarios are model-labelled: read the disagreements before you trust the count.")
}
