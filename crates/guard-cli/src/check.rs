//! `dsh-guard check`: a verdict for each line.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use host_adapter::{Call, Decision, Guards, Place, Verdict, Waterfall, read_json};
use serde_json::{Map, Value};

use crate::UNUSABLE;
use crate::config::{ConfigFile, Workspace};
use crate::input::Lines;

#[derive(clap::Args)]
pub struct Args {
    /// One call on each line: {"tool": NAME, "args": ANY, "parameters": SCHEMA} [default: stdin]
    #[arg(default_value = "-", hide_default_value = true)]
    file: PathBuf,
    #[command(flatten)]
    workspace: Workspace,
    #[command(flatten)]
    config: ConfigFile,
    /// The guards to run
    #[arg(long, value_name = "LIST", default_value = "canary,arg-guard,automode")]
    guards: Guards,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let waterfall = args.config.waterfall(args.guards)?;
    let workspace = args.workspace.path()?;
    let mut lines = Lines::open(&args.file)?;
    let mut out = BufWriter::new(io::stdout().lock());
    let mut exit = ExitCode::SUCCESS;
    while let Some((number, line)) = lines.next().with_context(|| format!("cannot read {}", args.file.display()))? {
        let verdict = judge(&waterfall, line, Place::at(&workspace)).unwrap_or_else(|cause| {
            exit = ExitCode::from(UNUSABLE);
            Verdict::new(Decision::Deny, "check", "input.unreadable", format!("Cannot read line {number}: {cause}."))
        });
        serde_json::to_writer(&mut out, &verdict).map_err(io::Error::from)?;
        out.write_all(b"\n")?;
        // A program that waits for each verdict before it sends the next call gets it at once.
        if lines.is_drained() {
            out.flush()?;
        }
    }
    out.flush()?;
    Ok(exit)
}

fn judge(waterfall: &Waterfall, line: &[u8], place: Place<'_>) -> Result<Verdict, String> {
    let line = read_json(line).map_err(|error| error.to_string())?;
    let fields = line.as_object().ok_or("it is not a JSON object")?;
    let tool = fields.get("tool").and_then(Value::as_str).ok_or("its \"tool\" is missing or is not a string")?;
    let no_args = Value::Object(Map::new());
    let parameters = fields.get("parameters").filter(|schema| !schema.is_null());
    Ok(waterfall.check(&Call { tool, args: fields.get("args").unwrap_or(&no_args), parameters }, place))
}
