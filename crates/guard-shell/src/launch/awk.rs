//! The commands and files that an awk program names.

use crate::state::State;
use crate::walk::Walker;
use crate::{Open, Options, Text, Unseen, escape};

#[derive(PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(String),
    Mark(char),
}

/// The length of the string or regular expression that `rest` starts, with its closing `end`.
fn closed_length(rest: &str, end: u8) -> usize {
    let (mut escaped, mut in_class) = (false, false);
    let length = rest.bytes().skip(1).position(|byte| {
        let is_end = byte == b'\n' || byte == end && !escaped && !in_class;
        in_class = end == b'/' && if escaped { in_class } else { byte == b'[' || in_class && byte != b']' };
        escaped = byte == b'\\' && !escaped;
        is_end
    });
    length.map_or(rest.len(), |length| length + 2)
}

fn tokens(mut rest: &str) -> Vec<Token<'_>> {
    let is_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.');
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let follows_value = match tokens.last() {
            Some(Token::Word(word)) => !matches!(*word, "print" | "printf" | "return"),
            Some(Token::Mark(mark)) => matches!(mark, ')' | ']' | '+' | '-'),
            other => other.is_some(),
        };
        let length = match first {
            '"' => closed_length(rest, b'"'),
            '/' if !follows_value => closed_length(rest, b'/'),
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '|' if rest.starts_with("||") => 2,
            '\\' if rest.starts_with("\\\n") => 2,
            _ if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (token, after) = rest.split_at_checked(length).unwrap_or((rest, ""));
        match first {
            ' ' | '\t' | '#' | '\\' => {}
            '"' => tokens
                .push(Token::Text(escape::decode(token.get(1..length.saturating_sub(1)).unwrap_or_default(), false))),
            '|' if length == 2 => tokens.push(Token::Mark('&')),
            '/' if length > 1 => tokens.push(Token::Word("/")),
            _ if is_word(first) => tokens.push(Token::Word(token)),
            _ => tokens.push(Token::Mark(first)),
        }
        rest = after;
    }
    tokens
}

/// The string that the expression at the start of `tokens` gives, with holes for all but its literals.
fn string(tokens: &[Token<'_>]) -> Text {
    let inside = tokens.iter().take(64).take_while(|token| !matches!(token, Token::Mark(')' | ';' | '}' | '\n')));
    inside.map(|token| if let Token::Text(text) = token { text.as_str() } else { "\0" }).collect::<String>().into()
}

impl Walker<'_> {
    pub(super) fn awk(&mut self, args: &[Text], state: &State) -> bool {
        let (options, rest) =
            Options::leading(args, "-F:v:f:e:i: --field-separator: --assign: --posix --file: --source: --include:");
        let given = rest.first().filter(|_| !options.has("f file e source"));
        if options.unknown || options.has("f file") {
            self.host.unseen(Unseen::Doubt);
        }
        for program in options.values("e source").chain(given) {
            // Text that a shell variable pastes in could close a string, and `@load` brings in other code.
            if program.has_hole() || program.value.contains("ARGV") || program.value.contains('@') {
                self.host.unseen(Unseen::Doubt);
            }
            self.awk_program(&tokens(&program.value), state);
        }
        true
    }

    fn awk_program(&mut self, tokens: &[Token<'_>], state: &State) {
        let (mut in_print, mut in_getline, mut brackets) = (false, false, 0);
        for (at, token) in tokens.iter().enumerate() {
            let after = tokens.get(at + 1..).unwrap_or_default();
            match (token, after) {
                (Token::Word("print" | "printf"), _) => (in_print, brackets) = (true, 0),
                (Token::Word("getline"), _) => in_getline = true,
                (Token::Mark('('), _) => brackets += 1,
                (Token::Mark(')'), _) => (brackets, in_getline) = (brackets - 1, false),
                (Token::Mark(';' | '}'), _) => (in_print, in_getline) = (false, false),
                (Token::Mark('\n'), _) => {
                    in_print &= at > 0 && matches!(tokens.get(at - 1), Some(Token::Mark(',' | '&')))
                }
                (Token::Word("system"), [Token::Mark('('), command @ ..]) => {
                    self.run_code(&string(command), Vec::new(), state)
                }
                (Token::Mark('|'), [Token::Word("getline"), ..]) => {
                    let command = match tokens.get(at.saturating_sub(2)..at) {
                        Some([Token::Mark(_), Token::Text(command)]) => command.as_str().into(),
                        _ => Text::unknown(),
                    };
                    self.run_code(&command, Vec::new(), state);
                }
                (Token::Mark('|'), command) => {
                    let stdin = self.frame.stdin.replace(Text::unknown().into());
                    self.run_code(&string(command), Vec::new(), state);
                    self.frame.stdin = stdin;
                }
                (Token::Mark('>'), [Token::Mark('>'), ..]) => {}
                (Token::Mark('>'), file) if in_print && brackets == 0 => {
                    self.host.open(&string(file), Open::Replace(&Text::unknown()), self.frame.scope(state));
                }
                (Token::Mark('<'), file) if in_getline => drop(self.read_file(&string(file), state)),
                _ => {}
            }
        }
    }
}
