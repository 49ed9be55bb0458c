//! Playing a ladder. Workers ask the matchmaker, and this thread stores their matches and fits the ratings again.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::folder::Ladder;
use super::match_job::{LadderMatch, Timing};
use super::reading::versions_of;
use super::refusal::{LadderResult, Refusal};
use crate::error::{Error, Result};
use crate::play::{LadderProgress, MatchJob, Observer, Seeds};
use crate::pool::{GO_ON, JobSource, Update, Workers};
use crate::prepare::{Host, PreparedBot};
use crate::record::Fixture;
use crate::schedule::Matchmaker;
use crate::spec::{Conditions, VersionId, Versions};
use crate::stats::LadderRatings;
use crate::store::ladder::{MatchLog, StoredVersion};
use crate::system::{Cancel, lock};
use crate::text::Untrusted;

/// After a fit, the next waits this many times as long as it took, so that fitting takes little from the games.
const FIT_PAUSE: u32 = 40;

/// When a run stops.
#[derive(Clone, Copy)]
pub enum Goal {
    AllSettled,
    /// This is rounded up to whole matches.
    Games(u64),
    /// Matches that have begun by then are finished.
    Time(Duration),
}

#[derive(Default)]
pub struct RunOutcome {
    pub games: u64,
    /// The versions whose ratings were not settled at some point in the run.
    pub newcomers: BTreeSet<VersionId>,
    /// The active versions that this machine could not start.
    pub left_out: BTreeSet<VersionId>,
}

/// What the workers' requests for matches are answered from.
struct Shared {
    matchmaker: Matchmaker,
    bots: HashMap<VersionId, Arc<PreparedBot>>,
    next_round: u32,
    matches_begun: u64,
}

struct Runner<'a> {
    ladder: &'a Ladder,
    conditions: &'a Conditions,
    host: Host,
    shared: &'a Mutex<Shared>,
    log: MatchLog<'a>,
    versions: Versions,
    /// The store's count of changes when the versions were last read.
    changes: Option<i64>,
    /// When the ratings may be fitted again, and whether there are new matches to fit.
    next_fit: Instant,
    has_new_matches: bool,
    progress: LadderProgress,
    outcome: RunOutcome,
}

impl Ladder {
    /// Every match that ends is kept, whatever stops the run.
    pub fn run(&self, goal: Goal, workers: Workers, observer: &mut dyn Observer) -> LadderResult<RunOutcome> {
        let conditions = self.begin_change()?;
        let cancel = Cancel::default();
        let _lock = self.lock_for_running(&cancel)?;
        let seed = self.store.seed()?;
        let log = MatchLog::open(&self.store, &conditions, self.file.keep_mb * 1_000_000)?;
        let shared = Mutex::new(Shared {
            matchmaker: Matchmaker::new(&log.scores),
            bots: HashMap::new(),
            next_round: log.scores.iter().map(|score| score.round).max().map_or(1, |round| round.wrapping_add(1)),
            matches_begun: 0,
        });
        let mut runner = Runner {
            ladder: self,
            conditions: &conditions,
            host: self.host()?,
            shared: &shared,
            log,
            versions: Versions::default(),
            changes: None,
            next_fit: Instant::now(),
            has_new_matches: false,
            progress: LadderProgress::default(),
            outcome: RunOutcome::default(),
        };
        // A run that was killed has left its copies behind.
        let _ = fs::remove_dir_all(self.work("run"));
        let began = Instant::now();
        loop {
            // The last matches, or a version that came just now, may have left more to do.
            runner.next_fit = Instant::now();
            runner.update(observer)?;
            let before = lock(&shared).matches_begun;
            workers.run(
                Source { shared: &shared, goal, began, conditions: &conditions, seed: &seed },
                &cancel,
                |ladder_match, send| {
                    let (played, timing) = ladder_match.play(&cancel)?;
                    send(played)?;
                    Ok(timing)
                },
                |update| {
                    if let Update::Event(played) = update {
                        runner.outcome.games += u64::from(played.score.games);
                        runner.has_new_matches = true;
                        runner.log.add(played)?;
                    }
                    runner.update(observer)?;
                    GO_ON
                },
            )?;
            if lock(&shared).matches_begun == before || !matches!(goal, Goal::AllSettled) {
                return Ok(runner.outcome);
            }
        }
    }

    /// Tries for a moment, as a referee that was just killed may still hold the lock.
    fn lock_for_running(&self, cancel: &Cancel) -> LadderResult<fs::File> {
        for _ in 0..10 {
            match self.try_lock("run")? {
                Some(lock) => return Ok(lock),
                None => cancel.wait(Duration::from_millis(30)).map_err(Error::from)?,
            }
        }
        Err(Refusal::AlreadyRunning.into())
    }
}

