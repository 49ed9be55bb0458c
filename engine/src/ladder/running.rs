//! Playing a ladder. Workers ask the matchmaker, and this thread stores their matches and fits the ratings again.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::folder::{Ladder, spec_of};
use super::playing::{self, Job, Timing};
use crate::error::{Error, Result};
use crate::play::{LadderProgress, Observer};
use crate::pool::{JobSource, Report, Workers};
use crate::prepare::frozen::FrozenBot;
use crate::schedule::Matchmaker;
use crate::spec::{LadderView, Settings};
use crate::stats::LadderRatings;
use crate::store::ladder::MatchLog;
use crate::system::Cancel;
use crate::text;

/// After a fit, the next waits this many times as long as it took, so that fitting takes little from the games.
const FIT_PAUSE: u32 = 40;

/// When a run stops.
#[derive(Clone, Copy)]
pub enum Goal {
    AllPlaced,
    /// This is rounded up to whole matches.
    Games(u64),
    /// Matches that have begun by then are finished.
    Time(Duration),
}

#[derive(Default)]
pub struct RunOutcome {
    pub games: u64,
    /// The versions that were not placed at some point in the run.
    pub newcomers: BTreeSet<usize>,
    /// The active versions that this machine could not start.
    pub left_out: BTreeSet<usize>,
}

/// What the workers' requests for matches are answered from.
struct Shared {
    matchmaker: Matchmaker,
    bots: HashMap<usize, Arc<FrozenBot>>,
    next_round: u32,
    matches_begun: u64,
}

struct Runner<'a> {
    ladder: &'a Ladder,
    settings: &'a Settings,
    shared: &'a Mutex<Shared>,
    log: MatchLog<'a>,
    view: LadderView,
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
    pub fn run(
        &self,
        goal: Goal,
        workers: Workers,
        cancel: &Cancel,
        observer: &mut dyn Observer,
    ) -> Result<RunOutcome> {
        let _lock = self.lock_for_running(cancel)?;
        let (settings, conditions, work) = (self.settings(Vec::new())?, self.file.conditions()?, self.work("run"));
        let log = MatchLog::open(&self.store, &conditions, self.file.keep_mb * 1_000_000)?;
        let next_round = log.scores.iter().map(|score| score.round).max().map_or(1, |round| round.wrapping_add(1));
        let shared = Mutex::new(Shared {
            matchmaker: Matchmaker::new(&log.scores),
            bots: HashMap::new(),
            next_round,
            matches_begun: 0,
        });
        let (view, progress, outcome) = (self.view(&[]), LadderProgress::default(), RunOutcome::default());
        let mut runner = Runner {
            ladder: self,
            settings: &settings,
            shared: &shared,
            log,
            view,
            changes: None,
            next_fit: Instant::now(),
            has_new_matches: false,
            progress,
            outcome,
        };
        // A run that was killed has left its copies behind.
        let _ = fs::remove_dir_all(&work);
        let began = Instant::now();
        loop {
            // The last matches, or a version that came just now, may have left more to do.
            runner.next_fit = Instant::now();
            runner.update(observer)?;
            let before = lock(&shared).matches_begun;
            workers.run(
                Source { shared: &shared, goal, began, games: settings.games },
                cancel,
                |job, report| {
                    playing::play(job, &settings, &work, cancel)
                        .and_then(|(played, timing)| report(played).map(|()| timing))
                },
                |report| {
                    match report {
                        Report::Event(played) => {
                            runner.outcome.games += u64::from(played.score.games);
                            runner.has_new_matches = true;
                            runner.log.add(played)?;
                        }
                        Report::Slowed(warning) => observer.warn(&warning),
                        Report::Idle => {}
                    }
                    runner.update(observer)
                },
            )?;
            if lock(&shared).matches_begun == before || !matches!(goal, Goal::AllPlaced) {
                return Ok(runner.outcome);
            }
        }
    }

    /// Tries for a moment, as a referee that was just killed may still hold the lock.
    fn lock_for_running(&self, cancel: &Cancel) -> Result<fs::File> {
        for _ in 0..10 {
            match self.try_lock("run")? {
                Some(lock) => return Ok(lock),
                None => cancel.wait(Duration::from_millis(30))?,
            }
        }
        let advice = "It will play any version that you add. `referee leaderboard` works meanwhile.";
        Err(Error::Input(format!("another referee is already running {}\n{advice}", text::path(&self.path))))
    }
}

