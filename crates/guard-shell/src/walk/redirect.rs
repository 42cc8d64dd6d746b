//! Redirects: what a command reads, and where its output goes.

use std::rc::Rc;

use super::Walker;
use crate::state::{Flow, State};
use crate::syntax::{Node, Part, Redirect, RedirectKind, bare};
use crate::{Open, Source, Text, Unseen};

impl Walker<'_> {
    pub(super) fn redirected(&mut self, node: &Node, redirects: &[Redirect], mut state: State) -> Flow {
        let outer = self.frame.stdin.clone();
        let mut outputs = Vec::new();
        let mut diverts = false;
        let mut merges_errors = false;
        let mut reader = None;
        for redirect in redirects {
            // `a > >(b)` is a pipe, so `b` is followed after `a`, with what that printed.
            if let ([Part::Process { script, is_input: false }], None | Some(1), None) =
                (&*redirect.target, redirect.fd, reader)
                && redirect.kind == RedirectKind::Replace
            {
                (reader, diverts) = (Some(script), true);
                continue;
            }
            let targets = match redirect.kind {
                RedirectKind::Text => vec![self.expand_text(&redirect.target, &mut state)],
                _ => self.expand_words(std::slice::from_ref(&redirect.target), &mut state),
            };
            for target in targets {
                let is_number =
                    target.value.chars().all(|digit| digit.is_ascii_digit() || matches!(digit, '-' | Text::NAME));
                let is_stdout = redirect.fd.is_none_or(|fd| fd == 1);
                let input = match redirect.kind {
                    RedirectKind::Text => target,
                    RedirectKind::DuplicateInput => Text::unknown(),
                    RedirectKind::DuplicateOutput if is_number => {
                        merges_errors = true;
                        continue;
                    }
                    RedirectKind::Read => self.read_file(&target, &state),
                    RedirectKind::Append if redirect.fd == Some(0) => {
                        outputs.push((target.clone(), RedirectKind::Append, false));
                        self.read_file(&target, &state)
                    }
                    kind => {
                        diverts |= is_stdout;
                        outputs.push((target, kind, is_stdout));
                        continue;
                    }
                };
                if redirect.fd.is_none_or(|fd| fd == 0) {
                    self.frame.stdin = Some(Rc::new(input));
                }
            }
        }
        let run = |walker: &mut Self| walker.node(node, state.clone().into());
        let (mut flow, printed) = if diverts { self.captured(run) } else { (run(self), Text::unknown()) };
        if merges_errors && !diverts {
            // Output that is moved between descriptors may not arrive, or may come with errors.
            self.print(Text::unknown());
        }
        let is_exec =
            matches!(node, Node::Simple(words) if matches!(words.as_slice(), [word] if bare(word) == Some("exec")));
        if is_exec && !outputs.is_empty() {
            // The file is emptied now, and what later commands put there is not followed.
            self.host.unseen(Unseen::Doubt);
        }
        let unknown = Text::unknown().marked(printed.marks);
        let last = outputs.iter().rposition(|(_, _, is_stdout)| *is_stdout && !is_exec);
        for (at, (target, kind, is_stdout)) in outputs.iter().enumerate() {
            if *is_stdout && matches!(target.value.as_str(), "/dev/stdout" | "/dev/fd/1") {
                self.print(printed.clone());
            }
            let content = if Some(at) == last { &printed } else { &unknown };
            let how = if *kind == RedirectKind::Append { Open::Append(content) } else { Open::Replace(content) };
            self.host.open(target, how, self.frame.scope(&state));
        }
        if let Some(script) = reader {
            let stdin = self.frame.stdin.replace(Rc::new(unknown.clone()));
            self.deeper(|walker| walker.process(|walker| walker.script(script, state.clone().into())));
            self.frame.stdin = stdin;
        }
        if !is_exec {
            self.frame.stdin = outer;
        }
        // A file that cannot be opened keeps the command from running at all.
        if redirects
            .iter()
            .any(|redirect| bare(&redirect.target).is_none_or(|target| target != "/dev/null" && target != "1"))
        {
            flow.failed.add(state.into());
        }
        flow
    }

    /// What reading `path` gives.
    pub(crate) fn read_file(&mut self, path: &Text, state: &State) -> Text {
        match (path.source.as_deref(), path.value.as_str()) {
            (Some(Source::Pipe(text)), _) => text.clone(),
            (_, "/dev/stdin" | "/dev/fd/0") => self.frame.stdin.as_deref().cloned().unwrap_or_default(),
            (_, "/dev/null") => Text::default(),
            _ => self.host.open(path, Open::Read, self.frame.scope(state)),
        }
    }
}
