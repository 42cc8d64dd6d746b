//! The review as one HTML file that loads nothing else.

use std::collections::VecDeque;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

use automode::Record;
use guard_core::open_private;
use serde_json::{Value, json};

use super::entry::{Outcome, call_text, shown};
use super::summary::Summary;

const MAX_ROWS: usize = 5000;

/// The newest decisions, for the page's table.
#[derive(Default)]
pub struct Page {
    newest: VecDeque<(Record, Outcome)>,
}

impl Page {
    pub fn add(&mut self, record: Record, outcome: Outcome) {
        self.newest.truncate(MAX_ROWS - 1);
        self.newest.push_front((record, outcome));
    }

    pub fn write(&self, path: &Path, summary: &Summary, yaml: &str) -> io::Result<()> {
        let rows: Vec<_> = self.newest.iter().map(|(record, outcome)| row(record, *outcome)).collect();
        let data = json!({ "span": summary.span(), "figures": summary.figures(), "summary": summary, "yaml": yaml, "rows": rows });
        // With no `<` in it, the data cannot end its element or open a comment.
        let data = data.to_string().replace('<', "\\u003c");
        let (markup, script) = (include_str!("page.html"), include_str!("page.js"));
        let page = format!(
            "{markup}<script type=\"application/json\" id=\"data\">{data}</script>\n\
             <script type=\"module\">\n{script}</script>\n</body>\n</html>\n"
        );
        open_private(path, OpenOptions::new().write(true).truncate(true))?.write_all(page.as_bytes())
    }
}

fn row(record: &Record, outcome: Outcome) -> Value {
    json!({
        "at": shown(&record.at),
        "outcome": outcome,
        "tier": shown(&record.tier),
        "rule": shown(&record.rule),
        "tool": shown(&record.tool),
        "call": call_text(record),
        "detail": shown(&record.detail),
    })
}
