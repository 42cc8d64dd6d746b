//! Splits a script into operators, reserved words and words, and writes its skeleton.

use std::fmt::Write;

use super::heredoc::Pending;
use super::{Part, Reader, Script, Word, bare, grammar};
use crate::budget::MAX_DEPTH;
use crate::{Limit, listed};

/// The command that the grammar gets for [`Node::LastStatus`](super::Node::LastStatus).
pub(super) const LAST_STATUS: &str = "status";
/// `shuck-parser` refuses a chain of over a thousand `&&` and `||`.
const CHAIN_PIECE: usize = 500;
const OPERATORS: [&str; 20] =
    [";;&", "&>>", "&&", "||", ";;", ";&", "|&", "&>", ">>", ">&", "<&", ">|", "<>", ";", "&", "|", "<", ">", "(", ")"];

#[derive(PartialEq)]
enum Block {
    Paren,
    Case,
    Other,
}

#[derive(Default)]
struct Skeleton {
    text: String,
    words: Vec<Option<Word>>,
    heredocs: Vec<Pending>,
    blocks: Vec<Block>,
    /// Whether a command has begun, so that reserved words are plain words.
    in_command: bool,
    /// The reserved word that began the command, and how many words have followed it.
    header: Option<(&'static str, usize)>,
    in_pattern: bool,
    chain: usize,
    /// How many of `coproc`, `function` and `()` wait for their command. The grammar recurses on each.
    prefixes: usize,
}

impl Skeleton {
    fn push(&mut self, token: &str) {
        self.text.push_str(token);
        self.text.push(' ');
    }

    fn placeholder(&mut self, word: Word) {
        let _ = write!(self.text, "w{} ", self.words.len());
        self.words.push(Some(word));
        self.in_command = true;
    }

    fn open(&mut self, block: Block) {
        self.blocks.push(block);
        self.prefixes = 0;
    }

    fn is_reserved(&self, word: &str) -> bool {
        match self.header {
            Some(("for" | "case", 1)) => word == "in" || word == "do",
            Some(("function", 1)) => word == "{",
            Some((_, 0)) => false,
            _ if self.in_pattern => word == "esac" && !self.in_command,
            _ => {
                !self.in_command
                    && listed(
                        "if then elif else fi for select while until do done case esac function coproc { } !",
                        word,
                    )
            }
        }
    }

    fn reserved(&mut self, word: &str) {
        // The grammar takes one `!` only, and two cancel out.
        if word == "!" && self.text.ends_with("! ") {
            return self.text.truncate(self.text.len() - 2);
        }
        self.push(word);
        let header = self.header.take();
        self.in_command = false;
        match word {
            "for" | "select" => {
                self.header = Some(("for", 0));
                self.open(Block::Other);
            }
            "function" | "coproc" => {
                self.header = Some(("function", 0)).filter(|_| word == "function");
                self.prefixes += 1;
            }
            "case" => {
                self.header = Some(("case", 0));
                self.open(Block::Case);
            }
            "in" if matches!(header, Some(("case", _))) => self.in_pattern = true,
            "in" => self.in_command = true,
            "if" | "while" | "until" | "{" => self.open(Block::Other),
            "fi" | "done" | "}" | "esac" => {
                self.in_pattern = false;
                self.blocks.pop();
            }
            _ => {}
        }
    }
}

impl Reader<'_> {
    /// Reads commands to the end of the text, or past the `)` that ends a substitution.
    pub(super) fn script(&mut self, in_parens: bool) -> Script {
        let mut skeleton = Skeleton::default();
        loop {
            self.skip_blanks();
            self.count_token();
            if self.depth + skeleton.blocks.len() > MAX_DEPTH || skeleton.prefixes > 8 {
                self.stop(Limit::Depth);
            }
            match self.peek() {
                None if in_parens => break self.fail("a substitution is not closed"),
                None => break,
                Some(b')') if in_parens && skeleton.blocks.is_empty() => {
                    self.at += 1;
                    if !skeleton.heredocs.is_empty() {
                        self.fail("a heredoc ends outside its substitution");
                    }
                    break;
                }
                Some(b'#') => drop(self.take_until(|byte| byte == b'\n')),
                Some(b'\n') => self.newline(&mut skeleton, in_parens),
                Some(b';' | b'&' | b'|' | b'<' | b'>' | b'(' | b')') if !self.at_process() => {
                    self.operator(&mut skeleton)
                }
                Some(_) => self.word_token(&mut skeleton),
            }
        }
        if self.limit.is_some() {
            return Script::new();
        }
        let (script, is_whole) = grammar::parse(&skeleton.text, skeleton.words);
        if !is_whole {
            self.fail("it breaks the shell's grammar");
        }
        script
    }

    pub(super) fn skip_blanks(&mut self) {
        loop {
            self.take_until(|byte| byte != b' ' && byte != b'\t');
            if !self.eat("\\\n") {
                break;
            }
        }
    }

