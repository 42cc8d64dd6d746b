//! Walks directory trees, within one allowance for the whole call.

use std::fs;

use guard_shell::{Entry, Search};

use super::Kind;

/// The most directory entries that one call may look at.
const MAX_ENTRIES: usize = 100_000;

pub(crate) enum Next {
    Descend,
    Skip,
    Stop,
}

#[derive(Debug, Default)]
pub(crate) struct Trees {
    seen: usize,
}

impl Trees {
    /// Visits `root` and what is under it, with each path's depth, following no links. Says whether it could see all.
    pub fn walk(&mut self, root: &str, kind: Kind, mut visit: impl FnMut(&str, Kind, usize) -> Next) -> bool {
        let mut pending = vec![(root.to_owned(), kind, 0)];
        while let Some((path, kind, depth)) = pending.pop() {
            match visit(&path, kind, depth) {
                Next::Stop => return true,
                Next::Descend if kind == Kind::Directory => {}
                _ => continue,
            }
            let Ok(entries) = fs::read_dir(&path) else { return false };
            let start = pending.len();
            for entry in entries {
                self.seen += 1;
                let entry = entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))).ok();
                let Some((name, kind)) = entry.filter(|_| self.seen <= MAX_ENTRIES) else { return false };
                pending.push((
                    format!("{}/{}", path.trim_end_matches('/'), name.to_string_lossy()),
                    kind.into(),
                    depth + 1,
                ));
            }
            // In order of name, so that a reason names the same files each time.
            pending.get_mut(start..).unwrap_or_default().sort_unstable_by(|a, b| b.0.cmp(&a.0));
        }
        true
    }

    /// What `search` selects under `root`, which it spells `written`, down to `most_depth`. `None` if there is too much.
    pub fn select(
        &mut self,
        search: &Search,
        written: &str,
        (root, kind): (&str, Kind),
        most_depth: usize,
    ) -> Option<Vec<(String, Kind)>> {
        let mut selected = Vec::new();
        let is_whole = self.walk(root, kind, |path, kind, depth| {
            let shown = if depth == 0 {
                written.to_owned()
            } else {
                format!(
                    "{}{}",
                    written.trim_end_matches('/'),
                    path.get(root.trim_end_matches('/').len()..).unwrap_or_default()
                )
            };
            let (letter, is_empty) = match kind {
                Kind::Directory => ('d', search.asks_if_empty().then(|| super::names_in(path, 1).is_empty())),
                Kind::Link => ('l', Some(false)),
                _ => {
                    ('f', search.asks_if_empty().then(|| fs::metadata(path).is_ok_and(|metadata| metadata.len() == 0)))
                }
            };
            let (is_selected, descends) = search.visit(Entry { path: &shown, depth, kind: letter, is_empty });
            if is_selected || kind == Kind::Link && search.follows_links {
                selected.push((path.to_owned(), kind));
            }
            if descends && depth < most_depth { Next::Descend } else { Next::Skip }
        });
        is_whole.then_some(selected)
    }
}
