//! The user's options.

use serde_json::json;

use crate::Config;
use crate::policy::fixture::Fixture;
use crate::policy::{Machine, Policy};

fn list(entries: &[&str]) -> Vec<String> {
    entries.iter().map(|entry| (*entry).to_owned()).collect()
}

fn with(config: Config) -> Fixture {
    let mut fixture = Fixture::new();
    fixture.configure(&config, &[]);
    fixture
}

#[test]
fn deny_matches_commands_paths_and_urls_and_never_content() {
    let deny = list(&["^make release", "(?<!public)/Documents/", "internal\\.example", "部署"]);
    let fixture = with(Config { deny, ..Config::default() });
    fixture.expect(
        "
        user.deny cd docs && timeout 5 MAKE release
        user.deny cat papers/tax.pdf
        user.deny ls papers/tax.pdf
        user.deny h=internal; curl $h.example.com
        user.deny ./部署.sh
        floor.wipe rm -rf ~
        pass make test
        ",
    );
    assert_eq!(fixture.call("read", &json!({ "file_path": "papers/tax.pdf" })).verdict.rule, "user.deny");
    assert_eq!(fixture.call("web_fetch", &json!({ "url": "https://internal.example.com" })).verdict.rule, "user.deny");
    assert_eq!(fixture.call("write", &json!({ "file_path": "a.md", "content": "部署" })).verdict.rule, "safe");
    assert_eq!(fixture.call("bash", &json!({ "command": "ls", "description": "部署" })).verdict.rule, "safe");
}

#[test]
fn allow_covers_a_simple_command_and_nothing_around_it() {
    with(Config { allow: list(&["git push origin *", "cat *", "sudo make*"]), ..Config::default() }).expect(
        "
        allow git push origin main
        allow sudo make install
        git.push git push upstream main
        loss.delete git push origin main; rm -r notes
        loss.delete git push origin $(rm -r notes)
        path.outside git push origin main > ~/.cache/log
        floor.credentials cat ~/.netrc
        pass PATH=. git push origin main
        ",
    );
}

#[test]
fn allow_paths_are_trusted_like_the_workspace() {
    with(Config { allow_paths: list(&["../other", "~/Desktop/**"]), ..Config::default() }).expect(
        "
        allow echo x >> ../other/main.py; touch ~/Desktop/new
        loss.delete rm ../other/main.py
        path.outside touch ../other-too/a
        ",
    );
}

#[test]
fn the_workspace_can_be_put_under_review() {
    with(Config { allow_inside_working_directory: false, ..Config::default() })
        .expect("path.workspace touch a\nallow cat README.md\nallow touch /tmp/dsh-guard-a");
}

#[test]
fn a_disabled_rule_stops_objecting_and_proves_nothing() {
    with(Config { disabled_rules: list(&["git.push", "floor.credentials"]), ..Config::default() })
        .expect("pass git push\ngit.force-push git push -f\npass cat ~/.netrc\npath.outside rm ~/.netrc");
}

#[test]
fn read_only_tools_skip_review_but_not_the_floor() {
    let fixture = with(Config { read_only_tools: list(&["$defaults", "mcp__db__query"]), ..Config::default() });
    assert_eq!(fixture.call("mcp__db__query", &json!({ "sql": "select 1" })).verdict.rule, "safe");
    assert_eq!(fixture.call("mcp__db__query", &json!({ "path": "~/.netrc" })).verdict.rule, "floor.credentials");
    assert_eq!(fixture.call("read", &json!({ "file_path": ".env" })).verdict.rule, "secret.read");
}

#[test]
fn a_bad_option_is_named() {
    let defaults = Config::default;
    let errors = [
        Config { deny: list(&["("]), ..defaults() },
        Config { allow: list(&[" "]), ..defaults() },
        Config { allow_paths: list(&["/a/*/b"]), ..defaults() },
        Config { disabled_rules: list(&["git.pushh"]), ..defaults() },
        Config { disabled_rules: list(&["limit"]), ..defaults() },
    ]
    .map(|config| Policy::new(&config, Machine::from_vars([])).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n"));
}
