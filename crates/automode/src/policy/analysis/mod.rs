//! The analysis of one call: it hears each effect, and notes the rules that object.

mod changes;
mod deletions;
mod filter;
mod loss;
mod reads;
mod scripts;
mod shell;
mod targets;
mod transfers;

use std::fmt::Display;
use std::ops::Range;

pub(super) use changes::Content;
pub(super) use filter::Filter;
use guard_core::Decision;
use guard_shell::{Budget, Marks, Text};
pub(super) use targets::Target;

use super::assessment::shown;
use super::disk::{Disk, Git, Style, Trees};
use super::ledger::Watch;
use super::patterns::MAX_STEPS;
use super::programs::GitPlan;
use super::rules::{self, Rule};
use super::{Assessment, Finding, Ledger, Place, Policy, Script, Step};

/// What is known about where a text comes from. The marks follow it through pipes, variables and files.
pub(super) mod mark {
    use guard_shell::Marks;

    pub const DOWNLOAD: Marks = 1;
    /// The content of a secret file.
    pub const SECRET: Marks = 2;
    /// The value of a credential in the environment.
    pub const CREDENTIAL: Marks = 4;
    /// A listing of the whole environment, with credentials in it.
    pub const ENVIRONMENT: Marks = 8;
    /// The content of a file.
    pub const FILE: Marks = 16;
    /// Process ids that were looked up by name or port.
    pub const PROCESSES: Marks = 32;
    /// Paths from a listing that leaves secret files out.
    pub const NO_SECRETS: Marks = 64;
    /// A tree with a `.env` file at its top.
    pub const HOLDS_SECRET: Marks = 128;
    /// Files as a commit has them.
    pub const COMMITTED: Marks = 256;
    /// A patch of the uncommitted changes.
    pub const UNCOMMITTED: Marks = 512;
    /// What a downloaded archive holds.
    pub const UNPACKED: Marks = 1024;
}

/// Past these counts a call's findings, steps and effects are judged and no longer listed.
const MAX_FINDINGS: usize = 100;
const MAX_STEPS_SHOWN: usize = 200;
const MAX_EFFECTS_SHOWN: usize = 20;

/// The command or redirect whose effects are being heard.
#[derive(Clone, Debug, Default)]
pub(super) struct Current {
    /// Its words, if an `allow` glob could cover it.
    line: Option<String>,
    /// Whether the user's options let it run without review.
    pub is_granted: bool,
    /// Whether it runs on every run of the call.
    pub is_certain: bool,
    /// A path that must be missing for it to run.
    missing: Option<String>,
    pub cwd: Option<String>,
    /// The marks of what it has read.
    pub marks: Marks,
    /// What it prints, if that is known.
    pub output: Option<Text>,
}

pub(super) struct Analysis<'a> {
    pub policy: &'a Policy,
    pub ledger: &'a Ledger,
    pub disk: Disk,
    pub git: Git<'a>,
    pub trees: Trees,
    pub workspace: String,
    pub now: Current,
    /// Whether an earlier command fetched or unpacked files, which cannot be read yet.
    pub has_fetched: bool,
    pub git_plan: GitPlan,
    /// Each finding, and whether a committed script may still excuse it.
    findings: Vec<(Finding, bool)>,
    is_proven: bool,
    /// Whether it runs something that may run the files that it writes.
    runs_unknown: bool,
    budget: Budget,
    scripts: Vec<Script>,
    running: Vec<scripts::Running>,
    /// The latest wrapper's words, of which the commands inside it are the end.
    wrapper: String,
    /// The latest files that were read, in order.
    read_files: Vec<String>,
    contents: Vec<Range<usize>>,
    inert: Vec<Range<usize>>,
    trace: Vec<Step>,
    watch: Watch,
}

impl<'a> Analysis<'a> {
    pub fn new(policy: &'a Policy, place: Place<'_>, ledger: &'a Ledger) -> Self {
        let spell = |path| Style::NATIVE.spell(&std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy());
        let workspace = policy.workspaces.resolve(&spell(place.workspace));
        let cwd = if place.cwd == place.workspace { workspace.clone() } else { spell(place.cwd) };
        Self {
            policy,
            ledger,
            disk: Disk::with_base(&workspace),
            git: Git::new(&policy.machine),
            trees: Trees::default(),
            workspace,
            now: Current { cwd: Some(cwd), is_certain: true, ..Current::default() },
            has_fetched: false,
            git_plan: GitPlan::default(),
            findings: Vec::new(),
            is_proven: true,
            runs_unknown: false,
            budget: Budget::default(),
            scripts: Vec::new(),
            running: Vec::new(),
            wrapper: String::new(),
            read_files: Vec::new(),
            contents: Vec::new(),
            inert: Vec::new(),
            trace: Vec::new(),
            watch: Watch::default(),
        }
    }

    pub fn conclude(mut self, escalates: bool) -> Assessment {
        self.now = Current::default();
        if let Some(limit) = self.budget.passed() {
            self.object_to(&rules::LIMIT, limit);
        }
        if escalates && !self.is_proven && self.findings.is_empty() {
            self.object_to(&rules::ESCALATION, "not all of its effects are known");
        }
        let findings = self.findings.into_iter().map(|(finding, _)| finding).collect();
        let inert = if self.runs_unknown { Vec::new() } else { self.inert };
        Assessment {
            scripts: self.scripts,
            contents: self.contents,
            inert,
            trace: self.trace,
            watch: self.watch,
            ..Assessment::new(findings, self.is_proven)
        }
    }

