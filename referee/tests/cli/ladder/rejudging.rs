//! `rejudge` voids games and checks the bots again.

use super::*;

/// The exported games in which a bot did not play.
fn games_without(arena: &Arena, bot: &str) -> Vec<Value> {
    arena.games("lab").into_iter().filter(|game| !game["bots"].to_string().contains(bot)).collect()
}

#[test]
fn one_bots_games_are_voided_and_nobody_elses() {
    let arena = small_ladder("");
    arena.ok("ladder run lab --games 40");
    write_bot(&arena, "ada", "", "hunt");
    add(&arena, "ada");
    arena.ok("ladder run lab");
    let others = games_without(&arena, "ada@");
    arena.run("ladder rejudge lab nobody").exits(2).says("no bot named nobody");
    arena.ok("ladder rejudge lab ada");
    assert!(games_of(&arena, "ada") == 0 && arena.games("lab") == others);
    let events = arena.events("lab", "ada");
    assert_eq!(events[..3], ["handed_in 1 by organiser", "passed 1 by referee", "rejudged by organiser"]);
    assert_eq!(events.last().unwrap(), "passed 1 by referee");
    assert_eq!(standing(&arena.json("ladder run lab"), "ada")["placed"], true);
}

#[test]
fn the_last_version_that_passes_now_is_the_one_that_plays() {
    let arena = small_ladder("");
    write_bot(&arena, "ada", "", "hunt");
    add(&arena, "ada");
    write_bot(&arena, "ada", "--exit-if-exists trouble", "hunt");
    add(&arena, "ada");
    arena.write("trouble", "");
    arena.run("ladder rejudge lab ada").exits(1);
    assert_eq!(arena.statuses("lab", "ada"), ["active", "rejected"]);
    arena.rename("trouble", "over");
    arena.ok("ladder rejudge lab ada");
    assert_eq!(arena.statuses("lab", "ada"), ["replaced", "active"]);
}

#[test]
fn a_wrong_time_limit_is_put_right_for_everyone() {
    let arena = small_ladder("");
    set(&arena, "move_ms = 30000", "move_ms = 1");
    let slow = quote(&scripted("--at place --sleep 60"));
    assert_eq!(add(&arena, &format!("{slow} --name ada")), ["ada@1 rejected"]);
    arena.ok("ladder run lab --games 20");
    set(&arena, "move_ms = 1\n", "move_ms = 30000\n");
    arena.run("ladder rejudge lab ada").exits(2).says("`move_ms` was 1");
    arena.ok("ladder rejudge lab");
    assert!(arena.games("lab").is_empty());
    assert_eq!(active(&arena), ["ada@1", "hunt@1", "parity@1"]);
    arena.ok("ladder run lab --games 20 -j 1");
}

#[test]
fn a_run_goes_on_through_a_rejudge_and_keeps_no_game_under_the_old_rules() {
    let arena = small_ladder("");
    let mut running = arena.start("ladder run lab --for 2m -j 1");
    let games = || arena.json("leaderboard lab")["games"].as_u64().unwrap();
    eventually("it plays", || games() > 0);
    set(&arena, "games = 20", "games = 14");
    arena.ok("ladder rejudge lab");
    eventually("it plays again", || games() > 0);
    assert!(running.is_running());
    running.signal(Signal::INT);
    running.finish().exits(130);
    assert!(games().is_multiple_of(14) && arena.games("lab").iter().all(|game| game["game"].as_u64() <= Some(14)));
}
