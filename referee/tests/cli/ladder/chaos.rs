//! `add`, `run`, `rejudge` and `backup` are killed at random moments.
//! No accepted version or finished match is lost or doubled.
//!
//! `CHAOS_KILLS` sets the number of kills.

use std::collections::BTreeSet;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::*;

/// The id, score and moves of the last match up to an id, among those without `bo`, whose games are voided.
/// An export would take longer each time, as play goes on.
fn newest_match(arena: &Arena, up_to: u32) -> (u32, String) {
    let sql = "WITH voided AS (SELECT id FROM versions WHERE bot = 'bo')
               SELECT id, json_array(round, bot_a, bot_b, wins_a, wins_b,
                   (SELECT group_concat(hex(moves)) FROM games WHERE id BETWEEN first_game AND first_game + 19))
               FROM matches WHERE id <= ? AND bot_a NOT IN voided AND bot_b NOT IN voided ORDER BY id DESC LIMIT 1";
    database(arena).query_one(sql, [up_to], |row| row.try_into()).unwrap()
}

/// Every match is there once and in full, the scores agree with the games, and no version lacks its source.
fn assert_whole(arena: &Arena, ladder: &str) {
    let games = arena.games(ladder);
    assert!(games.is_sorted_by(|earlier, later| earlier["id"].as_u64() < later["id"].as_u64()));
    assert!(games.iter().all(|game| game["reason"] == "sunk"));
    let rounds = BTreeSet::from_iter(games.iter().map(|game| game["round"].as_u64()));
    let leaderboard = arena.json(&format!("leaderboard {ladder} --all-versions"));
    assert!(leaderboard["games"] == games.len() && games.len() == 20 * rounds.len());
    for row in leaderboard["standings"].as_array().unwrap() {
        let name = format!("{}@{}", row["bot"].as_str().unwrap(), row["version"]);
        assert_eq!(row["wins"], games.iter().filter(|game| game["winner"] == name).count());
    }
    let database = rusqlite::Connection::open(arena.path(ladder).join("ladder.db")).unwrap();
    assert_eq!(database.query_one("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    let sources = std::fs::read_dir(arena.path(ladder).join("sources")).unwrap();
    let whole_sources = sources.filter(|source| source.as_ref().unwrap().path().join("bot.toml").exists()).count();
    assert!(whole_sources >= arena.statuses(ladder, "ada").len() + arena.statuses(ladder, "bo").len());
}

fn write_next_version(arena: &Arena, number: usize) {
    write_bot(arena, "ada", &format!("--expect-one-line built-{number}"), "hunt");
    add_build(arena, "ada", &format!("--add-line built-{number} --sleep 50"));
}

#[test]
fn a_ladder_that_is_killed_again_and_again_loses_and_doubles_nothing() {
    let wanted: u32 = std::env::var("CHAOS_KILLS").map_or(12, |kills| kills.parse().unwrap());
    let arena = small_ladder("");
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut kills = 0;
    let mut versions = 1;
    let mut backups = 0;
    let mut seen = Vec::new();
    arena.ok("ladder run lab");
    write_next_version(&arena, versions);
    write_bot(&arena, "bo", "--expect-one-line built", "hunt");
    add_build(&arena, "bo", "--add-line built --sleep 50");
    add(&arena, "ada bo");
    while kills < wanted {
        versions += 1;
        write_next_version(&arena, versions);
        let commands = ["run lab --for 2m -j 1", "add lab ada", "rejudge lab bo", "backup lab copy"];
        let mut running = commands.map(|command| (command, arena.start(&format!("ladder {command}"))));
        running.shuffle(&mut rng);
        let mut has_backup = false;
        for (words, mut command) in running {
            std::thread::sleep(Duration::from_millis(rng.random_range(0..100)));
            seen.push(newest_match(&arena, u32::MAX));
            if command.is_running() {
                command.signal(Signal::KILL);
            }
            let ran = command.finish();
            assert!(matches!(ran.code, None | Some(0)), "{ran:?}");
            has_backup |= words.starts_with("backup") && ran.code == Some(0);
            kills += u32::from(ran.code.is_none());
        }
        arena.await_no_processes();
        // A backup that was cut short must not pass for a ladder.
        if has_backup || arena.run("leaderboard copy").code == Some(0) {
            assert_whole(&arena, "copy");
            backups += 1;
        }
        if arena.path("copy").exists() {
            std::fs::remove_dir_all(arena.path("copy")).unwrap();
        }
        let again = add(&arena, "ada").remove(0);
        assert!([format!("ada@{versions} active"), format!("ada@{versions} unchanged")].contains(&again), "{again}");
    }
    let leaderboard = arena.json("ladder run lab");
    for stored in seen {
        assert_eq!(newest_match(&arena, stored.0), stored);
    }
    assert_whole(&arena, "lab");
    assert_eq!(active(&arena), [&format!("ada@{versions}"), "bo@1", "hunt@1", "parity@1"]);
    assert_eq!(arena.statuses("lab", "ada").len(), versions);
    println!("{kills} kills, {versions} versions, {backups} whole backups, {} games", leaderboard["games"]);
}
