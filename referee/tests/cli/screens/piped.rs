//! `play`, line by line.

use std::fs::File;

use super::cells;
use crate::support::{Arena, Ran, assert_has, quote, scripted};

#[track_caller]
fn play(arena: &Arena, options: &str, input: impl AsRef<[u8]>) -> String {
    arena.write("input", input);
    let input = File::open(arena.path("input")).unwrap();
    Ran::from(arena.command(&format!("play --seed 1 {options}")).stdin(input).output().unwrap()).exits(0).stdout
}

fn whole_game(size: u8) -> String {
    cells(size).fold("random\n".into(), |input, cell| input + &cell + "\n")
}

#[test]
fn every_rule_set_can_be_played_to_the_end_and_is_stored() {
    for (options, size) in [
        ("", 10),
        ("--size 5", 5),
        ("hunt --size 7 --announce none --touching never", 7),
        ("--preset salvo", 10),
        ("--preset russian --announce hits", 10),
    ] {
        let arena = Arena::new();
        let dialogue = play(&arena, options, whole_game(size));
        let games = arena.games("");
        assert_eq!((games.len(), &games[0]["reason"], &games[0]["rules"]["rows"]), (1, &"sunk".into(), &size.into()));
        for shot in games[0]["shots"].as_array().unwrap() {
            let result = if options.contains("none") && shot["result"] == "sunk" {
                "hit"
            } else {
                shot["result"].as_str().unwrap()
            };
            assert_has(&dialogue, &format!("{}: {result}", shot["cell"].as_str().unwrap()));
        }
        assert_has(&dialogue, if games[0]["winner"] == "player" { "You win" } else { "wins, sinking the fleet" });
        arena.run("resume").exits(0).says("already complete");
    }
}

#[test]
fn a_typo_never_costs_a_turn() {
    let arena = Arena::new();
    play(&arena, "--size 5 --out clean.db", whole_game(5));
    let typos = [&b"Z9\n\nB\xff\n\x1b[2J\n"[..], &[b'x'; 5000], b"\nhelp\nboard\nstatus\n"].concat();
    let twice = |cell: String| [format!(" {}\r\n{cell}\r\n", cell.to_lowercase()).as_bytes(), &typos].concat();
    let input = ["\u{feff}RANDOM\r\n".into(), cells(5).flat_map(twice).collect::<Vec<u8>>()].concat();
    let dialogue = play(&arena, "--size 5 --out sloppy.db", input);
    assert_eq!(arena.games("sloppy.db"), arena.games("clean.db"));
    for words in ["A1 was already shot", "Z9 is off the board, which runs from A1 to E5", "\"B\\xff\" is not a cell"] {
        assert_has(&dialogue, words);
    }
    assert!(!dialogue.contains('\x1b'));
}

#[test]
fn the_end_of_input_is_a_clean_exit_that_leaves_no_empty_results() {
    let arena = Arena::new();
    for input in ["", "A1 h\n", "random\nA1", "random\nquit\nA1\n"] {
        assert_has(&play(&arena, "", input), "player against parity");
    }
    arena.run("replay").exits(2).says("there are no results");
    arena.await_no_processes();
}

#[test]
fn a_bots_fault_ends_the_game_in_words_and_it_is_back_for_the_rematch() {
    let arena = Arena::new();
    let dialogue = play(&arena, &quote(&scripted("--at shoot --game 1 --exit 3")), "random\nA1\nyes\nrandom\n");
    assert_has(&dialogue, "You win: scripted_bot crashed at shoot");
    assert_has(&dialogue, "Score: player 1, scripted_bot 0.");
    assert_has(&dialogue, "scripted_bot shoots first. scripted_bot fires at");
}

#[test]
fn two_people_play_to_the_end() {
    let arena = Arena::new();
    let dialogue = play(&arena, "--two-players --size 5 --ships 2", "\nA1 h\n\nA2 h\n\nA2\nE5\n\nE5\n\nB2\nno\n");
    assert_has(&dialogue, "player-2 has not taken over yet");
    assert_has(&dialogue, "player-1 wins, sinking the fleet in 2 shots.");
    assert_eq!(arena.games("")[0]["winner"], "player-1");
}

#[test]
fn a_bots_exit_log_stays_its_own_when_a_rematch_is_abandoned() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at place --game 2 --log abandoned --at exit --log goodbye"));
    play(&arena, &format!("{bot} --size 5"), whole_game(5) + "y\nrandom\nquit\n");
    let log = arena.ok("logs --bot scripted_bot");
    assert!(log.contains("goodbye") && !log.contains("abandoned"), "{log}");
    assert_eq!(arena.ok("logs --bot player"), "");
}
