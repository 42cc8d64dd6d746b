//! Parses a skeleton with `shuck-parser`, and puts the words back. No other file knows that crate's types.

use std::rc::Rc;

use shuck_ast as ast;
use shuck_parser::parser::Parser;

use super::tokens::LAST_STATUS;
use super::{Arm, Node, Part, Redirect, RedirectKind, Script, Word, bare};
use crate::budget::with_stack;

/// The script, and whether it is whole: it parsed, and every word has its place in it.
pub(super) fn parse(skeleton: &str, words: Vec<Option<Word>>) -> (Script, bool) {
    // Most calls are one simple command, which needs no grammar.
    if skeleton.split_ascii_whitespace().all(|token| token.starts_with('w') && token != "while")
        && !skeleton.contains('\n')
    {
        let words: Vec<_> = words.into_iter().flatten().collect();
        return (if words.is_empty() { Vec::new() } else { vec![Node::Simple(words)] }, true);
    }
    with_stack(skeleton.len() > 160 || skeleton.bytes().filter(|byte| b"({!".contains(byte)).count() > 6, || {
        let parsed = Parser::with_fuel(skeleton, 1000 + 8 * skeleton.len()).parse();
        let mut filler = Filler { skeleton, words, is_whole: parsed.is_ok() };
        let script = filler.script(&parsed.file.body);
        (script, filler.is_whole && filler.words.iter().all(Option::is_none))
    })
}

struct Filler<'a> {
    skeleton: &'a str,
    words: Vec<Option<Word>>,
    is_whole: bool,
}

