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

#[test]
fn format_1_opens_whole() {
    let (arena, exported) = (arena_with_format_1(), sample("1.jsonl"));
    let games = serde_json::Deserializer::from_slice(&exported).into_iter::<Value>().map(Result::unwrap).collect();
    assert_holds(&arena.games("1.db --times --logs").into(), &games);
    assert_holds(&arena.json("leaderboard 1.db"), &serde_json::from_slice(&sample("1.json")).unwrap());
    assert_has(&arena.ok("logs 1.db --bot backwards"), "at C2");
    assert_has(&arena.ok("replay 1.jsonl --plain --game 1"), "exited with status 3");
}

#[test]
fn an_interrupted_run_of_format_1_resumes_to_the_same_games() {
    let arena = arena_with_format_1();
    let whole = arena.games("1.db");
    let interrupt = "UPDATE run SET complete = 0; UPDATE matches SET finished = 0 WHERE id > 1";
    rusqlite::Connection::open(arena.path("1.db")).unwrap().execute_batch(interrupt).unwrap();
    arena.ok("resume 1.db");
    assert_eq!((arena.games("1.db"), &arena.json("leaderboard 1.db")["complete"]), (whole.clone(), &true.into()));
    arena.ok("tournament 1.toml --out again.db");
    assert_eq!(arena.games("again.db"), whole);
}
