//! A person in a browser as one player of a match. They are told just what a bot would be, so no hidden ship is sent.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::body::Bytes;
use referee_engine::error::{Error, Result};
use referee_engine::play::{Bot, Match, MatchJob, Player, Timed, TurnError};
use referee_engine::prepare::Instance;
use referee_engine::record::{Fault, GameRecord};
use referee_engine::system::{Cancel, Pause, lock};
use referee_engine::text::Untrusted;
use referee_game::protocol::{self, End, FleetChoice, Outcome, Place, PlacedShip, Reason, ReplyError, Report, Shoot};
use referee_game::{Cell, Chart, Fleet, Rules};
use serde::Serialize;
use tokio::sync::oneshot;

/// A game that nobody touches for this long is ended.
const MAX_IDLE: Duration = Duration::from_secs(10 * 60);
const TICK: Duration = Duration::from_millis(100);

/// One person's games against one bot, as the requests see them.
pub struct BrowserMatch {
    pub actions: SyncSender<Action>,
    pub state: Arc<Mutex<State>>,
    /// The entrant whose own bot is the opponent, if it is one.
    pub owner: Option<Untrusted>,
    /// Setting it ends the games and the bot.
    pub cancel: Cancel,
}

/// One thing that the person does.
pub struct Action {
    /// A line such as a bot would send.
    pub line: Bytes,
    /// The request waits on this until the bot has had its turn too.
    pub done: oneshot::Sender<()>,
}

pub struct State {
    pub view: View,
    /// Moving ships about counts too, as the page then asks for the view now and again.
    pub last_action: Instant,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    Placing,
    Shooting,
    Over,
    /// There will be no more games.
    Closed,
}

/// All that the person may know. `scripts/site/play.js` draws it.
#[derive(Clone, Default, Serialize)]
pub struct View {
    pub opponent: String,
    pub phase: Phase,
    /// The person's, and the bot's.
    wins: [u32; 2],
    /// While placing, this is a suggestion.
    fleet: Vec<PlacedShip>,
    board: Chart,
    afloat: Vec<usize>,
    shots_left: usize,
    /// The reports of the person's shots and of the bot's, and how many of each are new since the last action.
    results: Vec<Report>,
    incoming: Vec<Report>,
    news: [usize; 2],
    error: Option<String>,
    ending: Option<(Outcome, Reason)>,
    opponent_ships: Vec<PlacedShip>,
    /// The bot's fault in the game that is over. It has the organiser's paths, so it is not sent as it is.
    #[serde(skip)]
    pub fault: Option<Fault>,
}

pub struct Person<'a> {
    rules: &'a Rules,
    cancel: &'a Cancel,
    actions: Receiver<Action>,
    /// The request that waits for the next view.
    waiting: Option<oneshot::Sender<()>>,
    view: View,
    state: &'a Mutex<State>,
    /// The bot's fault in the last game that has ended.
    last_fault: &'a RefCell<Option<Fault>>,
}

/// Plays until the person leaves or the match is over. `ready` hears when the first view is there.
pub fn play(
    bot: &Instance,
    job: &MatchJob,
    state: &Mutex<State>,
    actions: Receiver<Action>,
    ready: oneshot::Sender<()>,
    cancel: &Cancel,
) -> Result<()> {
    let view = lock(state).view.clone();
    let last_fault = &RefCell::new(None);
    let mut person =
        Person { rules: &job.conditions.rules, cancel, actions, waiting: Some(ready), view, state, last_fault };
    let mut keep_fault = |game: GameRecord| {
        last_fault.replace(game.fault_by(!game.home()).cloned());
        Ok(ControlFlow::Continue(()))
    };
    let mut opponent = Bot::in_match(bot, job, cancel);
    let played = Match::new(job, [&mut person, &mut opponent]).play(cancel, &mut keep_fault);
    person.view.phase = Phase::Closed;
    person.show();
    played.map(|_score| ())
}

