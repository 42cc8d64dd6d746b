//! Asks git what is saved, in a way that cannot run the repository's own hooks, filters or helpers.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::rc::Rc;
use std::sync::mpsc;
use std::time::Duration;

use super::{Style, ancestors};
use crate::Machine;

/// A git that takes longer is hung. That is never taken for "nothing is lost".
const PATIENCE: Duration = Duration::from_secs(5);
const MAX_OUTPUT: u64 = 64 << 20;
/// The most times that one call starts git.
const MAX_RUNS: usize = 64;

/// A path that differs from the last commit.
#[derive(Debug)]
pub(crate) struct Change {
    /// Absolute. An untracked or ignored directory stands for all that it holds.
    pub path: String,
    /// Git's two status letters, for the index and the work tree: `.M`, `A.`, `UU`, `??`, `!!`.
    pub status: [u8; 2],
    /// The ids of its content in the last commit and in the index.
    pub saved: [String; 2],
}

/// The state of one part of a repository.
#[derive(Debug)]
pub(crate) struct Snapshot {
    scope: String,
    pub root: String,
    /// In order of path.
    pub changes: Vec<Change>,
    /// Files that git tracks and watches. One marked `assume-unchanged` or `skip-worktree` may hide edits.
    watched: BTreeSet<String>,
}

impl Snapshot {
    /// The change to `path`, or to a directory that holds it.
    pub fn change(&self, path: &str) -> Option<&Change> {
        let find =
            |path: &str| self.changes.get(self.changes.binary_search_by(|change| change.path.as_str().cmp(path)).ok()?);
        ancestors(path).take_while(|path| path.len() > self.root.len()).find_map(find)
    }

    pub fn is_committed(&self, path: &str) -> bool {
        self.watched.contains(path) && self.change(path).is_none()
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.change(path).is_some_and(|change| change.status == *b"!!")
    }
}

#[derive(Debug)]
pub(crate) struct Git<'a> {
    machine: &'a Machine,
    snapshots: Vec<Rc<Snapshot>>,
    runs: usize,
}

impl<'a> Git<'a> {
    pub fn new(machine: &'a Machine) -> Self {
        Self { machine, snapshots: Vec::new(), runs: 0 }
    }

    /// The top of the work tree that holds the directory `path`.
    pub fn root_of(path: &str) -> Option<&str> {
        ancestors(path).find(|path| Path::new(path).join(".git").exists())
    }

    /// The state of at least `path` in the work tree at `root`, or `None` if git does not answer.
    pub fn snapshot(&mut self, root: &str, path: &str) -> Option<Rc<Snapshot>> {
        if let Some(known) =
            self.snapshots.iter().find(|known| known.root == root && Style::NATIVE.is_within(path, &known.scope))
        {
            return Some(known.clone());
        }
        // One top-level name is quick in a large repository. A call that asks twice gets the whole.
        let top = Style::NATIVE
            .below(path, root)?
            .split('/')
            .next()
            .filter(|top| !top.is_empty() && self.snapshots.is_empty());
        let join = |name: &str| format!("{}/{}", root.trim_end_matches('/'), name.trim_end_matches('/'));
        let start = |git: &mut Self, command: &str, filters: &str| {
            git.start(root, &command.split(' ').chain(["--", top.unwrap_or(".")]).collect::<Vec<_>>(), filters)
        };
        // It needs neither of the others, so it runs beside them.
        let listing = start(self, "ls-files -z -v", "")?;
        let filters = self.ask(root, &["config", "-z", "--name-only", "--list"])?;
        let status =
            "status --porcelain=v2 -z --no-renames --untracked-files=normal --ignored=matching --ignore-submodules=all";
        let status = start(self, status, &filters)?;
        let mut changes: Vec<_> = self.finish(status)?.split('\0').filter_map(|line| change(line, join)).collect();
        changes.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let watched = self.finish(listing)?.split('\0').filter_map(|line| line.strip_prefix("H ")).map(join).collect();
        let snapshot =
            Rc::new(Snapshot { scope: top.map_or(root.to_owned(), join), root: root.to_owned(), changes, watched });
        self.snapshots.push(snapshot.clone());
        Some(snapshot)
    }

