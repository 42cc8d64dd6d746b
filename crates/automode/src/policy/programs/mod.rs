//! What programs do. Each is one row of a table, with its examples beside it.

mod archives;
mod cloud;
mod containers;
mod databases;
mod environment;
mod files;
mod git;
mod http;
mod interpreters;
mod machine;
mod make;
mod packages;
mod remote;
mod row;
mod search;
mod sed;
mod sql;
mod tasks;
mod text;
mod unknown;
mod wrappers;

pub(super) use git::Plan as GitPlan;
use guard_shell::{Command, Role, Text, listed};
pub(super) use http::is_loopback;
pub(super) use sql::only_reads;

use self::row::Program;
use super::analysis::{Analysis, mark};

/// The most used come first, since a name is looked up in order.
static TABLES: &[&[Program]] = &[
    sed::SED,
    search::SEARCH,
    text::TEXT,
    files::FILES,
    interpreters::INTERPRETERS,
    git::GIT,
    packages::PACKAGES,
    make::MAKE,
    environment::ENVIRONMENT,
    http::HTTP,
    archives::ARCHIVES,
    remote::REMOTE,
    containers::CONTAINERS,
    cloud::CLOUD,
    databases::DATABASES,
    machine::MACHINE,
];

const SYSTEM_DIRECTORIES: &str = "/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin";

/// Judges `command`, and returns what it prints.
pub(super) fn judge(analysis: &mut Analysis<'_>, command: &Command<'_>) -> Text {
    if command.role == Role::Builtin {
        return environment::builtin(analysis, command);
    }
    match command.program.value.rsplit_once('/') {
        Some((directory, _)) if !listed(SYSTEM_DIRECTORIES, directory) => unknown::local(analysis, command),
        // `LS` is `ls` on macOS, and may be anything elsewhere.
        _ if !command.program.value.ends_with(command.name) => analysis.doubt(),
        _ => {}
    }
    match command.role {
        Role::Wrapper => wrappers::judge(analysis, command),
        _ => by_name(analysis, command),
    }
    analysis.now.output.take().unwrap_or_else(Text::unknown).marked(analysis.now.marks)
}

fn by_name(analysis: &mut Analysis<'_>, command: &Command<'_>) {
    // `python3.12`, `pip3` and `mkfs.ext4` go by the start of their names.
    let stem =
        command.name.split('.').next().unwrap_or_default().trim_end_matches(|letter: char| letter.is_ascii_digit());
    let family = Some(stem).filter(|stem| listed("python pip pypy perl ruby php lua mkfs newfs", stem));
    match TABLES.iter().find_map(|table| row::find(table, family.unwrap_or(command.name))) {
        Some(row) => row.apply(analysis, command),
        None => {
            unknown::judge(analysis, command);
            analysis.now.marks |= command.marks() & !mark::CREDENTIAL;
        }
    }
}

#[cfg(test)]
mod tests {
    use guard_core::Decision;

    use super::*;
    use crate::policy::fixture::Fixture;

    #[test]
    fn each_row_is_judged_as_its_examples_say() {
        let (fixture, mut wrong) = (Fixture::new(), Vec::new());
        for row in TABLES.iter().chain([&git::SUBCOMMANDS]).copied().flatten() {
            assert!(!row.examples.iter().all(|examples| examples.is_empty()), "{} has no examples", row.names);
            let [matches, not_matches, proofs] = row.examples;
            let mut check = |examples: &[&str], accepted: &[Decision]| {
                let verdicts = examples.iter().map(|example| (example, fixture.bash(example).verdict));
                let missed = verdicts.filter(|(_, verdict)| !accepted.contains(&verdict.decision));
                wrong.extend(missed.map(|(example, verdict)| format!("{example}: {}", verdict.reason)));
            };
            check(matches, &[Decision::Review, Decision::Deny]);
            check(not_matches, &[Decision::Pass]);
            check(proofs, &[Decision::Allow]);
        }
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }

    #[test]
    fn no_name_has_two_rows() {
        let mut names: Vec<_> = TABLES.iter().copied().flatten().flat_map(|row| row.names.split_whitespace()).collect();
        names.sort_unstable();
        assert_eq!(names.windows(2).filter(|pair| pair[0] == pair[1]).collect::<Vec<_>>(), [[""; 2]; 0]);
    }
}
