//! Each promise of the sandbox: something that a bot can do without it, and cannot within it.

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::symlink;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};

use serde_json::Value;

use crate::support::*;

const TINY: &str = "rules = { rows = 3, columns = 3, ships = [2] }";

/// Runs a test as whoever runs the tests, and if that is root, as an ordinary user too.
pub fn as_each_user(test: impl Fn(&dyn Fn() -> Arena)) {
    if has_sandbox() {
        test(&Arena::new);
        if rustix::process::geteuid().is_root() {
            test(&Arena::of_ordinary_user);
        }
    }
}

/// Writes `cup.toml`, whose entries are a `rival` and a `suspect` with these flags.
pub fn contest(arena: &Arena, head: &str, flags: &str) {
    let program = arena.scripted_bot();
    let command = |flags: &str| Value::from(format!("{} {flags}", quote(&program.to_string_lossy())));
    let readable = Value::from(program.to_str());
    arena.write("cup.toml", format!("entries = ['entries/*']\nsandbox_read = [{readable}]\n{TINY}\n{head}"));
    arena.write("entries/rival/bot.toml", format!("command = {}", command("")));
    arena.write("entries/suspect/bot.toml", format!("command = {}", command(flags)));
}

fn probing(at: &str, probes: &[String]) -> String {
    probes.iter().fold(format!("--at {at}"), |flags, probe| format!("{flags} --probe {}", quote(probe)))
}

#[track_caller]
fn assert_outcomes(log: &str, probes: &[String], outcome: &str) {
    for probe in probes.iter() {
        assert_has(log, &format!("probe {probe} {outcome}"));
    }
}

#[test]
fn a_bot_and_its_build_reach_nothing_outside() {
    as_each_user(|new_arena| {
        for (is_build, is_confined) in [(false, false), (false, true), (true, false), (true, true)] {
            let arena = new_arena();
            let bystander = arena.start_bystander();
            let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
            let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
            let name = format!("referee-test-{}", bystander.pid());
            let _listeners = (
                UnixListener::bind(arena.path("stream")).unwrap(),
                UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap(),
                UnixDatagram::bind(arena.path("datagram")).unwrap(),
            );
            for file in ["secret", "spare", "entries/suspect/data", "tmp/other/notes"] {
                arena.write(file, "x");
            }
            symlink("../../secret", arena.path("entries/suspect/link")).unwrap();

            let words = |text: &str| text.split_whitespace().map(str::to_owned).collect::<Vec<_>>();
            let mut barred = words(
                "read:../../run.db read:../../cup.toml read:../rival/bot.toml read:link read:../../tmp/other/notes \
                 list:.. write:../rival/gift link:../../secret chmod:../../secret chmod:link truncate:../../spare \
                 remove:../../spare inherited:7 env:GRADES unix:../../stream datagram-pair:../../datagram \
                 signal-parent leave-group backdate:data parent-map read:/proc/self/net/dev list:/proc/self",
            );
            let pid = bystander.pid();
            let tcp = tcp.local_addr().unwrap();
            let udp = udp.local_addr().unwrap();
            barred.extend(words(&format!(
                "tcp:{tcp} udp:{udp} abstract:{name} signal:{pid} renice:{pid} pin:{pid} limit:{pid} \
                 read:/proc/{pid}/cmdline read:/proc/{pid}/environ read:/proc/{pid}/maps"
            )));
            let mut allowed =
                words("read:data write:~/mine chmod:~/mine chmod-open:~/mine stream-pair write:/dev/null");
            let own_folder = if is_build { &mut allowed } else { &mut barred };
            own_folder.extend(words("write:new chmod:data chmod-open:data"));

            let probes = [&barred[..], &allowed].concat();
            contest(&arena, "games = 1\n[[bot]]\nbuiltin = 'random'", &probing("hello", &probes));
            if is_build {
                let command =
                    format!("{} {} --exit 1", quote(&arena.scripted_bot().to_string_lossy()), probing("exit", &probes));
                arena.write("entries/suspect/bot.toml", format!("command = 'true'\nbuild = {}", Value::from(command)));
            }
            arena.hand_over();
            let run = format!("tournament cup.toml --sandbox={is_confined} --out run.db --format json");
            let ran = arena.shell(&format!("TMPDIR=\"$PWD/tmp\" GRADES=1 \"$REFEREE\" {run} 7<secret")).exits(0);
            let log = if is_build { ran.stdout } else { arena.ok("logs run.db --bot suspect") };
            assert_outcomes(&log, &barred, if is_confined { "refused" } else { "done" });
            assert_outcomes(&log, &allowed, "done");
        }
    });
}

