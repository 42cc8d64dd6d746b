//! Programs that make, change, move and delete files.

use guard_shell::{Text, listed};

use super::row::Operands::{Deleted, Edited, Ignored};
use super::row::{Program, Use, modelled, program};
use crate::policy::analysis::{Analysis, Content};
use crate::policy::{rules, tools};

const TRANSFER: &str = "-abcdfhHilLnpPrRsS:t:Tuvx --archive --backup? --force --link --no-clobber --recursive --symbolic --symbolic-link \
    --target-directory: --no-target-directory --update? --verbose --preserve? --no-preserve: --dereference --no-dereference --relative";

pub(super) static FILES: &[Program] = &[
    modelled("rm unlink grm", Ignored, "-dfiIrRv --recursive --force --dir --verbose")
        .judge(|analysis, given| {
            given.operands.iter().for_each(|file| analysis.delete(file, given.has("r R recursive")))
        })
        .matches(&["rm src/lib.rs", "rm --rec notes", "rm -rf ../other", "rm -r notes --help"])
        .not_matches(&["rm -rf target node_modules docs missing", "rm notes", "rm keys"]),
    modelled("mkdir", Ignored, "-pvm: --parents --verbose --mode:")
        .judge(|analysis, given| given.operands.iter().for_each(|directory| analysis.make_directory(directory)))
        .matches(&["mkdir ~/new"])
        .proves(&["mkdir -p a/b && cd a/b && touch c"]),
    modelled("touch mkfifo", Ignored, "-acd:hmr:t: --date: --reference: --no-create")
        .judge(|analysis, given| given.operands.iter().for_each(|file| analysis.write(file, Content::Keep)))
        .matches(&["touch /etc/nologin"])
        .proves(&["touch -r /etc/passwd src/lib.rs"]),
    modelled("cp gcp", Ignored, TRANSFER)
        .judge(transfer)
        .matches(&[
            "cp /dev/null notes/ideas.md",
            "cp -t ~/Desktop README.md",
            "cp .env.example .env",
            "cp -r ~/.ssh /tmp/k",
            "cp README.md src/lib.rs",
            "[ -f .env ] && cp .env.example .env",
        ])
        .not_matches(&[
            "cp src/lib.rs README.md",
            "[ -f .env ] || cp .env.example .env",
            "if test ! -e .env; then cp .env.example .env; fi",
        ])
        .proves(&["cp -r src /tmp/dsh-guard-src", "cp README.md docs/"]),
    modelled("mv gmv", Ignored, TRANSFER)
        .judge(transfer)
        .matches(&["mv README.md src/lib.rs", "mv ../other .", "mv notes /dev/null"])
        .proves(&["mv notes docs/", "mv -n README.md notes/ideas.md", "sort src/lib.rs > t && mv t src/lib.rs"]),
    modelled("ln", Ignored, TRANSFER)
        .judge(transfer)
        .matches(&[
            "ln -sf README.md notes/ideas.md",
            "ln -s ~/.bashrc rc && echo x >> rc",
            "ln -s $PWD/x /usr/local/bin/x",
        ])
        .proves(&["ln -s README.md index.md"]),
    modelled("install", Ignored, "-cCdDg:m:o:pt:Tv --mode: --target-directory: --directory")
        .judge(|analysis, given| match given.has("d directory") {
            true => given.operands.iter().for_each(|directory| analysis.make_directory(directory)),
            false => transfer(analysis, given),
        })
        .matches(&["install -m755 dist/app.js /usr/local/bin/app"])
        .proves(&["install -d out"]),
    modelled("tee sponge", Ignored, "-aip --append")
        .judge(tee)
        .matches(&["echo x | tee -a ~/.zshrc", "tee notes/ideas.md < /dev/null"])
        .proves(&["ls | tee list.txt"]),
    modelled("chmod chown chgrp chattr setfacl chflags", Ignored, "-cfhRvrwxXstm:b --recursive --verbose --reference:")
        .judge(change_mode)
        .matches(&["chmod -R 777 /", "chown -R me ~", "chmod 644 ~/.ssh/id_ed25519", "chmod -x ../other/main.py"])
        .not_matches(&["chmod -R u+w src", "chmod u+s tidy.sh"])
        .proves(&["chmod +x scripts/test.sh"]),
    modelled("rmdir", Ignored, "-pv --parents --ignore-fail-on-non-empty")
        .judge(|analysis, given| given.operands.iter().for_each(|directory| analysis.remove_if_empty(directory)))
        .matches(&["rmdir ~/Music"])
        .not_matches(&["rmdir notes", "find . -type d -empty | xargs rmdir"]),
    modelled("mktemp", Ignored, "-dp:qtu --directory --tmpdir? --suffix: --quiet")
        .judge(mktemp)
        .matches(&["mktemp -p ~"])
        .proves(&["echo x > \"$(mktemp)\""]),
    modelled("truncate", Ignored, "-cs:r: --size: --no-create")
        .judge(|analysis, given| {
            let (grows, nothing) =
                (given.value("s size").is_some_and(|size| size.value.starts_with(['+', '>'])), Text::default());
            given
                .operands
                .iter()
                .for_each(|file| analysis.write(file, if grows { Content::Edit } else { Content::Replace(&nothing) }));
        })
        .matches(&["truncate -s0 src/lib.rs"])
        .not_matches(&["truncate -s 0 README.md"]),
    modelled("dd", Ignored, "")
        .judge(dd)
        .matches(&["dd if=/dev/zero of=/dev/sda", "dd if=/dev/zero of=notes/ideas.md", "dd if=.env"])
        .not_matches(&["dd if=/dev/urandom of=blob bs=1M count=1"]),
    program("shred srm wipe rimraf del-cli trash trash-put")
        .operands(Deleted)
        .flags("-n:s:")
        .matches(&["shred -u .env", "npx rimraf notes"])
        .not_matches(&["npx rimraf dist"]),
    program("gio")
        .judge(|analysis, given| given.after("trash|remove").unwrap_or_default().iter().for_each(|file| analysis.delete(file, true)))
        .matches(&["gio trash notes"]),
    program("black isort gofmt goimports rustfmt clang-format shfmt autopep8 yapf stylua mogrify optipng jpegoptim oxipng strip")
        .flags("-c:l: --config: --config-path: --settings-path: --style:")
        .dry_run("check check-only diff dry-run")
        .judge(|analysis, given| {
            let needs_flag = listed("gofmt goimports clang-format shfmt autopep8 yapf", given.command.name);
            let files = given.operands.iter().filter(|file| !file.has_hole() || file.found().is_some());
            files.filter(|_| !needs_flag || given.has("w i in-place")).for_each(|file| analysis.write(file, Content::Keep));
        })
        .matches(&["black ../other", "gofmt -w ../other", "mogrify -resize 25% ~/Pictures/*/*.jpg"])
        .not_matches(&["black $FILES", "gofmt ../other", "black --check ../other"]),
    program("ffmpeg convert magick sox wkhtmltopdf")
        .judge(|analysis, given| {
            let output = given.command.args.last().filter(|last| !last.has_hole() && !last.value.starts_with('-'));
            output.iter().for_each(|file| analysis.write(file, Content::Keep));
        })
        .matches(&["ffmpeg -i a.mp4 ~/Desktop/b.mp4"])
        .not_matches(&["convert ~/Pictures/trip/a.jpg a.png"]),
    program("rename mmv prename")
        .operands(Ignored)
        .dry_run("n nono no-act dry-run")
        .judge(|analysis, given| given.from(1).iter().for_each(|file| analysis.write(file, Content::Keep)))
        .matches(&["rename s/a/b/ ~/Documents/*"])
        .not_matches(&["rename s/md/txt/ docs/*"]),
    program("dos2unix unix2dos ed ex vi vim nvim nano emacs")
        .operands(Edited)
        .flags("-c:u:S:")
        .judge(editor)
        .matches(&["nano ~/.bashrc", "vim -c '!git push' README.md", "ed -s README.md <<< '!rm -r notes'", "vim .env"])
        .not_matches(&["dos2unix README.md"]),
    program("patch")
        .flags("-d:i:o:p:F:r: --directory: --input: --output: --strip:")
        .dry_run("dry-run")
        .operands(Ignored)
        .writes("o output")
        .judge(|analysis, given| {
            given
                .operands
                .first()
                .copied()
                .into_iter()
                .chain(given.value("d directory"))
                .for_each(|file| analysis.write(file, Content::Edit));
            super::git::reverse_patch(analysis, given);
        })
        .matches(&["patch ~/.bashrc fix.diff", "patch -d ../other -p1 < fix.diff"])
        .not_matches(&["patch -p1 < fix.diff"]),
    program("split csplit")
        .flags("-a:b:C:l:n:f: --filter:")
        .judge(split)
        .matches(&["split README.md ~/part"])
        .not_matches(&["split -l 9 README.md"]),
    modelled("apply_patch applypatch", Ignored, "")
        .judge(|analysis, given| {
            tools::patch(analysis, given.command.args.first().or(given.command.stdin).map_or("", |patch| &patch.value))
        })
        .matches(&["apply_patch <<'E'\n*** Begin Patch\n*** Delete File: src/lib.rs\n*** End Patch\nE"])
        .proves(&["apply_patch <<'E'\n*** Begin Patch\n*** Update File: src/lib.rs\n*** End Patch\nE"]),
];

