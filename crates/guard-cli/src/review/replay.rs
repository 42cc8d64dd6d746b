//! Which logged decisions another config would change.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use automode::{Automode, LoggedCall, Record};
use guard_core::printable;
use host_adapter::{Call, Decision, Place, Request, Session, Verdict};
use serde::{Serialize, Serializer};

use super::entry::{call_text, shown};
use crate::output::{BOLD, DIM, style_of};

/// How many different changes are listed. All are counted.
const MAX_CHANGES: usize = 1000;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
struct Change {
    /// The config in force now gives the new decision too: it, or the files, changed after the call.
    also_under_present_config: bool,
    from: Decision,
    to: Decision,
    rule: &'static str,
    tool: String,
    call: String,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    replayed: u64,
    /// Decisions whose call the log lacks, or holds only in part.
    not_replayable: u64,
    changed: u64,
    #[serde(serialize_with = "with_counts")]
    changes: BTreeMap<Change, u64>,
}

impl Replay {
    pub fn add(&mut self, record: &Record, present: &Automode, proposed: &Automode) {
        let whole = record.call.as_ref().filter(|call| !call.clipped);
        let Some((call, from)) = whole.and_then(|call| Some((call, call.decision?))) else {
            self.not_replayable += 1;
            return;
        };
        self.replayed += 1;
        let Verdict { decision: to, rule, .. } = judge(proposed, &record.tool, call);
        if to == from {
            return;
        }
        self.changed += 1;
        let also_under_present_config = judge(present, &record.tool, call).decision == to;
        let (tool, call) = (shown(&record.tool), printable(&call_text(record)).into_owned());
        let change = Change { also_under_present_config, from, to, rule, tool, call };
        if self.changes.len() < MAX_CHANGES || self.changes.contains_key(&change) {
            *self.changes.entry(change).or_default() += 1;
        }
    }

    pub fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { replayed, not_replayable, changed, changes } = self;
        writeln!(
            out,
            "\n{BOLD}Replay{BOLD:#}\n  {changed} of {replayed} decisions would change. Not replayable: {not_replayable}."
        )?;
        let mut is_explained = false;
        for (Change { also_under_present_config, from, to, rule, tool, call }, count) in changes {
            if *also_under_present_config && !std::mem::replace(&mut is_explained, true) {
                writeln!(out, "  These also differ under the present config, so it or the files have changed since:")?;
            }
            let (old, new) = (style_of(*from), style_of(*to));
            writeln!(
                out,
                "  {count:>6}  {old}{from:>6}{old:#} -> {new}{to:6}{new:#}  {tool}: {call}  {DIM}{rule}{DIM:#}"
            )?;
        }
        match changed - changes.values().sum::<u64>() {
            0 => Ok(()),
            unlisted => writeln!(out, "  and {unlisted} more"),
        }
    }
}

fn judge(automode: &Automode, tool: &str, logged: &LoggedCall) -> Verdict {
    let place =
        Place { workspace: Path::new(logged.workspace.as_ref().unwrap_or(&logged.cwd)), cwd: Path::new(&logged.cwd) };
    let request = Request::new(Call::new(tool, &logged.args), place);
    let request = Request { needs_approval: logged.approval, has_reviewer: false, ..request };
    automode.assess(&request, &Session::default()).verdict().clone()
}

fn with_counts<S: Serializer>(changes: &BTreeMap<Change, u64>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Counted<'a> {
        #[serde(flatten)]
        change: &'a Change,
        count: u64,
    }
    serializer.collect_seq(changes.iter().map(|(change, &count)| Counted { change, count }))
}
