//! Finding games: `referee games`, and `bench --out`.

use serde_json::Value;

use crate::support::*;

fn list(arena: &Arena, flags: &str) -> Vec<Value> {
    arena.json(&format!("games {flags}")).as_array().unwrap().clone()
}

#[test]
fn games_are_picked_by_result_and_opponent_and_sorted() {
    let arena = Arena::new();
    arena.tournament("games = 20\nseed = 1", &[("a", "hunt"), ("b", "parity"), ("c", "random")]);
    let leaderboard = arena.json("tournament cup.toml");
    let won = list(&arena, "--bot a --won");
    let lost = list(&arena, "--bot a --lost");
    assert!(won.iter().all(|game| game["winner"] == "a") && standing(&leaderboard, "a")["wins"] == won.len());
    assert_eq!(won.len() + lost.len(), 40);
    assert_eq!([list(&arena, "--bot a --against b").len(), list(&arena, "--against b").len()], [20, 40]);

    let margins = Vec::from_iter(list(&arena, "--bot a --lost --sort margin").iter().map(|it| it["margin"].as_u64()));
    assert!(margins.len() == lost.len() && margins.is_sorted_by(|a, b| a >= b) && margins[0] > margins[lost.len() - 1]);
    let own_shots = |game: &Value| game["shots_by"][usize::from(game["bots"][0] != "a")].as_u64().unwrap();
    assert!(list(&arena, "--bot a --sort shots --reverse").iter().map(own_shots).is_sorted());

    assert_eq!(arena.run("games --faults").exits(0).says("There were no faults.").stdout, "");
    arena.run("games --won").exits(2).says("--bot");
}

#[test]
fn the_margin_is_the_winners_cells_that_were_never_hit() {
    let arena = Arena::new();
    let game = arena.duel("", "--games 1").remove(0);
    let loser = usize::from(game["bots"][0] == game["winner"]);
    let hits =
        game["shots"].as_array().unwrap().iter().filter(|it| it["by"] == loser && it["result"] != "miss").count();
    assert_eq!(list(&arena, "")[0]["margin"], 17 - hits);
}

#[test]
fn a_stored_bench_has_the_same_figures_and_its_worst_game_can_be_opened() {
    let arena = Arena::new();
    let bench = "bench hunt parity --games 130 --size 6 --seed 1";
    let figures = |command: &str| {
        let mut bots = arena.json(command)["bots"].take();
        for bot in bots.as_array_mut().unwrap().iter_mut() {
            bot["ms_per_move"] = Value::Null;
        }
        bots
    };
    let unstored = figures(bench);
    assert!(!arena.path("results").exists());
    assert_eq!(figures(&format!("{bench} --out b.db")), unstored);
    let interrupt = "UPDATE run SET complete = 0; UPDATE matches SET finished = 0 WHERE id > 1";
    rusqlite::Connection::open(arena.path("b.db")).unwrap().execute_batch(interrupt).unwrap();
    assert_eq!([figures("resume b.db"), figures("leaderboard b.db")], [unstored.clone(), unstored.clone()]);

    let worst = list(&arena, "b.db --bot parity --sort shots").remove(0);
    assert_eq!(worst["shots"], unstored[1]["worst"]);
    arena.write("worst.json", arena.ok(&format!("export b.db --game {}", worst["id"])));
    assert_has(&arena.ok("replay worst.json --plain"), &format!("sinking the fleet in {} shots", worst["shots"]));
    arena.run("report b.db --out page.html").exits(2).says("ranks no bots");
}
