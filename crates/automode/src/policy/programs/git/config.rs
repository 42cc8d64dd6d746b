//! git's settings, many of which are commands.

use guard_shell::{Text, listed};

use super::Use;
use crate::policy::analysis::Analysis;
use crate::policy::rules;

const COMMAND_VARIABLES: [&str; 8] = [
    "GIT_SSH_COMMAND",
    "GIT_SSH",
    "GIT_EDITOR",
    "GIT_SEQUENCE_EDITOR",
    "GIT_PAGER",
    "GIT_EXTERNAL_DIFF",
    "GIT_ASKPASS",
    "PAGER",
];

fn is_command(key: &str) -> bool {
    const ENDS: &str = "pager editor sshcommand fsmonitor askpass external helper cmd command textconv clean smudge process program \
        driver uploadpack receivepack gitproxy";
    key.starts_with("pager.") || listed(ENDS, key.rsplit('.').next().unwrap_or(key))
}

/// Whether the setting `key` can neither run anything nor send a push elsewhere.
fn is_plain(key: &str) -> bool {
    const SECTIONS: &str =
        "user color advice pull rebase fetch init status log branch rerere commit tag i18n blame column";
    const KEYS: &str = "core.autocrlf core.eol core.filemode core.ignorecase core.quotepath core.safecrlf core.longpaths core.whitespace \
        core.sparsecheckout push.default push.autosetupremote merge.conflictstyle merge.ff diff.algorithm diff.renames http.postbuffer";
    listed(KEYS, key) || listed(SECTIONS, key.split('.').next().unwrap_or(key)) && !is_command(key)
}

/// Judges the settings that `-c` and the environment give to one command, and returns them.
pub(super) fn overrides(analysis: &mut Analysis<'_>, given: &Use<'_>) -> Vec<(String, Text)> {
    let scope = given.command.scope;
    let variable = |name: &str| scope.variable(name).cloned().unwrap_or_else(Text::unknown);
    let split = |setting: &Text| {
        setting.value.split_once('=').map(|(key, value)| (key.to_ascii_lowercase(), setting.with_value(value)))
    };
    let named = given.values("config-env").filter_map(split).map(|(key, name)| (key, variable(&name.value)));
    let numbered = scope.variables().filter_map(|(name, _)| name.strip_prefix("GIT_CONFIG_KEY_"));
    let numbered = numbered.map(|at| {
        (
            variable(&format!("GIT_CONFIG_KEY_{at}")).value.to_ascii_lowercase(),
            variable(&format!("GIT_CONFIG_VALUE_{at}")),
        )
    });
    let settings: Vec<_> = numbered.chain(given.values("c config").filter_map(split)).chain(named).collect();
    if given.has("c config config-env") {
        analysis.doubt();
    }
    if scope.variable("GIT_CONFIG_PARAMETERS").is_some() || settings.iter().any(|(key, _)| key.contains(Text::HOLE)) {
        analysis.object(&rules::PROGRAM);
    }
    let commands = settings.iter().filter(|(key, _)| is_command(key)).map(|(_, value)| value);
    for code in commands.chain(COMMAND_VARIABLES.into_iter().filter_map(|name| scope.variable(name))) {
        // A pager that is itself git would be followed for ever.
        if !code.value.is_empty() && code.value != "cat" && analysis.git_plan.aliases == 0 {
            analysis.git_plan.aliases += 1;
            analysis.nested(Some(given.command), &code.with_value(code.value.trim_start_matches('!')));
            analysis.git_plan.aliases -= 1;
        }
    }
    settings
}

/// `git config`.
pub(super) fn config(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let operands = given.after("set|unset").unwrap_or(given.from(0));
    let removes = given.has("unset unset-all remove-section rename-section e edit")
        || given.is("unset|edit|remove-section|rename-section");
    let is_lookup =
        given.has("l list get get-all get-regexp") || given.is("get|list") || operands.len() < 2 && !removes;
    if is_lookup {
        return given.values("f file").for_each(|file| analysis.read(file));
    }
    super::change_repository(analysis);
    let key = operands.first().map_or(String::new(), |key| key.value.to_ascii_lowercase());
    match given.value("f file") {
        Some(file) => analysis.write(file, crate::policy::analysis::Content::Edit),
        None if given.has("global system") || !is_plain(&key) => analysis.object(&rules::RUNS_LATER),
        None => {}
    }
}
