//! A call's way through the waterfall, and the ruling in the terms of each agent.

use std::path::{Path, PathBuf};

use automode::Automode;
use guard_core::excerpt;
use host_adapter::hooks::{Answer, ToolUse, starts_planning};
use host_adapter::{Call, Decision, Place, Request, Verdict};

use super::events::{Hook, has_reviewer};
use super::state::{self, Human, Recent};
use crate::agent::Agent;
use crate::input::Lines;

/// How much of a held call `allow-once` shows.
const HELD_CHARS: usize = 4000;
const NAME_CHARS: usize = 200;

impl Hook<'_> {
    /// `PreToolUse`.
    pub(super) fn before(&mut self, tool: &ToolUse) -> Answer {
        let (workspace, cwd) = self.place();
        let (call, session) = (tool.call(), &mut self.session);
        let automode = match self.waterfall.screen(&call) {
            Ok(automode) => automode,
            Err(verdict) => return Answer::Deny(reason(&verdict)),
        };
        let request = Request {
            session_id: &self.event.session_id,
            call_id: &tool.id,
            has_reviewer: has_reviewer(automode),
            ..Request::new(call, Place { workspace: &workspace, cwd: &cwd })
        };
        let case = automode.assess(&request, &session.store.state.automode);
        let found = case.verdict().clone();
        let key = || state::key(&call, &cwd);
        let recent = |human| Recent { id: tool.id.clone(), key: key(), tool: excerpt(call.tool, NAME_CHARS), human };

        if found.decision == Decision::Review && session.use_approval(tool, &key(), &found.reason) {
            let ruling = session.approved(automode, request);
            if ruling.verdict.decision == Decision::Deny {
                return Answer::Deny(reason(&ruling.verdict));
            }
            session.store.state.remember(recent(Human::Approved));
            return Answer::Silence;
        }

        let ruling = session.decide(automode, case);
        let may_grant = may_grant(automode, self.event.planning, tool);
        let answer = match (ruling.verdict.decision, self.agent) {
            (Decision::Deny, _) => return Answer::Deny(reason(&ruling.verdict)),
            (Decision::Review, Agent::Codex) => {
                let code = session.store.state.hold(key(), held_text(&call), &cwd, &found.reason);
                return Answer::Deny(held(&ruling.verdict, session.save().then_some(&code)));
            }
            (Decision::Review, Agent::ClaudeCode) => Answer::Ask(reason(&ruling.verdict)),
            (Decision::Allow, Agent::ClaudeCode) if may_grant => Answer::Grant(reason(&ruling.verdict)),
            (Decision::Allow | Decision::Pass, _) => Answer::Silence,
        };
        let state = &mut session.store.state;
        match answer {
            Answer::Ask(_) => state.remember(recent(Human::Asked)),
            Answer::Silence if may_grant => state.remember(recent(Human::Uninvolved)),
            _ => {}
        }
        if let Some(prompt) = tool.scheduled_prompt() {
            state.schedule(prompt);
        }
        ruling.begin(&mut state.automode);
        answer
    }

    /// `PermissionRequest`: the agent would prompt the human, whom only `autoApprove` stands in for.
    pub(super) fn permission(&mut self, tool: &ToolUse) -> Answer {
        let (workspace, cwd) = self.place();
        let may_grant = |automode| may_grant(automode, self.event.planning, tool);
        if !self.waterfall.automode.as_ref().is_some_and(may_grant) || self.is_codex_planning() {
            return Answer::Silence;
        }
        let (call, session) = (tool.call(), &mut self.session);
        let automode = match self.waterfall.screen(&call) {
            Ok(automode) => automode,
            Err(verdict) => return Answer::Refuse(reason(&verdict)),
        };
        let key = state::key(&call, &cwd);
        let call_id = match session.store.state.recent(|call| call.key == key) {
            // This is the prompt that we asked for, or a further one about a call that the human has taken over.
            Some(call) if call.human != Human::Uninvolved => return Answer::Silence,
            call => call.map(|call| call.id.clone()).unwrap_or_default(),
        };
        let request = Request {
            session_id: &self.event.session_id,
            call_id: &call_id,
            needs_approval: true,
            has_reviewer: has_reviewer(automode),
            ..Request::new(call, Place { workspace: &workspace, cwd: &cwd })
        };
        let case = automode.assess(&request, &session.store.state.automode);
        let verdict = session.decide(automode, case).verdict;
        match verdict.decision {
            Decision::Allow => Answer::Approve,
            Decision::Deny => Answer::Refuse(reason(&verdict)),
            Decision::Pass | Decision::Review => {
                if let Some(call) = session.store.state.recent(|call| call.key == key) {
                    call.human = Human::Asked;
                }
                Answer::Silence
            }
        }
    }

    /// Reads the whole transcript, so only a call that is about to be granted pays for it.
    fn is_codex_planning(&self) -> bool {
        let transcript = self.event.transcript.as_deref().filter(|path| self.agent == Agent::Codex && path.exists());
        transcript.is_some_and(|path| ends_planning(path).unwrap_or(true))
    }

    /// The workspace and the current directory.
    fn place(&self) -> (PathBuf, PathBuf) {
        let workspace = self.session.store.state.workspace.clone();
        let workspace = workspace.or_else(|| std::env::current_dir().ok()).unwrap_or_default();
        let cwd = self.event.cwd.as_ref().map_or_else(|| workspace.clone(), |cwd| workspace.join(cwd));
        (workspace, cwd)
    }
}

fn may_grant(automode: &Automode, planning: bool, tool: &ToolUse) -> bool {
    automode.config().auto_approve && !planning && !tool.addresses_human()
}

/// Whether the last turn in Codex's transcript is in plan mode.
fn ends_planning(transcript: &Path) -> anyhow::Result<bool> {
    let (mut lines, mut is_planning) = (Lines::open(transcript)?, false);
    while let Some((_, line)) = lines.next()? {
        is_planning = starts_planning(&String::from_utf8_lossy(line)).unwrap_or(is_planning);
    }
    Ok(is_planning)
}

fn reason(verdict: &Verdict) -> String {
    format!("dsh-guard [{}]: {}", verdict.rule, verdict.reason)
}

/// Codex cannot be made to ask, so the question travels through the agent.
fn held(verdict: &Verdict, code: Option<&String>) -> String {
    let way = code.map_or_else(
        || "ask them to run it themselves.".to_owned(),
        |code| {
            format!("ask them to run `dsh-guard allow-once {code}` in their own terminal, then repeat the same call.")
        },
    );
    format!(
        "{}\nThis call needs the user's approval, and did not run. If there is no safer way, {way}",
        reason(verdict)
    )
}

fn held_text(call: &Call<'_>) -> String {
    match call.text("command").filter(|_| call.tool == "bash") {
        Some(command) => excerpt(command, HELD_CHARS),
        None => excerpt(&format!("{} {}", call.tool, call.args), HELD_CHARS),
    }
}
