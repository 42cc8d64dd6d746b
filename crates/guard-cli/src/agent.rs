//! The agents that run dsh-guard as a hook.

use std::env;
use std::fmt;
use std::path::PathBuf;

use automode::Machine;
use clap::ValueEnum;
use serde::Serialize;

/// An agent with hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Agent {
    ClaudeCode,
    Codex,
}

impl Agent {
    pub const ALL: [Self; 2] = [Self::ClaudeCode, Self::Codex];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
        }
    }

    /// Where the agent keeps its user-wide settings.
    pub fn directory(self, machine: &Machine) -> PathBuf {
        let (variable, default) = match self {
            Self::ClaudeCode => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
        };
        path_in(variable).unwrap_or_else(|| machine.home().join(default))
    }

    /// The project, if the agent tells its hooks of one.
    pub fn project(self) -> Option<PathBuf> {
        path_in("CLAUDE_PROJECT_DIR").filter(|_| self == Self::ClaudeCode)
    }

    /// The file that lists its hooks.
    pub fn hooks_file(self, machine: &Machine) -> PathBuf {
        self.directory(machine).join(match self {
            Self::ClaudeCode => "settings.json",
            Self::Codex => "hooks.json",
        })
    }

    /// The events that the guards need.
    pub fn events(self) -> impl Iterator<Item = &'static str> {
        let both =
            ["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PermissionRequest", "PostToolUse"];
        // A command that fails may still have made files, and Claude Code reports it by another event.
        both.into_iter().chain((self == Self::ClaudeCode).then_some("PostToolUseFailure"))
    }
}

fn path_in(variable: &str) -> Option<PathBuf> {
    env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from)
}

impl fmt::Display for Agent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
