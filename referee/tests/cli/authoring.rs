//! `new`, `check`, `bench`, and the help that leads to them.

use std::path::MAIN_SEPARATOR;

use serde_json::Value;

use crate::support::*;

#[test]
fn a_new_bot_checks_out_and_plays_and_is_never_overwritten() {
    let arena = Arena::new();
    assert_has(&arena.ok("new Python 'my bot'"), if cfg!(windows) { r#"check "my bot""# } else { "check 'my bot'" });
    if has_program("python3") {
        assert_has(&arena.ok("check 'my bot' --games 2 --seed 1 --move-ms 20000 --start-ms 60000"), "ready to play");
    }
    arena.write("my bot/bot.py", "mine");
    arena.run("new python 'my bot'").exits(2).says("never overwritten");
    assert_eq!(std::fs::read(arena.path("my bot/bot.py")).unwrap(), b"mine");
    arena.run_with("PATH", "nowhere", "new java other").exits(0).says("`javac` is not on PATH");
    arena.run("new pyton third").exits(2).says("did you mean python?");
}

#[test]
fn the_cpp_starter_has_two_names_and_checks_out() {
    let arena = Arena::new();
    assert_has(&arena.ok("new c++ first"), &format!("first{MAIN_SEPARATOR}bot.cpp"));
    assert_has(&arena.ok("new cpp second"), &format!("second{MAIN_SEPARATOR}bot.cpp"));
    if has_program("c++") {
        let check = |bot: &str| arena.ok(&format!("check {bot} --games 2 --seed 1 --move-ms 20000 --start-ms 60000"));
        assert_has(&check("first"), "ready to play");
        if has_sandbox() {
            assert_has(&check("second --sandbox"), "ready to play");
        }
    }
}

/// The first step that did not pass, with its result and all that was said of it.
fn first_finding(flags: &str, options: &str) -> (String, Option<i32>, String) {
    let ran =
        Arena::new().run(&format!("check {} --seed 1 --games 2 {options} --format json", quote(&scripted(flags))));
    let report: Value = serde_json::from_str(&ran.stdout).unwrap();
    let step = report["bots"][0]["steps"].as_array().unwrap().iter().find(|step| step["result"] != "passed");
    let name = step.map_or("none", |step| step["step"].as_str().unwrap());
    (name.to_owned(), ran.code, step.map(Value::to_string).unwrap_or_default())
}

#[test]
fn check_fails_each_fault_at_its_own_step() {
    let patient = "--move-ms 30000";
    let hasty = "--move-ms 300";
    for (flags, options, step, words) in [
        ("--at hello --log 'no such module' --exit 1", patient, "start", "no such module"),
        ("--at hello --print welcome", patient, "hello", "send logs to stderr"),
        ("--at hello --hang", "--start-ms 300", "hello", "start_ms"),
        (r#"--at place --say '{"ships":[]}'"#, patient, "placement", "illegal_placement"),
        ("--at place --no-flush", hasty, "placement", "flush"),
        ("--at place --no-newline", hasty, "placement", "newline"),
        ("--at place --close 1 --hang", patient, "placement", "closed its stdout"),
        (r#"--at shoot --say '{"shot":"A1"}'"#, patient, "whole_games", "A1 was already shot"),
        ("--at shoot --say-latin-1", patient, "whole_games", "UTF-8"),
        ("--at shoot --say-nested", patient, "whole_games", "bad_reply"),
        ("--at shoot --flood", patient, "whole_games", "64 KiB"),
        ("--at shoot --game 2 --signal-self KILL", patient, "whole_games", "was killed by"),
        ("--at shoot --eat 90 --hang", "--memory-mb 60 --move-ms 30000", "whole_games", "60 MB"),
        ("--at end --exit 0", patient, "whole_games", "keep answering"),
        ("--at other --exit 1", patient, "unknown_message", "do not know"),
        ("--at shoot --refuse-unknown-fields", patient, "unknown_fields", "Ignore fields"),
        ("--at exit --hang", patient, "end_of_input", "When stdin ends"),
    ] {
        if flags.contains("--close 1") && !sees_a_closed_stdout() {
            continue;
        }
        let (found, code, said) = first_finding(flags, options);
        assert_eq!((found.as_str(), code), (step, Some(1)), "{flags}: {said}");
        assert_has(&said, words);
    }
}

#[test]
fn what_a_classic_league_does_not_need_is_only_a_warning() {
    for (flags, options, step) in [
        ("--at shoot --windows", "--move-ms 30000", "none"),
        ("--at shoot --unseeded", "--move-ms 30000", "determinism"),
        ("--at shoot --classic-only", "--move-ms 30000", "other_rules"),
        ("--at place --game 2 --sleep 1100", "--move-ms 2000", "time"),
    ] {
        let (found, code, said) = first_finding(flags, options);
        assert_eq!((found.as_str(), code), (step, Some(0)), "{flags}: {said}");
    }
}

#[test]
fn bench_gives_every_bot_the_same_fleets_at_any_concurrency() {
    let arena = Arena::new();
    let means = |flags: &str| {
        let bench = arena.json(&format!("bench random parity parity --games 200 --size 6 --seed 1 {flags}"));
        bench["bots"].as_array().unwrap().iter().map(|bot| bot["mean"].as_f64().unwrap()).collect::<Vec<_>>()
    };
    let uniform = means("-j 1");
    assert!(uniform[0] > uniform[1] + 5.0 && uniform[1] == uniform[2], "{uniform:?}");
    assert_eq!(means("-j 3"), uniform);
    for fleets in ["edge", "apart", "clustered", "hunt"] {
        assert_ne!(means(&format!("--fleets {fleets}")), uniform, "{fleets}");
    }
}

#[test]
fn bench_reports_faults_beside_the_mean() {
    let bot = quote(&scripted("--at shoot --game 2 --shot 3 --exit 7"));
    let report = Arena::new().ok(&format!("bench hunt {bot} --games 20 --seed 1"));
    assert_has(&report, "exited with status 7");
}

#[test]
fn every_command_is_completed_is_listed_in_the_help_and_has_an_example() {
    let arena = Arena::new();
    let help = arena.ok("--help");
    let completions = arena.ok("completions bash");
    let commands: Vec<&str> =
        completions.lines().filter_map(|line| line.trim().strip_prefix("referee,")?.strip_suffix(')')).collect();
    assert!(commands.contains(&"tournament"));
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert_has(&help, &format!("\n  {command} "));
        let help = arena.ok(&format!("{command} --help"));
        assert_has(help.split("Example").nth(1).expect(command), &format!("referee {command}"));
    }
}
