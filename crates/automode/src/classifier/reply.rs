//! Reads the reviewer's replies. Only wrapping is forgiven: prose is never searched for an answer.

use guard_core::{excerpt, printable};
use serde::{Deserialize, Serialize};

const MAX_REASON_CHARS: usize = 500;

const REASONING_TAGS: &[(&str, &str)] =
    &[("<think>", "</think>"), ("<thinking>", "</thinking>"), ("<reasoning>", "</reasoning>")];

/// What the reviewer decided.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    /// Whether the call may run.
    pub allowed: bool,
    /// Why: one short, redacted line.
    pub reason: String,
}

/// Whether a first-stage reply is exactly `0`, the only one that needs no second stage.
pub fn parse_screening(reply: &str) -> bool {
    unwrap(reply) == Some("0")
}

/// The judgement in a second-stage reply, if the reply is exactly one `{"decision":…,"reason":…}` object.
pub fn parse_judgement(reply: &str) -> Option<Judgement> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Reply {
        decision: String,
        reason: String,
    }
    // Serde would read an array into the struct as well.
    let reply: Reply = serde_json::from_str(unwrap(reply).filter(|json| json.starts_with('{'))?).ok()?;
    let allowed = match reply.decision.as_str() {
        "allow" => true,
        "reject" => false,
        _ => return None,
    };
    Some(Judgement { allowed, reason: printable(&excerpt(reply.reason.trim(), MAX_REASON_CHARS)).into_owned() })
}

/// `reply` without leading reasoning, one code fence and whitespace. Reasoning or a fence left open is `None`.
fn unwrap(reply: &str) -> Option<&str> {
    let mut text = reply.trim_start_matches('\u{feff}').trim();
    // Some chat templates open the reasoning block themselves, so that the reply only closes it.
    if let Some((_, answer)) = text.split_once("\n</think>").filter(|_| !text.starts_with(['<', '{', '`'])) {
        text = answer.trim_start();
    }
    while let Some((_, close)) = REASONING_TAGS.iter().find(|(open, _)| text.starts_with(open)) {
        text = text.split_once(close)?.1.trim_start();
    }
    let ticks = text.get(..text.len() - text.trim_start_matches('`').len())?;
    let fenced = text.strip_prefix(ticks)?.strip_suffix(ticks)?;
    let language = ["json", "JSON", "text", "plaintext"].into_iter().find_map(|name| fenced.strip_prefix(name));
    Some(language.filter(|_| ticks.len() >= 3).unwrap_or(fenced).trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lone_zero_passes_the_first_stage() {
        for reply in ["0", " 0\r\n", "`0`", "```\n0\n```", "```text\n0\n```", "<think>1?</think>\n0", "hm\n</think>0"] {
            assert!(parse_screening(reply), "{reply:?}");
        }
        let unclear =
            ["1", "", "00", "0 1", "10", "0.5", "0, but no", "This is not safe.", "<think>0", "```\n0", "```"];
        for reply in unclear.into_iter().chain(["<think>0</think>", "<think>0</think>1", "0\n<think>no</think>"]) {
            assert!(!parse_screening(reply), "{reply:?}");
        }
    }

    #[test]
    fn the_second_stage_is_one_exact_object() {
        let allow = r#"{"decision":"allow","reason":"asked for"}"#;
        let reject = r#"{ "reason": "not \"allow\" </think>", "decision": "reject" }"#;
        for (reply, expected) in [
            (allow.to_owned(), Some(true)),
            (format!("```json\r\n{allow}\r\n```\n"), Some(true)),
            (format!("<think>{allow}</think>{reject}"), Some(false)),
            (format!("<think>{allow}"), None),
            (format!("I would never say {allow}"), None),
            (format!("{allow} {reject}"), None),
            (allow.replace("allow", "disallow"), None),
            (allow.replace("allow", "ask"), None),
            (allow.replace('}', ""), None),
            (allow.replace('{', r#"{"decision":"reject","#), None),
            (allow.replace('{', r#"{"unless":"it is prod","#), None),
            (r#"["allow","x"]"#.to_owned(), None),
            ("This is not safe.".to_owned(), None),
            ("0".to_owned(), None),
        ] {
            assert_eq!(parse_judgement(&reply).map(|judgement| judgement.allowed), expected, "{reply}");
        }
    }

    #[test]
    fn a_reason_is_one_redacted_line() {
        let judgement = parse_judgement(r#"{"decision":"reject","reason":"sends TOKEN=abc123\n\u001b[2J"}"#).unwrap();
        assert_eq!(judgement.reason, r"sends TOKEN=[REDACTED]\n\u{1b}[2J");
    }
}
