//! The leaderboard's figures.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::Duration;

use super::ladder::LadderRatings;
use super::ratings::{Rating, Ratings, rate};
use crate::record::{MatchScore, Tally};
use crate::schedule::knockout::{Bracket, Progress};
use crate::schedule::{self, swiss};
use crate::spec::{ScheduleKind, Settings};
use crate::store::Summary;

pub struct Standings {
    /// Best first.
    pub rows: Vec<Standing>,
    pub games: u64,
    pub assumes_independence: bool,
    /// The bot whose Elo is 0, if the settings name one and it has a rated game.
    pub anchor: Option<usize>,
    /// Only a knockout has one.
    pub bracket: Option<Bracket>,
    fit: Fit,
}

enum Fit {
    Run(Ratings),
    Ladder(Box<LadderRatings>),
}

impl Fit {
    fn difference(&self, bot: usize, other: usize) -> Option<Rating> {
        match self {
            Fit::Run(ratings) => ratings.difference(bot, other),
            Fit::Ladder(ratings) => ratings.difference(bot, other),
        }
    }

    fn ladder(&self) -> Option<&LadderRatings> {
        if let Fit::Ladder(ratings) = self { Some(ratings) } else { None }
    }
}

pub struct Standing {
    /// Counted from 1. Bots with exactly equal results share a rank.
    pub rank: usize,
    pub bot: usize,
    pub basis: RankBasis,
    /// `None` without a rated game.
    pub rating: Option<Rating>,
    /// How far it leads the bot in the row below. `None` in the last row.
    pub lead: Option<Rating>,
    /// On a ladder, whether its rating is known well enough. Elsewhere it is always set.
    pub is_placed: bool,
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
    pub fn new(settings: &Settings, summary: &Summary) -> Standings {
        let (bots, finished) = (settings.bots.len(), || schedule::finished(&summary.scores));
        let bracket = (settings.schedule == ScheduleKind::Knockout).then(|| Bracket::new(bots, &finished()));
        let bases: Vec<RankBasis> = match (&bracket, settings.schedule) {
            (Some(bracket), _) => bracket.progress(bots).into_iter().map(RankBasis::Knockout).collect(),
            (_, ScheduleKind::Swiss) => swiss::scores(bots, &finished()).into_iter().map(RankBasis::Swiss).collect(),
            _ => vec![RankBasis::Elo; bots],
        };
        let anchor = settings.anchor.as_ref().and_then(|name| settings.find(name));
        let fit = match LadderRatings::of(settings, &summary.scores) {
            Some(ratings) => Fit::Ladder(ratings.into()),
            None => Fit::Run(rate(bots, &summary.scores)),
        };
        let is_listed = |bot: usize| {
            let shows_all = settings.ladder.as_ref().is_some_and(|ladder| ladder.shows_all);
            settings.version(bot).is_none_or(|version| version.is_active() || shows_all && version.has_passed())
        };
        let (by_bot, anchor) = match &fit {
            Fit::Run(ratings) => {
                let by_bot = ratings.by_bot(anchor);
                let anchor = anchor.filter(|&bot| by_bot[bot].is_some());
                (by_bot, anchor)
            }
            Fit::Ladder(ratings) => {
                ((0..bots).map(|bot| is_listed(bot).then(|| ratings.rating(bot)).flatten()).collect(), ratings.anchor)
            }
        };
        let unranked = |bot: usize| {
            let (basis, rating, tally) = (bases[bot], by_bot[bot], summary.tallies[bot]);
            let is_placed = fit.ladder().is_none_or(|ratings| is_listed(bot) && ratings.is_placed(bot));
            Standing { rank: 0, bot, basis, rating, lead: None, is_placed, games: 0, wins: 0, tally }
        };
        let mut rows: Vec<Standing> = (0..bots).map(unranked).collect();
        for score in &summary.scores {
            for (bot, wins) in score.bots.into_iter().zip(score.wins) {
                rows[bot].games += u64::from(score.games);
                rows[bot].wins += u64::from(wins);
            }
        }
        rows.retain(|row| is_listed(row.bot));
        rows.sort_by_key(|row| Reverse((row.rank_key(), row.rounded_elo())));
        for place in 0..rows.len() {
            let is_tied = place > 0 && rows[place].rank_key() == rows[place - 1].rank_key();
            rows[place].rank = if is_tied { rows[place - 1].rank } else { place + 1 };
            let next = rows.get(place + 1).map(|next| next.bot);
            rows[place].lead = next.map(|next| fit.difference(rows[place].bot, next).unwrap_or(Rating::UNKNOWN));
        }
        let games = summary.scores.iter().map(|score| u64::from(score.games)).sum();
        let assumes_independence = matches!(&fit, Fit::Run(ratings) if ratings.assumes_independence);
        Standings { rows, games, anchor, assumes_independence, bracket, fit }
    }

    pub fn ladder(&self) -> Option<&LadderRatings> {
        self.fit.ladder()
    }

    /// Each bot's wins and games against each other, both in the order of `rows`.
    pub fn head_to_head(&self, scores: &[MatchScore]) -> Vec<Vec<[u64; 2]>> {
        let places: HashMap<usize, usize> = self.rows.iter().enumerate().map(|(place, row)| (row.bot, place)).collect();
        let mut grid = vec![vec![[0, 0]; places.len()]; places.len()];
        for (score, index) in scores.iter().flat_map(|score| [(score, 0), (score, 1)]) {
            let [Some(&own), Some(&other)] = [index, 1 - index].map(|index| places.get(&score.bots[index])) else {
                continue;
            };
            let [wins, games] = &mut grid[own][other];
            *wins += u64::from(score.wins[index]);
            *games += u64::from(score.games);
        }
        grid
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
