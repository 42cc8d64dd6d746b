//! Shells, and the files and streams that they run.

use crate::state::{Flow, State};
use crate::walk::Walker;
use crate::{Options, Source, Text, Unseen};

const SPEC: &str =
    "-abCcefhiklmnprsuvxEHTo:O: --login --noprofile --norc --posix --noediting --verbose --rcfile: --init-file:";

impl Walker<'_> {
    pub(super) fn shell(&mut self, args: &[Text], state: &State) -> bool {
        // `+x` turns off what `-x` turns on, and takes the same values.
        let is_off = |arg: &Text| arg.value.starts_with('+') && arg.value.len() < 5;
        let args: Vec<_> = args
            .iter()
            .map(|arg| {
                if is_off(arg) { arg.value.replacen('+', "-", 1).replace(['n', 'e'], "v").into() } else { arg.clone() }
            })
            .collect();
        let (options, rest) = Options::leading(&args, SPEC);
        let rest = rest.split_first().filter(|(first, _)| first.value == "-").map_or(rest, |(_, rest)| rest);
        if options.unknown || options.has("i rcfile init-file O") {
            self.host.unseen(Unseen::Doubt);
        }
        if options.has("n") && !options.has("i") {
            return false;
        }
        let child = |arguments: Vec<Text>| State {
            exits_on_error: options.has("e"),
            loose_globs: options.has("O"),
            ..state.child(arguments)
        };
        for startup in options.values("rcfile init-file") {
            self.process(|walker| walker.script_file(startup, state, child(vec!["sh".into()])));
        }
        match rest.split_first() {
            Some((code, arguments)) if options.has("c") => {
                let child = child(if arguments.is_empty() { vec!["sh".into()] } else { arguments.to_vec() });
                self.process(|walker| walker.code(code, child.into()));
            }
            Some((path, _)) if !options.has("s") => {
                let mut child = child(rest.to_vec());
                child.set("BASH_SOURCE", path.clone());
                self.process(|walker| walker.script_file(path, state, child));
            }
            _ => {
                let child = child(std::iter::once("sh".into()).chain(rest.iter().cloned()).collect());
                self.process(|walker| walker.script_file(&"/dev/stdin".into(), state, child));
            }
        }
        false
    }

    /// Runs the file at `path`, as seen from `state`, in the shell `inner`.
    pub(crate) fn script_file(&mut self, path: &Text, state: &State, inner: State) -> Flow {
        let is_stdin = matches!(path.value.as_str(), "/dev/stdin" | "/dev/fd/0" | "/proc/self/fd/0");
        let stream = match path.source.as_deref() {
            Some(Source::Pipe(text)) => Some(text.clone()),
            // The script takes the input, and leaves its commands an unknown rest. With none, an agent may type it later.
            _ if is_stdin => {
                Some(self.frame.stdin.replace(Text::unknown().into()).as_deref().cloned().unwrap_or_else(Text::unknown))
            }
            _ => None,
        };
        let path = match (stream.as_ref().and_then(|text| text.source.as_deref()), &stream) {
            (Some(Source::File(file)), Some(text)) if text.value == "\0" => {
                Text::from(file.as_str()).marked(text.marks)
            }
            (_, Some(text)) => {
                // Some shells' `echo` decodes escapes, so the text that arrives may not be the text that was written.
                if text.value.is_empty() || text.value.contains('\\') {
                    self.host.unseen(Unseen::Doubt);
                }
                return self.returning(|walker| walker.code(text, inner.into()));
            }
            (_, None) => path.clone(),
        };
        let bodies = self.host.enter_script(&path, self.frame.scope(state));
        let mut flow = if bodies.is_empty() { Flow::either(inner.clone()) } else { Flow::default() };
        for body in bodies {
            flow.add(self.returning(|walker| walker.code(&body.into(), inner.clone().into())));
        }
        self.host.leave_script();
        self.print(Text::unknown());
        flow
    }
}
