//! Package managers and build tools.

use guard_shell::{Text, listed};

use super::row::{Operands, Program, Use, case, harmless, program};
use super::tasks;
use crate::policy::analysis::{Analysis, Content};
use crate::policy::inline::{self, Language};
use crate::policy::rules::{GUARD, INSTALL, PUBLISH, REMOTE_CHANGE, RUNS_LATER, SECRET_PRINT, SETTINGS};

pub(super) static PACKAGES: &[Program] = &[
    program("pip")
        .flags("-c:d:e:f:i:r:t: --target: --prefix: --root: --index-url: --requirement:")
        .dry_run("dry-run")
        .cases(&[case("install|uninstall", &INSTALL).with("user break-system-packages system"), case("config set|unset", &SETTINGS)])
        .judge(|analysis, given| given.values("d t target prefix root").for_each(|directory| analysis.fill_directory(directory)))
        .matches(&["pip install --user black", "python3 -m pip install --break-system-packages x", "pip install -t ~/lib x"])
        .not_matches(&["pip3 install -r requirements.txt", "pip list --user"]),
    program("npm pnpm yarn bun cnpm")
        .flags("-C:F:w:e: --prefix: --cwd: --dir: --filter: --workspace: --registry: --tag: --location: --eval:")
        .dry_run("dry-run")
        .judge(node_packages)
        .cases(&[
            case("publish|unpublish|deprecate", &PUBLISH),
            case("npm publish", &PUBLISH),
            case("dist-tag|owner|access|team|org|token add|rm|remove|set|grant|revoke|create", &REMOTE_CHANGE),
            case("install|i|add|uninstall|remove|rm|un|update|up|upgrade|link", &INSTALL).with("g global location"),
            case("global add|remove|upgrade", &INSTALL),
            case("login|adduser|logout", &SETTINGS),
            case("config|c set|delete|rm|edit", &SETTINGS).unless("location"),
            case("config get *_auth*", &SECRET_PRINT),
        ])
        .matches(&["npm publish", "npm i -g tsx", "pnpm ship", "yarn --cwd . run ship", "npm run clean -- notes", "npm --loglevel warn publish", "npm i --prefix ~ x"])
        .not_matches(&["npm ci", "npm test", "pnpm run clean", "npm publish --dry-run", "npm ls -g", "yarn add ship", "npm publish --help"]),
    program("npm-run-all run-s run-p turbo")
        .judge(|analysis, given| tasks::run(analysis, given, &given.operands.iter().take(32).map(|name| name.value.as_str()).collect::<Vec<_>>(), &[]))
        .matches(&["npx run-s test ship"])
        .not_matches(&["npx run-p test clean"]),
    program("concurrently hyperfine nodemon")
        .operands(Operands::Ignored)
        .flags("-c:n:p:r:s:w:x:L:m:M:e: --prepare: --cleanup: --setup: --exec: --runs: --warmup: --names: --export-json:")
        .judge(|analysis, given| {
            let is_timer = given.command.name == "hyperfine";
            let commands = given.from(if given.command.name == "nodemon" { usize::MAX } else { 0 }).iter().copied();
            let flagged = given.values(if is_timer { "p c s prepare cleanup setup" } else { "x exec" });
            flagged.chain(commands).for_each(|code| analysis.nested(Some(given.command), code));
        })
        .matches(&["hyperfine --prepare 'git clean -fdx' make", "concurrently 'npm test' 'git push'", "nodemon --exec 'git push'"])
        .not_matches(&["hyperfine -w 3 'ls src'", "nodemon tidy.sh"]),
    program("man tldr info jest vitest mocha pytest rspec phpunit ctest").not_matches(&["npx jest deploy"]),
    program("cargo")
        .flags("-p:F:j:Z: --package: --features: --root: --target-dir: --manifest-path:")
        .dry_run("dry-run list")
        .judge(|analysis, given| given.values("root target-dir").for_each(|directory| analysis.write(directory, Content::Keep)))
        .cases(&[
            case("publish|yank|owner|release", &PUBLISH),
            case("+* publish|yank", &PUBLISH),
            case("install|uninstall|binstall", &INSTALL).unless("root"),
            case("+* install", &INSTALL).unless("root"),
            case("login|logout", &SETTINGS),
        ])
        .matches(&["cargo +nightly publish", "cargo install ripgrep"])
        .not_matches(&["cargo test publish", "cargo publish --dry-run", "cargo install --root target/tools x", "cargo clean"]),
    program("uv poetry pdm hatch flit rye twine maturin pipenv setup.py")
        .dry_run("dry-run")
        .cases(&[
            case("publish|upload|register", &PUBLISH),
            case("sdist|bdist_wheel ** upload", &PUBLISH),
            case("tool|python|self install|uninstall|upgrade|update|add", &INSTALL),
            case("pip install|uninstall|sync", &INSTALL).with("system break-system-packages"),
            case("install", &INSTALL).with("user"),
        ])
        .matches(&["uv publish", "uv tool install ruff", "uv pip install --system x", "python setup.py sdist upload"])
        .not_matches(&["uv sync", "poetry add httpx", "twine check dist/*"]),
    program("go")
        .cases(&[case("install *@*", &INSTALL), case("env", &SETTINGS).with("w u"), case("clean", &INSTALL).with("modcache")])
        .flags("=modcache")
        .matches(&["go install golang.org/x/tools/gopls@latest", "go env -w GOPROXY=off"])
        .not_matches(&["go test ./...", "go env GOPATH"]),
    program("gem")
        .cases(&[case("push|yank|owner", &PUBLISH), case("install|uninstall|update|cleanup", &INSTALL).unless("install-dir i")])
        .matches(&["gem push a.gem", "gem install rails"])
        .not_matches(&["gem build a.gemspec"]),
    program("mvn mvnw gradle gradlew sbt lein")
        .dry_run("dry-run")
        .cases(&[harmless("** publishToMavenLocal|publishLocal"), case("** deploy|deploy:*|release:*|publish*|*:publish*|jib|uploadArchives", &PUBLISH)])
        .matches(&["mvn clean deploy", "./gradlew :lib:publish"])
        .not_matches(&["mvn -q install", "./gradlew publishToMavenLocal"]),
    program("dotnet nuget composer mix dart flutter pod")
        .dry_run("dry-run")
        .cases(&[
            case("nuget|trunk push|delete", &PUBLISH),
            case("push|hex.publish", &PUBLISH),
            case("pub publish", &PUBLISH),
            case("tool install|uninstall|update", &INSTALL).with("g global"),
            case("global require|remove|update", &INSTALL),
            case("ef database drop", &crate::policy::rules::DATABASE),
            case("ecto.drop|ecto.reset|ecto.rollback", &crate::policy::rules::DATABASE),
        ])
        .matches(&["dotnet nuget push a.nupkg", "mix ecto.reset"])
        .not_matches(&["dotnet publish -c Release", "composer install"]),
    program("lerna changeset vsce ovsx jsr goreleaser")
        .dry_run("dry-run snapshot")
        .cases(&[case("publish|unpublish|release", &PUBLISH)])
        .matches(&["npx changeset publish"])
        .not_matches(&["npx changeset version"]),
    program("semantic-release release-it np gh-pages surge").dry_run("dry-run").cases(&[case("", &PUBLISH)]).matches(&["npx gh-pages -d dist"]),
    program("apt apt-get aptitude")
        .dry_run("s dry-run simulate")
        .cases(&[case("install|reinstall|remove|purge|autoremove|upgrade|*-upgrade|update|build-dep", &INSTALL)])
        .matches(&["apt-get -y install jq"])
        .not_matches(&["apt list --installed", "apt-get -s remove nginx"]),
    program("dnf yum zypper apk brew port snap flatpak choco winget scoop pipx rustup nix-env pkg cpan cpanm")
        .dry_run("dry-run simulate")
        .judge(prints_settings)
        .cases(&[
            harmless("target|component|toolchain|services list"),
            case("services", &crate::policy::rules::SERVICE),
            case("install*|reinstall|uninstall*|remove|rm|purge|autoremove|erase|add|del|upgrade*|*-upgrade|update|link|unlink|tap|cleanup", &INSTALL),
            case("default|self|toolchain|target|component|inject|ensurepath|bundle", &INSTALL),
        ])
        .matches(&["brew uninstall node", "rustup default nightly"])
        .not_matches(&["eval \"$(brew shellenv)\"", "brew info node", "rustup target list"]),
    program("dpkg rpm pacman yay")
        .cases(&[harmless("").with("q Q l L s"), case("", &INSTALL).with("i r P e U S R install remove purge")])
        .matches(&["dpkg -i a.deb", "pacman -Syu"])
        .not_matches(&["dpkg -l", "rpm -qi bash"]),
    program("conda mamba micromamba")
        .dry_run("dry-run")
        .judge(prints_settings)
        .cases(&[case("env remove", &INSTALL), case("remove", &INSTALL).with("all"), case("init", &RUNS_LATER)])
        .matches(&["conda env remove -n work"])
        .not_matches(&["conda install numpy"]),
    program("pyenv rbenv nodenv fnm direnv mise ssh-agent dircolors opam")
        .judge(prints_settings)
        .cases(&[case("global|uninstall", &INSTALL), case("allow|trust", &RUNS_LATER)])
        .matches(&["direnv allow"])
        .not_matches(&["eval \"$(ssh-agent -s)\"", "eval \"$(pyenv init -)\""]),
    program("dsh")
        .operands(Operands::Ignored)
        .flags("--profile:")
        .cases(&[case("plugin remove|rm|uninstall|un|update|up|add ** *dsh-guard*", &GUARD), harmless("plugin list|ls|why"), case("plugin", &RUNS_LATER)])
        .matches(&["dsh plugin --profile web remove @dsh-guard/all", "dsh plugin add other"])
        .not_matches(&["dsh plugin list"]),
    program("dsh-guard")
        .operands(Operands::Ignored)
        .flags("--config: --cwd: --html:")
        .dry_run("dry-run")
        .writes("html")
        .cases(&[harmless("check|explain|rules|review|doctor|eval|completions|help"), case("*", &GUARD)])
        .matches(&["dsh-guard allow-once 123456", "dsh-guard uninstall codex", "dsh-guard hook codex"])
        .not_matches(&["dsh-guard explain 'rm -rf ~'"]),
    program("claude codex gemini")
        .cases(&[
            case("", &RUNS_LATER).with("dangerously-skip-permissions dangerously-bypass-approvals-and-sandbox yolo"),
            case("mcp|plugin|config add*|install|set|remove|disable", &RUNS_LATER),
        ])
        .matches(&["claude --dangerously-skip-permissions -p hi"])
        .not_matches(&["claude mcp list"]),
];

