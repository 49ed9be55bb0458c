//! What played is what the results name.

use std::fs;

use serde_json::{Value, json};

use crate::support::*;

/// Writes the folder `mine`, whose bot stalls in its second game until the file `go` is there.
fn stalling_bot(arena: &Arena, bot_file: &str) {
    let bot = scripted("--at place --game 2 --touch ../stalled --wait-for ../go");
    arena.write("mine/run.sh", format!(". ./level.sh && echo $$ >> memory.txt && exec {bot}"));
    arena.write("mine/level.sh", "LEVEL=1");
    arena.write("mine/memory.txt", "");
    arena.write("mine/bot.toml", format!("command = 'sh run.sh'\n{bot_file}"));
}

const MATCH: &str = "match mine hunt --games 2 --rounds 2 -j 1 --move-ms 60000 --out run.db";

fn interrupt(arena: &Arena, arguments: &str) {
    let run = arena.start(arguments);
    arena.await_file("stalled");
    run.signal(Signal::INT);
    run.finish().exits(130);
    arena.write("go", "");
}

#[test]
fn a_bot_that_is_edited_during_a_run_is_marked_in_every_leaderboard() {
    for (level, changed) in [("LEVEL=2", json!(["mine"])), ("LEVEL=1", json!([]))] {
        let arena = Arena::new();
        stalling_bot(&arena, "");
        let run = arena.start(MATCH);
        arena.await_file("stalled");
        arena.write("mine/level.sh", level);
        arena.write("go", "");
        let ran = run.finish().exits(0);
        assert_eq!(arena.json("leaderboard run.db")["changed"], changed);
        arena.ok("report run.db --out page.html");
        let page = fs::read_to_string(arena.path("page.html")).unwrap();
        let others =
            [arena.ok("leaderboard run.db --format markdown"), arena.run("leaderboard run.db --format csv").stderr];
        for shown in [ran.stdout, ran.stderr, page].into_iter().chain(others) {
            assert_eq!(shown.contains("has changed since the run began (level.sh)"), changed != json!([]), "{shown}");
        }
    }
}

