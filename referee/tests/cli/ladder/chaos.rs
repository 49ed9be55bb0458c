//! `add` and `run` are killed at random moments, and no accepted version or finished match is lost or doubled.
//!
//! `CHAOS_KILLS` sets the number of kills.

use std::collections::BTreeSet;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;

/// The id, score and moves of the last match up to an id. An export would take longer each time, as play goes on.
fn newest_match(arena: &Arena, up_to: u32) -> (u32, String) {
    let sql = "SELECT id, json_array(round, bot_a, bot_b, wins_a, wins_b,
                   (SELECT group_concat(hex(moves)) FROM games WHERE id BETWEEN first_game AND first_game + 19))
               FROM matches WHERE id <= ? ORDER BY id DESC LIMIT 1";
    database(arena).query_one(sql, [up_to], |row| row.try_into()).unwrap()
}

#[test]
fn a_ladder_that_is_killed_again_and_again_loses_and_doubles_nothing() {
    let wanted: u32 = std::env::var("CHAOS_KILLS").map_or(10, |kills| kills.parse().unwrap());
    let arena = small_ladder("");
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut kills = 0;
    let mut versions = 0;
    let mut seen = Vec::new();
    arena.ok("ladder run lab");
    while kills < wanted {
        versions += 1;
        write_bot(&arena, "ada", &format!("--expect-one-line built-{versions}"), "hunt");
        add_build(&arena, "ada", &format!("--add-line built-{versions} --sleep 50"));
        let mut running = [arena.start("ladder run lab --for 2m -j 1"), arena.start("ladder add lab ada")];
        running.rotate_left(rng.random_range(0..2));
        for mut command in running {
            std::thread::sleep(Duration::from_millis(rng.random_range(0..200)));
            seen.push(newest_match(&arena, u32::MAX));
            if command.is_running() {
                command.signal(Signal::KILL);
            }
            let ran = command.finish();
            assert!(matches!(ran.code, None | Some(0)), "{ran:?}");
            kills += u32::from(ran.code.is_none());
        }
        arena.await_no_processes();
        let again = add(&arena, "ada").remove(0);
        assert!([format!("ada@{versions} active"), format!("ada@{versions} unchanged")].contains(&again), "{again}");
    }
    let leaderboard = arena.json("ladder run lab");
    for stored in seen {
        assert_eq!(newest_match(&arena, stored.0), stored);
    }
    let games = arena.games("lab");
    assert!((1..).zip(&games).all(|(id, game)| game["id"] == id && game["reason"] == "sunk"));
    let rounds = BTreeSet::from_iter(games.iter().map(|game| game["round"].as_u64()));
    assert!(leaderboard["games"] == games.len() && games.len() == 20 * rounds.len());
    for row in arena.json("leaderboard lab --all-versions")["standings"].as_array().unwrap() {
        let name = format!("{}@{}", row["bot"].as_str().unwrap(), row["version"]);
        assert_eq!(row["wins"], games.iter().filter(|game| game["winner"] == name).count());
    }
    assert_eq!(arena.json("ladder history lab ada")["versions"].as_array().unwrap().len(), versions);
    assert_eq!(database(&arena).query_one("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    println!("{kills} kills, {versions} versions, {} matches", rounds.len());
}
