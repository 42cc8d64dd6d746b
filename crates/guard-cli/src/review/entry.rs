//! A log's lines, whichever release or plugin wrote them.

use automode::{Record, event};
use guard_core::{excerpt, printable};
use host_adapter::read_json;
use serde::Serialize;
use serde_json::Value;

const SHOWN_CHARS: usize = 400;

/// What became of a call.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Allowed,
    Asked,
    Denied,
}

/// The record on `line`, unless the line is torn or belongs to another kind of log.
pub fn parse(line: &[u8]) -> Option<Record> {
    let record: Record = serde_json::from_slice(line).ok().or_else(|| {
        // JavaScript writes null for what it lacks, and cuts text in the middle of an emoji.
        let Value::Object(mut fields) = read_json(line).ok()? else { return None };
        fields.retain(|_, value| !value.is_null());
        if let Some(detail) = fields.get_mut("detail").filter(|detail| !detail.is_string()) {
            *detail = detail.to_string().into();
        }
        serde_json::from_value(fields.into()).ok()
    })?;
    (!record.event.is_empty()).then_some(record)
}

/// The outcome of a record that decides a call.
pub fn outcome(record: &Record) -> Option<Outcome> {
    match (record.event.as_str(), record.outcome.as_str()) {
        (event::CLASSIFIER_FAIL | event::BREAKER | event::RESUME | event::BOOT, _) => None,
        (_, "allowed-once") | (event::ALLOW | event::FILE_OP, "") => Some(Outcome::Allowed),
        (_, "rejected" | "cancelled" | "unavailable") | (event::DENY, "") => Some(Outcome::Denied),
        (_, "asked") | (event::ASK | event::FAIL_OPEN | event::DECISION, _) => Some(Outcome::Asked),
        _ => None,
    }
}

/// Logged text, fit to show. The original plugin's logs are not redacted.
pub fn shown(text: &str) -> String {
    printable(&excerpt(text, SHOWN_CHARS)).into_owned()
}

/// The record's call, cut and redacted: its command or path, or else all of its arguments.
pub fn call_text(record: &Record) -> String {
    let Some(call) = &record.call else { return String::new() };
    let main = ["command", "file_path", "url"].iter().find_map(|name| call.args.get(name)?.as_str());
    main.map_or_else(|| excerpt(&call.args.to_string(), SHOWN_CHARS), |text| excerpt(text, SHOWN_CHARS))
}
