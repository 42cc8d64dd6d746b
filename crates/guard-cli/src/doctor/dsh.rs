//! Whether each DSH profile would load the guards, with the user's options.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use host_adapter::{Call, Config, Decision, Guards, Machine, Place, Waterfall};
use serde_json::{Value, json};

use super::rows::{GUARDS, PERMISSION, Row, Rows};
use super::{Checks, SAMPLE_COMMAND, Status};
use crate::input::read_text;

const SCOPE: &str = "@dsh-guard/";
const PATCH_FILE: &str = "cordis.patch.yml";

pub fn check(machine: &Machine, checks: &mut Checks) {
    let directory = machine.dsh_home().join("profiles");
    let mut profiles: Vec<_> =
        fs::read_dir(&directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    profiles.retain(|profile| profile.join("package.json").exists() || profile.join(PATCH_FILE).exists());
    profiles.sort();
    if profiles.is_empty() {
        checks.about("DSH");
        checks.add(Status::Note, format!("not in use: there is no profile in {}", directory.display()));
    }
    for profile in profiles {
        checks.about(&format!("DSH profile {}", profile.file_name().unwrap_or_default().display()));
        let composed = compose(&profile, machine, checks);
        let Some(rows) = checks.unless_failed(composed) else { continue };
        rows.faults.iter().for_each(|fault| checks.add(Status::Fail, fault));
        GUARDS.into_iter().for_each(|id| guard(id, &rows, machine, checks));
    }
}

fn compose(profile: &Path, machine: &Machine, checks: &mut Checks) -> Result<Rows> {
    let mut rows = Rows::default();
    let manifest = manifest(profile)?;
    let bundles = manifest.pointer("/dsh/profile/bundles").and_then(Value::as_array).into_iter().flatten();
    for bundle in bundles.filter_map(Value::as_str) {
        // The host's own bundles are not in the profile, and hold no guard.
        let package = profile.join("node_modules").join(bundle);
        if bundle.starts_with(SCOPE) {
            checks.unless_failed(has_addon(bundle, &package));
        }
        if let Some(patch) = self::manifest(&package)?.pointer("/dsh/bundle/patch").and_then(Value::as_str) {
            rows.apply(&package.join(patch))?;
        }
    }
    rows.apply(&profile.join(PATCH_FILE))?;
    rows.apply(&machine.dsh_home().join(PATCH_FILE))?;
    Ok(rows)
}

fn manifest(directory: &Path) -> Result<Value> {
    let path = directory.join("package.json");
    let text = if path.exists() { read_text(&path) } else { Ok("null".to_owned()) };
    let text = text.with_context(|| format!("cannot read {}", path.display()))?;
    serde_json::from_str(&text).with_context(|| format!("{} is not valid", path.display()))
}

fn has_addon(bundle: &str, package: &Path) -> Result<()> {
    ensure!(package.is_dir(), "{bundle} is listed, but {} is missing: add the plugin again", package.display());
    // Node's names for this platform.
    let os = OS.replace("macos", "darwin").replace("windows", "win32");
    let platform = format!("{os}-{}", ARCH.replace("x86_64", "x64").replace("aarch64", "arm64"));
    let addon = package.join("native").join(format!("{platform}.node"));
    ensure!(addon.is_file(), "{bundle} has no addon for {platform}: build it here with `cargo xtask install`");
    Ok(())
}

fn guard(id: &str, rows: &Rows, machine: &Machine, checks: &mut Checks) {
    let Some(row) = rows.by_id.get(id) else { return checks.add(Status::Note, format!("{id}: not installed")) };
    let plugin = row.name.as_deref().unwrap_or_default();
    if !plugin.starts_with(SCOPE) {
        return checks.add(Status::Warn, format!("{id}: this row runs {plugin}, not dsh-guard"));
    }
    checks.any_installed = true;
    match &row.disabled {
        Some(Value::Bool(true)) => return checks.add(Status::Fail, format!("{id}: its row is disabled")),
        Some(Value::String(test)) => checks.add(Status::Warn, format!("{id}: its row is disabled when {test}")),
        _ => {}
    }
    let waterfall = match build(id, row, machine) {
        Ok(waterfall) => waterfall,
        Err(error) if row.may_be_computed => {
            return checks.add(Status::Warn, format!("{id}: only DSH can check a config with !!js in it ({error:#})"));
        }
        Err(error) => return checks.add(Status::Fail, format!("{id}: its config is not valid: {error:#}")),
    };
    if stops_a_sample(&waterfall, machine) {
        checks.add(Status::Ok, format!("{id}: {plugin} is on, and its config stops a sample call"));
    } else {
        checks.add(Status::Warn, format!("{id}: {plugin} is on, but its config lets a sample call through"));
    }
    if let Some(automode) = &waterfall.automode {
        checks.log(automode);
        preset(rows, checks);
    }
}

fn build(id: &str, row: &Row, machine: &Machine) -> Result<Waterfall> {
    let config: Config = serde_json::from_value(json!({ id: row.config }))?;
    Ok(Waterfall::new(config, id.parse::<Guards>()?, machine.clone())?)
}

/// Whether the one guard in `waterfall` denies a call that each guard has its own reason to deny.
fn stops_a_sample(waterfall: &Waterfall, machine: &Machine) -> bool {
    let canary = waterfall.canary.as_ref().map(|guard| guard.canary().expose());
    let args = json!({ "command": SAMPLE_COMMAND, "description": canary });
    let schema = json!({ "properties": { "command": { "type": "number" } } });
    let call = Call { parameters: Some(&schema), ..Call::new("bash", &args) };
    waterfall.check(&call, Place::at(machine.home())).decision >= Decision::Review
}

/// Automode acts only in sessions that have its preset, and any later patch replaces the whole table of presets.
fn preset(rows: &Rows, checks: &mut Checks) {
    let permission = rows.by_id.get(PERMISSION).and_then(|row| row.config.as_ref()).unwrap_or(&Value::Null);
    if permission.pointer("/presets/auto-mode").is_none() {
        checks.add(
            Status::Fail,
            "auto-mode: a patch to the row permission has dropped the preset auto-mode: restate it there",
        );
    } else if permission.get("defaultPreset").is_none_or(|preset| preset != "auto-mode") {
        checks.add(Status::Note, "auto-mode: it acts only in sessions where you pick Auto mode or type /auto");
    }
}
