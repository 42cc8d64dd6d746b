//! sed, whose scripts can read, write and run.

use guard_shell::{Text, listed};

use super::row::{Operands, Program, Use, modelled};
use crate::policy::analysis::{Analysis, Content, mark};
use crate::policy::rules;

const FLAGS: &str = "-Ee:f:i?I?l:nrsuz --expression: --file: --in-place? --quiet --silent --regexp-extended --separate --null-data --posix";

pub(super) static SED: &[Program] = &[modelled("sed gsed", Operands::Ignored, FLAGS)
    .judge(sed)
    .matches(&[
        "sed -i s/a/b/ ~/.bashrc",
        "sed -n p .env",
        "sed '1e git push' README.md",
        "sed -i d notes/ideas.md",
        "sed -i 's/.*//' notes/ideas.md",
        "sed 'r .env' README.md",
    ])
    .not_matches(&["sed 's/a/b/w out.txt' README.md", "sed -f edits.sed README.md"])
    .proves(&[
        "sed -n '/we/,+3{s|[|]e|x|gp;q}' README.md",
        "sed -i '' -e '2a\\\nw x' src/lib.rs",
        "sed -i.bak '$d;y/ew/we/' README.md",
    ])];

#[derive(Debug, PartialEq)]
enum Action<'s> {
    Read(&'s str),
    Write(&'s str),
    /// Runs this command, or else the line that it has built.
    Run(Option<&'s str>),
}

/// What follows the next `end` that is not escaped, nor in a bracket expression if this `is_pattern`.
fn skip_to(text: &str, end: char, is_pattern: bool) -> Option<&str> {
    let mut letters = text.chars();
    loop {
        match letters.next()? {
            letter if letter == end => return Some(letters.as_str()),
            '\\' => drop(letters.next()),
            '[' if is_pattern => {
                let inside = letters.as_str();
                let mut rest = inside.strip_prefix('^').unwrap_or(inside);
                rest = rest.strip_prefix(']').unwrap_or(rest);
                // A class like `[:alpha:]` has a bracket of its own.
                while let Some((_, after)) =
                    rest.split_once(']').filter(|(before, _)| before.ends_with(':') && before.contains("[:"))
                {
                    rest = after;
                }
                letters = rest.split_once(']')?.1.chars();
            }
            _ => {}
        }
    }
}

fn line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
    (line.trim_start(), rest)
}

/// Adds what `script` does beside editing its input. `None` if it does not parse.
fn parse<'s>(mut script: &'s str, actions: &mut Vec<Action<'s>>) -> Option<()> {
    loop {
        let mut letters = script
            .trim_start_matches(|letter: char| letter.is_ascii_digit() || " \t\r\n;,$~+!{}IM\u{1}".contains(letter))
            .chars();
        let Some(command) = letters.next() else { return Some(()) };
        let rest = letters.as_str();
        script = match command {
            '/' => skip_to(rest, '/', true)?,
            '\\' => letters.next().and_then(|end| skip_to(letters.as_str(), end, true))?,
            's' | 'y' => {
                let end = letters.next()?;
                let after = skip_to(skip_to(letters.as_str(), end, command == 's')?, end, false)?;
                let (flags, rest) = after
                    .split_at_checked(after.find(|flag| !"gpiImMe0123456789".contains(flag)).unwrap_or(after.len()))?;
                actions.extend(flags.contains('e').then_some(Action::Run(None)));
                rest
            }
            // Their text goes on while a backslash ends the line.
            'a' | 'i' | 'c' => skip_to(rest, '\n', false).unwrap_or_default(),
            'r' | 'R' | 'w' | 'W' | 'e' => {
                let (argument, rest) = line(rest);
                actions.push(match command {
                    'e' => Action::Run(Some(argument).filter(|code| !code.is_empty())),
                    'r' | 'R' => Action::Read(argument),
                    _ => Action::Write(argument),
                });
                rest
            }
            '#' => line(rest).1,
            ':' | 'b' | 't' | 'T' => {
                rest.trim_start_matches(' ').trim_start_matches(|letter: char| !letter.is_whitespace() && letter != ';')
            }
            _ => "=dDFgGhHlnNpPqQxz".contains(command).then_some(rest)?,
        };
    }
}

fn sed(analysis: &mut Analysis<'_>, given: &Use<'_>) {
    let edits = given.has("i I in-place");
    // BSD's `-i ''` takes the backup's suffix as a word of its own.
    let operands =
        given.from(usize::from(edits && given.operands.first().is_some_and(|suffix| suffix.value.is_empty())));
    let (first, files) = operands.split_at(usize::from(!given.has("e expression f file")).min(operands.len()));
    let script = given
        .values("e expression")
        .chain(first.iter().copied())
        .map(|part| part.value.as_str())
        .collect::<Vec<_>>()
        .join("\n");
    let mut actions = Vec::new();
    let suffix = given.value("i I in-place").map_or("", |suffix| &suffix.value);
    if parse(&script, &mut actions).is_none()
        || !actions.is_empty()
        || script.contains(Text::HOLE)
        || given.has("f file")
        || suffix.contains(['/', '*'])
        || edits && given.has("n quiet silent")
    {
        analysis.doubt();
    }
    given.values("f file").for_each(|file| analysis.read(file));
    let prints_nothing = listed("d 1,$d Q /.*/d /./d /^/d s/.*// s/.*//g s/^.*$//", script.trim())
        || given.has("n quiet silent") && !script.contains(['p', 'P', Text::HOLE]);
    let nothing = Text::default();
    for file in files.iter().filter(|file| file.value != "-") {
        match edits {
            true if prints_nothing && suffix.is_empty() => analysis.write(file, Content::Replace(&nothing)),
            true => analysis.write(file, Content::Edit),
            false => analysis.read(file),
        }
        // What it reads may leave through `w`, and a secret file's edit may be its deletion line by line.
        if edits && (!actions.is_empty() || crate::policy::disk::is_secret_file(&file.value)) {
            analysis.read(file);
        }
    }
    for action in actions {
        match action {
            Action::Read(file) => analysis.read(&file.into()),
            Action::Write(file) => {
                analysis.write(&file.into(), Content::Replace(&Text::unknown().marked(analysis.now.marks)))
            }
            Action::Run(Some(code)) => analysis.nested(Some(given.command), &code.into()),
            Action::Run(None) => {
                analysis.run_code(&Text::unknown().marked(analysis.now.marks));
                analysis.object(&rules::PROGRAM);
            }
        }
    }
    if edits {
        analysis.now.marks = 0;
    } else if matches!(script.as_str(), "s/=.*//" | "s/=.*$//" | "s/=.*/=/") {
        analysis.now.marks &= !mark::ENVIRONMENT;
    }
}
