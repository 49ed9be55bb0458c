//! Target practice: each bot alone sinks the same fleets, over the real protocol.

use std::time::{Duration, Instant};

use referee_game::protocol::{End, Outcome, Place, Reason, Shoot};
use referee_game::{Board, Fleet, Rules, Side};

use super::bot::{Bot, GRACE};
use super::bout::{Strikes, Venue};
use super::game::{ask_fleet, ask_shot};
use super::habit::Habit;
use super::player::{Player, Setback};
use super::pool::{Report, Workers};
use super::seeds::Seeds;
use super::tournament::Observer;
use crate::config::Settings;
use crate::error::Result;
use crate::process::{Cancel, Launch, Pause};
use crate::record::{Practice, Trouble};

const SHOOTER: Side = Side::First;
const PLACER: Side = Side::Second;

/// Where the fleets come from.
#[derive(Clone, Copy)]
pub enum Targets {
    Drawn(Habit),
    /// The last of the bots places them, and does not shoot. It hears every shot, so it may learn to hide.
    LastBot,
}

enum Event {
    Played,
    Finished { shooter: usize, first_game: usize, practice: Box<Practice> },
}

/// Has each shooter play `games` games, in matches of `settings.games`.
pub fn bench(
    settings: &Settings,
    launches: &[Launch],
    targets: Targets,
    games: u32,
    workers: Workers,
    observer: &mut dyn Observer,
) -> Result<Vec<Practice>> {
    let venue = Venue { settings, launches, cancel: &Cancel::default() };
    let shooters = launches.len() - usize::from(matches!(targets, Targets::LastBot));
    let mut totals = vec![Practice { shots: vec![None; games as usize], ..Practice::default() }; shooters];
    let first_games = (0..games).step_by(settings.games as usize);
    let mut played = 0;
    workers.run(
        first_games.flat_map(|first_game| (0..shooters).map(move |shooter| (shooter, first_game))),
        venue.cancel,
        |&(shooter, first_game), report| {
            let range = Range::new(venue, shooter, targets, first_game, settings.games.min(games - first_game));
            let practice = Box::new(range.practise(&|| report(Event::Played))?);
            report(Event::Finished { shooter, first_game: first_game as usize, practice })
        },
        |report| {
            match report {
                Report::Event(Event::Played) => played += 1,
                Report::Event(Event::Finished { shooter, first_game, practice }) => {
                    let total = &mut totals[shooter];
                    total.shots[first_game..][..practice.shots.len()].copy_from_slice(&practice.shots);
                    total.time += practice.time;
                    total.own.add(practice.own);
                    total.placers.add(practice.placers);
                }
                Report::Slowed(warning) => observer.warn(&warning),
                Report::Idle => {}
            }
            observer.progress(played);
            Ok(())
        },
    )?;
    Ok(totals)
}

/// One match of one shooter.
struct Range<'a> {
    venue: Venue<'a>,
    targets: Targets,
    /// The same for every shooter, which is what pairs their games.
    seeds: Seeds,
    games_before: u32,
    games: u32,
    shooter: Entrant<'a>,
    /// It is started only if it is asked for a fleet.
    placer: Entrant<'a>,
}

struct Entrant<'a> {
    bot: Bot<'a>,
    strikes: Strikes,
    trouble: Trouble,
}