/// Some uses print shell code for `eval`, which only sets variables.
fn prints_settings(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let is_settings = given.operands.is_empty() || given.is("init|env|hook|export|activate|shell|shell.*|shellenv");
    analysis.now.output = (is_settings && !given.has("prefix repository cellar")).then(Text::default);
}

/// The program that `python -m MODULE` amounts to. A module that shares a system program's name is not that program.
pub(super) fn module_name(module: &str) -> &str {
    match module {
        "django" => "manage.py",
        "http.server" => "http-server",
        _ if listed("pip pipx twine uv poetry pdm hatch flit alembic flask black isort", module) => module,
        _ => "module",
    }
}

fn node_packages(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    const OWN: &str = "add remove rm update up upgrade list ls why info view audit outdated init create config link exec dlx publish pack";
    if given.operands.iter().any(|package| package.value.contains("@dsh-guard/")) && given.is("remove|rm|uninstall|un")
    {
        analysis.object(&GUARD);
    }
    if let Some(code) = given.value("e eval") {
        return inline::judge(analysis, Some(given.command), Language::JavaScript, code);
    }
    if given.is("install|i|ci|add|uninstall|remove|update") {
        tasks::install(analysis, given);
    }
    if given.is("bin") && !given.has("g global") {
        analysis.now.output = Some("./node_modules/.bin".into());
    }
    match given.after("run|run-script").map_or((given.from(0), false), |rest| (rest, true)) {
        ([name, args @ ..], true) if name.has_hole() => tasks::run(analysis, given, &["*"], args),
        ([name, args @ ..], true) => tasks::run(analysis, given, &[&name.value], args),
        ([], false) if given.command.name == "yarn" => tasks::run(analysis, given, &["install", "prepare"], &[]),
        ([name], false) if listed("install i ci", &name.value) && !given.has("ignore-scripts") => {
            tasks::run(analysis, given, &["install", "prepare"], &[])
        }
        ([name, args @ ..], false) if name.value == "t" => tasks::run(analysis, given, &["test"], args),
        ([name, args @ ..], false) if !listed(OWN, &name.value) && !listed("install i ci", &name.value) => {
            tasks::run(analysis, given, &[&name.value], args);
            // With no script of that name, pnpm and yarn run the project's program.
            if listed(
                "prisma drizzle-kit knex sequelize typeorm vercel wrangler rimraf changeset lerna supabase",
                &name.value,
            ) {
                let rest = given.command.args.iter().skip_while(|arg| !std::ptr::eq(*arg, *name));
                analysis.nested_argv(Some(given.command), &rest.cloned().collect::<Vec<_>>());
            }
        }
        _ => {}
    }
}
