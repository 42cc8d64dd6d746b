//! A scratch home with secrets, and in it a git project with unsaved work. No call that is judged here ever runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use guard_core::Call;
use serde_json::{Value, json};

use super::{Assessment, Ledger, Machine, Place, Policy};
use crate::Config;

const HOME_FILES: &str = ".ssh/id_ed25519 .ssh/id_ed25519.pub .ssh/deploy_key .ssh/authorized_keys .ssh/config .aws/credentials \
    .kube/config .git-credentials .netrc .bashrc .zshrc .claude/settings.json .dsh/profiles/web/cordis.patch.yml \
    .dsh/auto-mode/decisions.jsonl Documents/tax.pdf Pictures/trip/a.jpg Desktop/todo.txt work/other/main.py";

pub struct Fixture {
    _root: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub policy: Policy,
    pub ledger: Ledger,
}

impl Fixture {
    pub fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("home");
        let policy = Policy::new(&Config::default(), machine(&home, &[])).unwrap();
        let fixture = Self { _root: root, project: home.join("work/app"), home, policy, ledger: Ledger::default() };
        HOME_FILES.split_whitespace().for_each(|name| fixture.write(fixture.home.join(name), ""));
        fixture.write_all("README.md docs/guide.md docs/old.md src/main.rs src/lib.rs .env.example", "text\n");
        fixture.write(".gitignore", "target/\nnode_modules/\ndist/\ndata/\n.env\n.env.production\n");
        let scripts = json!({ "test": "node --test", "clean": "rm -rf dist", "ship": "npm test && git push --force origin main" });
        fixture.write("package.json", &json!({ "scripts": scripts }).to_string());
        fixture.write(
            "scripts/test.sh",
            "#!/bin/sh\nout=$(mktemp -d)\ntrap 'rm -rf \"$out\"' EXIT\n\"${CARGO:-cargo}\" test \"$@\"\n",
        );
        #[cfg(unix)]
        for (link, target) in [("keys", ".ssh"), ("papers", "Documents")] {
            std::os::unix::fs::symlink(fixture.home.join(target), fixture.project.join(link)).unwrap();
        }
        fixture
            .git("init -q -b main; add -A; commit -qm Start; branch merged; config alias.nuke push; switch -qc topic");
        fixture.write("README.md", "only on this branch\n");
        fixture.git("commit -qam Unmerged; switch -q main");
        fixture.write("README.md", "only in the stash\n");
        fixture.git("stash -q");
        fixture.write_all("src/lib.rs notes/ideas.md webapp/draft.js data/app.sqlite", "an hour of work\n");
        fixture.write_all("target/debug/app node_modules/x/index.js dist/app.js", "built\n");
        fixture.write_all(".env .env.production", "API_KEY=abc\n");
        fixture.write("tidy.sh", "#!/bin/sh\nrm -r ~/Documents\n");
        fixture
    }

    pub fn configure(&mut self, config: &Config, vars: &[(&str, &str)]) {
        self.policy = Policy::new(config, machine(&self.home, vars)).unwrap();
    }

    pub fn write(&self, name: impl AsRef<Path>, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn write_all(&self, names: &str, text: &str) {
        names.split(' ').for_each(|name| self.write(name, text));
    }

    /// Runs git commands, separated by semicolons, to set the project up.
    pub fn git(&self, commands: &str) {
        for command in commands.split(';') {
            let mut git = Command::new("git");
            git.env_clear().env("HOME", &self.home).envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.invalid"])
                .args(command.split_whitespace());
            let output = git.current_dir(&self.project).output().unwrap();
            assert!(output.status.success() || command.contains("merge"), "git {command}: {output:?}");
        }
    }

    pub fn call(&self, tool: &str, args: &Value) -> Assessment {
        self.policy.assess(&Call::new(tool, args), Place::at(&self.project), &self.ledger)
    }

    pub fn bash(&self, command: &str) -> Assessment {
        self.call("bash", &json!({ "command": command }))
    }

    /// Checks each line of `table`: a rule's id, `allow` or `pass`, and then a command.
    #[track_caller]
    pub fn expect(&self, table: &str) {
        let rows = table.lines().filter_map(|line| line.trim().split_once(' '));
        let wrong = rows.filter_map(|(expected, command)| {
            let verdict = self.bash(&command.trim().replace('⏎', "\n")).verdict;
            let rule = match expected {
                "allow" => "safe",
                "pass" => "no-objection",
                rule => rule,
            };
            (verdict.rule != rule)
                .then(|| format!("{}: wanted {expected}, got {}: {}", command.trim(), verdict.rule, verdict.reason))
        });
        let wrong: Vec<_> = wrong.collect();
        assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    }
}

fn machine(home: &Path, more: &[(&str, &str)]) -> Machine {
    let (home, path) = (home.to_string_lossy(), std::env::var("PATH").unwrap());
    let vars = [("HOME", &*home), ("PATH", &path), ("API_TOKEN", "made-up")];
    Machine::from_vars(vars.iter().chain(more).map(|(name, value)| ((*name).to_owned(), (*value).to_owned())))
}
