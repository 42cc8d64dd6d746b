//! The values of parameters, and the operators of `${…}`.

use super::{Fields, matches};
use crate::state::{State, blur};
use crate::syntax::{Parameter, Part, bare};
use crate::walk::Walker;
use crate::{Source, Text, Unseen};

/// Trimming tries every prefix, so a longer value is taken as unknown.
const MAX_TRIMMED: usize = 512;

impl Walker<'_> {
    /// What `name` holds: nothing if it is unset, and several values for an array or `$@`.
    pub(crate) fn values(&mut self, name: &str, state: &State) -> Vec<Text> {
        let is_open = state.arguments.last().is_some_and(Text::has_hole);
        let values = match (name, state.get(name), name.parse::<usize>()) {
            (_, Some(variable), _) => variable.values.to_vec(),
            (_, _, Ok(index)) => {
                state.arguments.get(index).or(state.arguments.last().filter(|_| is_open)).into_iter().cloned().collect()
            }
            ("@" | "*", ..) => state.arguments.iter().skip(1).cloned().collect(),
            ("#", ..) if !state.arguments.iter().any(Text::has_hole) => {
                vec![state.arguments.len().saturating_sub(1).to_string().into()]
            }
            ("#" | "?" | "$" | "!" | "-" | "RANDOM" | "BASHPID" | "PPID" | "UID" | "SECONDS" | "LINENO", ..) => {
                vec![Text::name()]
            }
            ("PWD", ..) => vec![state.cwd.as_deref().map_or_else(Text::unknown, Text::from)],
            _ if state.is_blurred => vec![blur(self.host.variable(name).as_slice())],
            _ => self.host.variable(name).into_iter().collect(),
        };
        self.host.budget().spend(values.iter().map(|value| value.value.len() + 32).sum());
        values
    }

    pub(super) fn parameter(&mut self, parameter: &Parameter, is_quoted: bool, state: &mut State, fields: &mut Fields) {
        if !self.host.budget().spend(32) {
            return;
        }
        let index = parameter.index.as_deref();
        let selector = index.map_or(Some(parameter.name.as_str()), bare).filter(|name| matches!(*name, "@" | "*"));
        let mut values = self.values(&parameter.name, state);
        match (selector, index) {
            (Some(_), _) => {}
            (None, None) => values.truncate(1),
            (None, Some(index)) => {
                let index = self.expand_text(index, state);
                self.arithmetic(&index, state);
                let is_known = !values.iter().any(Text::has_hole);
                let chosen = index.value.parse::<usize>().ok().filter(|at| is_known || *at == 0);
                values = chosen.map_or_else(|| vec![blur(&values)], |at| values.get(at).into_iter().cloned().collect());
            }
        }
        match parameter.prefix {
            Some(b'#') => values = vec![Text::name()],
            Some(_) => {
                values.iter().for_each(|value| self.check_subscript(value));
                self.host.unseen(Unseen::Doubt);
                values = vec![Text::unknown()];
            }
            None => {}
        }
        if matches!(parameter.operator, ":-" | "-" | ":=" | "=" | ":+" | "+" | ":?" | "?") {
            match self.defaulted(parameter, values, is_quoted, state, fields) {
                Some(kept) => values = kept,
                None => return,
            }
        } else if !parameter.operator.is_empty() {
            values = self.edited(parameter, &values, state);
        }
        let is_split = !fields.separators.is_empty() && (selector == Some("@") || !is_quoted);
        if is_quoted && values.is_empty() && selector != Some("@") {
            fields.push_str("", true);
        }
        for (at, value) in values.iter().enumerate() {
            match at {
                0 => {}
                _ if is_split => fields.end(),
                _ if state.get("IFS").is_some() => fields.push(&Text::unknown(), true),
                _ => fields.push_str(" ", true),
            }
            fields.push_expanded(value, is_quoted);
        }
    }

    /// The values after a default operator, or `None` if the operand took their place in `fields`.
    fn defaulted(
        &mut self,
        parameter: &Parameter,
        values: Vec<Text>,
        is_quoted: bool,
        state: &mut State,
        fields: &mut Fields,
    ) -> Option<Vec<Text>> {
        let Parameter { name, operator, operand, .. } = parameter;
        let is_unknown = values.iter().any(Text::has_hole)
            && values.iter().all(|value| value.value.trim_matches(Text::HOLE).is_empty());
        let is_set = values.iter().any(|value| !operator.starts_with(':') || !value.value.is_empty());
        if is_unknown {
            let default = self.maybe(true, |walker| walker.expand_text(operand, state));
            let value = match (operator.ends_with('?'), operator.ends_with('+')) {
                (true, _) => return Some(values),
                (_, true) => blur(&[default]),
                _ if default.value.is_empty() || default.has_hole() => blur(&values).marked(default.marks),
                _ => blur(&values).marked(default.marks).with_source(Source::Fallback(default)),
            };
            if operator.ends_with('=') {
                state.set(name, value.clone());
            }
            return Some(vec![value]);
        }
        if operator.ends_with('+') != is_set {
            return Some(if is_set { values } else { Vec::new() });
        }
        if operator.ends_with(['=', '?']) {
            let value = self.expand_text(operand, state);
            state.set(name, value.clone());
            return Some(vec![if operator.ends_with('?') { Text::unknown() } else { value }]);
        }
        if is_quoted {
            fields.push_str("", true);
        }
        for (at, part) in operand.iter().enumerate() {
            match part {
                Part::Bare(text) if at == 0 && !is_quoted && text.starts_with('~') && !text.contains(' ') => {
                    self.tilde(text, operand.len() == 1, state, fields);
                }
                Part::Bare(text) => fields.push_expanded(&text.as_str().into(), is_quoted),
                _ => self.part(part, is_quoted, state, fields),
            }
        }
        None
    }

    fn edited(&mut self, parameter: &Parameter, values: &[Text], state: &mut State) -> Vec<Text> {
        let operand = self.unsplit(&parameter.operand, state);
        match parameter.operator {
            ":" => self.arithmetic(&operand.text, state),
            // `${x@P}` expands the value as a prompt, substitutions included.
            "@" if operand.text.value == "P" => self.host.unseen(Unseen::Code(blur(values).marks)),
            _ => {}
        }
        let pattern = operand.text.known().map(|_| operand.pattern()).filter(|pattern| pattern.len() <= MAX_TRIMMED);
        self.host.budget().spend(values.iter().map(|value| value.value.len().min(MAX_TRIMMED).pow(2)).sum());
        let edit = |value: &Text| edit(value.known()?, parameter.operator, pattern.as_deref()?);
        let edited: Option<Vec<_>> =
            values.iter().map(|value| Some(Text::from(edit(value)?).marked(value.marks))).collect();
        edited.filter(|_| parameter.operator != ":").unwrap_or_else(|| vec![blur(values).marked(operand.text.marks)])
    }
}

