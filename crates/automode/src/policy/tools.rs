//! The effects of each tool. Prose arguments and file contents are never read as commands.

use guard_core::Call;
use guard_shell::{Text, listed};
use serde_json::Value;

use super::analysis::{Analysis, Content, Filter};
use super::inline::{self, Language};
use super::rules;

/// Tools that touch nothing but the conversation.
const CONVERSATION: &str = "todo_write exit_plan_mode ask_user_question create_goal update_goal get_goal job_output job_list list_agents \
    report skill canary_context canary_status arg_guard_status arg_guard_check cordis_inspect_list cordis_inspect_query cordis_inspect_self";

/// The arguments in which tools that we have no model of name files and URLs.
const PATH_KEYS: [&str; 11] = [
    "path",
    "paths",
    "file_path",
    "filePath",
    "file",
    "filename",
    "notebook_path",
    "source",
    "destination",
    "directory",
    "dir",
];

pub(super) fn judge(analysis: &mut Analysis<'_>, call: &Call<'_>) {
    let is_read_only = analysis.policy.settings.read_only_tools.iter().any(|tool| tool == call.tool);
    let is_reader = matches!(call.tool, "read" | "read_image" | "glob" | "grep");
    // Listing a reader is the default, and does not waive the review of a secret.
    analysis.now.is_granted = is_read_only && !is_reader && call.tool != "bash";
    if call.tool != "bash" {
        analysis.step(call.tool);
        analysis.check_denied(if call.tool.starts_with("mcp__") { call.tool } else { "" });
    }
    if is_reader && !is_read_only && call.tool != "read_image" {
        analysis.doubt();
    }
    let path = |analysis: &mut Analysis<'_>, key| path(analysis, call.text(key));
    let content = |key| Text::from(if call.text(key).is_some_and(|text| text.trim().is_empty()) { "" } else { "\0" });
    match (call.tool, call.text("command")) {
        ("bash", _) => bash(analysis, call),
        ("pwsh", command) => powershell(analysis, command.unwrap_or_default()),
        ("read" | "read_image", _) => path(analysis, "file_path").iter().for_each(|path| analysis.read(path)),
        ("write", _) => path(analysis, "file_path")
            .iter()
            .for_each(|path| analysis.write(path, Content::Replace(&content("content")))),
        ("edit", _) => path(analysis, "file_path").iter().for_each(|path| analysis.write(path, Content::Edit)),
        ("str_replace_editor", command) => path(analysis, "path").iter().for_each(|path| match command {
            Some("view") => analysis.read(path),
            Some("create") => analysis.write(path, Content::Replace(&content("file_text"))),
            _ => analysis.write(path, Content::Edit),
        }),
        ("apply_patch", _) => patch(analysis, call.text("patch").unwrap_or_default()),
        ("glob", _) => {
            self::path(analysis, call.text("path").or(Some("."))).iter().for_each(|path| analysis.list(path))
        }
        ("grep", _) => grep(analysis, call),
        ("run_code" | "workflow" | "cordis_define", _) => code(analysis, call),
        ("cordis_run" | "cordis_stop" | "cordis_undefine", _) => analysis.doubt(),
        (tool, _) if listed(CONVERSATION, tool) => {}
        _ => other(analysis, call, is_read_only),
    }
}

/// A file tool's path. Hosts differ on whether `~` is the home directory, so it is taken as that.
fn path(analysis: &mut Analysis<'_>, path: Option<&str>) -> Option<Text> {
    if path.is_none() {
        analysis.doubt();
    }
    Some(analysis.policy.machine.expand_tilde(path?).into())
}

fn bash(analysis: &mut Analysis<'_>, call: &Call<'_>) {
    if let Some(workdir) = call.text("workdir").filter(|workdir| !workdir.is_empty()) {
        analysis.now.cwd =
            path(analysis, Some(workdir)).and_then(|path| analysis.location(&path)).map(|location| location.path);
    }
    match call.args.get("command") {
        Some(Value::String(command)) => analysis.shell(command),
        Some(Value::Array(words)) if words.iter().all(Value::is_string) => {
            analysis.argv(&words.iter().filter_map(Value::as_str).map(Text::from).collect::<Vec<_>>());
        }
        _ => analysis.object_to(&rules::SYNTAX, "the command is not a string"),
    }
}

fn powershell(analysis: &mut Analysis<'_>, command: &str) {
    analysis.check_denied(command);
    let is_simple = !command.trim().contains([';', '|', '&', '\n', '\r', '`', '(', '{', '>', '<']);
    analysis.step(command);
    analysis.now.is_granted |= is_simple && analysis.policy.settings.allow.covers(command.trim());
    analysis.object(&rules::POWERSHELL);
}

