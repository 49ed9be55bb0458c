//! Every line that one process of a bot was sent, rebuilt from the stored games.

use std::ops::RangeInclusive;
use std::time::Duration;

use referee_game::protocol::{Place, Reason, Request, Shoot};
use referee_game::{Cell, Duel, Fleet, Side};

use super::bot::hello;
use super::game::end_message;
use super::move_clock::MoveClock;
use super::seeds::Seeds;
use crate::error::{Error, Result};
use crate::record::{Fault, GameRecord, Message, Moment, OwnSeeds};
use crate::results::{Contest, Games, Results};
use crate::spec::{BotId, Conditions, Kind, MatchId, Mode};
use crate::text::{self, Untrusted};

/// What came of one message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Acknowledgement,
    Fleet(Fleet),
    Shot(Cell),
    /// It broke the rules, for this reason.
    Illegal(Untrusted),
    /// There was no answer that could be understood.
    Failure(Box<Fault>),
}

/// One message, and where in the match it stands.
pub struct Prompt<'a> {
    /// Without its newline.
    pub line: &'a [u8],
    pub(super) stored: Answer,
    pub(super) game: &'a GameRecord,
    pub(super) side: Side,
    pub(super) moment: Moment,
    /// How many shots both sides have fired, and the game after them.
    pub(super) fired: usize,
    pub(super) duel: Option<&'a Duel>,
}

/// The life of a bot's process, from its `hello` to the end of one game.
pub struct Transcript<'a> {
    results: &'a Results,
    pub bot: BotId,
    /// The ids of the games.
    pub games: RangeInclusive<u64>,
    pub match_id: MatchId,
    /// The number of games that `hello` announced.
    announced: u32,
    /// `None` for pulled results, which hold each game's seeds.
    seeds: Option<Seeds>,
}

impl<'a> Transcript<'a> {
    pub fn new(results: &'a Results, id: u64, name: &str) -> Result<Transcript<'a>> {
        let contest = results.contest();
        let game = results.game(id)?;
        let bot = results.bot_in(&game, name)?;
        if matches!(contest.bots()[bot].kind, Kind::Person | Kind::Fleets(_)) {
            let shown = text::escape(name);
            return Err(Error::Input(format!("{shown} is no program, so it was sent nothing\nName the other bot.")));
        }
        if game.reason == Reason::Forfeit {
            let advice = "`referee games --faults` lists the games that led to that.";
            return Err(Error::Input(format!("game {id} was forfeited, so nothing was sent in it\n{advice}")));
        }
        // A fault ends the process, so this one began with the game after the bot's last fault.
        let mut first = *results.match_games(game.match_id)?.start();
        for faulty in results.games(Games { ids: first..=id - 1, bots: vec![bot], faulty: true, ..Games::default() }) {
            first = faulty?.id + 1;
        }
        let length = contest.conditions().games;
        let announced = match contest.mode() {
            // The last match of a bench has only the fleets that are left.
            Some(Mode::Bench(plan)) => {
                let earlier = game.round.saturating_sub(1).saturating_mul(length);
                plan.games.saturating_sub(earlier).min(length)
            }
            _ => length,
        };
        let seeds = match contest {
            _ if matches!(contest.bots()[bot].kind, Kind::OnSite(_)) => None,
            Contest::Run(run) => Some(Seeds::of_run_match(run, game.round, game.bots.0)),
            Contest::Ladder(ladder) => Some(Seeds::of_ladder_match(&ladder.seed, game.round)),
        };
        if seeds.is_none() && game.side_of(bot) != Some(results.pulled_seeds(id)?.side) {
            let advice = "Name your own bot.";
            return Err(Error::Input(format!("a site does not tell what {} was sent\n{advice}", text::escape(name))));
        }
        Ok(Transcript { results, bot, games: first..=id, match_id: game.match_id, announced, seeds })
    }

    pub(super) fn seeds(&self, game: &GameRecord, side: Side) -> Result<OwnSeeds> {
        match &self.seeds {
            Some(seeds) => Ok(seeds.of_game(game.game).of_side(side)),
            None => self.results.pulled_seeds(game.id),
        }
    }

    pub(super) fn conditions(&self) -> &'a Conditions {
        self.results.contest().conditions()
    }