    fn newline(&mut self, skeleton: &mut Skeleton, in_parens: bool) {
        self.at += 1;
        if !skeleton.text.ends_with('\n') {
            skeleton.text.push('\n');
        }
        skeleton.in_command = false;
        for pending in std::mem::take(&mut skeleton.heredocs) {
            let body = self.heredoc_body(&pending, in_parens);
            if let Some(slot) = skeleton.words.get_mut(pending.slot) {
                *slot = Some(body);
            }
        }
    }

    fn operator(&mut self, skeleton: &mut Skeleton) {
        if self.eat("<<<") {
            self.skip_blanks();
            let mut word = self.word();
            word.push(Part::Quoted("\n".into()));
            skeleton.push("<<<");
            return skeleton.placeholder(word);
        }
        if self.eat("<<") {
            skeleton.heredocs.push(self.heredoc_start(skeleton.words.len()));
            skeleton.push("<<<");
            return skeleton.placeholder(Word::new());
        }
        if !skeleton.in_command
            && !skeleton.in_pattern
            && let Some(expression) = self.arithmetic()
        {
            let tail = if skeleton.header.take().is_some() { ";;" } else { "" };
            let _ = write!(skeleton.text, "((w{}{tail})) ", skeleton.words.len());
            return skeleton.words.push(Some(vec![Part::Arithmetic(expression)]));
        }
        let operator = OPERATORS.into_iter().find(|operator| self.eat(operator)).unwrap_or_else(|| self.take_char());
        match operator {
            "&&" | "||" => {
                skeleton.chain += 1;
                if skeleton.chain.is_multiple_of(CHAIN_PIECE) {
                    let _ = write!(skeleton.text, "; {LAST_STATUS} ");
                }
            }
            "(" | ")" if skeleton.in_pattern => skeleton.in_pattern = operator == "(",
            "(" if self.rest().trim_start_matches([' ', '\t']).starts_with(')') => {
                skeleton.prefixes += 1;
                skeleton.blocks.push(Block::Paren);
            }
            "(" => skeleton.open(Block::Paren),
            ";" | "&" => skeleton.prefixes = 0,
            ")" => drop(skeleton.blocks.pop_if(|block| *block == Block::Paren)),
            ";;" | ";&" | ";;&" => skeleton.in_pattern = true,
            _ => {}
        }
        // The grammar knows a function by `name ()`, with nothing between the brackets.
        if operator == ")" && skeleton.text.ends_with("( ") {
            skeleton.text.pop();
        }
        skeleton.push(operator);
        skeleton.header = None;
        skeleton.in_command = operator.contains(['<', '>']) || skeleton.in_pattern && matches!(operator, "|" | "(");
    }

    fn word_token(&mut self, skeleton: &mut Skeleton) {
        if !skeleton.in_command && self.rest().starts_with("!(") && !skeleton.in_pattern {
            return skeleton.reserved(self.take_char());
        }
        let word = self.word();
        let text = bare(&word).unwrap_or_default();
        if matches!(self.peek(), Some(b'<' | b'>')) && !text.is_empty() {
            if text.len() < 5 && text.bytes().all(|byte| byte.is_ascii_digit()) && !skeleton.text.ends_with("& ") {
                return skeleton.text.push_str(text);
            }
            if text.starts_with('{') && text.ends_with('}') && !text.contains([',', '.']) {
                return skeleton.text.push('9');
            }
        }
        let starts_command = !skeleton.in_command && !skeleton.in_pattern && skeleton.header.is_none();
        if skeleton.is_reserved(text) {
            skeleton.reserved(text);
        } else if starts_command && text == "[[" {
            skeleton.placeholder(word);
            self.conditional(skeleton);
        } else if !(starts_command && text == "time" && self.is_time_keyword()) {
            skeleton.header = skeleton.header.map(|(name, words)| (name, words + 1)).filter(|(_, words)| *words < 2);
            skeleton.placeholder(word);
        }
    }

    /// The keyword changes nothing that runs, and is dropped. With other flags than `-p`, it is the program.
    fn is_time_keyword(&mut self) -> bool {
        self.skip_blanks();
        self.eat("-p ");
        self.rest().starts_with(|next| !matches!(next, '-' | ';' | '\n'))
    }

    /// Reads the rest of `[[ … ]]` as the words of a simple command.
    fn conditional(&mut self, skeleton: &mut Skeleton) {
        loop {
            self.skip_blanks();
            self.count_token();
            let word = match self.peek() {
                None | Some(b';') => return self.fail("`[[` is not closed"),
                Some(b'\n' | b'&' | b'|' | b'<' | b'>' | b'(' | b')') if !self.at_process() => {
                    vec![Part::Quoted(self.take_char().into())]
                }
                Some(_) => self.word(),
            };
            let is_end = bare(&word) == Some("]]");
            skeleton.placeholder(word);
            if is_end {
                self.skip_blanks();
                // Bash lets a reserved word follow with no separator.
                if self.peek().is_some_and(|next| next.is_ascii_lowercase() || next == b'}') {
                    skeleton.push(";");
                    skeleton.in_command = false;
                }
                return;
            }
        }
    }
}
