//! Following a game for the people in it: who may see what, what is announced, and what is asked.

use ratatui::text::{Line, Span};
use referee_engine::error::{Error, Result};
use referee_engine::record::GameRecord;
use referee_engine::results::Contest;
use referee_engine::spec::Kind;
use referee_engine::{describe, text};
use referee_game::protocol::{Reason, Shoot};
use referee_game::{BySide, Cell, Fleet, Side};

use super::entry::{self, is_word};
use super::frontend::{Frontend, PlayerView, Question};
use super::placement::FleetEditor;
use crate::tui::board::{BAD, GOOD, STRONG, Scene, Viewpoint};
use crate::tui::replay::ShownGame;

/// When a person quits, the method that asked them returns [`Error::PersonLeft`].
pub struct Session<'a> {
    contest: &'a Contest,
    frontend: &'a mut dyn Frontend,
    game: ShownGame,
    wins: [u32; 2],
    news: Vec<Line<'static>>,
    /// Whose ships may be shown. Nobody's while the keyboard changes hands.
    at_keyboard: Option<Side>,
    /// That side's fleet, until both fleets are placed.
    editor: Option<FleetEditor>,
}

impl<'a> Session<'a> {
    /// The first of the contest's two players is a person.
    pub fn new(contest: &'a Contest, frontend: &'a mut dyn Frontend, first_game: &GameRecord) -> Session<'a> {
        let game = ShownGame::new(contest, first_game.clone());
        Session { contest, frontend, game, wins: [0, 0], news: Vec::new(), at_keyboard: None, editor: None }
    }

    pub fn begin(&mut self, game: &GameRecord) -> Result<()> {
        self.game = ShownGame { is_over: false, ..ShownGame::new(self.contest, game.clone()) };
        self.news.clear();
        self.at_keyboard = self.lone_person();
        self.editor = None;
        self.show(Some(Side::First))
    }

    pub fn place(&mut self, side: Side, seed: u64) -> Result<Fleet> {
        self.hand_over(side)?;
        let mut editor = FleetEditor::new(self.contest.rules(), seed);
        let mut error = None;
        let fleet = loop {
            let view = self.view_with(Some(&editor));
            let entry = self.ask(&view, Question::Fleet(side, &editor), error.as_deref())?;
            match editor.apply(&entry) {
                Ok(Some(fleet)) => break fleet,
                Ok(None) => error = None,
                Err(why) => error = Some(why),
            }
        };
        self.editor = Some(editor);
        let next_to_place = (side == Side::First).then_some(Side::Second);
        self.show(next_to_place)?;
        Ok(fleet)
    }

    /// Call this once both fleets are placed, and after every shot.
    pub fn follow(&mut self, game: &GameRecord) -> Result<()> {
        self.game.record = game.clone();
        self.editor = None;
        let position = self.game.position(game.shots.len());
        match position.last_shot() {
            None => self.news.push(self.sentence(Side::First, "shoot", " first.")),
            Some(_) if position.is_mid_volley() => {}
            Some(shot) => {
                let mut line = self.sentence(shot.by, "fire", " at ");
                line.extend(position.shot_results(Viewpoint::Public));
                self.news.push(line);
            }
        }
        self.show(position.turn())
    }

    /// Asks for a cell. If the rules refuse the shot, the request comes again with their reason.
    pub fn aim(&mut self, by: Side, request: &Shoot) -> Result<Cell> {
        self.hand_over(by)?;
        let rules = self.contest.rules();
        let question = Question::Shot { by, volley: rules.salvo.then_some(request.shots_left) };
        self.ask_until_valid(question, request.error.clone(), |entry| entry::cell(entry, rules))
    }

    /// Shows how the game ended, and returns whether another is wanted.
    pub fn conclude(&mut self, game: &GameRecord) -> Result<bool> {
        self.wins = game.add_to_score(self.wins);
        self.game.record = game.clone();
        self.game.is_over = true;
        self.at_keyboard = self.lone_person();
        self.editor = None;
        self.news.push(self.verdict());
        if self.game.has_next_game {
            self.ask_until_valid(Question::Rematch, None, read_yes_or_no)
        } else {
            self.ask_until_valid(Question::MatchOver, None, |_| Ok(false))
        }
    }

    /// Asks for the keyboard to be passed to this side, unless it has it already.
    fn hand_over(&mut self, side: Side) -> Result<()> {
        if self.at_keyboard == Some(side) {
            return Ok(());
        }
        self.at_keyboard = None;
        self.editor = None;
        // Only an empty line is accepted, or a line meant as a move would be lost.
        let error = format!("{} has not taken over yet: press Enter alone", self.game.names[side]);
        let read_empty = |entry: &str| if entry.trim().is_empty() { Ok(()) } else { Err(error.clone()) };
        self.ask_until_valid(Question::HandOver(side), None, read_empty)?;
        self.at_keyboard = Some(side);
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
            let entry = self.ask(&view, question, error.as_deref())?;
            match read(&entry) {
                Ok(answer) => return Ok(answer),
                Err(why) => error = Some(why),
            }
        }
    }

    fn ask(&mut self, view: &PlayerView, question: Question<'_>, error: Option<&str>) -> Result<String> {
        match self.frontend.ask(view, question, error)? {
            Some(entry) if !entry::is_quit(&entry) => Ok(entry),
            _ => Err(Error::PersonLeft),
        }
    }

    fn show(&mut self, to_move: Option<Side>) -> Result<()> {
        let view = self.view_with(self.editor.as_ref());
        let awaited_bot = to_move.filter(|&side| !self.is_person(side));
        self.frontend.show(&view, awaited_bot)
    }

    fn viewpoint(&self) -> Viewpoint {
        if self.game.is_over && self.game.rules.reveal_fleets {
            return Viewpoint::Everything;
        }
        self.at_keyboard.map_or(Viewpoint::Public, Viewpoint::Side)
    }

    /// With an editor, the view has the ships that are placed in it so far.
    fn view_with(&self, editor: Option<&FleetEditor>) -> PlayerView {
        let ShownGame { rules, names, record, .. } = &self.game;
        let viewpoint = self.viewpoint();
        let scene = match editor {
            Some(editor) => {
                let ships = editor.placed();
                let visible_ships = BySide::from_fn(|owner| viewpoint.sees(owner).then_some(ships.as_slice()));
                Scene::before_first_shot(rules, visible_ships)
            }
            None => self.game.position(record.shots.len()).scene(viewpoint),
        };
        let titles = BySide::from_fn(|owner| {
            if self.at_keyboard == Some(owner) {
                "your fleet".into()
            } else if viewpoint.sees(owner) {
                format!("{}'s fleet", names[owner])
            } else {
                format!("{}'s waters", names[owner])
            }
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
    fn sentence(&self, side: Side, verb: &str, rest: &str) -> Line<'static> {
        let name = self.game.styled_name(side);
        if self.lone_person() == Some(side) {
            name.content("You") + Span::raw(format!(" {verb}{rest}"))
        } else {
            name + Span::raw(format!(" {verb}s{rest}"))
        }
    }

    fn is_person(&self, side: Side) -> bool {
        let bot = self.game.record.bots[side];
        self.contest.bots()[bot].kind == Kind::Person
    }

    /// The person's side, if the other is a bot's.
    fn lone_person(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| !self.is_person(!side))
    }
}

fn read_yes_or_no(entry: &str) -> Result<bool, String> {
    if is_word(entry, "yes") {
        Ok(true)
    } else if is_word(entry, "no") {
        Ok(false)
    } else {
        Err("the game is over: answer y or n".into())
    }
}
