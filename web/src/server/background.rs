//! The threads that work while the site is served: one reads the results, one plays the ladder, and one checks uploads.

use std::time::{Duration, Instant, SystemTime};

use referee_engine::error::{Error, Result};
use referee_engine::ladder::{Goal, Ladder};
use referee_engine::play::Observer;
use referee_engine::pool::Workers;
use referee_engine::prepare::{Builds, Preparation};
use referee_engine::spec::{LADDER_FILE, Status};
use referee_engine::system::Cancel;
use referee_engine::text;

use super::site::{Site, lock};

const TICK: Duration = Duration::from_millis(200);
/// After reading the results, the next reading waits this many times as long as it took, and at least `MIN_PAUSE`.
const READING_PAUSE: u32 = 10;
const MIN_PAUSE: Duration = Duration::from_millis(500);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(3);

/// It differs whenever the results, the ladder's settings, or whether its entries are open have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Mark(i64, Option<SystemTime>, bool);

fn mark(site: &Site) -> Result<Mark> {
    let file = if site.store.is_some() { site.path.join(LADDER_FILE) } else { site.path.clone() };
    let is_closed = site.snapshot().ladder_file.as_ref().is_some_and(|file| file.closed_since().is_some());
    Ok(Mark(
        site.with_store(|store| store.change_count())?,
        file.metadata().and_then(|file| file.modified()).ok(),
        is_closed,
    ))
}

/// Does `task` now, and again after every change, until the server stops. An error is logged once, and tried again.
fn after_each_change(site: &Site, name: &str, mut task: impl FnMut() -> Result<()>) {
    let (mut seen, mut last_error) = (None, String::new());
    while site.cancel.wait(TICK).is_ok() {
        let done = mark(site).and_then(|now| if seen.replace(now) == Some(now) { Ok(()) } else { task() });
        match done {
            Ok(()) => last_error.clear(),
            Err(Error::Interrupted) => seen = None,
            Err(error) => {
                let error = text::escape(&error.to_string().replace('\n', " "));
                if std::mem::replace(&mut last_error, error) != last_error {
                    (site.log)(&format!("cannot {name}: {last_error}"));
                }
                seen = None;
                let _ = site.cancel.wait(PAUSE_AFTER_ERROR);
            }
        }
    }
}

pub fn read_results(site: &Site) {
    after_each_change(site, "read the results", || {
        let began = Instant::now();
        site.refresh()?;
        Ok(site.cancel.wait((began.elapsed() * READING_PAUSE).max(MIN_PAUSE))?)
    });
}

/// It rests while every version is placed, as more games would then teach little.
pub fn play_ladder(site: &Site, workers: Workers) {
    after_each_change(site, "play the ladder", || {
        // A run sets its own flag when it fails, which must not stop the site. An interrupt sets every flag.
        let outcome = Ladder::open_to_change(&site.path)?.run(
            Goal::AllPlaced,
            workers,
            &Cancel::default(),
            &mut Watcher(site, None),
        )?;
        if outcome.games > 0 {
            (site.log)(&format!("played {}; resting", text::count(outcome.games, "game")));
        }
        Ok(())
    });
}

pub fn check_uploads(site: &Site) {
    let workers = Workers { concurrency: Some(1), no_pin: true };
    let preparation = Preparation { workers, builds: Builds::All, on_build: |_| {}, warn: site.log };
    after_each_change(site, "check a version", || {
        let stored = site.with_store(|store| store.versions())?;
        for queued in stored.iter().filter(|stored| stored.version.status == Status::Queued) {
            let ladder = Ladder::open_to_change(&site.path)?;
            // What was uploaded into a sandbox must never be built outside one.
            if !ladder.file.conditions()?.sandbox {
                break;
            }
            show_stage(site, Some((queued.id, true)));
            let checked = ladder
                .check(&[queued.id], &preparation, &mut Watcher(site, Some(queued.id)))
                .and_then(|()| site.refresh());
            show_stage(site, None);
            checked?;
            let snapshot = site.snapshot();
            let outcome =
                snapshot.settings.version(queued.id).map_or("", |version| site.stage_of(queued.id, version.status));
            (site.log)(&format!("{} is checked, and {outcome}", queued.version.name()));
        }
        Ok(())
    });
}

fn show_stage(site: &Site, stage: Option<(usize, bool)>) {
    if std::mem::replace(&mut *lock(&site.checking), stage) != stage {
        site.latest.send_modify(|_| {});
    }
}

/// Logs warnings. Given the version that is being checked, it shows when that has been built.
struct Watcher<'a>(&'a Site, Option<usize>);

impl Observer for Watcher<'_> {
    fn progress(&mut self, _games: u64) {
        self.1.into_iter().for_each(|id| show_stage(self.0, Some((id, false))));
    }

    fn warn(&mut self, warning: &str) {
        (self.0.log)(&format!("warning: {}", warning.replace('\n', " ")));
    }
}