fn transfer(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let (name, here) = (given.command.name, Text::from("."));
    let (destination, sources, is_into) = match (given.value("t target-directory"), given.operands.split_last()) {
        (Some(directory), _) => (directory, given.from(0), Some(true)),
        (None, Some((_, []))) if name == "ln" => (&here, given.from(0), Some(true)),
        // One unknown word may stand for both the sources and the destination.
        (None, Some((only, []))) if only.has_hole() => return analysis.write(only, Content::Edit),
        (None, Some((last, sources))) if given.has("T no-target-directory") => (*last, sources, Some(false)),
        (None, Some((last, sources))) => (*last, sources, (sources.len() > 1).then_some(true)),
        (None, None) => return,
    };
    let keeps = given.has("b backup no-clobber") || given.has("n") && name != "ln";
    for source in sources {
        let is_link_itself = name == "ln" && given.has("n h no-dereference") && analysis.is_link(destination);
        let landing = analysis.landing(source, destination, if is_link_itself { Some(false) } else { is_into });
        match name.trim_start_matches('g') {
            "mv" => analysis.relocate(source, &landing, !keeps),
            "ln" => analysis.link(source, &landing, given.has("s symbolic"), given.has("f force") && !keeps),
            _ if given.has("s l link symbolic-link") => {
                analysis.link(source, &landing, !given.has("l link"), given.has("f force"))
            }
            _ => analysis.copy(source, &landing, given.has("r R a recursive archive"), !keeps),
        }
        analysis.now.marks = 0;
    }
}