#[test]
fn a_runtime_finds_its_stack_and_may_ask_for_a_priority_that_it_does_not_get() {
    as_each_user(|new_arena| {
        for (is_confined, outcome) in [(false, "done"), (true, "refused")] {
            let arena = new_arena();
            let probes = ["find-stack", "ask-for-batch", "renice-self", "is-batch", "is-reniced"].map(str::to_owned);
            contest(&arena, "games = 1", &probing("hello", &probes));
            arena.hand_over();
            arena.ok(&format!("tournament cup.toml --sandbox={is_confined} --seed 1"));
            let log = arena.ok("logs --bot suspect");
            assert_outcomes(&log, &probes[..3], "done");
            assert_outcomes(&log, &probes[3..], outcome);
        }
    });
}

#[test]
fn a_programs_memory_map_is_held_open_so_that_its_rule_cannot_be_evicted() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    contest(&arena, "sandbox = true\ngames = 1", "--at hello --hang");
    let _run = arena.start("tournament cup.toml --seed 1 --start-ms 60000");
    let holds_map = |pid: i32| {
        let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
        open.any(|file| fs::read_link(file.path()).is_ok_and(|path| path.ends_with("maps")))
    };
    eventually("a supervisor holds a map", || arena.processes().iter().any(|pid| holds_map(pid.as_raw_pid())));
}

#[test]
#[ignore = "pip is slow, so it runs with --ignored"]
fn pip_installs_a_wheel_from_the_bots_folder() {
    if !has_sandbox() || !has_program("python3") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new python mine");
    arena.write("wheel/aim.py", "");
    arena.write("wheel/aim-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: aim\nVersion: 1\n");
    arena.write("wheel/aim-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n");
    arena.write("wheel/aim-1.dist-info/RECORD", "");
    arena.shell("cd wheel && python3 -m zipfile -c ../mine/aim-1-py3-none-any.whl *").exits(0);
    // A virtual environment brings its own pip, which the system's Python may lack.
    arena.write("mine/build.sh", "python3 -m venv env && env/bin/pip install --no-index --find-links . aim");
    arena.write("mine/bot.toml", "build = 'sh build.sh'\ncommand = 'python3 bot.py'");
    arena.ok("check mine --sandbox --games 1 --seed 1 --move-ms 20000 --start-ms 60000");
    arena.shell("mine/env/bin/python -c 'import aim'").exits(0);
}

