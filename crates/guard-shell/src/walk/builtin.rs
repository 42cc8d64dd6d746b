//! The builtins that change the shell or the flow of a script.

use std::rc::Rc;

use super::Walker;
use super::assign::is_declaration;
use super::control::define;
use crate::state::{Flow, Shared, State};
use crate::syntax::{self, Node};
use crate::{Options, Role, Text, Unseen, listed};

impl Walker<'_> {
    /// Runs `argv` if it is a builtin, and else gives the state back.
    pub(super) fn builtin(&mut self, argv: &[Text], mut state: State) -> Result<Flow, State> {
        let Some((program, args)) = argv.split_first() else { return Err(state) };
        let name = program.value.as_str();
        if is_declaration(name) {
            self.declare(argv, &mut state);
            return Ok(Flow::either(state));
        }
        let role = match name {
            "eval" | "source" | "." | "command" | "builtin" | "exec" | "trap" => Role::Wrapper,
            "cd" | "pushd" | "popd" | ":" | "true" | "false" | "test" | "[" | "[[" | "exit" | "logout" | "return"
            | "break" | "continue" | "set" | "shopt" | "shift" | "unset" | "read" | "mapfile" | "readarray"
            | "getopts" | "let" | "alias" | "hash" | "enable" | "echo" | "printf" | "pwd" => Role::Builtin,
            _ => return Err(state),
        };
        let output = self.report(argv, name, role, &state);
        match name {
            "cd" | "pushd" | "popd" => return Ok(self.change_directory(name, args, state)),
            ":" | "true" | "false" => return Ok(Flow::with_status(state, name != "false")),
            "test" | "[" | "[[" => return Ok(self.test(name, args, state)),
            "exit" | "logout" | "return" | "break" | "continue" => return Ok(self.jump(name, state)),
            "eval" => return Ok(self.eval(args, state)),
            "source" | "." => return Ok(self.source(args, state)),
            "command" | "builtin" | "exec" => return Ok(self.bypass(name, args, state)),
            "trap" => self.trap(args, &state),
            "set" if args.is_empty() => self.print(output),
            "set" => set(args, &mut state),
            "shopt" => self.shopt(args, &mut state),
            "shift" => return Ok(shift(args, state)),
            "unset" => self.unset(args, &mut state),
            "read" => self.read(args, "REPLY", &mut state),
            "mapfile" | "readarray" => self.read(args, "MAPFILE", &mut state),
            "getopts" => self.read(args.get(1..2).unwrap_or_default(), "OPTARG", &mut state),
            "let" => args.iter().for_each(|expression| self.arithmetic(expression, &mut state)),
            "alias" => self.alias(args, &mut state),
            // These make a name run something else.
            "hash" | "enable" if Options::parse(args, "-p:f:n").has("p f n") => self.host.unseen(Unseen::Program(0)),
            "printf" if args.first().is_some_and(|flag| flag.value.starts_with("-v")) => {
                let (options, rest) = Options::leading(args, "-v:");
                options.values("v").for_each(|name| self.set_named(name, super::output::printf(rest), &mut state));
            }
            "echo" | "printf" | "pwd" => self.print_program(name, argv, output, &state),
            _ => {}
        }
        Ok(Flow::either(state))
    }

    fn jump(&mut self, name: &str, state: State) -> Flow {
        let target = match name {
            "return" => self.process.returns.as_mut(),
            "break" | "continue" => self.process.jumps.as_mut(),
            _ => Some(&mut self.process.exits),
        };
        let Some(target) = target else { return Flow::either(state) };
        target.add(state.into());
        // What the other branches print or write from here on is no longer sure to happen.
        self.frame.branches += 1;
        Flow::default()
    }

    fn eval(&mut self, args: &[Text], state: State) -> Flow {
        let args = args.split_first().filter(|(first, _)| first.value == "--").map_or(args, |(_, rest)| rest);
        self.code(&Text::join(args, " "), state.into())
    }

    fn source(&mut self, args: &[Text], state: State) -> Flow {
        let (_, rest) = Options::leading(args, "-p:");
        let Some((path, arguments)) = rest.split_first() else { return Flow::either(state) };
        let mut inner = state.clone();
        inner.set("BASH_SOURCE", path.clone());
        if !arguments.is_empty() {
            inner.arguments = Shared::new(rest.to_vec());
        }
        let mut flow = self.script_file(path, &state, inner);
        for after in flow.each() {
            after.restore(&["BASH_SOURCE".into()], &state);
            if !arguments.is_empty() {
                after.arguments = state.arguments.clone();
            }
        }
        flow
    }

    /// `command`, `builtin` and `exec`, which skip functions.
    fn bypass(&mut self, name: &str, args: &[Text], state: State) -> Flow {
        let (options, rest) = Options::leading(args, "-pvVcla:");
        if options.has("v V") {
            // A path to a program of that name.
            self.print(
                rest.first().map_or_else(Text::unknown, |program| program.with_value(format!("/usr/bin/{program}"))),
            );
            return Flow::either(state);
        }
        if name == "exec" {
            self.launch(rest, &state);
            return Flow::either(state);
        }
        self.deeper(|walker| walker.execute(rest, state, false))
    }

    fn trap(&mut self, args: &[Text], state: &State) {
        let (options, rest) = Options::leading(args, "-lp");
        let Some((handler, signals)) = rest.split_first().filter(|(handler, _)| handler.value != "-") else { return };
        if options.has("l p") || signals.is_empty() || self.process.traps.iter().rev().take(8).any(|set| set == handler)
        {
            return;
        }
        self.process.traps.push(handler.clone());
        // These run between commands, and can change what the later ones do.
        if signals.iter().any(|signal| listed("DEBUG RETURN", &signal.value.to_ascii_uppercase())) {
            self.host.unseen(Unseen::Code(handler.marks));
        }
        // A signal or `set -e` may end the script at once. Most handlers name variables that are set later, and are
        // followed only from the end.
        if handler.value.contains(' ') && !handler.value.contains('$') {
            self.process.exits.add(state.clone().into());
        }
    }

    fn shopt(&mut self, args: &[Text], state: &mut State) {
        let has = |names| args.iter().any(|arg| arg.has_hole() || listed(names, &arg.value));
        state.loose_globs |= has("dotglob nocaseglob nocasematch globstar");
        if has("lastpipe cdable_vars autocd extdebug") {
            self.host.unseen(Unseen::Code(0));
        }
    }

    fn unset(&mut self, args: &[Text], state: &mut State) {
        let options = Options::parse(args, "-fvn");
        for name in &options.operands {
            let functions =
                state.functions.edit().iter_mut().filter(|(known, _)| name.has_hole() || ***known == name.value);
            functions.flat_map(|(_, all)| all).for_each(|function| function.is_uncertain = true);
            if syntax::name_length(&name.value) < name.value.len() {
                self.set_named(name, Text::unknown(), state);
            } else if !options.has("f") {
                state.set_all(&name.value, Vec::new());
            }
        }
    }

    /// Whether aliases expand depends on the shell, so each becomes a function that may not be defined.
    fn alias(&mut self, args: &[Text], state: &mut State) {
        for (name, body) in args.iter().filter_map(|arg| arg.value.split_once('=')) {
            let parsed = syntax::parse(&format!("{body} \"$@\""), self.host.budget().depth + 1);
            if parsed.error.is_some() || parsed.limit.is_some() || name.contains(Text::HOLE) {
                self.host.unseen(Unseen::Code(0));
            }
            self.host.unseen(Unseen::Doubt);
            define(state, name, Rc::new(Node::Group(parsed.script)), true);
        }
    }

    /// Decides the comparisons of known strings, on which scripts choose what to do with their arguments.
    fn test(&mut self, name: &str, args: &[Text], mut state: State) -> Flow {
        for (at, operator) in args.iter().enumerate() {
            if operator.value == "-v" || name == "[[" && listed("-eq -ne -lt -le -gt -ge", &operator.value) {
                let operands = args.iter().take(at + 2).skip(at.saturating_sub(1));
                operands.filter(|arg| *arg != operator).for_each(|operand| self.arithmetic(operand, &mut state));
            }
        }
        let inside = if name == "test" { args } else { args.split_last().map_or(args, |(_, inside)| inside) };
        let known: Option<Vec<_>> = inside.iter().map(Text::known).collect();
        let is_closed = name != "[" || args.last().is_some_and(|last| last.value == "]");
        let is_plain = |right: &str| name != "[[" || !right.contains(['*', '?', '[', '(', '\\']) && !state.loose_globs;
        let result = match known.as_deref().filter(|_| is_closed) {
            Some(["-z", text]) => Some(text.is_empty()),
            Some(["-n", text]) => Some(!text.is_empty()),
            Some([left, "=" | "==", right]) if is_plain(right) => Some(left == right),
            Some([left, "!=", right]) if is_plain(right) => Some(left != right),
            _ => None,
        };
        let missing = match known.as_deref() {
            Some([not @ .., "-f" | "-e" | "-s", path]) if matches!(not, [] | ["!"]) => {
                super::absolute(state.cwd.as_deref(), path).map(|path| (path.into(), !not.is_empty()))
            }
            _ => None,
        };
        match result {
            Some(is_true) => Flow::with_status(state, is_true),
            None => Flow { missing, ..Flow::either(state) },
        }
    }
}

