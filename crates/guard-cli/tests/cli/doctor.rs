//! `doctor` finds each way in which a guard can be silently off.

use std::env::consts::{ARCH, OS};

use crate::home::*;
use crate::server::Server;

const PATCH: &str = ".dsh/profiles/web/cordis.patch.yml";
const BUNDLE: &str = ".dsh/profiles/web/node_modules/@dsh-guard/all";

/// A profile as `dsh plugin add` leaves it.
fn with_profile() -> Home {
    let home = Home::new();
    home.write(
        ".dsh/profiles/web/package.json",
        r#"{"dsh":{"profile":{"bundles":["@deepseek-ai/dsh-base","@dsh-guard/all"]}}}"#,
    );
    home.write(&format!("{BUNDLE}/package.json"), r#"{"dsh":{"bundle":{"patch":"./cordis.patch.yml"}}}"#);
    home.write(
        &format!("{BUNDLE}/cordis.patch.yml"),
        "- {id: permission, config: {presets: {auto-mode: {}}}}
- insert:
  - {id: canary, name: '@dsh-guard/all/canary'}
  - {id: arg-guard, name: '@dsh-guard/all/arg-guard'}
  - {id: auto-mode, name: '@dsh-guard/all/automode'}",
    );
    let platform =
        format!("{OS}-{ARCH}").replace("macos", "darwin").replace("x86_64", "x64").replace("aarch64", "arm64");
    home.write(&format!("{BUNDLE}/native/{platform}.node"), "");
    home
}

#[track_caller]
fn assert_finds(home: &Home, status: &str, part: &str) {
    let run = home.run(&["doctor", "--json"]);
    let checks = run.json()["checks"].as_array().unwrap().clone();
    let is_found =
        checks.iter().any(|check| check["status"] == status && check["message"].as_str().unwrap().contains(part));
    assert!(is_found, "no {status} with {part:?} in {}", run.stdout);
    assert_eq!(run.code, i32::from(status == "fail"), "{}", run.stdout);
}

#[test]
fn a_healthy_machine_passes_and_its_logs_stay_empty() {
    let home = with_profile();
    home.write(
        PATCH,
        "# `!!js` expressions allowed\n- id: auto-mode\n  config:\n    classifier: {reasoningLevel: off}\n",
    );
    home.run(&["install", CLAUDE]);
    let run = home.run(&["doctor"]);
    insta::assert_snapshot!(home.scrub(&run.stdout));
    assert_eq!(run.code, 0);
    assert!(!home.path(LOG).exists() && !home.path(".local").exists());
}

#[test]
fn a_machine_with_no_guard_fails() {
    assert_finds(&Home::new(), "fail", "no guard is installed");
}

#[test]
fn hooks_that_would_not_run_fail() {
    for (from, to, finding) in [
        (PROGRAM, "/gone/dsh-guard", "run `dsh-guard install` again"),
        (PROGRAM, "true /dsh-guard", "let `cat ~/.ssh/id_ed25519` through"),
        ("\"hooks\": {", "\"disableAllHooks\": true, \"hooks\": {", "disableAllHooks"),
        ("\"hooks\": [", "\"matcher\": \"Bash\", \"hooks\": [", "only what matches"),
        ("\"onFailure\"", "\"async\": true, \"onFailure\"", "async"),
        ("UserPromptSubmit", "Stop", "no UserPromptSubmit hook"),
        ("{", "{,", "not a JSON object"),
    ] {
        let home = Home::new();
        home.run(&["install", CLAUDE]);
        home.write(".claude/settings.json", home.read(".claude/settings.json").replace(from, to));
        assert_finds(&home, "fail", finding);
    }
}

#[test]
fn codex_must_trust_the_hooks() {
    let home = Home::new();
    home.run(&["install", CODEX]);
    assert_finds(&home, "fail", "/hooks");
    home.write(".codex/config.toml", "[features]\nhooks = false\n");
    assert_finds(&home, "fail", "features.hooks is off");
}

#[test]
fn the_config_the_log_and_the_classifier_are_tried() {
    let (answering, refusing) = (Server::saying("0"), Server::start(|_| (401, "no such key".to_owned())));
    for (config, status, finding) in [
        ("auto-mode: {denny: []}".to_owned(), "fail", "denny"),
        ("auto-mode: {log: {path: ~/app/src/notes.md/log}}".to_owned(), "fail", "cannot be written"),
        (answering.config(""), "ok", "the classifier answered"),
        (refusing.config(""), "fail", "HTTP 401: no such key"),
    ] {
        let home = Home::with_config(&config);
        home.run(&["install", CLAUDE]);
        assert_finds(&home, status, finding);
    }
}

#[test]
fn rows_that_dsh_would_skip_or_refuse_are_found() {
    for (patch, status, finding) in [
        (
            "- {id: auto-mode, name: dsh-automode, config: {deny: [x]}}",
            "fail",
            "`name: dsh-automode`: delete that line",
        ),
        ("- {id: arg-guard, name: '@bushizhanghan/dsh-arg-guard'}", "fail", "DSH skips the row arg-guard"),
        ("- {id: canary, name: '@dsh-guard/all/canary'}", "ok", "canary: @dsh-guard/all/canary is on"),
        ("- {id: canary, disabled: true}", "fail", "its row is disabled"),
        ("- {id: auto-mode, config: {denny: []}}", "fail", "denny"),
        ("- {id: arg-guard, config: {mode: warn}}", "warn", "lets a sample call through"),
        ("- id: canary\n  config:\n    canary: !!js process.env.X", "warn", "only DSH can check"),
        ("- {id: permission, config: {defaultPreset: read-only}}", "fail", "dropped the preset"),
        ("- insert: [{id: canary, name: dsh-canary}]", "fail", "a second row canary"),
    ] {
        let home = with_profile();
        home.write(PATCH, patch);
        assert_finds(&home, status, finding);
    }
    let home = with_profile();
    std::fs::remove_dir_all(home.path(&format!("{BUNDLE}/native"))).unwrap();
    assert_finds(&home, "fail", "has no addon");
}
