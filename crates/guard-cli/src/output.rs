//! Standard output, as text for a person or as JSON.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use guard_core::{Decision, printable, redact};
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Colour reaches only a terminal, and not one whose user has set `NO_COLOR`.
pub struct Output {
    json: bool,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json }
    }

    /// Prints `data` under `--json`, and otherwise what `text` writes.
    pub fn show(&self, data: &impl Serialize, text: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        if self.json {
            let mut out = BufWriter::new(io::stdout().lock());
            serde_json::to_writer_pretty(&mut out, data)?;
            writeln!(out)?;
            return out.flush();
        }
        let mut styled = Vec::new();
        text(&mut styled)?;
        AutoStream::auto(io::stdout().lock()).write_all(&styled)
    }
}

pub fn style_of(decision: Decision) -> Style {
    match decision {
        Decision::Allow => GOOD,
        Decision::Pass => BOLD,
        Decision::Review => CAUTION,
        Decision::Deny => BAD,
    }
}

/// A path that cannot move the cursor.
pub fn shown(path: &Path) -> String {
    printable(&path.to_string_lossy()).into_owned()
}

/// Text from a user or an agent, without credentials and unable to move the cursor.
pub fn safe(text: &str) -> String {
    printable(&redact(text)).into_owned()
}
