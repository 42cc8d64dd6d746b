//! The manual's examples work.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::home::*;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn blocks(page: &Path, language: &str) -> Vec<String> {
    let (text, fence) = (fs::read_to_string(page).unwrap(), format!("```{language}\n"));
    text.split(&fence).skip(1).map(|rest| rest.split_once("```").unwrap().0.to_owned()).collect()
}

fn pages() -> Vec<PathBuf> {
    let root = root();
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

/// A mapping is the CLI's config, and a list is DSH's rows.
#[test]
fn every_config_example_loads() {
    let (home, mut loaded) = (Home::new(), 0);
    for page in pages() {
        for block in blocks(&page, "yaml") {
            let options = serde_saphyr::options! { strict_booleans: true };
            let configs = match serde_saphyr::from_str_with_options(&block, options) {
                Ok(Value::Array(patches)) => rows(&patches),
                _ => vec![block.clone()],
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

#[test]
fn the_commands_in_the_cli_page_print_what_it_shows() {
    let (home, examples) = (Home::new(), blocks(&root().join("docs/cli.md"), "console"));
    assert!(examples.len() >= 2);
    for example in examples {
        let (command, shown) = example.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let run = feed(home.command("sh").args(["-c", &command.replace("dsh-guard", "\"$0\""), PROGRAM]), "");
        assert_eq!(home.scrub(&run.stdout), shown, "{command}");
    }
}

#[test]
fn the_policy_page_names_every_rule() {
    let page = fs::read_to_string(root().join("docs/policy.md")).unwrap();
    for rule in automode::RULES {
        assert!(page.contains(&format!("`{}`", rule.id)), "{}", rule.id);
    }
}
