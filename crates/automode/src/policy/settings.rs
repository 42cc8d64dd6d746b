//! The user's options for the rules, checked once.

use super::Machine;
use super::disk::Style;
use super::patterns::{AllowList, DenyPattern};
use super::rules::{self, RULES, Rule};
use crate::config::{Config, DEFAULTS};

const READ_ONLY_TOOLS: [&str; 6] = ["read", "read_image", "glob", "grep", "list", "search"];

/// An option that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{option}: {value:?} {problem}")]
pub struct PolicyError {
    option: &'static str,
    value: String,
    problem: String,
}

#[derive(Debug)]
pub(super) struct Settings {
    pub deny: Vec<DenyPattern>,
    pub allow: AllowList,
    pub read_only_tools: Vec<String>,
    /// Absolute, or relative to the workspace.
    pub allow_paths: Vec<String>,
    pub edits_workspace: bool,
    disabled: Vec<&'static str>,
}

/// Checks each of the user's own entries. The built-in rules are not patterns, so `$defaults` adds none.
fn checked<T>(
    option: &'static str,
    list: &[String],
    check: impl Fn(&str) -> Result<T, String>,
) -> Result<Vec<T>, PolicyError> {
    let check = |value: &String| {
        let checked = if value.trim().is_empty() { Err("is empty".to_owned()) } else { check(value) };
        checked.map_err(|problem| PolicyError { option, value: value.clone(), problem })
    };
    list.iter().filter(|value| *value != DEFAULTS).map(check).collect()
}

impl Settings {
    pub fn new(config: &Config, machine: &Machine) -> Result<Self, PolicyError> {
        let mut read_only_tools = checked("readOnlyTools", &config.read_only_tools, |tool| Ok(tool.to_owned()))?;
        if config.read_only_tools.iter().any(|tool| tool == DEFAULTS) {
            read_only_tools.extend(READ_ONLY_TOOLS.map(String::from));
        }
        let path = |path: &str| match path.trim_end_matches("/**").trim_end_matches("/*") {
            path if path.contains(['*', '?']) => Err("is a pattern, and must be a directory".to_owned()),
            path => Ok(Style::NATIVE.spell(&machine.expand_tilde(path))),
        };
        let rule = |id: &str| match RULES.iter().find(|rule| rule.id == id) {
            Some(rule) if [rules::LIMIT.id, rules::ERROR.id].contains(&rule.id) => {
                Err("cannot be turned off".to_owned())
            }
            Some(rule) => Ok(rule.id),
            None => Err("is not a rule; `dsh-guard rules` lists them".to_owned()),
        };
        Ok(Self {
            deny: checked("deny", &config.deny, DenyPattern::new)?,
            allow: AllowList::new(checked("allow", &config.allow, AllowList::glob)?),
            read_only_tools,
            allow_paths: checked("allowPaths", &config.allow_paths, path)?,
            edits_workspace: config.allow_inside_working_directory,
            disabled: checked("disabledRules", &config.disabled_rules, rule)?,
        })
    }

    pub fn is_on(&self, rule: &Rule) -> bool {
        !self.disabled.contains(&rule.id)
    }
}
