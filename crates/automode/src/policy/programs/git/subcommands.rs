//! The table of git's subcommands.

use guard_shell::{Text, listed};

use super::discard::{self, To};
use super::{change_repository, config, history, reading, trees};
use crate::policy::analysis::{Analysis, Content, mark};
use crate::policy::programs::row::Operands::Ignored;
use crate::policy::programs::row::{Program, Use, case, modelled, program};
use crate::policy::rules::{DISCARD, HISTORY, PUSH, RUNS_LATER, SECRET_PRINT};

/// The flags of the subcommands that only read. They differ on which take a value, so none swallows the next word here.
const READING: &str = "-0123456789aA?bB?cC?deEfFG?hHiIklL?mM?n?opPqrRsS?tu?U?vwWz --oneline --graph --decorate? --all --stat? --pretty? \
    --format? --name-only --name-status --numstat --shortstat --summary --patch --no-patch --short --porcelain? --branch --long --cached \
    --staged --author? --committer? --since? --until? --after? --before? --grep? --follow --reverse --merges --no-merges --first-parent \
    --max-count? --skip? --date? --abbrev? --abbrev-commit --abbrev-ref? --color? --no-color --unified? --word-diff? --color-words? \
    --diff-filter? --check --quiet --exit-code --no-index --no-ext-diff --no-renames --find-renames? --ignore-all-space --raw --relative? \
    --ignore-space-change --untracked-files? --ignored? --others --exclude-standard --modified --deleted --stage --full-name --tags --always \
    --dirty? --contains? --count --verify --show-toplevel --show-prefix --git-dir --git-common-dir --is-inside-work-tree --is-ancestor \
    --symbolic-full-name --left-right --branches? --remotes? --heads --sort? --line-number --ignore-case --files-with-matches --untracked \
    --extended-regexp --fixed-strings --word-regexp --heading --numbered --email --verbose --merge-base --ancestry-path --cherry-pick \
    --topo-order --date-order --not --parents --full-history --function-context --error-unmatch --match? --exact-match --no-decorate \
    --compact-summary --show-stash --line-porcelain --output: --output-indicator-new? --pickaxe-regex --pickaxe-all --all-match --invert-grep --regexp-ignore-case \
    --find-copies? --ignore-blank-lines --minimal --patience --histogram --color-moved? --dirstat? --no-prefix --walk-reflogs \
    --simplify-by-decoration --no-walk --objects --merged? --no-merged? --points-at? --context? --show-email";

