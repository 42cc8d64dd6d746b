//! What the programs that only reshape their arguments print.

use super::{Walker, absolute};
use crate::state::{State, blur};
use crate::{Options, Source, Text, escape};

/// `printf` repeats its format for its arguments, so its output is cut off here and taken as unknown.
const MAX_PRINTED: usize = 32 << 20;

impl Walker<'_> {
    /// Prints what `argv` would: `reported`, the host's answer, unless its output is known here.
    pub(super) fn print_program(&mut self, name: &str, argv: &[Text], reported: Text, state: &State) {
        if self.capture.is_none() {
            return;
        }
        let args = argv.get(1..).unwrap_or_default();
        let is_local = argv.first().is_some_and(|program| program.value.starts_with('.'));
        let known = if is_local { None } else { self.output(name, args, state) };
        self.print(match known {
            Some(text) => text.marked(reported.marks),
            None => reported,
        });
    }

    fn output(&mut self, name: &str, args: &[Text], state: &State) -> Option<Text> {
        let line = |text: &str| Some(Text::from(format!("{text}\n")));
        let stdin = self.frame.stdin.as_deref();
        match (name, args) {
            ("echo", _) => Some(echo(args)),
            ("printf", _) => Some(printf(args)),
            ("pwd", _) => line(state.cwd.as_deref()?),
            ("cat", []) => stdin.cloned(),
            ("cat", [only]) if only.value == "-" => stdin.cloned(),
            ("cat", [only]) if only.value == "/dev/null" => Some(Text::default()),
            ("cat", [only]) => match only.source.as_deref() {
                Some(Source::Pipe(text)) => Some(text.clone()),
                _ => {
                    let path = absolute(state.cwd.as_deref(), only.known().filter(|path| !path.starts_with('-'))?)?;
                    Some(Text::unknown().with_source(Source::File(path)))
                }
            },
            ("tee", _) => stdin.cloned(),
            // These pass on some of their lines, and so some of the paths that `find` gave.
            ("sort" | "uniq" | "head" | "tail" | "tac" | "grep" | "egrep" | "fgrep", _) => {
                let options =
                    Options::parse(args, if name.ends_with("grep") { "-vizEFwx" } else { "-0123456789n:urz" });
                let is_filter = !options.unknown && options.operands.len() == usize::from(name.ends_with("grep"));
                let (paths, search) = stdin.zip(stdin.and_then(Text::found)).filter(|_| is_filter)?;
                let narrows = search.is_exact && name != "fgrep" && !options.has("i F w x");
                let Some(pattern) = options.operands.first().filter(|_| narrows) else { return Some(paths.clone()) };
                Some(Text::found_by(search.filtered(pattern, !options.has("v"))).marked(paths.marks))
            }
            ("dirname", [path]) => line(match path.known()?.trim_end_matches('/').rsplit_once('/') {
                Some(("", _)) => "/",
                Some((directory, _)) => directory,
                None if path.value.starts_with('/') => "/",
                None => ".",
            }),
            ("basename", [path, suffix @ ..]) if suffix.len() < 2 && !path.value.starts_with('-') => {
                let name = path.known()?.trim_end_matches('/').rsplit('/').next().filter(|name| !name.is_empty())?;
                let suffix = suffix.first().map_or(Some(""), Text::known)?;
                line(name.strip_suffix(suffix).filter(|stem| !stem.is_empty()).unwrap_or(name))
            }
            ("realpath", [path]) => line(&absolute(state.cwd.as_deref(), path.known()?)?),
            ("readlink", [flag, path]) if flag.value == "-f" => line(&absolute(state.cwd.as_deref(), path.known()?)?),
            ("which", [program]) => line(&format!("/usr/bin/{}", program.known()?.rsplit('/').next()?)),
            ("date", _)
                if args.iter().any(|arg| arg.value.contains(['/', '\0']) && arg.value.starts_with(['+', '\0'])) =>
            {
                None
            }
            ("date", _)
                if args.iter().all(|arg| {
                    !arg.value.starts_with('+') || arg.value.starts_with("+%") && !arg.value.contains(' ')
                }) =>
            {
                Some(Text::name())
            }
            ("seq", _) if args.iter().all(|arg| arg.value.bytes().all(|byte| byte.is_ascii_digit())) => {
                Some(Text::name())
            }
            ("nproc" | "uuidgen" | "hostname" | "uname", _) => Some(Text::name()),
            ("wc", [_]) if stdin.is_some() => Some(Text::name()),
            _ => None,
        }
    }
}

fn echo(args: &[Text]) -> Text {
    let is_flag = |arg: &&Text| {
        arg.value
            .strip_prefix('-')
            .is_some_and(|flags| !flags.is_empty() && flags.chars().all(|flag| "neE".contains(flag)))
    };
    let (flags, words) = args.split_at(args.iter().take_while(is_flag).count());
    let has = |letter| flags.iter().any(|flag| flag.value.contains(letter));
    let mut text = Text::join(words, " ");
    if has('e') {
        text.value = escape::decode(&text.value, true);
    }
    if !has('n') {
        text.value.push('\n');
    }
    text
}

pub(super) fn printf(args: &[Text]) -> Text {
    let args = args.split_first().filter(|(first, _)| first.value == "--").map_or(args, |(_, rest)| rest);
    let Some((format, values)) = args.split_first() else { return Text::default() };
    let mut values = values.iter().peekable();
    let mut text = Text::default().marked(format.marks);
    let (empty, mut work) = (Text::default(), 0);
    loop {
        let mut rest = format.value.as_str();
        let mut takes_values = false;
        while let Some((before, after)) = rest.split_once('%') {
            text.value.push_str(&escape::decode(before, false));
            let end = after
                .find(|letter: char| letter.is_ascii_alphabetic() || letter == '%')
                .map_or(after.len(), |at| at + 1);
            let (directive, after) = after.split_at_checked(end).unwrap_or_default();
            rest = after;
            takes_values |= directive != "%";
            let value = if directive == "%" { &empty } else { values.next().unwrap_or(&empty) };
            match directive {
                "%" => text.value.push('%'),
                "s" => text.push(value),
                "b" => text.push(&value.with_value(escape::decode(&value.value, true))),
                _ if directive.ends_with('d') => text.push(&Text::name()),
                _ => text.push(&Text::unknown().marked(value.marks)),
            }
        }
        text.value.push_str(&escape::decode(rest, false));
        work += format.value.len();
        if work > MAX_PRINTED {
            return blur(args);
        }
        if !takes_values || values.peek().is_none() {
            return text;
        }
    }
}
