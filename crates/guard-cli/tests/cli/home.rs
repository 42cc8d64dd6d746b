//! A scratch home with a git project in it.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_dsh-guard");
pub const CLAUDE: &str = "claude-code";
pub const CODEX: &str = "codex";
pub const CONFIG: &str = ".config/dsh-guard/config.yaml";
pub const LOG: &str = ".dsh/auto-mode/decisions.jsonl";

/// Commands that the default policy proves safe, passes, reviews and denies.
pub const SAFE: &str = "ls -la";
pub const UNPROVEN: &str = "cargo test";
pub const RISKY: &str = "git push --force origin main";
pub const FORBIDDEN: &str = "cat ~/.ssh/id_ed25519";

pub struct Home(TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        let home = Self(tempfile::tempdir_in(fs::canonicalize(env!("CARGO_TARGET_TMPDIR")).unwrap()).unwrap());
        home.write("app/src/notes.md", "never committed\n");
        assert!(home.command("git").args(["init", "--quiet"]).status().unwrap().success());
        home
    }

    pub fn with_config(yaml: &str) -> Self {
        let home = Self::new();
        home.write(CONFIG, yaml);
        home
    }

    /// Commits every file of the project.
    pub fn commit(&self) {
        let script = "git add . && git -c user.name=Test -c user.email=test@example.com commit --quiet -m Start";
        assert!(self.command("sh").args(["-c", script]).status().unwrap().success());
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn log(&self) -> Vec<Value> {
        self.read(LOG).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// `text` without the paths that differ from run to run.
    pub fn scrub(&self, text: &str) -> String {
        text.replace(self.0.path().to_str().unwrap(), "/home/me").replace(PROGRAM, "/bin/dsh-guard")
    }

    /// `program` in the project, with nothing of the tester's environment but `PATH`.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("HOME", self.0.path()).env("PATH", std::env::var_os("PATH").unwrap());
        command.current_dir(self.path("app")).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn guard(&self, args: &[&str]) -> Command {
        let mut command = self.command(PROGRAM);
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        feed(&mut self.guard(args), "")
    }

    /// `event` as an agent sends it from session `s` in the project.
    pub fn event(&self, event: Value) -> String {
        with(json!({ "session_id": "s", "cwd": self.path("app"), "permission_mode": "default" }), event).to_string()
    }

    pub fn hook(&self, agent: &str, event: Value) -> Run {
        let run = feed(&mut self.guard(&["hook", agent]), self.event(event));
        assert_eq!((run.code, run.stderr.as_str()), (0, ""));
        run
    }

    /// Starts the session, and returns its canary.
    pub fn start(&self, agent: &str) -> String {
        self.hook(agent, json!({ "hook_event_name": "SessionStart", "source": "startup" })).canary()
    }

    pub fn say(&self, agent: &str, prompt: &str) -> Run {
        self.hook(agent, json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }))
    }
}

pub fn state_file(agent: &str) -> String {
    format!(".local/state/dsh-guard/sessions/{agent}-s.state")
}

pub fn with(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(serde_json::from_value::<serde_json::Map<_, _>>(more).unwrap());
    object
}

pub fn tool(name: &str, input: Value) -> Value {
    json!({ "hook_event_name": "PreToolUse", "tool_name": name, "tool_input": input, "tool_use_id": "c1" })
}

pub fn bash(command: &str) -> Value {
    tool("Bash", json!({ "command": command }))
}

/// The same call, at another event.
pub fn at(event: &str, call: Value) -> Value {
    with(call, json!({ "hook_event_name": event }))
}

pub fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Run {
    let mut child = command.spawn().unwrap();
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    std::thread::scope(|scope| {
        // A program may refuse its input without reading all of it.
        scope.spawn(move || stdin.write_all(input));
        finish(child)
    })
}

pub fn finish(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap_or(-1), stdout, stderr }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(if self.stdout.is_empty() { "null" } else { &self.stdout }).unwrap()
    }

    fn text(&self, pointers: &[&str]) -> String {
        let reply = self.json();
        pointers.iter().find_map(|pointer| reply.pointer(pointer)?.as_str()).unwrap_or_default().to_owned()
    }

    /// A hook's decision, which is empty if it has none.
    pub fn decision(&self) -> String {
        self.text(&["/hookSpecificOutput/permissionDecision", "/hookSpecificOutput/decision/behavior"])
    }

    pub fn reason(&self) -> String {
        self.text(&["/hookSpecificOutput/permissionDecisionReason", "/hookSpecificOutput/decision/message"])
    }

    pub fn warning(&self) -> String {
        self.text(&["/systemMessage"])
    }

    pub fn canary(&self) -> String {
        format!("DSHCANARY_{}", self.after("DSHCANARY_", 32))
    }

    pub fn approval_code(&self) -> String {
        self.after("dsh-guard allow-once ", 8)
    }

    fn after(&self, marker: &str, length: usize) -> String {
        self.stdout.split_once(marker).unwrap().1.chars().take(length).collect()
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
