//! The `allow` rules that would have saved the most reviews.

use std::collections::{HashMap, VecDeque};
use std::fmt::Write;

use automode::Record;
use guard_core::{REDACTED, printable};
use serde::Serialize;
use serde_json::Value;

use super::entry::Outcome;

const MAX_COMMANDS: usize = 20_000;
const MAX_QUESTIONS: usize = 64;
const MAX_SUGGESTIONS: usize = 10;

/// A reviewed command. Its rule is the exact text: `git push *` would also let `--force` through.
#[derive(Clone, Default, Serialize)]
pub struct Suggestion {
    allow: String,
    reviews: u64,
    approved: u64,
    #[serde(skip)]
    refused: bool,
}

#[derive(Default)]
pub struct Advice {
    commands: HashMap<String, Suggestion>,
    /// The latest calls that were left to a human, whose answers follow on lines of their own.
    questions: VecDeque<Record>,
}

impl Advice {
    pub fn add_decision(&mut self, record: &Record, outcome: Outcome) {
        if commands(record).next().is_none() {
            return;
        }
        if self.commands.len() >= MAX_COMMANDS {
            self.forget_the_rarest();
        }
        for command in commands(record) {
            self.commands.entry(command.clone()).or_default().reviews += 1;
        }
        if outcome == Outcome::Asked {
            self.questions.truncate(MAX_QUESTIONS);
            self.questions.push_front(record.clone());
        } else if record.tier != automode::Tier::Failure.name() {
            self.settle(record, outcome);
        }
    }

    pub fn add_answer(&mut self, answer: &Record, outcome: Outcome) {
        let is_answered = |asked: &Record| asked.call_id == answer.call_id && asked.session_id == answer.session_id;
        if let Some(question) = self.questions.iter().position(is_answered).and_then(|at| self.questions.remove(at)) {
            self.settle(&question, outcome);
        }
    }

    fn settle(&mut self, record: &Record, outcome: Outcome) {
        for command in commands(record) {
            if let Some(seen) = self.commands.get_mut(command) {
                seen.approved += u64::from(outcome == Outcome::Allowed);
                seen.refused |= outcome == Outcome::Denied;
            }
        }
    }

    fn forget_the_rarest(&mut self) {
        let mut counts: Vec<_> = self.commands.values().map(|seen| seen.reviews).collect();
        let (_, &mut median, _) = counts.select_nth_unstable(MAX_COMMANDS / 2);
        self.commands.retain(|_, seen| seen.reviews > median);
    }

    /// The commands that were never refused, approved ones first.
    pub fn suggestions(&self) -> Vec<Suggestion> {
        let unrefused = self.commands.iter().filter(|(_, seen)| !seen.refused);
        let mut ranked: Vec<_> =
            unrefused.map(|(command, seen)| Suggestion { allow: command.clone(), ..*seen }).collect();
        ranked.sort_by_cached_key(|seen| (seen.approved == 0, std::cmp::Reverse(seen.reviews), seen.allow.clone()));
        ranked.truncate(MAX_SUGGESTIONS);
        ranked
    }
}

/// The record's commands that a glob can spell and mean nothing more.
fn commands(record: &Record) -> impl Iterator<Item = &String> {
    let is_literal = |command: &&String| {
        !command.contains(['*', '?', '[', '{', '\\']) && !command.contains(REDACTED) && printable(command) == **command
    };
    record.call.iter().flat_map(|call| &call.commands).filter(is_literal)
}

/// A config section to paste. A command that nobody ever approved is in it only as a comment.
pub fn yaml(suggestions: &[Suggestion]) -> String {
    if suggestions.is_empty() {
        return String::new();
    }
    let mut yaml =
        "# If your config has an auto-mode section, merge this into it.\nauto-mode:\n  allow:\n    - $defaults\n"
            .to_owned();
    for Suggestion { allow, reviews, approved, .. } in suggestions {
        let comment = if *approved == 0 { "# " } else { "" };
        let _ = writeln!(yaml, "    {comment}- {}  # reviews: {reviews}, approved: {approved}", Value::from(&**allow));
    }
    yaml
}
