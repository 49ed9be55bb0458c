//! No bot gets round a limit, and none is blamed for what is not its doing.

use serde_json::Value;

use crate::sandbox::{as_each_user, contest};
use crate::support::*;

/// Plays one game in the sandbox, and returns its faults.
fn faults(arena: &Arena, flags: &str, limits: &str) -> Vec<Value> {
    contest(arena, "games = 1", flags);
    arena.hand_over();
    arena.ok(&format!("tournament cup.toml --sandbox {limits}"));
    arena.games("")[0]["faults"].as_array().unwrap().clone()
}

#[test]
fn time_in_children_that_nobody_waits_for_is_charged() {
    as_each_user(|new_arena| {
        let faults = faults(&new_arena(), "--at place --spin-unwaited 3000", "--move-ms 500");
        assert_eq!(faults[0]["reason"], "timeout");
        assert_has(faults[0]["hint"].as_str().unwrap(), "SIGCHLD");
    });
}

#[test]
fn children_that_are_waited_for_do_not_cover_for_those_that_are_not() {
    as_each_user(|new_arena| {
        let faults = faults(&new_arena(), "--at place --spin-masked 600", "--move-ms 400");
        assert_eq!(faults[0]["reason"], "timeout");
        assert_has(faults[0]["hint"].as_str().unwrap(), "SIGCHLD");
    });
}

#[test]
fn an_action_for_sigchld_is_believed_only_if_no_other_thread_could_change_it() {
    if !has_sandbox() {
        return;
    }
    // The scripted bot has two threads. The hint names SIGCHLD only if real time was charged.
    let hint = |flags: &str| faults(&Arena::new(), flags, "--move-ms 200")[0]["hint"].to_string();
    assert_has(&hint("--at hello --handle-sigchld --at place --wait-for-child hang"), "SIGCHLD");
    assert!(!hint("--at hello --handle-sigchld --at place --hang").contains("SIGCHLD"));

    for shell in ["sh", "bash"] {
        let arena = Arena::new();
        arena.write("mine/bot.toml", format!("command = '{shell} bot.sh'"));
        arena.write("mine/bot.sh", "read m; sleep 0 & wait; echo $(echo {} | cat); read m; sleep 30; exit");
        arena.ok("match mine hunt --sandbox --games 1 --move-ms 200");
        let fault = &arena.games("")[0]["faults"][0];
        assert_eq!([&fault["reason"], &fault["message"]], ["timeout", "place"]);
        assert!(!fault["hint"].to_string().contains("SIGCHLD"), "{shell}");
    }
}

#[test]
fn the_time_to_exit_is_the_bots_own() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at exit --touch leaving --wait-for stopped --spin 100"));
    let check = arena.start(&format!("check {bot} --size 3 --ships 2 --games 1 --seed 1"));
    arena.await_file("leaving");
    // A suspension takes real time from it as a busy core does, and slows no other test.
    let processes = arena.processes();
    let signal_all = |signal| {
        for &pid in &processes {
            // An opponent may have gone since.
            let _ = rustix::process::kill_process(pid, signal);
        }
    };
    signal_all(Signal::STOP);
    std::thread::sleep(std::time::Duration::from_millis(1200));
    arena.write("stopped", "");
    signal_all(Signal::CONT);
    assert_has(&check.finish().exits(0).stdout, "it exited");
}

#[test]
fn a_build_that_fails_on_a_full_disk_is_charged_to_no_entry() {
    let arena = Arena::new();
    let private = "unshare --map-root-user --mount";
    if !has(arena.shell(&format!("{private} true")).code == Some(0), "user namespaces") {
        return;
    }
    arena.tournament("entries = ['small/*']\nsandbox = false\ngames = 1", &[("a", "hunt"), ("b", "parity")]);
    arena.write("mine/bot.toml", "command = 'true'\nbuild = 'sh build.sh'");
    let run = r#"mount -t tmpfs -o size=8m tmpfs small && cp -r mine small && "$REFEREE" tournament cup.toml"#;
    let with_build = |script: &str| {
        arena.write("mine/build.sh", script);
        arena.shell(&format!("mkdir -p small && {private} sh -c '{run}'"))
    };
    with_build("head -c 9000000 /dev/zero >table 2>/dev/null").exits(1).says("is full, or nearly so");
    with_build("head -c 9000000 /dev/zero >table; rm table; exit 1").exits(1).says("no bot was charged");
    with_build("exit 1").exits(0);
}

