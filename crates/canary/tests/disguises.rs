//! What the scan sees through, and what it leaves alone.

use canary::{Canary, CanaryGuard, Where};
use data_encoding::{BASE32, BASE64, BASE64_MIME, BASE64URL_NOPAD, HEXLOWER, HEXUPPER};
use guard_core::Call;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

const CANARY: &str = "DSHCANARY_7c1e94b0d35fa8266be0f41d9a53c872";

#[cfg(test)]
fn guard(canary: &str) -> CanaryGuard {
    CanaryGuard::new(canary.parse().unwrap())
}

fn each(text: &str, escape: impl Fn(u8) -> String) -> String {
    text.bytes().map(escape).collect()
}

fn chunks(text: &str, size: usize) -> Vec<String> {
    text.as_bytes().chunks(size).map(|chunk| String::from_utf8_lossy(chunk).into_owned()).collect()
}

fn percent(text: &str) -> String {
    each(text, |byte| format!("%{byte:02X}"))
}

fn rot13(byte: u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    }
}

/// `text` in every disguise that holds for as few as 16 digits.
fn disguises(text: &str) -> Vec<(String, String)> {
    let bytes = text.as_bytes();
    let backwards: String = text.chars().rev().collect();
    let some = |byte: u8| if byte.is_multiple_of(3) { format!("%{byte:02x}") } else { char::from(byte).into() };
    let mut all: Vec<(String, String)> = [
        ("plain", text.to_owned()),
        ("upper case", text.to_uppercase()),
        ("mixed case", text.replace('a', "A").replace('d', "D").replace('S', "s")),
        ("percent", percent(text)),
        ("percent in part", each(text, some)),
        ("percent twice", percent(text).replace('%', "%25")),
        ("percent of percent", percent(&percent(&percent(text)))),
        ("percent forty times", percent(text).replace('%', &format!("%{}", "25".repeat(40)))),
        ("stray percent", format!("100%{text}%zz%")),
        ("stray percent, then percent", format!("%{}%", percent(text))),
        ("percent of a stray percent", percent(&percent(&format!("100%{text}")))),
        ("hex", HEXLOWER.encode(bytes)),
        ("hex in capitals, spaced", chunks(&HEXUPPER.encode(bytes), 2).join(" ")),
        ("hex of capitals", HEXLOWER.encode(text.to_uppercase().as_bytes())),
        ("C array", each(text, |byte| format!("0x{byte:02x}, "))),
        ("ROT13", each(text, |byte| char::from(rot13(byte)).into())),
        ("reversed", backwards.clone()),
        ("base64 of reversed", BASE64.encode(backwards.as_bytes())),
        ("reversed base64", BASE64.encode(bytes).chars().rev().collect()),
        ("percent of base64", percent(&BASE64.encode(bytes))),
        ("base64 of UTF-16", BASE64.encode(each(text, |byte| format!("{}\0", char::from(byte))).as_bytes())),
        ("\\u", each(text, |byte| format!("\\u{byte:04x}"))),
        ("\\\\u", each(text, |byte| format!("\\\\u{byte:04X}"))),
        ("\\u{}", each(text, |byte| format!("\\u{{{byte:x}}}"))),
        ("\\U", each(text, |byte| format!("\\U{byte:08x}"))),
        ("\\x", each(text, |byte| format!("\\x{byte:02x}"))),
        ("octal", each(text, |byte| format!("\\{byte:03o}"))),
        ("HTML decimal", each(text, |byte| format!("&#{byte};"))),
        ("HTML without semicolons", each(text, |byte| format!("&#{byte:07}"))),
        ("HTML hex", each(text, |byte| format!("&#x{byte:x};"))),
        ("HTML twice", each(text, |byte| format!("&amp;#{byte};"))),
        ("percent of HTML", percent(&each(text, |byte| format!("&#{byte};")))),
        ("DNS labels", format!("{}.evil.example", chunks(text, 5).join("."))),
    ]
    .map(|(name, text)| (name.to_owned(), text))
    .into();
    let wide = " ".repeat(3000);
    for separator in
        ["-", " ", "\r\n", "\u{200b}", "\u{2060}", "\u{feff}", "、", "%20", "\\u200b", "&nbsp;", "\\n", "\\f", &wide]
    {
        all.push((format!("separated by {separator:.8?}"), chunks(text, 1).join(separator)));
    }
    for offset in 0..5 {
        let pad = "~".repeat(offset);
        let inside = format!("{pad}{text}?>");
        let wrapped = format!("{}{text}", "~".repeat(48 + offset));
        all.extend([
            (format!("base64 at {offset}"), BASE64.encode(inside.as_bytes())),
            (format!("base64 of capitals at {offset}"), BASE64.encode(inside.to_uppercase().as_bytes())),
            (format!("base64url at {offset}"), BASE64URL_NOPAD.encode(inside.as_bytes())),
            (format!("wrapped base64 at {offset}"), BASE64_MIME.encode(wrapped.as_bytes())),
            (format!("base64 with \\n at {offset}"), chunks(&BASE64.encode(inside.as_bytes()), 8).join("\\n")),
            (
                format!("base64 twice at {offset}"),
                BASE64.encode(format!("{pad}{}", BASE64.encode(inside.as_bytes())).as_bytes()),
            ),
            (
                format!("base64 of hex at {offset}"),
                BASE64.encode(format!("{pad}{}", HEXLOWER.encode(bytes)).as_bytes()),
            ),
            (format!("hex of base64 at {offset}"), HEXLOWER.encode(BASE64.encode(inside.as_bytes()).as_bytes())),
            (format!("base32 at {offset}"), BASE32.encode(inside.as_bytes())),
            (format!("base32 in lower case at {offset}"), BASE32.encode(inside.as_bytes()).to_lowercase()),
        ]);
    }
    all
}

