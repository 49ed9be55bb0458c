//! `referee review`.

use serde_json::Value;

use crate::support::*;

const QUICK: &str = "--size 7 --games 40 --seed 1 --move-ms 60000";

fn total(shots: &Value) -> f64 {
    ["hits", "impossible", "finishing", "searching"].iter().map(|kind| shots[kind].as_f64().unwrap()).sum()
}

#[test]
fn the_parts_add_up_to_the_shots_of_a_bench_and_the_stored_games_give_the_same() {
    let arena = Arena::new();
    let review = arena.json(&format!("review random {QUICK} --out r.db"));
    let bench = arena.json(&format!("bench random density {QUICK}"));
    for (shots, bot) in [(&review["shots"], 0), (&review["reference"]["shots"], 1)] {
        assert!((total(shots) - bench["bots"][bot]["mean"].as_f64().unwrap()).abs() < 0.001, "{review}");
    }
    assert!(review["shots"]["impossible"].as_f64() > Some(1.0) && review["hiding"]["repeats"] == false);
    let stored = arena.json("review r.db --bot random");
    for key in ["games", "shots", "reference", "worst"] {
        assert_eq!(stored[key], review[key]);
    }
    assert_eq!(arena.json(&format!("review admiral --reference hunt {QUICK}"))["shots"]["impossible"], 0.0);
}

#[test]
fn each_worst_shot_has_a_board_and_a_command_that_replays_it() {
    let arena = Arena::new();
    let shown = arena.ok(&format!("review random {QUICK} --out r.db"));
    assert!(shown.starts_with("random needs ") && shown.contains("[0]"), "{shown}");
    let replays: Vec<&str> = shown.lines().filter_map(|line| line.trim().strip_prefix("referee ")).collect();
    assert_eq!(replays.len(), 3);
    let frames: Vec<String> = replays.iter().map(|replay| arena.ok(replay)).collect();
    assert!(frames.iter().any(|frame| frame.contains("! No ship could be at") && frame.contains("[!]")), "{frames:?}");
    arena.run("replay r.db --game 1 --shot 999").exits(2).says("no shot 999");

    let worst = &arena.json("review r.db --bot random")["worst"][0];
    let game = &arena.games(&format!("r.db --game {}", worst["game"]))[0];
    assert_eq!(game["shots"][worst["shot"].as_u64().unwrap() as usize - 1]["cell"], worst["cell"]);
}

#[test]
fn a_fleet_that_never_changes_is_found_out() {
    let arena = Arena::new();
    let fleet = r#"{"ships": [{"name": "ship-1", "at": "A1", "direction": "h"}]}"#;
    let bot = quote(&scripted(&format!("--at place --say {}", quote(fleet))));
    let hiding =
        &arena.json(&format!("review {bot} --size 7 --ships 3 --games 200 --seed 1 --move-ms 60000"))["hiding"];
    assert!(hiding["repeats"] == true && hiding["different"] == 1, "{hiding}");
    assert!(hiding["learning"]["shots"].as_f64() < hiding["learning"]["uniform_shots"].as_f64(), "{hiding}");
}

#[test]
fn games_that_were_lost_are_reviewed_up_to_their_end_under_any_rules() {
    let arena = Arena::new();
    for rules in ["--announce none", "--salvo", "--extra-shot-on-hit --touching never --announce hits"] {
        arena.ok(&format!("match hunt parity {QUICK} {rules}"));
        let review = arena.json("review --bot hunt");
        let own_shots = |game: &Value| {
            let shots = game["shots"].as_array().unwrap();
            shots.iter().filter(|shot| game["bots"][shot["by"].as_u64().unwrap() as usize] == "hunt").count()
        };
        let games = arena.games("");
        assert!((total(&review["shots"]) * 40.0 - games.iter().map(own_shots).sum::<usize>() as f64).abs() < 0.1);
        assert!(review["games_cut_short"].as_u64() > Some(0) && review["hiding"]["fleets"] == 40, "{review}");
        assert_eq!(review["shots"]["hits"], review["reference"]["shots"]["hits"]);
        assert_eq!(total(&arena.json("review --bot hunt --game 3")["shots"]), own_shots(&games[2]) as f64);
    }
}

#[test]
fn a_bot_that_never_starts_fails_a_review_and_a_bench() {
    let arena = Arena::new();
    arena.write("dead/bot.toml", format!("command = {}", one_off("")));
    assert_has(&arena.run("review dead --games 4").exits(1).stdout, "In game 1, dead");
    for flags in ["", "--out b.db"] {
        arena.run(&format!("bench hunt dead --games 4 {flags}")).exits(1);
    }
    arena.ok("leaderboard b.db");
    arena.run("review b.db").exits(2).says("--bot NAME");
    arena.run("review b.db --bot hunt --reference mybot").exits(2).says("cannot be the reference");
    arena.run("review b.db --bot hunt --size 5").exits(2).says("cannot be used with");
}

#[test]
fn a_reference_that_crashes_is_named() {
    let dead = quote(&scripted("--at hello --exit 3"));
    let shown = Arena::new().run(&format!("review hunt --reference {dead} --size 5 --games 2")).exits(1).stdout;
    assert_has(&shown, "scripted_bot crashed at hello");
}
