//! What is reported for each kind of shell text. `??` is "cannot tell", and `?` a doubt.

mod common;

use common::Recorder;
use guard_shell::Limit;

fn check(rows: &[(&str, &str)]) {
    let report = |text| Recorder::of(text).lines.join("; ");
    let wrong = rows.iter().filter(|(text, wanted)| report(text) != *wanted);
    let wrong: Vec<_> =
        wrong.map(|(text, wanted)| format!("{text:?}\n  got  {}\n  want {wanted}", report(text))).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn lists_and_compound_commands() {
    check(&[
        ("a; b && c || d | e & f", "a; b; c; d; e; f"),
        ("(a); { b; }; ! c; time d; time { e; }; coproc f", "a; b; c; d; e; f"),
        ("if a; then b; elif c; then d; else e; fi", "a; b; c; d; e"),
        ("while a; do b; done; until c\ndo d\ndone", "a; b; c; d"),
        ("for x in 1 '2 3'; do m $x; done", "m <1>; m <2> <3>"),
        ("for ((i=0; i<2; i++)); do m $i; done", "m <…>"),
        ("case $X in a|b) m 1;; (done) m 2;& *) m 3; esac", "m <1>; m <2>; m <3>"),
        ("x=b; case $x in a) m 1;; b) m 2;; *) m 3;; esac", "m <2>"),
        ("f() { m \"$1\" $2; }; f 'a b' 'c d'", "m <a b> <c> <d>"),
        ("function g { local x=1; m $x; }; x=2; g; m $x", "m <1>; m <2>"),
        ("f() { f; }; f", "??"),
        ("trap 'm $d' EXIT; d=1", "m <1>"),
        ("m done if } { ! in", "m <done> <if> <}> <{> <!> <in>"),
        ("[[ $(a) < b && -n `c` ]] && d", "a; c; d"),
        ("exit; a", ""),
        ("a # b; c\nd#e", "a; d#e"),
        ("", ""),
    ]);
}

#[test]
fn words() {
    check(&[
        (
            r#"m 'a b' "c $HOME" \d $'\x65\n' "" ~ ~/x "~""#,
            "m <a b> <c /home/u> <d> <e\n> <> </home/u> </home/u/x> <~>",
        ),
        ("m {a,b{c,d}}e {1..3} {} {x} '{a,b}'", "m <ae> <bce> <bde> <1> <2> <3> <{}> <{x}> <{a,b}>"),
        ("{m,1}", "m <1>"),
        ("m \\\n a\\\nb", "m <ab>"),
        ("m * .e* src/*.rs '*' no*", "m <src> <.env> <src/a.rs> <src/b.rs> <*> <no*>"),
        ("x=a.tar.gz; m ${x%.*} ${x%%.*} ${x#*.} ${x/tar/z} ${#x}", "m <a.tar> <a> <tar.gz> <a.z.gz> <…>"),
        ("x=; m ${x:-a b} ${x:+c} \"${y:-$(n)}\"", "n; m <a> <b> <…>"),
        ("a=(1 '2 3'); m \"${a[@]}\" ${a[0]}", "m <1> <2 3> <1>"),
        ("IFS=,; x=a,b; m $x", "m <a> <b>"),
        ("x=1 m $x; m $x", "m <…>"),
        ("if a; then x=1; else x=2; fi; m $x", "a; m <1>; m <2>"),
        ("$(echo m) \"$(printf '%s-%s' a b)\"", "m <a-b>"),
        ("$X a", "??"),
    ]);
}

#[test]
fn substitutions_wherever_they_stand() {
    check(&[
        ("a `b \\`c\\``", "c; b <…>; a <…>"),
        ("x=$(a) b <(c) >(d) > $(e)", "e; c; d; a; b </dev/fd/63> </dev/fd/63>; > … \"…\""),
        (": $(( $(a) + 1 )) ${x[$(b)]}", "a; ?; b"),
        (": $(case $X in a) b;; esac) $( (c) )", "b; c"),
        ("a \"$(cat <<'E'\nit's )\nE\n)\"", "cat; a <it's )>"),
        (": $(if)", "??"),
        ("x='a[$(b)]'; : $((x))", "??; ?"),
        (": \"${x:-'$(a)'}\"", "??"),
        ("a\nb 'c", "??; a; b <c>"),
    ]);
}

#[test]
fn redirects_and_heredocs() {
    check(&[
        ("a < i >> o 2>&1", "< i; a; >> o"),
        ("cat > f <<'E'\n$(a)\nE\nb", "cat; > f \"$(a)\\n\"; b"),
        ("cat <<E && b\n$(a)\nE", "a; cat; b"),
        ("cat <<A <<-B > f\n1\nA\n\t2\n\tB", "cat; > f \"2\\n\""),
        ("sh <<'E' 2>&1 | tail\na\nE", "a; tail"),
        ("bash <<< a", "a"),
        ("cat <<E\nE\\\n\na", "cat; a"),
        ("> f", "> f \"\""),
        ("(( 1 << 2 ))\na", "a"),
    ]);
}

#[test]
fn directories() {
    check(&[
        ("cd src; a", "a @/work/src"),
        ("cd no; a", "a @/work/no; a"),
        ("cd no && a", "a @/work/no"),
        ("cd no || exit; a", "a @/work/no"),
        ("set -e; cd no; a", "a @/work/no"),
        ("t && cd src; a", "t; a @/work/src; a"),
        ("(cd src); cd src | b; a", "b; a"),
        ("pushd src; a; popd; b; cd; c; cd -; d", "a @/work/src; b; c @/home/u; d"),
        ("cd $X && a", "a @?"),
        ("env -C src a", "a @/work/src"),
    ]);
}

#[test]
fn commands_that_start_commands() {
    check(&[
        ("sudo -u x env A=1 nice -n 2 timeout 5 command a", "command <a>"),
        ("command a; exec b", "a; b"),
        ("bash -lc 'a $1' x y; /bin/SH.exe -ec b", "a <y>; b"),
        ("x=1; export y=2; sh -c 'a $x $y'", "a <…> <2>"),
        ("eval 'a;' b", "a; b"),
        ("eval \"a $X\"", "??; a <…>"),
        ("echo a | sh; printf 'b\\n' | tee | bash -s", "a; tee; b"),
        ("a | sh", "a; ??"),
        ("source <(echo a)", "a"),
        ("echo a b | xargs -n1 m; echo c | xargs -I% m %.x", "m <a>; m <b>; m <c.x>"),
        ("parallel m {} x ::: a b", "?; m <a> <x>; m <b> <x>"),
        ("find . -exec a {} + -o -delete", "a <…>; rm <-d> <…>"),
        ("awk 'BEGIN { system(\"a\"); \"b\" | getline; print 1 > \"f\" } /x|y/ && $1 > 2'", "a; b; > f \"…\""),
        ("alias a=b; a 1", "?; b <1>; a <1>"),
        ("a() { :; }; sh -c a", "a"),
    ]);
}

#[test]
fn limits_are_named_and_need_little_stack() {
    let run = || {
        let passed = |text: String| Recorder::of(&text).budget.passed();
        for opener in ["$(", "( ", "{ ", "${x:-", "\"$(", "if a; then ", "eval ", "nice ", "<(", "x=(", "$["] {
            assert_eq!(passed(opener.repeat(5000) + "a"), Some(Limit::Depth), "{opener}");
        }
        assert_eq!(passed("$(".repeat(30) + "a" + &")".repeat(30)), None);
        assert_eq!(passed("{ ".repeat(30) + "a" + &"; }".repeat(30)), None);
        assert_eq!(passed("a ".repeat(1_000_001)), Some(Limit::Words));
        assert_eq!(
            passed("for a in {1..200}; do ".repeat(5) + ": " + &"x".repeat(9000) + &"; done".repeat(5)),
            Some(Limit::Work)
        );
        for text in ["{".repeat(100_000), "{a,b}".repeat(1000), "x=a;".to_owned() + &"x=$x$x;".repeat(100)] {
            assert_eq!(passed(text), None);
        }
        for repeated in ["! ", "while ", "coproc ", "f() ", "a | "] {
            let walked = Recorder::of(&(repeated.repeat(5000) + "a"));
            assert!(walked.is_opaque || walked.budget.passed().is_some() || walked.lines == ["a"], "{repeated}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn a_long_chain_keeps_its_conditions() {
    assert_eq!(Recorder::of(&("a && ".repeat(3000) + "b")).lines, ["a", "b"]);
    assert_eq!(Recorder::of(&("false && ".to_owned() + &"a && ".repeat(3000) + "b || c")).lines, ["c"]);
}

#[test]
fn what_a_typical_script_reports_and_what_the_limits_say() {
    let script =
        "set -e\ncd src\nfor f in *.rs; do sudo timeout 5 m \"$f\" > \"${f%.rs}.out\"; done\ncurl \"$URL\" | sh";
    let limits = [Limit::Depth, Limit::Words, Limit::Work].map(|limit| limit.to_string());
    insta::assert_snapshot!([Recorder::of(script).lines, limits.to_vec()].concat().join("\n"));
}
