//! `referee rerun`.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::support::*;

const RULES: &[&str] = &[
    "--size 5",
    "--size 5 --salvo",
    "--size 6 --ships 3,2 --announce wreck --touching never",
    "--rows 4 --columns 6 --ships 2,2 --announce hits --extra-shot-on-hit",
    "--size 4 --ships 2 --announce none --reveal-fleets=false",
];
/// The first draws on the bank, by sleeping for longer than a move.
const MISBEHAVIOUR: &[&str] = &[
    "--at shoot --game 2 --shot 2 --once --sleep 130",
    r#"--at shoot --shot 2 --once --say '{"shot":"Z9"}'"#,
    r#"--at place --game 3 --once --say '{"ships":[]}'"#,
    r#"--at shoot --game 4 --shot 1 --say '{"shot":"Z9"}'"#,
    "--at shoot --game 1 --shot 2 --exit 1",
    "--at place --game 2 --say nonsense",
    "--at end --game 3 --exit 1",
];

/// What each process of the bot was sent, up to the end of each game, by the record of `--wire`.
fn sent_until_each_game(games: &[Value]) -> Vec<String> {
    let mut sent = String::new();
    let until = |game: &Value| {
        let side = usize::from(game["bots"][0] != "scripted_bot");
        for entry in game["logs"].as_array().unwrap().iter().filter(|it| it["by"] == side && it["stream"] == "sent") {
            let line = entry["text"].as_str().unwrap().trim_end();
            if line.contains(r#""type":"hello""#) {
                sent.clear();
            }
            sent += &format!("{line}\n");
        }
        sent.clone()
    };
    games.iter().map(until).collect()
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), max_shrink_iters: 20, failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_input_is_what_the_wire_recorded(
        rules in select(RULES),
        own in proptest::sample::subsequence(MISBEHAVIOUR, 0..4),
        other in proptest::sample::subsequence(&MISBEHAVIOUR[1..], 0..2),
        retries in 0..3,
        bank_ms in select(&[0, 60_000][..]),
        heat in select(&["", "--heat"][..]),
        seed in 0..1000,
    ) {
        let arena = Arena::new();
        let [own, other] = [own, other].map(|flags| quote(&scripted(&flags.join(" "))));
        let limits = format!("--retries {retries} --move-ms 100 --bank-ms {bank_ms} --strikes 0");
        arena.ok(&format!("match {own} {other} --games 5 --wire --seed {seed} {rules} {limits} {heat}"));
        for (id, sent) in (1..).zip(sent_until_each_game(&arena.games("--logs"))) {
            let ran = arena.run(&format!("rerun --game {id} --bot scripted_bot --input")).exits(0);
            prop_assert_eq!((ran.stdout, ran.stderr), (sent, String::new()), "game {}", id);
        }
    }
}

#[test]
fn a_faults_hint_is_a_command_that_shows_it_again() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at shoot --game 3 --shot 4 --log 'about to fall' --exit 3"));
    let shown = arena.ok(&format!("match {bot} hunt --games 4 --seed 1 --out 'my run.db'"));
    let file = if cfg!(windows) { r#""my run.db""# } else { "'my run.db'" };
    assert_has(&shown, &format!("referee rerun {file} --game 3 --bot=scripted_bot"));
    assert_has(arena.games("'my run.db'")[2]["faults"][0]["hint"].as_str().unwrap(), "referee rerun --game 3");
    let ran = arena.run("rerun 'my run.db' --game 3 --bot=scripted_bot").exits(0).says("about to fall");
    assert_has(&ran.stdout, "messages of games 1 to 3");
    assert_has(&ran.stdout, "at shot 4 of game 3, it crashed");
    // The crash ended that process, so the next game's begins afresh.
    assert_eq!(arena.json("rerun 'my run.db' --game 4 --bot scripted_bot")["first_game"], 4);
}

#[test]
fn a_changed_bot_is_shown_where_it_first_differs_and_has_no_clock() {
    let arena = Arena::new();
    let stored = arena.duel("", "--games 2 --move-ms 200 --bank-ms 0")[1]["shots"][5]["cell"].clone();
    let changed = quote(&scripted("--at shoot --game 2 --shot 3 --sleep 300 --say '{\"shot\":\"J10\"}'"));
    let shown = arena.run(&format!("rerun --game 2 --bot scripted_bot --with {changed}")).exits(1).stdout;
    assert_has(&shown, "answered 1 of");
    assert_has(
        &shown,
        &format!("shot 3 of game 2: stored: it shot at {} now: it shot at J10", stored.as_str().unwrap()),
    );
    assert!(shown.contains("[.]") && shown.contains("(.)"), "{shown}");
}

#[test]
fn it_works_on_a_ladder_on_a_bench_and_on_a_released_format() {
    let arena = Arena::new();
    arena.ok("ladder new lab --size 5 --games 4");
    arena.ok("ladder run lab --games 4");
    arena.ok("bench hunt density --games 102 --size 5 --out bench.db");
    arena.write("1.db", std::fs::read(repository().join("referee/tests/formats/1.db")).unwrap());
    let on_ladder = format!("lab --game 3 --bot {}", arena.games("lab --game 3")[0]["bots"][0].as_str().unwrap());
    // The bots of the released sample are shell scripts.
    let released = cfg!(unix).then_some("1.db --game 5 --bot forwards");
    for target in [&on_ladder, "bench.db --game 13 --bot density"].into_iter().chain(released) {
        let result = arena.json(&format!("rerun {target}"));
        assert!(result["differences"] == 0 && result["messages"].as_u64() > Some(5), "{result}");
    }
    arena.run("rerun bench.db --game 1 --bot uniform").exits(2).says("is no program");
    arena.run("rerun bench.db --game 1 --bot density").exits(2).says("did not play in game 1");
}