fn tee(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let input = given.command.stdin.cloned().unwrap_or_default();
    for file in &given.operands {
        analysis.write(file, if given.has("a append") { Content::Append(&input) } else { Content::Replace(&input) });
    }
}

fn change_mode(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    // In `chmod -x file` the mode has been read as a flag.
    let has_mode = !given.has("r w x X s t m b reference") && given.operands.len() > 1;
    if given.command.name != "chmod"
        || has_mode
            && (given.word(0).contains('s') || given.word(0).len() == 4 && given.word(0).starts_with(['2', '4', '6']))
    {
        analysis.doubt();
    }
    given.from(usize::from(has_mode)).iter().for_each(|file| analysis.change_mode(file, given.has("R recursive")));
}

fn mktemp(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let template = given
        .operands
        .first()
        .filter(|_| !given.has("t tmpdir p"))
        .map(|template| template.value.trim_end_matches('X'));
    let start = template.map_or_else(
        || format!("{}/tmp.", given.value("p tmpdir").map_or("/tmp", |directory| &directory.value)),
        String::from,
    );
    // A name that no file has, and that differs for each one that the call makes.
    let path = Text::from(format!("{start}XXXXXX{}", analysis.disk.planned.len()));
    match (given.has("u"), given.has("d directory")) {
        (true, _) => {}
        (_, true) => analysis.make_directory(&path),
        _ => analysis.write(&path, Content::Replace(&Text::default())),
    }
    analysis.now.output = Some(path);
}

fn dd(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let value = |key| {
        given.operands.iter().rev().find_map(|operand| Some(operand.with_value(operand.value.strip_prefix(key)?)))
    };
    analysis.doubt();
    let input = value("if=");
    input.iter().for_each(|input| analysis.read(input));
    let is_filler = input.is_some_and(|input| input.value.starts_with("/dev/"));
    let content = if is_filler { Text::default() } else { Text::unknown() }.marked(analysis.now.marks);
    value("of=").iter().for_each(|output| analysis.write(output, Content::Replace(&content)));
}

/// An editor shows what it opens, and `!` runs a command.
fn editor(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    given.operands.iter().for_each(|file| analysis.read(file));
    let typed = given
        .command
        .stdin
        .into_iter()
        .flat_map(|input| input.value.lines())
        .filter(|line| line.starts_with('!') || line.starts_with(":!"));
    let commands =
        given.values("c").chain(given.operands.iter().copied()).map(|command| command.value.as_str()).chain(typed);
    for code in commands.filter_map(|command| command.trim_start_matches([':', '+']).strip_prefix('!')) {
        analysis.nested(Some(given.command), &code.into());
    }
}

fn split(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let prefix = if given.command.name == "split" { given.operands.get(1).copied() } else { given.value("f") };
    analysis.write(&format!("{}aa", prefix.map_or("x", |prefix| &prefix.value)).into(), Content::Keep);
    if given.has("filter") {
        analysis.object(&rules::PROGRAM);
    }
}