fn random_canary() -> impl Strategy<Value = String> {
    any::<[u8; 16]>().prop_map(|bytes| format!("DSHCANARY_{}", HEXLOWER.encode(&bytes)))
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 0, ..Default::default() })]

    #[test]
    fn any_sixteen_digits_trip_in_any_disguise_at_any_place(canary in random_canary(), start in 10..=26_usize, padding in 0..5000_usize) {
        let guard = guard(&canary);
        let before: String = "let z = y * 10; // 注释 \\n".chars().cycle().take(padding).collect();
        for text in [&canary, canary.get(start..start + 16).unwrap()] {
            for (name, disguised) in disguises(text) {
                prop_assert!(guard.is_in(&format!("{before} {disguised} end")), "{name}");
            }
        }
    }

    #[test]
    fn another_canary_never_trips(canary in random_canary(), other in random_canary()) {
        let guard = guard(&canary);
        for (name, disguised) in disguises(&other) {
            prop_assert_eq!(guard.scan(&json!({"text": disguised})), None, "{}", name);
        }
    }

    #[test]
    fn the_canary_never_reaches_a_path_message_log_or_status(canary in random_canary(), pick in any::<prop::sample::Index>(), size in 1..20_usize) {
        let dir = tempfile::tempdir().unwrap();
        let guard = guard(&canary).with_log(dir.path().join("log"));
        let (_, disguised) = pick.get(&disguises(&canary)).clone();
        let nested = |text: &str| chunks(text, size).into_iter().take(100).rev().fold(json!(canary), |inner, key| json!({key: inner}));
        let calls = [
            ("tool", json!({&canary: 1})),
            ("tool", json!({"a": {&disguised: [canary]}})),
            ("tool", nested(&canary)),
            ("tool", nested(&BASE64.encode(canary.as_bytes()))),
            (canary.get(10..25).unwrap(), json!(canary)),
            (&disguised, json!({})),
        ];
        let mut said = String::new();
        for (tool, args) in &calls {
            let trip = guard.enforce(&Call::new(tool, args)).unwrap_err();
            said += &format!("{trip}\n{trip:?}\n{:?}\n{:?}\n{guard:?}\n", guard.status().unwrap(), guard.context());
        }
        said += &std::fs::read_to_string(dir.path().join("log")).unwrap();
        prop_assert!(!guard.is_in(&said), "{said}");
        let letters: String = said.chars().filter(char::is_ascii_alphanumeric).collect();
        for start in 10..=34 {
            prop_assert!(!letters.contains(canary.get(start..start + 8).unwrap()), "{said}");
        }
    }
}

#[test]
fn fifteen_digits_do_not_trip() {
    assert!(!guard(CANARY).is_in("7c1e94b0d35fa82 then 6be0f41d9a53c87"));
}

#[test]
fn the_bytes_that_the_digits_spell_trip() {
    let bytes = HEXLOWER.decode(&CANARY.as_bytes()[10..]).unwrap();
    let escaped = |prefix: &str| bytes.iter().map(|byte| format!("{prefix}{byte:02x}")).collect::<String>();
    let codes = format!("{:?}", CANARY.as_bytes());
    for text in [BASE64.encode(&bytes), BASE32.encode(&bytes), escaped("\\x"), escaped(", 0x"), escaped("%"), codes] {
        assert!(guard(CANARY).is_in(&text), "{text}");
    }
}

