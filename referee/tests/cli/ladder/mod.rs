//! A standing ladder, from `new` to `final`.

mod chaos;
mod playing;
mod rejudging;
mod season;
mod trouble;
mod versions;

use serde_json::Value;

use crate::support::*;

/// A ladder in `lab`, on a small board and with only the two quickest builtins.
fn small_ladder(flags: &str) -> Arena {
    let arena = Arena::new();
    arena.ok(&format!("ladder new lab --size 6 --games 20 --seed 1 --move-ms 30000 {flags}"));
    arena.ok("ladder retire lab admiral");
    arena.ok("ladder retire lab density");
    set(&arena, "placed_within = 50", "placed_within = 120");
    arena
}

#[track_caller]
fn set(arena: &Arena, old: &str, new: &str) {
    let file = std::fs::read_to_string(arena.path("lab/ladder.toml")).unwrap();
    assert_has(&file, old);
    arena.write("lab/ladder.toml", file.replacen(old, new, 1));
}

/// Writes a bot that performs the scripted bot's actions `first`, and then plays as a builtin.
fn write_bot(arena: &Arena, folder: &str, first: &str, builtin: &str) {
    arena.write(
        &format!("{folder}/bot.toml"),
        format!("command = {}\n", one_off(&format!("{first} --become {builtin}"))),
    );
}

fn add_build(arena: &Arena, folder: &str, actions: &str) {
    let path = format!("{folder}/bot.toml");
    let file = std::fs::read_to_string(arena.path(&path)).unwrap();
    arena.write(&path, format!("{file}build = {}", one_off(actions)));
}

/// Writes a bot that does `first` in a shell, and then plays as a builtin.
fn write_shell_bot(arena: &Arena, folder: &str, first: &str, builtin: &str) {
    arena.write(&format!("{folder}/bot.toml"), "command = 'sh bot.sh'");
    arena.write(&format!("{folder}/bot.sh"), format!("{first}\nexec \"$REFEREE\" bot {builtin}"));
}

/// Each result of `add`, such as `ada@1 active`.
#[track_caller]
fn add(arena: &Arena, arguments: &str) -> Vec<String> {
    let ran = arena.run(&format!("ladder add lab {arguments} --format json"));
    let added: Vec<Value> = serde_json::from_str(&ran.stdout).expect(&ran.stderr);
    ran.exits(added.iter().any(|it| it["status"] == "rejected").into());
    added.iter().map(|it| format!("{}@{} {}", it["bot"], it["version"], it["status"]).replace('"', "")).collect()
}

fn active(arena: &Arena) -> Vec<String> {
    let rows = arena.json("leaderboard lab")["standings"].take();
    let name = |row: &Value| format!("{}@{}", row["bot"].as_str().unwrap(), row["version"]);
    let mut names = Vec::from_iter(rows.as_array().unwrap().iter().map(name));
    names.sort();
    names
}

fn games_of(arena: &Arena, bot: &str) -> u64 {
    standing(&arena.json("leaderboard lab"), bot)["games"].as_u64().unwrap()
}

fn database(arena: &Arena) -> rusqlite::Connection {
    rusqlite::Connection::open(arena.path("lab/ladder.db")).unwrap()
}
