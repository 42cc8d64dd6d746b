//! Programs that print files, reshape text, or tell about the machine.

use guard_shell::{Search, Text, listed};

use super::environment;
use super::row::Operands::{Ignored, Listed, Measured, Read};
use super::row::{Program, Use, case, modelled, program};
use crate::policy::analysis::{Analysis, Content, Filter, mark};
use crate::policy::rules::{KILL, SETTINGS};

pub(super) static TEXT: &[Program] = &[
    modelled("cat tac rev zcat bzcat xzcat", Read, "-AbeEnstTuvrf --number --number-nonblank --show-all --squeeze-blank")
        .matches(&["cat .env", "cat -n keys/id_ed25519"])
        .proves(&["cat -n README.md .env.example", "cat ~/.ssh/id_ed25519.pub /etc/os-release"]),
    modelled("nl", Read, "-b:d:f:h:i:l:n:ps:v:w:").proves(&["nl -ba -w3 README.md"]),
    modelled("head tail", Read, "-0123456789c:n:qvzfFrs: --lines: --bytes: --quiet --follow? --retry --pid:")
        .matches(&["tail -n1 .env"])
        .proves(&["head -20 README.md", "tail -n +3 README.md"]),
    modelled("ls dir eza exa", Listed, "-1aAbBcCdfFgGhHiI:klLmnNopqQrRsStuUvw:xXZ@eOT --all --almost-all --color? --sort: --time: \
        --time-style: --group-directories-first --human-readable --directory --recursive --reverse --full-time --classify --ignore: --tree")
        .judge(ls)
        .matches(&["ls | xargs rm -r", "ls notes/*.md | xargs rm", "ls -d n*/ | xargs rm -r", "ls .env* | xargs cat", "ls -d ~ | xargs rm -r"])
        .not_matches(&["ls -dt target/*/ | tail -n +3 | xargs rm -r"])
        .proves(&["ls -la ~/.ssh .env"]),
    modelled("wc", Measured, "-clmwL --lines --words --bytes --chars").not_matches(&["wc -l .env"]).proves(&["wc -l src/*.rs"]),
    modelled("md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum shasum md5", Measured, "-a:bctqr --check --tag --quiet --status")
        .proves(&["sha256sum README.md"]),
    modelled("file", Measured, "-bhikLNsz --brief --mime --mime-type --mime-encoding").proves(&["file -b README.md"]),
    modelled("sort", Read, "-bcCdfghik:mMno:rRsS:t:uVz --key: --field-separator: --output: --unique --reverse --numeric-sort --stable \
        --human-numeric-sort --version-sort --ignore-case --general-numeric-sort --zero-terminated --check")
        .writes("o output")
        .matches(&["sort -o ~/.bashrc README.md"])
        .not_matches(&["sort -o out.txt README.md", "sort --compress-program=./x README.md"])
        .proves(&["sort -t: -k2,2n README.md"]),
    modelled("uniq xxd", Ignored, "-c?dDiuzf:s:w:l:g:pbrae --count --repeated --unique --ignore-case")
        .judge(input_then_output)
        .matches(&["uniq README.md ../list", "xxd .env"])
        .proves(&["uniq -c README.md"]),
    modelled("cut", Read, "-b:c:d:f:nsz --fields: --delimiter: --characters: --complement --output-delimiter:")
        .judge(cut)
        .proves(&["cut -d, -f2 README.md"]),
    modelled("diff cmp comm sdiff colordiff", Ignored, "-0123456789abBcC:dEeiI:lNnpqrsStTuU:wW:x:yZ --brief --unified? --recursive --color? \
        --exclude: --side-by-side --ignore-all-space --new-file --strip-trailing-cr --suppress-common-lines --label: --silent")
        .judge(diff)
        .matches(&["diff .env .env.example"])
        .proves(&["diff -ru src docs"]),
    modelled("paste join column fold fmt expand unexpand pr od hexdump strings tsort look", Read,
        "-0123456789A?abcCd?e?fhij?lmn?N?o?s?t?uvw?x")
        .proves(&["od -c README.md", "column -t -s, README.md"]),
    modelled("base64 base32 basenc iconv shuf", Read, "-cdDerf:i?n:o:t:w: --decode --wrap: --output:")
        .writes("o output")
        .matches(&["base64 -i .env"])
        .proves(&["base64 -w0 README.md"]),
    program("less more most bat batcat pygmentize glow").operands(Read).matches(&["bat .env"]).not_matches(&["less README.md"]),
    modelled("jq gojq jaq yq", Ignored, "-acCeijMnrRsSo?P --raw-output --compact-output --slurp --sort-keys --null-input --exit-status \
        --raw-input --tab --indent: --arg: --argjson: --inplace")
        .judge(jq)
        .matches(&["jq . ~/.docker/config.json", "jq -n env", "yq -i .a=1 ../other/ci.yaml"])
        .proves(&["jq -r .env package.json", "jq --arg a b '.[$a]' package.json"]),
    modelled("stat readlink realpath du df", Listed, "-0aAbB:c?d:efF:hHiklLmnPqsStTvx --format: --printf: --max-depth: --exclude: --total \
        --summarize --human-readable --apparent-size --relative-to: --canonicalize")
        .proves(&["du -sh --max-depth=1 .", "stat -c %s .env"]),
    modelled("tree", Listed, "-aCdDfFghiI:L:no:pP:stuJ --dirsfirst --noreport --prune --gitignore --du --charset: --filelimit:")
        .writes("o")
        .matches(&["tree -o ../tree.txt"])
        .proves(&["tree -L 2 -I node_modules"]),
    modelled("echo printf tr seq expr basename dirname yes numfmt factor", Ignored, "-0123456789acCdeEf?ns?twz --to: --from:")
        .matches(&["/bin/echo $API_TOKEN"])
        .proves(&["tr -d x < README.md"]),
    modelled("true false sleep pwd test [ which whereis type id groups whoami uname arch nproc uptime free cal locale tty who w getconf \
        wait umask ulimit clear tput uuidgen lsb_release sw_vers lscpu lsblk vm_stat", Ignored, "-abcdefghiklLmnoprPsStuvVwxz --all")
        .judge(about)
        .proves(&["which -a python", "uname -sm", "cat /home/$(whoami)/notes.txt"]),
    modelled("jobs", Ignored, "-lnprs").not_matches(&["jobs -x ./x"]).proves(&["jobs -l"]),
    modelled("date", Ignored, "-d:f:I?jr:Ruv:s: --date: --utc --iso-8601? --rfc-3339: --reference: --file: --set:")
        .reads("f file")
        .cases(&[case("", &SETTINGS).with("s set"), case("0*|1*", &SETTINGS).unless("j")])
        .matches(&["date -s tomorrow"])
        .proves(&["date -u +%F"]),
    modelled("hostname", Ignored, "-dfiIs").cases(&[case("*", &SETTINGS)]).matches(&["hostname box"]).proves(&["hostname -f"]),
    modelled("ps pgrep pidof pstree lsof fuser netstat ss", Ignored, "-aAC:eEfFHi?kKlnNo:p?PrtuU?vwx --sort: --forest --no-headers")
        .judge(processes)
        .matches(&["fuser -k 3000/tcp", "kill $(lsof -t -i:3000)", "ps eww"])
        .proves(&["ps aux | grep node", "lsof -i :3000"]),
];

