//! Gauntlet, Swiss and knockout runs.

use std::collections::HashSet;

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::*;

const SMALL: &str = "seed = 1\nrules = { preset = 'scaled', rows = 5, columns = 5 }";
const FIVE: &[(&str, &str)] =
    &[("ann", "random"), ("bob", "hunt"), ("cy", "parity"), ("dee", "random"), ("eve", "--at place --exit 1")];

fn rows(board: &Value) -> &[Value] {
    board["standings"].as_array().unwrap()
}

fn pairings(games: &[Value]) -> Vec<String> {
    let openers = games.iter().filter(|game| game["game"] == 1);
    openers.map(|game| [0, 1].map(|side| game["bots"][side].as_str().unwrap()).join("-")).collect()
}

/// The flags of a bot that crashes in these games and in no other.
fn crashing_in(games: impl Iterator<Item = u32>) -> String {
    games.map(|game| format!("--at place --game {game} --exit 1 ")).collect()
}

#[test]
fn a_gauntlet_sets_the_first_bot_against_the_rest_or_everyone_against_the_panel() {
    let arena = Arena::new();
    arena.tournament(&format!("schedule = 'gauntlet'\ngames = 2\n{SMALL}"), &FIVE[..4]);
    assert_has(&arena.ok("tournament cup.toml"), "ann meets the panel: bob, cy, dee.");
    assert_eq!(pairings(&arena.games("")), ["ann-bob", "cy-ann", "ann-dee"]);

    arena.tournament(&format!("schedule = 'gauntlet'\npanel = ['cy', 'bob']\ngames = 2\n{SMALL}"), &FIVE[..4]);
    let board = arena.json("tournament cup.toml");
    assert_eq!(json!([board["schedule"], board["panel"], board["games"]]), json!(["gauntlet", ["bob", "cy"], 8]));
    assert_eq!(pairings(&arena.games("")), ["ann-bob", "dee-bob", "cy-ann", "cy-dee"]);
}

#[test]
fn a_swiss_is_ranked_by_points_in_every_format() {
    let arena = Arena::new();
    arena.tournament(&format!("schedule = 'swiss'\nstages = 4\ngames = 5\n{SMALL}"), FIVE);
    assert_has(
        &arena.ok("tournament cup.toml --dry-run"),
        "Swiss in 4 stages, 5 bots would play 40 games in 8 matches",
    );
    let board = arena.json("tournament cup.toml");
    let games = arena.games("");
    for row in rows(&board) {
        let wins = |bout: &[Value]| bout.iter().filter(|game| game["winner"] == row["bot"]).count();
        let won = games.chunks(5).filter(|bout| wins(bout) >= 3).count() as u64;
        let byes = 4 - row["games"].as_u64().unwrap() / 5;
        assert_eq!((row["points"].as_f64(), row["byes"].as_u64()), (Some((won + byes) as f64), Some(byes)));
    }
    assert!(rows(&board).is_sorted_by(|a, b| {
        (a["points"].as_f64(), a["buchholz"].as_f64()) >= (b["points"].as_f64(), b["buchholz"].as_f64())
    }));
    assert_has(&arena.ok("leaderboard"), "# Bot Points Buchholz Elo");
    assert_has(&arena.ok("leaderboard --format markdown"), "| Bot | Points | Buchholz | Elo |");
    let csv = arena.ok("leaderboard --format csv");
    let best = &rows(&board)[0];
    let figures = ["points", "buchholz", "byes"].map(|key| best[key].as_f64().unwrap().to_string()).join(",");
    assert!(
        csv.contains(",memory,points,buchholz,byes,") && csv.lines().nth(1).unwrap().contains(&format!(",{figures},")),
        "{csv}"
    );
}

