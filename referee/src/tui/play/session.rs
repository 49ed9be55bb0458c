//! Following a game for the people in it: who may see what, what is announced, and what is asked.

use ratatui::text::{Line, Span};
use referee_game::protocol::{Reason, Shoot};
use referee_game::{BySide, Cell, Fleet, Side};

use super::desk::{Desk, Question, Sight};
use super::entry::{self, is_word};
use super::shipyard::Shipyard;
use crate::config::{Kind, Settings};
use crate::error::{Error, Result};
use crate::record::GameRecord;
use crate::text;
use crate::views::board::{BAD, GOOD, SEATS, STRONG, Scene, Viewpoint};
use crate::views::screens::replay::{Showing, home, wins_after};
use crate::views::words;

pub struct Host<'a> {
    settings: &'a Settings,
    desk: &'a mut dyn Desk,
    showing: Showing,
    wins: [u32; 2],
    news: Vec<Line<'static>>,
    /// Whose ships may be shown. Nobody's while the keyboard changes hands.
    seated: Option<Side>,
    /// The ships of that side, until the battle begins.
    yard: Option<Shipyard>,
    has_left: bool,
}

impl<'a> Host<'a> {
    /// The first of the settings' two players is a person.
    pub fn new(settings: &'a Settings, desk: &'a mut dyn Desk, first_game: &GameRecord) -> Host<'a> {
        let showing = Showing::new(settings, first_game.clone());
        Host { settings, desk, showing, wins: [0, 0], news: Vec::new(), seated: None, yard: None, has_left: false }
    }

    /// Whether an `Interrupted` from here was a person's wish to leave.
    pub fn has_left(&self) -> bool {
        self.has_left
    }

    pub fn begin(&mut self, game: &GameRecord) -> Result<()> {
        self.showing = Showing { is_over: false, ..Showing::new(self.settings, game.clone()) };
        (self.news, self.seated, self.yard) = (Vec::new(), self.lone_person(), None);
        self.show(Some(Side::First))
    }

    pub fn place(&mut self, side: Side, seed: u64) -> Result<Fleet> {
        self.seat(side)?;
        let (mut yard, mut complaint) = (Shipyard::new(&self.settings.rules, seed), None);
        let fleet = loop {
            let sight = self.sight_with(Some(&yard));
            match yard.obey(&self.ask(&sight, Question::Fleet(side, &yard), complaint.as_deref())?) {
                Ok(Some(fleet)) => break fleet,
                outcome => complaint = outcome.err(),
            }
        };
        self.yard = Some(yard);
        self.show((side == Side::First).then_some(Side::Second))?;
        Ok(fleet)
    }

    /// Takes in the record once both fleets are placed, and after every shot.
    pub fn follow(&mut self, game: &GameRecord) -> Result<()> {
        (self.showing.game, self.yard) = (game.clone(), None);
        let position = self.showing.position(game.shots.len());
        let news = match position.last_shot() {
            None => Some(self.sentence(Side::First, "shoot", vec![" first.".into()])),
            Some(_) if position.is_mid_volley() => None,
            Some(shot) => {
                Some(self.sentence(shot.by, "fire", [vec![" at ".into()], position.call(Viewpoint::Public)].concat()))
            }
        };
        let turn = position.turn();
        self.news.extend(news);
        self.show(turn)
    }

    /// Any cell. If the rules refuse it, the request comes again with their reason.
    pub fn aim(&mut self, by: Side, request: &Shoot) -> Result<Cell> {
        self.seat(by)?;
        let question = Question::Shot { by, volley: self.settings.rules.salvo.then_some(request.shots_left) };
        let rules = &self.settings.rules;
        self.insist(question, request.error.clone(), |entry| entry::cell(entry, rules))
    }

    /// Shows how the game ended, and returns whether another is wanted.
    pub fn conclude(&mut self, game: &GameRecord) -> Result<bool> {
        self.wins = wins_after(self.wins, game);
        (self.showing.game, self.showing.is_over) = (game.clone(), true);
        (self.seated, self.yard) = (self.lone_person(), None);
        self.news.push(self.verdict());
        if !self.showing.has_sequel {
            return self.insist(Question::Farewell, None, |_| Ok(false));
        }
        self.insist(Question::Rematch, None, |entry| match (is_word(entry, "yes"), is_word(entry, "no")) {
            (false, false) => Err("the game is over: answer y or n".into()),
            (is_yes, _) => Ok(is_yes),
        })
    }

    /// Has the keyboard handed over, unless this side has it.
    fn seat(&mut self, side: Side) -> Result<()> {
        if self.seated != Some(side) {
            (self.seated, self.yard) = (None, None);
            // Otherwise a line meant as a move would be swallowed.
            let complaint = format!("{} has not taken over yet: press Enter alone", self.showing.names[side]);
            let is_empty = |entry: &str| if entry.trim().is_empty() { Ok(()) } else { Err(complaint.clone()) };
            self.insist(Question::HandOver(side), None, is_empty)?;
            self.seated = Some(side);
        }
        Ok(())
    }

    fn insist<T>(
        &mut self,
        question: Question<'_>,
        mut complaint: Option<String>,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T> {
        let sight = self.sight_with(None);
        loop {
            match read(&self.ask(&sight, question, complaint.as_deref())?) {
                Ok(answer) => return Ok(answer),
                Err(why) => complaint = Some(why),
            }
        }
    }

    fn ask(&mut self, sight: &Sight, question: Question<'_>, complaint: Option<&str>) -> Result<String> {
        let answer = self.desk.ask(sight, question, complaint)?.filter(|entry| !entry::is_quit(entry));
        self.has_left = answer.is_none();
        answer.ok_or(Error::Interrupted)
    }

    fn show(&mut self, to_move: Option<Side>) -> Result<()> {
        let (sight, awaited) = (self.sight_with(self.yard.as_ref()), to_move.filter(|&side| !self.is_person(side)));
        self.desk.show(&sight, awaited)
    }

    fn sight_with(&self, yard: Option<&Shipyard>) -> Sight {
        let Showing { rules, names, game, is_over, .. } = &self.showing;
        let viewpoint = match self.seated {
            _ if *is_over && rules.reveal_fleets => Viewpoint::Everything,
            Some(side) => Viewpoint::Side(side),
            None => Viewpoint::Public,
        };
        let scene = match yard {
            Some(yard) => Scene::at_anchor(rules, BySide::from_fn(|side| viewpoint.sees(side).then(|| yard.placed()))),
            None => self.showing.position(game.shots.len()).scene(viewpoint),
        };
        let titles = BySide::from_fn(|owner| match viewpoint.sees(owner) {
            _ if self.seated == Some(owner) => "your fleet".into(),
            true => format!("{}'s fleet", names[owner]),
            false => format!("{}'s waters", names[owner]),
        });
        Sight {
            rules: rules.clone(),
            scene,
            names: names.clone(),
            titles,
            left: home(game),
            wins: self.wins,
            facts: vec![format!("Game {}", game.game), words::rules(rules)],
            news: self.news.clone(),
        }
    }

    fn verdict(&self) -> Line<'static> {
        let Showing { game, names, .. } = &self.showing;
        let person = self.lone_person();
        let words = match person.filter(|&side| game.winner == Some(side)) {
            Some(side) if game.reason == Reason::Sunk => {
                format!("You win, sinking the fleet in {}.", text::count(game.shots_by(side).count() as u64, "shot"))
            }
            Some(side) => {
                let deeds: Vec<String> = game.losing_faults().map(words::deed).collect();
                format!("You win: {} {}.", names[!side], deeds.join(", and "))
            }
            None => words::outcome(game, names),
        };
        let is_loss = person.is_some_and(|side| game.winner != Some(side));
        Span::styled(words, STRONG.patch(if is_loss { BAD } else { GOOD })).into()
    }

    /// `You fire ...`, or `parity fires ...`.
    fn sentence(&self, side: Side, verb: &str, rest: Vec<Span<'static>>) -> Line<'static> {
        let (name, ending) =
            if self.lone_person() == Some(side) { ("You", "") } else { (&*self.showing.names[side], "s") };
        let name = Span::styled(name.to_owned(), SEATS[usize::from(side != home(&self.showing.game))]);
        [vec![name, format!(" {verb}{ending}").into()], rest].concat().into()
    }

    fn is_person(&self, side: Side) -> bool {
        self.settings.bots[self.showing.game.bots[side]].kind == Kind::Person
    }

    /// The person's side, if the other is a bot's.
    fn lone_person(&self) -> Option<Side> {
        Side::BOTH.into_iter().find(|&side| !self.is_person(!side))
    }
}
