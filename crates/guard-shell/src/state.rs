//! What a shell knows at one point of a script, and how the states of two branches join.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::Text;
use crate::syntax::Node;

/// More states than this are blurred into one.
const MAX_STATES: usize = 8;
/// Past these sizes values are unknown, so that a state stays cheap to copy and a value cannot double for ever.
const MAX_VARIABLES: usize = 256;
const MAX_VALUE: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Variable {
    /// One value for a plain variable, none for an unset one, and the items of an array.
    pub values: Rc<[Text]>,
    pub exported: bool,
    /// Read-only, a reference, or changing what it is given: an assignment does not tell its value.
    pub is_special: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub body: Rc<Node>,
    pub exported: bool,
    /// It may not be defined, so the program of that name may run in its place.
    pub is_uncertain: bool,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.body, &other.body)
            && (self.exported, self.is_uncertain) == (other.exported, other.is_uncertain)
    }
}

/// A value that states share until one changes it. Equal pointers are equal at once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shared<T>(Rc<T>);

impl<T: Clone> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }

    pub fn edit(&mut self) -> &mut T {
        Rc::make_mut(&mut self.0)
    }
}

impl<T: PartialEq> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0) || self.0 == other.0
    }
}

impl<T> std::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct State {
    pub cwd: Option<Rc<str>>,
    /// The stack of `pushd`.
    pub directories: Shared<Vec<Option<Rc<str>>>>,
    pub variables: Shared<BTreeMap<Rc<str>, Variable>>,
    /// Each name's possible definitions.
    pub functions: Shared<BTreeMap<Rc<str>, Vec<Function>>>,
    /// `$0` and the arguments. A last one that is unknown stands for any number.
    pub arguments: Shared<Vec<Text>>,
    pub exits_on_error: bool,
    /// Globs may match hidden files, or in any case.
    pub loose_globs: bool,
    /// Variables were set that are not tracked, so the environment's values no longer hold.
    pub is_blurred: bool,
}

impl State {
    pub fn get(&self, name: &str) -> Option<&Variable> {
        self.variables.get(name)
    }

    pub fn set(&mut self, name: &str, value: Text) {
        self.set_all(name, vec![value]);
    }

    pub fn set_all(&mut self, name: &str, mut values: Vec<Text>) {
        let (exported, is_special) = self.get(name).map_or((false, false), |old| (old.exported, old.is_special));
        if is_special || values.iter().map(|value| value.value.len() + 64).sum::<usize>() > MAX_VALUE {
            values = vec![blur(&values)];
        }
        self.put(name, Variable { values: values.into(), exported, is_special });
    }

    pub fn put(&mut self, name: &str, variable: Variable) {
        if self.variables.len() < MAX_VARIABLES || self.get(name).is_some() {
            self.variables.edit().insert(name.into(), variable);
        } else {
            self.is_blurred = true;
        }
    }

    pub fn export(&mut self, name: &str) {
        if let Some(variable) = self.variables.edit().get_mut(name) {
            variable.exported = true;
        }
    }

    /// Gives `names` the values that they had in `before`.
    pub fn restore(&mut self, names: &[String], before: &Self) {
        for name in names {
            match before.get(name) {
                Some(variable) => self.put(name, variable.clone()),
                None => drop(self.variables.edit().remove(name.as_str())),
            }
        }
    }

    /// Forgets every value, after something that may have set any of them.
    pub fn forget_values(&mut self) {
        self.is_blurred = true;
        self.variables.edit().values_mut().for_each(|variable| variable.values = [blur(&variable.values)].into());
    }

    /// What a new shell process starts with. A variable that was not exported may still be in the environment.
    pub fn child(&self, arguments: Vec<Text>) -> Self {
        let mut child = Self { cwd: self.cwd.clone(), is_blurred: self.is_blurred, ..Self::default() };
        child.arguments = Shared::new(arguments);
        for (name, variable) in self.variables.iter().filter(|(name, _)| &***name != "IFS") {
            let values = if variable.exported { variable.values.clone() } else { [blur(&variable.values)].into() };
            child.put(name, Variable { values, exported: variable.exported, is_special: false });
        }
        for (name, definitions) in self.functions.iter().filter(|(_, all)| all.iter().any(|function| function.exported))
        {
            let inherited = definitions.iter().map(|function| Function { is_uncertain: true, ..function.clone() });
            child.functions.edit().insert(name.clone(), inherited.collect());
        }
        child
    }

