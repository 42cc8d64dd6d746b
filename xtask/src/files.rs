//! Places in the checkout, and file operations whose errors name the file.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result};
use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

/// The checkout.
pub fn root() -> &'static Path {
    // Read at run time, because checkouts may share a target directory, and with it this program.
    static XTASK: LazyLock<PathBuf> =
        LazyLock::new(|| std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or(env!("CARGO_MANIFEST_DIR").into()).into());
    XTASK.parent().unwrap_or(&XTASK)
}

/// A place under `target/`.
pub fn target(path: &str) -> PathBuf {
    root().join("target").join(path)
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn sha256(path: &Path) -> Result<String> {
    Ok(HEXLOWER.encode(&Sha256::digest(fs::read(path)?)))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
