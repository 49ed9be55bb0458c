//! The anchor, and which neighbours can be told apart.

use serde_json::Value;

use crate::support::*;

const BOTS: &[(&str, &str)] = &[("one", "parity"), ("two", "parity"), ("weak", "random")];

fn elo(board: &Value, bot: &str) -> [f64; 3] {
    ["elo", "elo_low", "elo_high"].map(|key| standing(board, bot)[key].as_f64().unwrap())
}

#[test]
fn the_anchor_has_elo_0_and_can_be_chosen_again_later() {
    let arena = Arena::new();
    arena.tournament("seed = 1\ngames = 40\nrounds = 3\nanchor = 'two'", BOTS);
    let board = arena.json("tournament cup.toml");
    assert_eq!((&board["anchor"], elo(&board, "two")), (&"two".into(), [0.0; 3]));
    assert_has(&arena.ok("leaderboard"), "Ratings are measured from two, whose Elo is 0.");
    arena.ok("report --out page.html");
    let page = std::fs::read_to_string(arena.path("page.html")).unwrap();
    assert_eq!(page.matches(">anchor</td>").count(), 1);

    let other = arena.json("leaderboard --anchor one");
    let [lead, low, high] = elo(&board, "one");
    assert_eq!((elo(&other, "one"), elo(&other, "two")), ([0.0; 3], [-lead, -high, -low]));
    assert_eq!(arena.json("leaderboard")["anchor"], "two");
    assert_eq!(arena.json("match hunt parity --games 4")["anchor"], Value::Null);

    arena.run("leaderboard --anchor hnut").exits(2).says("did you mean hunt?");
    arena.tournament("anchor = 'waek'", BOTS);
    arena.run("tournament cup.toml").exits(2).says("cup.toml:1").says("did you mean weak?");
}

#[test]
fn neighbours_that_cannot_be_told_apart_are_marked_in_every_table() {
    let arena = Arena::new();
    arena.tournament("seed = 1\ngames = 40\nrounds = 3", BOTS);
    let board = arena.json("tournament cup.toml");
    let chances = [0, 1, 2].map(|row| board["standings"][row]["better_than_next"].as_f64());
    assert!(matches!(chances, [Some(0.5..0.975), Some(0.975..), None]), "{chances:?}");
    for format in ["table", "markdown"] {
        let shown = arena.ok(&format!("leaderboard --format {format}"));
        let is_marked =
            |rank| shown.lines().find(|line| line.trim_start_matches("| ").starts_with(rank)).unwrap().contains('~');
        assert_eq!(["1 ", "2 ", "3 "].map(is_marked), [true, false, false], "{shown}");
        assert_has(&shown, "cannot be told apart");
    }
    assert_has(&arena.ok("leaderboard --format csv"), &format!(",{},false", chances[0].unwrap()));
    arena.ok("report --out page.html");
    assert_eq!(std::fs::read_to_string(arena.path("page.html")).unwrap().matches(r#"class="mark">~<"#).count(), 1);
}

#[test]
fn games_with_one_fleet_count_for_less_also_in_a_file_that_does_not_say_so() {
    let arena = Arena::new();
    let fleet = r#"{"ships": [{"name": "ship-1", "at": "A1", "direction": "h"}]}"#;
    let keeps_its_fleet = quote(&scripted(&format!("--at place --say {}", quote(fleet))));
    let flags = "--size 6 --ships 3 --seed 1 --move-ms 60000";
    let is_clear = |board: &Value| board["standings"][0]["better_than_next"].as_f64() > Some(0.975);
    assert!(is_clear(&arena.json(&format!("match density {} {flags}", quote(&scripted(""))))));

    let kept = arena.json(&format!("match density {keeps_its_fleet} {flags} --out kept.db"));
    assert!(!is_clear(&kept), "{kept}");
    assert_has(&arena.ok("leaderboard kept.db"), "so they count for less");
    rusqlite::Connection::open(arena.path("kept.db")).unwrap().execute_batch("DROP TABLE dependence").unwrap();
    assert_eq!(arena.json("leaderboard kept.db"), kept);
    assert!(is_clear(&arena.json(&format!("match density {keeps_its_fleet} {flags} --rounds 10 --games 40"))));
}
