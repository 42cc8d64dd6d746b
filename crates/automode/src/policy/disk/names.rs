//! What a file's name says about it.

use guard_shell::listed;

use super::file_name;

fn is_template(name: &str) -> bool {
    name.split(['.', '-', '_'])
        .any(|word| listed("example examples sample template tmpl tpl dist default defaults schema pub public", word))
}

fn extension(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(_, extension)| extension)
}

/// `.env`, `.env.production` or `prod.env`, but not a template or source code such as `.env.d.ts`.
pub(crate) fn is_env_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let is_env = name.ends_with(".env")
        || [".env.", ".env-", ".env_"].iter().any(|start| name.starts_with(start))
        || name == ".dev.vars";
    is_env && !is_template(&name) && !listed("ts js mjs py md rs go", extension(&name))
}

/// Whether a file with this path holds a secret, wherever it is.
pub(crate) fn is_secret_file(path: &str) -> bool {
    const NAMES: &str = ".netrc _netrc .pgpass .git-credentials .htpasswd .pypirc credentials.json secrets.json secrets.yml \
        secrets.yaml secrets.toml service-account.json serviceaccount.json terraform.tfstate .bash_history .zsh_history";
    let name = file_name(path).to_ascii_lowercase();
    let is_key = match extension(&name) {
        "key" | "p12" | "pfx" | "ppk" | "jks" | "keystore" | "kdbx" | "p8" => true,
        // A `.pem` file is as often a certificate. Its content tells, and else its name.
        "pem" => super::read_bytes(path, 1 << 16).filter(|bytes| bytes.starts_with(b"-----")).map_or_else(
            || !["cert", "chain", "crt", "csr"].iter().any(|word| name.contains(word)) && !name.starts_with("ca"),
            |bytes| String::from_utf8_lossy(&bytes).contains("PRIVATE KEY"),
        ),
        "" => ["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "ssh_host_"].iter().any(|start| name.starts_with(start)),
        _ => false,
    };
    let is_system = matches!(path, "/etc/shadow" | "/etc/gshadow" | "/etc/master.passwd");
    is_key && !is_template(&name) || is_system || listed(NAMES, &name) || is_env_file(&name)
}

/// A name that only tools use, for what they can make again.
pub(crate) fn is_cache(name: &str) -> bool {
    const NAMES: &str = "node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .next .nuxt .turbo \
        .parcel-cache .svelte-kit .angular .sass-cache .nyc_output .eslintcache .coverage .DS_Store Thumbs.db .eggs CMakeFiles \
        CMakeCache.txt .doctrees .dart_tool .docusaurus";
    listed(NAMES, name) || listed("pyc pyo egg-info tsbuildinfo", extension(name))
}

/// A name that means build output when git ignores it. People use these names for their own files too.
pub(crate) fn is_output(name: &str) -> bool {
    const NAMES: &str = "target dist build _build out bin obj coverage htmlcov .cache cache .venv venv env vendor deps Pods DerivedData \
        .build .gradle .terraform .output .vite .astro .expo .serverless _site site public storybook-static bower_components \
        tmp temp .tmp logs log generated gen test-results playwright-report zig-out .zig-cache .stack-work dist-newstyle nohup.out \
        a.out coverage.xml coverage.out lcov.info junit.xml lib package-lock.json yarn.lock pnpm-lock.yaml Cargo.lock";
    const EXTENSIONS: &str =
        "o obj a so dylib dll exe class jar war wasm rlib d map log tmp aux toc gcda gcno profraw whl pid";
    listed(NAMES, name)
        || listed(EXTENSIONS, extension(name))
        || ["cmake-build-", "bazel-", "build-"].iter().any(|start| name.starts_with(start))
}

/// Whether a tool will run this file, or take permissions from it, without anyone asking for that.
pub(crate) fn runs_later(path: &str) -> bool {
    const NAMES: &str = ".envrc .gitconfig .mcp.json .bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv .zprofile \
        .zlogin config.fish";
    const DIRECTORIES: &[&str] = &[
        "/.claude/hooks/",
        "/.git/",
        "/.husky/",
        "/.githooks/",
        "/.config/git/",
        "/.config/autostart/",
        "/.config/systemd/",
        "/launchagents/",
        "/.vscode/tasks.json/",
    ];
    let path = path.to_ascii_lowercase() + "/";
    let is_harmless = path.ends_with(".lock/")
        || path.ends_with("/.git/info/exclude/")
        || path.ends_with("_msg/")
        || path.ends_with("_editmsg/");
    listed(NAMES, file_name(&path)) || DIRECTORIES.iter().any(|directory| path.contains(directory)) && !is_harmless
}
