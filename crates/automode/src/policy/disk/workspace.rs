//! Remembers where the workspace really is. Resolving it anew costs more than the rest of an ordinary call.

use std::sync::{Mutex, PoisonError};

use super::Disk;

#[derive(Debug)]
struct Known {
    spelled: String,
    resolved: String,
    identity: (u64, u64),
}

/// The latest workspace that was resolved.
#[derive(Debug, Default)]
pub(crate) struct Workspaces(Mutex<Option<Known>>);

impl Workspaces {
    /// The absolute `path` with its links resolved.
    pub fn resolve(&self, path: &str) -> String {
        let mut latest = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = identity(path);
        // A link that is changed on the way leads to another directory.
        if let Some(known) = latest.as_ref().filter(|known| known.spelled == path && Some(known.identity) == now) {
            return known.resolved.clone();
        }
        let resolved = Disk::default().resolve(path, true).path;
        *latest = now.map(|identity| Known { spelled: path.to_owned(), resolved: resolved.clone(), identity });
        resolved
    }
}

/// The device and the inode.
#[cfg(unix)]
fn identity(path: &str) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    std::fs::metadata(path).ok().map(|metadata| (metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(_: &str) -> Option<(u64, u64)> {
    None
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    #[test]
    fn a_link_that_changes_is_followed_anew() {
        let (root, workspaces) = (tempfile::tempdir().unwrap(), super::Workspaces::default());
        let link = root.path().join("current");
        for name in ["a", "b"] {
            fs::create_dir(root.path().join(name)).unwrap();
            std::os::unix::fs::symlink(name, &link).unwrap();
            assert!((0..2).all(|_| workspaces.resolve(link.to_str().unwrap()).ends_with(name)));
            fs::remove_file(&link).unwrap();
        }
    }
}
