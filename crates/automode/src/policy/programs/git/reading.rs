//! The subcommands that print files, or their names.

use super::Use;
use crate::policy::analysis::{Analysis, Filter, mark};
use crate::policy::programs::search::print_names;

pub(super) fn show(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let lists_only = given.command.name == "log" && !given.has("p u patch L")
        || given.has("stat name-only name-status numstat quiet") && !given.has("p patch");
    for operand in given.operands.iter().filter(|operand| !lists_only && !operand.has_hole()) {
        let path = operand.with_value(operand.value.rsplit(':').next().unwrap_or_default());
        if given.has("no-index") { analysis.read_tree(&path) } else { analysis.read(&path) }
    }
    match given.command.name {
        "diff" if !given.has("cached staged no-index") && !given.word(0).contains("..") => {
            analysis.now.marks |= mark::UNCOMMITTED
        }
        "show" | "cat-file" if given.operands.iter().any(|object| object.value.contains(':')) => {
            analysis.now.marks |= mark::COMMITTED
        }
        _ => {}
    }
    if given.has("name-only") && given.command.captured {
        print_names(analysis, &[], &Filter { skips_ignored: true, ..Filter::default() });
    }
}

pub(super) fn list_files(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let skips_ignored = !given.has("i ignored") && (!given.has("o others") || given.has("exclude-standard"));
    let globs = given.operands.iter().filter(|glob| glob.value.starts_with('*') && given.operands.len() == 1);
    let filter = Filter { skips_ignored, include: globs.map(|glob| glob.value.clone()).collect(), ..Filter::default() };
    if given.command.captured {
        print_names(analysis, &given.operands, &filter);
    }
}

pub(super) fn grep(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let pagers = given.command.args.iter().filter_map(|arg| {
        Some(arg.with_value(arg.value.strip_prefix("-O").or(arg.value.strip_prefix("--open-files-in-pager="))?))
    });
    pagers.for_each(|pager| analysis.nested(Some(given.command), &pager));
    given.operands.first().filter(|_| given.has("f")).into_iter().for_each(|patterns| analysis.read(patterns));
    let filter = Filter { prints_lines: true, is_recursive: true, skips_ignored: true, ..Filter::default() };
    if given.has("no-index no-exclude-standard") {
        let filter = Filter { skips_ignored: false, ..filter };
        Use::or_here(given.from(1), &".".into()).for_each(|path| analysis.search(path, &filter));
    } else if given.has("l files-with-matches name-only") && given.command.captured {
        print_names(analysis, &[], &filter);
    }
}
