//! What cannot be run or read is refused before play, with the cause and the fix, and nothing is touched.

use std::fs;

use crate::support::*;

#[test]
fn a_wrong_tournament_file_is_exit_2_with_its_line() {
    let arena = Arena::new();
    arena.tournament("rounds = 2\ngmaes = 5", &[("a", "hunt"), ("b", "hunt")]);
    arena.run("tournament cup.toml").exits(2).says("cup.toml:2:1").says("gmaes = 5").says("did you mean `games`?");
    arena.run("tournament nowhere.toml").exits(2).says("cannot read nowhere.toml");
    assert!(!arena.path("results").exists());
}

#[test]
#[cfg_attr(windows, ignore = "it is about Unix programs, and windows:: has those of Windows")]
fn a_program_that_cannot_run_is_named_before_play() {
    let arena = Arena::new();
    for (name, content) in [("crlf", "#!/bin/sh\r\n"), ("bare", "echo\n"), ("rare", "#!/usr/bin/env cobol-9\n")] {
        arena.write(name, content);
        arena.shell(&format!("chmod +x {name}")).exits(0);
    }
    arena.write("plain", "");
    arena.write("empty/notes.txt", "");
    arena.write("broken/bot.toml", "command = './bot'\nbuild = \"sh -c 'echo first; echo second >&2; exit 4'\"");
    arena.write("slow/bot.toml", "command = './bot'\nbuild = 'sleep 60'");
    let folder = arena.path("").canonicalize().unwrap();
    for (bot, words) in [
        ("./missing", &*format!("there is no `./missing` in {}", folder.display())),
        ("'no-such-program bot'", "`no-such-program` is not on PATH"),
        ("'sh missing.sh'", "there is no `missing.sh`"),
        ("./plain", "chmod +x"),
        ("./crlf", "Windows line endings"),
        ("./bare", "does not begin with a #! line"),
        ("./rare", "needs `cobol-9`"),
        ("partiy", "Did you mean parity?"),
        ("empty", "no program, only notes.txt"),
        ("broken", "its build exited with status 4"),
        ("broken", "first second"),
        ("slow --build-ms 50", "ran past the build_ms of 50"),
    ] {
        arena.run(&format!("match hunt {bot}")).exits(2).says(words);
    }
    assert_eq!((fs::read_dir(arena.path("results")).unwrap().count(), arena.processes()), (0, vec![]));
}

#[test]
fn wrong_flags_are_exit_2() {
    let arena = Arena::new();
    for (flags, words) in [
        ("--games 0", "--games"),
        ("--preset russian --size 8", "too crowded"),
        ("--salvo --extra-shot-on-hit", "cannot be combined"),
        ("--out /dev/null/run.db", "Choose another place with --out"),
    ] {
        arena.run(&format!("match hunt hunt {flags}")).exits(2).says(words);
    }
    arena.run("leaderboard").exits(2).says("there are no results in results/");
}

#[test]
fn a_results_file_that_is_cut_foreign_or_too_new_is_refused_and_untouched() {
    let arena = Arena::new();
    arena.ok("match hunt hunt --games 2 --out good.db");
    let good = fs::read(arena.path("good.db")).unwrap();
    let with = |at: usize, byte: u8| [&good[..at], &[byte], &good[at + 1..]].concat();
    for (bytes, words) in [
        (good[..good.len() / 2].to_vec(), "is cut short"),
        (good[..50].to_vec(), "is cut short"),
        (Vec::new(), "is empty"),
        (b"games = 3".to_vec(), "is not a referee results file"),
        (with(68, 0), "is not a referee results file"),
        (with(63, 200), "is from a later referee"),
        ([&good[..100], &vec![7; good.len() - 100]].concat(), "is damaged"),
    ] {
        arena.write("bad.db", &bytes);
        for command in ["leaderboard", "resume", "games", "export", "replay", "logs --bot hunt"] {
            let ran = arena.run(&format!("{command} bad.db")).exits(2);
            // A replay may be of an exported game, so it has words of its own for text.
            drop(if command == "replay" { ran.says("bad.db") } else { ran.says(words) });
            assert!(fs::read(arena.path("bad.db")).unwrap() == bytes);
        }
    }
}

#[test]
fn tampered_results_give_an_error_and_no_panic() {
    let arena = Arena::new();
    arena.ok("match hunt hunt --games 2 --out good.db");
    for (tampering, command) in [
        ("UPDATE games SET winner = 1 - winner", "export"),
        ("UPDATE games SET moves = x'01ff'", "replay --plain"),
        ("UPDATE matches SET bot_b = 9", "games"),
        ("UPDATE matches SET wins_a = 4000000000, wins_b = 4000000000", "leaderboard"),
        ("UPDATE tallies SET bot = bot + 7", "leaderboard"),
        ("UPDATE run SET settings = json_set(settings, '$.rules.rows', 99)", "leaderboard"),
        ("DROP TABLE faults", "leaderboard"),
    ] {
        fs::copy(arena.path("good.db"), arena.path("bad.db")).unwrap();
        rusqlite::Connection::open(arena.path("bad.db")).unwrap().execute_batch(tampering).unwrap();
        arena.run(&format!("{command} bad.db")).exits(2).says("bad.db is damaged");
    }
}
