//! Runs generated scripts in real bash. Every marker that ran must have been reported, or the script called opaque.
//!
//! The only program in the scripts is `mark`, which appends its argument to a file in a scratch directory.
#![cfg(unix)]

mod common;

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

/// `@` is a marker's number.
#[rustfmt::skip]
const LEAVES: &[&str] = &[
    "mark @", "'mark' \"@\"", "m\\ark @", "$'\\x6dark' @", "{mark,@}", "v=mark; $v @", "v='mark @'; $v", "a=(mark @); \"${a[@]}\"",
    "v=xmark; ${v#x} @", "unset u; ${u:-mark} @", "$(echo mark) @", "mark \\\n @", "env A=1 mark @", "nice -n 1 mark @",
    "timeout 9 mark @", "command mark @", "time mark @", "echo @ | xargs mark", "echo @ | xargs -I{} mark {}",
    "find . -maxdepth 0 -exec mark @ \\;", "awk 'BEGIN { system(\"mark @\") }'", "set -- mark @; \"$@\"", "mark @ # mark 0",
    "for n in @; do mark $n; done", "v=@; mark $v", "w=@; false && w=0; mark $w", "mark @; false", "mark @; exit", "mark @; break",
    "mark @; return", "mark @; continue", "printf -v p %s @; mark $p", "mark $v", "v=@", "set -e", "cd missing", "true", "false",
];

/// `A` and `B` are scripts. `Q` is `A` in single quotes, and `T` is `A` as backticks need it.
#[rustfmt::skip]
const FORMS: &[&str] = &[
    "A\nB", "{ A\n} && { B\n}", "{ A\n} || { B\n}", "{ A\n} | { B\n}", "( A\n)\nB", "! { A\n}", "{ A\n} & wait", "if A\nthen B\nfi",
    "if A\nthen :; else B\nfi", "while A\ndo B\nbreak; done", "for i in 1 2; do A\ndone\nB", "for ((j=0; j<1; j++)); do A\nbreak; done",
    "case x in y) A\n;; x) B\n;; esac", "case x in x) A\n;& y) B\n;; esac", "f@() { A\n}; f@\nB", "function g@ { A\n}; B\ng@",
    "trap Q EXIT\nB", ": $( A\n)", ": \"$( A\n)\"", ": `T\n`", "x=$( A\n)", "unset u; : ${u:-$( A\n)}", "unset u; : \"${u:-\"`T\n`\"}\"",
    "[[ -n $( A\n) ]]", "cat <( A\n)", "cat <<E@\n$( A\n)\nE@\nB", "cat <<'E@'\nA\nE@\nB", "bash <<'E@'\nA\nE@", "cat <<< \"$( A\n)\"",
    "case $( A\n) in *) B\n;; esac", "for k in $( A\n) 1; do B\ndone", "a=( $( A\n) )", "eval Q\nB", "bash -c Q", "echo Q | bash",
    "source <(echo Q)", "env bash -c Q", "echo Q", ": > /dev/null$( A\n)", "[ a = b ] || { A\n}",
];

fn scripts() -> impl Strategy<Value = String> {
    let number = || 1..1_000_000_u32;
    let leaf = (prop::sample::select(LEAVES), number()).prop_map(|(leaf, id)| {
        leaf.replace("[@]", "[%]")
            .replace("$@", "$%")
            .replace('@', &id.to_string())
            .replace("[%]", "[@]")
            .replace("$%", "$@")
    });
    leaf.prop_recursive(4, 24, 2, move |inner| {
        (prop::sample::select(FORMS), inner.clone(), inner, number()).prop_map(|(form, a, b, id)| {
            let piece = |letter| match letter {
                'A' => a.clone(),
                'B' => b.clone(),
                'Q' => format!("'{}'", a.replace('\'', r"'\''")),
                'T' => a.replace('\\', r"\\").replace('`', r"\`"),
                '@' => id.to_string(),
                '%' => "EXIT".to_owned(),
                other => other.to_string(),
            };
            form.replace("EXIT", "%").chars().map(piece).collect()
        })
    })
}

#[test]
fn every_marker_that_ran_was_reported() {
    let scratch = tempfile::tempdir().unwrap();
    let (mark, log) = (scratch.path().join("mark"), scratch.path().join("log"));
    std::fs::write(&mark, format!("#!/bin/sh\necho \"$1\" >> '{}'\n", log.display())).unwrap();
    std::fs::set_permissions(&mark, std::fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:/usr/bin:/bin", scratch.path().display());

    let cases = std::env::var("PROPTEST_CASES").map_or(400, |cases| cases.parse().unwrap());
    let (mut runner, mut ran, mut opaque) = (TestRunner::deterministic(), 0, 0);
    for _ in 0..cases {
        let script = scripts().new_tree(&mut runner).unwrap().current();
        std::fs::write(&log, "").unwrap();
        // `continue` could skip the `break` that ends a `while`.
        if script.contains("while") && script.contains("continue") {
            continue;
        }
        let mut bash = Command::new("bash");
        bash.args(["-c", &script]).env_clear().env("PATH", &path).current_dir(scratch.path());
        bash.stdin(Stdio::null()).output().unwrap();
        let walked = common::Recorder::of(&script);
        assert_eq!(walked.budget.passed(), None, "{script}");
        opaque += usize::from(walked.is_opaque);
        for marker in std::fs::read_to_string(&log).unwrap().lines().filter(|marker| !marker.is_empty()) {
            let is_it = |line: &String| line.starts_with(&format!("mark <{marker}>")) || line.starts_with("mark <…>");
            assert!(
                walked.is_opaque || walked.lines.iter().any(is_it),
                "{marker} ran in:\n{script}\nreported: {:?}",
                walked.lines
            );
            ran += 1;
        }
    }
    assert!(ran > cases / 2 && opaque < cases / 10, "{ran} markers ran and {opaque} scripts were opaque, of {cases}");
}
