//! make. A Makefile is a language of its own, so only the definite effects of plain recipes count.

use std::collections::BTreeMap;

use guard_shell::Text;

use super::row::{Program, Use, program};
use crate::policy::analysis::Analysis;
use crate::policy::rules;

/// Bounds on the targets that are followed, and on the text that one recipe line expands to.
const MAX_TARGETS: usize = 64;
const MAX_EXPANSION: usize = 1 << 16;

pub(super) static MAKE: &[Program] = &[program("make gmake")
    .flags("-C:f:I:j?l?o:W: --directory: --file: --dry-run --just-print --question")
    .dry_run("n dry-run just-print q question")
    .judge(make)
    .matches(&[
        "printf 'D = notes\\nall: tidy\\ntidy:\\n\\t@rm -r $(D)\\n' > Makefile; make",
        "make install",
        "make install PREFIX=/usr/local",
        "make deploy",
        "just deploy-prod",
    ])
    .not_matches(&[
        "printf 'clean:\\n\\trm -rf dist $(shell ls)\\nship:\\n\\tgit push\\n' > Makefile; make clean",
        "make -j4 test",
    ])];

#[derive(Default)]
struct Makefile<'m> {
    variables: BTreeMap<&'m str, Option<&'m str>>,
    /// Each target's prerequisites and recipe.
    targets: BTreeMap<&'m str, (Vec<&'m str>, Vec<&'m str>)>,
    first: Option<&'m str>,
}

impl<'m> Makefile<'m> {
    fn parse(text: &'m str) -> Self {
        let (mut makefile, mut current) = (Self::default(), Vec::<&str>::new());
        for line in text.lines().filter(|line| !line.trim_start().starts_with('#')) {
            let assignment =
                line.split_once('=').map(|(name, value)| (name.trim_end_matches([':', '?', '+']).trim(), value.trim()));
            if let Some(recipe) = line.strip_prefix('\t') {
                current.iter().for_each(|target| makefile.targets.entry(target).or_default().1.push(recipe));
            } else if let Some((name, value)) = assignment.filter(|(name, _)| !name.contains(':')) {
                // One that is set twice depends on conditions that are not followed.
                makefile.variables.entry(name).and_modify(|known| *known = None).or_insert(Some(value));
            } else if let Some((targets, needs)) = line.split_once(':') {
                current = targets.split_whitespace().filter(|target| !target.starts_with('.')).take(8).collect();
                makefile.first = makefile.first.or(current.first().copied());
                let needs = needs.split('#').next().unwrap_or_default().split_whitespace();
                current.iter().for_each(|target| makefile.targets.entry(target).or_default().0.extend(needs.clone()));
            }
        }
        makefile
    }

    /// Appends `text` with its variables expanded, and a hole for all else that starts with `$`.
    fn expand(&self, mut text: &str, depth: usize, out: &mut String) {
        while let Some((before, after)) = text.split_once('$').filter(|_| out.len() < MAX_EXPANSION) {
            out.push_str(before);
            let mut open = 0;
            let closes = |letter: char| {
                open += i32::from(matches!(letter, '(' | '{')) - i32::from(matches!(letter, ')' | '}'));
                open <= 0
            };
            let length = after.split_inclusive(closes).next().map_or(0, str::len);
            let (reference, rest) = after.split_at_checked(length).unwrap_or_default();
            let name = reference.trim_matches(['(', ')', '{', '}']);
            match (name, self.variables.get(name).filter(|_| depth < 8)) {
                ("$", _) => out.push('$'),
                (_, Some(Some(value))) => {
                    // An empty value takes room too, so that the bound holds.
                    out.push_str(if value.is_empty() { "''" } else { "" });
                    self.expand(value, depth + 1, out);
                }
                ("HOME", _) => out.push_str("$HOME"),
                ("RM", _) => out.push_str("rm -f"),
                _ => out.push(Text::HOLE),
            }
            text = rest;
        }
        out.push_str(if out.len() < MAX_EXPANSION { text } else { "\0" });
    }
}

fn make(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let (settings, mut pending): (Vec<_>, Vec<_>) =
        given.operands.iter().map(|operand| operand.value.as_str()).partition(|word| word.contains('='));
    let directory = analysis.location(given.value("C directory").unwrap_or(&".".into()));
    analysis.now.cwd = directory.map(|directory| directory.path);
    let read =
        |name: &Text| analysis.location(name).and_then(|file| Some((analysis.versions(&file)?.pop()?, file.path)));
    let found = given
        .value("f file")
        .cloned()
        .into_iter()
        .chain(["GNUmakefile", "Makefile", "makefile"].map(Text::from))
        .collect::<Vec<_>>()
        .iter()
        .find_map(read);
    let (text, path) = found.unwrap_or_default();
    let place = ["DESTDIR=", "PREFIX=", "prefix="]
        .iter()
        .find_map(|name| settings.iter().find_map(|setting| setting.strip_prefix(name)));
    match place {
        _ if !pending.contains(&"install") => {}
        Some(place) => analysis.fill_directory(&place.into()),
        None if text.is_empty() || text.contains("DESTDIR") || text.contains("PREFIX") => {
            analysis.object(&rules::INSTALL)
        }
        None => {}
    }
    if pending.iter().any(|target| super::unknown::ships(target)) {
        analysis.object(&rules::PUBLISH);
    }
    let text = text.replace("\\\n", " ");
    let mut makefile = Makefile::parse(&text);
    makefile
        .variables
        .extend(settings.iter().filter_map(|setting| setting.split_once('=')).map(|(name, value)| (name, Some(value))));
    pending.extend(makefile.first.filter(|_| pending.is_empty()));
    for _ in 0..MAX_TARGETS {
        let Some(target) = pending.pop() else { return };
        let Some((needs, recipe)) = makefile.targets.remove(target) else { continue };
        pending.extend(needs);
        analysis.definitely(|analysis| {
            if analysis.enter_named(Some(format!("{}: {target}", analysis.show(&path))), None, &recipe.join("\n")) {
                for line in recipe.iter().take(MAX_TARGETS) {
                    let mut code = String::new();
                    makefile.expand(line.trim_start_matches(['@', '-', '+', ' ', '\t']), 0, &mut code);
                    analysis.nested(Some(given.command), &code.into());
                }
            }
            analysis.leave();
        });
    }
}