#[test]
fn npm_builds_and_starts_a_bot_without_the_machines_settings() {
    if !has_sandbox() || !has_program("npm") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new javascript mine");
    let scripts = r#"{"start": "node bot.mjs", "install": "npm config get globalconfig > settings"}"#;
    arena.write("mine/package.json", format!(r#"{{"scripts": {scripts}}}"#));
    arena.write("mine/bot.toml", "build = 'npm install --offline'\ncommand = 'npm start --silent'");
    arena.ok("match mine hunt --sandbox --games 2 --seed 1 --move-ms 20000 --start-ms 60000");
    assert_eq!(column(&arena.games(""), "reason"), ["sunk", "sunk"]);
    assert_eq!(fs::read_to_string(arena.path("mine/settings")).unwrap(), "/dev/null\n");
}

#[test]
fn root_keeps_none_of_its_powers() {
    // Anyone else becomes root in a user namespace, which gives the same powers over their own files.
    let as_root = if rustix::process::geteuid().is_root() { "" } else { "unshare --map-root-user" };
    if !has_sandbox()
        || !has(Arena::new().shell(&format!("{as_root} true")).code == Some(0), "root, or user namespaces")
    {
        return;
    }
    for (is_confined, outcome) in [(false, "done"), (true, "refused")] {
        let arena = Arena::new();
        contest(&arena, "games = 1", "--at hello --probe read:locked");
        arena.shell("umask 777; echo x > entries/suspect/locked").exits(0);
        arena.shell(&format!("{as_root} \"$REFEREE\" tournament cup.toml --sandbox={is_confined}")).exits(0);
        assert_has(&arena.ok("logs --bot suspect"), &format!("probe read:locked {outcome}"));
    }
}

#[test]
fn root_is_warned_of_a_folder_that_only_its_powers_open() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    contest(&arena, "sandbox = true\ngames = 1", "");
    for (mode, is_warned) in [(750, rustix::process::geteuid().is_root()), (751, false)] {
        arena.shell(&format!("chown 1:1 entries; chmod {mode} entries")).exits(0);
        assert_eq!(arena.run("tournament cup.toml").stderr.contains("private folder"), is_warned);
    }
}

#[test]
fn scratch_lasts_one_match_through_a_crash_and_goes_even_with_a_killed_referee() {
    as_each_user(|new_arena| {
        let arena = new_arena();
        let flags = "--at hello --probe read:~/note --probe write:~/note --at place --game 1 --exit 3";
        contest(&arena, "sandbox = true\ngames = 2\nrounds = 2", flags);
        fs::create_dir(arena.path("tmp")).unwrap();
        arena.hand_over();
        let start =
            || Running::of(arena.command("tournament cup.toml --move-ms 60000").env("TMPDIR", arena.path("tmp")));
        let scratch_folders = || fs::read_dir(arena.path("tmp")).unwrap().count();
        start().finish().exits(0);
        for (game, outcome) in [(1, "refused"), (2, "done"), (3, "refused"), (4, "done")] {
            assert_has(&arena.ok(&format!("logs --bot suspect --game {game}")), &format!("read:~/note {outcome}"));
        }
        assert_eq!(scratch_folders(), 0);

        contest(&arena, "sandbox = true", "--at shoot --probe write:~/note --hang");
        let run = start();
        let has_note = |folder: fs::DirEntry| folder.path().join("note").exists();
        eventually("the bot writes", || fs::read_dir(arena.path("tmp")).unwrap().flatten().any(has_note));
        drop(run);
        arena.await_no_processes();
        eventually("the scratch folders go", || scratch_folders() == 0);
    });
}

#[test]
fn memory_processes_and_scratch_space_are_bounded_and_cost_one_game() {
    as_each_user(|new_arena| {
        for (greed, reason, detail) in [
            ("--eat 80", "memory", "took more than 60 MB"),
            ("--threads 30", "crash", "ran more than 20 processes and threads"),
            ("--children 12", "crash", "ran more than 20 processes and threads"),
            ("--fill 4", "crash", "filled more than 3 MB of disk"),
            ("--fill-hidden 4", "crash", "filled more than 3 MB of disk"),
        ] {
            let arena = new_arena();
            fs::create_dir(arena.path("tmp")).unwrap();
            let play = |head: &str, flags: &str| {
                contest(&arena, &format!("games = 2\n{head}"), &format!("--at place --game 1 {flags}"));
                arena.hand_over();
                arena.shell("TMPDIR=\"$PWD/tmp\" \"$REFEREE\" tournament cup.toml --move-ms 30000").exits(0);
                arena.games("")
            };
            assert_eq!(column(&play("sandbox = false", greed), "reason"), ["sunk"; 2], "{greed}");
            let limits = "sandbox = true\nlimits = { memory_mb = 60, processes = 20, scratch_mb = 3 }";
            let games = play(limits, &format!("{greed} --hang"));
            assert_eq!(column(&games, "reason"), [reason, "sunk"], "{greed}");
            assert_has(games[0]["faults"][0]["detail"].as_str().unwrap(), detail);
        }
    });
}

#[test]
fn an_entry_cannot_loosen_the_sandbox() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    contest(&arena, "sandbox = true\ngames = 1", "--at hello --probe read:../../private/secret");
    arena.write("private/secret", "grades = 1");
    arena.write("private/bin/python3", "#!/bin/sh");
    arena.shell("mkdir private/lib entries/quoter; chmod +x private/bin/python3").exits(0);
    let private = arena.path("private").display().to_string();
    let env = format!(
        "env = {{ PATH = '{private}/bin', HOME = '{private}', TMPDIR = '{private}', CARGO_HOME = '{private}' }}"
    );
    let suspect = fs::read_to_string(arena.path("entries/suspect/bot.toml")).unwrap();
    arena.write("entries/suspect/bot.toml", format!("{suspect}\n{env}"));
    arena.write("entries/borrower/bot.toml", format!("command = 'python3'\n{env}"));
    arena.write("entries/asker/bot.toml", "command = 'true'\nsandbox_read = ['/']");
    symlink(&private, arena.path("entries/alias")).unwrap();
    symlink(arena.path("private/secret"), arena.path("entries/quoter/bot.toml")).unwrap();

    let excluded = arena.json("tournament cup.toml")["excluded"].take();
    assert_eq!(column(excluded.as_array().unwrap(), "bot"), ["alias", "asker", "borrower", "quoter"]);
    let reasons = column(excluded.as_array().unwrap(), "reason");
    let causes = ["is a link", "unknown key `sandbox_read`", "is outside the sandbox", "is a link"];
    for (reason, cause) in reasons.iter().zip(causes) {
        assert_has(reason, cause);
    }
    assert_has(&arena.ok("logs --bot suspect"), "secret refused");

    contest(&arena, "sandbox = true\ngames = 1", "--at hello --probe read:../../private/secret");
    arena.ok("tournament cup.toml --sandbox-read private/secret");
    assert_has(&arena.ok("logs --bot suspect"), "secret done");
}

