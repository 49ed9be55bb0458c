//! The threads that work while the site is served: one reads the results, one plays the ladder, and one checks uploads.

use std::time::{Duration, Instant, SystemTime};

use referee_engine::error::{Error, Result};
use referee_engine::ladder::{CheckStage, Goal, Ladder, LadderError, LadderResult};
use referee_engine::pool::Workers;
use referee_engine::spec::{LADDER_FILE, VersionId};
use referee_engine::system::lock;
use referee_engine::text;

use super::site::Site;

const TICK: Duration = Duration::from_millis(200);
/// After reading the results, the next reading waits this many times as long as it took, and at least `MIN_PAUSE`.
const READING_PAUSE: u32 = 10;
const MIN_PAUSE: Duration = Duration::from_millis(500);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(3);

/// It differs whenever the results, the ladder's settings, or whether its entries are open have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    ladder_changes: i64,
    file_changed: Option<SystemTime>,
    is_closed: bool,
}

fn stamp(site: &Site) -> Result<Stamp> {
    let file = if site.ladder.is_some() { site.path.join(LADDER_FILE) } else { site.path.clone() };
    Ok(Stamp {
        ladder_changes: site.read_ladder(Ladder::change_count)?,
        file_changed: file.metadata().and_then(|file| file.modified()).ok(),
        is_closed: site.snapshot().ladder_file.as_ref().is_some_and(|file| file.closed_since().is_some()),
    })
}

/// Does `task` now, and again after every change, until the server stops. An error is logged once, and tried again.
fn after_each_change(site: &Site, name: &str, mut task: impl FnMut() -> LadderResult<()>) {
    let mut seen = None;
    let mut last_error = String::new();
    while site.cancel.wait(TICK).is_ok() {
        let done = match stamp(site) {
            Ok(now) if seen.replace(now) == Some(now) => Ok(()),
            Ok(_) => task(),
            Err(error) => Err(error.into()),
        };
        match done {
            Ok(()) => last_error.clear(),
            Err(LadderError::Failed(Error::Interrupted)) => seen = None,
            Err(error) => {
                let error = text::escape(&error.to_string().replace('\n', " "));
                if error != last_error {
                    log::info!("cannot {name}: {error}");
                    last_error = error;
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
        site.cancel.wait((began.elapsed() * READING_PAUSE).max(MIN_PAUSE)).map_err(Error::from)?;
        Ok(())
    });
}

/// It rests while every rating is settled, as more games would then teach little.
pub fn play_ladder(site: &Site, workers: Workers) {
    after_each_change(site, "play the ladder", || {
        let outcome = Ladder::open(&site.path)?.run(Goal::AllSettled, workers, &mut ())?;
        if outcome.games > 0 {
            log::info!("played {}; resting", text::count(outcome.games, "game"));
        }
        Ok(())
    });
}

pub fn check_uploads(site: &Site) {
    after_each_change(site, "check a version", || {
        for queued in site.read_ladder(Ladder::queued)? {
            let on_stage = |stage| show_stage(site, Some((queued.id, stage)));
            let checked = Ladder::open(&site.path)?.check_upload(queued.id, &on_stage);
            let refreshed = site.refresh();
            show_stage(site, None);
            checked?;
            refreshed?;
            if let Some(version) = site.snapshot().contest.version(queued.id.as_bot()) {
                log::info!("{} is checked, and {}", version.name(), version.status);
            }
        }
        Ok(())
    });
}

fn show_stage(site: &Site, stage: Option<(VersionId, CheckStage)>) {
    let before = std::mem::replace(&mut *lock(&site.checking), stage);
    if before != stage {
        site.latest.send_modify(|_| {});
    }
}