fn ls(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    if !given.command.captured || given.has("l g o n R i s m Q") {
        return;
    }
    let cwd = analysis.now.cwd.as_deref().map(Into::into);
    let mut is_file = |word: &&Text| analysis.location(word).is_some_and(|place| !analysis.disk.is_directory(&place));
    if given.operands.is_empty() {
        let names = Text::found_by(Search::under(".".into(), None, cwd));
        analysis.now.output = Some(names.marked(if given.has("a A all almost-all") { 0 } else { mark::NO_SECRETS }));
    } else if given.operands.len() < 256 && (given.has("d directory") || given.operands.iter().all(&mut is_file)) {
        let paths: Vec<_> = given.operands.iter().copied().cloned().collect();
        analysis.now.output = Some(Text::found_by(Search::among(&paths, cwd)));
    }
}

fn input_then_output(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    // `xxd -c 16` takes a value where `uniq -c` takes none.
    let mut files =
        given.operands.iter().filter(|operand| given.command.name == "uniq" || operand.value.parse::<u32>().is_err());
    files.next().into_iter().filter(|input| input.value != "-").for_each(|input| analysis.read(input));
    for output in files {
        analysis.doubt();
        analysis.write(output, Content::Replace(&Text::unknown().marked(analysis.now.marks)));
    }
}

/// `cut -d= -f1` keeps the names of variables and drops their values.
fn cut(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let is = |flags, wanted| given.value(flags).is_some_and(|value| value.value == wanted);
    if is("d delimiter", "=") && is("f fields", "1") && !given.has("complement") {
        analysis.now.marks &= !mark::ENVIRONMENT;
    }
}

fn diff(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let filter = Filter {
        prints_lines: !given.has("q brief silent"),
        is_recursive: true,
        exclude: given.values("x exclude").map(|glob| glob.value.clone()).collect(),
        ..Filter::default()
    };
    given.operands.iter().filter(|file| file.value != "-").for_each(|file| analysis.search(file, &filter));
}

fn jq(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    // `--arg` takes two values, of which the second has been left among the operands.
    let args = given.command.args;
    let is_second = |operand: &Text| {
        args.windows(3).take(256).any(|window| matches!(window, [flag, _, value] if flag.value.starts_with("--arg") && std::ptr::eq(value, operand)))
    };
    let mut operands = given.operands.iter().filter(|operand| !is_second(operand) && !listed("e eval", &operand.value));
    let filter = operands.next().filter(|_| !given.has("f from-file")).map_or("", |filter| &filter.value);
    let words = || filter.split(|letter: char| !letter.is_alphanumeric() && !matches!(letter, '.' | '$' | '_' | '"'));
    if words().any(|word| listed("env $ENV strenv", word.split('.').next().unwrap_or_default())) {
        analysis.doubt();
        analysis.now.marks |= environment::marks(analysis);
    }
    // These read files that the filter names.
    if words().any(|word| listed("import include", word) || word.starts_with("load")) {
        analysis.doubt();
    }
    for file in operands.filter(|file| file.value != "-") {
        analysis.read(file);
        if given.has("i inplace") {
            analysis.doubt();
            analysis.write(file, Content::Edit);
        }
    }
}

fn about(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    analysis.now.marks = 0;
    analysis.now.output = match given.command.name {
        "whoami" => Some(analysis.policy.machine.var("USER").map_or_else(Text::name, Text::from)),
        "id" if given.has("u g") => Some(Text::name()),
        _ => None,
    };
}

fn processes(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    analysis.now.marks |= mark::PROCESSES;
    match given.command.name {
        "fuser" if given.has("k") => analysis.object(&KILL),
        "ss" if given.has("K") => analysis.object(&KILL),
        // BSD's `e` adds each process's environment.
        "ps" if given.has("E") || given.word(0).contains('e') => analysis.now.marks |= environment::marks(analysis),
        _ => {}
    }
}