    /// Calls `send` for each message in turn. Returns the ways in which they may differ from what was really sent.
    pub fn walk(&self, wants_heat: bool, send: &mut dyn FnMut(Prompt<'_>) -> Result<()>) -> Result<Vec<&'static str>> {
        let conditions = self.conditions();
        let limits = &conditions.limits;
        let hello = hello(conditions, self.announced, wants_heat);
        let mut lacks_retry_times = false;
        let mut has_used_bank = false;
        for game in self.results.games(Games { ids: self.games.clone(), with_logs: true, ..Games::default() }) {
            let game = game?;
            let Some(side) = game.side_of(self.bot) else { continue };
            let clock = MoveClock::new(limits);
            let mut walk = Walk { conditions, game: &game, side, clock, fired: 0, duel: None, send };
            let first = (game.id == *self.games.start()).then_some(Request::Hello(&hello));
            walk.play(first, self.seeds(&game, side)?.for_bot)?;

            let mut retries = game.log.iter().filter(|entry| entry.by == side && entry.retry_error.is_some());
            lacks_retry_times |= retries.any(|entry| entry.time_ms.is_none());
            let mut times = game.shots_by(side).map(|shot| shot.took).chain([game.overhead[side].place]);
            has_used_bank |= limits.bank_ms > 0 && times.any(|took| took.as_millis() >= limits.move_ms.into());
        }
        let mut doubts = Vec::new();
        if lacks_retry_times {
            doubts.push("these results do not hold the `time_ms` of a retry, so that of the first try is sent");
        }
        if has_used_bank && self.results.has_rounded_times()? {
            doubts.push("these results round times, so `time_ms` may be 1 too high");
        }
        Ok(doubts)
    }
}

/// One game from one side.
struct Walk<'a> {
    conditions: &'a Conditions,
    game: &'a GameRecord,
    side: Side,
    clock: MoveClock,
    fired: usize,
    duel: Option<Duel>,
    send: &'a mut dyn FnMut(Prompt<'_>) -> Result<()>,
}

impl Walk<'_> {
    fn play(&mut self, hello: Option<Request<'_>>, seed: u64) -> Result<()> {
        let Walk { game, side, .. } = *self;
        let rules = &self.conditions.rules;
        if let Some(hello) = hello {
            self.ask(
                hello,
                moment(Message::Hello, 0),
                self.fault_at(Message::Hello).unwrap_or(Answer::Acknowledgement),
            )?;
        }
        let Some(fleet) = self.fault_at(Message::Place).or(game.fleets[side].clone().map(Answer::Fleet)) else {
            return Ok(());
        };
        let mut place = Place::new(game.game, seed, side == Side::First);
        for (time_ms, error, stored) in self.tries(moment(Message::Place, 0), fleet, game.overhead[side].place) {
            place.time_ms = time_ms;
            place.error = error;
            self.ask(Request::Place(&place), moment(Message::Place, 0), stored)?;
        }
        self.duel = game.opening(rules);
        let mut number = 1;
        for shot in &game.shots {
            if shot.by == side {
                self.shoot(number, Answer::Shot(shot.cell), shot.took)?;
                number += 1;
            }
            // The reader has checked that every shot is legal.
            self.fired += usize::from(self.duel.as_mut().is_some_and(|duel| duel.fire(shot.cell).is_ok()));
        }
        if let Some(fault) = self.fault_at(Message::Shoot) {
            self.shoot(number, fault, Duration::ZERO)?;
        }
        if game.losing_faults().any(|fault| fault.by == side) {
            return Ok(());
        }
        let mut end = end_message(game, rules, side, self.duel.as_mut());
        self.clock.begin_move();
        end.time_ms = self.clock.time_ms();
        let stored = self.fault_at(Message::End).unwrap_or(Answer::Acknowledgement);
        self.ask(Request::End(&end), moment(Message::End, 0), stored)
    }

    fn shoot(&mut self, number: u32, last: Answer, took: Duration) -> Result<()> {
        let moment = moment(Message::Shoot, number);
        let mut request = Shoot::default();
        if let Some(duel) = &mut self.duel {
            duel.brief(&mut request);
        }
        for (time_ms, error, stored) in self.tries(moment, last, took) {
            request.time_ms = time_ms;
            if let Some(error) = error {
                request.retry(error);
            }
            self.ask(Request::Shoot(&request), moment, stored)?;
        }
        Ok(())
    }

    /// The `time_ms`, the `error` and the answer of each try at one move. The log has a note of every retry.
    fn tries(&mut self, moment: Moment, last: Answer, took: Duration) -> Vec<(u64, Option<String>, Answer)> {
        self.clock.begin_move();
        let mut tries = Vec::new();
        let mut time_ms = self.clock.time_ms();
        let mut error = None;
        for entry in self.game.log.iter().filter(|entry| entry.by == self.side && entry.moment == moment) {
            let Some(why) = entry.retry_error.as_deref() else { continue };
            tries.push((time_ms, error.replace(why.to_owned()), Answer::Illegal(why.into())));
            time_ms = entry.time_ms.unwrap_or(time_ms);
        }
        tries.push((time_ms, error, last));
        self.clock.charge(took);
        tries
    }

    fn fault_at(&self, message: Message) -> Option<Answer> {
        let fault = self.game.fault_by(self.side).filter(|fault| fault.message == message)?;
        Some(match fault.reason {
            Reason::IllegalPlacement | Reason::IllegalShot => Answer::Illegal(fault.detail.clone()),
            _ => Answer::Failure(fault.clone().into()),
        })
    }

    fn ask(&mut self, request: Request<'_>, moment: Moment, stored: Answer) -> Result<()> {
        let mut line = Vec::new();
        request.write_json(&mut line).map_err(|error| Error::Failed(error.to_string()))?;
        let Walk { game, side, fired, .. } = *self;
        (self.send)(Prompt { line: &line, stored, game, side, moment, fired, duel: self.duel.as_ref() })
    }
}

fn moment(message: Message, shot: u32) -> Moment {
    Moment { message: Some(message), shot }
}