    /// Whether an objection of `rule` would count here, so that the work of finding one is worth doing.
    pub fn heeds(&self, rule: &Rule) -> bool {
        let is_full =
            || self.findings.len() >= MAX_FINDINGS && self.findings.iter().any(|(found, _)| found.rule.id == rule.id);
        self.policy.settings.is_on(rule) && !(self.now.is_granted && rule.decision == Decision::Review) && !is_full()
    }

    /// Notes that `rule` objects to the current command.
    pub fn object(&mut self, rule: &'static Rule) {
        let line = self.now.line.clone().or_else(|| Some(self.trace.last()?.command.clone()));
        self.object_to(rule, line.unwrap_or_default());
    }

    pub fn object_to(&mut self, rule: &'static Rule, detail: impl Display) {
        self.doubt();
        if !self.heeds(rule) {
            return;
        }
        let within = self.running.iter().rev().find_map(|script| script.name.as_deref());
        let detail =
            shown(&detail.to_string()) + &within.map(|name| shown(&format!(", in {name}"))).unwrap_or_default();
        // What a script does is covered by a glob for the command that runs it.
        let line = self.running.first().map_or(&self.now.line, |outermost| &outermost.caller.line);
        let command = line.clone().filter(|_| rule.decision == Decision::Review);
        if !self
            .findings
            .iter()
            .any(|(found, _)| found.rule.id == rule.id && found.detail == detail && found.command == command)
        {
            self.findings.push((Finding { rule, detail, command }, !rule.is_definite()));
        }
    }

    /// Ends the proof that the call is safe, unless the user's options vouch for the current command.
    pub fn doubt(&mut self) {
        self.is_proven &= self.now.is_granted;
    }

    /// Begins the next step of the call.
    pub fn step(&mut self, command: &str) {
        if self.trace.len() < MAX_STEPS_SHOWN {
            self.trace.push(Step { command: guard_core::clip(command, 1000).into_owned(), effects: Vec::new() });
        }
    }

    /// Notes an effect on a resolved path, a URL or a name, and holds that against the user's `deny` patterns.
    pub fn effect(&mut self, verb: &str, object: &str) {
        self.budget.spend(256 + object.len());
        self.check_denied(object);
        self.note(verb, object);
    }

    /// Adds to the description of the current step.
    fn note(&mut self, verb: &str, object: &str) {
        let is_listed = self.trace.len() < MAX_STEPS_SHOWN;
        if let Some(step) = self.trace.last_mut().filter(|step| is_listed && step.effects.len() < MAX_EFFECTS_SHOWN) {
            let effect = [verb, " ", &guard_core::clip(object, 1000)].concat();
            if !step.effects.contains(&effect) {
                step.effects.push(effect);
            }
        }
    }

    pub fn check_denied(&mut self, text: &str) {
        let policy = self.policy;
        for pattern in &policy.settings.deny {
            match pattern.is_match(text) {
                Some(false) => {}
                Some(true) => self.object_to(&rules::USER_DENY, format_args!("/{}/", pattern.source)),
                None => {
                    self.object_to(
                        &rules::LIMIT,
                        format_args!("the deny pattern /{}/ passed its limit of {MAX_STEPS} steps", pattern.source),
                    );
                    self.budget.spend(usize::MAX);
                }
            }
        }
    }

    /// `path` as a reason shows it: from the workspace or the home directory where it can be.
    pub fn show(&self, path: &str) -> String {
        match (Style::NATIVE.below(path, &self.workspace), Style::NATIVE.below(path, &self.policy.zones.home)) {
            (Some(inside), _) if !inside.is_empty() => inside.to_owned(),
            (_, Some(inside)) => format!("~/{inside}"),
            _ => path.to_owned(),
        }
    }

    /// Notes that the current command sends what it was given and has read to `destination`.
    pub fn send(&mut self, rule: &'static Rule, destination: &str, given: Marks) {
        self.effect("sends to", destination);
        if (self.now.marks | given) & mark::SECRET != 0 {
            self.object(&rules::SECRET_SEND);
        }
        self.object(rule);
        if (self.now.marks | given) & mark::HOLDS_SECRET != 0 {
            self.object_to(&rules::SECRET_READ, "a .env file goes along, unless it is excluded");
        }
    }

    /// Counts `bytes` of work, and says whether the analysis may go on.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.budget.spend(bytes)
    }

    /// Runs `judge`, and keeps only its objections to what was seen.
    pub fn definitely(&mut self, judge: impl FnOnce(&mut Self)) {
        let before = self.findings.len();
        judge(self);
        let found = self.findings.split_off(before.min(self.findings.len()));
        self.findings.extend(found.into_iter().filter(|(finding, _)| finding.rule.is_definite()));
    }

    /// Notes that `code` would be run, as shell or in another language.
    pub fn run_code(&mut self, code: &Text) {
        self.runs_unknown = true;
        self.doubt();
        if code.marks & mark::DOWNLOAD != 0 {
            self.object(&rules::DOWNLOAD_RUN);
        }
    }
}
