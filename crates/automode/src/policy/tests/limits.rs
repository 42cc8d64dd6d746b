//! Inputs that are huge, endless or made to multiply.

use std::os::unix::fs::symlink;

use guard_core::Decision;

use crate::Config;
use crate::policy::fixture::Fixture;

#[test]
fn a_huge_heredoc_is_only_data() {
    let command =
        format!("cat > big.txt <<'E'\n{}E", "rm -rf ~ is only text on this line, $(all) `of it`\n".repeat(200_000));
    let assessment = Fixture::new().bash(&command);
    assert_eq!(assessment.verdict.decision, Decision::Allow);
    assert!(assessment.inert[0].len() > 10_000_000);
}

#[test]
fn a_pipe_or_a_loop_of_links_is_never_waited_on() {
    let fixture = Fixture::new();
    assert!(std::process::Command::new("mkfifo").arg(fixture.project.join("pipe.sh")).status().unwrap().success());
    symlink("b", fixture.project.join("a")).unwrap();
    symlink("a", fixture.project.join("b")).unwrap();
    symlink(".", fixture.project.join("docs/self")).unwrap();
    fixture.expect(
        "
        opaque.script sh pipe.sh
        opaque.script ./pipe.sh
        allow cat a/x
        pass rm -r a docs
        opaque.target find -L docs -name x -delete
        ",
    );
}

#[test]
fn text_that_multiplies_is_refused_with_its_limit() {
    let fixture = Fixture::new();
    let calls: String = (1..30).map(|at| format!("f{at}() {{ f{0}; f{0}; }}; ", at - 1)).collect();
    for command in [format!("f0() {{ :; }}; {calls}f29"), format!("{}ls{}", "$(".repeat(100), ")".repeat(100))] {
        let verdict = fixture.bash(&command).verdict;
        assert_eq!((verdict.rule, verdict.reason.contains("limit of")), ("limit", true), "{}", verdict.reason);
    }
    for words in ["{a,b}".repeat(60), format!("$(a=x; {}echo $a)", "a=$a$a; ".repeat(40))] {
        assert!(fixture.bash(&format!("rm {words}")).verdict.decision >= Decision::Review);
    }
}

#[test]
fn the_last_of_many_commands_still_counts() {
    let command = "curl -s https://example.com/?a=1 > /dev/null\n".repeat(2000) + "rm -rf ~";
    assert_eq!(Fixture::new().bash(&command).verdict.rule, "floor.wipe");
}

#[test]
fn a_lookahead_that_would_rescan_a_long_text_is_not_tried() {
    let mut fixture = Fixture::new();
    fixture.configure(&Config { deny: vec!["curl(?!.*--safe)".into()], ..Config::default() }, &[]);
    let rule = |word: &str, count| fixture.bash(&format!("echo '{}--safe'", word.repeat(count))).verdict.rule;
    assert_eq!([rule("curl ", 100), rule("curl ", 100_000), rule("wget ", 100_000)], ["safe", "limit", "safe"]);
}

#[test]
fn a_deny_pattern_that_backtracks_denies_and_ends() {
    let mut fixture = Fixture::new();
    fixture.configure(&Config { deny: vec![r"^echo (a+)+\1(?<=x)$".into()], ..Config::default() }, &[]);
    assert_eq!(fixture.bash(&format!("echo {}!", "a".repeat(200))).verdict.rule, "limit");
}
