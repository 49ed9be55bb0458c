//! The threads that work while the site is served: they read the results, play the ladder, and review entrants' games.

use std::time::{Duration, Instant, SystemTime};

use referee_engine::Timestamp;
use referee_engine::error::{Error, Result};
use referee_engine::ladder::{Ladder, LadderError, LadderResult, Serving};
use referee_engine::play::Observer;
use referee_engine::remote::Remote;
use referee_engine::spec::{CheckStage, VersionId};
use referee_engine::system::lock;
use referee_engine::text;

use super::site::Site;

const TICK: Duration = Duration::from_millis(50);
/// After reading the results, the next reading waits this many times as long as it took, and at least `MIN_PAUSE`.
const READING_PAUSE: u32 = 10;
const MIN_PAUSE: Duration = Duration::from_millis(500);
/// The same, when an entrant is waiting for a verdict that has come.
const VERDICT_PAUSE: u32 = 2;
/// How often to look whether the packages have changed.
const LANGUAGES_PAUSE: Duration = Duration::from_secs(10);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(3);

/// It differs whenever the results, the ladder's settings or the workers have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    ladder_changes: i64,
    worker_slots: Option<usize>,
    files_saved: [Option<SystemTime>; 2],
}

fn stamp(site: &Site) -> Result<Stamp> {
    Ok(Stamp {
        ladder_changes: site.read_ladder(Ladder::change_count)?,
        worker_slots: site.workers.remote.map(Remote::slots),
        files_saved: match &site.serving {
            Some(serving) => serving.settings_saved(),
            None => [site.path.metadata().and_then(|file| file.modified()).ok(), None],
        },
    })
}

/// Does `task` again and again, until the server stops. An error is logged once, and the next try waits a little.
fn keep_doing(site: &Site, name: &str, mut task: impl FnMut() -> LadderResult<()>) {
    let mut last_error = String::new();
    while site.cancel.wait(TICK).is_ok() {
        match task() {
            Ok(()) => last_error.clear(),
            Err(LadderError::Failed(Error::Interrupted)) => {}
            Err(error) => {
                let error = text::escape(&error.to_string().replace('\n', " "));
                if error != last_error {
                    log::info!("cannot {name}: {error}");
                    last_error = error;
                }
                let _ = site.cancel.wait(PAUSE_AFTER_ERROR);
            }
        }
    }
}

pub fn read_results(site: &Site) {
    let mut seen = None;
    let mut last_ended = Instant::now();
    let mut last_took = Duration::ZERO;
    keep_doing(site, "read the results", || {
        let now = Some(stamp(site)?);
        let has_verdicts = !site.ended_checks().is_empty();
        let pause = if has_verdicts { last_took * VERDICT_PAUSE } else { (last_took * READING_PAUSE).max(MIN_PAUSE) };
        let is_past_deadline = site.snapshot().next_deadline.is_some_and(|time| time <= Timestamp::now());
        if (has_verdicts || is_past_deadline || now != seen) && last_ended.elapsed() >= pause {
            let began = Instant::now();
            site.refresh()?;
            seen = now;
            last_took = began.elapsed();
            last_ended = Instant::now();
        }
        Ok(())
    });
}

pub fn make_reviews(site: &Site) {
    keep_doing(site, "review a bot's games", || {
        if site.reviews.make_next(&site.snapshot(), &site.cancel)? {
            site.latest.send_modify(|_| {});
        }
        Ok(())
    });
}

/// It rests while every rating is settled, as more games would then teach little.
pub fn run_ladder(site: &Site, serving: &Serving) {
    keep_doing(site, "play the ladder", || serving.work(site.workers, &site.cancel, &mut ShowChecks(site)));
}

/// The Rules page lists what the workers have, and cannot wait for one to start.
pub fn ask_for_languages(site: &Site, serving: &Serving) {
    keep_doing(site, "ask a worker for its languages", || {
        serving.ask_what_is_installed(site.workers, &site.cancel)?;
        Ok(site.cancel.wait(LANGUAGES_PAUSE).map_err(Error::from)?)
    });
}

struct ShowChecks<'a>(&'a Site);

impl Observer for ShowChecks<'_> {
    fn check_progress(&mut self, version: VersionId, stage: CheckStage) {
        lock(&self.0.checking).insert(version, stage);
        self.0.latest.send_modify(|_| {});
    }

    fn trial_progress(&mut self) {
        self.0.latest.send_modify(|_| {});
    }
}
