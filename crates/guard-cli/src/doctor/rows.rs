//! A DSH profile's rows, composed from its patch files as the host composes them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::config::{from_yaml, is_absent};
use crate::input::read_text;

/// The ids of the guards' rows.
pub const GUARDS: [&str; 3] = ["canary", "arg-guard", "auto-mode"];

/// The row of the host's own that lists the permission presets.
pub const PERMISSION: &str = "permission";

/// A row, or a patch to one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row {
    id: String,
    insert: Option<Vec<Row>>,
    pub name: Option<String>,
    pub disabled: Option<Value>,
    pub config: Option<Value>,
    /// Whether its config comes from a file with `!!js` expressions, which only the host can evaluate.
    #[serde(skip)]
    pub may_be_computed: bool,
}

#[derive(Default)]
pub struct Rows {
    pub by_id: BTreeMap<String, Row>,
    /// What the host would skip or refuse.
    pub faults: Vec<String>,
}

impl Rows {
    /// Applies the patches in `path`, if there is such a file.
    pub fn apply(&mut self, path: &Path) -> Result<()> {
        let text = match read_text(path) {
            Err(error) if is_absent(&error) => return Ok(()),
            text => text.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let may_be_computed = text.lines().any(|line| line.split('#').next().is_some_and(|code| code.contains("!!js")));
        // Without its tag, an expression reads as the text that it is.
        let patches: Result<Vec<Row>> = from_yaml(&text.replace("!!js", ""));
        for mut patch in patches.with_context(|| format!("{} is not valid", path.display()))? {
            match patch.insert.take() {
                Some(rows) => rows.into_iter().for_each(|row| self.insert(Row { may_be_computed, ..row }, path)),
                None => self.patch(Row { may_be_computed, ..patch }, path),
            }
        }
        Ok(())
    }

    fn insert(&mut self, row: Row, path: &Path) {
        let id = row.id.clone();
        if GUARDS.contains(&id.as_str()) && self.by_id.insert(id.clone(), row).is_some() {
            self.faults.push(format!("{} adds a second row {id}: keep only one of the plugins", path.display()));
        }
    }

    fn patch(&mut self, patch: Row, path: &Path) {
        let (id, file) = (&patch.id, path.display());
        let row = match id.as_str() {
            PERMISSION => Some(self.by_id.entry(id.clone()).or_default()),
            _ if GUARDS.contains(&id.as_str()) => self.by_id.get_mut(id),
            _ => return,
        };
        let actual_name = row.as_ref().and_then(|row| row.name.as_ref());
        match (patch.name.as_ref().filter(|name| id != PERMISSION && Some(*name) != actual_name), row) {
            (Some(name), _) => self.faults.push(format!(
                "DSH skips the row {id} in {file}, and all your options in it, because it says `name: {name}`: \
                 delete that line"
            )),
            (None, None) => self.faults.push(format!("DSH skips the row {id} in {file}: no installed plugin has it")),
            (None, Some(row)) => {
                row.disabled = patch.disabled.or(row.disabled.take());
                if patch.config.is_some() {
                    (row.config, row.may_be_computed) = (patch.config, patch.may_be_computed);
                }
            }
        }
    }
}
