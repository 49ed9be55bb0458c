//! Ties the moves of `density` and `admiral` to their versions, so that neither can change unseen.

use referee_bots::Builtin;
use referee_game::Preset;

use crate::support::{MOVE_MS, preset, sink, start, uniform_fleets};

/// Hashes the fleets and shots of a short match under each of three presets, so that learning counts too.
fn digest(name: &str) -> u64 {
    let mut moves = String::new();
    for rules in [Preset::Classic, Preset::Salvo, Preset::Russian].map(preset) {
        let mut bot = start(name, &rules, MOVE_MS);
        for (game, fleet) in (1..).zip(uniform_fleets(&rules, 4)) {
            let (shots, mut end) = sink(&mut *bot, &rules, game, &fleet);
            moves.extend(end.own_ships.iter().map(|ship| format!("{}{:?} ", ship.at, ship.direction)));
            moves.extend(shots.iter().map(|shot| format!("{shot} ")));
            // The bot is told of some enemy fire, so that it has something to place its next fleet by.
            end.incoming = end.results.clone();
            bot.end(&end);
        }
    }
    // The standard library's hash may change from one Rust release to the next.
    moves.bytes().fold(0, |hash: u64, byte| hash.wrapping_mul(1_000_003).wrapping_add(byte.into()))
}

#[test]
fn a_bot_that_plays_differently_has_a_new_version() {
    for (name, version, pinned) in [("density", 1, 4946539284633336609), ("admiral", 2, 2468941875032251331)] {
        assert_eq!(
            (Builtin::named(name).unwrap().version, digest(name)),
            (version, pinned),
            "if {name} now plays differently, raise its version in Builtin::ALL, then pin the new version and digest here"
        );
    }
}