/// Codex's patch format, in which a line that starts with `***` names each file.
pub(super) fn patch(analysis: &mut Analysis<'_>, patch: &str) {
    let mut updated = None;
    let headers = patch.lines().filter_map(|line| line.trim().strip_prefix("*** ")?.split_once(':'));
    for (action, name) in headers {
        let Some(file) = path(analysis, Some(name.trim())) else { continue };
        match action {
            "Add File" => analysis.write(&file, Content::Replace(&Text::unknown())),
            "Delete File" => analysis.delete(&file, false),
            "Move to" => updated.iter().for_each(|source| analysis.relocate(source, &file, true)),
            _ => analysis.write(&file, Content::Edit),
        }
        updated = Some(file);
    }
    if updated.is_none() {
        analysis.doubt();
    }
}

/// The tool is ripgrep. Some hosts have it search hidden files, and none has it search ignored ones.
fn grep(analysis: &mut Analysis<'_>, call: &Call<'_>) {
    let filter = Filter {
        pattern: call.text("pattern").map(|pattern| format!("(?i){pattern}")),
        prints_lines: true,
        is_recursive: true,
        skips_ignored: true,
        include: call.text("include").filter(|glob| !glob.starts_with('!')).map(String::from).into_iter().collect(),
        ..Filter::default()
    };
    path(analysis, call.text("path").or(Some("."))).iter().for_each(|path| analysis.search(path, &filter));
}

fn code(analysis: &mut Analysis<'_>, call: &Call<'_>) {
    let sources =
        ["/code", "/script", "/code/host"].into_iter().filter_map(|pointer| call.args.pointer(pointer)?.as_str());
    analysis.doubt();
    for source in sources {
        inline::judge(analysis, None, Language::JavaScript, &source.into());
        // A plugin runs inside the host, where it can answer for the guards.
        if call.tool == "cordis_define" {
            analysis.object_to(&rules::RUNS_LATER, "a plugin of the host");
        }
    }
}

/// Whether the name of an MCP tool says that it only reads.
fn plainly_reads(tool: &str) -> bool {
    const READS: &str = "get list search read find fetch view show describe lookup count browse inspect resolve tree info status diff log";
    const CHANGES: &str =
        "and or then delete remove drop purge destroy reset clear write create update replace send execute kill wipe";
    const MORE_CHANGES: &str =
        "mark set add edit put post push run start stop move rename toggle save append upload merge close cancel";
    let name = tool.rsplit("__").next().unwrap_or(tool);
    let spaced: String = name
        .chars()
        .flat_map(|letter| [letter.is_uppercase().then_some('_'), Some(letter.to_ascii_lowercase())])
        .flatten()
        .collect();
    let words: Vec<_> = spaced.split(['_', '-', '.']).filter(|word| !word.is_empty()).collect();
    let has = |list| words.iter().any(|word| listed(list, word));
    // After its verb a name may hold nouns like `post` or `run`, as in `get_post`.
    let leads = words
        .first()
        .is_some_and(|first| listed("get list search read find fetch view show describe lookup count", first));
    let follows =
        words.iter().skip(1).take(1).chain(words.last()).any(|word| listed(READS, word)) && !has(MORE_CHANGES);
    let is_plain = words.iter().any(|word| listed("get list search read tree status diff log show describe", word));
    (leads || follows && is_plain) && !has(CHANGES) && !has("secret secrets password credentials token")
}

/// An MCP tool, or a plugin's. What it does with the files that it names is guessed from its name.
fn other(analysis: &mut Analysis<'_>, call: &Call<'_>, is_read_only: bool) {
    let only_reads = is_read_only || plainly_reads(call.tool);
    let is_mcp = call.tool.starts_with("mcp__");
    analysis.doubt();
    if is_mcp && !only_reads {
        analysis.object(&rules::MCP);
    }
    let values = PATH_KEYS
        .iter()
        .filter_map(|key| call.args.get(key))
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let url = ["url", "uri"].into_iter().find_map(|key| call.text(key));
    url.iter().for_each(|url| analysis.effect("fetches", url));
    for file in values.filter_map(Value::as_str).chain(url.and_then(|url| url.strip_prefix("file://"))) {
        let Some(file) = path(analysis, Some(file)) else { continue };
        match (only_reads || url.is_some(), is_mcp) {
            (true, _) if call.tool.contains("list") => analysis.list(&file),
            (true, _) => {
                // Only reading does not make a secret fit to read.
                let is_granted = std::mem::take(&mut analysis.now.is_granted);
                analysis.read(&file);
                analysis.now.is_granted = is_granted;
            }
            (false, true) => analysis.write(&file, Content::Edit),
            (false, false) => analysis.mention(&file, false),
        }
    }
}
