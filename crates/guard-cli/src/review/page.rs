//! The review as one HTML file that loads nothing else.

use std::collections::VecDeque;
use std::fs::OpenOptions;
use std::io::{self, Write};
use std::path::Path;

use automode::Record;
use guard_core::{open_private, printable};
use serde_json::{Value, json};

use super::entry::{Outcome, call_text, shown};
use super::summary::Summary;

const MAX_ROWS: usize = 5000;

/// The newest decisions, for the page's table. The many allowed calls do not push out the few that were stopped.
#[derive(Default)]
pub struct Page {
    allowed: VecDeque<(u64, Record, Outcome)>,
    stopped: VecDeque<(u64, Record, Outcome)>,
    seen: u64,
}

impl Page {
    pub fn add(&mut self, record: Record, outcome: Outcome) {
        let newest = if outcome == Outcome::Allowed { &mut self.allowed } else { &mut self.stopped };
        newest.truncate(MAX_ROWS - 1);
        newest.push_front((self.seen, record, outcome));
        self.seen += 1;
    }

    pub fn write(&self, path: &Path, summary: &Summary, yaml: &str) -> io::Result<()> {
        let mut newest: Vec<_> = self.allowed.iter().chain(&self.stopped).collect();
        newest.sort_by_key(|(position, ..)| std::cmp::Reverse(position));
        let rows: Vec<_> = newest.into_iter().map(|(_, record, outcome)| row(record, *outcome)).collect();
        let (span, figures) = (summary.span(), summary.figures());
        let data = json!({ "span": span, "figures": figures, "summary": summary, "yaml": yaml, "rows": rows });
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
        "call": call_text(record).split('\n').map(printable).collect::<Vec<_>>().join("\n"),
        "detail": shown(&record.detail),
    })
}
