//! Results that a released version stored. A sample is never made again: later versions must read it as it is.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn sample(name: &str) -> Vec<u8> {
    fs::read(repository().join("referee/tests/formats").join(name)).unwrap()
}

fn sample_text(name: &str) -> String {
    String::from_utf8(sample(name)).unwrap()
}

fn sample_json(name: &str) -> Value {
    serde_json::from_slice(&sample(name)).unwrap()
}

/// Intervals are not stored. They are worked out from the games, by a method that is free to improve.
fn without_intervals(mut figures: Value) -> Value {
    for field in ["elo_low", "elo_high", "better_than_next", "assumes_independent_games"] {
        figures.as_object_mut().unwrap().remove(field);
    }
    figures
}

fn sample_leaderboard(name: &str) -> Value {
    let mut leaderboard = without_intervals(sample_json(name));
    for standing in leaderboard["standings"].as_array_mut().unwrap() {
        *standing = without_intervals(standing.take());
    }
    leaderboard
}

/// The games of an exported sample, as one list.
fn sample_games(name: &str) -> Value {
    sample_text(name).lines().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect()
}

/// Later versions may add fields.
fn assert_holds(now: &Value, then: &Value) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => {
            for (key, then) in fields {
                assert_holds(&now[key], then);
            }
        }
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            for (now, then) in now.iter().zip(then) {
                assert_holds(now, then);
            }
        }
        _ => assert_eq!(now, then),
    }
}

fn arena_with(samples: &[&str]) -> Arena {
    let arena = Arena::new();
    for name in samples {
        arena.write(name, sample(name));
    }
    arena
}

fn change(arena: &Arena, results: &str, sql: &str) {
    rusqlite::Connection::open(arena.path(results)).unwrap().execute_batch(sql).unwrap();
}

/// Marks every match but the first as unfinished.
fn interrupt(arena: &Arena, results: &str) {
    change(arena, results, "UPDATE run SET complete = 0; UPDATE matches SET finished = 0 WHERE id > 1");
}

/// The games without their hints, whose wording is free to improve.
fn without_hints(mut games: Value) -> Value {
    for game in games.as_array_mut().unwrap() {
        for fault in game["faults"].as_array_mut().unwrap() {
            fault.as_object_mut().unwrap().remove("hint");
        }
    }
    games
}

fn format_of(arena: &Arena, results: &str) -> u32 {
    let connection = rusqlite::Connection::open(arena.path(results)).unwrap();
    connection.query_one("PRAGMA user_version", [], |row| row.get(0)).unwrap()
}

#[test]
fn pulled_results_open_whole_with_their_seeds() {
    let arena = arena_with(&["3-pulled.db"]);
    assert_holds(&arena.games("3-pulled.db --times --logs").into(), &sample_games("3-pulled.jsonl"));
    let last = &sample_games("3-pulled.jsonl")[1]["id"];
    assert_eq!(
        arena.ok(&format!("rerun 3-pulled.db --bot ada --game {last} --input")),
        sample_text("3-pulled-input.jsonl")
    );
}

#[test]
fn format_1_opens_whole() {
    let arena = arena_with(&["1.db", "1.jsonl"]);
    assert_holds(&arena.games("1.db --times --logs").into(), &sample_games("1.jsonl"));
    assert_holds(&arena.json("leaderboard 1.db"), &sample_leaderboard("1.json"));
    assert_has(&arena.ok("logs 1.db --bot backwards"), "at C2");
    assert_has(&arena.ok("replay 1.jsonl --plain --game 1"), "exited with status 3");
    arena.run("resume 1.db").exits(0).says("already complete");
    assert_eq!(fs::read(arena.path("1.db")).unwrap(), sample("1.db"), "reading changes nothing");
}

#[test]
#[cfg_attr(windows, ignore = "the sample's bots need a Unix shell")]
fn an_interrupted_run_of_format_1_resumes_to_the_same_games() {
    let arena = arena_with(&["1.db", "1.toml"]);
    let games = |file: &str| without_hints(arena.games(file).into());
    let whole = games("1.db");
    let first_game = arena.ok("export 1.db --game 1");
    interrupt(&arena, "1.db");
    arena.ok("resume 1.db");
    assert_eq!(format_of(&arena, "1.db"), 3);
    assert_eq!(arena.ok("export 1.db --game 1"), first_game);
    assert_eq!(games("1.db"), whole);
    assert_eq!(arena.json("leaderboard 1.db")["complete"], true);
    arena.ok("tournament 1.toml --out again.db");
    assert_eq!(games("again.db"), whole);
}

#[test]
fn an_unfinished_run_of_format_1_knows_its_builtins_and_merges_with_a_later_shard() {
    let arena = arena_with(&["1-shard.db", "1-shard.toml"]);
    assert_eq!(arena.json("leaderboard 1-shard.db")["complete"], false);
    assert_eq!(arena.json("resume 1-shard.db")["changed"], serde_json::json!([]));
    arena.ok("tournament 1-shard.toml --shard 2/2 --out second.db");
    arena.ok("merge 1-shard.db second.db --out merged.db");
    arena.ok("tournament 1-shard.toml --out whole.db");
    assert_eq!(arena.games("merged.db"), arena.games("whole.db"));
}

