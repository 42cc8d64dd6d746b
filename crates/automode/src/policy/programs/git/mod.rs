//! git: its global options, its aliases, and a table of its subcommands.

mod config;
mod discard;
mod history;
mod reading;
mod subcommands;
mod trees;

pub(super) use discard::{reverse_patch, unpack_commit};
use guard_shell::{Command, Text, listed};
pub(super) use subcommands::SUBCOMMANDS;

use self::trees::new_tree;
use super::row::{self, Operands, Program, Use, modelled};
use crate::policy::analysis::Analysis;
use crate::policy::disk::Git;
use crate::policy::rules;

const FLAGS: &str = "-C:c:Pv --git-dir: --work-tree: --namespace: --config-env: --no-pager --no-optional-locks --literal-pathspecs \
    --no-replace-objects --version";

/// Subcommands that change the repository, and lose nothing that git cannot give back.
const SAFE_CHANGES: &str = "commit pull notes replace sparse-checkout maintenance repack pack-refs update-index \
    write-tree commit-tree mktree rerere stage";
const OTHERS: &str =
    "help version fsck ls-remote verify-commit verify-tag var check-attr check-ref-format hash-object request-pull";

pub(super) static GIT: &[Program] = &[modelled("git", Operands::Ignored, FLAGS)
    .leading()
    .judge(git)
    .matches(&[
        "git -C ../other commit -m x",
        "git -c alias.x='reset --hard' x",
        "git -c alias.x='!rm -r notes' x",
        "GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=alias.x GIT_CONFIG_VALUE_0=push git x",
        "git -c core.pager='rm -r notes' log",
        "GIT_SSH_COMMAND='rm -r notes' git fetch",
        "git --git-dir=/tmp/x reset --hard",
        "git nuke",
        "git $VERB",
        "GIT.exe push",
    ])
    .not_matches(&[
        "git -c user.name=a commit -m 'git push -f'",
        "git -c color.ui=never log",
        "git frobnicate",
        "GIT_EDITOR=true git commit",
    ])
    .proves(&["git -C src --no-pager log -1", "git --version"])];

/// What the call's earlier git commands would have done to the work tree.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    /// Untracked files may have been added, so that a reset takes them too.
    has_added: bool,
    /// Changes to tracked files are in a stash or a commit.
    has_saved_changes: bool,
    has_saved_untracked: bool,
    /// Whether the current command names a repository or an index other than the one that we would ask.
    is_elsewhere: bool,
    /// Work trees in directories that do not exist yet, and whether each has branches of its own.
    new_trees: Vec<(String, bool)>,
    /// How many aliases are being expanded, one inside the other.
    aliases: usize,
}

fn git(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let command = given.command;
    for directory in given.values("C").filter(|directory| !directory.value.is_empty()) {
        analysis.now.cwd = analysis.location(directory).map(|location| location.path);
    }
    let is_set = |name| command.scope.variable(name).is_some();
    analysis.git_plan.is_elsewhere =
        given.has("git-dir work-tree") || ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].into_iter().any(is_set);
    // A directory that looks like a bare repository brings a config that no rule has guarded.
    let is_bare = |cwd: &str| cwd != analysis.workspace && std::path::Path::new(cwd).join("HEAD").exists();
    if analysis.git_plan.is_elsewhere
        || analysis.now.cwd.as_deref().is_none_or(is_bare)
        || analysis.disk.planned.keys().take(1000).any(|path| path.ends_with("/HEAD"))
    {
        analysis.doubt();
    }
    let settings = config::overrides(analysis, given);
    let own = command.args.len() - given.operands.len();
    let Some((verb, args)) = command.args.get(own..).and_then(<[_]>::split_first) else { return };
    let name = verb.value.as_str();
    match row::find(SUBCOMMANDS, name) {
        _ if verb.has_hole() => analysis.object(&rules::PROGRAM),
        _ if matches!(args, [only] if only.value == "-h" || only.value == "--help") => analysis.doubt(),
        Some(row) => row.apply(analysis, &Command { name, args, ..*command }),
        None if listed(SAFE_CHANGES, name) => {
            analysis.run_unknown();
            change_repository(analysis);
            analysis.git_plan.has_saved_changes |= name == "commit"
                && analysis.now.is_certain
                && args.iter().any(|arg| listed("-a -am --all", &arg.value));
        }
        None if listed(OTHERS, name) => analysis.doubt(),
        None => alias(analysis, command, (name, args), &settings),
    }
}

fn alias(
    analysis: &mut Analysis<'_>,
    command: &Command<'_>,
    (name, args): (&str, &[Text]),
    settings: &[(String, Text)],
) {
    analysis.run_unknown();
    let key = format!("alias.{}", name.to_ascii_lowercase());
    let given = settings.iter().rev().find(|(known, _)| *known == key).map(|(_, value)| value.clone());
    let cwd = analysis.now.cwd.clone().unwrap_or_else(|| analysis.workspace.clone());
    let Some(body) = given.or_else(|| Some(analysis.git.ask(&cwd, &["config", "--get", &key])?.trim_end().into()))
    else {
        return;
    };
    if analysis.git_plan.aliases > 4 {
        return analysis.object(&rules::PROGRAM);
    }
    // The aliases that were given stay in force inside one.
    let kept = settings.iter().filter(|(key, _)| key.starts_with("alias.")).take(16);
    let kept: String =
        kept.map(|(key, value)| format!("-c '{}' ", format!("{key}={}", value.value).replace('\'', r"'\''"))).collect();
    let code = body.value.strip_prefix('!').map_or_else(|| format!("git {kept}{}", body.value), String::from);
    let argv: Vec<_> = ["sh".into(), "-c".into(), body.with_value(code + " \"$@\""), "git".into()]
        .into_iter()
        .chain(args.iter().cloned())
        .collect();
    analysis.git_plan.aliases += 1;
    analysis.nested_argv(Some(command), &argv);
    analysis.git_plan.aliases -= 1;
}

/// The current command changes the repository that it runs in.
fn change_repository(analysis: &mut Analysis<'_>) {
    analysis.doubt();
    if let Some(cwd) = analysis.location(&".".into()).filter(|cwd| !analysis.is_trusted(&cwd.path)) {
        analysis.object_to(&rules::OUTSIDE, format_args!("the repository in {}", analysis.show(&cwd.path)));
    }
}

/// The top of the work tree that the current command runs in, if it can be asked about.
fn work_tree(analysis: &mut Analysis<'_>) -> Option<String> {
    let cwd = analysis.location(&".".into()).filter(|_| !analysis.git_plan.is_elsewhere)?;
    Git::root_of(&cwd.path).map(String::from)
}
