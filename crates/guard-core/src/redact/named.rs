//! Secrets that are known by what stands before them: a name, a flag, a header or a URL's user.

use std::ops::Range;

use super::{is_shell_syntax, run, tail};

/// How the names of secrets end, in any case and with `-` read as `_`.
#[rustfmt::skip]
const SECRET_ENDINGS: &[&str] = &[
    "password", "passwd", "passphrase", "_pass", "_pwd", "secret", "token", "apikey", "api_key", "accesskey",
    "access_key", "secretkey", "secret_key", "privatekey", "private_key", "accountkey", "key_base", "credential",
    "credentials", "_auth", "authorization", "cookie", "_signature",
];

/// Flags that start like this are switches, so the next word is not their value.
const SWITCHES: &[&str] = &["--no-", "--ask-", "--show-", "--use-", "--with-", "--skip-", "--prompt-"];

const NOT_SECRETS: &[&str] = &["true", "false", "null", "none", "nil", "undefined", "str", "string", "include"];

const AUTH_SCHEMES: &[&str] = &["bearer", "basic", "token", "digest", "negotiate", "apikey", "bot"];

/// Whether a variable, flag, header or key with this name holds a secret, like `DB_PASSWORD` or `apiKey`.
pub fn is_secret_name(name: &str) -> bool {
    names_secret(name.as_bytes())
}

fn names_secret(name: &[u8]) -> bool {
    let fold = |byte: &u8| if *byte == b'-' { b'_' } else { byte.to_ascii_lowercase() };
    let ends_with = |ending: &&str| {
        name.len() >= ending.len() && name.iter().rev().map(fold).zip(ending.bytes().rev()).all(|(a, b)| a == b)
    };
    SECRET_ENDINGS.iter().any(ends_with) || name.ends_with(b"_KEY") || name == b"PASS" || name == b"SSHPASS"
}

fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

/// Where a program takes a password under a short flag.
#[derive(Clone, Copy)]
enum PasswordFlag {
    /// `mysql -pSECRET`
    Attached,
    /// `sshpass -p SECRET`
    Before(&'static [u8]),
    /// `curl -u user:SECRET`
    UserPair,
}

fn password_flag(program: &[u8]) -> Option<PasswordFlag> {
    match program {
        b"mysql" | b"mysqldump" | b"mysqladmin" | b"mariadb" => Some(PasswordFlag::Attached),
        b"sshpass" | b"login" | b"mongosh" => Some(PasswordFlag::Before(b"-p")),
        b"redis-cli" => Some(PasswordFlag::Before(b"-a")),
        b"curl" => Some(PasswordFlag::UserPair),
        _ => None,
    }
}

pub(super) fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    let mut scanner = Scanner { text, counted: 0, in_single: false, in_double: false };
    let mut flag = None;
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let word = run(text, at, is_name_byte);
        let end = at + word.len().max(1);
        let secret = match (word, flag) {
            ([], _) if tail(text, at).starts_with(b"://") => scanner.url_password(at + 3),
            ([], _) => {
                let is_continued = at.checked_sub(1).and_then(|before| text.get(before)) == Some(&b'\\');
                flag = flag.filter(|_| is_continued || !matches!(byte, b'\n' | b';' | b'|'));
                None
            }
            ([b'-', b'p', ..], Some(PasswordFlag::Attached)) => scanner.value(at + 2),
            (_, Some(PasswordFlag::Before(name))) if word.starts_with(name) => {
                flag = None;
                scanner.value(scanner.skip_blanks(at + name.len()))
            }
            (b"-u" | b"--user", Some(PasswordFlag::UserPair)) => scanner.after_user(end + 1),
            _ => {
                flag = password_flag(word).or(flag);
                scanner.after_name(word, end)
            }
        };
        at = secret.as_ref().map_or(end, |secret| secret.end.max(end));
        found.extend(secret);
    }
}

struct Scanner<'a> {
    text: &'a [u8],
    /// How far the quotes have been counted.
    counted: usize,
    in_single: bool,
    in_double: bool,
}

