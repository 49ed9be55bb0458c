//! Known values of the sequential test, and its error rates in simulation.

use std::sync::LazyLock;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use rand_distr::{Binomial, Normal};

use super::*;
use crate::record::MatchScore;
use crate::testing::{self, score};

static CLASSIC: LazyLock<Conditions> = LazyLock::new(|| testing::run(&referee_game::Rules::classic()).conditions);

const UNMIRRORED: SequentialTest = SequentialTest { mirrored: false, ..SequentialTest::USUAL };

fn evidence(test: SequentialTest, question: Question, opponents: usize, games: u32) -> Evidence {
    Evidence::new(test, question, opponents, &Conditions { games, ..CLASSIC.clone() })
}

fn head_to_head(test: SequentialTest, matches: impl IntoIterator<Item = MatchTotals>) -> Evidence {
    let mut evidence = evidence(test, Question::HeadToHead, 0, 100);
    for totals in matches {
        evidence.add(totals);
    }
    evidence
}

fn totals(id: u64, bots: [usize; 2], wins: [u32; 2]) -> MatchTotals {
    MatchTotals { score: MatchScore { id: MatchId(id), ..score(bots, wins) }, tallies: Default::default() }
}

fn won(id: u64, wins: u32) -> MatchTotals {
    if id % 2 == 1 { totals(id, [0, 1], [wins, 100 - wins]) } else { totals(id, [1, 0], [100 - wins, wins]) }
}

#[test]
fn steady_scores_give_the_known_ratios() {
    for (matches, wins, llr) in [(10, 55, 2.464), (10, 50, -0.414), (1, 60, 0.534)] {
        let scores: Vec<_> = (1..=matches).map(|id| won(id, wins)).collect();
        let evidence = head_to_head(UNMIRRORED, scores);
        assert!((evidence.llr() / llr - 1.0).abs() < 0.002, "{}", evidence.llr());
    }
}

#[test]
fn the_verdict_waits_for_the_tenth_match_in_order_and_then_stands() {
    for test in [UNMIRRORED, SequentialTest::USUAL] {
        let scores: Vec<_> = (2..=10).map(|id| won(id, 100)).collect();
        let mut evidence = head_to_head(test, scores);
        for id in 11..=30 {
            evidence.add(won(id, 0));
        }
        assert_eq!((evidence.matches, evidence.verdict()), (0, Verdict::Undecided));
        evidence.add(won(1, 100));
        assert_eq!((evidence.matches, evidence.verdict()), (10, Verdict::Stronger));
    }
}

/// How many of these games something happens in, if it has this chance in each.
fn how_many(rng: &mut ChaCha8Rng, games: u32, chance: f64) -> u32 {
    rng.sample(Binomial::new(games.into(), chance.clamp(0.0, 1.0)).unwrap()) as u32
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
    let differing = if rng.random_bool(matches) { how_many(rng, 100, games) } else { 0 };
    let alike = 100 - differing;
    let alike_wins = if is_mirrored { [alike, 0] } else { [(); 2].map(|()| how_many(rng, alike, 0.5)) };
    [0, 1].map(|index| alike_wins[index] + how_many(rng, differing, chances[index]))
}

/// The share of tests that pass within the usual cap, and their mean length in games.
fn simulate(test: SequentialTest, difference: Difference, elo: f64, tests: u32) -> [f64; 2] {
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    let mut passes = 0.0;
    let mut games = 0.0;
    for _ in 0..tests {
        let mut evidence = head_to_head(test, []);
        while evidence.verdict() == Verdict::Undecided && evidence.matches < 1000 {
            let pair = (evidence.matches + 1..).zip(play_pair(&mut rng, difference, elo, test.mirrored));
            for (id, wins) in pair {
                evidence.add(won(id, wins));
            }
        }
        passes += f64::from(evidence.verdict() == Verdict::Stronger);
        games += evidence.matches as f64 * 100.0;
    }
    [passes / f64::from(tests), games / f64::from(tests)]
}

/// `SIMULATED_TESTS` sets the number for each row. The limits are 6% and 93%, and wider for few tests.
struct Precision {
    tests: u32,
    margin: f64,
    most_false_passes: f64,
    least_power: f64,
}

impl Precision {
    fn new() -> Precision {
        let tests = std::env::var("SIMULATED_TESTS").map_or(200, |tests| tests.parse().unwrap());
        let margin = 2.5 * (0.05 * 0.95 / f64::from(tests)).sqrt();
        let most_false_passes = f64::max(0.06, 0.05 + margin);
        Precision { tests, margin, most_false_passes, least_power: f64::min(0.93, 0.94 - margin) }
    }

