use rustix::process::Signal;
use serde_json::{Value, json};

use super::tty::{BACKSPACE, CTRL_C, DOWN, LEFT, RIGHT, Tty};
use crate::support::{Arena, assert_has, eventually};

/// Two matches of three games.
fn league() -> (Arena, Vec<Value>) {
    let arena = Arena::new();
    arena.ok("match hunt parity --games 3 --rounds 2 --size 6 --seed 1");
    let games = arena.games("");
    (arena, games)
}

fn score(games: &[Value], [left, right]: [&Value; 2]) -> String {
    let wins = |bot: &Value| games.iter().filter(|game| game["winner"] == *bot).count();
    format!("{}  {} – {}  {}", left.as_str().unwrap(), wins(left), wins(right), right.as_str().unwrap())
}

#[test]
fn a_replay_is_picked_from_the_list_and_stepped_through() {
    let (arena, games) = league();
    let bots = [&games[3]["bots"][0], &games[3]["bots"][1]];
    let shots = games[4]["shots"].as_array().unwrap();
    let shot = |number: usize| {
        let shot = &shots[number - 1];
        let by = &games[4]["bots"][shot["by"].as_u64().unwrap() as usize];
        format!("Shot {number}: {} fires at {}", by.as_str().unwrap(), shot["cell"].as_str().unwrap())
    };
    let mut tty = Tty::start(&arena, "replay");
    tty.shows("2 matches · 6 games").press(&format!("{DOWN}{RIGHT}{DOWN}\r")).shows("Match 2, game 2 of 3 · id 5");
    tty.press("g").shows("Both fleets are placed").shows(&score(&games[3..4], bots));
    tty.press(&RIGHT.repeat(3)).shows(&shot(3)).press(LEFT).shows(&shot(2)).shows("paused");
    tty.press("v").shows(&format!("what {} knew", bots[0].as_str().unwrap()));
    tty.press("++++ ").shows("64/s").shows("the end").shows(&shot(shots.len())).shows(&score(&games[3..5], bots));
    tty.press("nG").shows("game 3 of 3").shows(&score(&games[3..], bots)).press("n").shows("this is the last game");
    tty.press("ppp").shows("Match 1, game 3 of 3").press("?").shows("play or pause");
    tty.press(" ").press(BACKSPACE).shows("3 games, by id").press("q").exits(0);
}

#[test]
fn a_match_plays_on_from_game_to_game() {
    let (arena, games) = league();
    let mut tty = Tty::start(&arena, "replay --match 1");
    tty.shows("q quit").press("++++").shows("game 3 of 3").shows("the end");
    tty.shows(&score(&games[..3], [&json!("hunt"), &json!("parity")])).press("q").exits(0);
}

#[test]
fn a_shot_shows_its_log_as_text_and_a_lost_game_its_fault() {
    let arena = Arena::new();
    arena.duel(
        "--at shoot --shot 2 --log '\x1b[2Jaiming' --at shoot --shot 3 --log 'out of ideas' --exit 3",
        "--games 1",
    );
    let mut tty = Tty::start(&arena, "replay");
    tty.shows("game 1 of 1").press(&format!("g{}", RIGHT.repeat(3))).shows("scripted_bot │ \\x1b[2Jaiming").shows("s)");
    tty.press("G").shows("hunt wins: scripted_bot crashed at shoot").shows("out of ideas");
    tty.press("L").shows("asked     {\"type\":\"shoot\"").press("qq").exits(0);
}

#[test]
fn the_screen_follows_the_window() {
    let (arena, _) = league();
    let mut tty = Tty::start(&arena, "replay --game 1");
    tty.shows("A  B  C").resize(30, 10).shows("Make the window at least").resize(150, 45).shows("A        B        C");
    tty.press("q").exits(0);
}

#[test]
fn colour_and_unicode_are_used_only_where_they_are_wanted() {
    let (arena, _) = league();
    for (variables, is_fancy) in [(&[("LC_ALL", "C.UTF-8")], true), (&[("NO_COLOR", "1")], false)] {
        let mut tty = Tty::start_with(&arena, "replay --game 1", variables);
        let screen = tty.shows("q quit").screen();
        let mut cells = (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
        let has_colour = cells.any(|cell| [cell.fgcolor(), cell.bgcolor()] != [vt100::Color::Default; 2]);
        assert_eq!((has_colour, !screen.contents().is_ascii()), (is_fancy, is_fancy));
    }
}

#[test]
fn an_interrupt_gives_the_terminal_back() {
    let (arena, _) = league();
    for command in ["replay", "play", "match hunt parity --watch"] {
        let mut ttys = [0, 1].map(|_| Tty::start(&arena, command));
        for tty in ttys.iter_mut() {
            eventually("the screen opens", || tty.screen().alternate_screen());
        }
        ttys[0].press(CTRL_C).exits(130);
        ttys[1].signal(Signal::TERM).exits(130);
    }
    arena.await_no_processes();
}

#[test]
fn an_exported_game_replays_as_the_stored_one_does() {
    let (arena, _) = league();
    let exported = arena.ok("export --game 5 --times --logs");
    let pretty = format!("{:#}", serde_json::from_str::<Value>(&exported).unwrap());
    for content in [exported, format!("\u{feff}{}", pretty.replace('\n', "\r\n"))] {
        arena.write("mailed.json", content);
        assert_eq!(arena.ok("replay mailed.json"), arena.ok("replay --game 5"));
    }
    Tty::start(&arena, "replay mailed.json")
        .shows("Match 2, game 2")
        .press("G")
        .shows("wins, sinking")
        .press("q")
        .exits(0);
    arena.run("replay mailed.json --game 1").exits(2).says("has no game 1");
}

#[test]
fn an_exported_game_that_breaks_the_rules_is_refused() {
    let (arena, games) = league();
    let game = &games[0];
    let loser = game["bots"].as_array().unwrap().iter().find(|bot| **bot != game["winner"]).unwrap();
    for (field, value, why) in [
        ("/shots/2/cell", game["shots"][0]["cell"].clone(), "was already shot"),
        ("/shots/0/cell", json!("Z9"), "Z9 is off the board"),
        ("/shots/0/result", json!("sunk"), "shot 1: the result at"),
        ("/shots/0/by", json!(1), "shot 1: it was the turn of hunt"),
        ("/fleets/0/0/at", json!("F6"), "runs off the board"),
        ("/winner", loser.clone(), "do not follow from its shots"),
        ("/rules/rows", json!(99), "a board has 2 to 26 rows"),
        ("/version", json!(2), "from a later referee"),
    ] {
        let mut forged = game.clone();
        *forged.pointer_mut(field).unwrap() = value;
        arena.write("forged.json", forged.to_string());
        let refusal = arena.run("replay forged.json").exits(2).says(why);
        assert_has(&refusal.stderr, "cannot replay forged.json: game 1");
    }
}

#[test]
fn a_key_shows_the_chances_and_a_shot_can_be_named() {
    let (arena, _) = league();
    Tty::start(&arena, "replay --game 1").shows("c chances").press("Gc").shows("The chance at").press("q").exits(0);
    Tty::start(&arena, "replay --game 1 --shot 2")
        .shows("Shot 2:")
        .shows("The chance at")
        .shows("paused")
        .press("q")
        .exits(0);
}