    /// Keeps only what holds in `other` too.
    fn widen(&mut self, other: &Self) {
        if self.cwd != other.cwd {
            self.cwd = None;
        }
        if self.directories != other.directories {
            // Bounded, so that a loop of `pushd` settles.
            let depth = self.directories.len().max(other.directories.len()).min(32);
            self.directories = Shared::new(vec![None; depth]);
        }
        if self.arguments != other.arguments {
            self.arguments = Shared::new(vec![Text::unknown(), Text::unknown()]);
        }
        let names: Vec<_> = self.variables.keys().chain(other.variables.keys()).cloned().collect();
        for name in names {
            let both: Vec<_> = self.get(&name).into_iter().chain(other.get(&name)).collect();
            if self.get(&name) != other.get(&name) {
                let values: Vec<_> = both.iter().flat_map(|variable| variable.values.iter().cloned()).collect();
                let is_number =
                    |text: &Text| text.value.chars().all(|digit| digit.is_ascii_digit() || digit == Text::NAME);
                let value = if both.len() == 2 && values.iter().all(is_number) { Text::name() } else { blur(&values) };
                let (exported, is_special) =
                    (both.iter().any(|one| one.exported), both.iter().any(|one| one.is_special));
                self.put(&name, Variable { values: [value].into(), exported, is_special });
            }
        }
        if self.functions != other.functions {
            let functions = self.functions.edit();
            for (name, theirs) in other.functions.iter() {
                let ours = functions.entry(name.clone()).or_default();
                let is_new = |new: &&Function| !ours.iter().any(|old| Rc::ptr_eq(&old.body, &new.body));
                let new: Vec<_> = theirs.iter().filter(is_new).cloned().collect();
                ours.extend(new);
            }
            functions.values_mut().flatten().for_each(|function| function.is_uncertain = true);
        }
        self.exits_on_error &= other.exits_on_error;
        self.loose_globs |= other.loose_globs;
        self.is_blurred |= other.is_blurred;
    }

    /// What copying or comparing it may cost, in the budget's bytes.
    pub fn weight(&self) -> usize {
        8 * (self.variables.len() + self.functions.len() + self.directories.len())
    }
}

/// An unknown value that keeps the marks of `values`.
pub(crate) fn blur(values: &[Text]) -> Text {
    Text::unknown().marked(values.iter().fold(0, |marks, value| marks | value.marks))
}

/// The states that can reach one point. With none, the point is never reached.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct States(pub Vec<State>);

impl States {
    pub fn add(&mut self, other: Self) {
        if self.0.is_empty() && other.0.len() <= MAX_STATES {
            return *self = other;
        }
        for state in other.0 {
            if !self.0.contains(&state) {
                self.0.push(state);
            }
        }
        if self.0.len() > MAX_STATES {
            self.widen();
        }
    }

    /// Blurs all into one.
    pub fn widen(&mut self) {
        while let Some(last) = self.0.pop() {
            match self.0.last_mut() {
                Some(state) => state.widen(&last),
                None => return self.0.push(last),
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl From<State> for States {
    fn from(state: State) -> Self {
        Self(vec![state])
    }
}

/// The states after a command, by its exit status.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flow {
    pub ok: States,
    pub failed: States,
    /// The absolute path that a test has found missing, and whether that is so where it succeeded or where it failed.
    pub missing: Option<(Rc<str>, bool)>,
}

impl Flow {
    pub fn either(states: impl Into<States>) -> Self {
        let states = states.into();
        Self { ok: states.clone(), failed: states, missing: None }
    }

    pub fn with_status(state: State, is_ok: bool) -> Self {
        let flow = Self { ok: state.into(), ..Self::default() };
        if is_ok { flow } else { flow.negated() }
    }

    pub fn negated(self) -> Self {
        Self { ok: self.failed, failed: self.ok, missing: self.missing.map(|(path, is_ok)| (path, !is_ok)) }
    }

    /// The path that is missing if the status is `is_ok`.
    pub fn missing_if(&self, is_ok: bool) -> Option<Rc<str>> {
        self.missing.clone().filter(|(_, status)| *status == is_ok).map(|(path, _)| path)
    }

    pub fn add(&mut self, other: Self) {
        let is_first = self.ok.is_empty() && self.failed.is_empty();
        self.missing = other.missing.filter(|missing| is_first || self.missing.as_ref() == Some(missing));
        self.ok.add(other.ok);
        self.failed.add(other.failed);
    }

    pub fn all(mut self) -> States {
        self.ok.add(self.failed);
        self.ok
    }

    pub fn each(&mut self) -> impl Iterator<Item = &mut State> {
        self.ok.0.iter_mut().chain(&mut self.failed.0)
    }
}
