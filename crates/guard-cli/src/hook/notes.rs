//! Where Claude Code tells its model to keep plans and memories. They lie outside the workspace, and writing them is
//! part of any session.

use std::path::{Path, PathBuf};

use crate::input::read_text;

/// The directories for a session in `project`, under Claude Code's own `directory`.
pub fn directories(directory: &Path, project: &Path) -> [PathBuf; 2] {
    // Claude Code names a project by its path, with a dash for each UTF-16 unit that is not a letter or a digit.
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = main_checkout(project).to_string_lossy().encode_utf16().map(letter).collect();
    [directory.join("plans"), directory.join("projects").join(name).join("memory")]
}

/// All the subdirectories and worktrees of a repository share one memory.
fn main_checkout(project: &Path) -> PathBuf {
    let Some(top) = project.ancestors().find(|directory| directory.join(".git").exists()) else {
        return project.to_owned();
    };
    let link = read_text(&top.join(".git")).unwrap_or_default();
    let main = link.strip_prefix("gitdir: ").and_then(|link| link.rsplit_once("/.git/worktrees/"));
    main.map_or_else(|| top.to_owned(), |(main, _)| main.into())
}