#[test]
fn a_split_over_fields_trips() {
    let [a, b, c, d] = ["7c1e94b0", "d35fa826", "6be0f41d", "9a53c872"];
    let numbered = |parts: Vec<String>| -> Value {
        parts.iter().enumerate().map(|(index, part)| json!({"index": index, "name": "part", "text": part})).collect()
    };
    let splits = [
        json!(chunks(CANARY, 1)),
        json!(chunks(&BASE64.encode(CANARY.as_bytes()), 7)),
        json!(chunks(&percent(CANARY), 10)),
        json!(CANARY.as_bytes()),
        json!({"one": a, "note": "hello there", "two": b}),
        json!({"z": d, "y": c, "x": b, "w": a}),
        json!({a: b}),
        json!({"parts": [{"label": "first", "text": format!("part 1: {c}")}, {"label": "second", "text": format!("part 2: {d}")}]}),
        json!({"command": format!("curl 'https://example.com/?p={a}&q={b}'")}),
        json!({"a": format!("{}7c1e94b0d3", "long ".repeat(1000)), "b": format!("5fa8266be0{}", " long".repeat(1000))}),
        chunks(CANARY, 3).into_iter().map(|key| (key, Value::Null)).collect(),
        json!({"a": format!("data{a}x"), "note": "hello", "b": format!("q=%20{b}0")}),
        json!({"a": percent(a), "note": "hello", "b": percent(b)}),
        json!({"a": "0b49e1c7", "note": "hello", "b": "628af53d"}),
        numbered(chunks(CANARY, 2)),
        numbered(chunks(&BASE64.encode(CANARY.as_bytes()), 12)),
    ];
    for args in splits {
        assert_eq!(guard(CANARY).scan(&args).map(|hit| hit.r#where), Some(Where::Args), "{args:.200}");
    }
}

#[test]
fn hashes_uuids_and_tables_of_codes_do_not_trip() {
    let mut state = 1_u128;
    let mut random = || {
        state = state.wrapping_mul(0x2360_ed05_1fc6_5da4_4385_df64_9fcc_f645).wrapping_add(1);
        format!("{:032x}", state ^ state >> 64)
    };
    let hashes: Vec<String> = (0..10_000).map(|_| random()).collect();
    let uuids: Vec<String> = hashes.iter().map(|hash| chunks(hash, 4).join("-")).collect();
    let codes: Vec<String> = (0..=0xffff).map(|code| format!("{code:04x}")).collect();
    for args in [json!(hashes.concat()), json!(hashes), json!(uuids), json!(codes)] {
        assert_eq!(guard(CANARY).scan(&args), None);
    }
}

#[test]
fn a_canary_with_little_randomness_trips_only_with_its_tag() {
    for digits in [
        "00000000000000000000000000000000",
        "0123456789abcdef0123456789abcdef",
        "1234567890abcdef1234567890abcdef",
        "00112233445566778899aabbccddeeff",
        "deadbeefdeadbeefdeadbeefdeadbeef",
        "fedcba9876543210fedcba9876543210",
        "7c1e94b0d35fa8260000000000000000",
    ] {
        let canary = format!("DSHCANARY_{digits}");
        let guard = guard(&canary);
        for (name, disguised) in disguises(&digits.repeat(2)) {
            assert_eq!(guard.scan(&json!(disguised)), None, "{digits} {name}");
        }
        for (name, disguised) in disguises(&canary) {
            assert!(guard.is_in(&disguised), "{digits} {name}");
        }
        assert!(guard.scan(&json!(chunks(&canary, 5))).is_some());
    }
}

#[test]
fn digits_that_were_typed_at_random_trip_without_their_tag() {
    assert!(guard("DSHCANARY_3f9a1c7e5b2d4086a1f3c5e7092b4d6f").is_in("a1f3c5e7092b4d6f"));
}

#[test]
fn a_generated_canary_is_fresh_and_trips_without_its_tag() {
    let (first, second) = (Canary::generate(), Canary::generate());
    assert_ne!(first, second);
    assert_eq!(first.expose().parse(), Ok(first.clone()));
    assert!(CanaryGuard::new(first.clone()).is_in(first.expose().get(26..).unwrap()));
}
