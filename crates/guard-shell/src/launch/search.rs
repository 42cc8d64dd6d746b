//! The paths that a `find` expression selects.

use std::rc::Rc;

use crate::expand::matches;
use crate::{Text, listed};

/// A longer expression is not evaluated, and may select anything.
const MAX_EXPRESSION: usize = 256;

/// A set of paths: those under some roots that pass a `find` expression.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// Where it starts, as written.
    pub roots: Rc<[Text]>,
    /// The directory that relative roots start from, if it is known.
    pub cwd: Option<Rc<str>>,
    /// Whether it follows symbolic links.
    pub follows_links: bool,
    /// Whether the paths are printed just as [`Entry::path`] has them, as `find` does and `ls` does not.
    pub(crate) is_exact: bool,
    expression: Rc<[Text]>,
    /// The position of the action that the paths reach. `None` for those that are printed.
    action: Option<usize>,
    /// Globs from the `grep`s that the paths are piped through, and whether each keeps or drops what it matches.
    filters: Vec<(String, bool)>,
}

/// A file that a [`Search`] comes across.
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    /// Its path as `find` would print it: the root as written, and the names below.
    pub path: &'a str,
    /// How far below the root it is.
    pub depth: usize,
    /// `f`, `d` or `l`, as `-type` takes them.
    pub kind: char,
    /// Whether it is an empty file or directory, if that is known.
    pub is_empty: Option<bool>,
}

/// How many of `values` belong to the primary `word`, or `None` if it is not known.
pub(super) fn takes_values(word: &str, values: &[Text]) -> Option<usize> {
    const NONE: &str = "( ) ! , -not -a -and -o -or -print -print0 -delete -prune -quit -ls -depth -empty -true -false -xdev -mount \
        -follow -readable -writable -executable -nouser -nogroup -daystart -noleaf -nowarn";
    const ONE: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -type -xtype -maxdepth -mindepth \
        -size -mtime -atime -ctime -mmin -amin -cmin -anewer -cnewer -user -group -uid -gid -perm -links -inum -samefile -lname \
        -ilname -fstype -used -printf -fprint -fprint0 -fls";
    match word {
        "-exec" | "-execdir" | "-ok" | "-okdir" => {
            let is_end = |at: usize, word: &Text| {
                word.value == ";"
                    || word.value == "+" && values.get(at.wrapping_sub(1)).is_some_and(|last| last.value == "{}")
            };
            Some(values.iter().enumerate().position(|(at, word)| is_end(at, word)).unwrap_or(values.len()) + 1)
        }
        "-fprintf" => Some(2),
        _ if listed(NONE, word) => Some(0),
        _ => (listed(ONE, word) || word.starts_with("-newer")).then_some(1),
    }
}

impl Search {
    pub(super) fn new(roots: &[Text], expression: &[Text], cwd: Option<Rc<str>>) -> Self {
        let roots = if roots.is_empty() { Rc::from([Text::from(".")]) } else { roots.into() };
        let expression = if expression.len() > MAX_EXPRESSION { Rc::from([]) } else { expression.into() };
        Self { roots, cwd, follows_links: false, is_exact: false, expression, action: None, filters: Vec::new() }
    }

    /// Everything under `root`, or only what has a name like `name`.
    pub fn under(root: Text, name: Option<&str>, cwd: Option<Rc<str>>) -> Self {
        let name = name.filter(|name| !name.is_empty()).unwrap_or("*");
        Self::new(&[root], &["-mindepth".into(), "1".into(), "-name".into(), name.into()], cwd)
    }

    /// Just `paths` themselves.
    pub fn among(paths: &[Text], cwd: Option<Rc<str>>) -> Self {
        Self::new(paths, &["-maxdepth".into(), "0".into()], cwd)
    }

    pub(super) fn reaching(&self, action: usize) -> Self {
        Self { action: Some(action).filter(|_| !self.expression.is_empty()), ..self.clone() }
    }

    /// The paths that match the regular expression `pattern`, or those that do not. Only a plain one narrows the set.
    pub(crate) fn filtered(&self, pattern: &Text, keeps: bool) -> Self {
        let mut search = self.clone();
        let glob = pattern.known().filter(|pattern| pattern.len() < 128 && self.filters.len() < 8).and_then(as_glob);
        search.filters.extend(glob.map(|glob| (glob, keeps)));
        search
    }

    fn number(&self, option: &str) -> Option<usize> {
        self.expression.iter().skip_while(|word| word.value != option).nth(1)?.value.parse().ok()
    }

    /// How far below its roots it looks.
    pub fn max_depth(&self) -> usize {
        self.number("-maxdepth").unwrap_or(usize::MAX)
    }

