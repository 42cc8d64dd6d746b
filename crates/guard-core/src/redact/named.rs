//! Secrets that are known by what stands before them: a name, a header or a URL's user.

use std::ops::Range;

use super::flags::Flags;
use super::pairs::Pairs;
use super::scanner::{Scanner, is_name_byte, is_one_of};
use super::{is_shell_syntax, run, tail};

/// How the names of secrets end, in any case and with `-` read as `_`.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "apikey", "api_key", "accesskey",
    "access_key", "secretkey", "secret_key", "privatekey", "private_key", "accountkey", "key_base", "credential",
    "credentials", "_auth", "authorization", "cookie", "_signature", "_pw", "storepass", "keypass",
];

/// What may follow a secret's name in a variable, as in `API_TOKEN_PROD`. So may a number.
const VARIANTS: &[&str] = &["PROD", "PRODUCTION", "STAGING", "DEV", "TEST", "LIVE", "OLD", "NEW"];

/// Flags that start like this are switches, so the next word is not their value.
const SWITCHES: &[&str] = &["--no-", "--ask-", "--show-", "--use-", "--with-", "--skip-", "--prompt-"];

const AUTH_SCHEMES: &[&str] = &["bearer", "basic", "token", "digest", "negotiate", "apikey", "bot"];

/// Whether a variable, flag, header or key with this name holds a secret, like `DB_PASSWORD` or `apiKey`.
pub fn is_secret_name(name: &str) -> bool {
    names_secret(name.as_bytes())
}

/// `name` without a suffix such as `_PROD` or `_2`.
fn without_variant(name: &[u8]) -> &[u8] {
    if name.last().is_some_and(u8::is_ascii_lowercase) || name.starts_with(b"GIT_CONFIG_KEY_") {
        return name;
    }
    let mut parts = name.rsplitn(2, |&byte| byte == b'_');
    match (parts.next(), parts.next()) {
        (Some(last), Some(stem)) if last.iter().all(u8::is_ascii_digit) || is_one_of(last, VARIANTS) => stem,
        _ => name,
    }
}

fn names_secret(name: &[u8]) -> bool {
    static ENDS: Pairs = Pairs::of_ends(SECRET_ENDINGS);
    let name = without_variant(name);
    let fold = |byte: &u8| if *byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    let ends_with = |ending: &&str| {
        name.len() >= ending.len() && name.iter().rev().map(fold).zip(ending.bytes().rev()).all(|(a, b)| a == b)
    };
    (ENDS.may_end(name) && SECRET_ENDINGS.iter().any(ends_with))
        || matches!(name, [.., b'_', b'K', b'E', b'Y'] | [.., b'_', b'P', b'A', b'T'] | b"PASS" | b"SSHPASS" | b"Pwd")
}

pub(super) fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    let (mut scanner, mut flags) = (Scanner::new(text), Flags::default());
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let word = run(text, at, is_name_byte);
        let end = at + word.len().max(1);
        let secret = match (word, byte) {
            ([], b':') if tail(text, at).starts_with(b"://") => scanner.url_password(at + 3),
            ([], 0xe4 | 0xe5) => scanner.after_chinese_name(at),
            ([], _) => {
                flags.separator(text, at);
                None
            }
            _ => flags.word(&mut scanner, at..end, found).or_else(|| scanner.after_name(word, end)),
        };
        at = secret.as_ref().map_or(end, |secret| secret.end.max(end));
        found.extend(secret);
    }
}

