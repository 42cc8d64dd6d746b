//! Codex skips, without a word, any hook whose present form the user has not trusted.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::json;

use crate::config::is_absent;
use crate::digest::sha256;
use crate::input::read_text;
use crate::settings::{Entry, Settings};

/// The parts of `config.toml` that decide whether a hook runs.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    features: Features,
    hooks: Hooks,
}

#[derive(Default, Deserialize)]
struct Features {
    #[serde(alias = "codex_hooks")]
    hooks: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hooks {
    state: BTreeMap<String, State>,
}

#[derive(Deserialize)]
struct State {
    enabled: Option<bool>,
    trusted_hash: Option<String>,
}

pub fn trusts(settings: &Settings, entries: &[Entry<'_>]) -> Result<String> {
    let path = settings.path().with_file_name("config.toml");
    let text = match read_text(&path) {
        Err(error) if is_absent(&error) => String::new(),
        text => text.with_context(|| format!("cannot read {}", path.display()))?,
    };
    // The whole error would quote a line, which may hold a key.
    let config: Config = toml::from_str(&text).map_err(|error| anyhow!("{}: {}", path.display(), error.message()))?;
    ensure!(config.features.hooks != Some(false), "features.hooks is off in {}", path.display());

    let directory = settings.path().parent().and_then(|directory| directory.canonicalize().ok());
    let spellings = [Some(settings.path().to_owned()), directory.map(|directory| directory.join("hooks.json"))];
    for entry in entries {
        let (event, (group, handler)) = (snake_case(entry.event), entry.position);
        let mut keys = spellings.iter().flatten().map(|file| format!("{}:{event}:{group}:{handler}", file.display()));
        let state = keys.find_map(|key| config.hooks.state.get(&key));
        let is_trusted = state.and_then(|state| state.trusted_hash.as_ref()) == Some(&hash(entry));
        ensure!(is_trusted, "Codex skips the {} hook until you trust it: start Codex, and open /hooks", entry.event);
        ensure!(
            state.and_then(|state| state.enabled) != Some(false),
            "the {} hook is turned off in /hooks",
            entry.event
        );
    }
    Ok("Codex trusts the hooks".to_owned())
}

/// Codex's hash of a hook: its group, with this handler alone and the defaults filled in, as JSON with sorted keys.
fn hash(entry: &Entry<'_>) -> String {
    let mut handler = entry.handler.clone();
    if let Some(fields) = handler.as_object_mut() {
        fields.entry("async").or_insert(false.into());
        fields.entry("timeout").or_insert(600.into());
    }
    let mut identity = json!({ "event_name": snake_case(entry.event), "hooks": [handler] });
    if let (Some(fields), Some(matcher)) = (identity.as_object_mut(), entry.matcher) {
        fields.insert("matcher".to_owned(), matcher.into());
    }
    identity.sort_all_objects();
    format!("sha256:{}", sha256(&identity))
}

fn snake_case(event: &str) -> String {
    let words =
        event.chars().flat_map(|letter| [letter.is_uppercase().then_some('_'), Some(letter.to_ascii_lowercase())]);
    words.flatten().skip(1).collect()
}
