//! `[params]` and `mybot:HIT=5`.

use serde_json::Value;

use crate::support::*;

/// Writes the folder `mybot`, which runs a scripted bot with these flags.
pub fn write_bot(arena: &Arena, flags: &str, params: &str) {
    arena.write("mybot/bot.toml", format!("command = {}\n[params]\n{params}\n", Value::from(scripted(flags))));
}

#[test]
fn a_value_reaches_the_environment_and_the_command_and_names_the_bot() {
    let arena = Arena::new();
    write_bot(
        &arena,
        "--at hello --log-env GAP --log hit-{HIT}",
        "HIT = { default = 20, min = 1, max = 100 }\nGAP = 0.5",
    );
    arena.ok("match mybot mybot:HIT=5,GAP=2 --games 1");
    assert_has(&arena.ok("logs --bot mybot"), "GAP=0.5 | hit-20");
    assert_has(&arena.ok("logs --bot mybot:HIT=5,GAP=2"), "GAP=2.0 | hit-5");
    arena.write("cup.toml", "games = 1\n[[bot]]\ndir = 'mybot'\nparams = { HIT = 7 }\n[[bot]]\nbuiltin = 'hunt'");
    arena.ok("tournament cup.toml");
    assert_has(&arena.ok("logs --bot mybot:HIT=7"), "hit-7");
}

#[test]
fn a_bad_value_or_range_is_refused_with_its_cause() {
    let arena = Arena::new();
    let usual = "HIT = { default = 20, min = 1, max = 100 }";
    for (params, bot, cause) in [
        (usual, "mybot:HITS=5", "did you mean HIT?"),
        (usual, "mybot:GAP=5", "no parameter GAP; it has HIT"),
        (usual, "mybot:HIT=500", "outside the range"),
        (usual, "mybot:HIT=2.5", "whole numbers"),
        (usual, "mybot:HIT=5,HIT=6", "given twice"),
        (usual, "mybot:HIT", "like mybot:HIT=5"),
        (usual, "hunt:HIT=5", "is a builtin"),
        ("HIT = { default = 5, min = 9, max = 1 }", "mybot", "range of HIT is empty"),
        ("HIT = { default = 0, min = 1, max = 9 }", "mybot", "default of HIT is outside"),
        ("HIT = { default = 1.0, min = 0, max = 9, log = true }", "mybot", "must be above 0"),
        ("HIT = { default = 1, min = 0 }", "mybot", "has no `max`"),
    ] {
        write_bot(&arena, "", params);
        arena.run(&format!("match {bot} hunt")).exits(2).says(cause);
    }
    write_bot(&arena, "--at hello --log {HTI}", usual);
    arena.run("match mybot hunt").exits(2).says("{HTI} is not one of the bot's parameters");
}
