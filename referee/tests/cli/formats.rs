//! Results that a released version stored. A sample is never made again: later versions must read it as it is.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn sample(name: &str) -> Vec<u8> {
    fs::read(repository().join("referee/tests/formats").join(name)).unwrap()
}

/// Later versions may add fields.
fn assert_holds(now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            fields.iter().for_each(|(key, then)| assert_holds(&now[key], then))
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| assert_holds(now, then))
        }
        _ => assert_eq!(now, then),
    }
}

fn arena_with_format_1() -> Arena {
    let arena = Arena::new();
    ["1.db", "1.jsonl", "1.toml"].into_iter().for_each(|name| arena.write(name, sample(name)));
    arena
}

/// Marks every match but the first as unfinished.
fn interrupt(arena: &Arena, results: &str) {
    let change = "UPDATE run SET complete = 0; UPDATE matches SET finished = 0 WHERE id > 1";
    rusqlite::Connection::open(arena.path(results)).unwrap().execute_batch(change).unwrap();
}

fn format_of(arena: &Arena, results: &str) -> u32 {
    let connection = rusqlite::Connection::open(arena.path(results)).unwrap();
    connection.query_one("PRAGMA user_version", [], |row| row.get(0)).unwrap()
}

#[test]
fn format_1_opens_whole() {
    let (arena, exported) = (arena_with_format_1(), sample("1.jsonl"));
    let games = serde_json::Deserializer::from_slice(&exported).into_iter::<Value>().map(Result::unwrap).collect();
    assert_holds(&arena.games("1.db --times --logs").into(), &games);
    assert_holds(&arena.json("leaderboard 1.db"), &serde_json::from_slice(&sample("1.json")).unwrap());
    assert_has(&arena.ok("logs 1.db --bot backwards"), "at C2");
    assert_has(&arena.ok("replay 1.jsonl --plain --game 1"), "exited with status 3");
    arena.run("resume 1.db").exits(0).says("already complete");
    assert_eq!(fs::read(arena.path("1.db")).unwrap(), sample("1.db"), "reading changes nothing");
}

#[test]
#[cfg_attr(windows, ignore = "the sample's bots need a Unix shell")]
fn an_interrupted_run_of_format_1_resumes_to_the_same_games() {
    let arena = arena_with_format_1();
    // The wording of a hint is free to improve.
    let games = |file: &str| {
        let mut games = arena.games(file);
        let faults = games.iter_mut().flat_map(|game| game["faults"].as_array_mut().unwrap());
        faults.for_each(|fault| fault["hint"] = Value::Null);
        games
    };
    let whole = games("1.db");
    interrupt(&arena, "1.db");
    arena.ok("resume 1.db");
    assert_eq!(format_of(&arena, "1.db"), 2);
    assert_eq!((games("1.db"), &arena.json("leaderboard 1.db")["complete"]), (whole.clone(), &true.into()));
    arena.ok("tournament 1.toml --out again.db");
    assert_eq!(games("again.db"), whole);
}

#[test]
fn an_unfinished_run_of_format_1_knows_its_builtins_and_merges_with_a_later_shard() {
    let arena = Arena::new();
    ["1-shard.db", "1-shard.toml"].into_iter().for_each(|name| arena.write(name, sample(name)));
    assert_eq!(arena.json("leaderboard 1-shard.db")["complete"], false);
    assert_eq!(arena.json("resume 1-shard.db")["changed"], serde_json::json!([]));
    arena.ok("tournament 1-shard.toml --shard 2/2 --out second.db");
    arena.ok("merge 1-shard.db second.db --out merged.db");
    arena.ok("tournament 1-shard.toml --out whole.db");
    assert_eq!(arena.games("merged.db"), arena.games("whole.db"));
}

#[test]
fn an_unfinished_compare_of_format_1_resumes_without_mirroring() {
    let arena = Arena::new();
    arena.write("1-compare.db", sample("1-compare.db"));
    interrupt(&arena, "1-compare.db");
    let resumed = serde_json::from_str(&arena.run("resume 1-compare.db --format json").stdout).unwrap();
    assert_holds(&resumed, &serde_json::from_slice(&sample("1-compare.json")).unwrap());
    assert_eq!(resumed["mirrored"], false);
}

#[test]
fn a_tune_with_heat_maps_in_format_2_opens_whole() {
    let arena = Arena::new();
    arena.write("2-tune.db", sample("2-tune.db"));
    assert_holds(&arena.json("leaderboard 2-tune.db"), &serde_json::from_slice(&sample("2-tune.json")).unwrap());
    assert_holds(&arena.games("2-tune.db --game 1")[0], &serde_json::from_slice(&sample("2-tune.jsonl")).unwrap());
}

#[test]
fn format_2_opens_whole() {
    let arena = Arena::new();
    arena.write("2.db", sample("2.db"));
    let games =
        serde_json::Deserializer::from_slice(&sample("2.jsonl")).into_iter::<Value>().map(Result::unwrap).collect();
    assert_holds(&arena.games("2.db --times --logs").into(), &games);
    assert_holds(&arena.json("leaderboard 2.db"), &serde_json::from_slice(&sample("2.json")).unwrap());
}
