//! Adds a bundle to the user's own DSH.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use serde_json::Value;

use crate::bundle::{self, Bundle, Profile};
use crate::files::{copy, read, sha256};
use crate::node::Node;
use crate::shell::{find_in, path, run, step};

pub fn install(bundle: Bundle, dsh_profile: &str, profile: Profile) -> Result<()> {
    let home = dsh_home()?;
    refuse_overlap(bundle, &home, dsh_profile)?;
    let mut dsh = dsh()?;
    let built = bundle::pack(&[bundle], profile)?.pop().context("nothing was packed")?;

    // The profile reads the tarball again on later installs, so it must outlive the checkout. And pnpm takes a path
    // that it knows for up to date, so each build needs a name of its own.
    let shelf = home.join("dsh-guard").join(dsh_profile).join(bundle.name());
    let kept = shelf.join(format!("{:.12}.tgz", sha256(&built)?));
    copy(&built, &kept)?;

    dsh.args(["plugin", "--profile", dsh_profile, "add"]).arg(&kept).current_dir(std::env::current_dir()?);
    step(&format!("Adding {} to the profile {dsh_profile}", bundle.package()), || run(&mut dsh))?;
    for earlier in fs::read_dir(shelf)?.flatten().map(|entry| entry.path()).filter(|file| *file != kept) {
        fs::remove_file(earlier)?;
    }
    eprintln!("Installed. Restart DSH to load it.");
    Ok(())
}

fn dsh_home() -> Result<PathBuf> {
    let home = std::env::var_os("DSH_HOME").filter(|home| !home.is_empty()).map(Into::into);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".dsh"))).context("set DSH_HOME")?;
    Ok(std::path::absolute(home)?)
}

/// The user's `dsh`. One who runs it through npx has none on `PATH`, and any version edits the same profile.
fn dsh() -> Result<Command> {
    let node = Node::find()?;
    if find_in(&path(), "dsh").is_some() {
        return Ok(node.command("dsh"));
    }
    let mut pinned = node.command("node");
    pinned.arg(node.install_pin("host")?.join("node_modules/@deepseek-ai/dsh/lib/bin.js"));
    Ok(pinned)
}

/// DSH does not start with a guard installed twice.
fn refuse_overlap(bundle: Bundle, home: &Path, dsh_profile: &str) -> Result<()> {
    let manifest = read(&home.join("profiles").join(dsh_profile).join("package.json")).unwrap_or_default();
    let manifest: Value = serde_json::from_str(&manifest).unwrap_or_default();
    let is_installed = |package: &String| manifest.get("dependencies").is_some_and(|all| all.get(package).is_some());
    let overlapping =
        Bundle::value_variants().iter().filter(|&&other| (other == Bundle::All) != (bundle == Bundle::All));
    let installed = overlapping.map(|other| other.package()).filter(is_installed).collect::<Vec<_>>().join(" ");
    ensure!(
        installed.is_empty(),
        "{} would install a guard twice. First run: dsh plugin --profile {dsh_profile} remove {installed}",
        bundle.package()
    );
    Ok(())
}
