//! Text files and streams of lines, read within limits.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result};
use host_adapter::MAX_JSON_BYTES;

/// The most that a config or settings file may hold.
const MAX_TEXT_BYTES: u64 = 4 << 20;

/// The text of a small file, less its BOM.
pub fn read_text(path: &Path) -> io::Result<String> {
    let mut text = String::new();
    let mut file = File::open(path)?.take(MAX_TEXT_BYTES + 1);
    file.read_to_string(&mut text)?;
    if file.limit() == 0 {
        return Err(io::Error::other(format!("it is larger than the limit of {} MB", MAX_TEXT_BYTES >> 20)));
    }
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}

/// The lines of a file that are not blank, one in memory at a time.
pub struct Lines {
    reader: BufReader<Box<dyn Read>>,
    line: Vec<u8>,
    number: usize,
}

impl Lines {
    /// Opens `path`, or stdin for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        let source: Box<dyn Read> = match path.to_str() {
            Some("-") => Box::new(io::stdin()),
            _ => Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?),
        };
        Ok(Self { reader: BufReader::with_capacity(64 << 10, source), line: Vec::new(), number: 0 })
    }

    /// Whether the next line may have to be waited for.
    pub fn is_drained(&self) -> bool {
        !self.reader.buffer().trim_ascii_start().contains(&b'\n')
    }

    /// The next line and its number. One that is too long is cut just past the limit, where `read_json` refuses it.
    pub fn next(&mut self) -> io::Result<Option<(usize, &[u8])>> {
        loop {
            self.line.clear();
            self.number += 1;
            if self.reader.by_ref().take(MAX_JSON_BYTES as u64 + 1).read_until(b'\n', &mut self.line)? == 0 {
                return Ok(None);
            }
            if self.line.len() > MAX_JSON_BYTES {
                if !self.line.ends_with(b"\n") {
                    self.reader.skip_until(b'\n')?;
                }
                return Ok(Some((self.number, &self.line)));
            }
            if !self.line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&self.line).trim_ascii().is_empty() {
                return Ok(Some((self.number, self.line.trim_ascii_end())));
            }
        }
    }
}
