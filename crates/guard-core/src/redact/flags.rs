//! Secrets that are known by the program that takes them: under a short flag, or from `echo` through a pipe.

use std::ops::Range;

use super::scanner::Scanner;
use super::tail;

/// How a password follows its flag.
#[derive(Clone, Copy)]
enum Form {
    /// `mysql -pSECRET`
    Attached,
    /// `sshpass -p SECRET`. The flag counts once, since a later one belongs to another program.
    Next,
    /// `curl -u user:SECRET`, with this byte after the user.
    Paired(u8),
}

fn password_flags(program: &[u8]) -> &'static [(&'static str, Form)] {
    match program {
        b"mysql" | b"mysqldump" | b"mysqladmin" | b"mariadb" | b"7z" | b"7za" | b"rar" | b"unrar" => {
            &[("-p", Form::Attached)]
        }
        b"sshpass" | b"login" | b"mongo" | b"mongosh" | b"mongodump" | b"mongorestore" | b"twine" => {
            &[("-p", Form::Next)]
        }
        b"zip" | b"unzip" | b"sqlcmd" | b"bcp" | b"mosquitto_pub" | b"mosquitto_sub" => &[("-P", Form::Next)],
        b"ldapsearch" | b"ldapadd" | b"ldapmodify" | b"ldapdelete" => &[("-w", Form::Next)],
        b"redis-cli" => &[("-a", Form::Next)],
        b"enc" => &[("-k", Form::Next), ("-K", Form::Next)],
        // `gh secret set NAME`
        b"secret" => &[("--body", Form::Next), ("-b", Form::Next)],
        b"curl" => &[
            ("--user", Form::Paired(b':')),
            ("--proxy-user", Form::Paired(b':')),
            ("-u", Form::Paired(b':')),
            ("--cookie", Form::Paired(b'=')),
            ("-b", Form::Paired(b'=')),
        ],
        b"http" | b"https" => &[("--auth", Form::Paired(b':')), ("-a", Form::Paired(b':'))],
        b"smbclient" => &[("-U", Form::Paired(b'%'))],
        _ => &[],
    }
}

/// What is known of the command that is being read.
#[derive(Default)]
pub(super) struct Flags {
    of_program: &'static [(&'static str, Form)],
    /// The only argument of the `echo` that feeds it.
    piped: Option<Range<usize>>,
}

impl Flags {
    /// Takes a byte that is in no word.
    pub(super) fn separator(&mut self, text: &[u8], at: usize) {
        match text.get(..=at) {
            Some([.., b'\\', b'\n']) => {}
            Some([.., b'\n' | b';'] | [.., b'&', b'&']) => *self = Self::default(),
            Some([.., b'|']) => self.of_program = &[],
            _ => {}
        }
    }

    /// Takes a word, and gives the secret that it announces. One that stands before the word goes into `found`.
    pub(super) fn word(
        &mut self,
        scanner: &mut Scanner<'_>,
        word: Range<usize>,
        found: &mut Vec<Range<usize>>,
    ) -> Option<Range<usize>> {
        let text = scanner.text;
        let rest = tail(text, word.end);
        match text.get(word.clone())? {
            b"echo" => self.piped = echoed(scanner, word.end),
            b"sudo" if rest.starts_with(b" -S") => found.extend(self.piped.take()),
            b"chpasswd" | b"--password-stdin" | b"--with-token" => found.extend(self.piped.take()),
            name @ [b'-', ..] => {
                let is_it =
                    |flag: &str| name == flag.as_bytes() || flag.len() == 2 && name.starts_with(flag.as_bytes());
                let (flag, form) = self.of_program.iter().find(|(flag, _)| is_it(flag))?;
                return self.after_flag(scanner, word.start + flag.len(), *form);
            }
            name if rest.starts_with(b" ") => match password_flags(name) {
                [] => {}
                flags => self.of_program = flags,
            },
            _ => {}
        }
        None
    }

    fn after_flag(&mut self, scanner: &mut Scanner<'_>, end: usize, form: Form) -> Option<Range<usize>> {
        let next = scanner.skip_blanks(end + usize::from(scanner.text.get(end) == Some(&b'=')));
        match form {
            Form::Attached => scanner.value(end),
            Form::Next => {
                self.of_program = &[];
                scanner.value(next)
            }
            Form::Paired(divider) => {
                let pair = scanner.value(next)?;
                let start = pair.start + scanner.bytes(&pair).iter().position(|&byte| byte == divider)? + 1;
                (start < pair.end && !matches!(scanner.text.get(start)?, b'$' | b'[')).then_some(start..pair.end)
            }
        }
    }
}

/// The argument of the `echo` that ends at `end`, if it is one short word and a pipe follows.
fn echoed(scanner: &Scanner<'_>, end: usize) -> Option<Range<usize>> {
    // Most are not, and a short window keeps a run of them linear.
    let window = Scanner::new(scanner.text.get(..end + 256).unwrap_or(scanner.text));
    let mut start = window.skip_blanks(end);
    if tail(window.text, start).starts_with(b"-n ") {
        start = window.skip_blanks(start + 2);
    }
    let quote = usize::from(matches!(window.text.get(start)?, b'"' | b'\''));
    let word = window.word(start + quote)?;
    (window.text.get(window.skip_blanks(word.end + quote)) == Some(&b'|')).then_some(word)
}