fn edit(value: &str, operator: &str, pattern: &str) -> Option<String> {
    if value.len() > MAX_TRIMMED || pattern.contains('(') {
        return None;
    }
    let mut cuts = (0..=value.len()).filter_map(|at| value.split_at_checked(at));
    let (prefix, suffix) = (|cut: &(&str, &str)| matches(pattern, cut.0), |cut: &(&str, &str)| matches(pattern, cut.1));
    Some(match operator {
        "#" => cuts.find(prefix).map_or(value, |cut| cut.1).into(),
        "##" => cuts.rfind(prefix).map_or(value, |cut| cut.1).into(),
        "%" => cuts.rfind(suffix).map_or(value, |cut| cut.0).into(),
        "%%" => cuts.find(suffix).map_or(value, |cut| cut.0).into(),
        "^^" if pattern.is_empty() => value.to_uppercase(),
        ",," if pattern.is_empty() => value.to_lowercase(),
        "/" | "//"
            if !pattern.contains(['*', '?', '[', '\\', '&', '#', '%', '~']) && pattern.matches('/').count() < 2 =>
        {
            let (old, new) = pattern.split_once('/').unwrap_or((pattern, ""));
            value.replacen(Some(old).filter(|old| !old.is_empty())?, new, if operator == "/" { 1 } else { usize::MAX })
        }
        _ => return None,
    })
}