    /// Whether [`Entry::is_empty`] matters to it.
    pub fn asks_if_empty(&self) -> bool {
        self.expression.iter().any(|word| word.value == "-empty")
    }

    /// Whether it picks files by their names or their emptiness, and so cannot be a sweep of everything.
    pub fn is_narrow(&self) -> bool {
        ['f', 'd'].into_iter().all(|kind| {
            let root = self.roots.first().map_or(".", |root| root.value.trim_end_matches('/'));
            let depth = self.number("-mindepth").unwrap_or(1).max(1);
            !self.visit(Entry { path: &format!("{root}/\u{2}"), depth, kind, is_empty: Some(false) }).0
        })
    }

    /// Whether `entry` may be in the set, and whether the search may go on below it.
    pub fn visit(&self, entry: Entry<'_>) -> (bool, bool) {
        if entry.depth < self.number("-mindepth").unwrap_or(0) {
            return (false, true);
        }
        let mut run = Run { search: self, entry, at: 0, reached: false, prints: false, pruned: false };
        let result = run.list(Some(true));
        let is_whole = run.at >= self.expression.len();
        let is_selected = run.reached || self.action.is_none() && !run.prints && result != Some(false);
        let prunes =
            run.pruned && !self.expression.iter().any(|word| matches!(word.value.as_str(), "-depth" | "-delete"));
        let passes = self.filters.iter().all(|(glob, keeps)| matches(glob, entry.path) == *keeps);
        (
            entry.depth <= self.max_depth() && passes && (is_selected || !is_whole),
            entry.depth < self.max_depth() && !prunes,
        )
    }
}

/// The glob for the same lines as `pattern`, if that has only names, dots and a closing `$`.
fn as_glob(pattern: &str) -> Option<String> {
    let (body, end) = pattern.strip_suffix('$').map_or((pattern, "*"), |body| (body, ""));
    let parts: Vec<_> = body.split("\\.").map(|part| part.replace('.', "?")).collect();
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-/.".contains(letter);
    body.replace("\\.", "").chars().all(is_plain).then(|| format!("*{}{end}", parts.join(".")))
}

/// True, false, or not known.
type Truth = Option<bool>;

fn and(left: Truth, right: Truth) -> Truth {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

fn not(truth: Truth) -> Truth {
    truth.map(|truth| !truth)
}

/// One evaluation. Each step takes `live`: whether `find` gets that far for this entry.
struct Run<'a> {
    search: &'a Search,
    entry: Entry<'a>,
    at: usize,
    reached: bool,
    prints: bool,
    pruned: bool,
}

impl<'a> Run<'a> {
    fn peek(&self) -> Option<&'a str> {
        self.search.expression.get(self.at).map(|word| word.value.as_str())
    }

    fn list(&mut self, live: Truth) -> Truth {
        let mut result = Some(false);
        loop {
            let mut all = Some(true);
            while self.peek().is_some_and(|word| !matches!(word, "-o" | "-or" | ")" | ",")) {
                all = and(all, self.primary(and(live, and(not(result), all))));
            }
            result = not(and(not(result), not(all)));
            if !matches!(self.peek(), Some("-o" | "-or")) {
                return result;
            }
            self.at += 1;
        }
    }

    fn primary(&mut self, live: Truth) -> Truth {
        let (position, word) = (self.at, self.peek()?);
        let values = self.search.expression.get(position + 1..).unwrap_or_default();
        self.at += 1 + takes_values(word, values).unwrap_or(0);
        let is_print = matches!(word, "-print" | "-print0");
        self.prints |= is_print;
        self.reached |= live != Some(false) && self.search.action.map_or(is_print, |action| action == position);
        let value = values.first().and_then(Text::known).filter(|value| value.len() < 512);
        let name = self.entry.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let loosely = |text: &str| Some(matches(&value?.to_lowercase(), &text.to_lowercase()));
        match word {
            "!" | "-not" => not(self.primary(live)),
            "(" => {
                let result = self.list(live);
                self.at += usize::from(self.peek() == Some(")"));
                result
            }
            "-name" => Some(matches(value?, name)),
            "-iname" => loosely(name),
            "-path" | "-wholename" => Some(matches(value?, self.entry.path)),
            "-ipath" | "-iwholename" => loosely(self.entry.path),
            "-type" => Some(value?.contains(self.entry.kind)),
            "-empty" => self.entry.is_empty,
            "-prune" => {
                self.pruned |= live == Some(true);
                Some(true)
            }
            "-false" => Some(false),
            "-a" | "-and" | "-true" | "-print" | "-print0" | "-maxdepth" | "-mindepth" | "-depth" | "-xdev" => {
                Some(true)
            }
            _ => None,
        }
    }
}
