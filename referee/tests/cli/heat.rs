//! Heat maps, from a bot's answer to the export.

use serde_json::{Value, json};

use crate::support::*;

fn maps(games: &[Value]) -> Vec<Value> {
    let shots = games.iter().flat_map(|game| game["shots"].as_array().unwrap());
    shots.filter_map(|shot| shot.get("heat").cloned()).collect()
}

#[test]
fn a_map_is_kept_only_when_asked_for_and_no_shape_is_a_fault() {
    let rows = json!([[0.5, -2.0], [3.0, 0.0]]);
    let answering = |heat: &str| format!("--at shoot --append {}", quote(&format!("\"heat\":{heat}")));
    let arena = Arena::new();
    let tiny = "--size 2 --ships 1 --games 1";
    assert_eq!(maps(&arena.duel(&answering(&rows.to_string()), &format!("{tiny} --heat")))[0], rows);
    assert!(maps(&arena.duel(&answering(&rows.to_string()), tiny)).is_empty());
    for heat in ["null", "7", "\"hot\"", "[[1,2],[3]]", "[[1,2],[3,null]]", "[1,2,3,4]", "{}", "[[1,2],[3,1e999]]"] {
        let games = arena.duel(&answering(heat), &format!("{tiny} --heat"));
        assert!(games[0]["faults"] == json!([]) && (maps(&games).is_empty() || heat.contains("1e999")), "{heat}");
    }
}

#[test]
fn the_builtins_and_the_python_starter_offer_maps_and_play_the_same_with_them() {
    let arena = Arena::new();
    arena.ok("new python mybot");
    for bot in ["density", "admiral"].into_iter().chain(has_program("python3").then_some("mybot")) {
        let [plain, mut heated] = ["", "--heat"].map(|flag| {
            arena.ok(&format!("match {bot} hunt --games 2 --seed 1 --move-ms 30000 {flag}"));
            arena.games("")
        });
        let side = |game: &Value| usize::from(game["bots"][0] != bot);
        let own = |game: &Value| game["shots"].as_array().unwrap().iter().filter(|it| it["by"] == side(game)).count();
        let all = maps(&heated);
        assert!(all.len() * 10 >= plain.iter().map(own).sum::<usize>() * 9, "{bot}: {}", all.len());
        assert!(all.iter().all(|map| map[9][9].is_number()) && all.iter().any(|map| map[0][0] != map[4][4]), "{bot}");
        let shots = heated.iter_mut().flat_map(|game| game["shots"].as_array_mut().unwrap());
        for shot in shots {
            shot.as_object_mut().unwrap().remove("heat");
        }
        assert_eq!(heated, plain, "{bot}");
    }
}
