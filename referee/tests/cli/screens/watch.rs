use super::tty::{CTRL_C, RIGHT, Tty};
use crate::support::{Arena, assert_has, has, quote, scripted};

const MATCH: &str = "match hunt parity --games 3 --rounds 2 --size 5 --seed 1";

#[test]
fn a_watched_match_has_the_games_of_an_unwatched_one_whenever_it_is_left() {
    let arena = Arena::new();
    arena.ok(&format!("{MATCH} --out unwatched.db"));
    let mut to_the_end = Tty::start(&arena, &format!("{MATCH} --watch --out whole.db"));
    to_the_end.shows("q results").press("++++").shows("Match 2, game 3 of 3").shows("the end");
    let mut left_early = Tty::start(&arena, &format!("{MATCH} --watch --out left.db"));
    left_early.shows("live");
    for (mut tty, results) in [(to_the_end, "whole.db"), (left_early, "left.db")] {
        tty.press("q").exits(0).shows("Elo");
        assert_eq!(arena.games(results), arena.games("unwatched.db"));
        assert_eq!(arena.json(&format!("leaderboard {results}"))["complete"], true);
    }
}

#[test]
fn a_watched_tournament_shows_the_standings_between_matches_and_then_its_winner() {
    for (schedule, between, matches) in [("round-robin", "Elo", 3), ("knockout", "Final", 2)] {
        let arena = Arena::new();
        let head = format!("schedule = '{schedule}'\ngames = 12\nseed = 1");
        arena.tournament(&head, &[("best", "density"), ("b", "random"), ("c", "random")]);
        let mut tty = Tty::start(&arena, "tournament cup.toml --watch --out watched.db");
        for number in 1..matches {
            tty.shows(&format!("Match {number}, game 1 ")).press("m").shows(&format!("Match {number}: "));
            tty.shows(between).press("n");
        }
        tty.shows(&format!("Match {matches}, game 1 ")).press("m").shows("best wins!").press("q").exits(0);
        arena.ok("tournament cup.toml --heat --out unwatched.db");
        assert_eq!(arena.games("watched.db"), arena.games("unwatched.db"));
    }
}

#[test]
fn shots_and_their_logs_are_shown_while_the_game_goes_on() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at shoot --shot 1 --log 'opening fire' --at shoot --shot 2 --wait-for go"));
    let mut tty = Tty::start(&arena, &format!("match {bot} hunt --watch --games 1 --move-ms 60000 --seed 1"));
    tty.shows("Shot 2: hunt")
        .shows("waiting for a move")
        .press(&format!("g{RIGHT}"))
        .shows("scripted_bot │ opening fire");
    tty.press(CTRL_C).exits(130).shows("referee resume");
    arena.write("go", "");
    assert_eq!(arena.json("resume")["games"], 1);
}

#[test]
fn a_paused_screen_holds_no_bot_up() {
    let arena = Arena::new();
    let bot = quote(&scripted("--at hello --wait-for paused --at end --touch ended"));
    let mut tty = Tty::start(&arena, &format!("match {bot} hunt --watch --games 2 --start-ms 60000 --seed 1"));
    tty.shows("placing their fleets").press(" ").shows("paused");
    arena.write("paused", "");
    arena.await_file("ended");
    tty.shows("Both fleets are placed").press("q").exits(0);
    assert!(arena.games("").iter().all(|game| game["reason"] == "sunk"));
}

#[test]
fn off_a_terminal_a_watched_match_prints_every_game() {
    let arena = Arena::new();
    let printed = arena.ok(&format!("{MATCH} --watch"));
    assert!(printed.starts_with(&(arena.ok("replay --match 1") + &arena.ok("replay --match 2"))));
    assert_has(&printed, "Elo");
}

#[test]
fn a_watched_match_stays_on_one_core_like_any_other() {
    if !has(rustix::thread::sched_getaffinity(None).unwrap().count() > 1, "two cores") {
        return;
    }
    for (flags, is_pinned) in [("", true), ("--no-pin", false)] {
        let arena = Arena::new();
        let bot = quote(r#"sh -c 'echo cores: $(nproc). >&2; exec "$REFEREE" bot hunt'"#);
        arena.ok(&format!("match {bot} hunt --watch --games 1 --size 5 {flags}"));
        assert_eq!(arena.ok("logs --bot sh").contains("cores: 1."), is_pinned);
    }
}
