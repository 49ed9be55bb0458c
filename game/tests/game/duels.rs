use proptest::prelude::*;
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IteratorRandom;
use referee_game::Direction::Horizontal;
use referee_game::protocol::{End, Outcome, Reason, Request, Shoot};
use referee_game::{Announce, BySide, Cell, Duel, Fleet, Mark, Rules, RulesDraft, Ship, Side, Touching};
use serde_json::{Value, json};

use crate::{cell, draft, seeded};

/// On 3x3, both sides have a ship on A1-B1 and another on A3.
fn small_duel(change: impl FnOnce(&mut RulesDraft)) -> Duel {
    let mut draft = draft(3, &[2, 1]);
    change(&mut draft);
    let rules = draft.validate().unwrap();
    let fleet = Fleet::new(&rules, [(cell("A1"), Horizontal), (cell("A3"), Horizontal)]).unwrap();
    Duel::new(&rules, BySide::new(fleet.clone(), fleet))
}

fn fire(duel: &mut Duel, cells: &str) {
    for name in cells.split(' ') {
        duel.fire(cell(name)).unwrap();
    }
}

fn shoot_message(duel: &mut Duel) -> Value {
    let mut message = Shoot::default();
    duel.brief(&mut message);
    let mut line = Vec::new();
    let mut read = Shoot::default();
    Request::Shoot(&message).write_json(&mut line).unwrap();
    assert_eq!(line, serde_json::to_vec(&Request::Shoot(&message)).unwrap());
    read.read_json(&line).unwrap();
    assert_eq!(read, message);
    serde_json::from_slice(&line).unwrap()
}

#[test]
fn an_illegal_shot_names_the_cell_and_costs_no_turn() {
    let mut duel = small_duel(|_| {});
    fire(&mut duel, "B3 B3");
    assert_eq!(duel.fire(cell("B3")).unwrap_err().to_string(), "B3 was already shot");
    assert_eq!(duel.fire(cell("D1")).unwrap_err().to_string(), "D1 is off the board, which runs from A1 to C3");
    assert_eq!(duel.turn(), Side::First);
}

#[test]
fn a_hit_earns_another_shot_where_the_rules_say_so() {
    let mut duel = small_duel(|draft| draft.extra_shot_on_hit = true);
    fire(&mut duel, "A1 B1");
    assert_eq!(duel.turn(), Side::First);
    fire(&mut duel, "C1");
    assert_eq!(duel.turn(), Side::Second);
}

#[test]
fn a_volley_is_told_only_when_whole_and_shrinks_with_the_fleet() {
    let mut duel = small_duel(|draft| draft.salvo = true);
    fire(&mut duel, "A3");
    let midway = shoot_message(&mut duel);
    assert_eq!(midway["board"], json!(["...", "...", "?.."]));
    assert_eq!((&midway["afloat"], &midway["results"], &midway["shots_left"]), (&json!([2, 1]), &json!([]), &json!(1)));
    fire(&mut duel, "A1");
    assert_eq!((duel.turn(), &shoot_message(&mut duel)["shots_left"]), (Side::Second, &json!(1)));
    fire(&mut duel, "C3 B1");
    assert_eq!(duel.winner(), None, "the volley has a shot left");
    fire(&mut duel, "C1");
    assert_eq!(duel.winner(), Some(Side::First));
    assert!(duel.fire(cell("C2")).is_err());
}

fn any_rules() -> impl Strategy<Value = Rules> {
    let side = || prop_oneof![4 => 2..9usize, 1 => 2..=26usize];
    let touching = prop::sample::select(vec![Touching::Allowed, Touching::Corners, Touching::Never]);
    let announce = prop::sample::select(vec![Announce::None, Announce::Sunk, Announce::Wreck, Announce::Hits]);
    (side(), side(), prop::collection::vec(1..6usize, 1..6), touching, announce, 0..3, any::<bool>()).prop_filter_map(
        "unplayable",
        |(rows, columns, lengths, touching, announce, turns, reveal)| {
            let mut draft = draft(rows, &[]);
            draft.columns = columns;
            draft.ships = Ship::from_lengths(&lengths);
            draft.touching = touching;
            draft.announce = announce;
            draft.reveal_fleets = reveal;
            draft.salvo = turns == 1;
            draft.extra_shot_on_hit = turns == 2;
            draft.validate().ok()
        },
    )
}

