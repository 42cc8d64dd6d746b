//! A reviewer's reply is read without a panic, and is an allow only if it says so.
#![no_main]

use automode::{parse_judgement, parse_screening};

libfuzzer_sys::fuzz_target!(|reply: &str| {
    if parse_screening(reply) {
        assert!(reply.trim_end_matches(|last: char| last == '`' || last.is_whitespace()).ends_with('0'));
    }
    if let Some(judgement) = parse_judgement(reply) {
        assert!(!judgement.allowed || reply.contains("\"allow\"") || reply.contains("\\u"));
        assert!(!judgement.reason.contains(char::is_control));
    }

    // Whatever a reviewer gives as its reason, and whatever it thought first, a refusal stays a refusal.
    let refusal = serde_json::json!({ "decision": "reject", "reason": reply }).to_string();
    assert!(parse_judgement(&refusal).is_some_and(|judgement| !judgement.allowed));
    let reasoned = format!("<think>{reply}</think>{refusal}");
    assert!(!parse_screening(&reasoned) && parse_judgement(&reasoned).is_none_or(|judgement| !judgement.allowed));
});
