//! `install` and `uninstall`.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::Value;

use crate::home::*;

const SETTINGS: &str = ".claude/settings.json";
const THEIRS: &str = r#"{
    "model": "opus",
    "hooks": {
        "PreToolUse": [
            {
                "matcher": "Bash",
                "hooks": [
                    {
                        "type": "command",
                        "command": "other-guard hook claude-code"
                    }
                ]
            }
        ],
        "Stop": []
    },
    "env": {
        "GREETING": "你好"
    }
}
"#;

#[test]
fn a_fresh_install_writes_every_hook() {
    let home = Home::new();
    let said = home.run(&["install", CLAUDE, CODEX]).stdout;
    insta::assert_snapshot!(home.scrub(&(said + &home.read(".codex/hooks.json"))));
    assert_has(&home.read(SETTINGS), "PostToolUseFailure");
}

#[test]
fn installing_is_idempotent_and_uninstalling_restores_every_byte() {
    for theirs in [THEIRS.to_owned(), THEIRS.replace("    ", "\t").replace('\n', "\r\n"), "{}\n".to_owned()] {
        let home = Home::new();
        home.write(SETTINGS, &theirs);
        assert_has(&home.run(&["install"]).stdout, "claude-code: installed");
        let installed = home.read(SETTINGS);
        assert_has(&home.run(&["install"]).stdout, "already installed");
        assert_eq!(home.read(SETTINGS), installed);
        assert_has(&home.run(&["uninstall"]).stdout, "removed");
        assert_eq!(home.read(SETTINGS), theirs);
        assert_has(&home.run(&["uninstall"]).stdout, "not installed");
        assert!(!home.path(".codex").exists());
    }
}

#[test]
fn a_dry_run_shows_the_hooks_and_writes_nothing() {
    let home = Home::new();
    assert_has(&home.run(&["install", CODEX, "--dry-run"]).stdout, "hook codex");
    assert!(!home.path(".codex").exists());
    home.run(&["install", CODEX]);
    assert_eq!(home.run(&["uninstall", CODEX, "--dry-run", "--json"]).json()[0]["changed"], true);
    assert_has(&home.read(".codex/hooks.json"), "hook codex");
}

#[test]
fn settings_that_cannot_be_understood_are_left_alone() {
    for broken in ["{\"model\": ", "[]", r#"{"hooks": []}"#, r#"{"hooks": {"PreToolUse": {}}}"#] {
        let home = Home::new();
        home.write(".codex/hooks.json", broken);
        let run = home.run(&["install", CLAUDE, CODEX]);
        assert_eq!((run.code, home.read(".codex/hooks.json").as_str()), (2, broken));
        assert_has(&run.stderr, "hooks.json");
        assert!(!home.path(SETTINGS).exists());
    }
}

#[test]
fn a_linked_file_stays_linked_and_keeps_its_permissions() {
    let home = Home::new();
    home.write("dotfiles/claude.json", "\u{feff}{}");
    fs::set_permissions(home.path("dotfiles/claude.json"), fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(home.path("elsewhere")).unwrap();
    symlink("../dotfiles/claude.json", home.path("elsewhere/settings.json")).unwrap();
    assert_eq!(feed(home.guard(&["install"]).env("CLAUDE_CONFIG_DIR", home.path("elsewhere")), "").code, 0);
    assert!(home.path("elsewhere/settings.json").is_symlink());
    assert_has(&home.read("dotfiles/claude.json"), "hook claude-code");
    assert_eq!(fs::metadata(home.path("dotfiles/claude.json")).unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(home.path("dotfiles")).unwrap().count(), 1);
}

#[test]
fn a_program_that_has_moved_replaces_its_old_entries_and_any_path_is_quoted() {
    let home = Home::new();
    home.run(&["install", CLAUDE]);
    let moved = home.path("it's $HOME/dsh-guard");
    fs::create_dir(moved.parent().unwrap()).unwrap();
    fs::hard_link(PROGRAM, &moved).unwrap();
    feed(home.command(moved.to_str().unwrap()).arg("install"), "");
    let settings: Value = serde_json::from_str(&home.read(SETTINGS)).unwrap();
    assert_eq!(settings["hooks"]["PreToolUse"].as_array().unwrap().len(), 1);
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_has(command, "$HOME");
    assert_eq!(feed(home.command("sh").args(["-c", command]), home.event(bash(FORBIDDEN))).decision(), "deny");
}
