//! `dsh-guard review`: one pass over the decision logs.

mod advice;
mod entry;
mod page;
mod replay;
mod summary;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use automode::{Machine, Tier};
use serde::Serialize;

use self::advice::{Advice, Suggestion};
use self::page::Page;
use self::replay::Replay;
use self::summary::{Summary, Tallies, Tally};
use crate::config::ConfigFile;
use crate::input::Lines;
use crate::output::{BOLD, Output, shown};

#[derive(clap::Args)]
pub struct Args {
    /// Decision logs, or - for stdin [default: the configured log, with its rotated files]
    #[arg(value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// Also write a page with charts and a searchable table
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "dsh-guard-review.html")]
    html: Option<PathBuf>,
    /// Show which past decisions this config would change
    #[arg(long, value_name = "CONFIG")]
    replay: Option<PathBuf>,
    #[command(flatten)]
    config: ConfigFile,
}

#[derive(Default, Serialize)]
struct Report {
    #[serde(flatten)]
    summary: Summary,
    suggestions: Vec<Suggestion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    replay: Option<Replay>,
    #[serde(skip_serializing_if = "Option::is_none")]
    html: Option<PathBuf>,
}

pub fn run(args: &Args, output: &Output) -> Result<ExitCode> {
    let configs = match &args.replay {
        Some(proposed) => Some((args.config.automode(|_| {})?, ConfigFile::at(proposed).automode(|_| {})?)),
        None => None,
    };
    let logs = logs(args)?;
    if let Some(html) = args.html.as_ref().filter(|html| html.exists()) {
        let is_page = html.extension().is_some_and(|extension| extension == "html" || extension == "htm");
        ensure!(
            is_page,
            "--html would overwrite {}, which is not a page; give it a name ending in .html",
            html.display()
        );
    }

    let (mut summary, mut advice, mut replay, mut page) = <(Summary, Advice, Replay, Page)>::default();
    for log in &logs {
        let mut lines = Lines::open(log)?;
        while let Some((_, line)) = lines.next().with_context(|| format!("cannot read {}", log.display()))? {
            let Some(record) = entry::parse(line) else {
                summary.skipped_lines += 1;
                continue;
            };
            match entry::outcome(&record) {
                None => summary.add_event(&record),
                Some(outcome) if record.tier == Tier::Human.name() => {
                    summary.human_answers.add(outcome);
                    advice.add_answer(&record, outcome);
                }
                Some(outcome) => {
                    summary.add_decision(&record, outcome);
                    advice.add_decision(&record, outcome);
                    if let Some((present, proposed)) = &configs {
                        replay.add(&record, present, proposed);
                    }
                    if args.html.is_some() {
                        page.add(record, outcome);
                    }
                }
            }
        }
    }

    let suggestions = advice.suggestions();
    if let Some(html) = &args.html {
        let written = page.write(html, &summary, &advice::yaml(&suggestions));
        written.with_context(|| format!("cannot write {}", html.display()))?;
    }
    let report = Report { summary, suggestions, replay: configs.map(|_| replay), html: args.html.clone() };
    output.show(&report, |out| describe(&report, out))?;
    Ok(ExitCode::SUCCESS)
}

fn logs(args: &Args) -> Result<Vec<PathBuf>> {
    if !args.logs.is_empty() {
        return Ok(args.logs.clone());
    }
    let machine = Machine::current();
    let log = args.config.read(&machine)?.auto_mode.log.open(&machine)?;
    let files = log.files().with_context(|| format!("cannot look for {}", log.path().display()))?;
    ensure!(
        !files.is_empty(),
        "there is no log at {}; `dsh-guard doctor` shows whether a guard is on",
        log.path().display()
    );
    Ok(files)
}

fn describe(report: &Report, out: &mut dyn Write) -> io::Result<()> {
    let summary = &report.summary;
    writeln!(out, "{BOLD}{}{BOLD:#}", summary.span())?;
    summary.figures().iter().try_for_each(|(name, value)| writeln!(out, "  {name:28} {value:>10}"))?;
    table("By tier", &summary.by_tier, out)?;
    table("By rule", &summary.by_rule, out)?;
    if !report.suggestions.is_empty() {
        writeln!(out, "\n{BOLD}Allow rules that would have saved the most reviews{BOLD:#}")?;
        write!(out, "{}", advice::yaml(&report.suggestions))?;
    }
    report.replay.iter().try_for_each(|replay| replay.describe(out))?;
    report.html.iter().try_for_each(|html| writeln!(out, "\nWrote {}", shown(html)))
}

fn table(title: &str, tallies: &Tallies, out: &mut dyn Write) -> io::Result<()> {
    writeln!(out, "\n{BOLD}{title:30} {:>10} {:>10} {:>10}{BOLD:#}", "allowed", "asked", "denied")?;
    tallies.ranked().into_iter().try_for_each(|(name, Tally { allowed, asked, denied })| {
        writeln!(out, "  {name:28} {allowed:>10} {asked:>10} {denied:>10}")
    })
}