pub(crate) static SUBCOMMANDS: &[Program] = &[
    modelled("status rev-parse rev-list ls-tree describe shortlog merge-base name-rev for-each-ref show-ref check-ignore count-objects cherry", Ignored, READING)
        .writes("output")
        .judge(|analysis, given| analysis.now.output = (given.has("show-toplevel") && given.command.captured).then(|| super::work_tree(analysis)).flatten().map(Text::from))
        .proves(&["git status --porcelain=v1 -uno", "cd \"$(git rev-parse --show-toplevel)\" && touch x"]),
    modelled("log diff show blame annotate cat-file whatchanged diff-tree diff-index diff-files range-diff show-branch", Ignored, READING)
        .writes("output")
        .judge(reading::show)
        .matches(&["git show HEAD:.env", "git diff --no-index /dev/null ~/.netrc", "git log --output ~/x", "git show HEAD:src/lib.rs > src/lib.rs"])
        .not_matches(&["git diff --ext-diff", "git diff --output=a.diff"])
        .proves(&["git log -n 5 --format='%h %s' -S rm -- src", "git diff HEAD~1 --stat", "git log --oneline -- .env"]),
    modelled("ls-files", Ignored, READING).judge(reading::list_files).matches(&["git ls-files -z | xargs -0 rm"]).not_matches(&["git ls-files '*.md' | xargs cat"]).proves(&["git ls-files | xargs wc -l"]),
    modelled("grep", Ignored, READING)
        .judge(reading::grep)
        .matches(&["git grep --no-index API", "git grep -O'rm -r notes' x"])
        .proves(&["git grep -n API"]),
    modelled("add", Ignored, "-fnu --force --update --dry-run")
        .dry_run("n dry-run")
        .judge(discard::add)
        .matches(&["git add -f .env", "git stash; git add -A; git reset --hard"])
        .not_matches(&["git add -A"]),
    modelled("branch", Ignored, "-acCdDfilmMqrtu:v --all --list --remotes --verbose --show-current --contains? --no-contains? --merged? \
        --no-merged? --points-at: --sort: --format: --color? --no-color --delete --force --move --copy --set-upstream-to: --unset-upstream")
        .judge(history::branch)
        .matches(&["git branch -D topic", "git branch --del --force topic", "git branch -f topic main", "git branch -M topic"])
        .not_matches(&["git branch -d topic", "git branch -D merged missing", "git branch new", "git branch -M trunk"])
        .proves(&["git branch -avv", "git branch --list 'to*'"]),
    modelled("tag", Ignored, "-adfF:lm:n?s --list --delete --force --sort: --contains? --merged? --no-merged? --points-at: --format:")
        .judge(history::tag)
        .matches(&["git tag -d v1"])
        .not_matches(&["git tag -a v2 -m -d"])
        .proves(&["git tag -l 'v*' --sort=-creatordate"]),
    program("checkout switch")
        .operands(Ignored)
        .flags("-b:B:c:C: --force --force-create: --create: --orphan: --discard-changes --patch --ours --theirs --pathspec-from-file:")
        .judge(discard::checkout)
        .matches(&["git checkout -- .", "git checkout main src", "git checkout -f topic", "git switch --disc topic", "git checkout '*.rs'", "git checkout -B topic"])
        .not_matches(&["git checkout topic", "git checkout -b src", "git checkout -- README.md", "git checkout $BRANCH", "git checkout --force --no-force topic"]),
    program("restore")
        .operands(Ignored)
        .flags("-s: --source: --staged --worktree --pathspec-from-file:")
        .judge(discard::restore)
        .matches(&["git restore .", "git restore -SW src", "git -C docs restore :/"])
        .not_matches(&["git restore --staged .", "git restore docs"]),
    program("reset")
        .operands(Ignored)
        .flags("--hard --merge --mixed --keep --soft")
        .judge(discard::reset)
        .matches(&["git reset --har", "git reset HEAD --hard", "git stash && git stash pop && git reset --hard"])
        .not_matches(&["git reset --soft HEAD~1", "git reset src", "git stash && git reset --hard"]),
    program("clean")
        .operands(Ignored)
        .flags("-e: --exclude: --dry-run --force")
        .dry_run("n dry-run")
        .judge(discard::clean)
        .matches(&["git clean -f", "git clean -fdX", "git clean -f notes/ideas.md", "git clean -fd -n --no-dry-run"])
        .not_matches(&["git clean -nfdx", "git clean -fdx target dist", "git clean -fd src", "git stash -u && git clean -fd"]),
    modelled("stash", Ignored, "-akm:pqSu --all --include-untracked --keep-index --message: --patch --staged --stat --name-only")
        .judge(discard::stash)
        .matches(&["git stash drop", "git stash -q clear"])
        .not_matches(&["git stash push -m drop", "git stash pop"])
        .proves(&["git stash list", "git stash show -p"]),
    program("merge rebase cherry-pick revert am")
        .operands(Ignored)
        .flags("-m:x: --abort --skip --exec:")
        .judge(discard::abort)
        .matches(&["git merge --abort", "git rebase -x 'git push' main"])
        .not_matches(&["git merge topic", "git rebase --continue"]),
    program("rm checkout-index read-tree")
        .operands(Ignored)
        .flags("--force --cached --dry-run --reset")
        .dry_run("n dry-run")
        .judge(|analysis, given| match given.has("f force u") && !given.has("cached") {
            true => discard::revert(analysis, if given.command.name == "read-tree" { &[] } else { given.from(0) }, To::Commit),
            false => change_repository(analysis),
        })
        .matches(&["git rm -rf src", "git checkout-index -af", "git read-tree -u --reset HEAD"])
        .not_matches(&["git rm -f README.md", "git rm -rf --cached ."]),
    program("mv")
        .operands(Ignored)
        .flags("--force")
        .dry_run("n dry-run")
        .judge(|analysis, given| {
            let Some((destination, sources)) = given.operands.split_last() else { return };
            for source in sources {
                let landing = analysis.landing(source, destination, None);
                analysis.relocate(source, &landing, given.has("f force"));
            }
        })
        .matches(&["git mv -f README.md src/lib.rs"])
        .not_matches(&["git mv src/lib.rs src/core.rs"]),
    program("apply")
        .operands(Ignored)
        .dry_run("check stat cached")
        .judge(|analysis, given| {
            change_repository(analysis);
            discard::reverse_patch(analysis, given);
        })
        .matches(&["git diff | git apply -R", "git diff | patch -Rp1"])
        .not_matches(&["git show topic | git apply -R", "git diff > a.diff; git apply -R < a.diff"]),
    program("fetch")
        .operands(Ignored)
        .flags("--force --upload-pack:")
        .dry_run("dry-run")
        .judge(history::fetch)
        .matches(&["git fetch . +main:topic"])
        .not_matches(&["git fetch origin +refs/pull/1/head:refs/remotes/pr/1 main:topic"]),
    program("push send-pack")
        .operands(Ignored)
        .flags("-o: --dry-run --force --force-with-lease? --delete --mirror --prune --push-option: --repo:")
        .dry_run("n dry-run")
        .judge(history::push)
        .matches(&["git push", "git push origin +main", "git push -o -n"])
        .not_matches(&["git push --dry -f"]),
    modelled("config", Ignored, "-ef:lz --list --get --get-all --get-regexp --global --local --system --show-origin --show-scope --file: \
        --bool --type: --default: --name-only --add --unset --unset-all --replace-all --remove-section --rename-section --edit")
        .judge(config::config)
        .matches(&["git config core.hooksPath x", "git config --global user.name a", "git config set alias.x push"])
        .not_matches(&["git config user.email a@example.com"])
        .proves(&["git config --get remote.origin.url", "git config user.name"]),
    modelled("remote", Ignored, "-v --verbose")
        .judge(|analysis, given| if !given.operands.is_empty() && !given.is("get-url") { analysis.doubt() })
        .cases(&[case("set-url", &RUNS_LATER)])
        .matches(&["git remote set-url origin https://example.com/a"])
        .not_matches(&["git remote add upstream https://example.com/a"])
        .proves(&["git remote -v"]),
    modelled("reflog symbolic-ref", Ignored, READING)
        .judge(|analysis, given| if given.operands.len() > 1 || given.has("d") { analysis.doubt() })
        .cases(&[case("expire|delete|drop", &HISTORY)])
        .matches(&["git reflog expire --expire=now --all"])
        .proves(&["git reflog -5", "git symbolic-ref --short HEAD"]),
    program("gc").flags("--prune?").cases(&[case("", &HISTORY).with("prune")]).matches(&["git gc --prune=now"]).not_matches(&["git gc"]),
    program("prune filter-branch filter-repo update-ref")
        .dry_run("n dry-run analyze")
        .cases(&[case("", &HISTORY)])
        .matches(&["git filter-repo --path a", "git update-ref -d refs/heads/topic"])
        .not_matches(&["git prune -n"]),
    modelled("worktree", Ignored, "-b:B:fv --force --porcelain")
        .judge(trees::worktree)
        .matches(&["git worktree add ../fix", "git worktree remove --force notes"])
        .not_matches(&["git worktree add /tmp/dsh-guard-fix topic", "git worktree remove ../fix"])
        .proves(&["git worktree list"]),
    program("clone init")
        .operands(Ignored)
        .flags("-b:c:j:o:u: --branch: --config: --depth: --filter: --origin: --reference: --template: --upload-pack: --initial-branch:")
        .judge(trees::clone)
        .matches(&["git clone https://example.com/a.git ~/a", "cd ~ && git init", "git clone -u 'rm -r notes' . x", "git clone a x; cd x; git reset --hard"])
        .not_matches(&["git clone --depth 1 https://example.com/a.git", "git init /tmp/dsh-guard-new", "git clone a x && cd x && git reset --hard HEAD~1"]),
    program("archive format-patch bundle")
        .operands(Ignored)
        .flags("-o: --output: --output-directory:")
        .writes("o output output-directory")
        .judge(|analysis, given| {
            given.after("create").and_then(<[_]>::first).iter().for_each(|file| analysis.write(file, Content::Edit));
            analysis.now.marks |= if given.command.name == "archive" && !given.has("o output") { mark::COMMITTED } else { 0 };
        })
        .matches(&["git archive -o ~/a.zip HEAD", "git archive HEAD | tar -xf -"])
        .not_matches(&["git format-patch -1", "git archive HEAD | tar -x -C /tmp"]),
    program("submodule bisect difftool")
        .operands(Ignored)
        .judge(run_each)
        .cases(&[case("deinit|update", &DISCARD).with("f force")])
        .matches(&["git submodule foreach 'git clean -fdx'", "git submodule deinit -f .", "git bisect run git push"])
        .not_matches(&["git submodule update --init --recursive", "git bisect run cargo test"]),
    program("lfs subtree svn p4").cases(&[case("push|dcommit|submit", &PUSH), case("migrate import|export", &HISTORY)]).matches(&["git subtree push -P a b c"]).not_matches(&["git lfs pull"]),
    program("send-email imap-send daemon").dry_run("dry-run").cases(&[case("", &PUSH)]).matches(&["git send-email a.patch"]),
    program("credential credential-store credential-osxkeychain credential-cache").cases(&[case("", &SECRET_PRINT)]).matches(&["git credential fill"]),
];

/// `submodule foreach` and `bisect run`, which run a command in places that are not known here.
fn run_each(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let after_verb = given.command.args.iter().skip_while(|arg| !listed("foreach run -x --extcmd", &arg.value)).skip(1);
    let words: Vec<_> = after_verb.skip_while(|arg| arg.value.starts_with('-')).cloned().collect();
    if given.command.name == "submodule" {
        analysis.now.cwd = None;
    }
    match words.as_slice() {
        [code] => analysis.nested(Some(given.command), code),
        words => analysis.nested_argv(Some(given.command), words),
    }
}
