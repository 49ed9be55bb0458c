use super::cells;
use super::tty::{CTRL_C, DOWN, RIGHT, Tty, UP};
use crate::support::{Arena, quote, scripted};

/// Shoots every cell in turn until the game is over.
fn shoot_it_out(tty: &mut Tty) {
    let is_over = |cell: String| {
        // Typed apart from Enter, so that the prompt is known to be the next one.
        tty.press(&cell).shows_one_of(&[&format!("Your shot: {cell}▏"), "Play again?"]) == 1 || {
            tty.press("\r");
            false
        }
    };
    cells(5).any(is_over);
    tty.shows("Play again?");
}

#[test]
fn a_person_plays_a_whole_game_and_a_rematch_against_the_same_process() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at hello --log started --at exit --log leaving"));
    let mut tty = Tty::start(&arena, &format!("play {bot} --size 5 --seed 1"));
    tty.shows("your fleet").shows("scripted_bot's waters").shows("Place ship-1");
    tty.press(&format!("{DOWN}{DOWN}{UP}{RIGHT} \r")).shows("Place ship-2");
    tty.press("b3 h\r")
        .shows("ship-2 at B3 overlaps ship-1")
        .press("e5 right\r")
        .shows("ship-2 at E5 runs off the board");
    tty.press("a5 h\rundo\re5 left\rrandom\r").shows("Your fleet is ready").press("\r").shows("You shoot first");
    tty.press("f1\r")
        .shows("F1 is off the board")
        .press("e5\r")
        .shows("You fire at E5")
        .press("\r")
        .shows("E5 was already shot");
    shoot_it_out(&mut tty);
    let first = &arena.games("")[0];
    tty.shows("scripted_bot's fleet").shows(if first["winner"] == "player" { "You win" } else { "scripted_bot wins" });
    tty.press("y").shows("Game 2").press("r\r\r").shows("scripted_bot shoots first");
    shoot_it_out(&mut tty);
    tty.press("n").exits(0).shows("2 games stored");

    let by_hand = |ship: usize| ["at", "direction"].map(|key| first["fleets"][0][ship][key].as_str().unwrap());
    assert_eq!([by_hand(0), by_hand(1)], [["B2", "vertical"], ["D5", "horizontal"]]);
    assert_eq!([&first["shots"][0]["cell"], &first["shots"][2]["cell"]], ["E5", "A1"]);
    let log = arena.ok("logs --bot scripted_bot");
    assert_eq!([log.matches("started").count(), log.matches("leaving").count()], [1, 1]);
    Tty::start(&arena, "replay --game 2").shows("player's fleet").press("Gq").exits(0);
    arena.await_no_processes();
}

#[test]
fn two_people_see_only_their_own_ships() {
    let arena = Arena::new();
    let mut tty = Tty::start(&arena, "play --two-players --ships 3");
    let ships = |tty: &mut Tty| {
        tty.text()
            .lines()
            .filter(|line| line.contains("A  A  A"))
            .map(|line| line.trim()[..1].to_owned())
            .collect::<String>()
    };
    tty.shows("Pass the keyboard to player-1").press(" a2 h\r").shows("Your fleet is ready");
    assert_eq!(ships(&mut tty), "2");
    for (keys, prompt, rows) in [
        ("\r", "Pass the keyboard to player-2", ""),
        (" a7 h\r", "Your fleet is ready", "7"),
        ("\r", "Pass the keyboard to player-1", ""),
        (" ", "Your shot", "2"),
        ("j9\r", "Pass the keyboard to player-2", ""),
        ("\r", "press space to go on", ""),
        (" ", "Your shot", "7"),
    ] {
        assert_eq!(ships(tty.press(keys).shows(prompt)), rows, "at {prompt}");
    }
    tty.press("quit\r").exits(0);
}

#[test]
fn ctrl_c_is_heard_while_a_bot_thinks_and_while_a_line_is_awaited() {
    let arena = Arena::new();
    let mut tty = Tty::start(&arena, &format!("play {} --move-ms 60000", quote(&scripted("--at shoot --hang"))));
    tty.shows("Place carrier").press("r\r\ra1\r").shows("You fire at A1").shows("Waiting for scripted_bot");
    tty.press(CTRL_C).exits(130);
    Tty::start(&arena, "play --plain").shows("Place carrier (5 cells):").press(CTRL_C).exits(130);
    arena.await_no_processes();
}

#[test]
fn line_by_line_the_hand_over_clears_the_ships_away() {
    let arena = Arena::new();
    let mut tty = Tty::start(&arena, "play --two-players --plain --ships 3");
    tty.shows("to player-1").press("\r").shows("Place ship-1").press("c2 h\r").shows("to player-2");
    assert_eq!(tty.text().trim(), "Pass the keyboard to player-2, then press Enter:");
    tty.press("\x04").exits(0);
}
