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
    let shown = arena.run(&format!("compare dead random --against hunt {QUICK}")).exits(1).stdout;
    assert!(shown.starts_with("dead never played"), "{shown}");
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

fn verdict(arena: &Arena, arguments: &str, code: i32) -> Value {
    serde_json::from_str(&arena.run(&format!("{arguments} --format json")).exits(code).stdout).unwrap()
}

#[test]
fn a_lead_that_rests_on_the_old_bots_faults_is_undecided() {
    let arena = Arena::new();
    let crashes_later = quote(&scripted("--at shoot --shot 2 --exit 1"));
    for question in ["", "--against hunt", "--objective shots"] {
        let result = verdict(&arena, &format!("compare random {crashes_later} {QUICK} {question}"), 1);
        assert_eq!(result["verdict"], "undecided", "{result}");
        assert_has(result["cause"].as_str().unwrap(), "rests on those");
    }
    // A lead that stands without those games passes.
    let crashes_once = quote(&scripted("--at place --game 1 --exit 1"));
    assert_eq!(verdict(&arena, &format!("compare density {crashes_once} {QUICK} --elo1 50"), 0)["old_faults"], 10);
}

#[test]
fn a_new_bot_with_clearly_more_faults_does_not_pass() {
    let arena = Arena::new();
    let crashes_at_the_end = quote(&scripted("--at end --game 10 --exit 1"));
    let result = verdict(&arena, &format!("compare {crashes_at_the_end} random {QUICK} --elo0 -900 --elo1 -500"), 1);
    assert!(result["verdict"] == "not_stronger" && result["llr"].as_f64() > result["llr_upper"].as_f64(), "{result}");
    assert_has(result["cause"].as_str().unwrap(), "lost 10 games to its own faults, and random 0 games");
}

#[test]
fn against_a_pool_both_bots_meet_each_opponent_with_the_same_seeds() {
    let arena = Arena::new();
    let result = verdict(&arena, &format!("compare density random --against hunt parity {QUICK} --elo1 100"), 0);
    assert!(
        result["elo_low"].as_f64() > Some(0.0) && result["matches"].as_u64().unwrap().is_multiple_of(4),
        "{result}"
    );
    assert_eq!(column(result["against"].as_array().unwrap(), "bot"), ["hunt", "parity"]);
    verdict(&arena, &format!("compare random density --against hunt {QUICK} --elo1 100"), 1);

    verdict(&arena, &format!("compare hunt hunt --against parity {QUICK} --max-games 100"), 1);
    let games = arena.games("");
    assert!((0..10).all(|game| games[game]["shots"] == games[game + 10]["shots"]));
    assert_ne!(games[0]["fleets"], games[20]["fleets"]);
}

#[test]
fn for_shots_both_bots_sink_the_same_fleets() {
    let arena = Arena::new();
    let result = verdict(&arena, &format!("compare density random --objective shots {QUICK}"), 0);
    assert!(result["shots_low"].as_f64() > Some(0.0) && result["objective"] == "shots", "{result}");
    let games = arena.games("");
    assert!(
        (0..10).all(|game| games[game]["solo"] == true && games[game]["fleets"][1] == games[game + 10]["fleets"][1])
    );
    assert_has(&arena.ok("leaderboard"), "density needs fewer shots than random");
    assert_eq!(verdict(&arena, &format!("compare hunt hunt --objective shots {QUICK}"), 1)["verdict"], "not_stronger");
    arena.run("compare hunt hunt --objective shots --elo1 5").exits(2).says("--shots1");
}

#[test]
fn an_undecided_test_goes_on_to_the_same_games_as_a_longer_one() {
    let arena = Arena::new();
    let compare = format!("compare parity hunt {QUICK} --elo1 40");
    assert_has(
        &arena.run(&format!("{compare} --max-games 100 --out short.db")).exits(1).stdout,
        "resume short.db --max-games 200",
    );
    arena.run("resume short.db --max-games 100").exits(2).says("higher --max-games");
    let resumed = arena.run("resume short.db --max-games 5000");
    let whole = arena.run(&format!("{compare} --max-games 5000 --out long.db"));
    let games = arena.games("short.db");
    assert!(games.len() > 100 && games == arena.games("long.db") && resumed.code == whole.code);
    arena.ok("match hunt hunt --games 1");
    arena.run("resume --max-games 100").exits(2).says("only to the results of `referee compare`");
}
