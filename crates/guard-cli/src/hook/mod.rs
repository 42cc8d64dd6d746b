//! `dsh-guard hook`: one event in, at most one reply out.
//!
//! An agent runs the call when its hook fails, so every failure here becomes a denial.

mod events;
mod judge;
mod notes;
mod session;
pub mod state;
pub mod store;
mod watchdog;

use std::io::{self, Read, Write};
use std::process::ExitCode;

use guard_core::contain;
use host_adapter::MAX_JSON_BYTES;
use host_adapter::hooks::{Answer, Event, Kind, Reply};

use self::events::Hook;
use self::watchdog::Stage;
use crate::agent::Agent;
use crate::config::ConfigFile;
use crate::output::safe;

/// How long the agent is told to wait for the hook. Each of the hook's own deadlines is shorter.
pub const AGENT_TIMEOUT_SECONDS: u32 = 600;

const INPUT_SECONDS: u32 = 3;
const RULES_SECONDS: u32 = 60;
const REVIEW_SECONDS: u32 = AGENT_TIMEOUT_SECONDS - RULES_SECONDS - 30;

/// The exit code that denies a call when stderr gives a reason.
const BLOCKED: u8 = 2;

pub fn run(agent: Agent, config: &ConfigFile) -> ExitCode {
    watchdog::start();
    // A panic's message may quote the call.
    std::panic::set_hook(Box::new(|_| {}));
    let reply = contain(|| answer(agent, config)).unwrap_or_else(|| denial("it failed while judging it"));
    let mut stdout = io::stdout().lock();
    match (stdout.write_all(reply.render().as_bytes()).and_then(|()| stdout.flush()), reply.answer) {
        (Err(_), Answer::Deny(reason) | Answer::Ask(reason)) => {
            let _ = writeln!(io::stderr(), "{reason}");
            ExitCode::from(BLOCKED)
        }
        _ => ExitCode::SUCCESS,
    }
}

fn answer(agent: Agent, config: &ConfigFile) -> Reply {
    watchdog::allow(Stage::Input, INPUT_SECONDS);
    let mut input = Vec::with_capacity(8 << 10);
    if let Err(error) = io::stdin().lock().take(MAX_JSON_BYTES as u64 + 1).read_to_end(&mut input) {
        return denial(&format!("cannot read its input: {error}"));
    }
    watchdog::allow(Stage::Verdict, RULES_SECONDS);
    let parsed = Event::parse(&input);
    drop(input);
    match parsed {
        Err(error) => denial(&format!("cannot read the hook's input: {error}")),
        Ok(Event { kind: Kind::Other, .. }) => Reply::default(),
        Ok(event) => match (Hook::new(agent, config, &event), &event.kind) {
            (Ok(hook), _) => hook.answer(),
            (Err(error), Kind::BeforeTool(_)) => denial(&format!("{error:#}. Ask the user to fix that")),
            (Err(error), _) => {
                Reply { warnings: vec![safe(&format!("Every call is denied, because {error:#}."))], ..Reply::default() }
            }
        },
    }
}

fn denial(cause: &str) -> Reply {
    Answer::Deny(format!("dsh-guard denied this call: {}.", safe(cause))).into()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_unwinder_that_the_build_script_links_lets_a_panic_be_contained() {
        assert_eq!(super::contain(|| std::panic::resume_unwind(Box::new(()))), None::<()>);
    }
}