/// Works out the report for the last of `shots` independently of `Board`, so that the two can be compared.
fn allowed_report(rules: &Rules, fleet: &Fleet, shots: &[Cell]) -> Value {
    let cell = *shots.last().unwrap();
    let Some(index) = fleet.ship_at(cell) else { return json!({"cell": cell, "result": "miss"}) };
    let cells: Vec<Cell> = fleet.placements()[index].cells().collect();
    let ship = &rules.ships[index].name;
    let length = cells.len();
    match (rules.announce, cells.iter().all(|cell| shots.contains(cell))) {
        (Announce::None, _) | (Announce::Sunk | Announce::Wreck, false) => json!({"cell": cell, "result": "hit"}),
        (Announce::Hits, false) => json!({"cell": cell, "result": "hit", "ship": ship, "length": length}),
        (Announce::Sunk, true) => json!({"cell": cell, "result": "sunk", "ship": ship, "length": length}),
        (_, true) => json!({"cell": cell, "result": "sunk", "ship": ship, "length": length, "cells": cells}),
    }
}

/// Uses only the reports, so a message that tells more than they do will not match.
fn expected_board_and_afloat(rules: &Rules, reports: &[Value], pending: &[Cell]) -> (Value, Value) {
    let mut rows = vec![vec!['.'; rules.columns]; rules.rows];
    let mut mark = |cell: Cell, mark| rows[cell.row()][cell.column()] = mark;
    for report in reports {
        let symbol = match report["result"].as_str().unwrap() {
            "miss" => 'o',
            "hit" => 'x',
            _ => '#',
        };
        mark(cell(report["cell"].as_str().unwrap()), symbol);
        report["cells"].as_array().into_iter().flatten().for_each(|name| mark(cell(name.as_str().unwrap()), '#'));
    }
    pending.iter().for_each(|&cell| mark(cell, '?'));
    let is_sunk = |ship: &Ship| reports.iter().any(|report| report["result"] == "sunk" && report["ship"] == *ship.name);
    let afloat = rules.ships.iter().filter(|ship| !is_sunk(ship)).map(|ship| ship.length);
    (rows.iter().map(String::from_iter).collect(), afloat.collect())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn every_game_ends_and_no_message_tells_more_than_the_rules_announce(rules in any_rules(), seed: u32) {
        let mut rng = ChaCha8Rng::seed_from_u64(seed.into());
        let fleets = BySide::from_fn(|side| Fleet::random(&rules, u64::from(seed) + side.index() as u64));
        let mut duel = Duel::new(&rules, fleets.clone());
        let mut shots = BySide::<Vec<Cell>>::default();
        let mut announced = BySide::<Vec<Value>>::default();
        // For each side, this counts the reports it has been given of its own shots and of the opponent's.
        let mut told = BySide::<(usize, usize)>::default();
        let mut volley_left = 0;
        while duel.winner().is_none() {
            let side = duel.turn();
            if volley_left == 0 {
                let afloat = |ship: &&referee_game::Placement| !ship.cells().all(|cell| shots[!side].contains(&cell));
                let salvo_size = if rules.salvo { fleets[side].placements().iter().filter(afloat).count() } else { 1 };
                volley_left = salvo_size.min(rules.rows * rules.columns - shots[side].len());
            }
            let (board, afloat) = expected_board_and_afloat(&rules, &announced[side], &shots[side][announced[side].len()..]);
            prop_assert_eq!(shoot_message(&mut duel), json!({
                "type": "shoot", "board": board, "afloat": afloat, "shots_left": volley_left, "time_ms": 0,
                "results": announced[side][told[side].0..], "incoming": announced[!side][told[side].1..],
            }));
            told[side] = (announced[side].len(), announced[!side].len());

            // An open cell always exists, and each shot closes one, so the game ends.
            let cell = duel.board(!side).chart().cells(Mark::Open).choose(&mut rng).unwrap();
            duel.fire(cell).unwrap();
            shots[side].push(cell);
            volley_left -= 1;
            while volley_left == 0 && announced[side].len() < shots[side].len() {
                let report = allowed_report(&rules, &fleets[!side], &shots[side][..=announced[side].len()]);
                announced[side].push(report);
            }
        }
        for side in Side::BOTH {
            let all_hit = fleets[!side].placements().iter().flat_map(|ship| ship.cells()).all(|cell| shots[side].contains(&cell));
            prop_assert_eq!(all_hit, duel.winner() == Some(side));
            let mut end = End::new(&rules, 1, Outcome::Win, Reason::Sunk, Some(&fleets[side]), Some(&fleets[!side]));
            duel.debrief(side, &mut end);
            prop_assert_eq!(json!(end.results), json!(announced[side][told[side].0..]));
            prop_assert_eq!(json!(end.incoming), json!(announced[!side][told[side].1..]));
            prop_assert_eq!(end.opponent_ships.is_empty(), !rules.reveal_fleets);
        }
    }
}
