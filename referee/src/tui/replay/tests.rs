use std::path::Path;

use insta::assert_snapshot;
use proptest::prelude::*;
use ratatui::crossterm::event::KeyCode::{self, Char, Down, End, Home, Left, PageDown, Right};
use referee_game::{BySide, Preset, Rules, Side};

use super::picker::Picker;
use super::viewer::{Mode, Viewer};
use super::*;
use crate::record::{GameRecord, LogEntry, Message, Moment, Stream};
use crate::testing::{any_game, played_game, seeded, settings};
use crate::views::board::Theme;
use crate::views::import::Imported;
use crate::views::screens::layout::Room;
use crate::views::screens::testing::{CLASSIC, any_keys, any_room, picture};

fn showing(rules: &Rules, frailty: f64) -> Showing {
    Showing { wins_before: Some([0, 0]), ..Showing::new(&settings(rules), played_game(rules, 3, frailty)) }
}

/// A classic game in which each bot logs for its 31st shot.
fn talkative() -> Showing {
    let mut showing = showing(&Rules::classic(), 0.0);
    let moment = Moment { message: Some(Message::Shoot), shot: 31 };
    let entry = |by, text: &str| LogEntry { by, moment, stream: Stream::Stderr, text: text.into() };
    showing.game.log = vec![entry(Side::First, "12 targets left\n\x1b[2Jwiped\n"), entry(Side::Second, "my secret\n")];
    showing
}

fn after(keys: &[KeyCode], showing: &Showing, room: Room) -> String {
    let mut viewer = Viewer::new(Mode::Game);
    keys.iter().for_each(|&key| assert_eq!(viewer.press(key, showing, room), None));
    picture(&viewer.draw(showing, room), room)
}

fn at_shot_61_then(keys: &[KeyCode], room: Room) -> String {
    after(&[&[PageDown; 6][..], &[Right], keys].concat(), &talkative(), room)
}

#[test]
fn a_classic_game_fits_80_by_24() {
    assert_snapshot!("classic", at_shot_61_then(&[], CLASSIC));
}

#[test]
fn one_sides_knowledge_is_drawn_in_ascii() {
    assert_snapshot!("one_side_in_ascii", at_shot_61_then(&[Char('v')], Room { theme: Theme::PLAIN, ..CLASSIC }));
}

#[test]
fn the_boards_grow_with_the_window() {
    assert_snapshot!("large_window", at_shot_61_then(&[], Room { width: 120, height: 36, ..CLASSIC }));
}

#[test]
fn the_largest_board_scrolls() {
    let showing = showing(&Preset::Scaled.draft(26, 26).validate().unwrap(), 0.0);
    assert_snapshot!("largest_board", after(&[PageDown, PageDown, Down, Down, Down], &showing, CLASSIC));
}

#[test]
fn a_lost_game_ends_on_its_fault() {
    assert_snapshot!("fault", after(&[End], &showing(&Rules::classic(), 0.03), CLASSIC));
}

#[test]
fn the_list_has_the_matches_and_the_games_of_one() {
    let rules = Rules::classic();
    let game = |id: u64| {
        let played = played_game(&rules, id, if id == 5 { 0.1 } else { 0.0 });
        let game = GameRecord { id, match_id: id.div_ceil(3), game: (id as u32 - 1) % 3 + 1, ..played };
        let mut names = ["hunt", if id <= 3 { "random" } else { "parity" }].map(String::from);
        names.rotate_left(home(&game).index());
        Imported { rules: rules.clone(), names: BySide(names), game }
    };
    let archive = Exported::new(Path::new("games.jsonl"), (1..=6).map(game).collect());
    let mut picker = Picker::new(Slot::default(), false);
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
fn stepping_back_undoes_stepping_on_and_stops_at_the_start() {
    assert_eq!(at_shot_61_then(&[Right, Right, Left, Left], CLASSIC), at_shot_61_then(&[], CLASSIC));
    assert_eq!(at_shot_61_then(&[Home, Left], CLASSIC), after(&[Char(' ')], &talkative(), CLASSIC));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_game_fits_any_window_after_any_keys((rules, game) in any_game(), room in any_room(), keys in any_keys()) {
        let (showing, mut viewer) = (Showing::new(&settings(&rules), game), Viewer::new(Mode::Match));
        for key in keys {
            viewer.press(key, &showing, room);
            picture(&viewer.draw(&showing, room), room);
        }
    }
}
