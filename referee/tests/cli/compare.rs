//! `referee compare`.

use serde_json::Value;

use crate::support::*;

const QUICK: &str = "--size 6 --games 10 --seed 1";

#[test]
fn each_verdict_has_its_words_and_its_exit_code() {
    let arena = Arena::new();
    for (arguments, verdict, code, words) in [
        ("parity random --elo1 50", "stronger", 0, "parity is stronger than random"),
        ("random parity --elo1 50", "not_stronger", 1, "random is not stronger than parity"),
        ("hunt hunt --max-games 100", "undecided", 1, "raise --max-games"),
    ] {
        assert_has(&arena.run(&format!("compare {arguments} {QUICK}")).exits(code).stdout, words);
        let result: Value = serde_json::from_str(&arena.run("resume --format json").exits(code).stdout).unwrap();
        assert_eq!((&result["verdict"], &result["games"]), (&verdict.into(), &100.into()));
        assert_eq!(result["elo"].as_f64() > Some(0.0), result["wins"].as_u64() > Some(50));
    }
}

#[test]
fn the_verdict_and_the_games_kept_do_not_depend_on_concurrency_or_a_break() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at place --game 2 --touch stalled --wait-for go"));
    let compare = |flags: &str| format!("compare random {bot} {QUICK} --elo1 80 --move-ms 60000 {flags}");
    let run = arena.start(&compare("--out broken.db"));
    arena.await_file("stalled");
    run.signal(Signal::INT);
    run.finish().exits(130);
    arena.write("go", "");
    let codes = [
        arena.run("resume broken.db"),
        arena.run(&compare("-j 1 --out one.db")),
        arena.run(&compare("-j 7 --out many.db")),
    ];
    assert_eq!(codes.map(|ran| ran.code), [Some(1); 3]);
    let games = arena.games("one.db");
    assert!(games.len() >= 100 && games == arena.games("many.db") && games == arena.games("broken.db"));
    assert_eq!(arena.json("leaderboard many.db")["games"], games.len());
}

#[test]
fn a_test_that_could_never_decide_is_refused() {
    for (flags, problem) in [
        ("--elo0 5 --elo1 5", "must be above --elo0"),
        ("--max-games 999", "allows 9 matches of 100"),
        ("--alpha 5", "use a number from"),
        ("--elo1 nan", "use a number from"),
    ] {
        Arena::new().run(&format!("compare hunt hunt {flags}")).exits(2).says(problem);
    }
}

#[test]
fn there_is_no_verdict_if_either_side_never_plays() {
    let arena = Arena::new();
    let dies_shooting = quote(&scripted("--at shoot --exit 1"));
    arena.write("dead/bot.toml", format!("command = {}", one_off("")));
    for (bots, cause) in [
        ("dead dead".to_owned(), "dead and dead-2 never played"),
        ("random dead".into(), "dead never played"),
        ("dead random".into(), "dead never played"),
        (format!("random {dies_shooting}"), "scripted_bot never played"),
    ] {
        let shown = arena.run(&format!("compare {bots} {QUICK} --elo0 -10 --elo1 50")).exits(1).stdout;
        assert!(shown.starts_with(cause), "{shown}");
        let result: Value = serde_json::from_str(&arena.run("resume --format json").exits(1).stdout).unwrap();
        assert_eq!((&result["verdict"], &result["matches"]), (&"undecided".into(), &10.into()));
    }
}

#[test]
fn a_mirrored_match_repeats_the_games_of_like_bots_with_the_seats_swapped() {
    let arena = Arena::new();
    let shots_repeat = |flags: &str| {
        arena.run(&format!("compare hunt hunt {QUICK} --max-games 100 {flags}")).exits(1);
        let games = arena.games("");
        (0..10).all(|game| {
            games[game]["shots"] == games[game + 10]["shots"] && games[game]["winner"] != games[game + 10]["winner"]
        })
    };
    assert!(shots_repeat("") && !shots_repeat("--no-mirror"));
}
