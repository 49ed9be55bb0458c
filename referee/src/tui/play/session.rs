//! Following a game for the people in it: who may see what, what is announced, and what is asked.

use std::cell::RefCell;
use std::time::Duration;

use ratatui::text::{Line, Span};
use referee_engine::error::{Error, Result};
use referee_engine::play::{Player, Timed, TurnError};
use referee_engine::record::GameRecord;
use referee_engine::spec::{Kind, Settings};
use referee_engine::system::Pause;
use referee_engine::{describe, text};
use referee_game::protocol::{FleetChoice, Place, Reason, Shoot};
use referee_game::{BySide, Cell, Fleet, Side};

use super::entry::{self, is_word};
use super::frontend::{Frontend, PlayerView, Question};
use super::placement::FleetEditor;
use crate::tui::board::{BAD, GOOD, STRONG, Scene, Viewpoint};
use crate::tui::replay::ShownGame;

pub struct Session<'a> {
    settings: &'a Settings,
    frontend: &'a mut dyn Frontend,
    game: ShownGame,
    wins: [u32; 2],
    news: Vec<Line<'static>>,
    /// Whose ships may be shown. Nobody's while the keyboard changes hands.
    at_keyboard: Option<Side>,
    /// That side's fleet, until both fleets are placed.
    editor: Option<FleetEditor>,
    has_left: bool,
}

