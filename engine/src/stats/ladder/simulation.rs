//! Ladders of bots whose true chances are known, to test the ratings and the matchmaking against.

#![expect(clippy::unwrap_used, reason = "only tests and benchmarks use this")]

use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, Normal};

use super::placing::LadderRatings;
use crate::record::MatchScore;
use crate::schedule::{Contender, Matchmaker};
use crate::spec::{LadderView, Status, Version};
use crate::stats::ratings::{self, ELO_PER_UNIT, Sample, chance};

const STRENGTH_SD: f64 = 300.0;
const MATCHUP_SD: f64 = 100.0;
const GAMES: u32 = 100;

pub struct World {
    rng: ChaCha8Rng,
    strengths: Vec<f64>,
    /// Each version's true lead over each earlier one, in Elo.
    leads: Vec<Vec<f64>>,
    /// Each match's odds are off by this many Elo, as a standard deviation.
    pub luck: f64,
    pub ladder: LadderView,
    pub scores: Vec<MatchScore>,
}

impl World {
    pub fn new(seed: u64, bots: usize) -> World {
        let ladder = LadderView { versions: Vec::new(), placed_within: 50.0, shows_all: false };
        let mut world = World {
            rng: ChaCha8Rng::seed_from_u64(seed),
            strengths: Vec::new(),
            leads: Vec::new(),
            luck: 0.0,
            ladder,
            scores: Vec::new(),
        };
        for bot in 0..bots {
            // The first is the anchor, which is a middling bot.
            let strength = if bot == 0 { 0.0 } else { world.typical_strength() };
            world.add(&bot.to_string(), strength);
        }
        world
    }

    pub fn typical_strength(&mut self) -> f64 {
        self.normal(STRENGTH_SD)
    }

    pub fn best_strength(&self) -> f64 {
        self.strengths.iter().copied().fold(f64::MIN, f64::max)
    }

    fn normal(&mut self, deviation: f64) -> f64 {
        deviation * Normal::standard().inverse_cdf(self.rng.random_range(1e-9..1.0))
    }

    /// Adds a version, which replaces its bot's earlier one.
    pub fn add(&mut self, bot: &str, strength: f64) -> usize {
        let leads =
            (0..self.strengths.len()).map(|other| strength - self.strengths[other] + self.normal(MATCHUP_SD)).collect();
        self.leads.push(leads);
        self.strengths.push(strength);
        let earlier = self.ladder.versions.iter_mut().filter(|version| version.bot.raw() == bot);
        let number = earlier.map(|version| version.status = Status::Replaced).count() as u32 + 1;
        let version = Version {
            bot: bot.into(),
            number,
            status: Status::Active,
            added: String::new(),
            note: "".into(),
            reason: None,
        };
        self.ladder.versions.push(version);
        self.strengths.len() - 1
    }

    /// Adds a version with the strength and the matchups of another.
    pub fn add_copy(&mut self, bot: &str, original: usize) -> usize {
        let copy = self.add(bot, self.strengths[original]);
        self.leads[copy] = (0..copy).map(|other| self.lead(original, other)).collect();
        copy
    }

    fn lead(&self, a: usize, b: usize) -> f64 {
        if a > b { self.leads[a][b] } else { self.leads[b].get(a).map_or(0.0, |lead| -lead) }
    }

    pub fn active(&self) -> Vec<usize> {
        (0..self.strengths.len()).filter(|&version| self.ladder.versions[version].is_active()).collect()
    }

