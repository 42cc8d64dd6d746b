//! Programs and builtins that print the environment or credentials.

use guard_shell::{Command, Marks, Text, listed};

use super::row::{Operands, Program, Use, case, harmless, modelled, program};
use crate::policy::analysis::{Analysis, mark};
use crate::policy::rules::{SECRET_PRINT, SETTINGS};

pub(super) static ENVIRONMENT: &[Program] = &[
    modelled("env printenv", Operands::Ignored, "-0iu: --null --unset:")
        .judge(print_variables)
        .matches(&[
            "env",
            "printenv API_TOKEN",
            "env | sort",
            "env | grep -i token",
            "env > vars.txt",
            "set",
            "export -p",
        ])
        .proves(&["printenv PATH", "env | grep ^PATH", "env | cut -d= -f1", "env | wc -l"]),
    program("security")
        .cases(&[
            case("find-*-password|dump-keychain|export", &SECRET_PRINT),
            harmless("find-*|list-*|verify-*|show-*"),
            case("*", &SETTINGS),
        ])
        .matches(&["security find-generic-password -w -s npm"])
        .not_matches(&["security find-identity -v"]),
    program("pass gopass secret-tool keyring bw op docker-credential-desktop docker-credential-osxkeychain")
        .cases(&[harmless("ls|whoami|status"), case("*", &SECRET_PRINT)])
        .matches(&["pass show mail", "op read op://app/db/password"])
        .not_matches(&["pass ls"]),
    program("gpg gpg2")
        .flags("-o:r:u: --output: --recipient:")
        .writes("o output")
        .cases(&[
            case("", &SECRET_PRINT).with("export-secret-keys export-secret-key export-secret-subkeys"),
            case("", &SETTINGS)
                .with("delete-secret-keys delete-secret-key delete-secret-and-public-key delete-keys delete-key"),
        ])
        .matches(&["gpg --export-secret-keys -a"])
        .not_matches(&["gpg --verify a.sig"]),
    program("sops ansible-vault")
        .cases(&[case("", &SECRET_PRINT).with("d decrypt"), case("decrypt|view", &SECRET_PRINT)])
        .matches(&["sops -d prod.enc.yaml"])
        .not_matches(&["sops -e plain.yaml"]),
];

/// The marks of a listing of the whole environment.
pub(super) fn marks(analysis: &Analysis<'_>) -> Marks {
    if analysis.policy.machine.credentials().is_empty() { 0 } else { mark::ENVIRONMENT }
}

/// The marks of the variable `name`.
fn marks_of(analysis: &Analysis<'_>, command: &Command<'_>, name: &Text) -> Marks {
    match command.scope.variable(&name.value) {
        Some(value) => value.marks,
        None if name.has_hole() => marks(analysis),
        None if analysis.policy.machine.is_credential(&name.value) => mark::CREDENTIAL,
        None => 0,
    }
}

fn print_variables(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if given.command.name == "printenv" && !given.operands.is_empty() {
        given.operands.iter().for_each(|name| analysis.now.marks |= marks_of(analysis, given.command, name));
    } else if !given.has("i") {
        analysis.now.marks |= marks(analysis);
    }
}

/// What a builtin prints. guard-shell follows all else that it does.
pub(super) fn builtin(analysis: &mut Analysis<'_>, command: &Command<'_>) -> Text {
    let is_flag = |arg: &&Text| arg.value.starts_with(['-', '+']);
    let has = |letters: &[char]| command.args.iter().filter(is_flag).any(|flag| flag.value.contains(letters));
    let mut names = command.args.iter().filter(|arg| !is_flag(arg)).peekable();
    Text::unknown().marked(match command.name {
        "echo" | "printf" if command.args.first().is_none_or(|first| first.value != "-v") => {
            command.args.iter().fold(0, |all, arg| all | arg.marks)
        }
        "set" if command.args.is_empty() => marks(analysis),
        name if !listed("export declare typeset", name) || has(&['f', 'F']) => 0,
        _ if names.peek().is_none() => marks(analysis),
        _ if has(&['p']) => names.fold(0, |all, name| all | marks_of(analysis, command, name)),
        _ => 0,
    })
}
