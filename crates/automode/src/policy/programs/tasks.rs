//! The scripts of a `package.json`.

use guard_shell::{Text, glob_matches};
use serde_json::Value;

use super::row::Use;
use crate::policy::analysis::{Analysis, Content};
use crate::policy::disk::{ancestors, file_name, names_in, read_text};
use crate::policy::rules;

/// The most packages of a workspace whose scripts are read for one command.
const MAX_PACKAGES: usize = 64;

fn parse(manifest: &str) -> Value {
    serde_json::from_str(manifest).unwrap_or_default()
}

/// The directories of the packages that `given` runs its scripts in.
fn packages(analysis: &mut Analysis<'_>, given: &Use<'_>) -> Vec<String> {
    let Some(start) = analysis.location(given.value("C prefix cwd dir").unwrap_or(&".".into())) else {
        return Vec::new();
    };
    let has_manifest = |directory: &&str| {
        let manifest = format!("{directory}/package.json");
        analysis.disk.planned.contains_key(&manifest) || std::path::Path::new(&manifest).exists()
    };
    let Some(root) = ancestors(&start.path).find(has_manifest) else {
        return Vec::new();
    };
    let filters: Vec<_> =
        given.values("w workspace F filter").map(|filter| filter.value.trim_matches('.').trim_matches('/')).collect();
    if filters.is_empty() && !given.has("r recursive ws workspaces") {
        return vec![root.to_owned()];
    }
    let manifest = parse(&read_text(&format!("{root}/package.json")).unwrap_or_default());
    let declared = manifest.get("workspaces").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let members = declared.chain(["packages/*", "apps/*"]).take(MAX_PACKAGES).flat_map(|member| {
        match member.trim_end_matches('*').strip_suffix('/') {
            Some(holder) => names_in(&format!("{root}/{holder}"), MAX_PACKAGES)
                .iter()
                .map(|name| format!("{root}/{holder}/{name}"))
                .collect(),
            None => vec![format!("{root}/{member}")],
        }
    });
    let is_chosen = |member: &String| {
        filters.is_empty() || filters.iter().any(|filter| glob_matches(file_name(filter), file_name(member)))
    };
    let mut members: Vec<_> = members.filter(is_chosen).take(MAX_PACKAGES).collect();
    members.sort_unstable();
    members.dedup();
    members
}

/// Packages are added to or taken from the project that `given` runs in.
pub(super) fn install(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let directory = given.value("C prefix cwd dir").map_or(".", |directory| &directory.value);
    let place = analysis.location(&format!("{directory}/node_modules").into());
    if let Some(place) = place.filter(|place| !analysis.is_trusted(&place.path) && !given.has("g global")) {
        analysis.write_at(&place, Content::Keep);
    }
}

/// Judges the scripts `names`, with their `pre` and `post` scripts. Says nothing of those that do not exist.
pub(super) fn run(analysis: &mut Analysis<'_>, given: &Use<'_>, names: &[&str], args: &[&Text]) {
    for directory in packages(analysis, given) {
        let file = format!("{directory}/package.json");
        let Some(location) = analysis.location(&file.as_str().into()) else { continue };
        if analysis.disk.planned.get(&location.path).is_some_and(|planned| planned.is_edited) {
            analysis.object_to(&rules::SCRIPT, "the call changes package.json first");
        }
        for manifest in analysis.versions(&location).unwrap_or_default().iter().map(|manifest| parse(manifest)) {
            let Some(scripts) = manifest.get("scripts").and_then(Value::as_object) else { continue };
            for (name, body) in scripts.iter().filter_map(|(name, body)| Some((name, body.as_str()?))) {
                let is_named = |name: &str| {
                    names.iter().any(|wanted| *wanted == name || wanted.contains('*') && glob_matches(wanted, name))
                };
                if !is_named(name) && !name.strip_prefix("pre").or(name.strip_prefix("post")).is_some_and(is_named) {
                    continue;
                }
                let args = if is_named(name) { args } else { &[] };
                if super::unknown::ships(name) && !body.contains("--dry") {
                    analysis.object(&rules::PUBLISH);
                }
                if analysis.enter_named(
                    Some(format!("{}: {name}", analysis.show(&file))),
                    Some(location.path.clone()),
                    body,
                ) {
                    let code = if args.is_empty() { body.to_owned() } else { format!("{body} \"$@\"") };
                    let argv: Vec<_> = ["sh", "-c", &code, "sh"]
                        .into_iter()
                        .map(Text::from)
                        .chain(args.iter().copied().cloned())
                        .collect();
                    analysis.now.cwd = Some(directory.clone());
                    analysis.nested_argv(Some(given.command), &argv);
                }
                analysis.leave();
            }
        }
    }
}