impl Runner<'_> {
    /// Takes in what other commands have changed, fits the ratings if that is due, and shows the progress.
    fn update(&mut self, observer: &mut dyn Observer) -> Result<()> {
        let changes = Some(self.ladder.store.change_count()?);
        let has_changed = std::mem::replace(&mut self.changes, changes) != changes && self.read_versions()?;
        if has_changed || self.has_new_matches && Instant::now() >= self.next_fit {
            self.fit();
        }
        observer.ladder_progress(LadderProgress { games: self.outcome.games, ..self.progress });
        Ok(())
    }

    /// Returns whether the active versions have changed.
    fn read_versions(&mut self) -> Result<bool> {
        let active = |versions: &Versions| versions.active().map(|version| version.id).collect::<BTreeSet<_>>();
        let stored = self.ladder.store.versions()?;
        let before = active(&self.versions);
        self.versions = versions_of(&stored);
        let now = active(&self.versions);
        for &id in now.difference(&before) {
            self.take_in(&stored[id])?;
        }
        Ok(now != before)
    }

    fn take_in(&mut self, stored: &StoredVersion) -> Result<()> {
        let id = stored.version.id;
        match self.ladder.prepare(stored, &self.host, &self.conditions.limits, "run") {
            Ok(bot) => {
                let time = Duration::from_micros(self.log.tally(id)?.move_micros);
                let own_matches = self.log.scores.iter().filter(|score| score.bots.contains(&id.as_bot()));
                let games = own_matches.map(|score| u64::from(score.games)).sum();
                let mut shared = lock(self.shared);
                shared.matchmaker.add_time(id, time, games);
                shared.bots.insert(id, Arc::new(bot));
            }
            Err(why) => {
                log::warn!("{} is left out, as it cannot run here: {}", stored.version.name(), why.explanation());
                self.outcome.left_out.insert(id);
            }
        }
        Ok(())
    }

    fn fit(&mut self) {
        let began = Instant::now();
        let file = &self.ladder.file;
        let anchor = file.anchor.as_ref().and_then(|name| self.versions.find(name));
        let ratings = LadderRatings::new(&self.versions, file.settled_within.into(), &self.log.scores, anchor);
        let mut contenders = ratings.contenders();
        contenders.retain(|contender| !self.outcome.left_out.contains(&contender.version));
        let unsettled: Vec<VersionId> =
            contenders.iter().filter(|contender| !contender.is_settled).map(|contender| contender.version).collect();
        self.progress =
            LadderProgress { settled: contenders.len() - unsettled.len(), active: contenders.len(), games: 0 };
        self.outcome.newcomers.extend(unsettled);
        let mut shared = lock(self.shared);
        shared.bots.retain(|version, _| contenders.iter().any(|contender| contender.version == *version));
        shared.matchmaker.set_contenders(contenders);
        self.next_fit = Instant::now() + began.elapsed() * FIT_PAUSE;
        self.has_new_matches = false;
    }
}

struct Source<'a> {
    shared: &'a Mutex<Shared>,
    goal: Goal,
    began: Instant,
    conditions: &'a Conditions,
    seed: &'a Untrusted,
}

impl JobSource for Source<'_> {
    type Job = LadderMatch;
    type Outcome = Timing;

    fn next_job(&mut self, _running: usize) -> Option<LadderMatch> {
        let games = self.conditions.games;
        let mut shared = lock(self.shared);
        let versions = match self.goal {
            Goal::AllSettled => shared.matchmaker.next(false)?,
            Goal::Games(wanted) if shared.matches_begun * u64::from(games) >= wanted => return None,
            Goal::Time(time) if self.began.elapsed() >= time => return None,
            Goal::Games(_) | Goal::Time(_) => shared.matchmaker.next(true)?,
        };
        let bots = [shared.bots.get(&versions[0])?.clone(), shared.bots.get(&versions[1])?.clone()];
        // No other stored match has this round, so none has the same seeds.
        let round = shared.next_round;
        shared.next_round = round.wrapping_add(1);
        shared.matches_begun += 1;
        let fixture = Fixture { round, ..Fixture::single(versions.map(VersionId::as_bot), games) };
        let job = MatchJob::new(fixture, self.conditions.clone(), &Seeds::of_ladder_match(self.seed, round));
        Some(LadderMatch { job, bots })
    }

    fn job_done(&mut self, Timing { versions, whole, own }: Timing) {
        let matchmaker = &mut lock(self.shared).matchmaker;
        matchmaker.finish(versions, whole);
        for (version, time) in versions.into_iter().zip(own) {
            matchmaker.add_time(version, time, self.conditions.games.into());
        }
    }
}
