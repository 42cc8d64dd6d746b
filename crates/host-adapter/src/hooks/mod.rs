//! The hook formats of Claude Code and Codex: an [`Event`] comes in on stdin, and a [`Reply`] goes out on stdout.
//!
//! ```
//! use host_adapter::hooks::{Event, Kind};
//!
//! let input = br#"{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"ls"}}"#;
//! let Kind::BeforeTool(tool) = Event::parse(input)?.kind else { unreachable!() };
//! assert_eq!(tool.call().tool, "bash");
//! # Ok::<(), host_adapter::hooks::EventError>(())
//! ```

mod event;
mod reply;
mod tools;
mod transcript;

pub use event::{Event, EventError, Kind, ToolUse};
pub use reply::{Answer, Reply};
pub use transcript::starts_planning;
