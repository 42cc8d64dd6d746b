//! Secrets that are known by how they look.

use std::ops::Range;

use super::pairs::Pairs;
use super::{run, tail};

const CANARY_TAG: &[u8] = b"DSHCANARY_";

/// Messages quote a canary's first two digits on purpose.
const CANARY_PUBLIC_DIGITS: usize = 2;

/// How tokens start, and the fewest characters that follow.
#[rustfmt::skip]
const TOKENS: &[(&str, usize)] = &[
    ("AKIA", 16), ("ASIA", 16), ("LTAI", 12), ("AKID", 28), ("AIza", 30), ("ya29.", 20), ("GOCSPX-", 20),
    ("ghp_", 20), ("gho_", 20), ("ghu_", 20), ("ghs_", 20), ("ghr_", 20), ("github_pat_", 20), ("glpat-", 16),
    ("glrt-", 16), ("sk-", 16), ("sk_live_", 12), ("sk_test_", 12), ("rk_live_", 12), ("whsec_", 20), ("gsk_", 30),
    ("xai-", 30), ("hf_", 30), ("npm_", 30), ("pypi-", 40), ("dckr_pat_", 20), ("dop_v1_", 30), ("shpat_", 30),
    ("xoxa-", 10), ("xoxb-", 10), ("xoxp-", 10), ("xoxr-", 10), ("xoxs-", 10), ("xapp-", 10), ("SG.", 40),
    ("hvs.", 20), ("AGE-SECRET-KEY-", 40), ("eyJ", 30),
];

/// Where the rest of a URL's path is itself the credential.
#[rustfmt::skip]
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/", "discord.com/api/webhooks/", "discordapp.com/api/webhooks/", "api.telegram.org/bot",
    "open.feishu.cn/open-apis/bot/v2/hook/", "open.larksuite.com/open-apis/bot/v2/hook/",
];

/// The first two bytes of each token.
static TOKEN_STARTS: Pairs = Pairs::of_starts(TOKENS);

/// How much of a candidate is read before it is accepted, which keeps `sk-sk-sk-…` linear.
const TOKEN_PROBE: usize = 48;

/// The shortest run that counts as a full line of a PEM body.
const PEM_LINE: usize = 32;

pub(super) fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let secret = match byte {
            b'_' => canary(text, at),
            b':' => webhook(text, at),
            b'P' => {
                at = private_key(text, at, found).unwrap_or(at);
                None
            }
            _ if TOKEN_STARTS.may_start(tail(text, at)) && starts_word(text, at) => token(text, at),
            _ => None,
        };
        at = secret.as_ref().map_or(at + 1, |secret| secret.end);
        found.extend(secret);
    }
}

/// Escapes such as `\n` and `%20` end in a letter or digit, yet they end a word.
fn starts_word(text: &[u8], at: usize) -> bool {
    match text.get(..at).unwrap_or_default() {
        [] | [.., b'\\', _] | [.., b'%', _, _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn canary(text: &[u8], underscore: usize) -> Option<Range<usize>> {
    let digits_at = underscore + 1;
    let start = digits_at.checked_sub(CANARY_TAG.len())?;
    text.get(start..digits_at).filter(|tag| tag.eq_ignore_ascii_case(CANARY_TAG))?;
    let digits = run(text, digits_at, |byte| byte.is_ascii_hexdigit()).len();
    (digits > CANARY_PUBLIC_DIGITS).then_some(start..digits_at + digits)
}

fn webhook(text: &[u8], colon: usize) -> Option<Range<usize>> {
    let url = tail(text, colon).strip_prefix(b"://")?;
    let prefix = WEBHOOKS.iter().find(|prefix| url.starts_with(prefix.as_bytes()))?;
    let start = colon + "://".len() + prefix.len();
    // Telegram's method follows its token.
    let divider = if prefix.ends_with('/') { b'/' } else { b':' };
    let path = run(text, start, |byte| byte.is_ascii_alphanumeric() || [b'_', b'-', divider].contains(&byte));
    (path.len() >= 20).then_some(start..start + path.len())
}

fn token(text: &[u8], start: usize) -> Option<Range<usize>> {
    let rest = tail(text, start);
    let (prefix, fewest) = TOKENS.iter().find(|(prefix, _)| rest.starts_with(prefix.as_bytes()))?;
    let dotted = prefix.ends_with('.') || *prefix == "eyJ";
    let belongs = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-') || (dotted && byte == b'.');
    let probe = run(rest.get(..prefix.len() + TOKEN_PROBE).unwrap_or(rest), prefix.len(), belongs);
    // Names such as `npm_config_update_notifier_enabled` are short lowercase words in a row.
    let is_random = probe.iter().any(u8::is_ascii_uppercase)
        || probe.split(|byte| !byte.is_ascii_alphanumeric()).any(|word| word.len() >= 16)
        || probe.iter().filter(|byte| byte.is_ascii_digit()).count() >= 8;
    (probe.len() >= *fewest && is_random).then(|| start..start + prefix.len() + run(rest, prefix.len(), belongs).len())
}

/// Hides the base64 lines after a private key's header, and nothing else that stands among them.
/// Returns the last position that it read.
fn private_key(text: &[u8], start: usize, found: &mut Vec<Range<usize>>) -> Option<usize> {
    let label = ["PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"]
        .into_iter()
        .find(|label| tail(text, start).starts_with(label.as_bytes()))?;
    let mut at = start + label.len();
    let mut body: Option<Range<usize>> = None;
    let mut strangers = 0;
    // Headers such as `DEK-Info` come before the body; anything longer is not a key.
    while at < text.len() && strangers < 160 && !tail(text, at).starts_with(b"-----") {
        let line = run(text, at, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='));
        let is_encoded = line.iter().any(|&byte| byte.is_ascii_uppercase() || byte == b'=');
        if is_encoded && (line.len() >= PEM_LINE || (body.is_some() && line.len().is_multiple_of(4))) {
            body = Some(body.map_or(at, |body| body.start)..at + line.len());
            at += line.len();
            strangers = 0;
            continue;
        }
        at += match tail(text, at) {
            [b'\\', b'n' | b'r', ..] => 2,
            [b'\n' | b'\r' | b' ' | b'\t', ..] => 1,
            _ if line.len() >= PEM_LINE => {
                strangers = usize::MAX;
                0
            }
            _ => {
                found.extend(body.take());
                strangers += line.len().max(1);
                line.len().max(1)
            }
        };
    }
    let is_key = body.is_some();
    found.extend(body);
    is_key.then_some(at - 1)
}
