//! A quick look at ignore files, so that an ordinary edit need not ask git.

use guard_shell::glob_matches;

use super::{Git, Style, ancestors, file_name, parent, read_text};

/// Whether an ignore rule may cover `path`. `false` is sure, but for a global ignore file in an unusual place.
pub(crate) fn may_be_ignored(path: &str, home: &str) -> bool {
    let Some(root) = parent(path).and_then(Git::root_of) else { return false };
    let names: Vec<_> = Style::NATIVE.below(path, root).unwrap_or_default().split('/').collect();
    let directories = ancestors(path).skip(1).take_while(|directory| directory.len() >= root.len());
    let shared = [
        format!("{root}/.git/info/exclude"),
        format!("{home}/.config/git/ignore"),
        format!("{home}/.gitignore_global"),
        format!("{home}/.gitignore"),
    ];
    let covers = |line: &str| {
        let name = file_name(line.trim_end().trim_end_matches("/**").trim_end_matches("/*"));
        !line.starts_with(['#', '!']) && name.len() < 256 && names.iter().any(|part| glob_matches(name, part))
    };
    let files = directories.map(|directory| format!("{directory}/.gitignore")).chain(shared);
    files.filter_map(|file| read_text(&file)).any(|text| text.lines().any(covers))
}
