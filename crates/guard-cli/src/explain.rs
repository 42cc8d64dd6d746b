//! `dsh-guard explain` and `dsh-guard rules`.

use std::cmp::Reverse;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use automode::{Finding, Ledger, RULES, Rule, Step};
use guard_core::redact;
use host_adapter::{Call, Decision, Guards, Place, Verdict, read_json};
use serde::Serialize;
use serde_json::json;

use crate::config::{ConfigFile, Workspace};
use crate::output::{BOLD, DIM, Output, safe, style_of};

#[derive(clap::Args)]
pub struct Args {
    /// A shell command, quoted. It is never run
    command: String,
    /// Explain a call to this tool instead; COMMAND is then its arguments, as JSON
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    #[command(flatten)]
    workspace: Workspace,
    #[command(flatten)]
    config: ConfigFile,
}

#[derive(clap::Args)]
pub struct RulesArgs {
    /// Only the rules whose id starts with this
    prefix: Option<String>,
}

#[derive(Serialize)]
struct Explanation {
    #[serde(flatten)]
    verdict: Verdict,
    alternative: Option<&'static str>,
    steps: Vec<Step>,
    findings: Vec<Finding>,
}

pub fn run(args: &Args, output: &Output) -> Result<ExitCode> {
    let waterfall = args.config.waterfall(Guards::ALL)?;
    let workspace = args.workspace.path()?;
    let arguments = match args.tool {
        Some(_) => read_json(args.command.as_bytes()).context("cannot read the tool's arguments")?,
        None => json!({ "command": args.command }),
    };
    let (call, place) = (Call::new(args.tool.as_deref().unwrap_or("bash"), &arguments), Place::at(&workspace));
    let verdict = waterfall.check(&call, place);
    // The steps of a call that an earlier guard stopped could show a canary.
    let automode = waterfall.automode.as_ref().filter(|_| verdict.guard == "automode");
    let assessment = automode.map(|automode| automode.policy().assess(&call, place, &Ledger::default()));
    let (steps, mut findings) = assessment.map(|found| (found.steps(), found.findings)).unwrap_or_default();
    // The policy redacts everything else.
    for command in findings.iter_mut().filter_map(|finding| finding.command.as_mut()) {
        *command = redact(command).into_owned();
    }
    let is_deciding = |finding: &Finding| finding.rule.id == verdict.rule;
    findings.sort_by_key(|finding| (!is_deciding(finding), Reverse(finding.rule.decision), finding.rule.id));
    let alternative = findings.first().filter(|first| is_deciding(first)).map(|first| first.rule.alternative);
    let explanation = Explanation { verdict, alternative, steps, findings };
    output.show(&explanation, |out| describe(&explanation, out))?;
    Ok(ExitCode::SUCCESS)
}

fn describe(explanation: &Explanation, out: &mut dyn Write) -> io::Result<()> {
    let Explanation { verdict, alternative, steps, findings } = explanation;
    for step in steps {
        writeln!(out, "{BOLD}+ {}{BOLD:#}", step.command)?;
        step.effects.iter().try_for_each(|effect| writeln!(out, "    {effect}"))?;
    }
    if !steps.is_empty() {
        writeln!(out)?;
    }
    if alternative.is_none() {
        heading(verdict.decision, verdict.rule, out)?;
        return verdict.reason.lines().try_for_each(|line| writeln!(out, "    {}", safe(line)));
    }
    findings.chunk_by(|one, next| one.rule.id == next.rule.id).try_for_each(|of_rule| objections(of_rule, out))
}

fn heading(decision: Decision, rule: &str, out: &mut dyn Write) -> io::Result<()> {
    let style = style_of(decision);
    writeln!(out, "{style}{decision}{style:#} by {BOLD}{rule}{BOLD:#}")
}

/// All that one rule found.
fn objections(findings: &[Finding], out: &mut dyn Write) -> io::Result<()> {
    let Some(Finding { rule, .. }) = findings.first() else { return Ok(()) };
    heading(rule.decision, rule.id, out)?;
    writeln!(out, "    {}:", rule.summary.trim_end_matches('.'))?;
    findings.iter().try_for_each(|finding| writeln!(out, "      {}", finding.detail))?;
    writeln!(out, "    {BOLD}Safer:{BOLD:#} {}", rule.alternative)
}

pub fn rules(args: &RulesArgs, output: &Output) -> Result<ExitCode> {
    let prefix = args.prefix.as_deref().unwrap_or_default();
    let rules: Vec<_> = RULES.iter().filter(|rule| rule.id.starts_with(prefix)).collect();
    ensure!(args.prefix.is_none() || !rules.is_empty(), "no rule's id starts with {prefix:?}");
    output.show(&rules, |out| {
        rules.iter().try_for_each(|Rule { id, decision, summary, alternative }| {
            let style = style_of(*decision);
            writeln!(out, "{style}{decision:6}{style:#}  {BOLD}{id}{BOLD:#}")?;
            writeln!(out, "        {summary}\n        {DIM}Safer: {alternative}{DIM:#}")
        })
    })?;
    Ok(ExitCode::SUCCESS)
}
