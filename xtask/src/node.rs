//! Finds or installs Node, pnpm and the pinned packages.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use crate::files::{copy, read, root, target};
use crate::programs::conda_install;
use crate::shell::{find_in, path, run, step};

/// A program, and the oldest version of it that will do.
struct Need {
    program: &'static str,
    oldest: (u32, u32),
    conda: &'static str,
    advice: &'static str,
}

const NODE: Need =
    Need { program: "node", oldest: (22, 19), conda: "nodejs=24", advice: "Node 22.19 or later, from nodejs.org" };
const PNPM: Need =
    Need { program: "pnpm", oldest: (10, 0), conda: "pnpm=10", advice: "pnpm 10 or later: npm install -g pnpm@10" };

/// A `PATH` on which Node and pnpm are new enough.
pub struct Node {
    path: Vec<PathBuf>,
}

impl Node {
    /// Takes Node and pnpm from `PATH`, or else installs both under `target/`.
    pub fn find() -> Result<Self> {
        let own = Self { path: path() };
        let missing: Vec<&str> = [NODE, PNPM].iter().filter(|need| !own.has(need)).map(|need| need.advice).collect();
        if missing.is_empty() {
            return Ok(own);
        }
        let prefix = target("conda/node");
        let installed = Self { path: [prefix.join("bin"), prefix.clone()].into_iter().chain(path()).collect() };
        if !(installed.has(&NODE) && installed.has(&PNPM)) {
            conda_install(&prefix, &[NODE.conda, PNPM.conda], &missing.join(", and "))?;
        }
        Ok(installed)
    }

    /// [`Node::find`], with the pinned DSH installed for the rig.
    pub fn with_host() -> Result<Self> {
        let node = Self::find()?;
        node.install_pin("host")?;
        Ok(node)
    }

    fn has(&self, need: &Need) -> bool {
        let version = || {
            // Outside the checkout, where pnpm does not look at a package.json.
            let mut command = self.command(need.program);
            let output =
                command.arg("--version").current_dir(std::env::temp_dir()).stderr(Stdio::null()).output().ok()?;
            let text = String::from_utf8(output.stdout).ok()?;
            let mut numbers = text.trim().trim_start_matches('v').split('.').map(str::parse::<u32>);
            Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
        };
        version().is_some_and(|version| version >= need.oldest)
    }

    /// `program` from this `PATH`, in the checkout.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(find_in(&self.path, program).unwrap_or_else(|| program.into()));
        self.equip(&mut command).current_dir(root());
        command
    }

    /// Gives this `PATH` to `command`.
    pub fn equip<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command
            .env("PATH", std::env::join_paths(&self.path).unwrap_or_default())
            .env("npm_config_update_notifier", "false")
    }

    /// Installs `rig/pins/NAME` in `target/node/NAME`, unless it is there already.
    pub fn install_pin(&self, name: &str) -> Result<PathBuf> {
        let (pin, place) = (root().join("rig/pins").join(name), target("node").join(name));
        let (lock, stamp) = (read(&pin.join("pnpm-lock.yaml"))?, place.join("node_modules/.installed"));
        if read(&stamp).ok().as_ref() != Some(&lock) {
            for file in fs::read_dir(&pin)?.flatten().filter(|entry| entry.path().is_file()) {
                copy(&file.path(), &place.join(file.file_name()))?;
            }
            step(&format!("Installing the pinned {name} in target/node"), || self.pnpm_install(&place))?;
            fs::write(stamp, lock)?;
        }
        Ok(place)
    }

    /// Installs what the lockfile in `directory` names, and runs none of its scripts.
    pub fn pnpm_install(&self, directory: &Path) -> Result<()> {
        let args = ["install", "--frozen-lockfile", "--ignore-scripts", "--config.confirm-modules-purge=false"];
        run(self.command("pnpm").args(args).current_dir(directory).stdout(std::io::stderr()))
    }
}