    /// What a git command that reads only refs or config prints, or `None` if it fails.
    pub fn ask(&mut self, directory: &str, args: &[&str]) -> Option<String> {
        let run = self.start(directory, args, "")?;
        self.finish(run)
    }

    /// `keys` are the repository's config keys. Each filter among them is turned off.
    fn start(&mut self, directory: &str, args: &[&str], keys: &str) -> Option<Run> {
        self.runs += 1;
        if self.runs > MAX_RUNS {
            return None;
        }
        // A directory of the project on the PATH could hold a `git` of its own.
        let path = self.machine.var("PATH").unwrap_or("/usr/local/bin:/usr/bin:/bin");
        let project = Self::root_of(directory).unwrap_or(directory);
        let programs = std::env::split_paths(path).filter(|entry| entry.is_absolute() && !entry.starts_with(project));
        let program = programs
            .map(|entry| entry.join(format!("git{}", std::env::consts::EXE_SUFFIX)))
            .find(|git| git.is_file())?;
        let mut git = Command::new(program);
        git.args(["--no-optional-locks", "--no-pager", "--literal-pathspecs"])
            .args(args)
            .current_dir(directory)
            .env_clear();
        git.envs(
            ["HOME", "PATH", "XDG_CONFIG_HOME", "SYSTEMROOT"]
                .into_iter()
                .filter_map(|name| Some((name, self.machine.var(name)?))),
        );
        git.envs([
            ("GIT_NO_LAZY_FETCH", "1"),
            ("GIT_ALLOW_PROTOCOL", "none"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("LC_ALL", "C"),
        ]);
        let filters = keys.split('\0').filter(|key| key.starts_with("filter."));
        let off: Vec<_> = ["core.fsmonitor", "core.hooksPath"].into_iter().chain(filters).collect();
        git.env("GIT_CONFIG_COUNT", off.len().to_string());
        for (at, key) in off.iter().enumerate() {
            git.env(format!("GIT_CONFIG_KEY_{at}"), key)
                .env(format!("GIT_CONFIG_VALUE_{at}"), if at == 1 { "/dev/null" } else { "" });
        }
        git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok().map(Run)
    }

    /// What `run` prints, if it succeeds in time.
    fn finish(&mut self, mut run: Run) -> Option<String> {
        let (stdout, (sender, receiver)) = (run.0.stdout.take(), mpsc::channel());
        let reader = std::thread::Builder::new().spawn(move || {
            let mut output = Vec::new();
            let length = stdout.and_then(|stdout| stdout.take(MAX_OUTPUT).read_to_end(&mut output).ok());
            sender.send(length.filter(|length| (*length as u64) < MAX_OUTPUT).map(|_| output))
        });
        let Some(output) = reader.ok().and_then(|_| receiver.recv_timeout(PATIENCE).ok()).flatten() else {
            self.runs = MAX_RUNS;
            return None;
        };
        run.0.wait().is_ok_and(|status| status.success()).then(|| String::from_utf8_lossy(&output).into_owned())
    }
}

/// A running git, which is ended when it is given up on.
struct Run(Child);

impl Drop for Run {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// Reads one record of `git status --porcelain=v2`.
fn change(record: &str, join: impl Fn(&str) -> String) -> Option<Change> {
    let (kind, rest) = record.split_once(' ')?;
    let count = match kind {
        "1" => 8,
        "u" => 10,
        _ => 1,
    };
    let fields: Vec<_> = rest.splitn(count, ' ').collect();
    let (status, saved) = match (kind, fields.as_slice()) {
        ("1", [status, _, _, _, _, head, index, _]) => (*status, [*head, *index]),
        ("u", _) => ("UU", [""; 2]),
        ("?", _) => ("??", [""; 2]),
        ("!", _) => ("!!", [""; 2]),
        _ => return None,
    };
    Some(Change {
        path: join(fields.last()?),
        status: status.as_bytes().try_into().ok()?,
        saved: saved.map(String::from),
    })
}
