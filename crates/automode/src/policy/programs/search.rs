//! grep and its kin, which print only some lines of what they read.

use guard_shell::{Search, Text};

use super::row::{Operands, Program, Use, modelled, program};
use crate::policy::analysis::{Analysis, Filter, mark};

const GREP: &str = "-0123456789A:aB:bC:cd:D:e:Ef:FGhHiIlLm:noPqrRsTUvwxzZ --regexp: --file: --include: --exclude: --exclude-dir: \
    --color? --colour? --recursive --dereference-recursive --line-number --ignore-case --invert-match --count --quiet --silent \
    --files-with-matches --files-without-match --only-matching --word-regexp --line-regexp --extended-regexp --fixed-strings \
    --perl-regexp --context: --after-context: --before-context: --max-count: --no-filename --with-filename --null --text \
    --binary-files: --line-buffered --no-messages --directories: --no-group-separator";
const RG: &str = "-.0A:aB:bC:cd:e:E:f:Fg:HiIj:lLm:M:nNopPqr:sSt:T:uUvwx --regexp: --file: --glob: --iglob: --type: --type-not: \
    --hidden --no-ignore --no-ignore-vcs --files --files-with-matches --files-without-match --count --count-matches --quiet --color: \
    --line-number --no-line-number --no-heading --heading --ignore-case --smart-case --case-sensitive --invert-match --word-regexp \
    --fixed-strings --only-matching --context: --after-context: --before-context: --max-count: --max-depth: --max-columns: \
    --max-filesize: --multiline --multiline-dotall --pcre2 --replace: --sort: --json --stats --vimgrep --column --trim --null \
    --no-filename --with-filename --no-messages --follow --text --type-list --passthru";

pub(super) static SEARCH: &[Program] = &[
    modelled("grep egrep fgrep ggrep", Operands::Ignored, GREP)
        .reads("f file")
        .judge(grep)
        .matches(&[
            "grep KEY .env",
            "grep -rn 'API\\|TODO' .",
            "grep -r BEGIN ~",
            "grep -riE 'nothing|(else|api)_keys?' .",
            "grep -rl TODO . | xargs rm",
        ])
        .not_matches(&["grep -c KEY .env", "grep -rl old src | xargs sed -i s/old/new/"])
        .proves(&[
            "grep -rn TODO .",
            "grep -r --include='*.rs' API .",
            "grep .env README.md",
            "grep -r --exclude='.env*' API .",
        ]),
    modelled("rg", Operands::Ignored, RG)
        .reads("f file")
        .judge(ripgrep)
        .matches(&["rg -uu API", "rg --pre 'git push' x", "rg -g .env API"])
        .not_matches(&["rg --pre ./filter TODO"])
        .proves(&["rg API", "rg --hidden API", "rg --files ~/work", "rg -- --pre docs"]),
    program("ag ack zgrep ugrep ug")
        .operands(Operands::Ignored)
        .flags("-A:B:C:e:G:m:")
        .judge(ripgrep)
        .matches(&["ag KEY .env"])
        .not_matches(&["ag API"]),
];

/// A POSIX pattern in the dialect of `fancy-regex`. In a basic one, a backslash turns `|`, `(` and their kin on.
fn translate(pattern: &str, is_basic: bool) -> String {
    let (mut out, mut letters) = (String::new(), pattern.chars());
    let is_switched = |letter: char| is_basic && "|(){}+?".contains(letter);
    while let Some(letter) = letters.next() {
        match (letter, letters.clone().next()) {
            ('\\', Some(next)) => {
                out.extend((!is_switched(next)).then_some('\\').into_iter().chain([if matches!(next, '<' | '>') {
                    'b'
                } else {
                    next
                }]));
                letters.next();
            }
            _ => out.extend(is_switched(letter).then_some('\\').into_iter().chain([letter])),
        }
    }
    out
}

fn grep(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let globs = |flag| given.values(flag).map(|glob| glob.value.clone()).collect();
    let filter = Filter {
        is_recursive: given.has("r R recursive dereference-recursive d directories"),
        prints_lines: !given.has("l L c q files-with-matches files-without-match count quiet silent"),
        include: globs("include"),
        exclude: globs("exclude"),
        ..Filter::default()
    };
    // Links in the tree may lead anywhere.
    if given.has("R dereference-recursive") {
        analysis.doubt();
    }
    let is_basic = given.command.name != "egrep" && !given.has("E P extended-regexp perl-regexp");
    search(analysis, given, filter, is_basic);
}