#[test]
fn a_bot_that_is_edited_before_resume_is_marked_and_one_that_wrote_its_own_data_is_not() {
    for (file, changed) in [("mine/level.sh", json!(["mine"])), ("mine/new.sh", json!([]))] {
        let arena = Arena::new();
        stalling_bot(&arena, "");
        interrupt(&arena, MATCH);
        arena.write(file, "LEVEL=2");
        assert_eq!(arena.run("resume run.db").exits(0).stderr.contains("has changed"), changed != json!([]));
        assert_eq!(arena.json("leaderboard run.db")["changed"], changed);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn in_the_sandbox_a_data_file_is_part_of_the_bot_and_a_builtin_has_a_version() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    crate::sandbox::contest(&arena, "games = 1\n[[bot]]\nbuiltin = 'hunt'", "");
    arena.write("entries/suspect/weights.txt", "1");
    arena.ok("tournament cup.toml --sandbox --out run.db");
    let earlier = "UPDATE run SET complete = 0; UPDATE bots SET fingerprint = 'builtin version 0' WHERE name = 'hunt'";
    rusqlite::Connection::open(arena.path("run.db")).unwrap().execute_batch(earlier).unwrap();
    arena.write("entries/suspect/weights.txt", "2");
    assert_eq!(arena.json("resume run.db")["changed"], json!(["hunt", "suspect"]));
}

#[test]
fn resume_builds_again_only_what_is_gone() {
    for (removed, builds) in [(None, 1), (Some("mine/level.sh"), 2), (Some("mine/table.dat"), 2)] {
        let arena = Arena::new();
        stalling_bot(&arena, r#"build = "sh -c 'printf LEVEL=1 > level.sh; : > table.dat; echo >> ../builds'""#);
        interrupt(&arena, MATCH);
        if let Some(file) = removed {
            fs::remove_file(arena.path(file)).unwrap();
        }
        assert_eq!(arena.json("resume run.db")["changed"], json!([]));
        assert_eq!(fs::read(arena.path("builds")).unwrap().len(), builds);
        assert!(arena.games("run.db").iter().all(|game| game["reason"] == "sunk"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn resume_leaves_an_unpinned_run_unpinned() {
    if !has(rustix::thread::sched_getaffinity(None).unwrap().count() > 1, "two cores") {
        return;
    }
    let arena = Arena::new();
    stalling_bot(&arena, "");
    arena.write("mine/level.sh", "nproc >> ../cores");
    interrupt(&arena, &format!("{MATCH} --no-pin"));
    arena.ok("resume run.db -j 1");
    let cores = fs::read_to_string(arena.path("cores")).unwrap();
    assert!(cores.lines().count() == 3 && cores.lines().all(|count| count != "1"), "{cores}");
}

#[test]
fn two_builds_may_share_a_folder_but_not_an_output() {
    let bot = |build: &str, command: &str, level: u8| {
        let build = json!(["sh", "-c", build]);
        format!(
            "[[bot]]\nname = 'v{level}'\ndir = 'src'\nbuild = {build}\ncommand = '{command}'\nenv = {{ LEVEL = {level} }}\n"
        )
    };
    let both = |build: &str| bot(build, "sh out.sh", 1) + &bot(build, "sh out.sh", 2);
    let copy = |extra: &str, output: &str| format!("(cat play; echo {extra}) > {output}");
    let lazy = |target: &str| format!(": {target}; test -e bot || cp /bin/true bot");
    for (bots, code, words) in [
        (
            bot(&copy("1", "out.sh"), "sh out.sh", 1) + &bot(&copy("2", "out.sh"), "sh out.sh", 2),
            2,
            "built differently",
        ),
        (bot(&copy("1", "part.sh"), "sh main.sh", 1) + &bot(&copy("2", "part.sh"), "sh main.sh", 2), 2, "part.sh"),
        (both(&copy("$LEVEL", "out.sh")), 2, "built differently"),
        (bot(&lazy("one"), "./bot", 1) + &bot(&lazy("two"), "./bot", 1).replace("v1", "v2"), 2, "built differently"),
        (bot(&copy("1", "1.sh"), "sh 1.sh", 1) + &bot(&copy("2", "2.sh"), "sh 2.sh", 2), 0, ""),
        (both(&copy("", "out.sh")), 0, ""),
        (both(&copy("$$", "out.sh")), 0, "if `env` changes their build"),
    ] {
        let arena = Arena::new();
        arena.write("src/play", format!("exec {}\n", scripted("")));
        arena.write("src/main.sh", ". ./part.sh");
        arena.write("cup.toml", bots);
        arena.run("tournament cup.toml --dry-run").exits(code).says(words);
    }
}

#[test]
fn shards_that_build_nothing_leave_out_an_entry_whose_build_failed() {
    let arena = Arena::new();
    for name in ["a", "b", "broken"] {
        let command = Value::from(scripted(""));
        arena.write(&format!("entries/{name}/bot.toml"), format!("command = {command}\nbuild = 'test -e source'"));
    }
    for name in ["a", "b"] {
        arena.write(&format!("entries/{name}/source"), "");
    }
    arena.write("cup.toml", "entries = ['entries/*']\nsandbox = false\ngames = 2\nrounds = 2\nseed = 1");
    arena.ok("tournament cup.toml --dry-run");
    for shard in 1..=2 {
        arena.ok(&format!("tournament cup.toml --no-build --shard {shard}/2 --out {shard}.db"));
    }
    let merged = arena.json("merge 1.db 2.db --out merged.db");
    let whole = arena.json("tournament cup.toml --out whole.db");
    assert_eq!((arena.games("merged.db"), &merged["excluded"]), (arena.games("whole.db"), &whole["excluded"]));
    assert_eq!(merged["excluded"][0]["bot"], "broken");

    arena.write("entries/broken/source", "");
    arena.ok("tournament cup.toml --dry-run");
    assert_eq!(arena.json("tournament cup.toml --no-build --dry-run")["excluded"], json!([]));
}

#[test]
fn a_change_in_any_shard_is_kept_by_merge() {
    let arena = Arena::new();
    arena.tournament("games = 1\nrounds = 2\nseed = 1", &[("a", "hunt"), ("b", "parity")]);
    for shard in 1..=2 {
        arena.ok(&format!("tournament cup.toml --shard {shard}/2 --out {shard}.db"));
    }
    rusqlite::Connection::open(arena.path("2.db"))
        .unwrap()
        .execute_batch("INSERT INTO changes VALUES (1, NULL)")
        .unwrap();
    assert_eq!(arena.json("merge 1.db 2.db --out merged.db")["changed"], json!(["b"]));
}
