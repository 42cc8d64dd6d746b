//! Assembles the npm packages. bundles/README.md describes their layout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde_json::Value;

use crate::shell::{cargo, output, root, run, step, target};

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

    fn source(self) -> PathBuf {
        root().join("bundles").join(self.name())
    }

    fn manifest(self) -> Result<Value> {
        Ok(serde_json::from_str(&read(&self.source().join("package.json"))?)?)
    }

    /// The patch of `all` is those of the three guards, with their rows pointing into it.
    fn patch(self) -> Result<String> {
        if self != Self::All {
            return read(&self.source().join("cordis.patch.yml"));
        }
        let patches: Result<String> = Self::GUARDS.into_iter().map(Self::patch).collect();
        Ok(patches?.replace("'@dsh-guard/", "'@dsh-guard/all/"))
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
    let mut command = cargo(&["build", "--message-format=json-render-diagnostics", "--profile", profile.name()]);
    command.args(bundles.iter().map(|bundle| format!("--package=dsh-guard-{}-addon", bundle.name())));
    let messages = step("Building the addons", || output(&mut command))?;
    let messages = messages.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let files: Vec<Value> =
        messages.filter_map(|message| message.get("filenames")?.as_array().cloned()).flatten().collect();
    let addon = |bundle: &Bundle| {
        use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
        let name = format!("{DLL_PREFIX}{}_addon{DLL_SUFFIX}", bundle.name().replace('-', "_"));
        let built = files.iter().filter_map(Value::as_str).map(PathBuf::from).find(|file| file.ends_with(&name));
        built.with_context(|| format!("cargo did not build {name}"))
    };
    bundles.iter().map(addon).collect()
}

fn assemble(bundle: Bundle, addon: &Path, package: &Path) -> Result<()> {
    if package.exists() {
        fs::remove_dir_all(package)?;
    }
    for file in ["package.json", "README.md", "CHANGELOG.md"] {
        copy(&bundle.source().join(file), &package.join(file))?;
    }
    copy(&root().join("LICENSE"), &package.join("LICENSE"))?;
    let manifest = bundle.manifest()?;
    let listed = manifest.get("files").and_then(Value::as_array).context("package.json has no files")?;
    for directory in listed.iter().filter_map(Value::as_str) {
        for entry in fs::read_dir(root().join("bundles").join(directory)).into_iter().flatten() {
            let file = entry?;
            if [".js", ".d.ts"].iter().any(|suffix| file.file_name().to_string_lossy().ends_with(suffix)) {
                copy(&file.path(), &package.join(directory).join(file.file_name()))?;
            }
        }
    }
    add_generated(bundle, addon, package)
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

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {} to {}", from.display(), to.display()))
}
