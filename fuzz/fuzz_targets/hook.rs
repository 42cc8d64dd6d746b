//! A hook's stdin is read without a panic, and whatever is said back is one line of JSON.
#![no_main]

use host_adapter::hooks::{Answer, Event, Kind, Reply};
use host_adapter::read_json;
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Repairs are only for text that a strict reader refuses.
    if let Ok(strict) = serde_json::from_slice::<Value>(input) {
        assert_eq!(read_json(input).unwrap(), strict);
    }
    let said = match Event::parse(input) {
        Ok(Event { kind: Kind::BeforeTool(tool) | Kind::Permission(tool), .. }) => {
            assert_eq!(guard_core::limits::check(&tool.call()), Ok(()));
            guard_core::excerpt(&tool.call().args.to_string(), 100)
        }
        Ok(event) => event.session_id,
        Err(error) => error.to_string(),
    };
    let reply = Reply::from(Answer::Deny(said.clone())).render();
    assert_eq!(reply.matches('\n').count(), 1);
    assert_eq!(serde_json::from_str::<Value>(&reply).unwrap()["hookSpecificOutput"]["permissionDecisionReason"], said);
});
