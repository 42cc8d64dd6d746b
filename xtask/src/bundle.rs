//! Assembles the npm packages. bundles/README.md describes their layout.

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::Value;

use crate::files::{copy, read, root, target};
use crate::shell::{artifacts, cargo, run, step};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Bundle {
    Canary,
    ArgGuard,
    Automode,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    fn name(self) -> &'static str {
        match self {
            Self::Dev => "dev",
            Self::Release => "release",
        }
    }

    /// Where the tests find `NAME.tgz`, and its contents in `NAME/package`.
    pub fn stage(self) -> PathBuf {
        target("bundles").join(self.name())
    }
}

impl Bundle {
    const GUARDS: [Self; 3] = [Self::Canary, Self::ArgGuard, Self::Automode];

    /// `chosen`, or every bundle if none was.
    pub fn or_every(chosen: &[Self]) -> &[Self] {
        if chosen.is_empty() { Self::value_variants() } else { chosen }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Canary => "canary",
            Self::ArgGuard => "arg-guard",
            Self::Automode => "automode",
            Self::All => "all",
        }
    }

    /// The name of its npm package.
    pub fn package(self) -> String {
        format!("@dsh-guard/{}", self.name())
    }

    fn source(self) -> PathBuf {
        root().join("bundles").join(self.name())
    }

    fn manifest(self) -> Result<Value> {
        Ok(serde_json::from_str(&read(&self.source().join("package.json"))?)?)
    }

    /// With a guard installed twice the host stops, and all that it says is the first row id that it saw twice.
    fn conflict_row(self) -> String {
        let package = self.package();
        format!(
            "# Never loaded. If this guard is installed twice, the host's error quotes this id.
- insert:
    - id: keep only one of the plugins {package} and @dsh-guard/all
      name: '{package}'
      disabled: true

"
        )
    }

    /// The patch of `all` is those of the three guards, with their rows pointing into it.
    fn patch(self) -> Result<String> {
        if self != Self::All {
            return Ok(self.conflict_row() + &read(&self.source().join("cordis.patch.yml"))?);
        }
        let patches: Result<Vec<String>> = Self::GUARDS.into_iter().map(Self::patch).collect();
        Ok(patches?.join("\n").replace("'@dsh-guard/", "'@dsh-guard/all/"))
    }
}

/// Builds and packs `bundles`, and returns their tarballs. Only release builds go to `dist/`.
pub fn pack(bundles: &[Bundle], profile: Profile) -> Result<Vec<PathBuf>> {
    let addons = build(bundles, profile)?;
    let pack = |(&bundle, addon): (&Bundle, PathBuf)| {
        let name = bundle.name();
        let stage = profile.stage();
        assemble(bundle, &addon, &stage.join(name).join("package"))?;
        // Relative paths, because GNU tar takes a drive letter for a host name. macOS would add `._` files.
        let mut tar = Command::new("tar");
        tar.current_dir(&stage).env("COPYFILE_DISABLE", "1");
        run(tar.args(["-czf", &format!("{name}.tgz"), "-C", name, "package"]))?;
        let packed = stage.join(format!("{name}.tgz"));
        if profile == Profile::Dev {
            return Ok(packed);
        }
        let manifest = bundle.manifest()?;
        let version = manifest.get("version").and_then(Value::as_str).context("package.json has no version")?;
        let released = root().join("dist").join(format!("dsh-guard-{name}-{version}.tgz"));
        copy(&packed, &released)?;
        Ok(released)
    };
    step("Packing", || bundles.iter().zip(addons).map(pack).collect())
}

/// Makes the checkout itself the package `@dsh-guard/all`, which is what an install from a git URL gets.
pub fn prepare_checkout(profile: Profile) -> Result<()> {
    let addon = build(&[Bundle::All], profile)?.pop().context("no addon was built")?;
    add_generated(Bundle::All, &addon, &root().join("bundles"))
}

/// The addon of each of `bundles`.
fn build(bundles: &[Bundle], profile: Profile) -> Result<Vec<PathBuf>> {
    let mut command = cargo(&["build", "--profile", profile.name()]);
    command.args(bundles.iter().map(|bundle| format!("--package=dsh-guard-{}-addon", bundle.name())));
    let library = |bundle: &Bundle| format!("{DLL_PREFIX}{}_addon{DLL_SUFFIX}", bundle.name().replace('-', "_"));
    step("Building the addons", || artifacts(&mut command, bundles.iter().map(library)))
}

fn assemble(bundle: Bundle, addon: &Path, package: &Path) -> Result<()> {
    if package.exists() {
        fs::remove_dir_all(package)?;
    }
    sources(bundle)?.into_iter().try_for_each(|(name, source)| copy(&source, &package.join(name)))?;
    add_generated(bundle, addon, package)
}

/// The files that go into the package as they are, by their path in it.
fn sources(bundle: Bundle) -> Result<BTreeMap<String, PathBuf>> {
    let own = ["package.json", "README.md", "CHANGELOG.md"].map(|name| (name.into(), bundle.source().join(name)));
    let mut sources = BTreeMap::from(own);
    sources.insert("LICENSE".into(), root().join("LICENSE"));
    let manifest = bundle.manifest()?;
    let listed = manifest.get("files").and_then(Value::as_array).context("package.json has no files")?;
    for directory in listed.iter().filter_map(Value::as_str) {
        for entry in fs::read_dir(root().join("bundles").join(directory)).into_iter().flatten() {
            let file = entry?;
            let name = format!("{directory}/{}", file.file_name().display());
            if name.ends_with(".js") || name.ends_with(".d.ts") {
                sources.insert(name, file.path());
            }
        }
    }
    Ok(sources)
}

fn add_generated(bundle: Bundle, addon: &Path, package: &Path) -> Result<()> {
    copy(addon, &package.join("native").join(format!("{}.node", node_platform())))?;
    Ok(fs::write(package.join("cordis.patch.yml"), bundle.patch()?)?)
}

/// This machine, as Node's `process.platform` and `process.arch` name it.
fn node_platform() -> String {
    let rename = |name| match name {
        "macos" => "darwin",
        "windows" => "win32",
        "x86_64" => "x64",
        "aarch64" => "arm64",
        "x86" => "ia32",
        same => same,
    };
    format!("{}-{}", rename(std::env::consts::OS), rename(std::env::consts::ARCH))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn manifests_patches_and_file_lists() {
        for &bundle in Bundle::value_variants() {
            let files: Vec<String> = sources(bundle).unwrap().into_keys().collect();
            let (manifest, patch) = (bundle.manifest().unwrap(), bundle.patch().unwrap());
            insta::assert_snapshot!(bundle.name(), format!("{manifest:#}\n\n{}\n\n{patch}", files.join("\n")));
        }
    }

    #[test]
    fn the_checkout_is_the_same_package_as_all() {
        let checkout = read(&root().join("package.json")).unwrap().replace("./bundles/", "./");
        let (checkout, all) = (serde_json::from_str::<Value>(&checkout).unwrap(), Bundle::All.manifest().unwrap());
        for key in ["name", "version", "type", "exports", "engines", "dsh"] {
            assert_eq!(checkout[key], all[key], "{key}");
        }
    }
}
