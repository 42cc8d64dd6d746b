use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Where;

/// Far more than an incident takes. The rest of a longer line is never held in memory.
const MAX_LINE: u64 = 64 << 10;

/// One line of the incident log.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Incident {
    pub(crate) ts: String,
    pub(crate) tool: String,
    pub(crate) r#where: Where,
}

/// How many valid incidents the log at `path` holds, and the last of them. Anything may have written to the file.
pub(crate) fn tally(path: &Path) -> io::Result<(u64, Option<Incident>)> {
    match path.metadata() {
        Ok(metadata) if metadata.is_file() => {}
        // Opening a pipe would block.
        Ok(_) => return Err(io::Error::other("it is not a regular file")),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok((0, None)),
        Err(error) => return Err(error),
    }
    let (mut count, mut last) = (0, None);
    let (mut reader, mut line) = (BufReader::new(File::open(path)?), Vec::new());
    while reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? > 0 {
        if !line.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
        let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if let Ok(incident) = serde_json::from_slice::<Incident>(json)
            && incident.ts.parse::<jiff::Timestamp>().is_ok()
        {
            count += 1;
            last = Some(incident);
        }
        line.clear();
    }
    Ok((count, last))
}