impl Person<'_> {
    fn show(&mut self) {
        self.view.fault = self.last_fault.borrow().clone().filter(|_| self.view.ending.is_some());
        *lock(self.state) = State { view: self.view.clone(), last_action: Instant::now() };
        if let Some(request) = self.waiting.take() {
            // The browser may have gone.
            let _ = request.send(());
        }
    }

    /// Shows the view, and waits for the next action. The bot is held still meanwhile.
    fn next_action(&mut self, rival: &mut dyn Pause) -> Result<Bytes, TurnError> {
        self.show();
        rival.pause();
        let action = loop {
            match self.actions.recv_timeout(TICK) {
                Ok(action) => break Ok(action),
                Err(RecvTimeoutError::Disconnected) => break Err(Error::PersonLeft),
                Err(RecvTimeoutError::Timeout) if self.cancel.is_set() => break Err(Error::Interrupted),
                Err(RecvTimeoutError::Timeout) if lock(self.state).last_action.elapsed() >= MAX_IDLE => {
                    break Err(Error::PersonIdle);
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        };
        rival.resume();
        let Action { line, done } = action.map_err(TurnError::Referee)?;
        self.waiting = Some(done);
        self.view.error = None;
        self.view.news = [0, 0];
        Ok(line)
    }

    fn hear(&mut self, results: &[Report], incoming: &[Report]) {
        self.view.results.extend_from_slice(results);
        self.view.incoming.extend_from_slice(incoming);
        self.view.news = [self.view.news[0] + results.len(), self.view.news[1] + incoming.len()];
    }
}

/// Whether a line is `{"WORD": true}`.
fn asks_for(line: &[u8], word: &str) -> bool {
    serde_json::from_slice::<serde_json::Value>(line).is_ok_and(|action| action[word] == true)
}

impl Pause for Person<'_> {}

impl Player for Person<'_> {
    fn place(&mut self, request: &mut Place, rival: &mut dyn Pause) -> Timed<FleetChoice> {
        while self.view.phase == Phase::Over && !asks_for(&self.next_action(rival)?, "rematch") {}
        let rules = self.rules;
        let mut seed = request.seed;
        let suggestion = |seed| PlacedShip::list(rules, Some(&Fleet::random(rules, seed)));
        self.view = View {
            opponent: self.view.opponent.clone(),
            wins: self.view.wins,
            fleet: suggestion(seed),
            ..View::default()
        };
        loop {
            let line = self.next_action(rival)?;
            seed += 1;
            let fleet = match protocol::parse_fleet(&line, rules) {
                Ok(FleetChoice::Placed(fleet)) => fleet,
                Ok(FleetChoice::Random) => Fleet::random(rules, seed),
                Err(_) if asks_for(&line, "shuffle") => {
                    self.view.fleet = suggestion(seed);
                    continue;
                }
                Err(error) => {
                    self.view.error = Some(error.to_string());
                    continue;
                }
            };
            self.view.fleet = PlacedShip::list(rules, Some(&fleet));
            return Ok((FleetChoice::Placed(fleet), Duration::ZERO));
        }
    }

    fn shoot(&mut self, request: &mut Shoot, rival: &mut dyn Pause) -> Timed<Cell> {
        self.hear(&request.results, &request.incoming);
        let view = &mut self.view;
        view.phase = Phase::Shooting;
        view.board = request.board.clone();
        view.afloat = request.afloat.clone();
        view.shots_left = request.shots_left;
        view.error = request.error.clone();
        let shot = protocol::parse_shot(&self.next_action(rival)?);
        shot.map(|cell| (cell, Duration::ZERO))
            .map_err(|(ReplyError::Illegal(why) | ReplyError::Malformed(why))| TurnError::Illegal(why))
    }

    fn end(&mut self, request: &mut End, _rival: &mut dyn Pause) -> Timed<()> {
        self.hear(&request.results, &request.incoming);
        let view = &mut self.view;
        view.wins[usize::from(request.outcome == Outcome::Loss)] += 1;
        view.phase = Phase::Over;
        view.ending = Some((request.outcome, request.reason));
        view.opponent_ships = request.opponent_ships.clone();
        Ok(((), Duration::ZERO))
    }
}
