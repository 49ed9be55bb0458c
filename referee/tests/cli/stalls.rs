//! Nothing holds a run up in silence.

use std::fs::{self, File};

use serde_json::Value;

use crate::support::*;

#[test]
fn what_an_entry_can_make_the_referee_read_and_print_is_bounded() {
    let arena = Arena::new();
    for (name, bot_file) in [
        ("huge", format!("command = 'nosuch{}'", " a".repeat(200_000))),
        ("long", format!("command = 'nosuch{}'", " a".repeat(100_000))),
        ("quoted", format!("command = \"nosuch{}\"", " '|'".repeat(60_000))),
        ("wide", format!("command = '{}'", "\u{301}".repeat(100_000))),
        ("loud", "command = 'true'\nbuild = \"sh -c 'seq 1000000; exit 1'\"".into()),
    ] {
        arena.write(&format!("entries/{name}/bot.toml"), bot_file);
    }
    arena.tournament("entries = ['entries/*']\nsandbox = false\ngames = 1", &[("a", "hunt"), ("b", "parity")]);
    let board = arena.json("tournament cup.toml");
    let reasons: Vec<&str> = column(board["excluded"].as_array().unwrap(), "reason");
    assert!(reasons.len() == 5 && reasons.iter().all(|reason| reason.len() < 70_000));
    assert_has(reasons[0], "over the limit of 256 KiB");
    assert!(arena.ok("leaderboard").len() < 8000);
}

#[test]
fn a_run_says_that_it_waits_for_a_reader_and_goes_on_afterwards() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at hello --touch started --wait-for go"));
    let mut command = arena.command(&format!("match {bot} hunt --games 2 --start-ms 60000 --out run.db"));
    let run = Running::of(command.stderr(File::create(arena.path("stderr")).unwrap()));
    arena.await_file("started");
    let reader = rusqlite::Connection::open(arena.path("run.db")).unwrap();
    reader.execute_batch("BEGIN").unwrap();
    reader.query_one("SELECT count(*) FROM bots", [], |_| Ok(())).unwrap();
    arena.write("go", "");
    eventually("it says why it waits", || {
        fs::read_to_string(arena.path("stderr")).unwrap().contains("waiting for a reader")
    });
    drop(reader);
    run.finish().exits(0);
    assert_eq!(arena.games("run.db").len(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn on_a_filesystem_without_locks_results_can_be_read_and_are_not_written() {
    let arena = Arena::new();
    let without_locks = |arguments: &str| {
        let mut command = arena.command(arguments);
        let requests = [libc::F_GETLK, libc::F_SETLK, libc::F_OFD_SETLK].map(|request| request as u64);
        fail_call(&mut command, libc::SYS_fcntl, &requests, libc::ENOLCK);
        Running::of(&mut command).finish()
    };
    without_locks("match hunt parity --out run.db").exits(2).says("its filesystem has no locks");
    arena.ok("match hunt parity --games 2 --out run.db");
    assert_eq!(without_locks("export run.db").exits(0).stdout, arena.ok("export run.db"));
}

#[test]
#[cfg_attr(windows, ignore = "it needs SIGTERM")]
fn sigterm_ends_a_referee_that_is_stuck_on_its_output() {
    let arena = Arena::new();
    // Nobody reads the pipe, which fills with the first game.
    let mut run = arena.start("match random random --watch --games 5 --size 26 --out run.db");
    eventually("a game is stored", || {
        let board = serde_json::from_str::<Value>(&arena.run("leaderboard run.db --format json").stdout);
        board.is_ok_and(|board| board["games"] == 1)
    });
    run.signal(Signal::TERM);
    eventually("the referee exits", || !run.is_running());
    run.finish().exits(130).says("referee resume run.db");
    arena.await_no_processes();
    assert_eq!(arena.json("resume run.db")["games"], 5);
}