#[test]
fn bots_that_meet_again_get_new_fleets() {
    let arena = Arena::new();
    arena.tournament("schedule = 'swiss'\nstages = 4\ngames = 3\nseed = 1", &FIVE[..2]);
    arena.ok("tournament cup.toml");
    let games = arena.games("");
    let fleets: HashSet<String> = games.iter().flat_map(|game| [0, 1].map(|i| game["fleets"][i].to_string())).collect();
    assert_eq!(fleets.len(), 24);
}

#[test]
fn a_knockout_is_drawn_and_ranked_by_the_round_reached_and_not_by_elo() {
    let arena = Arena::new();
    let bots = [("ann", "--at hello --exit 1"), ("bob", &crashing_in(1..=2)), ("cy", &crashing_in(3..=3))];
    arena.tournament(&format!("schedule = 'knockout'\ngames = 3\n{SMALL}"), &bots);
    let table = arena.ok("tournament cup.toml");
    let drawing = "
Semi-final      Final           Winner

                1 ann ----- 0 +
                              + 3 cy
2 bob ----- 1 +               |
              + 3 cy ------ 2 +
3 cy ------ 2 +
";
    assert!(table.contains(drawing), "{table}");
    let board = arena.json("leaderboard");
    let places: Vec<_> = rows(&board).iter().map(|row| json!([row["rank"], row["bot"], row["eliminated"]])).collect();
    assert_eq!(json!(places), json!([[1, "cy", false], [2, "ann", true], [3, "bob", true]]));
    assert!(standing(&board, "ann")["elo"].as_f64() < standing(&board, "bob")["elo"].as_f64());
    assert_eq!(
        board["bracket"][0],
        json!({"round": 1, "match": null, "bots": ["ann", null], "wins": null, "winner": "ann"})
    );
    assert_has(&arena.ok("leaderboard --format markdown"), "| Semi-final | 1 | bob | 1-2 | cy | cy |");
    assert!(arena.ok("leaderboard --format csv").lines().nth(1).unwrap().contains(",2,false,"));
}

#[test]
fn a_tied_knockout_match_goes_on_in_twos_and_at_last_to_the_higher_seed() {
    let arena = Arena::new();
    let head = format!("schedule = 'knockout'\ngames = 2\n{SMALL}");
    let ann = crashing_in([1, 3, 5, 6].into_iter());
    let bob = crashing_in([2, 4].into_iter());
    arena.tournament(&head, &[("ann", &ann), ("bob", &bob)]);
    assert_eq!(arena.json("tournament cup.toml")["bracket"][0]["wins"], json!([2, 4]));
    assert_eq!(column(&arena.games(""), "winner"), ["bob", "ann", "bob", "ann", "bob", "bob"]);

    let odd = crashing_in((1..30).step_by(2));
    let even = crashing_in((2..30).step_by(2));
    arena.tournament(&head, &[("ann", "hunt"), ("bob", &odd), ("cy", &even)]);
    assert_has(&arena.ok("tournament cup.toml"), "Match 1 stayed tied, and went to the higher seed, bob.");
    assert_eq!(arena.games("--match 1").len(), 22);
    let last = &arena.games("--match 2")[0];
    assert_eq!(json!([last["id"], last["round"], last["bots"]]), json!([23, 2, ["ann", "bob"]]));
}

#[test]
fn further_games_are_played_by_the_same_processes() {
    let arena = Arena::new();
    let bots = ["ann", "bob"].map(|name| (name, "--at hello --log started"));
    // On a board this full, whoever shoots first wins.
    arena.tournament("schedule = 'knockout'\ngames = 2\nrules = { rows = 2, columns = 2, ships = [2, 2] }", &bots);
    assert_eq!(arena.json("tournament cup.toml")["bracket"][0]["wins"], json!([11, 11]));
    assert_eq!(arena.ok("logs --bot ann").matches("started").count(), 1);
}

