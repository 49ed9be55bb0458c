//! How far a run has come: a bar on a terminal, an occasional line elsewhere.

use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle, WeakProgressBar};
use referee_engine::ladder::Goal;
use referee_engine::play::{LadderProgress, Observer};
use referee_engine::remote::Remote;
use referee_engine::schedule::Evidence;
use referee_engine::system::lock;
use referee_engine::text;

use super::{console, verdict};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const FIRST_LINE_DELAY: Duration = Duration::from_secs(5);
const MAX_LINE_INTERVAL: Duration = Duration::from_secs(300);

/// The bar that is on the screen, if there is one.
static SHOWN_BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

static SHOWN_WORKERS: OnceLock<&Remote> = OnceLock::new();

/// From now on, progress also says how these workers are doing.
pub fn show_workers_of(remote: &'static Remote) {
    let _ = SHOWN_WORKERS.set(remote);
}

/// Takes any bar off the screen while `print` writes a line.
pub fn above_bar(print: impl FnOnce()) {
    let bar = lock(&SHOWN_BAR).as_ref().and_then(WeakProgressBar::upgrade);
    match bar {
        Some(bar) => bar.suspend(print),
        None => print(),
    }
}

/// Dropping it clears the bar from the screen.
pub struct Progress {
    bar: ProgressBar,
    total: u64,
    /// What is counted, such as `game`.
    unit: &'static str,
    /// When a ladder's run stops.
    goal: Goal,
    /// The games played before a resume, which are left out when the time left is estimated.
    done_before: u64,
    started: Instant,
    next_update: Duration,
}

impl Progress {
    pub fn new(done: u64, total: u64) -> Progress {
        Progress::counting("game", done, total)
    }

    pub fn of_ladder(goal: Goal) -> Progress {
        Progress { goal, ..Progress::new(0, if let Goal::Games(games) = goal { games } else { 0 }) }
    }

    pub fn counting(unit: &'static str, done: u64, total: u64) -> Progress {
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr());
        let style =
            ProgressStyle::with_template("{wide_bar:.cyan/dim} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        bar.set_style(style.progress_chars(if console::has_unicode() { "━╸─" } else { "=>-" }));
        *lock(&SHOWN_BAR) = Some(bar.downgrade());
        let next_update = if bar.is_hidden() { FIRST_LINE_DELAY } else { Duration::ZERO };
        Progress { bar, total, unit, goal: Goal::AllSettled, done_before: done, started: Instant::now(), next_update }
    }

    /// `state` gives the position out of `length`, and the message. It is called only when an update is due.
    fn show(&mut self, length: u64, state: impl FnOnce() -> (u64, String)) {
        let elapsed = self.started.elapsed();
        if elapsed < self.next_update {
            return;
        }
        let (position, mut message) = state();
        if let Some(remote) = SHOWN_WORKERS.get() {
            message += &format!("; {}", remote.summary());
        }
        if self.bar.is_hidden() {
            console::note(message);
            self.next_update = elapsed + elapsed.min(MAX_LINE_INTERVAL);
        } else {
            self.bar.set_length(length);
            self.bar.set_position(position);
            self.bar.set_message(message);
            self.next_update = elapsed + REDRAW_INTERVAL;
        }
    }
}

impl Observer for Progress {
    fn progress(&mut self, done: u64) {
        self.done_before = self.done_before.min(done);
        let played = done - self.done_before;
        let total = self.total.max(done);
        let elapsed = self.started.elapsed();
        let unit = self.unit;
        self.show(total, || {
            let counts = format!("{} of {}", text::thousands(done), text::count(total, unit));
            let left =
                Duration::try_from_secs_f64(elapsed.as_secs_f64() * total.saturating_sub(done) as f64 / played as f64);
            (done, left.map_or(counts.clone(), |left| format!("{counts}, {} left", HumanDuration(left))))
        });
    }

    fn evidence(&mut self, evidence: &Evidence, games: u64) {
        self.show(1000, || verdict::progress(evidence, games));
    }

    fn ladder_progress(&mut self, LadderProgress { settled, active, games }: LadderProgress) {
        let message = || format!("{settled} of {active} placed, {}", text::count(games, "game"));
        let elapsed = self.started.elapsed();
        match self.goal {
            Goal::AllSettled => self.show(active as u64, || (settled as u64, message())),
            Goal::Games(_) => self.progress(games),
            Goal::Time(time) => self.show(time.as_millis() as u64, || {
                let left = HumanDuration(time.saturating_sub(elapsed));
                (elapsed.as_millis() as u64, format!("{}, {left} left", message()))
            }),
        }
    }
}
