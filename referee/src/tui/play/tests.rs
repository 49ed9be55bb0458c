use std::collections::VecDeque;

use insta::assert_snapshot;
use proptest::prelude::*;
use ratatui::crossterm::event::KeyCode::{self, Char, Down, Enter, Esc, Right, Tab, Up};
use referee_engine::error::{Error, Result};
use referee_engine::record::GameRecord;
use referee_engine::results::Contest;
use referee_engine::spec::Kind;
use referee_engine::testing::{any_game, played_game, run, seeded};
use referee_game::protocol::Shoot;
use referee_game::{Cell, Rules, Side};

use super::form::Form;
use super::frontend::{Frontend, PlayerView, Question};
use super::session::Session;
use crate::tui::board::Tile;
use crate::tui::testing::{CLASSIC, any_keys, any_viewport, picture};
use crate::tui::viewport::Viewport;

/// The screen with no terminal. It leaves when it runs out of keys.
struct ScriptedInput {
    form: Form,
    keys: VecDeque<KeyCode>,
    viewport: Viewport,
    screen: String,
}

impl ScriptedInput {
    fn new(keys: &[&[KeyCode]], viewport: Viewport) -> ScriptedInput {
        ScriptedInput { form: Form::default(), keys: keys.concat().into(), viewport, screen: String::new() }
    }
}

impl Frontend for ScriptedInput {
    fn show(&mut self, _: &PlayerView, _: Option<Side>) -> Result<()> {
        Ok(())
    }

    fn ask(&mut self, view: &PlayerView, question: Question<'_>, error: Option<&str>) -> Result<Option<String>> {
        self.form.open(question, error);
        loop {
            self.screen = picture(&self.form.draw(view, question, self.viewport), self.viewport);
            let Some(key) = self.keys.pop_front() else { return Ok(None) };
            if let Some(entry) = self.form.press(key, view, question, self.viewport) {
                return Ok(Some(entry));
            }
        }
    }
}

/// Answers everything, and notes whose ships were in each view and who had the keyboard.
#[derive(Default)]
struct Recorder {
    at_keyboard: Option<Side>,
    seen: Vec<(Option<Side>, Vec<Side>)>,
}

impl Frontend for Recorder {
    fn show(&mut self, view: &PlayerView, _: Option<Side>) -> Result<()> {
        let has_ships =
            |&owner: &Side| view.scene.boards[owner].tiles.concat().iter().any(|tile| matches!(tile, Tile::Ship(_)));
        self.seen.push((self.at_keyboard, Side::BOTH.into_iter().filter(has_ships).collect()));
        Ok(())
    }

    fn ask(&mut self, view: &PlayerView, question: Question<'_>, _: Option<&str>) -> Result<Option<String>> {
        if matches!(question, Question::HandOver(_)) {
            self.at_keyboard = None;
        }
        self.show(view, None)?;
        let entry = match question {
            Question::Fleet(_, editor) if editor.next_ship().is_some() => "random",
            Question::Fleet(..) | Question::MatchOver => "",
            Question::Shot { .. } => "A1",
            Question::Rematch => "no",
            Question::HandOver(side) => {
                self.at_keyboard = Some(side);
                ""
            }
        };
        Ok(Some(entry.into()))
    }
}

fn with_people(rules: &Rules, people: usize) -> Contest {
    let mut run = run(rules);
    for (bot, name) in run.lineup.bots.iter_mut().zip(["ada", "bo"]).take(people) {
        bot.name = name.into();
        bot.kind = Kind::Person;
    }
    Contest::Run(run)
}

fn up_to(game: &GameRecord, shots: usize) -> GameRecord {
    GameRecord { shots: game.shots[..shots].to_vec(), ..game.clone() }
}

fn typed(text: &str) -> Vec<KeyCode> {
    text.chars().map(|letter| if letter == '\n' { Enter } else { Char(letter) }).collect()
}

