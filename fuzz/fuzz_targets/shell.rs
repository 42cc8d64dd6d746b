//! Shell text, through guard-shell alone and then through the policy. Nothing is executed.
#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use automode::{Config, Ledger, Machine, Place, Policy};
use guard_core::Call;
use guard_shell::{Budget, Command, Host, Start, Text, Unseen, walk};

#[derive(Default)]
struct Printer(Budget);

impl Host for Printer {
    fn run(&mut self, command: &Command<'_>) -> Text {
        std::hint::black_box(command.to_string());
        Text::unknown()
    }

    fn unseen(&mut self, what: Unseen) {
        std::hint::black_box(what.to_string());
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.0
    }
}

/// A small project in a scratch home. With no git on its `PATH`, no process is ever started.
static SCRATCH: LazyLock<(PathBuf, Policy)> = LazyLock::new(|| {
    let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/home");
    let files = [
        (".ssh/id_rsa", ""),
        ("app/.git/HEAD", ""),
        ("app/.env", "A=1\n"),
        ("app/src/a.rs", "text\n"),
        ("app/run.sh", "#!/bin/sh\ncd \"$1\" && rm -r \"$2\"; . ./run.sh\n"),
        ("app/package.json", r#"{"scripts":{"test":"npm run test && sh run.sh"}}"#),
    ];
    for (name, text) in files {
        std::fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
        std::fs::write(home.join(name), text).unwrap();
    }
    let vars = [("HOME", home.clone()), ("PATH", home.join("bin"))];
    let machine = Machine::from_vars(vars.map(|(name, path)| (name.to_owned(), path.display().to_string())));
    (home.join("app"), Policy::new(&Config::default(), machine).unwrap())
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    walk(text, Start::in_directory("/work"), &mut Printer::default());

    let (project, policy) = &*SCRATCH;
    let args = serde_json::json!({ "command": text });
    let assessment = policy.assess(&Call::new("bash", &args), Place::at(project), &Ledger::default());
    assert!(!assessment.verdict.reason.is_empty());
    assert!(assessment.findings.iter().all(|finding| finding.rule.decision <= assessment.verdict.decision));
    assert!(assessment.inert.iter().all(|range| text.get(range.clone()).is_some()));
    assessment.steps();
});
