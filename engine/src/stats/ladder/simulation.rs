//! Ladders of bots whose true chances are known, to test the ratings and the matchmaking against.

#![expect(clippy::unwrap_used, reason = "only tests and benchmarks use this")]

use std::cmp::Ordering;
use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use statrs::distribution::{ContinuousCDF, Normal};

use super::ratings::LadderRatings;
use crate::record::MatchScore;
use crate::schedule::Matchmaker;
use crate::spec::{MatchId, PerVersion, Status, Version, VersionId, Versions};
use crate::stats::ratings::{self, ELO_PER_UNIT, Sample, chance};

const STRENGTH_SD: f64 = 300.0;
const MATCHUP_SD: f64 = 100.0;
const GAMES: u32 = 100;
const LONG_MATCH: u32 = 100_000;
const SETTLED_WITHIN: f64 = 50.0;

pub struct World {
    rng: ChaCha8Rng,
    strengths: PerVersion<f64>,
    /// Each version's true lead over each earlier one, in Elo.
    leads: PerVersion<PerVersion<f64>>,
    /// Each match's odds are off by this many Elo, as a standard deviation.
    pub luck: f64,
    pub versions: Versions,
    pub scores: Vec<MatchScore>,
}

impl World {
    pub fn new(seed: u64, bots: usize) -> World {
        let mut world = World {
            rng: ChaCha8Rng::seed_from_u64(seed),
            strengths: PerVersion::new(),
            leads: PerVersion::new(),
            luck: 0.0,
            versions: Versions::default(),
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
    pub fn add(&mut self, bot: &str, strength: f64) -> VersionId {
        let id = self.strengths.next_key();
        let mut leads = PerVersion::new();
        for other in (0..id.0).map(VersionId) {
            leads.push(strength - self.strengths[other] + self.normal(MATCHUP_SD));
        }
        self.leads.push(leads);
        self.strengths.push(strength);

        let mut number = 1;
        for earlier in self.versions.all.iter_mut().filter(|version| version.bot.raw() == bot) {
            earlier.status = Status::Replaced;
            number += 1;
        }
        self.versions.all.push(Version {
            id,
            bot: bot.into(),
            number,
            status: Status::Active,
            has_passed: true,
            played_before: None,
            added: String::new(),
            note: "".into(),
            reason: None,
        });
        id
    }

    /// Adds a version with the strength and the matchups of another.
    pub fn add_copy(&mut self, bot: &str, original: VersionId) -> VersionId {
        let copy = self.add(bot, self.strengths[original]);
        self.leads[copy] = (0..copy.0).map(|other| self.lead(original, VersionId(other))).collect();
        copy
    }

    fn lead(&self, a: VersionId, b: VersionId) -> f64 {
        match a.cmp(&b) {
            Ordering::Greater => self.leads[a][b],
            Ordering::Equal => 0.0,
            Ordering::Less => -self.leads[b][a],
        }
    }

    pub fn active(&self) -> Vec<VersionId> {
        self.versions.active().map(|version| version.id).collect()
    }

    /// The active versions' Elo in an endless round-robin, in the order of `active`, with a mean of 0.
    pub fn truth(&self) -> Vec<f64> {
        let active = self.active();
        // Luck evens the odds a little. This is the usual approximation of a logistic curve by a normal one.
        let evening = (1.0 + 0.346 * (self.luck / ELO_PER_UNIT).powi(2)).sqrt();
        let mut samples = Vec::new();
        for (a, &version) in active.iter().enumerate() {
            for (b, &other) in active[..a].iter().enumerate() {
                let share = chance(self.lead(version, other) / ELO_PER_UNIT / evening);
                samples.push(Sample { bots: [a, b], wins: 1e6 * share, games: 1e6 });
            }
        }
        let (ratings, _) = ratings::fit(active.len(), &samples);
        ratings.iter().map(|rating| (rating - ratings.mean().unwrap()) * ELO_PER_UNIT).collect()
    }

    /// The Elo from the anchor at which a replaced version would score as it truly does against the other active bots.
    #[cfg(test)]
    pub(super) fn truth_of_old(&self, version: VersionId) -> f64 {
        let truth = self.truth();
        let mut score = 0.0;
        let mut opponents = Vec::new();
        for (other, elo) in self.versions.active().zip(&truth) {
            if other.bot != self.versions.all[version].bot {
                score += chance(self.lead(version, other.id) / ELO_PER_UNIT);
                opponents.push(elo / ELO_PER_UNIT);
            }
        }
        super::field::rating_that_scores(score, &opponents) * ELO_PER_UNIT - truth[0]
    }

    pub fn play(&mut self, versions: [VersionId; 2]) {
        let chance = chance((self.lead(versions[0], versions[1]) + self.normal(self.luck)) / ELO_PER_UNIT);
        let wins = (0..GAMES).filter(|_| self.rng.random_bool(chance)).count() as u32;
        self.add_score(versions, wins, GAMES);
    }

    fn add_score(&mut self, versions: [VersionId; 2], wins: u32, games: u32) {
        let bots = versions.map(VersionId::as_bot);
        let wins = [wins, games - wins];
        self.scores.push(MatchScore { id: MatchId(1), round: 1, bots, wins, games, is_finished: true });
    }

    /// Plays this many matches of one version, each against any other active one.
    pub fn play_at_random(&mut self, version: VersionId, matches: usize) {
        let mut others = self.active();
        others.retain(|&other| other != version);
        for _ in 0..matches {
            let opponent = others[self.rng.random_range(0..others.len())];
            self.play([version, opponent]);
        }
    }

    /// Makes the strengths of the versions so far known, by a round-robin of very long matches.
    pub fn play_long_round_robin(&mut self) {
        let games = f64::from(LONG_MATCH);
        for version in (0..self.strengths.len()).map(VersionId) {
            for other in (0..version.0).map(VersionId) {
                let share = chance(self.lead(version, other) / ELO_PER_UNIT);
                for _ in 0..2 {
                    let wins = games * share + self.normal((games * share * (1.0 - share)).sqrt());
                    self.add_score([version, other], wins.round().clamp(0.0, games) as u32, LONG_MATCH);
                }
            }
        }
    }

    /// The first version is the anchor.
    pub fn ratings(&self) -> LadderRatings {
        self.ratings_from(Some(VersionId(0)))
    }

    pub fn ratings_from(&self, anchor: Option<VersionId>) -> LadderRatings {
        LadderRatings::new(&self.versions, SETTLED_WITHIN, &self.scores, anchor)
    }

    /// Plays as a ladder does until all are settled. The ratings are fitted again after each `batch` of matches.
    pub fn settle_all(&mut self, batch: usize) {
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
        let newcomer = self.strengths.last_key().unwrap();
        let truth = *self.truth().last().unwrap();
        let mut matchmaker = Matchmaker::default();
        let mut errors = Vec::new();
        for _ in 0..=matches {
            let ratings = self.ratings_from(None);
            let as_in_a_tournament =
                ratings::rate(self.strengths.len(), &self.scores, &Default::default()).by_bot(None);
            if let Some(elo) = ratings.elo(newcomer)
                && let Some(plain) = as_in_a_tournament[newcomer.as_bot()]
            {
                errors.push([elo - truth, plain.elo - truth]);
            }

            let mut contenders = ratings.contenders();
            for contender in &mut contenders {
                contender.is_settled = contender.version != newcomer;
            }
            matchmaker.set_contenders(contenders);
            let chosen = matchmaker.next(false).unwrap();
            matchmaker.finish(chosen, Duration::ZERO);
            if is_paired_at_random {
                self.play_at_random(newcomer, 1);
            } else {
                self.play(chosen);
            }
        }
        errors
    }

    /// How many of the active versions' intervals hold the truth, and how many there are, without the anchor's.
    pub fn coverage(&self) -> [usize; 2] {
        let ratings = self.ratings();
        let truth = self.truth();
        let active = self.active();
        let covers = |&index: &usize| {
            let rating = ratings.rating(active[index]).unwrap();
            (rating.elo - (truth[index] - truth[0])).abs() <= rating.margin
        };
        [(1..active.len()).filter(covers).count(), active.len() - 1]
    }
}
