//! How each system spells and compares paths. Inside the policy a path is a string with forward slashes.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Style {
    Posix,
    /// Letter case does not matter.
    Mac,
    /// Drive letters and backslashes, and letter case does not matter.
    Windows,
}

impl Style {
    pub const NATIVE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Posix
    };

    /// `path` in the policy's spelling.
    pub fn spell(self, path: &str) -> String {
        if self != Self::Windows {
            return path.to_owned();
        }
        let path = path.replace('\\', "/");
        let path = path
            .strip_prefix("//?/UNC")
            .map_or_else(|| path.trim_start_matches("//?/").to_owned(), |share| format!("/{share}"));
        let (drive, rest) = match path.as_bytes() {
            // Git Bash writes `/c/Users` for `C:\Users`.
            [drive, b':', ..] | [b'/', drive] | [b'/', drive, b'/', ..] if drive.is_ascii_alphabetic() => (
                format!("{}:/", char::from(drive.to_ascii_uppercase())),
                path.get(2..).unwrap_or_default().trim_start_matches('/'),
            ),
            _ => (String::new(), path.as_str()),
        };
        // Windows drops a stream's name, and dots and spaces that end a name.
        let names = rest.split('/').map(|name| match name {
            "." | ".." => name,
            _ => name.split(':').next().unwrap_or(name).trim_end_matches(['.', ' ']),
        });
        drive + &names.collect::<Vec<_>>().join("/")
    }

    /// What follows `directory` in `path`, if `path` is that directory or under it.
    pub fn below<'a>(self, path: &'a str, directory: &str) -> Option<&'a str> {
        let directory = directory.trim_end_matches('/');
        let (start, rest) = path.split_at_checked(directory.len())?;
        let rest = if rest.is_empty() { rest } else { rest.strip_prefix('/')? };
        let is_same = match self {
            Self::Posix => start == directory,
            _ if directory.is_ascii() => start.eq_ignore_ascii_case(directory),
            _ => start.to_lowercase() == directory.to_lowercase(),
        };
        is_same.then_some(rest)
    }

    pub fn is_within(self, path: &str, directory: &str) -> bool {
        self.below(path, directory).is_some()
    }
}

/// The length of the `/`, the `C:/` or the `//` of a share that starts `path`.
pub(super) fn root_length(path: &str) -> usize {
    match path.as_bytes() {
        [_, b':', b'/', ..] => 3,
        [b'/', b'/', ..] if Style::NATIVE == Style::Windows => 2,
        _ => 1,
    }
}

pub(crate) fn parent(path: &str) -> Option<&str> {
    let root = root_length(path);
    path.get(..path.rfind('/').filter(|_| path.len() > root)?.max(root))
}

/// `path`, and then each directory above it.
pub(crate) fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| parent(path))
}

pub(crate) fn file_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_get_one_spelling() {
        for path in [
            r"C:\Users\me\.env",
            "c:/Users/me/.env",
            "/c/Users/me/.env",
            r"\\?\C:\Users\me\.env. ",
            r"C:\Users\me\.env::$DATA",
        ] {
            assert_eq!(Style::Windows.spell(path), "C:/Users/me/.env");
        }
        assert_eq!(Style::Windows.spell(r"\\?\UNC\host\share"), "//host/share");
        assert_eq!(Style::Windows.spell(r"..\src"), "../src");
        assert_eq!(Style::Posix.spell(r"a\b:c"), r"a\b:c");
    }

    #[test]
    fn case_matters_only_where_the_file_system_says_so() {
        assert_eq!(Style::Mac.below("/users/É/app/src", "/Users/é/App"), Some("src"));
        assert_eq!(Style::Windows.below("C:/APP", "C:/app"), Some(""));
        assert_eq!(Style::Posix.below("/APP/src", "/app"), None);
        assert_eq!(Style::Mac.below("/application", "/app"), None);
    }

    #[test]
    fn a_root_has_no_parent() {
        assert_eq!(["/a/b", "/a", "/", "C:/a", "C:/"].map(parent), [Some("/a"), Some("/"), None, Some("C:/"), None]);
    }
}