fn ripgrep(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let args =
        given.command.args.split(|arg| arg.value == "--" && given.separator.is_some()).next().unwrap_or_default();
    let attached = args.iter().filter_map(|arg| Some(arg.with_value(arg.value.strip_prefix("--pre=")?)));
    let apart = args
        .iter()
        .zip(args.iter().skip(1))
        .filter(|(flag, _)| flag.value == "--pre")
        .map(|(_, program)| program.clone());
    attached.chain(apart).for_each(|program| analysis.nested(Some(given.command), &program));
    if given.has("L follow") {
        analysis.doubt();
    }
    let unrestricted = given.flags().filter(|(flag, _)| *flag == "u").count();
    let globs = || given.values("g glob iglob").map(|glob| glob.value.as_str());
    let filter = Filter {
        is_recursive: given.command.stdin.is_none() || given.operands.len() > 1,
        prints_lines: !given.has("l c q files files-with-matches files-without-match count count-matches quiet"),
        skips_hidden: unrestricted < 2 && !given.has(". hidden"),
        skips_ignored: unrestricted == 0 && !given.has("no-ignore no-ignore-vcs"),
        include: globs().filter(|glob| !glob.starts_with('!')).map(String::from).collect(),
        exclude: globs().filter_map(|glob| glob.strip_prefix('!')).map(String::from).collect(),
        pattern: None,
    };
    if given.has("files") {
        given.operands.iter().for_each(|root| analysis.list(root));
        return print_names(analysis, &given.operands, &filter);
    }
    search(analysis, given, filter, false);
}

fn search(analysis: &mut Analysis<'_>, given: &Use<'_>, mut filter: Filter, is_basic: bool) {
    let first = given.operands.first().copied().filter(|_| !given.has("e regexp f file"));
    let files = given.from(usize::from(first.is_some()));
    let is_fixed = given.command.name == "fgrep" || given.has("F fixed-strings");
    let patterns = given.values("e regexp").chain(first).map(|pattern| {
        let pattern = pattern.known().filter(|pattern| !pattern.contains('\n'))?;
        Some(if is_fixed { fancy_regex::escape(pattern).into_owned() } else { translate(pattern, is_basic) })
    });
    let prints_others = given.has("v invert-match f file z passthru U multiline");
    filter.pattern =
        patterns.collect::<Option<Vec<_>>>().filter(|_| !prints_others).map(|all| format!("(?i){}", all.join("|")));
    // A pattern's text is not printed, and only the lines that match are.
    let input = given.command.stdin.map_or(0, |input| input.marks);
    analysis.now.marks &= !given.command.marks() | input;
    let has_context = given.has("A B C context after-context before-context");
    if !filter.prints_lines {
        analysis.now.marks &= !(mark::ENVIRONMENT | mark::CREDENTIAL);
    } else if input & mark::ENVIRONMENT != 0
        && !has_context
        && !filter.may_match(&analysis.policy.machine.credentials())
    {
        analysis.now.marks &= !mark::ENVIRONMENT;
    }
    let here = Text::from(".");
    for file in
        Use::or_here(files, &here).filter(|file| file.value != "-" && (filter.is_recursive || !files.is_empty()))
    {
        analysis.search(file, &filter);
    }
    if given.has("l L files-with-matches files-without-match") {
        print_names(analysis, files, &filter);
    }
}

/// The command prints the paths of some files at or under `roots`.
pub(super) fn print_names(analysis: &mut Analysis<'_>, roots: &[&Text], filter: &Filter) {
    let is_below = |root: &&Text| root.known().is_some_and(|path| !path.starts_with('/') && !path.contains(".."));
    let is_directory = |analysis: &mut Analysis<'_>, root| {
        analysis.location(root).is_some_and(|place| analysis.disk.is_directory(&place))
    };
    let root = match roots {
        [only] if only.found().is_some() => return analysis.now.output = Some((*only).clone()),
        [only] if is_directory(analysis, only) => (*only).clone(),
        _ if roots.iter().all(is_below) => ".".into(),
        _ => return,
    };
    let name = filter.include.first().filter(|glob| filter.include.len() == 1 && !glob.contains(['/', '{']));
    let names =
        Text::found_by(Search::under(root, name.map(String::as_str), analysis.now.cwd.as_deref().map(Into::into)));
    let has_secrets = analysis.now.marks & mark::SECRET != 0 || filter.pattern.is_none() && !filter.skips_ignored;
    analysis.now.marks &= !mark::SECRET;
    analysis.now.output = Some(names.marked(if has_secrets { 0 } else { mark::NO_SECRETS }));
}
