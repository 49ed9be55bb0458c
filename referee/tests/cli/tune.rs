//! `referee tune`, on a bot that plays worse or crashes above certain values.

use std::fs;

use crate::params::write_bot;
use crate::support::*;

const PARAMS: &str = "# Keep me.\nLAZY = { default = 9, min = 0, max = 10 }  # And me.\nDEAD = { default = 0.5, min = 0.1, max = 9.0, log = true }";
const QUICK: &str = "--size 4 --ships 2 --seed 1 --move-ms 60000";
/// Above 4, one game in each match is lost to a crash, and above 6 two more.
const WORSE: &str = "--at shoot --game 1 --exit-if 'LAZY>4' --at shoot --game 2 --exit-if 'LAZY>6' --at shoot --game 3 --exit-if 'LAZY>6'";

#[test]
fn it_finds_better_values_reports_crashes_and_writes_only_the_numbers() {
    for objective in ["wins", "shots"] {
        let arena = Arena::new();
        write_bot(&arena, WORSE, PARAMS);
        let before = fs::read_to_string(arena.path("mybot/bot.toml")).unwrap();
        let result = arena.json(&format!("tune mybot {QUICK} --max-games 1200 --objective {objective} --write"));
        let lazy = result["params"]["LAZY"].as_u64().unwrap();
        assert!(
            lazy <= 4 && result["params"]["DEAD"] == 0.5 && result["effects"]["DEAD"]["clear"] == false,
            "{result}"
        );
        assert!(result["verdict"] == "stronger" && result["elo_low"].as_f64() > Some(0.0), "{result}");
        assert!(result["games"] == arena.games("").len() && result["games"].as_u64() <= Some(1200));
        let faulty = result["faults_with"].as_array().unwrap();
        assert!(!faulty.is_empty() && faulty.iter().all(|values| values["LAZY"].as_u64() > Some(4)));
        let after = fs::read_to_string(arena.path("mybot/bot.toml")).unwrap();
        assert_eq!(after, before.replace("default = 9", &format!("default = {lazy}")));

        assert_has(&arena.ok("leaderboard"), "mybot-tuned with DEAD=");
        let crash = arena.json("games --bot mybot-tuned --faults")[0]["id"].clone();
        assert_has(&arena.ok(&format!("rerun --game {crash} --bot mybot-tuned")), "That includes the fault");
    }
}

#[test]
fn the_games_do_not_depend_on_concurrency_or_a_break() {
    let arena = Arena::new();
    write_bot(&arena, "--at shoot --first-cell-if 'LAZY>4' --at place --game 2 --touch stalled --wait-for go", PARAMS);
    let tune = |flags: &str| format!("tune mybot --against hunt --against random {QUICK} --max-games 400 {flags}");
    let run = arena.start(&tune("--out broken.db"));
    arena.await_file("mybot/stalled");
    run.signal(Signal::INT);
    run.finish().exits(130).says("referee resume broken.db");
    assert_has(&arena.ok("leaderboard broken.db"), "the best so far");
    arena.write("mybot/go", "");
    for command in ["resume broken.db".into(), tune("-j 1 --out one.db"), tune("-j 5 --out many.db")] {
        arena.ok(&command);
    }
    let games = arena.games("one.db");
    assert!(games.len() > 320 && games == arena.games("many.db") && games == arena.games("broken.db"));
    for opponent in ["hunt", "random"] {
        assert_eq!(
            games.iter().filter(|game| game["bots"].as_array().unwrap().contains(&opponent.into())).count(),
            160
        );
    }
}

#[test]
fn a_search_in_which_no_game_is_played_out_names_no_best_values() {
    for (flags, against) in [("--at hello --exit 1", "hunt"), ("", "false --objective shots")] {
        let arena = Arena::new();
        write_bot(&arena, flags, PARAMS);
        let ran = arena.run(&format!("tune mybot {QUICK} --games 1 --max-games 50 --write --against {against}"));
        let shown = ran.exits(0).says("is left as it was").stdout;
        assert!(shown.contains("Nothing was measured") && !shown.contains("The best values"), "{shown}");
    }
}

#[test]
fn a_search_that_keeps_every_default_says_so() {
    let arena = Arena::new();
    write_bot(&arena, "", PARAMS);
    let shown = arena.ok(&format!("tune mybot {QUICK} --games 2 --max-games 200"));
    assert_has(&shown, "No values were clearly better than the defaults");
    assert_eq!(arena.json("leaderboard")["test_games"], 0);
}

#[test]
fn what_cannot_be_tuned_is_refused() {
    let arena = Arena::new();
    write_bot(&arena, "", PARAMS);
    for (arguments, cause) in [
        ("hunt", "A builtin cannot be tuned"),
        ("mybot:LAZY=1,DEAD=1", "is held fixed"),
        ("mybot --max-games 100", "allows 25 matches of 4"),
        ("mybot --objective shot", "shots"),
    ] {
        arena.run(&format!("tune {arguments}")).exits(2).says(cause);
    }
}

#[test]
fn the_values_are_written_even_if_stdout_is_closed_and_again_by_resume_but_never_over_an_edit() {
    let arena = Arena::new();
    write_bot(&arena, WORSE, PARAMS);
    let bot_file = || fs::read_to_string(arena.path("mybot/bot.toml")).unwrap();
    let before = bot_file();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut tune = arena.command(&format!("tune mybot {QUICK} --max-games 1200 --write --out tune.db"));
    Ran::from(tune.stdout(writer).output().unwrap()).says("Wrote LAZY=");
    let tuned = bot_file();
    assert_ne!(tuned, before);

    arena.write("mybot/bot.toml", &before);
    arena.run("resume tune.db").exits(0).says("Wrote LAZY=");
    assert_eq!(bot_file(), tuned);
    let edited = before.replace("default = 9", "default = 8");
    arena.write("mybot/bot.toml", &edited);
    arena.run("resume tune.db").exits(0).says("is left as it was");
    assert_eq!(bot_file(), edited);
}

#[test]
fn values_that_did_worse_in_the_test_are_not_written() {
    let arena = Arena::new();
    write_bot(&arena, WORSE, PARAMS);
    let before = fs::read_to_string(arena.path("mybot/bot.toml")).unwrap();
    arena.ok(&format!("tune mybot {QUICK} --max-games 1200 --write --out tune.db"));
    arena.write("mybot/bot.toml", &before);
    // In the test, the tuned bot now wins half its games, less one, which could well be chance.
    let sql = "UPDATE matches SET wins_a = 3, wins_b = 3 WHERE bot_a + bot_b = 1 AND id > 160;
               UPDATE matches SET wins_a = 2, wins_b = 4 WHERE id = 161";
    rusqlite::Connection::open(arena.path("tune.db")).unwrap().execute_batch(sql).unwrap();
    arena.run("resume tune.db").exits(0).says("did no better than the defaults");
    assert_eq!(fs::read_to_string(arena.path("mybot/bot.toml")).unwrap(), before);
}
