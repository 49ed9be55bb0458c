//! The matches of each two versions, added up, and how much they count.

use crate::record::MatchScore;

/// Before there are repeats to measure it by, matches are taken to vary twice as much as independent games would.
const PRIOR_DISPERSION: f64 = 2.0;
const PRIOR_REPEATS: f64 = 3.0;
/// A version's own dispersion counts as much as the whole ladder's once it has this many repeats.
const OWN_REPEATS: f64 = 8.0;
/// With fewer wins or losses than this, a pair's matches say too little about how much they vary.
const MIN_EACH_WAY: f64 = 3.0;

pub(super) struct Pair {
    /// The indexes of the two versions, the lower first.
    pub(super) ends: [usize; 2],
    /// The share of the rated games that the first won.
    pub(super) share: f64,
    /// How many independent games its games are worth. A bot that keeps one fleet for a match makes that fewer.
    pub(super) games: f64,
    /// Whether it counts for the active versions. Each of them has one such pair with each bot that it has met.
    pub(super) is_current: bool,
    /// How much it counts for a version that is not active. Its pairs with any one bot add up to 1 at most.
    pub(super) past_weight: f64,
}

/// What the weights of the pairs need to know of a version.
#[derive(Clone, Copy)]
pub(super) struct Role {
    /// The same for all versions of one bot.
    pub(super) bot: usize,
    pub(super) is_active: bool,
}

/// The rated games of one match, as the version with the lower index saw them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Meeting {
    ends: [usize; 2],
    wins: u32,
    games: u32,
}

impl Meeting {
    fn of(score: &MatchScore) -> Meeting {
        let [first, second] = score.bots.map(usize::from);
        let wins = if first > second { score.wins[1] } else { score.wins[0] };
        Meeting { ends: [first.min(second), first.max(second)], wins, games: score.rated_games() }
    }
}

/// How much repeated matches of the same two versions differ from each other.
#[derive(Clone, Copy, Default)]
struct Scatter {
    /// Pearson's statistic. If games are independent, it is about the number of repeats.
    pearson: f64,
    repeats: f64,
}

impl Scatter {
    /// `share` is the share of all the games of these matches that the first version won.
    fn of(meetings: &[Meeting], share: f64) -> Scatter {
        let mut squares = 0.0;
        for meeting in meetings {
            let games = f64::from(meeting.games);
            squares += (f64::from(meeting.wins) - games * share).powi(2) / games;
        }
        Scatter { pearson: squares / (share * (1.0 - share)), repeats: (meetings.len() - 1) as f64 }
    }

    fn add(&mut self, other: Scatter, weight: f64) {
        self.pearson += other.pearson * weight;
        self.repeats += other.repeats * weight;
    }

    /// How many times more the matches vary than independent games would. `guess` counts as `guess_repeats` repeats.
    fn dispersion(self, guess: f64, guess_repeats: f64) -> f64 {
        (self.pearson + guess * guess_repeats) / (self.repeats + guess_repeats)
    }
}

/// The pairs, in the order of their ends. The order of the scores makes no difference.
pub(super) fn add_up(roles: &[Role], scores: &[MatchScore]) -> Vec<Pair> {
    let mut all_meetings: Vec<Meeting> =
        scores.iter().filter(|score| score.rated_games() > 0).map(Meeting::of).collect();
    all_meetings.sort_unstable();

    let mut pairs = Vec::new();
    let mut scatters = Vec::new();
    for meetings in all_meetings.chunk_by(|a, b| a.ends == b.ends) {
        let ends = meetings[0].ends;
        let wins: f64 = meetings.iter().map(|meeting| f64::from(meeting.wins)).sum();
        let games: f64 = meetings.iter().map(|meeting| f64::from(meeting.games)).sum();
        let share = wins / games;
        let shows_scatter = wins.min(games - wins) >= MIN_EACH_WAY;
        scatters.push(if shows_scatter { Scatter::of(meetings, share) } else { Scatter::default() });
        pairs.push(Pair { ends, share, games, is_current: false, past_weight: 1.0 });
    }
    weigh(roles, &mut pairs);

    let mut by_version = vec![Scatter::default(); roles.len()];
    let mut overall = Scatter::default();
    for (pair, scatter) in pairs.iter().zip(scatters) {
        let current_weight = f64::from(pair.is_current);
        overall.add(scatter, current_weight);
        for end in pair.ends {
            by_version[end].add(scatter, if roles[end].is_active { current_weight } else { pair.past_weight });
        }
    }

    let usual = overall.dispersion(PRIOR_DISPERSION, PRIOR_REPEATS);
    for pair in &mut pairs {
        let [first, second] = pair.ends.map(|end| by_version[end].dispersion(usual, OWN_REPEATS));
        pair.games /= first.max(second).max(1.0);
    }
    pairs
}

/// Makes all the versions of one bot weigh no more than one opponent. Otherwise anyone could lift a friend as far as
/// they liked, by sending version after version that loses to that friend.
fn weigh(roles: &[Role], pairs: &mut [Pair]) {
    // For each version, its opponents and the index of its pair with each.
    let mut opponents = vec![Vec::new(); roles.len()];
    for (index, &Pair { ends: [a, b], .. }) in pairs.iter().enumerate() {
        opponents[a].push((b, index));
        opponents[b].push((a, index));
    }
    for (role, mut met) in roles.iter().zip(opponents) {
        met.sort_unstable_by_key(|&(other, _)| (roles[other].bot, roles[other].is_active, other));
        for of_one_bot in met.chunk_by(|a, b| roles[a.0].bot == roles[b.0].bot) {
            if role.is_active {
                // The last is the bot's active version, or else the newest that was met.
                let (_, index) = of_one_bot[of_one_bot.len() - 1];
                pairs[index].is_current = true;
            } else {
                for &(_, index) in of_one_bot {
                    let weight = &mut pairs[index].past_weight;
                    *weight = weight.min(1.0 / of_one_bot.len() as f64);
                }
            }
        }
    }
}
