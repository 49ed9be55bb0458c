//! Reviewing the games of one bot in a run or on a ladder.

use referee_bots::Builtin;
use referee_game::protocol::Reason;
use referee_game::{Rules, Side};

use super::hiding::{Fleets, Hiding, MAX_FLEETS, shots_to_sink};
use super::judging::Judge;
use super::shooting::{GameReview, Shooting, ShootingCount};
use super::stand_in::StandIn;
use crate::error::{Error, Result};
use crate::pool::{GO_ON, Update, Workers};
use crate::record::{GameRecord, MatchScore};
use crate::results::{Games, Results, Summary};
use crate::spec::{BotId, Mode};
use crate::system::Cancel;
use crate::text::{self, Untrusted};

/// A worker takes this many games at a time.
const GAMES_IN_A_JOB: usize = 20;

/// The shooter that a bot is measured against.
#[derive(Clone, Copy)]
pub enum Reference {
    /// It sinks the same fleets now.
    Builtin(Builtin),
    /// It has sunk them in the same bench.
    InBench(BotId),
}

impl Reference {
    pub const USUAL: &str = "density";

    pub fn named(results: &Results, name: &str) -> Result<Reference> {
        let contest = results.contest();
        let is_bench = matches!(contest.mode(), Some(Mode::Bench(_)));
        let shooter = contest.find(&Untrusted::name(name)).filter(|bot| is_bench && bot.0 + 1 < contest.bots().len());
        shooter.map(Reference::InBench).or(Builtin::named(name).map(Reference::Builtin)).ok_or_else(|| {
            let builtins = text::alternatives(Builtin::ALL.iter().map(|builtin| builtin.name));
            Error::Input(format!("{} cannot be the reference for stored games\nName {builtins}.", text::escape(name)))
        })
    }
}

/// Which of a bot's games to review.
#[derive(Clone, Copy)]
pub enum Selection {
    Game(u64),
    /// Up to this many, from its newest matches.
    Newest(usize),
}

/// A bot's games, read from its results.
pub struct Reviewed {
    pub bot: Untrusted,
    pub reference: Untrusted,
    rules: Rules,
    /// In the order in which they were played.
    games: Vec<Game>,
    builtin: Option<Builtin>,
}

struct Game {
    record: GameRecord,
    side: Side,
    /// The reference's game against the same fleet, if it was stored.
    reference: Option<GameRecord>,
}

#[derive(Clone, Debug)]
pub struct Review {
    pub bot: Untrusted,
    pub reference: Untrusted,
    /// The games that a fault ended, which are in no figure.
    pub left_out: u64,
    pub shooting: Shooting,
    /// `None` if no fleet of the bot's was shot at.
    pub hiding: Option<Hiding>,
}

impl Reviewed {
    pub fn read(
        results: &Results,
        summary: &Summary,
        bot: BotId,
        reference: Reference,
        selection: Selection,
    ) -> Result<Reviewed> {
        let records = match selection {
            Selection::Game(id) => vec![results.game(id)?],
            Selection::Newest(most) => newest_games(results, summary, bot, most)?,
        };
        let contest = results.contest();
        let mut games: Vec<Game> = records
            .into_iter()
            .filter_map(|record| Some(Game { side: record.side_of(bot)?, record, reference: None }))
            .collect();
        let (reference, builtin) = match reference {
            Reference::Builtin(builtin) => (builtin.name.into(), Some(builtin)),
            Reference::InBench(shooter) => {
                add_reference_games(results, summary, shooter, &mut games)?;
                (contest.bots()[shooter].name.clone(), None)
            }
        };
        let bot = contest.bots()[bot].name.clone();
        Ok(Reviewed { bot, reference, rules: contest.rules().clone(), games, builtin })
    }

