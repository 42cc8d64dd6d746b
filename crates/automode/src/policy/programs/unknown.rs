//! Programs that no row knows, and programs that are files of the project.

use guard_shell::{Command, Text, listed};

use super::interpreters;
use crate::policy::analysis::{Analysis, Content, mark};
use crate::policy::disk::{Kind, file_name, read_bytes};
use crate::policy::inline::Language;
use crate::policy::rules;

/// Past this many, a program's arguments are no longer looked up on the disk.
const MAX_MENTIONS: usize = 256;
/// Flags with which a program changes the files that it is given.
const REWRITING: &str = "--write --fix --in-place --inplace";

pub(super) fn judge(analysis: &mut Analysis<'_>, command: &Command<'_>) {
    analysis.run_unknown();
    mention_all(analysis, command.args);
    if command.args.first().is_some_and(|verb| ships(&verb.value)) && !command.args.iter().any(is_trial) {
        analysis.object(&rules::PUBLISH);
    }
    // `uv run script.py` names a script as its program.
    if let Some(language) = Language::of_file(command.name).filter(|_| !command.program.value.contains('/')) {
        interpreters::script(analysis, command, language, command.program);
    }
}

/// Whether a subcommand or a task of this name says that it acts on something live.
pub(super) fn ships(name: &str) -> bool {
    let mut words = name.split([':', '-', '_']);
    words.next().is_some_and(|verb| listed("deploy publish destroy", verb))
        && !words.any(|word| listed("dry check local test plan preview", word))
}

fn is_trial(arg: &Text) -> bool {
    listed("-h --help -n --dry-run --dry --check", &arg.value)
}

/// Looks at the files among `args`, going by the flags that most programs share.
pub(super) fn mention_all(analysis: &mut Analysis<'_>, args: &[Text]) {
    let rewrites = args.iter().any(|arg| listed(REWRITING, &arg.value));
    let mut before = "";
    for arg in args.iter().take(MAX_MENTIONS) {
        let named =
            arg.value.split_once('=').map(|(flag, value)| (flag, arg.with_value(value.trim_start_matches('@'))));
        let (flag, word) = named.as_ref().map_or((before, arg), |(flag, value)| (flag, value));
        before = if arg.value.starts_with('-') && named.is_none() { &arg.value } else { "" };
        if word.value.starts_with('-') {
            continue;
        }
        // Without a slash it may as well be a format, as in `-o json`.
        let is_path = word.value.contains('/') && !word.has_hole() && !word.value.contains("://");
        let is_output = listed(
            "-o --output --out --outdir --out-dir --output-dir --outfile --outFile --outDir --dest --pack-destination",
            flag,
        );
        if (is_output || rewrites && (flag.is_empty() || listed(REWRITING, flag))) && is_path {
            analysis.write(word, Content::Keep);
        }
        let flag = flag.to_ascii_lowercase();
        let uses_it = ["key", "identity", "cert", "config", "env", "credential", "exclude", "ignore"]
            .iter()
            .any(|kind| flag.contains(kind));
        analysis.mention(word, uses_it || is_output);
    }
}

/// A program that is given by its path. If it is a script, it is read.
pub(super) fn local(analysis: &mut Analysis<'_>, command: &Command<'_>) {
    analysis.run_unknown();
    let Some(location) = analysis.location(command.program) else { return };
    let planned = analysis.disk.planned.contains_key(&location.path).then(|| analysis.versions(&location)).flatten();
    let start = planned
        .and_then(|mut versions| versions.pop())
        .map(String::into_bytes)
        .or_else(|| read_bytes(&location.path, 256));
    let start = start.map(|start| String::from_utf8_lossy(start.get(..256).unwrap_or(&start)).into_owned());
    let first_line =
        start.as_deref().and_then(|start| start.trim_start_matches('\u{feff}').lines().next()?.strip_prefix("#!"));
    let interpreter = first_line
        .and_then(|line| line.split_whitespace().map(file_name).find(|word| *word != "env" && !word.starts_with('-')));
    let is_shell = match (interpreter, &start) {
        (Some(name), _) => listed("sh bash zsh dash ksh ash", name),
        // A shell runs a text file with no `#!` line itself.
        (None, start) => {
            command.name.ends_with(".sh") || start.as_ref().is_some_and(|start| !start.contains(['\0', '\u{fffd}']))
        }
    };
    let fetched = if location.kind.is_none() { mark::DOWNLOAD | mark::UNPACKED } else { mark::DOWNLOAD };
    if is_shell && location.kind != Some(Kind::Directory) {
        let argv: Vec<_> =
            ["bash".into(), command.program.clone()].into_iter().chain(command.args.iter().cloned()).collect();
        analysis.nested_argv(Some(command), &argv);
    } else if let Some(language) =
        interpreter.and_then(Language::of_program).or_else(|| Language::of_file(command.name))
    {
        interpreters::script(analysis, command, language, command.program);
    } else if analysis.disk.marks(&location.path) & fetched != 0 || location.kind == Some(Kind::Special) {
        analysis.object_to(
            &rules::SCRIPT,
            format_args!("{} is fetched and run in one call", analysis.show(&location.path)),
        );
    }
}
