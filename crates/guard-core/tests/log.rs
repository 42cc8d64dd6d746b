//! The JSON Lines log keeps every line whole, whoever else writes, dies or hangs.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Write;
use std::process::{Command, Stdio};

use guard_core::JsonlLog;
use serde_json::{Value, json};

#[cfg(test)]
fn records(log: &JsonlLog) -> Vec<Value> {
    let text: String = log.files().unwrap().iter().map(|file| fs::read_to_string(file).unwrap()).collect();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn processes_that_write_and_rotate_at_once_lose_no_line() {
    const WRITERS: usize = 12;
    const LINES: usize = 40;
    if let Ok(path) = std::env::var("LOG_UNDER_TEST") {
        let log = JsonlLog::new(path).rotating(60_000, None);
        for line in 0..LINES {
            log.append(&json!({ "id": format!("{}/{line}", std::process::id()), "pad": "x".repeat(5000) })).unwrap();
        }
        return;
    }
    let dir = tempfile::tempdir().unwrap();
    let log = JsonlLog::new(dir.path().join("logs/a.jsonl"));
    let mut writer = Command::new(std::env::current_exe().unwrap());
    writer.arg("processes_that_write").env("LOG_UNDER_TEST", log.path()).stdout(Stdio::null());
    let writers: Vec<_> = (0..WRITERS).map(|_| writer.spawn().unwrap()).collect();
    for mut writer in writers {
        assert!(writer.wait().unwrap().success());
    }
    let ids: BTreeSet<_> = records(&log).iter().map(|record| record["id"].to_string()).collect();
    assert_eq!(ids.len(), WRITERS * LINES);
    assert!(log.files().unwrap().len() > 10);
}

#[test]
fn rotation_keeps_order_and_deletes_only_when_asked() {
    for (keep, first) in [(None, 0), (Some(2), 22)] {
        let dir = tempfile::tempdir().unwrap();
        let log = JsonlLog::new(dir.path().join("a.jsonl")).rotating(8, keep);
        (100..127).for_each(|number| log.append(&number).unwrap());
        assert_eq!(records(&log), (100 + first..127).map(Value::from).collect::<Vec<_>>());
    }
}

#[test]
fn a_torn_line_does_not_swallow_the_next() {
    let dir = tempfile::tempdir().unwrap();
    let log = JsonlLog::new(dir.path().join("a.jsonl"));
    fs::write(log.path(), "{\"torn\":").unwrap();
    log.append(&1).unwrap();
    File::options().append(true).open(log.path()).unwrap().write_all(b"[").unwrap();
    log.append(&2).unwrap();
    assert_eq!(fs::read_to_string(log.path()).unwrap(), "{\"torn\":\n1\n[\n2\n");
}

#[test]
fn a_log_that_is_removed_or_emptied_starts_again() {
    let dir = tempfile::tempdir().unwrap();
    let log = JsonlLog::new(dir.path().join("logs/a.jsonl"));
    log.append(&1).unwrap();
    fs::remove_dir_all(dir.path().join("logs")).unwrap();
    log.append(&2).unwrap();
    assert_eq!(records(&log), [json!(2)]);
    fs::write(log.path(), "").unwrap();
    log.append(&3).unwrap();
    assert_eq!(records(&log), [json!(3)]);
}

#[cfg(unix)]
#[test]
fn a_hung_holder_of_the_lock_does_not_stop_a_writer() {
    let dir = tempfile::tempdir().unwrap();
    let log = JsonlLog::new(dir.path().join("a.jsonl"));
    let holder = File::create(log.path()).unwrap();
    holder.lock().unwrap();
    log.append(&1).unwrap();
    assert_eq!(records(&log), [json!(1)]);
}

#[cfg(unix)]
#[test]
fn only_the_owner_can_read_it() {
    use std::os::unix::fs::PermissionsExt;
    let dir = tempfile::tempdir().unwrap();
    let log = JsonlLog::new(dir.path().join("logs/a.jsonl"));
    log.append(&1).unwrap();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(log.path()), mode(&dir.path().join("logs"))), (0o600, 0o700));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    assert_eq!(JsonlLog::new("/dev/full").append(&1).unwrap_err().kind(), std::io::ErrorKind::StorageFull);
}
