//! Whole runs of well-behaved bots.

use std::collections::HashSet;

use serde_json::json;

use crate::support::*;

const THREE: &[(&str, &str)] = &[("random", "random"), ("hunt", "hunt"), ("parity", "parity")];

#[test]
fn a_league_is_played_stored_and_ranked() {
    let arena = Arena::new();
    arena.tournament("games = 40\nrounds = 2\nseed = 7", THREE);
    let board = arena.json("tournament cup.toml");
    assert_eq!(column(board["standings"].as_array().unwrap(), "bot"), ["parity", "hunt", "random"]);
    let facts = json!([board["name"], board["seed"], board["complete"], board["games"], board["excluded"]]);
    assert_eq!(facts, json!(["cup", "7", true, 240, []]));
    assert!(arena.path(board["results_file"].as_str().unwrap()).is_file());
    assert_eq!(arena.json("leaderboard"), board);

    let games = arena.games("");
    let mut elo_sum = 0.0;
    for row in board["standings"].as_array().unwrap() {
        let wins = games.iter().filter(|game| game["winner"] == row["bot"]).count();
        assert_eq!(json!([row["games"], row["wins"], row["losses"]]), json!([160, wins, 160 - wins]));
        assert!(row["elo_low"].as_f64() < row["elo"].as_f64() && row["elo"].as_f64() < row["elo_high"].as_f64());
        assert_eq!(row["faults"]["timeout"], 0);
        elo_sum += row["elo"].as_f64().unwrap();
    }
    assert!(elo_sum.abs() < 0.05);
    assert!(games.iter().zip(1..).all(|(game, id)| game["id"] == id), "in schedule order");
    assert!(games.chunks(2).all(|pair| pair[0]["bots"][0] == pair[1]["bots"][1]), "who shoots first alternates");
    let fleets: HashSet<String> = games.iter().flat_map(|game| [0, 1].map(|i| game["fleets"][i].to_string())).collect();
    assert_eq!(fleets.len(), 480, "no fleet comes twice");
    assert_eq!(arena.processes(), []);
}

#[test]
fn one_seed_gives_the_same_games_at_any_concurrency() {
    let arena = Arena::new();
    arena.tournament("games = 6\nrounds = 2", &[THREE, &[("scripted", "")]].concat());
    let export = |flags: &str| (arena.ok(&format!("tournament cup.toml {flags}")), arena.ok("export")).1;
    let alone = export("--seed x --concurrency 1");
    assert_eq!(alone, export("--seed x --concurrency 2"));
    assert_eq!(alone, export("--seed x --concurrency 7 --no-pin"));
    assert_ne!(alone, export("--seed y"));
}

#[test]
fn a_random_seed_is_printed_and_repeats_the_run() {
    let arena = Arena::new();
    let ran = arena.run("match hunt hunt --games 3").exits(0);
    let seed = arena.json("leaderboard")["seed"].as_str().unwrap().to_owned();
    let first = arena.games("");
    assert!(seed.len() == 32 && ran.stderr.contains(&seed));
    assert_eq!(first[0]["bots"], json!(["hunt", "hunt-2"]));
    arena.ok(&format!("match hunt hunt --games 3 --seed {seed}"));
    assert_eq!(arena.games(""), first);
}

#[test]
fn every_rule_is_a_flag_and_is_played_without_a_fault() {
    let arena = Arena::new();
    for (flags, key, value) in [
        ("--preset salvo", "salvo", json!(true)),
        ("--preset russian", "touching", json!("never")),
        ("--size 5", "rows", json!(5)),
        ("--rows 2 --columns 2 --ships 1 --announce none", "announce", json!("none")),
        ("--size 26 --announce hits --touching corners", "columns", json!(26)),
        ("--extra-shot-on-hit --announce wreck --reveal-fleets=false", "reveal_fleets", json!(false)),
    ] {
        arena.ok(&format!("match parity hunt --games 2 --seed 1 {flags}"));
        let games = arena.games("");
        assert_eq!((column(&games, "reason"), &games[0]["rules"][key]), (vec!["sunk"; 2], &value), "{flags}");
    }
}

#[test]
fn a_bot_gets_its_folder_its_variables_and_one_build() {
    let arena = Arena::new();
    std::fs::create_dir(arena.path("my bot")).unwrap();
    let build = one_off("--add-line builds --copy-self 'the bot'");
    let command = "'./the bot' --at hello --log-env LEVEL --touch here";
    arena.write("my bot/bot.toml", format!("command = {command:?}\nbuild = {build}\nenv.LEVEL = 3"));
    arena.ok("match 'my bot' hunt --games 1 --rounds 3");
    assert_has(&arena.ok("logs --bot 'my bot'"), "hello | LEVEL=3");
    assert!(arena.path("my bot/here").exists());
    assert_eq!(std::fs::read_to_string(arena.path("my bot/builds")).unwrap(), "a line\n");
}

#[test]
fn a_large_field_has_no_more_bots_alive_than_concurrency_allows() {
    let arena = Arena::new();
    let names: Vec<String> = (0..12).map(|number| format!("bot-{number}")).collect();
    let bots: Vec<(&str, &str)> = names.iter().map(|name| (&**name, "--at hello --sleep 5")).collect();
    arena.tournament("games = 1\nrules = { preset = 'scaled', rows = 4, columns = 4 }", &bots);
    let mut run = arena.start("tournament cup.toml --concurrency 2");
    let mut most = 0;
    while run.is_running() {
        // A listing takes time, so only those that are in two were alive together.
        let before = arena.processes();
        let after = arena.processes();
        most = most.max(before.iter().filter(|pid| after.contains(pid)).count());
    }
    run.finish().exits(0);
    assert!((3..=1 + 2 * 4).contains(&most), "{most} processes, where a match has two bots and their supervisors");
}

#[test]
fn a_dry_run_plays_and_writes_nothing() {
    let arena = Arena::new();
    arena.tournament("rounds = 2", THREE);
    assert_has(&arena.ok("tournament cup.toml --dry-run"), "3 bots would play 600 games in 6 matches");
    assert!(!arena.path("results").exists());
}