#[test]
fn eighty_bots_with_long_and_hostile_names_fit_the_screen() {
    let arena = Arena::new();
    let name =
        |bot: usize| format!("{}-{bot}", ["a", "submission-by-someone-with-a-long-name", "戦艦\x1b[2J"][bot % 3]);
    let names: Vec<String> = (1..=80).map(name).collect();
    let bots: Vec<(&str, &str)> = names.iter().map(|name| (&**name, "random")).collect();
    for schedule in ["'swiss'\nstages = 2", "'knockout'"] {
        arena.tournament(&format!("schedule = {schedule}\ngames = 1\n{SMALL}"), &bots);
        let table = arena.ok("tournament cup.toml");
        assert!(table.lines().all(|line| line.width() <= 80) && !table.contains('\x1b'), "{table}");
    }
    let table = arena.ok("leaderboard");
    let drawing = &table[table.find("\nRound 1").unwrap()..];
    let is_drawn = |seed: &usize| drawing.contains(&format!("{seed} {}", &names[seed - 1].chars().next().unwrap()));
    assert_eq!((1..=80).filter(is_drawn).count(), 80, "{drawing}");
    assert_eq!(drawing.matches(" 0 +").count(), 79, "each match is drawn once:\n{drawing}");
}

#[test]
fn every_schedule_gives_the_same_games_at_any_concurrency_and_after_a_kill() {
    for schedule in ["'gauntlet'\npanel = ['ann', 'fay']", "'swiss'\nstages = 4", "'knockout'"] {
        let arena = Arena::new();
        let fay = [("fay", "--at place --game 2 --touch waiting --wait-for go")];
        arena.tournament(&format!("schedule = {schedule}\ngames = 2\n{SMALL}"), &[FIVE, &fay].concat());
        let run = arena.start("tournament cup.toml --out killed.db --concurrency 2");
        arena.await_file("waiting");
        eventually("some games are stored", || arena.json("leaderboard killed.db")["games"].as_u64() > Some(2));
        run.signal(Signal::KILL);
        run.finish();
        assert_has(&arena.ok("leaderboard killed.db"), "unfinished");
        arena.write("go", "");
        let resumed = arena.json("resume killed.db");
        for workers in [1, 5] {
            let unbroken = arena.json(&format!("tournament cup.toml --concurrency {workers}"));
            assert_eq!(arena.games(""), arena.games("killed.db"), "{schedule}");
            assert_eq!(column(rows(&unbroken), "bot"), column(rows(&resumed), "bot"));
        }
    }
}

#[test]
fn a_key_that_the_schedule_would_ignore_and_a_bad_panel_are_refused() {
    let arena = Arena::new();
    for (head, cause) in [
        ("stages = 3", "remove it, or set schedule = \"swiss\""),
        ("schedule = 'swiss'\npanel = ['ann']", "`panel` does not apply to a swiss schedule"),
        ("schedule = 'swiss'\nrounds = 3", "set by `stages`"),
        ("schedule = 'knockout'\nrounds = 1", "`rounds` does not apply to a knockout schedule"),
        ("schedule = 'swiss'\nstages = 0", "from 1 to 100"),
        ("schedule = 'gauntlet'\npanel = ['anne']", "did you mean ann?"),
        ("schedule = 'gauntlet'\npanel = 'parity'", "only bots that play"),
        ("schedule = 'gauntlet'\npanel = ['ann', 'ann']", "ann is on the panel twice"),
        ("schedule = 'gauntlet'\npanel = ['ann', 'bob']", "every bot is on the panel"),
        ("schedule = 'gauntlet'\npanel = []", "the panel is empty"),
    ] {
        arena.tournament(head, &FIVE[..2]);
        arena.run("tournament cup.toml").exits(2).says(cause).says(&format!("cup.toml:{}:", head.lines().count()));
    }
    arena.tournament("schedule = 'knockout'", &FIVE[..2]);
    arena.run("tournament cup.toml --rounds 2").exits(2).says("--rounds does not apply to a knockout schedule");
    assert!(!arena.path("results").exists());
}
