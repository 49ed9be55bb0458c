//! What must be the same on every system.

use std::fs;

use serde_json::json;

use crate::support::*;

#[test]
fn arguments_reach_the_bot_exactly() {
    let words = ["two words", "\"quoted\"", r"C:\a dir\", r#"\\"\"#, "%PATH% $HOME ^&|<> *", "é✕", "it's"];
    let flags = words.iter().flat_map(|word| ["--log", word]);
    let arguments = Vec::from_iter(["--at", "hello", "--log-arguments", "--at", "other"].into_iter().chain(flags));
    let arena = Arena::new();
    let program = scripted_bot();
    arena.write(
        "mine/bot.toml",
        format!("command = {}", json!([&[program.to_str().unwrap()], &arguments[..]].concat())),
    );
    arena.ok("match mine hunt --games 1 --size 5");
    assert_has(&arena.ok("logs --bot mine"), &json!(arguments).to_string());
}

#[test]
fn cpu_time_counts_in_a_child_too() {
    let games = Arena::new().duel("--at place --wait-for-child spin=60000", "--games 1 --move-ms 1000");
    assert_eq!(games[0]["reason"], "timeout");
    assert_has(games[0]["faults"][0]["hint"].as_str().unwrap(), "still computing");
}

#[test]
fn the_memory_of_a_detached_orphan_counts() {
    let flags = "--at place --wait-for-child 'setsid big-child' --hang";
    let games = Arena::new().duel(flags, "--games 1 --memory-mb 100 --move-ms 30000");
    assert_eq!(games[0]["reason"], "memory");
}

#[test]
#[cfg_attr(target_os = "linux", ignore = "Linux has the sandbox")]
fn the_sandbox_is_refused_where_there_is_none() {
    let arena = Arena::new();
    for command in ["match hunt hunt --sandbox", "check hunt --sandbox", "ladder new club --sandbox"] {
        arena.run(command).exits(2).says("the sandbox cannot be enforced: it needs Linux");
    }
    assert_eq!(fs::read_dir(arena.path("")).unwrap().count(), 0);
}

/// Git makes no links on Windows, and a package can hold only what is in its own folder.
#[test]
fn each_crate_has_true_copies_of_the_files_that_its_package_needs() {
    let read = |path: &str| fs::read_to_string(repository().join(path)).unwrap();
    for name in ["game", "bots", "process", "engine", "web", "referee"] {
        assert!(read(&format!("{name}/LICENSE")) == read("LICENSE"), "copy LICENSE to {name}/");
    }
    assert!(read("web/protocol.md") == read("protocol.md"), "copy protocol.md to web/");
}

#[test]
fn this_machine_plays_as_a_worker_beside_a_launcher_that_fails() {
    let arena = Arena::new();
    crate::params::write_bot(&arena, "", "");
    let run = "match mybot hunt --size 5 --games 2 --seed 1 --move-ms 60000 --start-ms 60000";
    arena.ok(&format!("{run} --out here.db"));
    arena.run(&format!("{run} --out there.db --on no-such-launcher")).exits(0).says("gives no worker");
    assert_eq!(arena.games("there.db"), arena.games("here.db"));
}
