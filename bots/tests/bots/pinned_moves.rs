//! The exact moves of `random`, `hunt` and `parity` for one seed.
//!
//! Ratings are anchored to these bots, so a change in their play would shift every rating, and old results could no
//! longer be compared with new ones. If a test here fails, undo the change or make it a new bot. Keep the moves.

use referee_game::{Direction, Preset};

use crate::support::{MOVE_MS, preset, sink, start, uniform_fleets};

/// Plays one game with seed 1. `fleet` gives each of the bot's ships as its top-left cell and `h` or `v`.
#[track_caller]
fn assert_moves(bot: &str, rules: Preset, fleet: &str, shots: &str) {
    let rules = preset(rules);
    let (fired, end) = sink(&mut *start(bot, &rules, MOVE_MS), &rules, 1, &uniform_fleets(&rules, 1)[0]);
    let letter = |direction| if direction == Direction::Horizontal { 'h' } else { 'v' };
    let placed: Vec<String> =
        end.own_ships.iter().map(|ship| format!("{}{}", ship.at, letter(ship.direction))).collect();
    let fired: Vec<String> = fired.iter().map(ToString::to_string).collect();
    assert_eq!(placed.join(" "), fleet, "the fleet of {bot}");
    assert_eq!(fired.join(" "), shots, "the shots of {bot}");
}

#[test]
fn random_plays_its_pinned_moves() {
    assert_moves(
        "random",
        Preset::Classic,
        "H4v D2h B6v C8h E5h",
        "J2 B7 D5 J8 A7 D7 D1 E1 F9 I6 F4 A9 D6 J6 J3 B2 B9 H10 E2 H4 C10 G7 F7 D8 F3 E4 A8 I7 C6 G3 G8 I1 D3 I3 H2 \
         A10 F8 J4 H1 H5 B8 A1 D10 G6 J10 G10 E9 H6 C8 C1 I8 F1 I10 H3 G5 C7 A6 B1 C2 E5 F10 D9 C3 I5 F2 A3 H7 J7 H9 \
         D2 G1 G2 J9 E6 E3 G4 A4 I9 F6 J5 E7 B5 E8 A2 G9 B3 J1 I4 H8 B10 C5 C4 I2 B4 D4 A5 C9 E10",
    );
    assert_moves(
        "random",
        Preset::Salvo,
        "H4v D2h B6v C8h E5h",
        "J2 B7 D5 J8 A7 D7 D1 E1 F9 I6 F4 A9 D6 J6 J3 B2 B9 H10 E2 H4 C10 G7 F7 D8 F3 E4 A8 I7 C6 G3 G8 I1 D3 I3 H2 \
         A10 F8 J4 H1 H5 B8 A1 D10 G6 J10 G10 E9 H6 C8 C1 I8 F1 I10 H3 G5 C7 A6 B1 C2 E5 F10 D9 C3 I5 F2 A3 H7 J7 H9 \
         D2 G1 G2 J9 E6 E3 G4 A4 I9 F6 J5 E7 B5 E8 A2 G9 B3 J1 I4 H8 B10 C5 C4 I2 B4 D4 A5 C9 E10 B6 F5",
    );
    assert_moves(
        "random",
        Preset::Russian,
        "A6v F2v H2h C6h C4h J7v J10h E10h A3h G6h",
        "J2 B7 D5 J8 A7 D7 D1 E1 F9 I6 F4 A9 D6 J6 J3 B2 B9 H10 E2 H4 C10 G7 F7 D8 F3 E4 A8 I7 C6 G3 G8 I1 D3 I3 H2 \
         A10 F8 J4 H1 H5 B8 A1 D10 G6 J10 G10 E9 H6 C8 C1 I8 F1 I10 H3 G5 C7 A6 B1 C2 E5 F10 D9 C3 I5 F2 A3 H7 J7 H9 \
         D2 G1 G2 J9 E6 E3 G4 A4 I9 F6 J5 E7 B5 E8 A2 G9 B3 J1 I4 H8 B10 C5 C4 I2 B4 D4 A5 C9",
    );
}

#[test]
fn hunt_plays_its_pinned_moves() {
    assert_moves(
        "hunt",
        Preset::Classic,
        "B6v H6v A1h D8h D6v",
        "I10 H1 B3 J6 J4 C3 C2 D3 E3 C8 B6 I5 D8 F2 G2 F1 E2 D2 C1 E6 E5 D6 E7 F6 G6 H6 H5 J5 G5 B4 D1 J10 I8 C10 C9 \
         E10 F10 D10 G10 H10 F3 F5 I2 I4 I9 A1 H8 G1 A4 G3 F9 A7 A9 C4 I3 J1 H2 B2 E1 B10 E4 B8 G4 A3 J2 H7 I7",
    );
    assert_moves(
        "hunt",
        Preset::Salvo,
        "B6v H6v A1h D8h D6v",
        "I10 H1 B3 J6 J4 C3 D9 J3 B10 A8 C4 D3 C2 F2 D1 E3 D2 F3 D4 E2 E10 B7 E9 J1 H10 D10 G10 F10 H9 E4 C1 J10 I7 \
         F9 D8 I6 J7 H7 I8 H4 A3 I5 H2 D5 I9 A1 E8 F1 B4 G3 B9 C6 G8 F4 I3 I1 G2 B2 E1 C10 I4 F7 B5 J2 I2 A7 H3 C8 \
         F6 G7 G6 E6 F5 J9 A10 H6 D6 E7 E5 G5",
    );
    assert_moves(
        "hunt",
        Preset::Russian,
        "G6h A5v G8v A3h F3v C8v C5h D3h E1h I10h",
        "I10 H1 B3 J6 J4 I4 J3 J5 J2 E8 E6 D6 E5 E7 E4 A10 E2 I8 B1 G6 F10 A7 C9 D9 B9 H2 B5 C5 C6 F2 C1 J10 I7 I9 \
         G7 J9 B2 E1 D1 A3 A4 H4 F1 G4 H10 H9 H5 A1",
    );
}

#[test]
fn parity_plays_its_pinned_moves() {
    assert_moves(
        "parity",
        Preset::Classic,
        "B6v H6v A1h D8h D6v",
        "J1 B7 D3 D2 D4 D1 E2 C2 F2 C3 E3 J9 C8 A6 I6 A2 C4 J5 E4 I10 A10 E10 F10 D10 G10 C10 H10 B3 F9 E8 J3 I8 A8 \
         F3 H1 B1 A4 I4 G2 I2 G6 G7 H6 F6 E6 H9 G4 D7 B9 F1 F7 H7 I7",
    );
    assert_moves(
        "parity",
        Preset::Salvo,
        "B6v H6v A1h D8h D6v",
        "J1 B7 D3 A4 C8 C3 D4 D2 E3 J9 E2 D1 C2 E10 D9 F2 E9 E1 F10 D10 G10 C10 F9 F7 A8 H10 G9 H1 F3 B3 H9 J7 C4 I8 \
         E8 H3 G2 B1 E4 I4 A2 I2 C6 D5 A6 I10 G4 G6 B9 F1 G5 F6 H6 G7 H7 H8 E6 I6 H5 I7",
    );
    assert_moves(
        "parity",
        Preset::Russian,
        "G6h A5v G8v A3h F3v C8v C5h D3h E1h I10h",
        "I1 A7 C3 J3 J2 J1 J4 E8 D1 H2 C1 F10 B9 C9 D9 E5 D5 E6 E4 E7 H7 G8 B3 E1 F2 D2 H10 I10 H9 A4 B4 A3 I7 E2 F1 \
         A1 C5 C4 C6",
    );
}