impl Runner<'_> {
    /// Takes in what other commands have changed, fits the ratings if that is due, and shows the progress.
    fn update(&mut self, observer: &mut dyn Observer) -> Result<()> {
        let changes = Some(self.ladder.store.change_count()?);
        let has_changed = std::mem::replace(&mut self.changes, changes) != changes && self.read_versions(observer)?;
        if has_changed || self.has_new_matches && Instant::now() >= self.next_fit {
            self.fit();
        }
        observer.placing(LadderProgress { games: self.outcome.games, ..self.progress });
        Ok(())
    }

    /// Returns whether the active versions have changed.
    fn read_versions(&mut self, observer: &mut dyn Observer) -> Result<bool> {
        let stored = self.ladder.store.versions()?;
        let active =
            |view: &LadderView| Vec::from_iter((0..view.versions.len()).filter(|&id| view.versions[id].is_active()));
        let before = active(&std::mem::replace(&mut self.view, self.ladder.view(&stored)));
        let now = active(&self.view);
        for stored in now.iter().filter(|id| !before.contains(id)).map(|&id| &stored[id]) {
            match FrozenBot::new(spec_of(stored), self.ladder.files_of(stored), self.settings) {
                Ok(bot) => {
                    let tally = self.log.tally(stored.id)?;
                    let games = self
                        .log
                        .scores
                        .iter()
                        .filter(|score| score.bots.contains(&stored.id))
                        .map(|score| u64::from(score.games));
                    let mut shared = lock(self.shared);
                    shared.matchmaker.add_time(stored.id, Duration::from_micros(tally.move_micros), games.sum());
                    shared.bots.insert(stored.id, Arc::new(bot));
                }
                Err(why) => {
                    observer.warn(&format!("{} is left out, as it cannot run here: {why}", stored.version.name()));
                    self.outcome.left_out.insert(stored.id);
                }
            }
        }
        Ok(now != before)
    }

    fn fit(&mut self) {
        let began = Instant::now();
        let anchor = self.ladder.file.anchor.as_ref().and_then(|name| self.view.find(name));
        let mut contenders = LadderRatings::new(&self.view, &self.log.scores, anchor).contenders();
        contenders.retain(|contender| !self.outcome.left_out.contains(&contender.version));
        let unplaced = Vec::from_iter(contenders.iter().filter(|it| !it.is_placed).map(|it| it.version));
        self.progress =
            LadderProgress { placed: contenders.len() - unplaced.len(), active: contenders.len(), games: 0 };
        self.outcome.newcomers.extend(unplaced);
        let mut shared = lock(self.shared);
        shared.bots.retain(|version, _| contenders.iter().any(|contender| contender.version == *version));
        shared.matchmaker.set_contenders(contenders);
        (self.next_fit, self.has_new_matches) = (Instant::now() + began.elapsed() * FIT_PAUSE, false);
    }
}

struct Source<'a> {
    shared: &'a Mutex<Shared>,
    goal: Goal,
    began: Instant,
    /// The number of games in each match.
    games: u32,
}

impl JobSource for Source<'_> {
    type Job = Job;
    type Outcome = Timing;

    fn next_job(&mut self, _running: usize) -> Option<Job> {
        let mut shared = lock(self.shared);
        let versions = match self.goal {
            Goal::AllPlaced => shared.matchmaker.next(false)?,
            Goal::Games(games) if shared.matches_begun * u64::from(self.games) >= games => return None,
            Goal::Time(time) if self.began.elapsed() >= time => return None,
            Goal::Games(_) | Goal::Time(_) => shared.matchmaker.next(true)?,
        };
        let bots = [shared.bots.get(&versions[0])?.clone(), shared.bots.get(&versions[1])?.clone()];
        let round = shared.next_round;
        (shared.next_round, shared.matches_begun) = (round.wrapping_add(1), shared.matches_begun + 1);
        Some(Job { versions, bots, round })
    }

    fn job_done(&mut self, Timing { versions, whole, own }: Timing) {
        let matchmaker = &mut lock(self.shared).matchmaker;
        matchmaker.finish(versions, whole);
        versions.into_iter().zip(own).for_each(|(version, time)| matchmaker.add_time(version, time, self.games.into()));
    }
}

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
