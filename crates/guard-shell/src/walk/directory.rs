//! `cd`, `pushd` and `popd`.

use std::rc::Rc;

use super::Walker;
use crate::state::{Flow, State};
use crate::{Options, Text};

/// Whether `path` starts at a root: `/`, a drive such as `C:\`, or a share.
fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [b'\\', b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// `path` from `cwd`, unless it is relative and the directory is unknown.
pub fn absolute(cwd: Option<&str>, path: &str) -> Option<String> {
    if is_absolute(path) { Some(path.to_owned()) } else { Some(format!("{}/{path}", cwd?.trim_end_matches('/'))) }
}

/// Drops `.` and `..` by their spelling alone, as `cd` does.
fn logical(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." if !parts.is_empty() => {}
            ".." if parts.len() > 1 => drop(parts.pop()),
            ".." => {}
            _ => parts.push(part),
        }
    }
    if parts == [""] { "/".to_owned() } else { parts.join("/") }
}

impl Walker<'_> {
    pub(super) fn change_directory(&mut self, name: &str, args: &[Text], state: State) -> Flow {
        let options = Options::parse(args, "-LPe");
        let mut moved = state.clone();
        let target = match (name, options.operands.as_slice()) {
            _ if options.unknown => Text::unknown(),
            ("popd", []) => match moved.directories.edit().pop() {
                Some(previous) => previous.as_deref().map_or_else(Text::unknown, Text::from),
                None => return Flow::with_status(state, false),
            },
            ("cd", []) => self.values("HOME", &state).pop().unwrap_or_else(Text::unknown),
            ("cd", [dash]) if dash.value == "-" => self.values("OLDPWD", &state).pop().unwrap_or_else(Text::unknown),
            ("cd" | "pushd", [path]) if !path.value.starts_with('+') && state.get("CDPATH").is_none() => {
                (*path).clone()
            }
            _ => Text::unknown(),
        };
        if name == "pushd" {
            moved.directories.edit().push(state.cwd.clone());
        }
        if name != "cd" {
            self.print(Text::unknown());
        }
        let is_certain = self.enter(&target, options.has("P"), &mut moved);
        moved.set("OLDPWD", state.cwd.as_deref().map_or_else(Text::unknown, Text::from));
        moved.restore(&["PWD".into()], &State::default());
        let mut flow = Flow::with_status(moved, true);
        if !is_certain && (self.frame.is_tested || !state.exits_on_error) {
            flow.failed = state.into();
        }
        flow
    }

    /// Moves `state` into `target`. Says whether that is sure to work.
    pub(crate) fn enter(&mut self, target: &Text, is_physical: bool, state: &mut State) -> bool {
        let is_plain = !target.has_hole() && target.value.len() < 4096;
        let path = absolute(state.cwd.as_deref(), &target.value).filter(|path| is_plain && path.len() < 4096);
        let spelled = path.as_deref().map(|path| if is_physical { path.to_owned() } else { logical(path) });
        self.host.budget().spend(1024);
        let physical = spelled.as_deref().and_then(|path| self.host.directory(path));
        // `cd missing/..` fails, although its logical path exists.
        let is_certain =
            physical.is_some() && path.is_some_and(|path| !path.contains("..") || self.host.directory(&path).is_some());
        state.cwd = physical.filter(|_| is_physical).or(spelled).map(Rc::from);
        is_certain
    }
}
