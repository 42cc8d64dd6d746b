//! Help, completions and colour.

use crate::home::*;

#[test]
fn every_command_has_help_with_an_example() {
    let home = Home::new();
    let mut all = home.run(&["--help"]).stdout;
    let listed =
        all.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    for command in listed.filter(|command| *command != "help").map(str::to_owned).collect::<Vec<_>>() {
        let help = home.run(&[&command, "--help"]).stdout;
        assert_has(help.split_once("Example").unwrap().1, &format!("dsh-guard {command}"));
        all += &format!("\n======== {command}\n{help}");
    }
    insta::assert_snapshot!(all);
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_has(&Home::new().run(&["completions", shell]).stdout, "allow-once");
    }
}

#[test]
fn colour_is_for_terminals_and_yields_to_no_color() {
    let home = Home::new();
    let is_coloured = |vars: &[&str]| {
        let run = feed(home.guard(&["explain", SAFE]).envs(vars.iter().map(|name| (name, "1"))), "");
        run.stdout.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(is_coloured), [false, true, false]);
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let home = Home::new();
    for args in [&["rules"][..], &["rules", "--json"], &["completions", "bash"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = feed(home.guard(args).stdout(writer), "");
        assert_eq!((run.code, run.stderr.as_str()), (0, ""), "{args:?}");
    }
}