    /// The active versions' Elo in an endless round-robin, in the order of `active`, with a mean of 0.
    pub fn truth(&self) -> Vec<f64> {
        let active = self.active();
        let pairs = (0..active.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
        let share = |[a, b]: [usize; 2]| chance(self.lead(active[a], active[b]) / ELO_PER_UNIT);
        // Luck evens the odds a little. This is the usual approximation of a logistic curve by a normal one.
        let evened = |share: f64| {
            chance((share / (1.0 - share)).ln() / (1.0 + 0.346 * (self.luck / ELO_PER_UNIT).powi(2)).sqrt())
        };
        let samples = pairs.map(|bots| Sample { bots, wins: 1e6 * evened(share(bots)), games: 1e6 });
        let (ratings, _) = ratings::fit(active.len(), &Vec::from_iter(samples));
        ratings.iter().map(|rating| (rating - ratings.mean().unwrap()) * ELO_PER_UNIT).collect()
    }

    pub fn play(&mut self, bots: [usize; 2]) {
        let chance = chance((self.lead(bots[0], bots[1]) + self.normal(self.luck)) / ELO_PER_UNIT);
        let wins = (0..GAMES).filter(|_| self.rng.random_bool(chance)).count() as u32;
        self.scores.push(MatchScore {
            id: 1,
            round: 1,
            bots,
            wins: [wins, GAMES - wins],
            games: GAMES,
            is_finished: true,
        });
    }

    /// Plays this many matches of one version, each against any other active one.
    pub fn play_at_random(&mut self, version: usize, matches: usize) {
        let others = Vec::from_iter(self.active().into_iter().filter(|&other| other != version));
        for _ in 0..matches {
            let opponent = others[self.rng.random_range(0..others.len())];
            self.play([version, opponent]);
        }
    }

    /// Makes the strengths of the versions so far known, by a round-robin of very long matches.
    pub fn settle(&mut self) {
        for (a, b) in (0..self.strengths.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let share = chance(self.lead(a, b) / ELO_PER_UNIT);
            for _ in 0..2 {
                let wins =
                    (1e5 * share + self.normal((1e5 * share * (1.0 - share)).sqrt())).round().clamp(0.0, 1e5) as u32;
                self.scores.push(MatchScore {
                    id: 1,
                    round: 1,
                    bots: [a, b],
                    wins: [wins, 100_000 - wins],
                    games: 100_000,
                    is_finished: true,
                });
            }
        }
    }

    pub fn ratings(&self) -> LadderRatings {
        LadderRatings::new(&self.ladder, &self.scores, Some(0))
    }

    /// Plays as a ladder does until all are placed. The ratings are fitted again after each `batch` of matches.
    pub fn place_all(&mut self, batch: usize) {
        let mut matchmaker = Matchmaker::new(&self.scores);
        loop {
            matchmaker.set_contenders(self.ratings().contenders());
            for _ in 0..batch {
                let Some(versions) = matchmaker.next(false) else { return };
                self.play(versions);
                matchmaker.finish(versions, Duration::from_secs(1));
            }
        }
    }

    /// The error of the newest version's rating after each of its matches, from the mean of the field: as a ladder
    /// rates it, and as a tournament would.
    pub fn errors_of_newcomer(&mut self, matches: usize, is_paired_at_random: bool) -> Vec<[f64; 2]> {
        let (newcomer, truth) = (self.strengths.len() - 1, *self.truth().last().unwrap());
        let (mut matchmaker, mut errors) = (Matchmaker::default(), Vec::new());
        for _ in 0..=matches {
            let ratings = LadderRatings::new(&self.ladder, &self.scores, None);
            let plain = || Some(ratings::rate(newcomer + 1, &self.scores).by_bot(None)[newcomer]?.elo);
            errors.extend(ratings.elo(newcomer).zip(plain()).map(|(ours, plain)| [ours - truth, plain - truth]));
            let contenders = ratings.contenders().into_iter();
            matchmaker
                .set_contenders(contenders.map(|it| Contender { is_placed: it.version != newcomer, ..it }).collect());
            let chosen = matchmaker.next(false).unwrap();
            matchmaker.finish(chosen, Duration::ZERO);
            if is_paired_at_random { self.play_at_random(newcomer, 1) } else { self.play(chosen) }
        }
        errors
    }

    /// How many of the active versions' intervals hold the truth, and how many there are, without the anchor's.
    pub fn coverage(&self) -> [usize; 2] {
        let (ratings, truth, active) = (self.ratings(), self.truth(), self.active());
        let covers = |place: &usize| {
            let rating = ratings.rating(active[*place]).unwrap();
            (rating.elo - (truth[*place] - truth[0])).abs() <= rating.margin
        };
        [(1..active.len()).filter(covers).count(), active.len() - 1]
    }
}