fn set(args: &[Text], state: &mut State) {
    let mut rest = args;
    while let Some((flag, after)) = rest.split_first().filter(|(flag, _)| flag.value.starts_with(['-', '+'])) {
        rest = after;
        if matches!(flag.value.as_str(), "--" | "-") {
            state.arguments.edit().truncate(1);
            break;
        }
        let named = rest.split_first().filter(|_| flag.value.ends_with('o')).map(|(name, after)| {
            rest = after;
            name.value.as_str()
        });
        if flag.value.contains('e') || named == Some("errexit") || flag.has_hole() {
            state.exits_on_error = flag.value.starts_with('-') && !flag.has_hole();
        }
    }
    if !rest.is_empty() {
        state.arguments = Shared::new(state.arguments.first().into_iter().chain(rest).cloned().collect());
    }
}

fn shift(args: &[Text], mut state: State) -> Flow {
    let count = args.first().map_or(Some(1), |count| count.value.parse::<usize>().ok());
    let arguments = state.arguments.edit();
    match count.filter(|_| !arguments.iter().skip(1).any(Text::has_hole)) {
        Some(count) if count < arguments.len() => drop(arguments.drain(1..=count)),
        Some(_) => {}
        None => *arguments = arguments.first().cloned().into_iter().chain([crate::state::blur(arguments)]).collect(),
    }
    Flow::either(state)
}
