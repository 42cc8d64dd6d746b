//! Builds for speed, and runs the rows in bench/rows. docs/benchmarks.md has their method.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::bundle::{self, Bundle, Profile};
use crate::files::{read, root, target};
use crate::node::Node;
use crate::shell::{cargo, output, run, step};

const PAGE: &str = "docs/benchmarks.md";

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Row {
    /// The hardware and the versions
    Machine,
    /// `dsh-guard hook` as a process, beside an empty one and cc-safety-net
    Hook,
    /// The `all` addon from Node, beside cc-safety-net's API
    Addon,
    /// The canary's scan, beside a plain JavaScript walk
    Canary,
    /// Arg-guard, beside ajv
    ArgGuard,
    /// `check` on 100,000 calls and `review` on a million lines
    Stream,
    /// The addon's memory over 1,000 sessions
    Memory,
    /// Awkward calls of 100 KB to 10 MB, and awkward files
    Scale,
    /// A real DSH session with and without `all`
    Session,
}

/// Measures `rows`, or every row if none was chosen. A failure does not stop the later rows.
pub fn bench(commands: &Path, rows: &[Row], write: bool) -> Result<()> {
    let commands = if commands.is_dir() { commands.join("agent-commands.jsonl") } else { commands.to_owned() };
    let commands = commands.canonicalize().with_context(|| format!("cannot read {}", commands.display()))?;
    let node = Node::with_host()?;
    node.install_pin("peers")?;
    bundle::pack(&[Bundle::All], Profile::Release)?;
    let mut build = cargo(&["build", "--release", "--package=dsh-guard", "--package=dsh-guard-bench"]);
    step("Building the command line", || run(build.arg("--target-dir").arg(target(""))))?;
    let mut failed = Vec::new();
    for row in if rows.is_empty() { Row::value_variants() } else { rows } {
        let row = row.to_possible_value().context("a row has no name")?;
        let name = row.get_name();
        let mut command = node.command("node");
        command.args(["bench/run.mjs", name]).arg(&commands);
        command.env("DSH_GUARD_BUNDLES", Profile::Release.stage()).env("DSH_GUARD_PROGRAMS", target("release"));
        let measured = step(&format!("Measuring {name}"), || {
            let tables = output(&mut command)?;
            print!("{tables}");
            if write {
                let page = root().join(PAGE);
                fs::write(&page, with_tables(&read(&page)?, name, &tables)?)?;
            }
            Ok(())
        });
        failed.extend(measured.err().map(|error| format!("{error:#}")));
    }
    ensure!(failed.is_empty(), "{}", failed.join("\n"));
    Ok(())
}

/// `page` with `tables` in the place that it keeps for `row`.
fn with_tables(page: &str, row: &str, tables: &str) -> Result<String> {
    let (start, end) = (format!("<!-- bench: {row} -->"), "<!-- end -->");
    let parts = page.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
    let (before, after) = parts.with_context(|| format!("{PAGE} lacks the lines {start} and {end}"))?;
    Ok(format!("{before}{start}\n\n{tables}{end}{after}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_has_a_place_for_each_row() {
        let mut page = read(&root().join(PAGE)).unwrap();
        for row in Row::value_variants() {
            page = with_tables(&page, row.to_possible_value().unwrap().get_name(), "NEW TABLE\n\n").unwrap();
        }
        assert_eq!(page.matches("NEW TABLE").count(), Row::value_variants().len());
    }
}