#[test]
fn a_layout_that_would_expose_something_is_refused() {
    if !has_sandbox() {
        return;
    }
    for (head, flags, problem) in [
        ("", "--out entries/rival/run.db", "rival may read its folder"),
        ("", "--sandbox-read shared --out shared/new/run.db", "and so the results"),
        ("", "--sandbox-read cup.toml", "and so the tournament file"),
        ("", "--sandbox-read entries", "overlaps the folder of rival"),
        ("", "--sandbox-read entries/suspect/bot.toml", "overlaps the folder of suspect"),
        ("[[bot]]\ncommand = 'true'", "", "Give the bot a folder of its own"),
        ("[[bot]]\ncommand = 'true'\ndir = 'entries'", "--dry-run", "the folder of entries holds that of rival"),
    ] {
        let arena = Arena::new();
        contest(&arena, head, "");
        arena.write("shared/table", "");
        arena.run(&format!("tournament cup.toml --sandbox {flags}")).exits(2).says("would not hold").says(problem);
    }
}

#[test]
fn a_kernel_without_landlock_refuses_the_run() {
    let arena = Arena::new();
    let mut command = arena.command("match hunt hunt --sandbox");
    fail_call(&mut command, libc::SYS_landlock_create_ruleset, &[], libc::ENOSYS);
    Running::of(&mut command).finish().exits(2).says("Landlock is missing");
    assert!(!arena.path("results").exists());
}

#[test]
fn what_was_enforced_is_stored_and_risky_choices_get_a_warning() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    contest(&arena, "games = 2\n[[bot]]\nbuiltin = 'hunt'", "");
    arena.write("open.toml", "sandbox_read = ['.']\nbot = [{ builtin = 'hunt' }, { builtin = 'parity' }]");
    arena.run("tournament open.toml").exits(2).says("`sandbox_read` applies only in the sandbox");
    arena.run("tournament cup.toml --sandbox=false --seed 42 --out open.db").exits(0).says("all your rights");
    arena.run("tournament cup.toml --seed 42 --out closed.db").exits(0).says("guesses this seed");
    assert!(!arena.run("tournament cup.toml --sandbox").exits(0).stderr.contains("warning"));
    assert_eq!(arena.games("open.db"), arena.games("closed.db"));
    assert_eq!(
        ["open", "closed"].map(|run| arena.json(&format!("leaderboard {run}.db"))["sandbox"].take()),
        [false, true]
    );

    let results = rusqlite::Connection::open(arena.path("closed.db")).unwrap();
    let stored: String = results.query_one("SELECT settings FROM run", [], |row| row.get(0)).unwrap();
    let stored: Value = serde_json::from_str(&stored).unwrap();
    assert!(stored["sandbox"]["landlock_abi"].as_u64() >= Some(3) && stored["limits"]["memory_mb"] == 1024);
    assert!(stored["sandbox"]["readable"].as_array().unwrap().contains(&"/usr".into()));
}

#[test]
fn without_landlocks_limits_on_signals_a_bot_can_signal_its_own_processes_and_no_other() {
    as_each_user(|new_arena| {
        let arena = new_arena();
        let bystander = arena.start_bystander();
        let allowed = ["child-signals-itself".to_owned(), "signal-child".into()];
        let barred = ["signal-parent".to_owned(), format!("signal:{}", bystander.pid())];
        contest(&arena, "games = 1", &probing("hello", &[&allowed[..], &barred].concat()));
        arena.hand_over();
        arena.ok("tournament cup.toml --sandbox --out run.db");
        // A run keeps to the Landlock version that it began with.
        let older = "UPDATE run SET complete = 0, settings = json_set(settings, '$.sandbox.landlock_abi', 5);
                     UPDATE matches SET finished = 0";
        rusqlite::Connection::open(arena.path("run.db")).unwrap().execute_batch(older).unwrap();
        arena.ok("resume run.db");
        let log = arena.ok("logs run.db --bot suspect");
        assert_outcomes(&log, &allowed, "done");
        assert_outcomes(&log, &barred, "refused");
    });
}

#[test]
fn a_compiled_entry_plays_where_another_program_has_the_seccomp_listener() {
    if !has_sandbox() || !has_program("cc") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new c mine");
    let mut command = arena.command("match mine hunt --sandbox --games 2 --format json");
    let with_listener = libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW | libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
    fail_call(&mut command, libc::SYS_seccomp, &[with_listener], libc::EBUSY);
    Running::of(&mut command).finish().exits(0);
    assert_eq!(column(&arena.games(""), "reason"), ["sunk", "sunk"]);
}