    /// It says nothing of hiding.
    pub fn shooting(&self, workers: Workers, cancel: &Cancel) -> Result<Review> {
        let shoots = |game: &&Game| !game.record.is_solo || game.side == Side::First;
        let is_whole = |game: &&Game| {
            let has_reference = self.builtin.is_some() || game.reference.as_ref().is_some_and(is_played_out);
            is_played_out(&game.record) && has_reference
        };
        let games: Vec<&Game> = self.games.iter().filter(shoots).filter(is_whole).collect();
        let mut count = ShootingCount::default();
        workers.run(
            games.chunks(GAMES_IN_A_JOB),
            cancel,
            |games, send| {
                let mut judge = Judge::new(&self.rules);
                let mut stand_in = self.builtin.map(|builtin| StandIn::new(builtin, &self.rules, games.len()));
                for Game { record, side, reference } in games.iter().copied() {
                    cancel.check()?;
                    let to_sink = stand_in.as_mut().zip(record.fleets[!*side].as_ref());
                    let played = to_sink.map(|(stand_in, fleet)| stand_in.sink(fleet, record.id));
                    if let Some(reference) = played.or_else(|| reference.clone()) {
                        send(GameReview::new(&mut judge, record, *side, reference))?;
                    }
                }
                Ok(())
            },
            |update| {
                if let Update::Event(game) = update {
                    count.add(game);
                }
                GO_ON
            },
        )?;
        Ok(Review {
            bot: self.bot.clone(),
            reference: self.reference.clone(),
            left_out: (self.games.iter().filter(shoots).count() - games.len()) as u64,
            shooting: count.finish(),
            hiding: None,
        })
    }

    /// Lets the builtins shoot at the fleets that the bot placed for its real opponents.
    pub fn hiding(&self, workers: Workers, cancel: &Cancel) -> Result<Option<Hiding>> {
        let was_shot_at = |game: &&Game| !game.record.is_solo || game.side == Side::Second;
        let games: Vec<&Game> = self.games.iter().filter(was_shot_at).take(MAX_FLEETS).collect();
        let fleets_of =
            |games: &[&Game]| games.iter().filter_map(|game| game.record.fleets[game.side].clone()).collect();
        let fleets: Fleets = games.chunk_by(|a, b| a.record.match_id == b.record.match_id).map(fleets_of).collect();
        let lasted = shots_to_sink(&self.rules, &fleets, workers, cancel)?;
        Hiding::new(&self.rules, &fleets, lasted, workers, cancel)
    }
}

fn is_played_out(game: &GameRecord) -> bool {
    game.reason == Reason::Sunk
}

fn newest_games(results: &Results, summary: &Summary, bot: BotId, most: usize) -> Result<Vec<GameRecord>> {
    let mut matches = Vec::new();
    let mut left = most;
    for score in summary.scores.iter().rev().filter(|score| summary.has_games(score) && score.bots.contains(&bot)) {
        if left == 0 {
            break;
        }
        let games = games_of(results, score, left)?;
        left -= games.len();
        matches.push(games);
    }
    Ok(matches.into_iter().rev().flatten().collect())
}

/// The first games of a match. A ladder may have pruned them just now.
fn games_of(results: &Results, score: &MatchScore, most: usize) -> Result<Vec<GameRecord>> {
    match results.match_games(score.id) {
        Ok(ids) => results.games(Games { ids, ..Games::default() }).take(most).collect(),
        Err(Error::Input(_)) => Ok(Vec::new()),
        Err(error) => Err(error),
    }
}

/// The matches of one round of a bench have the same fleets, unless a bot that adapts places them.
fn add_reference_games(results: &Results, summary: &Summary, shooter: BotId, games: &mut [Game]) -> Result<()> {
    for of_round in games.chunk_by_mut(|a, b| a.record.round == b.record.round) {
        let round = of_round[0].record.round;
        let Some(score) = summary.with_games().find(|score| score.round == round && score.bots[0] == shooter) else {
            continue;
        };
        let references = games_of(results, score, usize::MAX)?;
        for game in of_round {
            game.reference = references.get(game.record.game as usize - 1).cloned();
        }
    }
    Ok(())
}