#[test]
fn memory_and_deleted_files_count_wherever_they_are_held() {
    as_each_user(|new_arena| {
        for (action, words) in [
            ("--without-main-thread eat=100", "took more than 40 MB"),
            ("--eat-shared 100", "took more than 40 MB"),
            ("--eat-unmapped 100", "took more than 40 MB"),
            ("--without-main-thread fill-hidden=12", "filled more than 8 MB"),
        ] {
            let faults = faults(
                &new_arena(),
                &format!("--at place {action} --hang"),
                "--memory-mb 40 --scratch-mb 8 --move-ms 30000",
            );
            assert_has(faults[0]["detail"].as_str().unwrap(), words);
        }
    });
}

#[test]
fn memory_counts_once_however_many_processes_use_it() {
    as_each_user(|new_arena| {
        for flags in ["--eat 60 --vfork 200", "--eat-shared 60 --sleep 200"] {
            assert_eq!(
                faults(&new_arena(), &format!("--at place {flags}"), "--memory-mb 100 --move-ms 30000"),
                [] as [Value; 0]
            );
        }
    });
}

#[test]
fn a_bot_that_will_not_stay_paused_loses_and_one_that_does_may_think_between_moves() {
    if !has_sandbox() {
        return;
    }
    for (flags, reason) in [("--wake --burn 1", "crash"), ("--burn 1", "sunk")] {
        let arena = Arena::new();
        contest(&arena, "games = 1", &format!("--at hello {flags}"));
        arena.write(
            "entries/rival/bot.toml",
            format!("command = {}", Value::from(scripted("--at shoot --shot 1 --sleep 1500"))),
        );
        arena.ok("tournament cup.toml --sandbox --move-ms 30000");
        let game = &arena.games("")[0];
        assert_eq!(game["reason"], reason);
        assert!(
            reason == "sunk" || game["winner"] == "rival" && game["faults"].to_string().contains("while it was paused")
        );
    }
}

#[test]
fn garbage_does_not_count_against_java_under_a_small_limit() {
    if !has_program("javac") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new java mine");
    let source = std::fs::read_to_string(arena.path("mine/Bot.java")).unwrap();
    let garbage = "static byte[] junk; static { for (int i = 0; i < 1000; i++) junk = new byte[1 << 20]; }\n}";
    arena.write("mine/Bot.java", source.trim_end().strip_suffix('}').unwrap().to_owned() + garbage);
    // The flag makes every machine look like a large one.
    for command in ["java -XX:MaxRAM=64g -XX:+UseSerialGC Bot", "sh -c 'exec java -XX:MaxRAM=64g -XX:+UseSerialGC Bot'"]
    {
        arena.write("mine/bot.toml", format!("build = 'javac Bot.java'\ncommand = \"{command}\""));
        arena.ok("match mine hunt --games 2 --memory-mb 128 --move-ms 30000 --start-ms 60000");
        assert_eq!(column(&arena.games(""), "reason"), ["sunk", "sunk"], "{command}");
    }
}

#[test]
fn a_full_tmpdir_stops_the_run_and_is_charged_to_no_bot() {
    let arena = Arena::new();
    let private = "unshare --map-root-user --mount";
    if !has_sandbox() || !has(arena.shell(&format!("{private} true")).code == Some(0), "user namespaces") {
        return;
    }
    contest(&arena, "games = 2", "--at hello --fill 2");
    let fill = "mkdir small && mount -t tmpfs -o size=1m tmpfs small";
    let run = r#"TMPDIR="$PWD/small" "$REFEREE" tournament cup.toml --sandbox"#;
    arena.shell(&format!("{private} sh -c '{fill} && {run}'")).exits(1).says("is full").says("no bot was charged");
    assert_eq!(arena.games(""), [] as [Value; 0]);
}

#[test]
fn a_bot_that_a_scheduler_ends_just_before_the_referee_has_no_fault() {
    let arena = Arena::new();
    // Java answers SIGTERM with this status.
    let bot = quote(&scripted("--at shoot --touch stalled --wait-for signalled --touch ending --exit 143"));
    let run = arena.start(&format!("match {bot} hunt --games 1 --move-ms 60000"));
    arena.await_file("stalled");
    arena.write("signalled", "");
    arena.await_file("ending");
    std::thread::sleep(std::time::Duration::from_millis(200));
    run.signal(Signal::TERM);
    run.finish().exits(130);
    assert_eq!(arena.games(""), [] as [Value; 0]);
}