impl<'a> Filler<'a> {
    fn token(&self, span: ast::Span) -> &'a str {
        self.skeleton.get(span.start.offset()..span.end.offset()).unwrap_or_default().trim()
    }

    fn word(&mut self, span: ast::Span) -> Word {
        let token = self.token(span);
        let slot = token.strip_prefix('w').and_then(|number| self.words.get_mut(number.parse::<usize>().ok()?));
        slot.and_then(Option::take).unwrap_or_else(|| vec![Part::Bare(token.into())])
    }

    fn name(&mut self, span: Option<ast::Span>) -> String {
        let name = span.and_then(|span| bare(&self.word(span)).map(String::from));
        self.is_whole &= name.is_some();
        name.unwrap_or_default()
    }

    fn words(&mut self, words: &[ast::Word]) -> Vec<Word> {
        words.iter().map(|word| self.word(word.span)).collect()
    }

    fn script(&mut self, sequence: &ast::StmtSeq) -> Script {
        sequence.iter().map(|statement| self.statement(statement)).collect()
    }

    fn statement(&mut self, statement: &ast::Stmt) -> Node {
        let mut node = match &statement.command {
            ast::Command::Simple(simple) if self.token(simple.name.span) == LAST_STATUS => Node::LastStatus,
            ast::Command::Simple(simple) => {
                let name = Some(&simple.name).filter(|name| self.token(name.span).starts_with('w'));
                self.is_whole &= name.is_some() || simple.args.is_empty();
                Node::Simple(name.into_iter().chain(&simple.args).map(|word| self.word(word.span)).collect())
            }
            ast::Command::Binary(binary) => self.binary(binary),
            ast::Command::Compound(compound) => self.compound(compound),
            ast::Command::Function(function) => {
                let name = self.name(function.header.entries.first().map(|entry| entry.word.span));
                Node::Function(name, Rc::new(self.statement(&function.body)))
            }
            _ => self.unknown(),
        };
        if !statement.redirects.is_empty() {
            let redirects = statement.redirects.iter().filter_map(|redirect| self.redirect(redirect)).collect();
            node = Node::Redirected(Box::new(node), redirects);
        }
        if statement.negated {
            node = Node::Not(Box::new(node));
        }
        match statement.terminator {
            Some(ast::StmtTerminator::Background(_)) => Node::Subshell(vec![node]),
            _ => node,
        }
    }

    fn unknown(&mut self) -> Node {
        self.is_whole = false;
        Node::Group(Script::new())
    }

    /// Flattens the left-leaning tree of a chain or a pipeline, so that its length costs no stack.
    fn binary(&mut self, mut binary: &ast::BinaryCommand) -> Node {
        let is_pipe = |op| matches!(op, ast::BinaryOp::Pipe | ast::BinaryOp::PipeAll);
        let mut rest = vec![(binary.op == ast::BinaryOp::And, self.statement(&binary.right))];
        while let ast::Command::Binary(left) = &binary.left.command
            && is_pipe(left.op) == is_pipe(binary.op)
            && !binary.left.negated
            && binary.left.redirects.is_empty()
        {
            binary = left;
            rest.push((binary.op == ast::BinaryOp::And, self.statement(&binary.right)));
        }
        rest.reverse();
        let first = self.statement(&binary.left);
        if is_pipe(binary.op) {
            Node::Pipeline(std::iter::once(first).chain(rest.into_iter().map(|(_, node)| node)).collect())
        } else {
            Node::Chain(Box::new(first), rest)
        }
    }

    fn compound(&mut self, compound: &ast::CompoundCommand) -> Node {
        use ast::CompoundCommand as Kind;
        match compound {
            Kind::If(branching) => {
                let mut branches = vec![(self.script(&branching.condition), self.script(&branching.then_branch))];
                branches
                    .extend(branching.elif_branches.iter().map(|(test, body)| (self.script(test), self.script(body))));
                Node::If(branches, branching.else_branch.as_ref().map(|body| self.script(body)).unwrap_or_default())
            }
            Kind::For(each) => Node::For {
                variable: self.name(each.targets.first().map(|target| target.span)),
                words: each.words.as_ref().map(|words| self.words(words)),
                body: self.script(&each.body),
            },
            Kind::Select(menu) => {
                let mut words = self.words(&menu.words);
                words.push(vec![Part::Quoted(crate::Text::HOLE.into())]);
                Node::For {
                    variable: self.name(Some(menu.variable_span)),
                    words: Some(words),
                    body: self.script(&menu.body),
                }
            }
            Kind::ArithmeticFor(counted) => Node::While {
                condition: vec![self.evaluate(counted.init_span)],
                until: false,
                body: self.script(&counted.body),
            },
            Kind::While(looped) => {
                Node::While { condition: self.script(&looped.condition), until: false, body: self.script(&looped.body) }
            }
            Kind::Until(looped) => {
                Node::While { condition: self.script(&looped.condition), until: true, body: self.script(&looped.body) }
            }
            Kind::Case(case) => {
                Node::Case(self.word(case.word.span), case.cases.iter().map(|arm| self.arm(arm)).collect())
            }
            Kind::Subshell(body) => Node::Subshell(self.script(body)),
            Kind::BraceGroup(body) => Node::Group(self.script(body)),
            Kind::Arithmetic(arithmetic) => self.evaluate(arithmetic.expr_span),
            Kind::Coproc(coprocess) => Node::Subshell(vec![self.statement(&coprocess.body)]),
            _ => self.unknown(),
        }
    }

    fn evaluate(&mut self, span: Option<ast::Span>) -> Node {
        Node::Evaluate(span.map(|span| self.word(span)).unwrap_or_default())
    }

    fn arm(&mut self, arm: &ast::CaseItem) -> Arm {
        Arm {
            patterns: arm.patterns.iter().map(|pattern| self.word(pattern.span)).collect(),
            body: self.script(&arm.body),
            falls_through: arm.terminator != ast::CaseTerminator::Break,
        }
    }

    fn redirect(&mut self, redirect: &ast::Redirect) -> Option<Redirect> {
        use ast::RedirectKind as Kind;
        let ast::RedirectTarget::Word(target) = &redirect.target else { return None };
        let kind = match redirect.kind {
            Kind::Output | Kind::Clobber | Kind::OutputBoth => RedirectKind::Replace,
            Kind::Append | Kind::ReadWrite => RedirectKind::Append,
            Kind::Input => RedirectKind::Read,
            Kind::HereDoc | Kind::HereDocStrip | Kind::HereString => RedirectKind::Text,
            Kind::DupOutput => RedirectKind::DuplicateOutput,
            Kind::DupInput => RedirectKind::DuplicateInput,
        };
        let target = self.word(target.span);
        // `<>` opens for both, and is the input unless a number says otherwise.
        let fd = redirect.fd.or((redirect.kind == Kind::ReadWrite).then_some(0));
        Some(Redirect { fd, kind, target })
    }
}
