//! Codex tells its hooks `default` in plan mode too. Only its transcript has the mode of a turn.

use serde_json::Value;

/// Whether the turn that a line of Codex's transcript starts is in plan mode. Any other line gives `None`.
pub fn starts_planning(line: &str) -> Option<bool> {
    const MODE: &str = "collaboration_mode_kind";
    // Nearly every line is ruled out without parsing it.
    let record: Value = serde_json::from_str(Some(line).filter(|line| line.contains(MODE))?).ok()?;
    Some(record.get("payload")?.get(MODE)?.as_str()? == "plan")
}
