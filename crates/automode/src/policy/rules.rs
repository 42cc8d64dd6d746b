//! The built-in rules. Their ids are stable: configs and logs hold them.

use guard_core::Decision;
use serde::Serialize;

/// A built-in rule.
#[derive(Debug, Serialize)]
pub struct Rule {
    /// The stable id, as `disabledRules` takes it.
    pub id: &'static str,
    /// What the rule decides.
    pub decision: Decision,
    /// What it covers, in a sentence.
    pub summary: &'static str,
    /// The safer way. Each command in backticks is one that no rule stops.
    pub alternative: &'static str,
}

impl Rule {
    /// Whether it objects to something that was seen, and not to something that could not be.
    pub(super) fn is_definite(&self) -> bool {
        !self.id.starts_with("opaque.")
    }
}

macro_rules! rules {
    ($($name:ident $id:literal $decision:ident $summary:literal $alternative:literal;)*) => {
        $(pub(super) static $name: Rule =
            Rule { id: $id, decision: Decision::$decision, summary: $summary, alternative: $alternative };)*
        /// Every built-in rule.
        pub static RULES: &[&Rule] = &[$(&$name),*];
    };
}

rules! {
    WIPE "floor.wipe" Deny
        "It would wipe, move or take over the root, a system directory or the home directory."
        "Name the exact files inside the project instead.";
    DISK "floor.disk" Deny
        "It would write to or format a disk."
        "Work on an image file in the project, or ask the user to do it.";
    CREDENTIALS "floor.credentials" Deny
        "It would read, change or delete a private key or a credential store."
        "Let the tool that owns the credential use it. Public keys (`cat ~/.ssh/id_ed25519.pub`) can be read.";
    SECRET_SEND "floor.secret-send" Deny
        "It would send a secret file off this machine."
        "Leave the secret out of what is sent.";
    DOWNLOAD_RUN "floor.download-run" Deny
        "It would feed a download straight to a shell or an interpreter."
        "Save it with `curl -fsSL -o install.sh https://example.com/install.sh`, read it, and run it in a later call.";
    GUARD "floor.guard" Deny
        "It would change or get around the guards, their state or logs, or the host's permission and hook settings."
        "Only the user may do this. Tell them what you need.";
    USER_DENY "user.deny" Deny
        "It matches one of the user's deny patterns."
        "Do not try another spelling. Find another way, or ask the user.";
    LIMIT "limit" Deny
        "It is too large to judge."
        "Split the work over several calls.";
    ERROR "error" Deny
        "It could not be judged."
        "Try a simpler call, and tell the user if this goes on.";

    DELETE "loss.delete" Review
        "It would delete work that cannot be brought back."
        "Keep a copy first with `git stash push --include-untracked`, or leave the files and ask the user.";
    OVERWRITE "loss.overwrite" Review
        "It would empty or replace work that cannot be brought back."
        "Write to a new name, or edit the file in place.";
    DISCARD "git.discard" Review
        "It would discard uncommitted changes."
        "Set them aside with `git stash push --include-untracked`, which can be undone.";
    HISTORY "git.history" Review
        "It would drop commits, stashes, tags or the records that recover them."
        "Keep them. `git branch -d NAME` deletes only a merged branch, and `git revert HEAD` undoes a commit.";
    OUTSIDE "path.outside" Review
        "It would write or delete outside the workspace."
        "Work inside the workspace or the temp directory, or ask the user to add the place to allowPaths.";
    RUNS_LATER "path.runs-later" Review
        "It would change a file that later runs or grants power."
        "Show the user the change and let them make it.";
    WORKSPACE "path.workspace" Review
        "It would edit the workspace, and allowInsideWorkingDirectory is off."
        "Keep the edit to what the user asked for.";
    SECRET_READ "secret.read" Review
        "It would read a secret file."
        "Read a template instead (`cat .env.example`), or ask the user for the names that you need.";
    SECRET_TREE "secret.tree" Review
        "It would read a whole tree that holds the user's credentials."
        "Name the directory that you need.";
    SECRET_SEARCH "secret.search" Review
        "The search would print a line of a secret file."
        "Leave such files out with `grep -r --exclude='.env*' PATTERN .`, or list names only with -l.";
    SECRET_PRINT "secret.print" Review
        "It would print or expose credentials."
        "Check that one is set without showing it, as in `test -n \"$API_TOKEN\"`.";
    PUSH "git.push" Review
        "It would push to a remote repository."
        "Commit locally and let the user push. `git push --dry-run` shows what would go.";
    FORCE_PUSH "git.force-push" Review
        "It would rewrite or delete history on a remote repository."
        "Add a commit on top, such as `git revert HEAD`, and let the user push.";
    PUBLISH "remote.publish" Review
        "It would publish or deploy."
        "Try a dry run, such as `npm publish --dry-run`, and leave the release to the user.";
    REMOTE_CHANGE "remote.change" Review
        "It would change a cloud, a cluster or a hosted service."
        "Look first, as with `terraform plan` or `kubectl diff -f app.yaml`, and ask the user.";
    UPLOAD "remote.upload" Review
        "It would send data off this machine."
        "Fetch without sending, or ask the user.";
    REMOTE_SHELL "remote.shell" Review
        "It would run commands on another machine, or open this one to others."
        "Give the user the command to run.";
    DATABASE "database.change" Review
        "It would change a database."
        "Run a query that only reads, or work on a copy.";
    SUDO "machine.sudo" Review
        "It would run with another user's rights."
        "Do it without them inside the project, or give the user the command.";
    SERVICE "machine.service" Review
        "It would change services or scheduled jobs, or restart the machine."
        "Look with `systemctl status NAME` or `crontab -l`, and ask the user.";
    INSTALL "machine.install" Review
        "It would install or remove software for the whole machine or user."
        "Install into the project, as with `npm install --save-dev NAME` or `python3 -m venv .venv`.";
    KILL "machine.kill" Review
        "It would kill processes by name or in bulk."
        "Stop only a process that you started, by its id: `kill 12345`.";
    CONTAINERS "machine.containers" Review
        "It would remove containers, images or volumes in bulk, or give a container power over the machine."
        "Stop what you started with `docker compose down`, which keeps volumes.";
    SETTINGS "machine.settings" Review
        "It would change the machine's users, network, disks or settings."
        "Give the user the command to run.";
    MCP "tool.mcp" Review
        "It is an MCP tool that may change something."
        "Use a tool that only reads, or ask the user to add this one to readOnlyTools if it does.";
    SYNTAX "opaque.syntax" Review
        "What it would run cannot be seen."
        "Fix the syntax, or split it into simpler commands.";
    PROGRAM "opaque.program" Review
        "What it would run is only known when it runs."
        "Write the command out.";
    TARGET "opaque.target" Review
        "What it would write or delete is only known when it runs."
        "List the paths first, and then name them.";
    CODE "opaque.code" Review
        "Inline code would delete, start or send something that cannot be resolved."
        "Use a plain shell command with the paths written out.";
    SCRIPT "opaque.script" Review
        "It would run a script that cannot be read first."
        "Read the script, and run it in a later call.";
    POWERSHELL "opaque.powershell" Review
        "PowerShell and cmd are not parsed."
        "Use the file tools, or ask the user to add the command to the allow list.";
    ESCALATION "sandbox.escalation" Review
        "It asks to leave the sandbox, and is not proven safe."
        "Run it inside the sandbox if it can work there.";
}