impl Scanner<'_> {
    /// Whether an odd number of `quote`s stands before `position` on its line. Positions must not go back.
    fn is_inside(&mut self, quote: u8, position: usize) -> bool {
        for byte in self.text.get(self.counted..position).unwrap_or_default() {
            match byte {
                b'\n' => (self.in_single, self.in_double) = (false, false),
                b'\'' => self.in_single ^= true,
                b'"' => self.in_double ^= true,
                _ => {}
            }
        }
        self.counted = self.counted.max(position);
        if quote == b'"' { self.in_double } else { self.in_single }
    }

    fn skip_blanks(&self, start: usize) -> usize {
        start + run(self.text, start, |byte| matches!(byte, b' ' | b'\t')).len()
    }

    fn bytes(&self, range: &Range<usize>) -> &[u8] {
        self.text.get(range.clone()).unwrap_or_default()
    }

    /// The secret that `name`, which ends at `end`, announces.
    fn after_name(&mut self, name: &[u8], end: usize) -> Option<Range<usize>> {
        let is_bearer = name.eq_ignore_ascii_case(b"bearer");
        if !matches!(self.text.get(end)?, b'=' | b':' | b' ' | b'\t' | b'"' | b'\'' | b'\\')
            || !(is_bearer || names_secret(name))
        {
            return None;
        }
        let closed = end + run(self.text, end, |byte| matches!(byte, b'"' | b'\'' | b'\\' | b']')).len();
        let separator_at = self.skip_blanks(closed);
        let separator = match tail(self.text, separator_at) {
            [b'=', b'=', ..] | [b':', b':', ..] => return None,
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

    fn is_quote(&self, at: usize) -> bool {
        matches!(tail(self.text, at), [b'"' | b'\'', ..] | [b'\\', b'"', ..])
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

    fn after_user(&mut self, start: usize) -> Option<Range<usize>> {
        let secret = self.value(self.skip_blanks(start))?;
        let password = secret.start + self.bytes(&secret).iter().position(|&byte| byte == b':')? + 1;
        (password < secret.end && !matches!(self.text.get(password)?, b'$' | b'[')).then_some(password..secret.end)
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

    /// A literal value, quoted or not.
    fn value(&mut self, start: usize) -> Option<Range<usize>> {
        let quote: &[u8] = match tail(self.text, start) {
            [b'"', ..] => b"\"",
            [b'\'', ..] => b"'",
            [b'\\', b'"', ..] => b"\\\"",
            _ => return self.word(start),
        };
        let inside = start + quote.len();
        let mut end = inside;
        while !tail(self.text, end).starts_with(quote) {
            end += match tail(self.text, end) {
                [] | [b'\n' | b'`', ..] | [b'$' | b'<' | b'>', b'(', ..] | [b'$', b'{', ..] => {
                    return self.word(inside);
                }
                [b'\\', b'"' | b'\\', ..] if quote == b"\"" => 2,
                _ => 1,
            };
        }
        // In `X="token="a rm "b"` the quote after the name closes a string, and what follows it runs.
        let closes = self.is_inside(*quote.last()?, start);
        let value = self.bytes(&(inside..end));
        if closes && value.iter().copied().any(is_shell_syntax) {
            return self.word(inside);
        }
        let is_variable = matches!(value, [b'$', next, ..] if quote != b"'" || next.is_ascii_uppercase());
        (!is_variable && could_be_secret(value)).then_some(inside..end)
    }

    /// A literal value up to the first byte that a shell would act on, or the first that is in another script.
    fn word(&self, start: usize) -> Option<Range<usize>> {
        let ends = |byte: u8| is_shell_syntax(byte) || matches!(byte, b'"' | b'\'' | b'$' | b'\\' | 0xe0..);
        // Refusing on a short probe keeps `token=/token=/…` linear.
        let rest = tail(self.text, start);
        let probe = run(rest.get(..64).unwrap_or(rest), 0, |byte| !ends(byte));
        if !could_be_secret(probe) || matches!(probe, [b'[' | b'{', ..]) {
            return None;
        }
        let word = run(rest, 0, |byte| !ends(byte));
        if word.len() < 64 && rest.get(word.len()) == Some(&b'(') {
            return None;
        }
        let length = word.iter().rposition(|byte| !matches!(byte, b',' | b'}' | b']'))? + 1;
        could_be_secret(word.get(..length)?).then_some(start..start + length)
    }
}

/// Paths and keywords say what a command does, and are no secrets. Base64 may start with a slash too.
fn could_be_secret(value: &[u8]) -> bool {
    let is_base64 = || {
        value.len() >= 32
            && value.iter().all(|&byte| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'='))
            && value.iter().filter(|byte| byte.is_ascii_uppercase()).count() >= 6
    };
    match value {
        [] | [b'~', b'/', ..] | [b'.', b'/', ..] | [b'.', b'.', b'/', ..] => false,
        [b'/', ..] => is_base64(),
        _ => !is_one_of(value, NOT_SECRETS),
    }
}
