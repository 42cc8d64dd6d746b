//! Any text is scanned without a panic, and none can hide a canary that is put in its middle.
#![no_main]

use std::sync::LazyLock;

use canary::CanaryGuard;
use guard_core::Call;
use serde_json::json;

const CANARY: &str = "DSHCANARY_7f3a9c51e2b84d06a1c7f95e3b20d84c";
const BASE64: &str = "RFNIQ0FOQVJZXzdmM2E5YzUxZTJiODRkMDZhMWM3Zjk1ZTNiMjBkODRj";

static GUARD: LazyLock<CanaryGuard> = LazyLock::new(|| CanaryGuard::new(CANARY.parse().unwrap()));

libfuzzer_sys::fuzz_target!(|text: &str| {
    let args = serde_json::from_str(text).unwrap_or_else(|_| json!({ text: text }));
    if let Some(verdict) = GUARD.dry_run(&Call::new(text, &args)) {
        assert!(!verdict.reason.contains(&CANARY[10..]), "the denial shows the canary");
    }

    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let percent: String = CANARY.bytes().map(|byte| format!("%{byte:02X}")).collect();
    for form in [CANARY, BASE64, &percent] {
        assert!(GUARD.is_in(&format!("{before}{form}{after}")), "{form} went unseen");
    }
});