impl<'a> Session<'a> {
    /// The first of the settings' two players is a person.
    pub fn new(settings: &'a Settings, frontend: &'a mut dyn Frontend, first_game: &GameRecord) -> Session<'a> {
        let game = ShownGame::new(settings, first_game.clone());
        Session {
            settings,
            frontend,
            game,
            wins: [0, 0],
            news: Vec::new(),
            at_keyboard: None,
            editor: None,
            has_left: false,
        }
    }

    /// Whether an `Interrupted` from here means that a person chose to leave.
    pub fn has_left(&self) -> bool {
        self.has_left
    }

    pub fn begin(&mut self, game: &GameRecord) -> Result<()> {
        self.game = ShownGame { is_over: false, ..ShownGame::new(self.settings, game.clone()) };
        (self.news, self.at_keyboard, self.editor) = (Vec::new(), self.lone_person(), None);
        self.show(Some(Side::First))
    }

    pub fn place(&mut self, side: Side, seed: u64) -> Result<Fleet> {
        self.hand_over(side)?;
        let (mut editor, mut error) = (FleetEditor::new(&self.settings.rules, seed), None);
        let fleet = loop {
            let view = self.view_with(Some(&editor));
            match editor.apply(&self.ask(&view, Question::Fleet(side, &editor), error.as_deref())?) {
                Ok(Some(fleet)) => break fleet,
                outcome => error = outcome.err(),
            }
        };
        self.editor = Some(editor);
        self.show((side == Side::First).then_some(Side::Second))?;
        Ok(fleet)
    }

    /// Takes in the record once both fleets are placed, and after every shot.
    pub fn follow(&mut self, game: &GameRecord) -> Result<()> {
        (self.game.record, self.editor) = (game.clone(), None);
        let position = self.game.position(game.shots.len());
        let news = match position.last_shot() {
            None => Some(self.sentence(Side::First, "shoot", " first.", Vec::new())),
            Some(_) if position.is_mid_volley() => None,
            Some(shot) => Some(self.sentence(shot.by, "fire", " at ", position.shot_results(Viewpoint::Public))),
        };
        let turn = position.turn();
        self.news.extend(news);
        self.show(turn)
    }

    /// Asks for a cell. If the rules refuse the shot, the request comes again with their reason.
    pub fn aim(&mut self, by: Side, request: &Shoot) -> Result<Cell> {
        self.hand_over(by)?;
        let question = Question::Shot { by, volley: self.settings.rules.salvo.then_some(request.shots_left) };
        let rules = &self.settings.rules;
        self.ask_until_valid(question, request.error.clone(), |entry| entry::cell(entry, rules))
    }

    /// Shows how the game ended, and returns whether another is wanted.
    pub fn conclude(&mut self, game: &GameRecord) -> Result<bool> {
        self.wins = game.add_to_score(self.wins);
        (self.game.record, self.game.is_over) = (game.clone(), true);
        (self.at_keyboard, self.editor) = (self.lone_person(), None);
        self.news.push(self.verdict());
        if !self.game.has_next_game {
            return self.ask_until_valid(Question::MatchOver, None, |_| Ok(false));
        }
        self.ask_until_valid(Question::Rematch, None, |entry| match (is_word(entry, "yes"), is_word(entry, "no")) {
            (false, false) => Err("the game is over: answer y or n".into()),
            (is_yes, _) => Ok(is_yes),
        })
    }

    /// Asks for the keyboard to be passed to this side, unless it has it already.
    fn hand_over(&mut self, side: Side) -> Result<()> {
        if self.at_keyboard != Some(side) {
            (self.at_keyboard, self.editor) = (None, None);
            // Only an empty line is accepted, or a line meant as a move would be lost.
            let error = format!("{} has not taken over yet: press Enter alone", self.game.names[side]);
            let is_empty = |entry: &str| if entry.trim().is_empty() { Ok(()) } else { Err(error.clone()) };
            self.ask_until_valid(Question::HandOver(side), None, is_empty)?;
            self.at_keyboard = Some(side);
        }
        Ok(())
    }

    fn ask_until_valid<T>(
        &mut self,
        question: Question<'_>,
        mut error: Option<String>,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T> {
        let view = self.view_with(None);
        loop {
            match read(&self.ask(&view, question, error.as_deref())?) {
                Ok(answer) => return Ok(answer),
                Err(why) => error = Some(why),
            }
        }
    }

    fn ask(&mut self, view: &PlayerView, question: Question<'_>, error: Option<&str>) -> Result<String> {
        let answer = self.frontend.ask(view, question, error)?.filter(|entry| !entry::is_quit(entry));
        self.has_left = answer.is_none();
        answer.ok_or(Error::Interrupted)
    }

    fn show(&mut self, to_move: Option<Side>) -> Result<()> {
        let (view, awaited) = (self.view_with(self.editor.as_ref()), to_move.filter(|&side| !self.is_person(side)));
        self.frontend.show(&view, awaited)
    }

    fn view_with(&self, editor: Option<&FleetEditor>) -> PlayerView {
        let ShownGame { rules, names, record, is_over, .. } = &self.game;
        let viewpoint = match self.at_keyboard {
            _ if *is_over && rules.reveal_fleets => Viewpoint::Everything,
            Some(side) => Viewpoint::Side(side),
            None => Viewpoint::Public,
        };
        let scene = match editor.map(FleetEditor::placed) {
            Some(ships) => Scene::before_first_shot(rules, BySide::from_fn(|it| viewpoint.sees(it).then_some(&*ships))),
            None => self.game.position(record.shots.len()).scene(viewpoint),
        };
        let titles = BySide::from_fn(|owner| match viewpoint.sees(owner) {
            _ if self.at_keyboard == Some(owner) => "your fleet".into(),
            true => format!("{}'s fleet", names[owner]),
            false => format!("{}'s waters", names[owner]),
        });
        PlayerView {
            rules: rules.clone(),
            scene,
            names: names.clone(),
            titles,
            left: record.home(),
            wins: self.wins,
            facts: vec![format!("Game {}", record.game), describe::rules(rules)],
            news: self.news.clone(),
        }
    }

    fn verdict(&self) -> Line<'static> {
        let ShownGame { record, names, .. } = &self.game;
        let person = self.lone_person();
        let words = match person.filter(|&side| record.winner == Some(side)) {
            Some(side) if record.reason == Reason::Sunk => {
                format!("You win, sinking the fleet in {}.", text::count(record.shots_by(side).count() as u64, "shot"))
            }
            Some(side) => {
                let faults: Vec<String> = record.losing_faults().map(describe::fault).collect();
                format!("You win: {} {}.", names[!side], faults.join(", and "))
            }
            None => describe::outcome(record, names),
        };
        let is_loss = person.is_some_and(|side| record.winner != Some(side));
        Span::styled(words, STRONG.patch(if is_loss { BAD } else { GOOD })).into()
    }

    /// `You fire ...`, or `parity fires ...`.
    fn sentence(&self, side: Side, verb: &str, rest: &str, results: Vec<Span<'static>>) -> Line<'static> {
        let name = self.game.styled_name(side);
        let (name, ending) = if self.lone_person() == Some(side) { (name.content("You"), "") } else { (name, "s") };
        [vec![name, format!(" {verb}{ending}{rest}").into()], results].concat().into()
    }

    fn is_person(&self, side: Side) -> bool {
        self.settings.bots[self.game.record.bots[side]].kind == Kind::Person
    }

    /// The person's side, if the other is a bot's.
    fn lone_person(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| !self.is_person(!side))
    }
}

/// A person as a [`Player`]: no clock, and any number of tries.
pub struct Person<'a, 's> {
    /// Two people at one keyboard share the session.
    session: &'a RefCell<Session<'s>>,
    side: Side,
}

impl<'a, 's> Person<'a, 's> {
    pub fn new(session: &'a RefCell<Session<'s>>) -> Self {
        Person { session, side: Side::First }
    }
}

impl Pause for Person<'_, '_> {}

impl Player for Person<'_, '_> {
    fn prepare(&mut self, side: Side, _: &mut dyn Pause) -> Timed<()> {
        self.side = side;
        untimed(Ok(()))
    }

    fn place(&mut self, request: &mut Place, _: &mut dyn Pause) -> Timed<FleetChoice> {
        untimed(self.session.borrow_mut().place(self.side, request.seed).map(FleetChoice::Placed))
    }

    fn shoot(&mut self, request: &mut Shoot, _: &mut dyn Pause) -> Timed<Cell> {
        untimed(self.session.borrow_mut().aim(self.side, request))
    }
}

fn untimed<T>(answer: Result<T>) -> Timed<T> {
    answer.map(|answer| (answer, Duration::ZERO)).map_err(TurnError::Referee)
}
