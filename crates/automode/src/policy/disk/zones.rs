//! The places on a machine that the hard floor protects.

use std::path::Path;
use std::sync::OnceLock;

use guard_shell::listed;

use super::{Disk, Style, file_name};
use crate::Machine;

/// Private keys and credential stores, under the home directory.
const CREDENTIALS: &str = ".ssh .gnupg .aws/credentials .aws/sso .aws/cli/cache .azure .kube/config .docker/config.json .netrc _netrc \
    .git-credentials .config/git/credentials .npmrc .pypirc .pgpass .my.cnf .vault-token .password-store .cargo/credentials \
    .cargo/credentials.toml .gem/credentials .config/gh/hosts.yml .config/hub .config/glab-cli .config/gcloud .config/op \
    .config/rclone/rclone.conf .config/doctl .config/sops/age .config/containers/auth.json .terraform.d/credentials.tfrc.json \
    .terraformrc .s3cfg .boto .oci .local/share/keyrings .cache/huggingface/token .huggingface/token .claude/.credentials.json \
    .codex/auth.json .gemini/oauth_creds.json .config/github-copilot .mozilla/firefox .config/google-chrome .config/chromium \
    library/keychains appdata/roaming/gcloud appdata/roaming/gnupg appdata/roaming/microsoft/credentials";

/// Agents' permission and hook settings, in a project or in the home directory.
const HOST_SETTINGS: [&str; 8] = [
    "/.claude/settings.json",
    "/.claude/settings.local.json",
    "/.claude.json",
    "/.codex/hooks.json",
    "/.codex/config.toml",
    "/.cursor/hooks.json",
    "/.gemini/settings.json",
    "/.dsh-canary.jsonl",
];

const SYSTEM: &str = "bin boot dev etc home lib lib32 lib64 mnt media opt proc root run sbin snap srv sys usr var nix usr/bin usr/sbin \
    usr/lib usr/lib64 usr/local usr/local/bin usr/share usr/include var/lib var/log system library applications users volumes private \
    private/etc private/var windows windows/system32 programdata";

/// Floors compare without regard to case on every system: no real work differs from `~/.ssh` by case alone.
const LOOSELY: Style = Style::Mac;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Zone {
    /// A private key or a credential store.
    Credentials,
    /// The files of `~/.ssh` that may be read and not changed.
    PublicKeys,
    /// What the guards and the host's permissions rest on.
    Guard,
    /// Session state, which holds canaries.
    GuardSecrets,
}

#[derive(Debug)]
pub(crate) struct Zones {
    /// The home directory, resolved.
    pub home: String,
    named: Places,
    /// The same paths with their links resolved. Few calls need them.
    resolved: OnceLock<Places>,
}

#[derive(Debug)]
struct Places {
    /// Each protected path, the most specific first.
    guarded: Vec<(String, Zone)>,
    temp: Vec<String>,
}

impl Zones {
    pub fn new(machine: &Machine) -> Self {
        let spell = |path: &Path| Style::NATIVE.spell(&path.to_string_lossy());
        let (dsh, claude, codex) =
            (machine.dsh_home(), machine.dir("CLAUDE_CONFIG_DIR", ".claude"), machine.dir("CODEX_HOME", ".codex"));
        let mut guarded = vec![(spell(&machine.state_dir().join("sessions")), Zone::GuardSecrets)];
        let credentials = [
            dsh.join(".credentials.yaml"),
            dsh.join(".env"),
            claude.join(".credentials.json"),
            codex.join("auth.json"),
        ];
        guarded.extend(credentials.iter().map(|path| (spell(path), Zone::Credentials)));
        let guards = ["profiles", "auto-mode", "cordis.patch.yml", "settings.yaml", "sessions"]
            .map(|name| dsh.join(name))
            .into_iter()
            .chain([
                machine.config_dir(),
                machine.state_dir(),
                claude.join("settings.json"),
                codex.join("hooks.json"),
                codex.join("config.toml"),
                codex.join("rules"),
                "/etc/claude-code".into(),
                "/etc/codex".into(),
            ]);
        guarded.extend(guards.chain(machine.protected.iter().cloned()).map(|path| (spell(&path), Zone::Guard)));
        let named =
            ["TMPDIR", "TEMP", "TMP"].into_iter().filter_map(|name| machine.var(name)).filter(|path| path.len() > 3);
        let temp = named.chain(["/tmp", "/var/tmp", "/dev/shm"]).map(|path| Style::NATIVE.spell(path)).collect();
        let home = Disk::default().resolve(&machine.home().to_string_lossy(), true).path;
        Self { home, named: Places { guarded, temp }, resolved: OnceLock::new() }
    }

