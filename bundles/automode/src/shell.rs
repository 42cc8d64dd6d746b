//! The shell that DSH runs commands in.

use std::path::PathBuf;

use automode::Machine;

/// DSH gives commands no variable with one of these in its name, in any case.
const WITHHELD: [&str; 4] = ["KEY", "PASSWORD", "SECRET", "TOKEN"];

const OVERRIDES: [(&str, &str); 4] = [("NO_COLOR", "1"), ("TERM", "dumb"), ("PAGER", "cat"), ("GIT_PAGER", "cat")];

/// The machine as a command sees it. The host's own API key is not there, so it alone does not make `env` a leak.
pub(crate) fn machine() -> Machine {
    let is_passed = |name: &str| {
        let name = name.to_ascii_uppercase();
        !name.starts_with("DSH_") && !WITHHELD.iter().any(|word| name.contains(word))
    };
    let inherited = std::env::vars_os().map(|(name, value)| (name.display().to_string(), value.display().to_string()));
    let dsh_home = Machine::current().dsh_home();
    let dsh_home = std::path::absolute(&dsh_home).unwrap_or(dsh_home).display().to_string();
    let added = OVERRIDES.into_iter().chain([("DSH_HOME", dsh_home.as_str())]);
    let added = added.map(|(name, value)| (name.to_owned(), value.to_owned()));
    Machine::from_vars(inherited.filter(|(name, _)| is_passed(name)).chain(added))
}

/// Where the persistent shell `process` is now, unless it has ended.
pub(crate) fn directory_of(process: u32) -> Option<PathBuf> {
    if cfg!(target_os = "linux") { from_proc(process) } else { from_lsof(process) }
}

fn from_proc(process: u32) -> Option<PathBuf> {
    let read = |name: &str| std::fs::read_to_string(format!("/proc/{process}/{name}")).ok();
    // Bubblewrap stays as the shell's parent. The other sandboxes turn into the shell.
    if read("comm")?.trim_end() == "bwrap" {
        return from_proc(read(&format!("task/{process}/children"))?.split_whitespace().next()?.parse().ok()?);
    }
    std::fs::read_link(format!("/proc/{process}/cwd")).ok()
}

/// macOS has no `/proc`.
fn from_lsof(process: u32) -> Option<PathBuf> {
    let mut lsof = std::process::Command::new("/usr/sbin/lsof");
    // Without a UTF-8 locale it escapes every byte of a name that is not ASCII.
    lsof.env("LC_ALL", "en_US.UTF-8").args(["-a", "-d", "cwd", "-Fn", "-p", &process.to_string()]);
    let fields = String::from_utf8(lsof.output().ok()?.stdout).ok()?;
    fields.lines().find_map(|field| field.strip_prefix('n')).map(PathBuf::from)
}
