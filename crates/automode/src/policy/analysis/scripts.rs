//! Scripts that a call runs: their text is read and judged like the call's own.

use guard_shell::{Budget, Text};

use super::{Analysis, Current, Target};
use crate::policy::disk::{Git, Kind, Location, file_name, parent, read_text};
use crate::policy::{Script, rules};

/// The work that one script may take. A longer one is not followed to its end, which is no reason to deny the call.
const SCRIPT_WORK: usize = 16 << 20;
/// The most scripts whose text is kept for a reviewer.
const MAX_KEPT: usize = 16;

/// A script that is being followed.
pub(super) struct Running {
    /// What to call it in a reason.
    pub name: Option<String>,
    /// The file that holds it, unless the call itself would have changed that.
    file: Option<String>,
    pub caller: Current,
    budget: Budget,
    /// How many findings there were before it.
    findings: usize,
}

impl Analysis<'_> {
    /// Begins a script that is kept in `file`. Says whether it is new, and not one that runs itself.
    pub fn enter_named(&mut self, name: Option<String>, file: Option<String>, body: &str) -> bool {
        self.run_unknown();
        let is_new = self.running.iter().all(|running| running.name != name);
        if let Some(name) = name.as_ref().filter(|name| {
            !body.is_empty() && self.scripts.len() < MAX_KEPT && self.scripts.iter().all(|kept| kept.name != **name)
        }) {
            self.scripts.push(Script { name: name.clone(), body: body.to_owned() });
        }
        let share = self.budget.share(SCRIPT_WORK.min(self.budget.left()));
        let budget = std::mem::replace(&mut self.budget, share);
        let file = file.filter(|file| !self.disk.planned.contains_key(file));
        self.running.push(Running { name, file, caller: self.now.clone(), budget, findings: self.findings.len() });
        is_new
    }

    /// Ends the latest script. In one that the agent did not write, only definite effects count.
    pub fn leave(&mut self) {
        if let Some(limit) =
            self.budget.passed().filter(|_| self.running.last().is_some_and(|script| script.budget.passed().is_none()))
        {
            self.object_to(&rules::SCRIPT, limit);
        }
        let Some(script) = self.running.pop() else { return };
        let spent = SCRIPT_WORK.min(script.budget.left()).saturating_sub(self.budget.left());
        self.budget = script.budget;
        self.budget.spend(spent / 4);
        let mut inside = self.findings.split_off(script.findings.min(self.findings.len()));
        if inside.iter().any(|(_, is_excusable)| *is_excusable)
            && script.file.is_some_and(|file| self.is_established(&file))
        {
            inside.retain(|(_, is_excusable)| !is_excusable);
        }
        // A committed script does not vouch for an uncommitted one that it runs.
        self.findings.extend(inside.into_iter().map(|(finding, _)| (finding, false)));
        self.now = script.caller;
    }

    /// Whether the script at `path` is committed and unchanged, or was installed where an agent's edit is reviewed.
    fn is_established(&mut self, path: &str) -> bool {
        if self.ledger.owns(path) && !path.contains("/node_modules/") && !path.contains("/bin/activate") {
            return false;
        }
        let is_installed =
            !self.is_trusted(path) || path.contains("/node_modules/") || file_name(path).starts_with("activate");
        is_installed
            || parent(path)
                .and_then(Git::root_of)
                .is_some_and(|root| self.git.snapshot(root, path).is_some_and(|snapshot| snapshot.is_committed(path)))
    }

    /// Each text that the file at `location` may hold when it runs, or `None` if one cannot be read.
    pub fn versions(&mut self, location: &Location) -> Option<Vec<String>> {
        let (mut path, mut versions) = (location.path.as_str(), Vec::new());
        for _ in 0..8 {
            let planned = self.disk.planned.get(path);
            versions.extend(planned.into_iter().flat_map(|planned| planned.contents.iter().cloned()));
            if !planned.is_some_and(|planned| planned.is_replaced) && std::path::Path::new(path).exists() {
                versions.push(read_text(path)?);
            }
            match planned.and_then(|planned| planned.copied_from.as_deref()) {
                Some(source) => path = source,
                None => return Some(versions),
            }
        }
        None
    }

    pub(super) fn enter_script_file(&mut self, word: &Text) -> Vec<String> {
        let target = self.locate(word, true);
        let Target::At(location) = &target else {
            if !matches!(target, Target::Stream) {
                self.object_to(&rules::SCRIPT, "its path is not known");
            }
            self.run_code(word);
            self.enter_named(None, None, "");
            return Vec::new();
        };
        self.effect("runs", &location.path);
        let before = self.findings.len();
        self.read_file(location, None);
        // A project's own script may load the project's `.env`.
        for (finding, is_excusable) in self.findings.iter_mut().skip(before) {
            *is_excusable = finding.rule.id == rules::SECRET_READ.id;
        }
        self.run_code(&Text::unknown().marked(self.disk.marks(&location.path)));
        let is_secret = self.now.marks & super::mark::SECRET != 0;
        let versions = if is_secret || location.kind == Some(Kind::Directory) {
            Some(Vec::new())
        } else {
            self.versions(location)
        };
        let is_edited = self.disk.planned.get(&location.path).is_some_and(|planned| planned.is_edited);
        let is_missing = location.kind.is_none() && versions.as_ref().is_some_and(Vec::is_empty);
        let is_unread =
            is_missing && self.has_fetched && !file_name(&location.path).starts_with("activate") || is_edited;
        let name = self.show(&location.path);
        let on_disk = Some(&location.path)
            .filter(|path| !self.disk.planned.contains_key(*path))
            .and(versions.as_ref())
            .and_then(|all| all.last());
        let is_new = self.enter_named(Some(name), Some(location.path.clone()), on_disk.map_or("", String::as_str));
        if versions.is_none() || is_unread {
            self.object_to(
                &rules::SCRIPT,
                if is_unread { "the call makes or changes it first" } else { "it is not a text file under 1 MiB" },
            );
        }
        versions.filter(|_| is_new).unwrap_or_default()
    }
}