/// Follows a classic game up to `shots`, lets `action` ask something, and returns its answer and the last screen.
fn run_session<T>(
    people: usize,
    shots: Option<usize>,
    keys: &[&[KeyCode]],
    action: impl FnOnce(&mut Session<'_>, &GameRecord) -> Result<T>,
) -> (Option<T>, String) {
    let contest = with_people(&Rules::classic(), people);
    let mut frontend = ScriptedInput::new(keys, CLASSIC);
    let game = played_game(contest.rules(), 3, 0.0);
    let mut session = Session::new(&contest, &mut frontend, &game);
    session.begin(&GameRecord { fleets: Default::default(), ..up_to(&game, 0) }).unwrap();
    if let Some(shots) = shots {
        for step in 0..=shots.min(game.shots.len()) {
            session.follow(&up_to(&game, step)).unwrap();
        }
    }
    let answer = action(&mut session, &game).ok();
    (answer, frontend.screen)
}

fn aim(people: usize, keys: &[&[KeyCode]]) -> (Option<Cell>, String) {
    run_session(people, Some(60), keys, |session, _| session.aim(Side::First, &Shoot::default()))
}

#[test]
fn a_preview_says_why_a_ship_cannot_go_there() {
    let keys = [&typed("b3 h\n")[..], &[Right, Right, Right, Char(' ')]];
    assert_snapshot!("placing", run_session(1, None, &keys, |session, _| session.place(Side::First, 1)).1);
}

#[test]
fn a_typo_is_explained_under_the_news() {
    assert_snapshot!("shooting", aim(1, &[&[Down, Right], &typed("3b\n")]).1);
}

#[test]
fn the_hand_over_shows_no_ship_and_enter_does_not_pass_it() {
    assert_snapshot!("hand_over", aim(2, &[&[Enter, Enter, Esc, Esc]]).1);
}

#[test]
fn the_end_shows_the_winner_and_both_fleets() {
    let (wants_more, screen) =
        run_session(1, Some(usize::MAX), &[&[Enter, Char('y')]], |session, game| session.conclude(game));
    assert_eq!(wants_more, Some(true));
    assert_snapshot!("ending", screen);
}

#[test]
fn the_cursor_and_typing_place_the_same_fleet() {
    let place = |keys: &[KeyCode]| {
        run_session(1, None, &[keys, &typed("r\n\n")], |session, _| session.place(Side::First, 1)).0.unwrap()
    };
    let by_cursor = place(&[Down, Down, Right, Tab, Enter]);
    assert_eq!(by_cursor, place(&typed("j1 down\nundo\nB7 up\n")));
    assert_eq!(by_cursor, place(&typed(" b3\n")));
}

#[test]
fn the_cursor_stays_on_the_board_and_goes_on_from_what_was_typed() {
    assert_eq!(aim(1, &[&[Up], &[Right; 12], &[Enter]]).0, "J1".parse().ok());
    assert_eq!(aim(1, &[&typed("e5"), &[Down, Enter]]).0, "E6".parse().ok());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn no_players_view_ever_holds_a_hidden_ship((rules, game) in any_game(), people in 1..=2usize) {
        // With the fleets kept hidden, not even the end may show one.
        let mut draft = (*rules).clone();
        draft.reveal_fleets = false;
        let contest = with_people(&draft.validate().unwrap(), people);
        let mut frontend = Recorder { at_keyboard: (people == 1).then_some(Side::First), ..Recorder::default() };
        let mut session = Session::new(&contest, &mut frontend, &game);
        session.begin(&GameRecord { fleets: Default::default(), ..up_to(&game, 0) }).unwrap();
        for side in Side::BOTH.into_iter().take(people) {
            session.place(side, 1).unwrap();
        }
        for (step, shot) in game.shots.iter().enumerate().take(150) {
            session.follow(&up_to(&game, step)).unwrap();
            if shot.by.index() < people {
                session.aim(shot.by, &Shoot::default()).unwrap();
            }
        }
        session.conclude(&game).unwrap();
        prop_assert!(frontend.seen.iter().any(|(_, owners)| !owners.is_empty()));
        for (at_keyboard, owners) in frontend.seen {
            prop_assert!(owners.iter().all(|&owner| Some(owner) == at_keyboard), "{at_keyboard:?} saw {owners:?}");
        }
    }

    #[test]
    fn placing_and_shooting_fit_any_window_after_any_keys(
        (rules, game) in any_game(),
        viewport in any_viewport(),
        keys in any_keys(),
    ) {
        let contest = with_people(&rules, 1);
        for is_placing in [true, false] {
            let mut frontend = ScriptedInput::new(&[&keys], viewport);
            let mut session = Session::new(&contest, &mut frontend, &game);
            session.begin(&game).unwrap();
            session.follow(&game).unwrap();
            let error = if is_placing {
                session.place(Side::First, 1).err()
            } else {
                session.aim(Side::First, &Shoot::default()).err()
            };
            prop_assert!(matches!(error, None | Some(Error::PersonLeft)));
        }
    }
}
