//! Programs that pack and unpack.

use guard_shell::{Command, Text};

use super::row::{Operands, Program, Use, modelled, program};
use crate::policy::analysis::{Analysis, Content, mark};

pub(super) static ARCHIVES: &[Program] = &[
    modelled("tar gtar bsdtar", Operands::Ignored, "-acC:f:hI:jJkmOprtT:uvxX:z --create --extract --list --file: --directory: --gzip --zstd \
        --verbose --exclude: --strip-components: --to-stdout --files-from: --append --update --wildcards --to-command: --null \
        --use-compress-program: --checkpoint-action: --remove-files --exclude-vcs")
        .judge(tar)
        .matches(&["tar xzf a.tgz -C ~", "tar cf /tmp/k.tar ~/.ssh", "tar -C ~ -c .ssh", "tar cf a.tar --remove-files notes", "tar cf ../a.tar src"])
        .not_matches(&["tar xzf a.tgz", "tar -czf /tmp/app.tgz .", "tar tf host:a.tar"])
        .proves(&["tar -tvf a.tar"]),
    program("zip")
        .operands(Operands::Ignored)
        .flags("-b:n:P:t:")
        .judge(zip)
        .matches(&["zip -r k.zip ~/.aws", "zip -rm a.zip notes"])
        .not_matches(&["zip -r app.zip . -x .env"]),
    program("unzip 7z 7za unrar cpio")
        .operands(Operands::Ignored)
        .flags("-d?o?P:")
        .judge(unzip)
        .matches(&["unzip a.zip -d ~/bin", "7z x a.7z -o/opt", "7z a k.7z ~/.ssh"])
        .not_matches(&["unzip -o a.zip -d vendor", "cd ~ && unzip -l a.zip"]),
    program("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lz4 pigz compress")
        .operands(Operands::Ignored)
        .flags("-S:T:o: --stdout --keep --list --test --recursive")
        .writes("o")
        .judge(compress)
        .matches(&["gzip ~/Documents/tax.pdf", "gzip -c .env"])
        .not_matches(&["gzip notes/ideas.md", "gzip -dc /var/log/syslog.gz"]),
];

fn tar(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let args = given.command.args;
    // In the old style, `tar czf x` has no dash and its values follow in order.
    if let Some((first, mut rest)) = args
        .split_first()
        .filter(|(first, _)| first.known().is_some_and(|first| !first.starts_with('-') && first.len() < 32))
    {
        let mut dashed = Vec::new();
        for letter in first.value.chars() {
            dashed.push(Text::from(format!("-{letter}")));
            dashed.extend("fCTXI".contains(letter).then(|| rest.split_off_first().cloned()).flatten());
        }
        dashed.extend_from_slice(rest);
        if !first.value.is_empty() {
            super::by_name(analysis, &Command { args: &dashed, ..*given.command });
        }
        return;
    }
    let actions = given
        .values("checkpoint-action")
        .filter_map(|action| Some(action.with_value(action.value.strip_prefix("exec=")?)));
    given
        .values("I use-compress-program to-command")
        .cloned()
        .chain(actions)
        .for_each(|code| analysis.nested(Some(given.command), &code));
    let archive = given.value("f file").filter(|archive| archive.value != "-");
    // `host:file` is reached through a remote shell.
    if archive.is_some_and(|archive| archive.value.contains(':')) {
        analysis.doubt();
    }
    let directory = given.value("C directory").cloned().unwrap_or_else(|| ".".into());
    if !given.has("c r u create append update") {
        archive.iter().for_each(|archive| analysis.read(archive));
        if !given.has("t list O to-stdout") {
            analysis.fill_directory(&directory);
            super::git::unpack_commit(analysis, &directory);
        }
        return;
    }
    analysis.doubt();
    let listed = given.value("T files-from").and(given.command.stdin).filter(|names| names.found().is_some());
    for member in given.operands.iter().copied().chain(listed) {
        let is_placed = member.value.starts_with(['/', Text::HOLE]);
        let member = if is_placed { member.clone() } else { format!("{}/{}", directory.value, member.value).into() };
        analysis.read_tree(&member);
        if given.has("remove-files") {
            analysis.delete(&member, true);
        }
    }
    archive
        .iter()
        .for_each(|archive| analysis.write(archive, Content::Replace(&Text::unknown().marked(analysis.now.marks))));
}

fn pack(analysis: &mut Analysis<'_>, archive: &Text, members: &[&Text]) {
    members.iter().for_each(|member| analysis.read_tree(member));
    if archive.value != "-" {
        analysis.write(archive, Content::Append(&Text::unknown().marked(analysis.now.marks)));
    }
}

fn zip(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let excluded =
        given.command.args.iter().skip_while(|arg| arg.value != "-x").filter(|arg| !arg.value.starts_with('-')).count();
    let Some((archive, members)) =
        given.operands.get(..given.operands.len().saturating_sub(excluded)).and_then(<[_]>::split_first)
    else {
        return;
    };
    pack(analysis, archive, members);
    members.iter().filter(|_| given.has("m")).for_each(|member| analysis.delete(member, true));
}

fn unzip(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let args = given.command.args;
    let apart = args.iter().skip_while(|arg| arg.value != "-d" || given.command.name != "unzip").nth(1);
    match given.after("a").and_then(<[_]>::split_first) {
        Some((archive, members)) => pack(analysis, archive, members),
        None if given.has("l p t v Z") || given.is("l|t") => {}
        None => {
            given.operands.iter().take(2).for_each(|archive| analysis.read(archive));
            let attached = given.value(if given.command.name == "unzip" { "d" } else { "o" });
            analysis.fill_directory(apart.or(attached).unwrap_or(&".".into()));
        }
    }
}

/// The packed file takes the place of the plain one, and holds all of it.
fn compress(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    for file in given.operands.iter().filter(|file| file.value != "-") {
        if given.has("r recursive") {
            analysis.read_tree(file)
        } else {
            analysis.read(file)
        }
        if !given.has("c stdout l list t test o") {
            analysis.write(file, Content::Edit);
            analysis.has_fetched |= analysis.now.marks & mark::DOWNLOAD != 0;
        }
    }
}