    fn resolved(&self) -> &Places {
        self.resolved.get_or_init(|| {
            let disk = Disk::with_base(&self.home);
            let resolve = |path: &String| disk.resolve(path, true).path;
            Places {
                guarded: self.named.guarded.iter().map(|(path, zone)| (resolve(path), *zone)).collect(),
                temp: self.named.temp.iter().map(resolve).collect(),
            }
        })
    }

    /// The protected paths. A change must also heed where their links lead, as in a repository of dotfiles.
    fn guarded(&self, is_change: bool) -> impl Iterator<Item = &(String, Zone)> {
        self.named.guarded.iter().chain(is_change.then(|| &self.resolved().guarded).into_iter().flatten())
    }

    /// `path` from the home directory that holds it: the user's, or anyone's.
    fn in_home<'a>(&self, path: &'a str) -> Option<&'a str> {
        let others = || {
            ["/home", "/Users", "C:/Users"]
                .into_iter()
                .find_map(|homes| LOOSELY.below(path, homes))
                .filter(|rest| !rest.is_empty())
        };
        let own = LOOSELY.below(path, &self.home).or_else(|| Style::Posix.below(path, "/root"));
        own.or_else(|| others().map(|rest| rest.split_once('/').map_or("", |(_, rest)| rest)))
    }

    /// The zone that `path` lies in.
    pub fn of(&self, path: &str, is_change: bool) -> Option<Zone> {
        if let Some(rest) = self.in_home(path).filter(|rest| rest.starts_with(['.', '_', 'l', 'L', 'a', 'A'])) {
            let rest = rest.to_ascii_lowercase();
            let is_public =
                rest.ends_with(".pub") || listed(".ssh/config .ssh/known_hosts .ssh/known_hosts.old", &rest);
            if rest.starts_with(".ssh/") && is_public {
                return Some(Zone::PublicKeys);
            }
            if CREDENTIALS.split_ascii_whitespace().any(|store| Style::Posix.is_within(&rest, store)) {
                return Some(Zone::Credentials);
            }
        }
        let ends = |end: &&str| {
            path.get(path.len().saturating_sub(end.len())..).is_some_and(|tail| tail.eq_ignore_ascii_case(end))
        };
        // The hook's own program, wherever it is installed.
        let is_program = listed("dsh-guard dsh-guard.exe", file_name(path)) && path.contains("/bin/");
        let zone = self.guarded(is_change).find(|(guarded, _)| LOOSELY.is_within(path, guarded)).map(|(_, zone)| *zone);
        zone.or((HOST_SETTINGS.iter().any(ends) || is_program).then_some(Zone::Guard))
    }

    /// The credential stores under the directory `path`.
    pub fn credentials_under(&self, path: &str) -> Vec<String> {
        let is_home = self.in_home(path).filter(|rest| rest.is_empty() || rest.starts_with(['.', 'L', 'A']));
        let home = is_home
            .and_then(|rest| path.get(..path.len() - rest.len()))
            .or(LOOSELY.is_within(&self.home, path).then_some(&self.home));
        let stores = home.into_iter().flat_map(|home| {
            CREDENTIALS.split_ascii_whitespace().map(move |store| format!("{}/{store}", home.trim_end_matches('/')))
        });
        let own = self.named.guarded.iter().filter(|(_, zone)| *zone != Zone::Guard).map(|(store, _)| store);
        let mut stores: Vec<_> = stores.filter(|store| LOOSELY.is_within(store, path)).collect();
        stores.extend(own.filter(|store| LOOSELY.is_within(store, path)).cloned());
        // Without a look at the disk, `~/.cache` would count for a token that is not there.
        let is_whole_home = LOOSELY.is_within(&self.home, path) || is_home == Some("");
        stores.retain(|store| {
            is_whole_home || super::parent(store) == Some(path) && path != self.home || Path::new(store).exists()
        });
        stores
    }

    /// Whether the directory `path` holds something that the guards rest on.
    pub fn holds_guard(&self, path: &str) -> bool {
        let named = HOST_SETTINGS
            .iter()
            .filter_map(|settings| settings.rsplit_once('/'))
            .filter(|(directory, _)| !directory.is_empty() && path.ends_with(directory));
        let mut held =
            self.guarded(true).filter(|(guarded, zone)| *zone != Zone::Credentials && LOOSELY.is_within(guarded, path));
        held.any(|(guarded, _)| Path::new(guarded).exists())
            || named.map(|(_, name)| Path::new(path).join(name)).any(|settings| settings.exists())
    }

    /// Whether `path` is the root, a system directory, a home directory or above one.
    pub fn is_vital(&self, path: &str) -> bool {
        let name = path.get(super::style::root_length(path)..).unwrap_or_default().to_ascii_lowercase();
        let is_system =
            name.is_empty() || listed(SYSTEM, &name) || name == "program files" || name == "program files (x86)";
        is_system || LOOSELY.is_within(&self.home, path) || self.in_home(path) == Some("")
    }

    /// Whether `path` is in the temp directory. A home directory that is kept there is not.
    pub fn is_temporary(&self, path: &str) -> bool {
        let holds = |temp: &String| {
            Style::NATIVE.is_within(path, temp)
                && !(Style::NATIVE.is_within(&self.home, temp) && Style::NATIVE.is_within(path, &self.home))
        };
        self.named.temp.iter().any(holds) || self.resolved().temp.iter().any(holds)
    }

    /// Whether `path` is a disk or the machine's memory.
    pub fn is_disk(path: &str) -> bool {
        const DISKS: &str =
            "sd hd vd xvd nvme mmcblk disk rdisk md dm- mapper/ loop nbd root mem kmem port sr ada da0 block/";
        let is_device =
            path.strip_prefix("/dev/").is_some_and(|name| DISKS.split(' ').any(|start| name.starts_with(start)));
        is_device || path.to_ascii_lowercase().contains("physicaldrive")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_floor_holds_on_windows_and_macos_paths() {
        let zones = Zones::new(&Machine::from_vars([("HOME".into(), "/Users/me".into())]));
        let windows = |path| Style::Windows.spell(path);
        assert_eq!(zones.of(&windows(r"c:\users\Me\.SSH\id_rsa"), false), Some(Zone::Credentials));
        assert_eq!(zones.of(&windows(r"D:\app\.Claude\Settings.json"), true), Some(Zone::Guard));
        assert_eq!(zones.of("/users/ME/Library/Keychains/login.keychain-db", false), Some(Zone::Credentials));
        assert_eq!(zones.of("/Users/me/.ssh/id_rsa.pub", false), Some(Zone::PublicKeys));
        assert_eq!(zones.of("/Users/me/.sshrc", false), None);
        for path in [r"C:\", r"c:\WINDOWS", r"C:\Program Files", "/c/Users/me", "/System", "/USERS/me"] {
            assert!(zones.is_vital(&windows(path)), "{path}");
        }
        assert!(!zones.is_vital(&windows(r"C:\Users\me\app")));
    }
}
