//! Choosing a ladder's matches, storing them, and fitting the ratings again.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::check_job::CheckRules;
use super::match_job::{LadderMatch, Timing};
use super::troubles::Troubles;
use crate::error::{Error, Result};
use crate::ladder::folder::Ladder;
use crate::ladder::hosts::Hosts;
use crate::ladder::reading::versions_of;
use crate::play::{LadderProgress, MatchJob, Seeds};
use crate::prepare::{PreparedBot, remove_folder};
use crate::record::Fixture;
use crate::schedule::Matchmaker;
use crate::spec::{Conditions, VersionId, Versions};
use crate::stats::LadderRatings;
use crate::store::ladder::{Entries, LogLength, MatchLog, PlayedMatch, StoredVersion};
use crate::text::Untrusted;

/// After a fit, the next waits this many times as long as it took, so that fitting takes little from the games.
const FIT_PAUSE: u32 = 40;

/// Only one referee at a time has this for a ladder.
pub(super) struct Matches<'a> {
    ladder: &'a Ladder,
    conditions: &'a Conditions,
    seed: Untrusted,
    log: MatchLog<'a>,
    matchmaker: Matchmaker,
    next_round: u32,
    versions: Versions,
    /// The active versions that can play.
    bots: HashMap<VersionId, Arc<PreparedBot>>,
    /// When the ratings may be fitted again, and whether there are new matches to fit.
    next_fit: Instant,
    has_new_matches: bool,
    pub(super) progress: LadderProgress,
    /// The versions whose ratings were not settled at some point.
    pub(super) newcomers: BTreeSet<VersionId>,
    _lock: File,
}

impl<'a> Matches<'a> {
    pub(super) fn open(
        ladder: &'a Ladder,
        conditions: &'a Conditions,
        since: LogLength,
        lock: File,
    ) -> Result<Matches<'a>> {
        let log = MatchLog::open(&ladder.store, conditions, since, ladder.file.keep_mb * 1_000_000)?;
        // A run that was killed has left its copies behind.
        let _ = remove_folder(&ladder.work("run"));
        Ok(Matches {
            ladder,
            conditions,
            seed: ladder.store.seed()?,
            matchmaker: Matchmaker::new(&log.scores),
            next_round: log.last_round.wrapping_add(1),
            log,
            versions: Versions::default(),
            bots: HashMap::new(),
            next_fit: Instant::now(),
            has_new_matches: false,
            progress: LadderProgress::default(),
            newcomers: BTreeSet::new(),
            _lock: lock,
        })
    }

    /// Takes in the versions that can play now, and drops those that cannot.
    pub(super) fn update(&mut self, entries: &Entries, hosts: &mut Hosts, troubles: &mut Troubles) -> Result<()> {
        let before: BTreeSet<VersionId> = self.bots.keys().copied().collect();
        self.versions = versions_of(&entries.versions);
        self.bots.retain(|&id, _| entries.versions[id].version.is_active() && !troubles.is_waiting(id));
        for stored in entries.versions.iter().filter(|stored| stored.version.is_active()) {
            let id = stored.version.id;
            if self.ladder.lacks_build(stored, hosts.workers) {
                self.bots.remove(&id);
            } else if !self.bots.contains_key(&id) && !troubles.is_waiting(id) {
                match self.prepare(stored, hosts) {
                    Ok(bot) => self.take_in(id, bot)?,
                    Err(error) => troubles.add(&stored.version, error),
                }
            }
        }
        if before != self.bots.keys().copied().collect() {
            self.fit();
        }
        Ok(())
    }

    fn prepare(&self, stored: &StoredVersion, hosts: &mut Hosts) -> Result<PreparedBot> {
        let prepared = self.ladder.prepare(stored, &hosts.of(stored)?, &self.conditions.limits, "run");
        prepared.map_err(|why| Error::Failed(why.explanation().to_string()))
    }

    fn take_in(&mut self, id: VersionId, bot: PreparedBot) -> Result<()> {
        let time = Duration::from_micros(self.log.tally(id)?.move_micros);
        let own_matches = self.log.scores.iter().filter(|score| score.bots.contains(&id.as_bot()));
        self.matchmaker.add_time(id, time, own_matches.map(|score| u64::from(score.games)).sum());
        self.bots.insert(id, Arc::new(bot));
        Ok(())
    }

    pub(super) fn can_play(&self, version: VersionId) -> bool {
        self.bots.contains_key(&version)
    }

    /// With `is_last`, no match is under way, so the fit decides whether there is more to play.
    pub(super) fn fit_if_due(&mut self, is_last: bool) {
        if self.has_new_matches && (is_last || Instant::now() >= self.next_fit) {
            self.fit();
        }
    }

    fn fit(&mut self) {
        let began = Instant::now();
        let file = &self.ladder.file;
        let anchor = file.anchor.as_ref().and_then(|name| self.versions.find(name));
        let ratings = LadderRatings::new(&self.versions, file.settled_within.into(), &self.log.scores, anchor);
        let mut contenders = ratings.contenders();
        contenders.retain(|contender| self.can_play(contender.version));
        let unsettled: Vec<VersionId> =
            contenders.iter().filter(|contender| !contender.is_settled).map(|contender| contender.version).collect();
        self.progress =
            LadderProgress { settled: contenders.len() - unsettled.len(), active: contenders.len(), games: 0 };
        self.newcomers.extend(unsettled);
        self.matchmaker.set_contenders(contenders);
        self.next_fit = Instant::now() + began.elapsed() * FIT_PAUSE;
        self.has_new_matches = false;
    }

    /// The next match, with none of the `busy` versions in it. Call [`Matches::finish`] when it has ended.
    pub(super) fn next(&mut self, is_endless: bool, busy: &[VersionId], rules: &CheckRules) -> Option<LadderMatch> {
        let versions = self.matchmaker.next_without(busy, is_endless)?;
        let bots = [self.bots.get(&versions[0])?.clone(), self.bots.get(&versions[1])?.clone()];
        // No other stored match has this round, so none has the same seeds.
        let round = self.next_round;
        self.next_round = round.wrapping_add(1);
        let fixture = Fixture { round, ..Fixture::single(versions.map(VersionId::as_bot), self.conditions.games) };
        let job = MatchJob::new(fixture, self.conditions.clone(), &Seeds::of_ladder_match(&self.seed, round));
        Some(LadderMatch { versions, job, bots, rules: rules.clone() })
    }

    pub(super) fn finish(&mut self, versions: [VersionId; 2], worked: Duration) {
        self.matchmaker.finish(versions, worked);
    }

    /// Returns false if a rejudge has made the match worthless.
    pub(super) fn store(&mut self, played: PlayedMatch, timing: Timing) -> Result<bool> {
        for (bot, time) in played.score.bots.into_iter().zip(timing) {
            self.matchmaker.add_time(bot.as_version(), time, self.conditions.games.into());
        }
        self.has_new_matches = true;
        self.log.add(played)
    }
}
