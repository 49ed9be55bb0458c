//! Known values of the sequential test, and its error rates in simulation.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::testing::score;

const UNMIRRORED: SequentialTest = SequentialTest { mirrored: false, ..SequentialTest::USUAL };

fn won(id: u64, wins: u32) -> MatchScore {
    let score = if id % 2 == 1 { score([0, 1], [wins, 100 - wins]) } else { score([1, 0], [100 - wins, wins]) };
    MatchScore { id: MatchId(id), ..score }
}

#[test]
fn steady_scores_give_the_known_ratios() {
    for (matches, wins, llr) in [(10, 55, 2.464), (10, 50, -0.414), (1, 60, 0.534)] {
        let scores: Vec<_> = (1..=matches).map(|id| won(id, wins)).collect();
        let evidence = Evidence::new(UNMIRRORED, 100, &scores);
        assert!((evidence.llr() / llr - 1.0).abs() < 0.002, "{}", evidence.llr());
    }
}

#[test]
fn the_verdict_waits_for_the_tenth_match_in_order_and_then_stands() {
    for test in [UNMIRRORED, SequentialTest::USUAL] {
        let scores: Vec<_> = (2..=10).map(|id| won(id, 100)).collect();
        let mut evidence = Evidence::new(test, 100, &scores);
        for id in 11..=30 {
            evidence.add(&won(id, 0));
        }
        assert_eq!((evidence.matches, evidence.verdict()), (0, Verdict::Undecided));
        evidence.add(&won(1, 100));
        assert_eq!((evidence.matches, evidence.verdict()), (10, Verdict::Stronger));
    }
}

/// How two simulated bots differ.
#[derive(Clone, Copy, Debug)]
struct Difference {
    /// The share of pairs of matches in which they play differently at all.
    matches: f64,
    /// In such a pair, the share of games in which they do. Any other game is won once by each.
    games: f64,
    /// Each match's chance of a win is off by up to this, as when a bot keeps one fleet for a whole match.
    luck: f64,
}

/// The first bot's wins in two matches, when it leads by `elo` on average.
fn play_pair(rng: &mut ChaCha8Rng, difference: Difference, elo: f64, is_mirrored: bool) -> [u32; 2] {
    let Difference { matches, games, luck } = difference;
    let lead = (elo::share_won(elo) - 0.5) / (matches * games).max(1e-9);
    let chances = [(); 2].map(|()| 0.5 + lead + luck * rng.random_range(-1.0..1.0));
    let differing_games = if rng.random_bool(matches) { games } else { 0.0 };
    let mut wins = [0, 0];
    for _ in 0..100 {
        let won = if rng.random_bool(differing_games) {
            chances.map(|chance| rng.random::<f64>() < chance)
        } else if is_mirrored {
            [true, false]
        } else {
            rng.random()
        };
        wins = [0, 1].map(|index| wins[index] + u32::from(won[index]));
    }
    wins
}

/// The share of tests that pass within the usual cap, and their mean length in games.
fn simulate(test: SequentialTest, difference: Difference, elo: f64, tests: u32) -> [f64; 2] {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut passes = 0.0;
    let mut games = 0.0;
    for _ in 0..tests {
        let mut evidence = Evidence::new(test, 100, []);
        while evidence.verdict() == Verdict::Undecided && evidence.matches < 1000 {
            let pair = (evidence.matches + 1..).zip(play_pair(&mut rng, difference, elo, test.mirrored));
            for (id, wins) in pair {
                evidence.add(&won(id, wins));
            }
        }
        passes += f64::from(evidence.verdict() == Verdict::Stronger);
        games += evidence.matches as f64 * 100.0;
    }
    [passes / f64::from(tests), games / f64::from(tests)]
}

/// `SIMULATED_TESTS` sets the number for each row. The limits are 6% and 93%, and wider for few tests.
#[test]
fn error_rates_hold_and_mirroring_saves_games_for_like_bots() {
    let tests = std::env::var("SIMULATED_TESTS").map_or(200, |tests| tests.parse().unwrap());
    let margin = 2.5 * (0.05 * 0.95 / f64::from(tests)).sqrt();
    let most_false_passes = f64::max(0.06, 0.05 + margin);
    let least_power = f64::min(0.93, 0.94 - margin);
    for (name, matches, games, luck, most_games) in [
        ("unlike bots", 1.0, 1.0, 0.0, 1.2),
        ("dependent games", 1.0, 1.0, 0.15, 1.2),
        ("a large step", 1.0, 0.27, 0.0, 0.45),
        ("a small step", 1.0, 0.067, 0.0, 0.33),
        ("one game in 30", 1.0, 0.033, 0.0, 0.33),
        ("one pair in 3", 1.0 / 3.0, 0.1, 0.0, 0.45),
    ] {
        for elo in [0.0, 10.0] {
            let difference = Difference { matches, games, luck };
            let [passed, length] = simulate(SequentialTest::USUAL, difference, elo, tests);
            let [plain_passed, plain_length] = simulate(UNMIRRORED, difference, elo, tests);
            println!(
                "{name}, {elo} Elo: {passed} passed in {length:.0}; unmirrored {plain_passed} in {plain_length:.0}"
            );
            let holds = |passed: f64| if elo == 0.0 { passed <= most_false_passes } else { passed >= least_power };
            assert!(holds(passed) && holds(plain_passed), "{name}");
            assert!(length <= most_games * plain_length * (1.0 + 4.0 * margin), "{name}");
        }
    }
    let identical = Difference { matches: 0.0, games: 0.0, luck: 0.0 };
    assert_eq!(simulate(SequentialTest::USUAL, identical, 0.0, 3), [0.0, 1600.0]);
}
