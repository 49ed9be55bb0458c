use std::collections::{HashMap, HashSet};
use std::time::Duration;

use proptest::prelude::*;
use referee_engine::config::ANNOUNCE_NAMES;
use referee_engine::testing::{any_game, played_game, seeded};
use referee_game::{BySide, Fleet, Preset, Rules, Ship, Side};

use super::draw::Boards;
use super::position::{Position, Viewpoint};
use super::scene::{Tile, letters};
use super::theme::{STRONG, Theme};

/// If a side is told the same about two enemy fleets, it must also be shown the same.
#[test]
fn a_sides_view_follows_from_what_it_was_told_alone() {
    for &(_, announce) in ANNOUNCE_NAMES {
        for salvo in [false, true] {
            let mut draft = Preset::Classic.draft(3, 4);
            draft.ships = Ship::from_lengths(&[3, 2]);
            draft.announce = announce;
            draft.salvo = salvo;
            compare_views_of_many_fleets(&draft.validate().unwrap());
        }
    }
}

fn compare_views_of_many_fleets(rules: &Rules) {
    let mut game = played_game(rules, 1, 0.0);
    let shots = game.shots.clone();
    let enemies: HashSet<Fleet> = (0..200).map(|seed| Fleet::random(rules, seed)).collect();
    let mut views = HashMap::new();
    let mut compared = 0;
    for enemy in enemies {
        game.fleets[Side::Second] = Some(enemy);
        // It stops where these shots no longer suit this fleet.
        let _ = game.replay(rules, shots.iter().map(|shot| (shot.cell, Duration::ZERO)));
        let mut duel = game.opening(rules).unwrap();
        for (step, shot) in (1..).zip(&game.shots) {
            duel.fire(shot.cell).unwrap();
            let turns: Vec<Side> = game.shots[..step].iter().map(|shot| shot.by).chain([duel.turn()]).collect();
            let told = format!("{turns:?} {:?}", Side::BOTH.map(|side| duel.board(side).announcements()));
            let position = Position::new(rules, &game, step);
            let view = [Viewpoint::Side(Side::First), Viewpoint::Public]
                .map(|viewpoint| (position.scene(viewpoint), position.shot_results(viewpoint)));
            if let Some(earlier) = views.insert(told, view.clone()) {
                assert_eq!(view, earlier);
                compared += 1;
            }
        }
    }
    assert!(compared > 100, "only {compared} views were compared");
}

#[test]
fn every_tile_has_its_own_symbol_without_colour() {
    let ships = letters(&Rules::classic()).into_iter().map(Tile::Ship);
    let tiles: Vec<Tile> = ships.chain([Tile::Water, Tile::Miss, Tile::Hit, Tile::Sunk, Tile::Pending]).collect();
    for has_unicode in [false, true] {
        let theme = Theme { has_unicode, has_colour: false };
        assert_eq!(tiles.iter().map(|&tile| theme.symbol(tile)).collect::<HashSet<_>>().len(), 10);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn boards_fit_any_size_and_keep_the_last_shot_in_view(
        (rules, game) in any_game(),
        (step, width, height) in (0..200usize, 40..200usize, 7..60usize),
    ) {
        let position = Position::new(&rules, &game, step);
        let scene = position.scene(Viewpoint::Everything);
        let titles = BySide::new("a".into(), "b".repeat(100));
        let lines = Boards::new(&rules, &scene, &titles, Side::First).fit(Theme::PLAIN, width, height);
        prop_assert!(lines.len() <= height);
        prop_assert!(lines.iter().all(|line| line.width() <= width));
        let highlighted = lines.iter().flatten().any(|span| span.style == STRONG.reversed());
        prop_assert_eq!(highlighted, position.last_shot().is_some());
    }
}
