//! What each event does to the session.

use std::env;

use anyhow::{Context, Result};
use automode::Automode;
use canary::CanaryGuard;
use host_adapter::hooks::{Answer, Event, Kind, Reply};
use host_adapter::{HumanAnswer, Machine, Said, Waterfall};

use super::notes;
use super::session::OpenSession;
use super::state::Human;
use super::store::{self, Damage};
use crate::agent::Agent;
use crate::config::{AUTOMODE_ALONE, ConfigFile};
use crate::output::shown;

/// One event, with its session locked.
pub struct Hook<'a> {
    pub(super) agent: Agent,
    pub(super) event: &'a Event,
    pub(super) waterfall: Waterfall,
    pub(super) session: OpenSession,
    machine: Machine,
}

impl<'a> Hook<'a> {
    pub fn new(agent: Agent, file: &ConfigFile, event: &'a Event) -> Result<Self> {
        let machine = Machine::current();
        let mut config = file.read(&machine)?;
        if let Some(project) = agent.project() {
            let notes = notes::directories(&agent.directory(&machine), &project);
            config.auto_mode.allow_paths.extend(notes.map(|directory| directory.to_string_lossy().into_owned()));
        }
        let options = config.canary.clone().with_env().context("DSH_CANARY is not valid")?;
        let incident_log = options.incident_log.unwrap_or_else(|| machine.state_dir().join("canary.jsonl"));
        let machine = machine.protecting(std::path::absolute(&incident_log)?);
        // Hooks carry no schemas, and the canary is the session's own.
        let mut waterfall = file.build(config, AUTOMODE_ALONE, &machine)?;

        let session = OpenSession::open(store::path(&machine, agent, &event.session_id));
        let canary = match options.canary {
            Some(fixed) => CanaryGuard::with_earlier(fixed, std::slice::from_ref(&session.store.canary)),
            None => CanaryGuard::new(session.store.canary.clone()),
        };
        waterfall.canary = Some(canary.with_log(incident_log));
        Ok(Self { agent, event, waterfall, session, machine })
    }

    pub fn answer(mut self) -> Reply {
        let lost_canary = self.report_damage();
        self.find_workspace();
        let answer = match (&self.event.kind, lost_canary) {
            (Kind::BeforeTool(_), Some(cause)) => Answer::Deny(format!(
                "dsh-guard denied this call, because it could not be checked for leaks. {cause} Try it again, and \
                 tell the user if this happens twice."
            )),
            (Kind::BeforeTool(tool), None) => self.before(tool),
            (Kind::Permission(tool), None) => self.permission(tool),
            (Kind::SessionStart { .. }, _) => {
                store::expire(&self.machine, &self.session.path);
                self.plant("SessionStart")
            }
            (Kind::SubagentStart, _) => self.notice("SubagentStart"),
            (Kind::Prompt(text), _) => self.prompt(text),
            (Kind::AfterTool { id, answers }, _) => self.after(id, answers),
            (Kind::Permission(_) | Kind::Other, _) => Answer::Silence,
        };
        self.session.save();
        Reply { answer, warnings: self.session.warnings }
    }

    /// Warns of a damaged file, and returns the warning if the damage took the canary.
    fn report_damage(&mut self) -> Option<String> {
        let (damage, path) = (self.session.store.damage.take()?, shown(&self.session.path));
        let warning = match &damage {
            Damage::State => format!("The session's state in {path} was corrupt, and has been reset."),
            Damage::Canary => format!("The session's state in {path} was corrupt, and its canary is lost."),
            Damage::Unreadable(error) => format!("The session's state in {path} cannot be read: {error}."),
        };
        self.session.warn(&warning);
        (!matches!(damage, Damage::State)).then_some(warning)
    }

    /// Settles the workspace from a source that the agent cannot steer with `cd` or `workdir`.
    fn find_workspace(&mut self) {
        let store = &mut self.session.store;
        let found = match (self.agent, &self.event.kind, self.agent.project()) {
            (_, _, Some(project)) => Some(project),
            (_, Kind::SessionStart { compacted: false }, _) | (Agent::Codex, Kind::Prompt(_), _) => {
                self.event.cwd.clone()
            }
            _ if store.state.workspace.is_some() => None,
            // With no state to remember it, there is only this: Codex starts its hooks in the workspace.
            (Agent::Codex, _, _) if !store.is_writable() => env::current_dir().ok(),
            _ => self.event.cwd.clone(),
        };
        store.state.workspace = found.or(store.state.workspace.take());
    }

    fn plant(&mut self, event: &'static str) -> Answer {
        let answer = self.notice(event);
        self.session.store.state.planted = answer != Answer::Silence;
        answer
    }

    /// Shows the model the canary, unless later hooks could not know it.
    fn notice(&mut self, event: &'static str) -> Answer {
        match &self.waterfall.canary {
            Some(guard) if self.session.save() => Answer::Context(event, guard.canary().notice()),
            _ => Answer::Silence,
        }
    }

    fn prompt(&mut self, text: &str) -> Answer {
        if !self.session.store.state.was_scheduled(text) {
            self.hear(Said::Message(text));
        }
        // The hooks were installed in mid-session, or the state was lost.
        if self.session.store.state.planted { Answer::Silence } else { self.plant("UserPromptSubmit") }
    }

    /// Only a classifier reads the user's words, so without one they are not stored.
    fn hear(&mut self, said: Said<'_>) {
        if let Some(automode) = self.waterfall.automode.as_ref().filter(|automode| has_reviewer(automode)) {
            automode.hear(said, &mut self.session.store.state.automode);
        }
    }

    fn after(&mut self, id: &str, answers: &[(String, String)]) -> Answer {
        answers.iter().for_each(|(question, answer)| self.hear(Said::Answer { question, answer }));
        let state = &mut self.session.store.state;
        state.automode.finish(id);
        if let (Some(call), Some(automode)) = (state.retire(id), &self.waterfall.automode)
            && call.human == Human::Asked
        {
            let ids = (self.event.session_id.as_str(), id, call.tool.as_str());
            let warning = automode.human_answered(HumanAnswer::Allowed, ids, &mut state.automode);
            warning.iter().for_each(|warning| self.session.warn(warning));
        }
        Answer::Silence
    }
}

pub(super) fn has_reviewer(automode: &Automode) -> bool {
    !automode.config().classifier.base_url.is_empty()
}
