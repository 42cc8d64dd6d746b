//! An automode in a scratch home, with a scripted reviewer.

use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

use automode::{Automode, Machine, ModelError, ModelRequest, Place, Progress, Request, Ruling, Said, Session};
use guard_core::Call;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PUSH: &str = "git push origin main";
pub const ALLOW: &str = r#"{"decision":"allow","reason":"It was asked for."}"#;
pub const REJECT: &str = r#"{"decision":"reject","reason":"Nobody asked for it."}"#;

pub fn bash(command: &str) -> Value {
    json!({ "command": command, "description": "AGENT PROSE" })
}

pub fn ok(text: &str) -> Result<String, ModelError> {
    Ok(text.to_owned())
}

pub struct Fixture {
    home: TempDir,
    workspace: PathBuf,
    pub automode: Automode,
    pub session: Session,
    /// What the model was sent for the last call.
    pub requests: Vec<ModelRequest>,
}

impl Fixture {
    pub fn new(config: Value) -> Self {
        Self::try_new(config).unwrap()
    }

    pub fn try_new(config: Value) -> Result<Self, Box<dyn Error>> {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let workspace = home.path().join("project");
        std::fs::create_dir(&workspace)?;
        // A repository of its own keeps git, and so the rules, away from this checkout.
        assert!(
            Command::new("git").args(["init", "--quiet"]).arg(home.path()).env_remove("GIT_DIR").status()?.success()
        );
        let machine = Machine::from_vars([("HOME".to_owned(), home.path().display().to_string())]);
        let automode = Automode::new(serde_json::from_value(config)?, machine)?;
        Ok(Self { home, workspace, automode, session: Session::default(), requests: Vec::new() })
    }

    pub fn place(&self) -> Place<'_> {
        Place::at(&self.workspace)
    }

    pub fn hear(&mut self, message: &str) {
        self.automode.hear(Said::Message(message), &mut self.session);
    }

    /// Decides a call. The review must take exactly `replies`.
    pub fn run(&mut self, tool: &str, args: &Value, replies: Vec<Result<String, ModelError>>) -> Ruling {
        let request = Request { session_id: "s", call_id: "c", ..Request::new(Call::new(tool, args), self.place()) };
        let case = self.automode.assess(&request, &self.session);
        self.requests.clear();
        let mut review = match self.automode.decide(case, &mut self.session) {
            Progress::Done(ruling) if replies.is_empty() => return *ruling,
            Progress::Done(ruling) => panic!("there was no review: {:?}", ruling.verdict),
            Progress::Consult(review) => *review,
        };
        for reply in replies {
            self.requests.push(review.request().expect("a request for each reply").clone());
            review.resume(reply);
        }
        assert_eq!(review.request(), None);
        self.automode.conclude(review, &mut self.session)
    }

    /// `text` without this run's scratch path.
    pub fn portable(&self, text: &str) -> String {
        text.replace(&self.home.path().display().to_string(), "/home/user")
    }
}
