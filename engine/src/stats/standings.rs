//! The leaderboard's figures.

use std::cmp::Reverse;
use std::time::Duration;

use typed_index_collections::TiVec;

use super::ladder::LadderRatings;
use super::noise::Design;
use super::ratings::{Rating, Ratings, rate};
use crate::record::{MatchScore, Tally};
use crate::results::{Contest, Summary, View};
use crate::schedule::knockout::{Bracket, Progress};
use crate::schedule::{self, swiss};
use crate::spec::{BotId, PerBot, Schedule};

/// A row of the standings, counted from 0 at the top.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RowId(pub usize);

/// A list with one item for each row of the standings.
pub type PerRow<T> = TiVec<RowId, T>;

impl From<usize> for RowId {
    fn from(index: usize) -> RowId {
        RowId(index)
    }
}

impl From<RowId> for usize {
    fn from(row: RowId) -> usize {
        row.0
    }
}

pub struct Standings {
    /// Best first.
    pub rows: PerRow<Standing>,
    pub games: u64,
    pub assumes_independence: bool,
    /// Whether games count for less because they repeat or drift, by more than more rounds would show to be needed.
    pub discounts_games: bool,
    /// The bot whose Elo is 0, if the view names one and it has a rated game.
    pub anchor: Option<BotId>,
    /// Only a knockout has one.
    pub bracket: Option<Bracket>,
    fit: Fit,
}

/// A run and a ladder are rated by different models.
enum Fit {
    Run { ratings: Box<Ratings>, anchor: Option<BotId> },
    Ladder(Box<LadderRatings>),
}

impl Fit {
    fn new(contest: &Contest, summary: &Summary, view: &View) -> Fit {
        let scores = &summary.scores;
        match contest {
            Contest::Run(run) => {
                let has_fixed_pairs = run.mode.schedule().is_none_or(|schedule| !schedule.kind().depends_on_results());
                let design = Design::new(&run.conditions.rules, has_fixed_pairs, scores, &summary.dependence);
                let ratings = rate(run.lineup.bots.len(), scores, &design);
                let named = view.anchor.as_ref().and_then(|name| run.lineup.find(name));
                let anchor = named.filter(|&bot| ratings.is_rated(bot));
                Fit::Run { ratings: ratings.into(), anchor }
            }
            Contest::Ladder(ladder) => Fit::Ladder(Box::new(LadderRatings::of(ladder, scores, view))),
        }
    }

    fn anchor(&self) -> Option<BotId> {
        match self {
            Fit::Run { anchor, .. } => *anchor,
            Fit::Ladder(ratings) => Some(ratings.anchor?.as_bot()),
        }
    }

    /// Gives each row its rating, and says whether that is settled.
    fn rate(&self, rows: &mut [Standing]) {
        match self {
            Fit::Run { ratings, anchor } => {
                let by_bot = ratings.by_bot(*anchor);
                for row in rows {
                    row.rating = by_bot[row.bot];
                }
            }
            Fit::Ladder(ratings) => {
                let versions: Vec<_> = rows.iter().map(|row| row.bot.as_version()).collect();
                ratings.prepare(&versions);
                for row in rows {
                    row.rating = ratings.rating(row.bot.as_version());
                    row.is_settled = ratings.is_settled(row.bot.as_version());
                }
            }
        }
    }

    /// How far each row leads the one below it.
    fn leads(&self, rows: &[Standing]) -> Vec<Option<Rating>> {
        let neighbours = rows.windows(2).map(|pair| [pair[0].bot, pair[1].bot]);
        match self {
            Fit::Run { ratings, .. } => neighbours.map(|[bot, next]| ratings.difference(bot, next)).collect(),
            Fit::Ladder(ratings) => {
                let pairs: Vec<_> = neighbours.map(|pair| pair.map(BotId::as_version)).collect();
                ratings.differences(&pairs)
            }
        }
    }
}

pub struct Standing {
    /// Counted from 1. Bots with exactly equal results share a rank.
    pub rank: usize,
    pub bot: BotId,
    pub basis: RankBasis,
    /// `None` without a rated game.
    pub rating: Option<Rating>,
    /// How far it leads the bot in the row below. `None` in the last row.
    pub lead: Option<Rating>,
    /// On a ladder, whether its rating is known well enough. In a run it is always true.
    pub is_settled: bool,
    pub games: u64,
    pub wins: u64,
    pub tally: Tally,
}

/// What a bot's rank rests on, which depends on the schedule.
#[derive(Clone, Copy)]
pub enum RankBasis {
    Elo,
    Swiss(swiss::Score),
    Knockout(Progress),
}

impl Standings {
    pub fn new(contest: &Contest, summary: &Summary, view: &View) -> Standings {
        let bracket = match contest.schedule() {
            Some(Schedule::Knockout) => Some(Bracket::new(contest.bots().len(), &schedule::finished(&summary.scores))),
            _ => None,
        };
        let mut rows = unrated_rows(&rank_bases(contest, bracket.as_ref(), &summary.scores), summary);
        rows.retain(|row| is_listed(contest, view, row.bot));

        let fit = Fit::new(contest, summary, view);
        fit.rate(&mut rows);
        sort_and_rank(&mut rows);
        let leads = fit.leads(&rows);
        for (row, lead) in rows.iter_mut().zip(leads) {
            row.lead = Some(lead.unwrap_or(Rating::UNKNOWN));
        }
        Standings {
            rows: rows.into(),
            games: summary.scores.iter().map(|score| u64::from(score.games)).sum(),
            assumes_independence: matches!(&fit, Fit::Run { ratings, .. } if ratings.assumes_independence),
            discounts_games: matches!(&fit, Fit::Run { ratings, .. } if ratings.discounts_games),
            anchor: fit.anchor(),
            bracket,
            fit,
        }
    }

