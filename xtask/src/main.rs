//! The project's own commands. Each does all its own set-up.

mod bundle;
mod node;
mod shell;

use anyhow::Result;
use clap::Parser;

use crate::bundle::{Bundle, Profile};
use crate::node::Node;

/// Builds, tests and installs dsh-guard.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Writes dist/dsh-guard-NAME-VERSION.tgz, for `dsh plugin add`
    Bundle {
        /// The bundles to pack [default: every one]
        names: Vec<Bundle>,
        /// Builds quickly, into target/bundles/dev, for the tests
        #[arg(long)]
        dev: bool,
    },
    /// Installs the pinned DSH and the JavaScript tools under target/, to run a host test by hand
    Setup,
    /// Builds the addon into the checkout. pnpm runs it on an install from a git URL
    #[command(hide = true)]
    Prepare,
}

fn main() -> Result<()> {
    let profile = |dev| if dev { Profile::Dev } else { Profile::Release };
    match Task::parse() {
        Task::Bundle { names, dev } => {
            for tarball in bundle::pack(Bundle::or_every(&names), profile(dev))? {
                println!("{}", tarball.display());
            }
            Ok(())
        }
        Task::Setup => {
            let node = Node::find()?;
            ["host", "tools"].into_iter().try_for_each(|pin| node.install_pin(pin).map(drop))
        }
        Task::Prepare => bundle::prepare_checkout(profile(std::env::var_os("DSH_GUARD_DEV_BUILD").is_some())),
    }
}
