use serde::Serialize;

use crate::Mode;

/// How many calls had each outcome since the guard was built.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counters {
    /// Calls that were looked at: the sum of `allowed`, `denied` and `warned`.
    pub checked: u64,
    /// Calls with no violation, or with no schema to break.
    pub allowed: u64,
    /// Calls that were refused.
    pub denied: u64,
    /// Calls with a violation that ran, in `warn` mode.
    pub warned: u64,
    /// Calls to tools in `skip`.
    pub skipped: u64,
    /// Calls that ran unchecked because the guard failed or a limit was passed.
    pub errors: u64,
}

/// A call that broke its schema.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Recorded {
    /// When.
    pub at: String,
    /// The tool.
    pub tool: String,
    /// What was wrong.
    pub reason: String,
}

/// A tool whose schema is not enforced in full.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PartlyChecked {
    /// The tool.
    pub tool: String,
    /// JSON Pointers to the first ten parts that are ignored. `#` is the whole schema.
    pub ignored: Vec<String>,
}

/// The result of `arg_guard_status`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    /// Whether calls are being checked.
    pub enabled: bool,
    /// The configured mode.
    pub mode: Mode,
    /// The tools that are not checked.
    pub skip: Vec<String>,
    /// The tally.
    pub counters: Counters,
    /// The last ten violations, oldest first.
    pub violations: Vec<Recorded>,
    /// The tools seen so far whose schema has a malformed keyword or a dangling `$ref`, by name.
    pub partly_checked: Vec<PartlyChecked>,
}