    /// Runs tests in which `play` adds the next pair of matches, given whether the new bot is truly better.
    fn check(&self, name: &str, new: &Evidence, play: impl Fn(&mut ChaCha8Rng, u64, bool) -> [MatchTotals; 2]) {
        let [false_passes, power] = [false, true].map(|is_better| {
            let mut rng = ChaCha8Rng::seed_from_u64(1);
            let mut passes = 0;
            let mut matches = 0;
            for _ in 0..self.tests {
                let mut evidence = new.clone();
                for pair in 0..u64::from(new.matches_within(new.question.usual_max_games()).unwrap()) / 2 {
                    for totals in play(&mut rng, pair, is_better) {
                        evidence.add(totals);
                    }
                    if evidence.is_final() {
                        break;
                    }
                }
                passes += u32::from(evidence.verdict() == Verdict::Stronger);
                matches += evidence.matches;
            }
            let passed = f64::from(passes) / f64::from(self.tests);
            let games = matches as f64 * new.games_per_match / f64::from(self.tests);
            println!("{name}, better {is_better}: {passed} passed in {games:.0}");
            passed
        });
        assert!(false_passes <= self.most_false_passes && power >= self.least_power, "{name}");
    }
}

#[test]
fn error_rates_hold_and_mirroring_saves_games_for_like_bots() {
    let Precision { tests, margin, most_false_passes, least_power } = Precision::new();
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

#[test]
fn error_rates_hold_against_a_pool() {
    // The old bot's lead over each opponent, and a matchup of the new bot that comes to nothing over the pool.
    const POOL: [[f64; 2]; 3] = [[100.0, 15.0], [-100.0, -15.0], [250.0, 0.0]];
    let new = evidence(SequentialTest::USUAL, Question::Pool, POOL.len(), 100);
    for (name, differing, luck) in [
        ("a pool, one game in 8", 0.125, 0.0),
        ("a pool, every game", 1.0, 0.0),
        ("a pool, dependent games", 1.0, 0.05),
    ] {
        Precision::new().check(name, &new, |rng, pair, is_better| {
            let opponent = pair as usize % POOL.len();
            let [lead, matchup] = POOL[opponent];
            let old = elo::share_won(lead);
            let gain = elo::share_won(lead + matchup + if is_better { 10.0 } else { 0.0 }) - old;
            let chances = [old + gain / differing, old].map(|chance| chance + luck * rng.random_range(-1.0..1.0));
            let unlike_games = how_many(rng, 100, differing);
            let alike_wins = how_many(rng, 100 - unlike_games, old);
            let wins = chances.map(|chance| alike_wins + how_many(rng, unlike_games, chance));
            [0, 1].map(|bot| totals(2 * pair + bot as u64 + 1, [bot, 2 + opponent], [wins[bot], 100 - wins[bot]]))
        });
    }
}

#[test]
fn error_rates_hold_for_shots() {
    const GAMES: u32 = 20;
    let new = evidence(SequentialTest::USUAL, Question::Shots { shots0: 0.0, shots1: 0.5 }, 1, GAMES);
    for (name, differing, luck) in [
        ("shots, one game in 30", 0.033, 0.0),
        ("shots, one game in 15", 0.067, 0.0),
        ("shots, one game in 4", 0.27, 0.0),
        ("shots, every game", 1.0, 0.0),
        ("shots, dependent games", 1.0, 3.0),
    ] {
        Precision::new().check(name, &new, |rng, pair, is_better| {
            let saving = if is_better { 0.5 / differing } else { 0.0 } + luck * rng.random_range(-1.0..1.0);
            let unlike_games = f64::from(how_many(rng, GAMES, differing));
            // A game has a standard deviation of 8.7 shots.
            let saved = rng.sample(Normal::new(unlike_games * saving, 8.7 * (2.0 * unlike_games).sqrt()).unwrap());
            let old = 60.0 * f64::from(GAMES);
            let shots = [old - saved, old];
            [0, 1].map(|bot| {
                let mut played = totals(2 * pair + bot as u64 + 1, [bot, 2], [GAMES, 0]);
                played.tallies[0].sinkings = GAMES.into();
                played.tallies[0].sinking_shots = f64::round(shots[bot]) as u64;
                played
            })
        });
    }
}
