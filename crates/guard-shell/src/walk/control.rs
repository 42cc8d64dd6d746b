//! Lists, pipelines, conditionals, loops and functions.

use std::mem::{replace, take};
use std::rc::Rc;

use super::Walker;
use crate::budget::{STEP, with_stack};
use crate::expand::matches;
use crate::state::{Flow, Function, Shared, State, States};
use crate::syntax::{Arm, Node, Script, Word};
use crate::{Text, Unseen};

impl Walker<'_> {
    pub(crate) fn script(&mut self, script: &[Node], states: States) -> Flow {
        let mut flow = Flow { ok: states, ..Flow::default() };
        for node in script {
            flow = match node {
                Node::Chain(first, rest) if matches!(**first, Node::LastStatus) => self.chain(flow, rest),
                _ => self.node(node, flow.all()),
            };
        }
        flow
    }

    pub(super) fn node(&mut self, node: &Node, states: States) -> Flow {
        let weight = states.0.iter().map(|state| STEP + state.weight()).sum();
        if states.is_empty() || !self.host.budget().spend(weight) {
            return Flow::default();
        }
        match node {
            Node::Simple(words) => self.each(states, |walker, state| walker.simple(words, state)),
            Node::Redirected(node, redirects) => {
                self.each(states, |walker, state| walker.redirected(node, redirects, state))
            }
            Node::Chain(first, rest) => {
                let flow = self.tested(|walker| walker.node(first, states));
                self.chain(flow, rest)
            }
            Node::Pipeline(stages) => self.each(states, |walker, state| walker.pipeline(stages, state)),
            Node::Not(node) => self.tested(|walker| walker.node(node, states)).negated(),
            Node::Function(name, body) => self.each(states, |_, mut state| {
                define(&mut state, name, body.clone(), false);
                Flow::with_status(state, true)
            }),
            Node::Evaluate(word) => self.each(states, |walker, mut state| {
                walker.expand_text(word, &mut state);
                Flow::either(state)
            }),
            Node::LastStatus => Flow::either(states),
            compound => with_stack(self.frame.branches > 3 || self.calls.len() > 1, || self.compound(compound, states)),
        }
    }

    fn compound(&mut self, node: &Node, states: States) -> Flow {
        match node {
            Node::Group(script) => self.script(script, states),
            Node::Subshell(script) => {
                self.deeper(|walker| walker.process(|walker| walker.script(script, states.clone())));
                Flow::either(states)
            }
            Node::If(branches, otherwise) => self.branch(branches, otherwise, states),
            Node::For { variable, words, body } => self.each(states, |walker, state| {
                walker.looping(|walker| walker.iterate(variable, words.as_deref(), body, state))
            }),
            Node::While { condition, until, body } => self.looping(|walker| {
                walker.repeat(states, |walker, states| {
                    let flow = walker.tested(|walker| walker.script(condition, states));
                    let flow = if *until { flow.negated() } else { flow };
                    (walker.script(body, flow.ok).all(), flow.failed)
                })
            }),
            Node::Case(word, arms) => self.each(states, |walker, state| walker.case(word, arms, state)),
            _ => Flow::either(states),
        }
    }

    fn each(&mut self, states: States, mut run: impl FnMut(&mut Self, State) -> Flow) -> Flow {
        let mut flow = Flow::default();
        self.maybe(states.0.len() > 1, |walker| states.0.into_iter().for_each(|state| flow.add(run(walker, state))));
        flow
    }

    fn tested(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = replace(&mut self.frame.is_tested, true);
        let flow = work(self);
        self.frame.is_tested = outer;
        flow
    }

    /// Runs `work` in a branch that is taken only if the path `missing`, when there is one, does not exist.
    fn lacking(&mut self, missing: Option<Rc<str>>, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = self.frame.missing.clone();
        self.frame.missing = missing.or(outer.clone());
        let flow = work(self);
        self.frame.missing = outer;
        flow
    }

    fn chain(&mut self, mut flow: Flow, rest: &[(bool, Node)]) -> Flow {
        let mut missing = flow.missing.take();
        for (on_success, node) in rest {
            missing = missing.filter(|(_, status)| status == on_success);
            let path = missing.as_ref().map(|(path, _)| path.clone());
            let (taken, skipped) =
                if *on_success { (&mut flow.ok, &flow.failed) } else { (&mut flow.failed, &flow.ok) };
            let (taken, is_uncertain) = (take(taken), !skipped.is_empty());
            let run = |walker: &mut Self| walker.lacking(path, |walker| walker.node(node, taken));
            flow.add(self.maybe(is_uncertain, |walker| walker.tested(run)));
        }
        flow
    }

    fn pipeline(&mut self, stages: &[Node], state: State) -> Flow {
        let Some((last, feeding)) = stages.split_last() else { return Flow::either(state) };
        let outer = self.frame.stdin.clone();
        let run = |walker: &mut Self, stage| walker.process(|walker| walker.node(stage, state.clone().into()));
        for stage in feeding {
            let ((), output) = self.captured(|walker| run(walker, stage));
            self.frame.stdin = Some(Rc::new(output));
        }
        run(self, last);
        self.frame.stdin = outer;
        Flow::either(state)
    }

    fn branch(&mut self, branches: &[(Script, Script)], otherwise: &Script, mut states: States) -> Flow {
        let mut flow = Flow::default();
        let (mut is_uncertain, mut missing) = (false, None);
        for (condition, body) in branches {
            let test = self.maybe(is_uncertain, |walker| walker.tested(|walker| walker.script(condition, states)));
            is_uncertain |= !test.ok.is_empty() && !test.failed.is_empty();
            let path = test.missing_if(true);
            missing = test.missing_if(false);
            flow.add(self.maybe(is_uncertain, |walker| walker.lacking(path, |walker| walker.script(body, test.ok))));
            states = test.failed;
        }
        flow.add(self.maybe(is_uncertain, |walker| walker.lacking(missing, |walker| walker.script(otherwise, states))));
        flow
    }

    fn case(&mut self, word: &Word, arms: &[Arm], mut state: State) -> Flow {
        let subject = self.expand_text(word, &mut state);
        let mut flow = Flow::default();
        let mut fallen = States::default();
        let mut is_uncertain = false;
        for arm in arms {
            let (mut must, mut may) = (false, false);
            for pattern in &arm.patterns {
                let pattern = self.expand_pattern(pattern, &mut state).filter(|pattern| !pattern.contains('('));
                let is_small = |(pattern, subject): &(&str, &str)| pattern.len() * subject.len() < 1 << 16;
                match pattern.as_deref().zip(subject.known()).filter(is_small).filter(|_| !state.loose_globs) {
                    Some((pattern, subject)) => must |= matches(pattern, subject),
                    None => may = true,
                }
            }
            is_uncertain |= may || !fallen.is_empty();
            let mut entering = fallen.clone();
            if must || may {
                entering.add(state.clone().into());
            }
            let after = self.maybe(is_uncertain, |walker| walker.script(&arm.body, entering));
            if arm.falls_through {
                fallen.add(after.clone().all());
            }
            flow.add(after);
            if must && fallen.is_empty() && !arm.falls_through {
                return flow;
            }
        }
        flow.add(Flow::with_status(state, true));
        flow
    }

    /// Runs a loop. Where `break` and `continue` left it counts for the loops around it too, as `break 2` needs.
    fn looping(&mut self, run: impl FnOnce(&mut Self) -> States) -> Flow {
        let outer = self.process.jumps.replace(States::default());
        let mut after = run(self);
        let jumps = replace(&mut self.process.jumps, outer).unwrap_or_default();
        self.process.jumps.iter_mut().for_each(|outer| outer.add(jumps.clone()));
        after.add(jumps);
        Flow::either(after)
    }

    fn iterate(&mut self, variable: &str, words: Option<&[Word]>, body: &Script, mut state: State) -> States {
        let items = match words {
            Some(words) => self.expand_words(words, &mut state),
            None => self.values("@", &state),
        };
        let mut states = States::from(state);
        let mut jumped = States::default();
        for item in items {
            let round = |walker: &mut Self, mut states: States| {
                states.0.iter_mut().for_each(|state| state.set(variable, item.clone()));
                // States that differed only in the variable are now one.
                let mut distinct = States::default();
                states.0.into_iter().for_each(|state| distinct.add(state.into()));
                walker.script(body, distinct).all()
            };
            states = match item.known() {
                Some(_) => self.maybe(!jumped.is_empty(), |walker| round(walker, states)),
                None => self.repeat(states, |walker, states| (round(walker, states.clone()), states)),
            };
            jumped = self.process.jumps.replace(States::default()).unwrap_or_default();
            states.add(jumped.clone());
            if !self.host.budget().spend(STEP) {
                break;
            }
        }
        self.process.jumps = Some(jumped);
        states
    }

    /// Runs `round` until no new state comes back to its start. It gives the states that go round, and those that leave.
    fn repeat(&mut self, mut states: States, mut round: impl FnMut(&mut Self, States) -> (States, States)) -> States {
        let mut left = States::default();
        for count in 0.. {
            let (again, done) = self.maybe(true, |walker| round(walker, states.clone()));
            left.add(done);
            let before = states.clone();
            states.add(again);
            states.add(self.process.jumps.clone().unwrap_or_default());
            if count > 0 && states != before {
                states.widen();
            }
            if states == before || self.host.budget().passed().is_some() {
                break;
            }
        }
        // An endless loop is left by a signal, which still runs the traps.
        self.process.exits.add(states);
        left
    }

    pub(super) fn call(&mut self, body: &Rc<Node>, arguments: &[Text], state: State) -> Flow {
        if self.calls.iter().any(|running| Rc::ptr_eq(running, body)) {
            self.host.unseen(Unseen::Recursion);
            return Flow::either(state);
        }
        let mut inner = state.clone();
        inner.arguments = Shared::new(state.arguments.first().into_iter().chain(arguments).cloned().collect());
        let (jumps, locals) = (self.process.jumps.take(), take(&mut self.process.locals));
        self.calls.push(body.clone());
        // A function may come from other text than the one being walked.
        self.texts += 1;
        let mut flow = self.returning(|walker| walker.deeper(|walker| walker.node(body, inner.into())));
        self.texts -= 1;
        self.calls.pop();
        self.process.jumps = jumps;
        let locals = replace(&mut self.process.locals, locals);
        for after in flow.each() {
            after.arguments = state.arguments.clone();
            after.restore(&locals, &state);
        }
        flow
    }

    /// Runs `work` as something that `return` leaves.
    pub(crate) fn returning(&mut self, work: impl FnOnce(&mut Self) -> Flow) -> Flow {
        let outer = self.process.returns.replace(States::default());
        let branches = self.frame.branches;
        let mut flow = work(self);
        self.frame.branches = branches;
        flow.add(Flow::either(replace(&mut self.process.returns, outer).unwrap_or_default()));
        flow
    }
}

pub(super) fn define(state: &mut State, name: &str, body: Rc<Node>, is_uncertain: bool) {
    let definitions = state.functions.edit().entry(name.into()).or_default();
    let exported = definitions.iter().any(|function| function.exported);
    if !is_uncertain {
        definitions.clear();
    }
    definitions.push(Function { body, exported, is_uncertain });
}
