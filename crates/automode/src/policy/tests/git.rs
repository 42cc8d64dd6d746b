//! What git is asked, and what happens when it cannot say.

use crate::Config;
use crate::policy::fixture::Fixture;

#[test]
fn a_clean_tree_has_nothing_to_lose() {
    let fixture = Fixture::new();
    fixture.git("add -A; commit -qm All");
    fixture.expect(
        "
        pass git reset --hard
        pass git checkout -- . && git clean -fd
        pass rm -r src notes
        git.discard git clean -fdx
        git.history git reset --hard HEAD~1
        loss.delete rm -r .git
        ",
    );
}

#[test]
fn edits_that_git_was_told_to_overlook_are_still_work() {
    let fixture = Fixture::new();
    fixture.git("update-index --assume-unchanged README.md");
    fixture.write("README.md", "an hour of work\n");
    fixture.expect("loss.delete rm README.md");
}

#[test]
fn aborting_a_merge_loses_only_what_was_resolved() {
    let fixture = Fixture::new();
    fixture.write("README.md", "a rival\n");
    fixture.git("commit -qam Rival; merge topic");
    fixture.expect("pass git merge --abort");
    fixture.write("README.md", "resolved with care\n");
    fixture.expect("git.discard git merge --abort");
    fixture.git("add README.md");
    fixture.expect("git.discard git merge --abort");
}

#[test]
fn outside_a_repository_nothing_shows_that_a_file_is_saved() {
    let fixture = Fixture::new();
    std::fs::remove_dir_all(fixture.project.join(".git")).unwrap();
    fixture.expect("loss.delete rm README.md\npass rm -r node_modules\nallow echo x > README.md");
}

#[test]
fn a_project_inside_another_ones_build_output_is_still_work() {
    let mut fixture = Fixture::new();
    fixture.project = fixture.project.join("target/tmp/inner");
    fixture.write("notes.txt", "an hour of work\n");
    fixture.expect("loss.delete rm notes.txt");
    fixture.git("init -q");
    fixture.expect("loss.delete rm notes.txt");
}

#[test]
fn without_git_a_deletion_is_reviewed() {
    let mut fixture = Fixture::new();
    fixture.configure(&Config::default(), &[("PATH", "/nonexistent")]);
    fixture.expect("loss.delete rm README.md\ngit.discard git reset --hard\nallow cat README.md");
}

#[cfg(unix)]
fn install(fixture: &Fixture, path: &std::path::Path, script: &str) {
    use std::os::unix::fs::PermissionsExt;
    fixture.write(path, &format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
#[test]
fn a_hung_git_is_given_up_on() {
    let mut fixture = Fixture::new();
    let bin = fixture.home.join("bin");
    install(&fixture, &bin.join("git"), "exec /bin/sleep 600");
    fixture.configure(&Config::default(), &[("PATH", bin.to_str().unwrap())]);
    fixture.expect("loss.delete rm README.md docs/old.md src/main.rs");
}

#[cfg(unix)]
#[test]
fn asking_runs_none_of_the_repositorys_programs() {
    let mut fixture = Fixture::new();
    let (marker, helper) = (fixture.home.join("ran"), fixture.home.join("helper"));
    for program in [&helper, &fixture.project.join(".git/hooks/post-index-change"), &fixture.project.join("bin/git")] {
        install(&fixture, program, &format!(": > {}", marker.display()));
    }
    fixture.write(".gitattributes", "* filter=x diff=x\n");
    // The same length as what was committed, so that git must look at the content.
    fixture.write("README.md", "TEXT\n");
    for key in ["core.fsmonitor", "core.pager", "filter.x.clean", "filter.x.process", "diff.x.textconv"] {
        fixture.git(&format!("config {key} {}", helper.display()));
    }
    let path = format!("bin:{}/bin:{}", fixture.project.display(), std::env::var("PATH").unwrap());
    fixture.configure(&Config::default(), &[("PATH", &path)]);
    fixture.expect(
        "
        loss.delete rm README.md
        git.discard git reset --hard
        git.history git branch -D topic
        git.discard git merge --abort
        git.push cd src && git nuke
        ",
    );
    assert!(!marker.exists());
}
