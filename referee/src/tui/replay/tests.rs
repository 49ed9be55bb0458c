use std::path::Path;

use insta::assert_snapshot;
use proptest::prelude::*;
use ratatui::crossterm::event::KeyCode::{self, Char, Down, End, Home, Left, PageDown, Right};
use referee_engine::export::import::Imported;
use referee_engine::record::{GameRecord, Heat, LogEntry, Message, Moment, Stream};
use referee_engine::spec::MatchId;
use referee_engine::testing::{any_game, contest, played_game, seeded};
use referee_engine::text::Untrusted;
use referee_game::{BySide, Preset, Rules, Side};

use super::archive::{Archive, GameIndex};
use super::commentary::Commentary;
use super::exported_archive::ExportedArchive;
use super::picker::Picker;
use super::shown_game::ShownGame;
use super::viewer::{Mode, Viewer};
use crate::tui::board::{Theme, Viewpoint};
use crate::tui::testing::{CLASSIC, any_keys, any_viewport, picture};
use crate::tui::viewport::Viewport;

fn shown_game(rules: &Rules, crash_chance: f64) -> ShownGame {
    ShownGame { wins_before: Some([0, 0]), ..ShownGame::new(&contest(rules), played_game(rules, 3, crash_chance)) }
}

/// A classic game in which each bot logs for its 31st shot.
fn talkative() -> ShownGame {
    let mut game = shown_game(&Rules::classic(), 0.0);
    let moment = Moment { message: Some(Message::Shoot), shot: 31 };
    let entry = |by, text: &str| LogEntry {
        by,
        moment,
        stream: Stream::Stderr,
        text: text.into(),
        time_ms: None,
        retry_error: None,
    };
    game.record.log = vec![entry(Side::First, "12 targets left\n\x1b[2Jwiped\n"), entry(Side::Second, "my secret\n")];
    game
}

fn after(keys: &[KeyCode], game: &ShownGame, viewport: Viewport) -> String {
    let mut viewer = Viewer::new(Mode::Game);
    for &key in keys {
        assert_eq!(viewer.press(key, game, viewport), None);
    }
    picture(&viewer.draw(game, viewport), viewport)
}

fn at_shot_61_then(keys: &[KeyCode], viewport: Viewport) -> String {
    after(&[&[PageDown; 6][..], &[Right], keys].concat(), &talkative(), viewport)
}

#[test]
fn a_classic_game_fits_80_by_24() {
    assert_snapshot!("classic", at_shot_61_then(&[], CLASSIC));
}

#[test]
fn one_sides_knowledge_is_drawn_in_ascii() {
    assert_snapshot!("one_side_in_ascii", at_shot_61_then(&[Char('v')], Viewport { theme: Theme::PLAIN, ..CLASSIC }));
}

#[test]
fn the_boards_grow_with_the_window() {
    assert_snapshot!("large_window", at_shot_61_then(&[], Viewport { width: 120, height: 36, ..CLASSIC }));
}

#[test]
fn the_largest_board_scrolls() {
    let game = shown_game(&Preset::Scaled.draft(26, 26).validate().unwrap(), 0.0);
    assert_snapshot!("largest_board", after(&[PageDown, PageDown, Down, Down, Down], &game, CLASSIC));
}

#[test]
fn a_lost_game_ends_on_its_fault() {
    assert_snapshot!("fault", after(&[End], &shown_game(&Rules::classic(), 0.03), CLASSIC));
}

#[test]
fn the_rerun_command_of_an_exported_game_is_not_added_again() {
    let ShownGame { rules, record: mut game, .. } = shown_game(&Rules::classic(), 0.03);
    let names = BySide::new("hunt", "parity").map(Untrusted::from);
    for fault in &mut game.faults {
        *fault = fault.with_rerun_hint(game.id, &names[fault.by]);
    }
    let archive = ExportedArchive::new(Path::new("games.jsonl"), vec![Imported { rules, names, game }]);
    let game = &archive.shown_game(GameIndex::default()).unwrap();
    let commands_shown = |is_detailed| {
        let step = game.last_step();
        let ending = Commentary {
            game,
            step,
            viewpoint: Viewpoint::Everything,
            theme: Theme::PLAIN,
            is_detailed,
            shows_chances: false,
        };
        let text: String = ending.lines().iter().map(ToString::to_string).collect();
        text.matches("referee rerun").count()
    };
    assert_eq!(commands_shown(true), game.record.faults.len());
}

#[test]
fn the_list_has_the_matches_and_the_games_of_one() {
    let rules = Rules::classic();
    let game = |id: u64| {
        let played = played_game(&rules, id, if id == 5 { 0.1 } else { 0.0 });
        let game = GameRecord { id, match_id: MatchId(id.div_ceil(3)), game: (id as u32 - 1) % 3 + 1, ..played };
        let mut names = ["hunt", if id <= 3 { "random" } else { "parity" }].map(Untrusted::from);
        names.rotate_left(game.home().index());
        Imported { rules: rules.clone(), names: BySide(names), game }
    };
    let archive = ExportedArchive::new(Path::new("games.jsonl"), (1..=6).map(game).collect());
    let mut picker = Picker::default();
    for key in [Down, Right, Down] {
        assert!(picker.press(key, &archive, CLASSIC).is_none());
    }
    assert_snapshot!("list", picture(&picker.draw(&archive, CLASSIC).unwrap(), CLASSIC));
}

#[test]
fn a_side_never_saw_the_others_log() {
    assert!(at_shot_61_then(&[Right], CLASSIC).contains("my secret"));
    assert!(!at_shot_61_then(&[Right, Char('v')], CLASSIC).contains("my secret"));
    assert!(!at_shot_61_then(&[Right, Char('v'), Char('l')], CLASSIC).contains("my secret"));
}

#[test]
fn the_log_stands_beside_the_boards_and_follows_the_steps() {
    assert_snapshot!("log_beside", at_shot_61_then(&[Char('l'), Right, Right], CLASSIC));
    assert!(!at_shot_61_then(&[Char('l'), Left], CLASSIC).contains("targets left"));
}

#[test]
fn a_heat_map_is_digits_without_colour_and_can_be_hidden() {
    let mut game = talkative();
    let viewport = Viewport { theme: Theme::PLAIN, ..CLASSIC };
    let unheated = after(&[Right, Right], &game, viewport);
    game.record.heat.insert(1, Heat::from_cells((0..100).map(|cell| (cell % 10) as f32)));
    let boards = |keys: &[KeyCode]| after(keys, &game, viewport).lines().take(16).collect::<Vec<_>>().join("\n");
    assert_snapshot!("heat_in_ascii", boards(&[Right, Right]));
    assert!(unheated.starts_with(&boards(&[Right, Right, Char('h')])));
    assert!(!boards(&[Right, Right, Char('v')]).contains("8  9"), "the left bot never saw the other's map");
}

#[test]
fn stepping_back_undoes_stepping_on_and_stops_at_the_start() {
    assert_eq!(at_shot_61_then(&[Right, Right, Left, Left], CLASSIC), at_shot_61_then(&[], CLASSIC));
    assert_eq!(at_shot_61_then(&[Home, Left], CLASSIC), after(&[Char(' ')], &talkative(), CLASSIC));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_game_fits_any_window_after_any_keys(
        (rules, game) in any_game(),
        viewport in any_viewport(),
        keys in any_keys(),
    ) {
        let game = ShownGame::new(&contest(&rules), game);
        let mut viewer = Viewer::new(Mode::Match);
        for key in keys {
            viewer.press(key, &game, viewport);
            picture(&viewer.draw(&game, viewport), viewport);
        }
    }
}