impl<'a> Range<'a> {
    fn new(venue: Venue<'a>, shooter: usize, targets: Targets, games_before: u32, games: u32) -> Range<'a> {
        let [shooter, placer] = [shooter, venue.launches.len() - 1].map(|index| Entrant {
            bot: venue.bot(index, games),
            strikes: Strikes::default(),
            trouble: Trouble::default(),
        });
        let seeds = Seeds::new(&venue.settings.seed, games_before, ["bench", ""]);
        Range { venue, targets, seeds, games_before, games, shooter, placer }
    }

    fn practise(mut self, on_game: &dyn Fn() -> Result<()>) -> Result<Practice> {
        let (settings, mut practice) = (self.venue.settings, Practice::default());
        let mut drawn = match self.targets {
            Targets::Drawn(habit) => {
                habit.fleets(&settings.rules, (1..=self.games).map(|game| self.seeds.for_fleet(game, PLACER)))?
            }
            Targets::LastBot => Vec::new(),
        }
        .into_iter();
        for game in 1..=self.games {
            self.venue.cancel.check()?;
            let is_out = self.shooter.strikes.is_out(settings) || self.placer.strikes.is_out(settings);
            let sinking = if is_out { None } else { self.play(game, drawn.next())? };
            practice.shots.push(sinking.map(|(shots, _)| shots));
            practice.time += sinking.map_or(Duration::ZERO, |(_, time)| time);
            on_game()?;
        }
        let deadline = Instant::now() + GRACE;
        let mut bots = [&mut self.shooter.bot, &mut self.placer.bot];
        bots.iter_mut().for_each(|bot| bot.dismiss());
        bots.iter_mut().try_for_each(|bot| bot.finish(deadline).map(drop))?;
        Ok(Practice { own: self.shooter.trouble, placers: self.placer.trouble, ..practice })
    }

    /// The number of shots and their time, unless a fault came first.
    fn play(&mut self, game: u32, drawn: Option<Fleet>) -> Result<Option<(u16, Duration)>> {
        let Range { venue, seeds, shooter, placer, .. } = self;
        let (rules, id, is_placed) = (&venue.settings.rules, u64::from(self.games_before + game), drawn.is_none());
        let target = drawn.map_or_else(|| place(&mut placer.bot, &mut shooter.bot, PLACER, game, rules, seeds), Ok);
        let Some(target) = placer.judge(id, target)? else { return Ok(None) };

        let mut board = Board::new(rules, target);
        let fought = place(&mut shooter.bot, &mut placer.bot, SHOOTER, game, rules, seeds)
            .and_then(|own| Ok((own, sink(&mut shooter.bot, &mut placer.bot, &mut board)?)));
        let reason = if let Err(Setback::Fault(fault)) = &fought { fault.reason } else { Reason::Sunk };
        let fought = shooter.judge(id, fought)?;
        let own = fought.as_ref().map(|(own, _)| own);
        if own.is_some() {
            let mut end = End::new(rules, game, Outcome::Win, reason, own, Some(board.fleet()));
            board.tell_attacker(&mut end.results);
            let ended = shooter.bot.end(&mut end, &mut placer.bot);
            shooter.judge(id, ended)?;
        }
        if is_placed {
            let outcome = if own.is_some() { Outcome::Loss } else { Outcome::Win };
            let mut end = End::new(rules, game, outcome, reason, Some(board.fleet()), own);
            end.incoming = board.announcements().to_vec();
            let ended = placer.bot.end(&mut end, &mut shooter.bot);
            placer.judge(id, ended)?;
        }
        Ok(fought.map(|(_, sinking)| sinking))
    }
}

impl Entrant<'_> {
    /// Counts a fault, and gives `None` for it.
    fn judge<T>(&mut self, game: u64, step: Result<T, Setback>) -> Result<Option<T>> {
        // Nobody reads the log, which would otherwise fill up and miss a crash's last words.
        self.bot.take_log();
        let (value, fault) = match step {
            Ok(value) => (Some(value), None),
            Err(setback) => (None, Some(setback.into_fault()?)),
        };
        self.strikes.count(fault.iter());
        self.trouble.add(Trouble { faults: fault.is_some().into(), first: fault.map(|fault| (game, fault)) });
        Ok(value)
    }
}

fn place(
    bot: &mut Bot<'_>,
    rival: &mut dyn Pause,
    side: Side,
    game: u32,
    rules: &Rules,
    seeds: &Seeds,
) -> Result<Fleet, Setback> {
    bot.prepare(side, rival)?;
    let request = Place::new(game, seeds.for_bot(game, side), side == SHOOTER);
    Ok(ask_fleet(bot, rival, request, rules, seeds.for_fleet(game, side))?.0)
}

fn sink(bot: &mut Bot<'_>, rival: &mut dyn Pause, board: &mut Board) -> Result<(u16, Duration), Setback> {
    let (mut request, mut shots, mut time) = (Shoot::default(), 0, Duration::ZERO);
    while !board.is_sunk() {
        board.brief(&mut request);
        time += ask_shot(bot, rival, &mut request, SHOOTER, |cell| board.fire(cell))?.took;
        shots += 1;
    }
    Ok((shots, time))
}
