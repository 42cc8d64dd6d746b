//! Makes one bundle ready to publish, and publishes nothing.

use std::fs;

use anyhow::{Context, Result};

use crate::bundle::{self, Bundle, Profile};
use crate::files::sha256;
use crate::node::Node;
use crate::shell::{cargo, run, step};
use crate::test::{cargo_test, node_test};

pub fn release(bundle: Bundle) -> Result<()> {
    let node = Node::with_host()?;
    let packages = crates(bundle).iter().map(|name| format!("--package={name}"));
    step("Checking the snapshots", || run(cargo_test(&["--package=xtask"]).args(packages.clone())))?;
    step("Packaging the crates", || run(cargo(&["package", "--locked", "--allow-dirty"]).args(packages)))?;
    let tarball = bundle::pack(&[bundle], Profile::Release)?.pop().context("nothing was packed")?;
    let mut smoke = node_test(&node, "bundles/test/{smoke,tools}.test.mjs");
    smoke.env("DSH_GUARD_BUNDLES", Profile::Release.stage()).env("DSH_GUARD_RELEASE", bundle.name());
    step("The snapshots of its tools, and the smoke test in the real host", || run(&mut smoke))?;

    let name = tarball.file_name().unwrap_or_default().display();
    let checksum = tarball.with_added_extension("sha256");
    fs::write(&checksum, format!("{}  {name}\n", sha256(&tarball)?))?;
    println!("{}\n{}", tarball.display(), checksum.display());
    Ok(())
}

/// The crates that are released with `bundle`.
fn crates(bundle: Bundle) -> &'static [&'static str] {
    match bundle {
        Bundle::Canary => &["dsh-guard-core", "dsh-guard-canary"],
        Bundle::ArgGuard => &["dsh-guard-core", "dsh-guard-arg-guard"],
        Bundle::Automode => &["dsh-guard-core", "dsh-guard-shell", "dsh-guard-automode"],
        Bundle::All => &[
            "dsh-guard-core",
            "dsh-guard-canary",
            "dsh-guard-arg-guard",
            "dsh-guard-shell",
            "dsh-guard-automode",
            "dsh-guard-host-adapter",
            "dsh-guard",
        ],
    }
}
