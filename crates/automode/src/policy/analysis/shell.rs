//! Hears the commands and redirects that guard-shell finds.

use guard_shell::{Budget, Command, Host, Open, Role, Scope, Source, Start, Text, Unseen, listed};

use super::{Analysis, Content, Current, mark};
use crate::policy::disk::{Style, names_in};
use crate::policy::{programs, rules};

/// Variables that change how a program looks, and never what it runs, reads or writes.
const HARMLESS: &str = "LANG LANGUAGE TZ TERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR CLICOLOR_FORCE CI GREP_COLOR GREP_COLORS \
    LS_COLORS GIT_TERMINAL_PROMPT GIT_OPTIONAL_LOCKS TIME_STYLE IFS";

impl Analysis<'_> {
    /// Judges the shell text of a call.
    pub fn shell(&mut self, text: &str) {
        self.check_denied(text);
        guard_shell::walk(text, self.start(), self);
    }

    /// Judges a call that names its program and arguments, with no shell.
    pub fn argv(&mut self, argv: &[Text]) {
        guard_shell::walk_argv(argv, self.start(), self);
    }

    fn start(&self) -> Start {
        Start::in_directory("/").at(self.now.cwd.as_deref())
    }

    /// Judges shell code that the current command, or inline code if there is none, hands to a shell.
    pub fn nested(&mut self, caller: Option<&Command<'_>>, code: &Text) {
        self.run_code(code);
        if code.has_hole() {
            self.object(&rules::PROGRAM);
        }
        self.nested_argv(caller, &["sh".into(), "-c".into(), code.clone()]);
    }

    /// Judges a program that the current command starts.
    pub fn nested_argv(&mut self, caller: Option<&Command<'_>>, argv: &[Text]) {
        let now = self.now.clone();
        let start = caller.map_or_else(|| self.start().nested(), Start::inside);
        guard_shell::walk_argv(argv, start.at(now.cwd.as_deref()), self);
        self.now = now;
    }

    /// The current command is a program whose effects are not all known.
    pub fn run_unknown(&mut self) {
        self.doubt();
        self.runs_unknown = true;
        self.note("has effects", "that are not all known");
        if let Some(cwd) = self.location(&".".into()) {
            self.watch_inside(&cwd);
        }
    }

    fn enter(&mut self, scope: Scope<'_>, line: Option<String>, is_granted: bool) {
        let is_granted = is_granted || self.running.first().is_some_and(|script| script.caller.is_granted);
        self.now = Current {
            line,
            is_granted,
            is_certain: scope.certain,
            missing: scope.missing.map(String::from),
            cwd: scope.cwd().map(String::from),
            ..Current::default()
        };
    }

    /// Whether the script has set a variable that could turn a harmless program into another.
    fn has_odd_environment(&self, scope: Scope<'_>) -> bool {
        scope.variables().any(|(name, is_exported)| {
            let is_inherited = listed("PATH GLOBIGNORE EXECIGNORE", name)
                || self.policy.machine.var(name).is_some() && name != "OLDPWD";
            let is_plain_pager = name.ends_with("PAGER")
                && scope.variable(name).is_some_and(|pager| matches!(pager.value.as_str(), "" | "cat"));
            (is_exported || is_inherited) && !(name.starts_with("LC_") || listed(HARMLESS, name) || is_plain_pager)
        })
    }
}

