//! Every YAML example in the manual loads: a mapping as the CLI's config, and a list as DSH rows.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::home::*;

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let list = |directory: &Path| fs::read_dir(directory).into_iter().flatten().map(|entry| entry.unwrap().path());
    let packages = list(&root.join("crates")).chain(list(&root.join("bundles")));
    let directories: Vec<_> = packages.chain([root.join("docs"), root.clone()]).collect();
    directories
        .iter()
        .flat_map(|directory| list(directory))
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .collect()
}

/// The guards' rows among `patches`, each as a config with one section.
fn rows(patches: &[Value]) -> Vec<String> {
    let inserted = patches.iter().filter_map(|patch| patch["insert"].as_array()).flatten();
    let ours = patches.iter().chain(inserted).filter_map(|row| Some((row["id"].as_str()?, &row["config"])));
    ours.filter(|(id, _)| ["canary", "arg-guard", "auto-mode"].contains(id))
        .map(|(id, config)| json!({ id: config }).to_string())
        .collect()
}

#[test]
fn every_config_example_loads() {
    let (home, mut loaded) = (Home::new(), 0);
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("```yaml\n").skip(1).map(|rest| rest.split_once("```").unwrap().0) {
            let options = serde_saphyr::options! { strict_booleans: true };
            let configs = match serde_saphyr::from_str_with_options(block, options) {
                Ok(Value::Array(patches)) => rows(&patches),
                _ => vec![block.to_owned()],
            };
            for config in configs {
                home.write(CONFIG, config);
                let run = home.run(&["check"]);
                assert_eq!(run.code, 0, "{}\n{block}\n{}", page.display(), run.stderr);
                loaded += 1;
            }
        }
    }
    assert!(loaded >= 5, "only {loaded} examples were found");
}