impl Scanner<'_> {
    /// The secret that `name`, which ends at `end`, announces.
    fn after_name(&mut self, name: &[u8], end: usize) -> Option<Range<usize>> {
        if let Some(secret) = self.in_context(name, end) {
            return Some(secret);
        }
        let is_bearer = name.eq_ignore_ascii_case(b"bearer") || name == b"--oauth2-bearer";
        if !matches!(self.text.get(end)?, b'=' | b':' | b' ' | b'\t' | b'"' | b'\'' | b'\\')
            || !(is_bearer || names_secret(name))
        {
            return None;
        }
        let closed = end + run(self.text, end, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b']')).len();
        let separator_at = self.skip_blanks(closed);
        let separator = match tail(self.text, separator_at) {
            [b'=', b'=', ..] | [b':', b':', ..] => return None,
            // Tests print `PASS: it works`.
            [b':', b' ', ..] if name == b"PASS" => return None,
            // `TOKEN= reboot` runs `reboot`.
            [b'=', b' ' | b'\t', ..] if separator_at == end => return None,
            [b':', b'=', ..] | [b'=', b'>', ..] | [b'i', b's', b' ', ..] => 2,
            [b'=' | b':', ..] => 1,
            _ if separator_at > closed && closed == end => 0,
            _ => return None,
        };
        let start = self.skip_blanks(separator_at + separator);
        let is_assigned = matches!(self.text.get(separator_at), Some(b'=' | b':'));
        if is_assigned && is_one_of(name, &["authorization", "proxy-authorization"]) {
            return self.after_scheme(start);
        }
        if is_assigned && is_one_of(name, &["cookie", "set-cookie"]) && !self.is_quote(start) {
            return self.cookies(start);
        }
        let is_flag = name.starts_with(b"-") && !SWITCHES.iter().any(|switch| name.starts_with(switch.as_bytes()));
        let is_explicit = start == end + 1 || self.is_quote(start) || name.contains(&b'-');
        let is_password = name.windows(4).any(|part| part.eq_ignore_ascii_case(b"pass"));
        if !is_assigned && self.text.get(start) == Some(&b'-') {
            return None;
        }
        let secret = if is_assigned || is_flag { self.value(start)? } else { self.word(start)? };
        let value = self.bytes(&secret);
        let has_digit = value.iter().any(u8::is_ascii_digit);
        // Code and prose also say `token = next` and `the token expired`.
        let is_secret = match (is_assigned, separator) {
            (true, _) => is_explicit || is_password || has_digit || (value.len() >= 16 && !value.contains(&b'.')),
            (false, 0) => is_flag || (has_digit && value.len() >= if is_bearer || is_password { 6 } else { 16 }),
            (false, _) => has_digit,
        };
        is_secret.then_some(secret)
    }

    fn after_scheme(&mut self, start: usize) -> Option<Range<usize>> {
        let start = start + run(self.text, start, |byte| matches!(byte, b'"' | b'\'' | b'\\')).len();
        let scheme = run(self.text, start, is_name_byte);
        self.word(if is_one_of(scheme, AUTH_SCHEMES) { self.skip_blanks(start + scheme.len()) } else { start })
    }

    /// `a=1; b=2`, as far as each part is an assignment that nothing follows.
    fn cookies(&mut self, start: usize) -> Option<Range<usize>> {
        let mut secret = self.word(start)?;
        while tail(self.text, secret.end).starts_with(b"; ") {
            let name = run(self.text, secret.end + 2, is_name_byte);
            match self.word(secret.end + 2).filter(|_| self.text.get(secret.end + 2 + name.len()) == Some(&b'=')) {
                Some(next) => secret.end = next.end,
                None => break,
            }
        }
        Some(secret)
    }

    fn url_password(&mut self, start: usize) -> Option<Range<usize>> {
        let is_quoted = self.is_inside(b'\'', start) || self.is_inside(b'"', start);
        let authority = run(self.text, start, |byte| {
            !matches!(byte, b'/' | b'"' | b'\'' | b'\\') && (!is_shell_syntax(byte) || (is_quoted && byte == b'&'))
        });
        let user = authority.get(..authority.iter().rposition(|&byte| byte == b'@')?)?;
        let password = match user.iter().position(|&byte| byte == b':') {
            Some(colon) => colon + 1,
            None if user.len() >= 20 => 0,
            None => return None,
        };
        (!matches!(user.get(password)?, b'$' | b'[')).then_some(start + password..start + user.len())
    }

    /// `密码是 hunter2`, in a user's message.
    fn after_chinese_name(&mut self, at: usize) -> Option<Range<usize>> {
        let past = |at, words: &[&str]| {
            words.iter().find(|word| tail(self.text, at).starts_with(word.as_bytes())).map(|word| at + word.len())
        };
        let end = self.skip_blanks(past(at, &["密码", "密钥", "口令", "令牌"])?);
        let linked = past(end, &["是", "为", "改成", "改为"]).unwrap_or(end);
        let start = self.skip_blanks(past(linked, &["：", ":", "="]).unwrap_or(linked));
        let secret = self.value(start)?;
        let value = self.bytes(&secret);
        (value.len() >= 6 && (start > end || value.iter().any(u8::is_ascii_digit))).then_some(secret)
    }

    /// The secret after a word that announces one only in its own syntax: that of SQL, XML or a URL's query.
    fn in_context(&mut self, name: &[u8], end: usize) -> Option<Range<usize>> {
        let before = self.text.get(..end - name.len())?;
        match (before.last(), tail(self.text, end)) {
            (Some(b'<'), [b'>', ..]) if names_secret(name) => self.word(end + 1),
            (Some(b'?' | b'&'), [b'=', ..]) if is_one_of(name, &["key", "sig", "sign", "code", "auth"]) => {
                self.word(end + 1).filter(|secret| secret.len() >= 20)
            }
            (Some(b' '), [b' ', b'\'', ..]) => {
                let follows =
                    |word: &[u8]| before.rchunks(word.len()).next().is_some_and(|last| last.eq_ignore_ascii_case(word));
                let is_sql = name.eq_ignore_ascii_case(b"password")
                    || name.eq_ignore_ascii_case(b"by") && follows(b"identified ");
                if is_sql { self.value(end + 1) } else { None }
            }
            _ => None,
        }
    }
}