impl Host for Analysis<'_> {
    fn run(&mut self, command: &Command<'_>) -> Text {
        let line = command.to_string();
        let allow = &self.policy.settings.allow;
        let is_inner = !allow.is_empty() && self.wrapper.len() > line.len() && self.wrapper.ends_with(&line);
        let is_granted = allow.covers(&line) || is_inner && allow.covers_inside(&self.wrapper, &command.program.value);
        if !is_inner && !allow.is_empty() {
            self.wrapper = if command.role == Role::Wrapper { line.clone() } else { String::new() };
        }
        self.step(&line);
        self.check_denied(&line);
        self.enter(command.scope, Some(line), is_granted);
        if command.role != Role::Builtin && self.has_odd_environment(command.scope) {
            // A glob for `git status` does not vouch for whatever `PATH` makes of it.
            self.is_proven = false;
        }
        let output = programs::judge(self, command);
        if output.marks & (mark::CREDENTIAL | mark::ENVIRONMENT) != 0 && !command.captured {
            self.object(&rules::SECRET_PRINT);
        }
        output
    }

    fn unseen(&mut self, what: Unseen) {
        // A glob vouches for a command as written, which this is not a part of.
        self.now.is_granted = self.running.first().is_some_and(|script| script.caller.is_granted);
        let line = self.now.line.take();
        match what {
            Unseen::Doubt => self.doubt(),
            Unseen::Syntax(_) => self.object_to(&rules::SYNTAX, &what),
            Unseen::Recursion => self.object_to(&rules::PROGRAM, &what),
            Unseen::Program(marks) | Unseen::Code(marks) => {
                self.run_code(&Text::unknown().marked(marks));
                self.object_to(&rules::PROGRAM, &what);
            }
        }
        self.now.line = line;
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.budget
    }

    fn open(&mut self, path: &Text, how: Open<'_>, scope: Scope<'_>) -> Text {
        self.enter(scope, None, false);
        if self.trace.is_empty() || matches!(how, Open::Read) {
            self.step("(redirect)");
        }
        match how {
            Open::Replace(text) => self.write(path, Content::Replace(text)),
            Open::Append(text) => self.write(path, Content::Append(text)),
            Open::Read => self.read(path),
        }
        let is_file = matches!(how, Open::Read) && path.known().is_some();
        let file = is_file.then(|| self.location(path)).flatten().map(|file| Source::File(file.path));
        file.map_or_else(Text::unknown, |file| Text::unknown().with_source(file)).marked(self.now.marks)
    }

    fn variable(&mut self, name: &str) -> Option<Text> {
        let machine = &self.policy.machine;
        let home = || Style::NATIVE.spell(&machine.home().to_string_lossy());
        Some(match name {
            "HOME" => home().into(),
            "TMPDIR" => machine.var(name)?.into(),
            "USER" | "LOGNAME" => machine.var(name).map_or_else(Text::name, Text::from),
            "DSH_HOME" | "XDG_CONFIG_HOME" | "XDG_STATE_HOME" | "XDG_CACHE_HOME" | "CODEX_HOME"
            | "CLAUDE_CONFIG_DIR" | "USERPROFILE" => machine.var(name).map_or_else(Text::unknown, Text::from),
            "~root" => "/root".into(),
            _ => match name.strip_prefix('~') {
                Some(user) if machine.var("USER") == Some(user) => home().into(),
                Some(user) => format!("/home/{user}").into(),
                None => Text::unknown().marked(if machine.is_credential(name) { mark::CREDENTIAL } else { 0 }),
            },
        })
    }

    fn directory(&mut self, path: &str) -> Option<String> {
        let location = self.disk.resolve(path, true);
        self.disk.is_directory(&location).then_some(location.path)
    }

    fn list(&mut self, path: &str) -> Option<Vec<String>> {
        const MAX_NAMES: usize = 20_000;
        let location = self.disk.resolve(path, true);
        let mut names = location.kind.map_or_else(Vec::new, |_| names_in(&location.path, MAX_NAMES));
        let planned =
            self.disk.planned_under(&location.path).filter(|(_, planned)| !planned.is_removed).take(MAX_NAMES);
        names.extend(
            planned
                .filter_map(|(path, _)| Style::Posix.below(path, &location.path)?.split('/').next())
                .map(String::from),
        );
        names.retain(|name| !name.is_empty());
        names.sort_unstable();
        names.dedup();
        (names.len() < MAX_NAMES).then_some(names)
    }

    fn enter_script(&mut self, path: &Text, scope: Scope<'_>) -> Vec<String> {
        self.now.cwd = scope.cwd().map(String::from);
        self.enter_script_file(path)
    }

    fn leave_script(&mut self) {
        self.leave();
    }
}
