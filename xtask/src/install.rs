//! Adds a bundle to the user's own DSH.

use anyhow::{Context, Result};

use crate::bundle::{self, Bundle, Profile};
use crate::node::Node;
use crate::shell::{copy, find_in, path, run, step};

pub fn install(bundle: Bundle, dsh_profile: &str, profile: Profile) -> Result<()> {
    let node = Node::find()?;
    // Without a `dsh` on PATH the user runs it through npx. Any version edits the same profile.
    let mut dsh = node.command("dsh");
    if find_in(&path(), "dsh").is_none() {
        dsh = node.command("node");
        dsh.arg(node.install_pin("host")?.join("node_modules/@deepseek-ai/dsh/lib/bin.js"));
    }
    let built = bundle::pack(&[bundle], profile)?.pop().context("nothing was packed")?;

    // The profile remembers the tarball's path, and reads it again on later installs. So it must outlive the checkout.
    let home = std::env::var_os("DSH_HOME").filter(|home| !home.is_empty()).map(Into::into);
    let home = home.or_else(|| Some(std::env::home_dir()?.join(".dsh"))).context("set DSH_HOME")?;
    let kept =
        std::path::absolute(home)?.join("dsh-guard").join(dsh_profile).join(built.file_name().unwrap_or_default());
    copy(&built, &kept)?;

    dsh.args(["plugin", "--profile", dsh_profile, "add"]).arg(&kept).current_dir(std::env::current_dir()?);
    step(&format!("Adding @dsh-guard/{} to the profile {dsh_profile}", bundle.name()), || run(&mut dsh))?;
    eprintln!("Installed. Restart DSH to load it.");
    Ok(())
}
