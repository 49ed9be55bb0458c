//! One match: a run of games between two bots, each in one process. ("Match" is a keyword.)

use std::time::Instant;

use referee_game::{BySide, Side};

use super::bot::{Bot, GRACE};
use super::game::{Spectator, play_game};
use super::player::Player;
use super::seeds::Seeds;
use crate::config::Settings;
use crate::error::Result;
use crate::process::{Cancel, Launch};
use crate::record::{Fault, Fixture, GameRecord, LogEntry};
use crate::schedule;

/// How a match goes, in the order in which it is to be stored.
pub enum Event {
    /// Whatever is stored of this match from an earlier attempt no longer counts.
    Began(Fixture),
    Played(Box<GameRecord>),
    /// With what each bot logged as it exited, after the last game that was played.
    Finished {
        fixture: Fixture,
        last_game: u64,
        farewells: Vec<(usize, LogEntry)>,
    },
}

/// What all the matches of a run share.
#[derive(Clone, Copy)]
pub struct Venue<'a> {
    pub settings: &'a Settings,
    /// By bot.
    pub launches: &'a [Launch],
    pub cancel: &'a Cancel,
}

impl<'a> Venue<'a> {
    pub fn bot(&self, index: usize, games: u32) -> Bot<'a> {
        Bot::new(&self.launches[index], self.settings, games, self.cancel)
    }
}

/// Counts games in a row lost to a timeout or a failed start.
#[derive(Clone, Copy, Default)]
pub struct Strikes(u32);

impl Strikes {
    pub fn count<'a>(&mut self, mut faults: impl Iterator<Item = &'a Fault>) {
        self.0 = if faults.any(Fault::is_strike) { self.0 + 1 } else { 0 };
    }

    pub fn is_out(self, settings: &Settings) -> bool {
        (1..=self.0).contains(&settings.limits.strikes)
    }
}

pub fn play_match(
    venue: Venue<'_>,
    fixture: Fixture,
    report: &dyn Fn(Event) -> Result<()>,
    spectator: Spectator<'_>,
) -> Result<()> {
    let settings = venue.settings;
    let seeds = Seeds::new(&settings.seed, fixture.round, fixture.bots.map(|bot| settings.bots[bot].name.as_str()));
    let mut bots = fixture.bots.map(|bot| venue.bot(bot, fixture.games));
    let mut strikes = [Strikes::default(); 2];
    let mut last_game = fixture.first_game;
    report(Event::Began(fixture))?;
    let (mut played, mut wins) = (0, [0; 2]);
    while played < fixture.games || schedule::needs_further_game(settings, played - fixture.games, wins) {
        venue.cancel.check()?;
        played += 1;
        let mut record = GameRecord::unplayed(&fixture, played);
        let seats = record.bots.map(|bot| usize::from(bot != fixture.bots[0]));
        let is_out = seats.map(|seat| strikes[seat].is_out(settings));
        if is_out.0.contains(&true) {
            record.winner = Side::BOTH.into_iter().find(|&side| !is_out[side]);
        } else {
            let [home, away] = bots.each_mut().map(|bot| bot as &mut dyn Player);
            let players = if seats[Side::First] == 0 { BySide::new(home, away) } else { BySide::new(away, home) };
            record = play_game(record, players, &settings.rules, &seeds, spectator)?;
            for side in Side::BOTH {
                strikes[seats[side]].count(record.faults.iter().filter(|fault| fault.by == side));
            }
            last_game = record.id;
        }
        record.winner.into_iter().for_each(|side| wins[seats[side]] += 1);
        report(Event::Played(Box::new(record)))?;
    }
    bots.iter_mut().for_each(Bot::dismiss);
    let (deadline, mut farewells) = (Instant::now() + GRACE, Vec::new());
    for (bot, index) in bots.iter_mut().zip(fixture.bots) {
        bot.finish(deadline)?;
        farewells.extend(bot.take_log().into_iter().map(|entry| (index, entry)));
    }
    report(Event::Finished { fixture, last_game, farewells })
}
