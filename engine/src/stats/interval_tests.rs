//! Simulated leagues, with matchups and dependent games, in which the stated margins are held against the true ones.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use referee_game::Rules;

use super::noise::Design;
use super::ratings::{Rating, rate};
use crate::elo;
use crate::record::{Dependence, DependenceCount, MatchScore};
use crate::spec::{BotId, MatchId};
use crate::testing::score;

const LEAGUES: usize = 400;
const STRENGTHS: [f64; 6] = [0.0, -120.0, 40.0, 100.0, 250.0, -60.0];

/// What makes the games of a match depend on each other.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Luck {
    None,
    /// Each match is off by up to 150 Elo, and its games show nothing of that.
    Unseen,
    /// The second bot keeps one fleet for each match, which is then off by up to 400 Elo.
    KeptFleet,
    /// The odds swing by 500 Elo, either way, at a random game.
    Drift,
}

fn league(rng: &mut ChaCha8Rng, bots: usize, rounds: usize, luck: Luck) -> Vec<Rating> {
    let mut scores = Vec::new();
    let mut dependence = std::collections::BTreeMap::new();
    for pair in (0..bots).flat_map(|a| (0..a).map(move |b| [a, b])).flat_map(|pair| vec![pair; rounds]) {
        let [a, b] = pair;
        let matchup = [-100.0, 0.0, 100.0][(a + 2 * b) % 3];
        let keeps_fleet = luck == Luck::KeptFleet && pair.contains(&1);
        let most_luck = match luck {
            Luck::Unseen => 150.0,
            _ if keeps_fleet => 400.0,
            _ => 0.0,
        };
        let lead = STRENGTHS[a] - STRENGTHS[b] + matchup + most_luck * rng.random_range(-1.0..1.0);
        let swing = if luck == Luck::Drift { [-250.0, 250.0][rng.random_range(0..2)] } else { 0.0 };
        let turning_point = rng.random_range(25..75);
        let mut count = DependenceCount::default();
        let mut wins = [0, 0];
        for game in 0..100 {
            let has_won = rng.random_bool(elo::share_won(lead + if game < turning_point { swing } else { -swing }));
            count.add_result(has_won);
            wins[usize::from(!has_won)] += 1;
        }
        let id = MatchId(scores.len() as u64 + 1);
        scores.push(MatchScore { id, ..score(pair, wins) });
        let seen = if keeps_fleet { Some(Dependence { repeats: 1.0, drift: 1.0 }) } else { count.dependence() };
        dependence.extend(seen.map(|seen| (id, seen)));
    }
    let design = Design::new(&Rules::classic(), true, &scores, &dependence);
    rate(bots, &scores, &design).by_bot(Some(BotId(0))).into_iter().flatten().collect()
}

/// The share of intervals that hold the mean over all leagues, and the mean stated margin over the true one.
fn coverage_and_ratio(bots: usize, rounds: usize, luck: Luck) -> [f64; 2] {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let leagues: Vec<Vec<Rating>> = (0..LEAGUES).map(|_| league(&mut rng, bots, rounds, luck)).collect();
    let mut coverage = 0.0;
    let mut ratio = 0.0;
    for bot in 1..bots {
        let mean = |of: &dyn Fn(Rating) -> f64| leagues.iter().map(|all| of(all[bot])).sum::<f64>() / LEAGUES as f64;
        let truth = mean(&|rating| rating.elo);
        coverage += mean(&|rating| f64::from((rating.elo - truth).abs() <= rating.margin));
        ratio += mean(&|rating| rating.margin) / (1.96 * mean(&|rating| (rating.elo - truth).powi(2)).sqrt());
    }
    let figures = [coverage, ratio].map(|sum| sum / (bots - 1) as f64);
    println!("{bots} bots, {rounds} rounds, {luck:?}: covered {:.3}, ratio {:.2}", figures[0], figures[1]);
    figures
}

#[test]
fn stated_margins_fit_the_true_ones_in_a_round_robin() {
    for (bots, rounds, luck) in [
        (2, 1, Luck::None),
        (2, 2, Luck::None),
        (5, 1, Luck::None),
        (5, 3, Luck::None),
        (5, 3, Luck::Unseen),
        (2, 10, Luck::Unseen),
        (2, 10, Luck::KeptFleet),
        (5, 3, Luck::KeptFleet),
        (5, 3, Luck::Drift),
    ] {
        let [coverage, ratio] = coverage_and_ratio(bots, rounds, luck);
        assert!(coverage >= 0.93 && (0.8..=1.4).contains(&ratio), "{bots} bots, {rounds} rounds, {luck:?}");
    }
}

/// With one round, the noise of dependent games cannot be measured, so the margins are wider than they need be.
#[test]
fn one_round_of_dependent_games_is_covered() {
    for (bots, luck) in [(2, Luck::KeptFleet), (6, Luck::KeptFleet), (2, Luck::Drift), (6, Luck::Drift)] {
        assert!(coverage_and_ratio(bots, 1, luck)[0] >= 0.93, "{bots} bots, {luck:?}");
    }
}
