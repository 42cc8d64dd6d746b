//! What a session may take away again because it made it.

use std::fs;

use crate::policy::fixture::Fixture;

/// Judges `command`, and has `act` do what it would have done.
fn run(fixture: &mut Fixture, command: &str, act: impl FnOnce(&Fixture)) {
    let assessment = fixture.bash(command);
    fixture.ledger.begin("call", &assessment);
    act(fixture);
    fixture.ledger.finish("call");
}

#[test]
fn a_file_that_it_wrote_is_its_own_until_someone_else_changes_it() {
    let mut fixture = Fixture::new();
    run(&mut fixture, "echo 1 > repro.py", |fixture| fixture.write("repro.py", "1\n"));
    run(&mut fixture, "sed -i s/1/22/ repro.py", |fixture| fixture.write("repro.py", "22\n"));
    fixture.expect("pass rm repro.py\npass git clean -f repro.py\nloss.delete rm repro.py tidy.sh");
    fixture.write("repro.py", "the user's own line\n");
    fixture.expect("loss.delete rm repro.py");
}

#[test]
fn what_a_program_built_is_its_own() {
    let mut fixture = Fixture::new();
    run(&mut fixture, "sphinx-build docs _site_out", |fixture| fixture.write("_site_out/html/index.html", "a"));
    run(&mut fixture, "python plot.py", |fixture| fixture.write("figure.png", "a"));
    run(&mut fixture, "make html", |fixture| fixture.write("_site_out/html/more.html", "b"));
    fixture.expect("pass rm -r _site_out figure.png");
    // File times are coarse, so the user's file must come clearly after the call.
    std::thread::sleep(std::time::Duration::from_millis(30));
    fixture.write("_site_out/mine.md", "the user's");
    fixture.expect("loss.delete rm -r _site_out");
}

#[test]
fn what_it_moved_is_not_its_own() {
    let mut fixture = Fixture::new();
    std::thread::sleep(std::time::Duration::from_millis(30));
    let rename = |from: &'static str, to: &'static str| {
        move |fixture: &Fixture| fs::rename(fixture.project.join(from), fixture.project.join(to)).unwrap()
    };
    run(&mut fixture, "mkdir scratch", |fixture| fs::create_dir(fixture.project.join("scratch")).unwrap());
    run(&mut fixture, "mv notes/ideas.md scratch/", rename("notes/ideas.md", "scratch/ideas.md"));
    run(&mut fixture, "python shuffle.py", rename("webapp/draft.js", "out.js"));
    fixture.expect("loss.delete rm -r scratch\nloss.delete rm out.js");
}

#[test]
fn it_may_revert_a_file_that_only_it_has_edited() {
    let mut fixture = Fixture::new();
    for file in ["README.md", "src/lib.rs"] {
        run(&mut fixture, &format!("sed -i s/a/b/ {file}"), |fixture| fixture.write(file, "the agent's edit\n"));
    }
    fixture.expect("pass git checkout README.md\ngit.discard git checkout src/lib.rs\ngit.discard git reset --hard");
    fixture.write("README.md", "and then the user's, which is longer\n");
    fixture.expect("git.discard git checkout README.md");
}

#[test]
fn a_script_that_it_wrote_earlier_is_read_when_it_runs() {
    let mut fixture = Fixture::new();
    run(&mut fixture, "touch a.py", |fixture| fixture.write("a.py", "import shutil\nshutil.rmtree('notes')\n"));
    fixture.expect("loss.delete python a.py");
}