#[test]
fn an_unfinished_compare_of_format_1_resumes_without_mirroring() {
    let arena = arena_with(&["1-compare.db"]);
    interrupt(&arena, "1-compare.db");
    let resumed = serde_json::from_str(&arena.run("resume 1-compare.db --format json").stdout).unwrap();
    assert_holds(&resumed, &without_intervals(sample_json("1-compare.json")));
    assert_eq!(resumed["mirrored"], false);
}

#[test]
fn a_tune_with_heat_maps_in_format_2_opens_whole() {
    let arena = arena_with(&["2-tune.db"]);
    assert_holds(&arena.json("leaderboard 2-tune.db"), &sample_json("2-tune.json"));
    assert_holds(&arena.games("2-tune.db --game 1")[0], &sample_json("2-tune.jsonl"));
}

#[test]
fn format_2_opens_whole() {
    let arena = arena_with(&["2.db"]);
    assert_holds(&arena.games("2.db --times --logs").into(), &sample_games("2.jsonl"));
    assert_holds(&arena.json("leaderboard 2.db"), &sample_leaderboard("2.json"));
}

/// In this game of the samples `2-unfinished.db` and `3.db`, a bot shoots a cell twice and is asked again.
fn assert_retry_is_known(arena: &Arena, results: &str) {
    let sent = arena.ok(&format!("rerun {results} --game 4 --bot repeats --input"));
    assert_has(&sent, r#""error":"A1 was already shot""#);
}

#[test]
#[cfg_attr(windows, ignore = "the sample's hints are quoted for a Unix shell")]
fn an_unfinished_run_of_format_2_exports_the_same_bytes() {
    let arena = arena_with(&["2-unfinished.db"]);
    assert_eq!(arena.ok("export 2-unfinished.db --times --logs"), sample_text("2-unfinished.jsonl"));
    assert_holds(&arena.json("leaderboard 2-unfinished.db"), &sample_leaderboard("2-unfinished.json"));
    assert_retry_is_known(&arena, "2-unfinished.db");
    arena.ok("report 2-unfinished.db --bot broken --out report.html");
    let page = fs::read_to_string(arena.path("report.html")).unwrap();
    assert!(page.contains("no main") && !page.contains("/tmp/cup"), "a page leaves out a failed build's command");
    assert_eq!(fs::read(arena.path("2-unfinished.db")).unwrap(), sample("2-unfinished.db"), "reading changes nothing");
}

#[test]
#[cfg_attr(windows, ignore = "the sample's bots need a Unix shell")]
fn an_unfinished_run_of_format_2_resumes_to_the_same_games() {
    let arena = arena_with(&["2-unfinished.db"]);
    let leaderboard = arena.json("resume 2-unfinished.db");
    assert_eq!(format_of(&arena, "2-unfinished.db"), 3);
    assert_eq!(leaderboard["excluded"], sample_json("2-unfinished.json")["excluded"]);
    assert!(arena.ok("export 2-unfinished.db --times --logs").starts_with(&sample_text("2-unfinished.jsonl")));
    assert_retry_is_known(&arena, "2-unfinished.db");
    let games = without_hints(arena.games("2-unfinished.db").into());
    assert_holds(&games, &without_hints(sample_games("2-resumed.jsonl")));
}

#[test]
fn a_shard_of_an_earlier_format_is_merged_whole_and_stays_as_it_is() {
    let only_shard = r#"UPDATE run SET complete = 1, settings = json_set(settings, '$.shard', json('{"index":1,"count":1}'));
                        UPDATE matches SET finished = 1"#;
    for name in ["1.db", "2-unfinished.db"] {
        let arena = arena_with(&[name]);
        change(&arena, name, only_shard);
        let shard = fs::read(arena.path(name)).unwrap();
        arena.ok(&format!("merge {name} --out merged.db"));
        assert_eq!(format_of(&arena, "merged.db"), 3);
        assert_eq!(arena.games("merged.db --times --logs"), arena.games(&format!("{name} --times --logs")));
        assert_eq!(fs::read(arena.path(name)).unwrap(), shard);
    }
}

#[test]
#[cfg_attr(windows, ignore = "the sample's hints are quoted for a Unix shell")]
fn format_3_opens_whole() {
    let arena = arena_with(&["3.db"]);
    assert_holds(&arena.games("3.db --times --logs").into(), &sample_games("3.jsonl"));
    assert_holds(&arena.json("leaderboard 3.db"), &sample_leaderboard("3.json"));
    assert_retry_is_known(&arena, "3.db");
}

#[test]
fn several_commands_at_once_migrate_a_ladder_of_format_1() {
    let arena = Arena::new();
    arena.copy_in(&repository().join("referee/tests/formats/ladder-1"), "lab");
    let exports: Vec<Running> = (0..4).map(|_| arena.start("export lab --logs")).collect();
    for export in exports {
        assert_eq!(export.finish().exits(0).stdout, sample_text("ladder-1.jsonl"));
    }
    assert_eq!(format_of(&arena, "lab/ladder.db"), 2);
}
