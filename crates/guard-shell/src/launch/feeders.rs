//! `xargs` and `parallel`, which build commands from their input.

use crate::state::State;
use crate::walk::Walker;
use crate::{Options, Source, Text, Unseen};

const XARGS: &str = "-0oprtxa:d:E:e?I:J:i?L:l?n:P:s: --null --arg-file: --delimiter: --replace? --max-args: --max-lines? \
    --max-procs: --max-chars: --no-run-if-empty --verbose";
const PARALLEL: &str =
    "-0kmqvXuj:n:N:a:I:P: --jobs: --null --keep-order --bar --eta --will-cite --line-buffer --halt: --arg-file:";
/// With more items than this, they are taken as one unknown item.
const MAX_ITEMS: usize = 1000;

/// `word` with `item` in place of each `placeholder`.
pub(super) fn fill(word: &Text, placeholder: &str, item: &Text) -> Text {
    if placeholder.is_empty() || !word.value.contains(placeholder) {
        return word.clone();
    }
    let is_small = word.value.matches(placeholder).count() * item.value.len() < 1 << 20;
    let mut filled =
        item.with_value(word.value.replace(placeholder, if is_small { &item.value } else { "\0" })).marked(word.marks);
    if word.has_hole() {
        filled.source = None;
    }
    filled
}

impl Walker<'_> {
    /// The items on the input, or in the file `from`. One unknown item stands for any number.
    fn items(&mut self, from: Option<&Text>, by_line: bool, is_plain: bool, state: &State) -> Vec<Text> {
        let input = self.read_file(from.unwrap_or(&"/dev/stdin".into()), state);
        let known = input.known().filter(|text| is_plain && !text.contains(['\'', '"', '\\']));
        let items =
            known.map(|text| text.split(|letter: char| letter == '\n' || !by_line && letter.is_ascii_whitespace()));
        let items = items.map(|items| items.map(str::trim).filter(|item| !item.is_empty()).take(MAX_ITEMS + 1));
        let items: Option<Vec<_>> = items.map(|items| items.map(|item| Text::from(item).marked(input.marks)).collect());
        items.filter(|items| !items.is_empty() && items.len() <= MAX_ITEMS).unwrap_or_else(|| {
            match input.source.as_deref() {
                Some(Source::Found(_)) if input.found().is_some() => vec![input.clone()],
                _ => vec![Text::unknown().marked(input.marks)],
            }
        })
    }

    pub(super) fn xargs(&mut self, args: &[Text], state: &State) -> bool {
        let (options, command) = Options::leading(args, XARGS);
        if options.unknown {
            self.host.unseen(Unseen::Doubt);
        }
        let placeholder =
            options.value("I J i replace").map(|text| text.value.as_str()).or(options.has("i replace").then_some("{}"));
        let is_plain = !options.has("0 null d delimiter E e");
        let items = self.items(options.value("a arg-file"), placeholder.is_some(), is_plain, state);
        let stdin = self.frame.stdin.take();
        match placeholder {
            _ if command.is_empty() => self.print(Text::join(&items, " ")),
            Some(placeholder) => {
                for item in &items {
                    self.launch(&command.iter().map(|word| fill(word, placeholder, item)).collect::<Vec<_>>(), state);
                }
            }
            None => {
                let count =
                    options.value("n max-args L").and_then(|count| count.value.parse().ok()).filter(|count| *count > 0);
                items
                    .chunks(count.unwrap_or(usize::MAX))
                    .for_each(|items| self.launch(&[command, items].concat(), state));
            }
        }
        self.frame.stdin = stdin;
        false
    }

    pub(super) fn parallel(&mut self, args: &[Text], state: &State) -> bool {
        let (options, rest) = Options::leading(args, PARALLEL);
        self.host.unseen(if options.unknown { Unseen::Code(0) } else { Unseen::Doubt });
        let (command, sources) = rest.split_at(rest.iter().take_while(|word| !word.value.starts_with(":::")).count());
        let items = match sources.split_first() {
            None => self.items(options.value("a arg-file"), true, !options.has("0 null"), state),
            Some((first, items)) if first.value == ":::" && !items.iter().any(|item| item.value.starts_with(":::")) => {
                items.to_vec()
            }
            Some(_) => vec![Text::unknown()],
        };
        let mut template = Text::join(command, " ").value;
        let placeholder = options.value("I").map_or("{}", |text| &text.value);
        if !template.contains(placeholder) && !template.contains('{') {
            template = format!("{template} {placeholder}");
        }
        // It quotes each item, as `"$1"` does. `{.}`, `{/}` and `{1}` give parts of it.
        let parts = ["{.}", "{/}", "{//}", "{/.}", "{1}", "{2}", "{3}"];
        let template =
            parts.iter().fold(template.replace(placeholder, "\"$1\""), |code, part| code.replace(part, "\"$2\""));
        for item in items {
            match command {
                [] => self.run_code(&item, Vec::new(), state),
                _ => self.run_code(&template.as_str().into(), vec!["sh".into(), item, Text::unknown()], state),
            }
        }
        false
    }
}