    pub fn ladder(&self) -> Option<&LadderRatings> {
        match &self.fit {
            Fit::Run { .. } => None,
            Fit::Ladder(ratings) => Some(ratings),
        }
    }

    /// For each row, its bot's wins and games against the bot of each row.
    pub fn head_to_head(&self, scores: &[MatchScore]) -> PerRow<PerRow<[u64; 2]>> {
        let bots = self.rows.iter().map(|row| row.bot.0 + 1).max().unwrap_or(0);
        let mut row_of: PerBot<Option<RowId>> = vec![None; bots].into();
        for (id, row) in self.rows.iter_enumerated() {
            row_of[row.bot] = Some(id);
        }

        let no_games = PerRow::from(vec![[0, 0]; self.rows.len()]);
        let mut grid = PerRow::from(vec![no_games; self.rows.len()]);
        for score in scores {
            let [Some(first), Some(second)] = score.bots.map(|bot| row_of.get(bot).copied().flatten()) else {
                continue;
            };
            for (own, other, won) in [(first, second, score.wins[0]), (second, first, score.wins[1])] {
                let [wins, games] = &mut grid[own][other];
                *wins += u64::from(won);
                *games += u64::from(score.games);
            }
        }
        grid
    }
}

fn rank_bases(contest: &Contest, bracket: Option<&Bracket>, scores: &[MatchScore]) -> PerBot<RankBasis> {
    let bots = contest.bots().len();
    if let Some(bracket) = bracket {
        bracket.progress(bots).into_iter().map(RankBasis::Knockout).collect()
    } else if let Some(Schedule::Swiss { .. }) = contest.schedule() {
        swiss::scores(bots, &schedule::finished(scores)).into_iter().map(RankBasis::Swiss).collect()
    } else {
        vec![RankBasis::Elo; bots].into()
    }
}

/// One row for each bot, with its totals but no rating or rank yet.
fn unrated_rows(bases: &PerBot<RankBasis>, summary: &Summary) -> Vec<Standing> {
    let mut rows = PerBot::new();
    for (bot, &basis) in bases.iter_enumerated() {
        let tally = summary.tallies[bot];
        rows.push(Standing {
            rank: 0,
            bot,
            basis,
            rating: None,
            lead: None,
            is_settled: true,
            games: 0,
            wins: 0,
            tally,
        });
    }
    for score in &summary.scores {
        for (bot, wins) in score.bots.into_iter().zip(score.wins) {
            rows[bot].games += u64::from(score.games);
            rows[bot].wins += u64::from(wins);
        }
    }
    rows.raw
}

/// A run lists all its bots. A ladder lists its active versions, unless the view asks for all that passed their check.
fn is_listed(contest: &Contest, view: &View, bot: BotId) -> bool {
    match contest.version(bot) {
        Some(version) if view.all_versions => version.has_passed,
        Some(version) => version.is_active(),
        None => true,
    }
}

fn sort_and_rank(rows: &mut [Standing]) {
    rows.sort_by_key(|row| Reverse((row.rank_key(), row.rounded_elo())));
    let mut rows_above = 0;
    for tied in rows.chunk_by_mut(|a, b| a.rank_key() == b.rank_key()) {
        for row in tied.iter_mut() {
            row.rank = rows_above + 1;
        }
        rows_above += tied.len();
    }
}

/// Rounds to a whole percentage. `None` if there are no games.
pub fn percent_won(wins: u64, games: u64) -> Option<u64> {
    (wins * 200 + games).checked_div(games * 2)
}

impl Standing {
    /// A bot with a greater key ranks higher.
    fn rank_key(&self) -> [i64; 3] {
        match self.basis {
            RankBasis::Elo => [self.rounded_elo(), 0, 0],
            RankBasis::Swiss(score) => score.rank_key().map(u64::cast_signed),
            RankBasis::Knockout(progress) => [progress.round.into(), progress.is_unbeaten.into(), 0],
        }
    }

    /// Elo in hundredths of a point, so that floating-point noise breaks no tie.
    fn rounded_elo(&self) -> i64 {
        self.rating.map_or(i64::MIN, |rating| (rating.elo * 100.0).round() as i64)
    }

    /// Elo, and the low and high ends of its interval. A bot with no rated game gets those of the prior.
    pub fn elo(&self) -> [f64; 3] {
        let Rating { elo, margin } = self.rating.unwrap_or(Rating::UNKNOWN);
        [elo, elo - margin, elo + margin]
    }

    /// Whether it cannot be told apart from the bot in the row below.
    pub fn is_close_to_next(&self) -> bool {
        self.lead.is_some_and(|lead| lead.elo.abs() <= lead.margin)
    }

    pub fn losses(&self) -> u64 {
        self.games - self.wins
    }

    pub fn shots_per_win(&self) -> Option<f64> {
        (self.tally.sinkings > 0).then(|| self.tally.sinking_shots as f64 / self.tally.sinkings as f64)
    }

    pub fn time_per_move(&self) -> Option<Duration> {
        self.tally.move_micros.saturating_mul(1000).checked_div(self.tally.moves).map(Duration::from_nanos)
    }

    pub fn faults(&self) -> u64 {
        self.tally.faults.into_iter().fold(0, u64::saturating_add)
    }
}
