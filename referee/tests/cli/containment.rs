//! Signals, survivors, and a referee that is itself short of something.

use std::time::Duration;

use crate::support::*;

const BROOD: &str = "--at hello --child hang --child 'setsid hang' --child 'setsid child=hang'";

/// A match that stays in the middle of its third game until the file `go` appears.
fn stalled(arena: &Arena, flags: &str, options: &str) -> Running {
    let bot = quote(&scripted(&format!("{flags} --at shoot --game 3 --shot 1 --touch stalled --wait-for go")));
    let run = arena.start(&format!("match {bot} hunt --games 4 --seed 1 --out run.db {options}"));
    arena.await_file("stalled");
    run
}

#[test]
fn no_child_outlives_its_match_even_one_that_detached_or_ignores_the_end_of_input() {
    let arena = Arena::new();
    let games = arena.duel(&format!("{BROOD} --at exit --hang"), "--games 1");
    assert_eq!((column(&games, "reason"), arena.processes()), (vec!["sunk"], vec![]));
    assert_has(&arena.ok("logs --bot scripted_bot"), "still running a second after its stdin closed");
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_bot_that_exits_at_once_leaves_nothing_to_the_next_match() {
    if !has_program("ps") || !has_program("setsid") {
        return;
    }
    let arena = Arena::new();
    // Each start fails if the last one's detached child is still alive. Where init adopts it, it may linger as a zombie.
    let script = "[ -e child ] && ps -o stat= -p $(cat child) | grep -qv Z && exit 9; \
                  setsid sleep 600 <&- >&- 2>&- & echo $! >child";
    arena.write("bot.sh", format!("{script}; exec {}", scripted("")));
    arena.ok("match 'sh bot.sh' hunt --games 1 --rounds 4 -j 1");
    assert_eq!((column(&arena.games(""), "reason"), arena.processes()), (vec!["sunk"; 4], vec![]));
}

#[test]
fn a_bot_has_a_grace_period_in_which_to_save() {
    let arena = Arena::new();
    arena.duel("--at exit --sleep 20 --touch saved", "--games 1");
    assert!(arena.path("saved").exists());
}

#[test]
fn an_interrupt_in_a_long_move_keeps_the_results_and_leaves_no_bot() {
    for signal in [Signal::INT, Signal::TERM, Signal::HUP] {
        let arena = Arena::new();
        let run = stalled(&arena, BROOD, "--move-ms 60000");
        run.signal(signal);
        run.finish().exits(130).says("referee resume run.db");
        assert_eq!((arena.games("run.db").len(), arena.processes()), (2, vec![]));
        assert_eq!(arena.json("leaderboard run.db")["complete"], false);
    }
}

#[test]
fn a_killed_referee_leaves_no_bot_and_its_run_resumes_from_any_folder() {
    let arena = Arena::new();
    let run = stalled(&arena, BROOD, "--move-ms 60000");
    eventually("finished games are stored", || arena.json("leaderboard run.db")["games"] == 2);
    run.signal(Signal::KILL);
    arena.await_no_processes();
    arena.write("go", "");
    let elsewhere = Arena::new();
    std::fs::rename(arena.path("run.db"), elsewhere.path("moved.db")).unwrap();
    assert!(!elsewhere.run("resume moved.db").exits(0).stderr.contains("has changed"));
    assert_eq!(elsewhere.games("moved.db"), arena.duel("", "--games 4"));
    elsewhere.run("resume moved.db").exits(0).says("already complete");
}

#[test]
fn a_second_referee_cannot_write_to_the_same_results() {
    let arena = Arena::new();
    let run = stalled(&arena, "", "--move-ms 60000");
    arena.run("resume run.db").exits(2).says("another referee is writing");
    arena.run("match hunt hunt --out run.db").exits(2).says("never overwritten");
    arena.write("go", "");
    run.finish().exits(0);
    assert_eq!(column(&arena.games("run.db"), "reason"), ["sunk"; 4]);
}

#[test]
#[cfg(unix)]
fn a_run_that_is_suspended_for_longer_than_the_limit_has_no_timeout() {
    let arena = Arena::new();
    let run = stalled(&arena, "", "--move-ms 2000");
    run.signal(Signal::STOP);
    let everyone = arena.processes();
    let signal_all = |signal| {
        for &pid in &everyone {
            rustix::process::kill_process(pid, signal).unwrap();
        }
    };
    signal_all(Signal::STOP);
    arena.write("go", "");
    std::thread::sleep(Duration::from_millis(2500));
    signal_all(Signal::CONT);
    run.finish().exits(0);
    assert_eq!(column(&arena.games("run.db"), "reason"), ["sunk"; 4]);
}

#[test]
fn a_rival_that_burns_cpu_in_the_background_is_stopped_while_a_bot_thinks() {
    let arena = Arena::new();
    let bots = [
        ("greedy", "--at hello --tick --wait-for ticks --burn 1"),
        ("thinker", "--at place --touch thinking --wait-for go"),
    ];
    arena.tournament("games = 1\nlimits.move_ms = 60000\nrules = { rows = 2, columns = 2, ships = [1] }", &bots);
    let run = arena.start("tournament cup.toml");
    arena.await_file("thinking");
    eventually("the rival is stopped", || {
        let ticks = || arena.path("ticks").metadata().map(|file| file.len()).ok();
        let before = ticks();
        std::thread::sleep(Duration::from_millis(1000));
        before == ticks()
    });
    arena.write("go", "");
    run.finish().exits(0);
    assert_eq!(column(&arena.games(""), "reason"), ["sunk"]);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_full_disk_is_a_clear_error_and_what_was_stored_resumes() {
    let arena = Arena::new();
    let run = "match random random --games 100 --rounds 4 --seed 1";
    let ran = arena.shell(&format!("ulimit -f 180; \"$REFEREE\" {run} --out full.db"));
    ran.exits(1).says("Check that the disk has room").says("referee resume full.db");
    assert!(arena.games("full.db").len() < 400 && arena.processes().is_empty());
    arena.ok("resume full.db");
    arena.ok(run);
    assert_eq!(arena.games("full.db"), arena.games(""));
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn few_descriptors_mean_fewer_workers_or_the_referees_own_error() {
    let arena = Arena::new();
    let run =
        |limit| arena.shell(&format!("ulimit -n {limit}; \"$REFEREE\" match hunt hunt --games 2 --rounds 8 -j 8"));
    run(50).exits(0).says("the limit on open files allows 2 of 8 workers");
    assert_eq!(column(&arena.games(""), "reason"), ["sunk"; 16]);
    run(16).exits(1).says("no bot was charged");
    assert_eq!(arena.games("").len(), 0);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_parent_that_ignores_sigchld_or_closed_the_streams_changes_nothing() {
    let arena = Arena::new();
    arena.shell("trap '' CHLD; exec \"$REFEREE\" match hunt parity --games 2 <&- >&- 2>&-").exits(0);
    assert_eq!(column(&arena.games(""), "reason"), ["sunk"; 2]);
}
