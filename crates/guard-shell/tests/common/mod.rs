use guard_shell::{Budget, Command, Host, Open, Role, Scope, Start, Text, Unseen, walk};

/// Hears the programs that would run, on a machine with `/work/{src/{a.rs,b.rs},.env}`.
#[derive(Default)]
pub struct Recorder {
    pub lines: Vec<String>,
    pub is_opaque: bool,
    pub budget: Budget,
}

impl Recorder {
    pub fn of(text: &str) -> Self {
        let mut recorder = Self::default();
        walk(text, Start::in_directory("/work"), &mut recorder);
        recorder
    }

    fn note(&mut self, line: String) {
        if !self.lines.iter().rev().take(1000).any(|noted| *noted == line) {
            self.lines.push(line);
        }
    }
}

impl Host for Recorder {
    fn run(&mut self, command: &Command<'_>) -> Text {
        if command.role == Role::Program {
            let args: Vec<_> = command.args.iter().map(|arg| format!(" <{arg}>")).collect();
            let place = command
                .scope
                .cwd()
                .map_or(" @?".into(), |cwd| if cwd == "/work" { String::new() } else { format!(" @{cwd}") });
            self.note(format!("{}{}{place}", command.program, args.concat()));
        }
        Text::unknown()
    }

    fn unseen(&mut self, what: Unseen) {
        self.is_opaque |= what != Unseen::Doubt;
        self.note(if what == Unseen::Doubt { "?" } else { "??" }.into());
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn open(&mut self, path: &Text, how: Open<'_>, _: Scope<'_>) -> Text {
        self.note(match how {
            Open::Read => format!("< {path}"),
            Open::Replace(content) => format!("> {path} {:?}", content.to_string()),
            Open::Append(_) => format!(">> {path}"),
        });
        Text::unknown()
    }

    fn variable(&mut self, name: &str) -> Option<Text> {
        Some(if name == "HOME" { "/home/u".into() } else { Text::unknown() })
    }

    fn directory(&mut self, path: &str) -> Option<String> {
        ["/work", "/work/src", "/home/u"].contains(&path).then(|| path.to_owned())
    }

    fn list(&mut self, path: &str) -> Option<Vec<String>> {
        let names: &[&str] = match path.trim_end_matches('/') {
            "/work" => &["src", ".env"],
            "/work/src" => &["a.rs", "b.rs"],
            _ => &[],
        };
        Some(names.iter().map(|name| (*name).to_owned()).collect())
    }
}
