//! How far a run has come: a bar on a terminal, an occasional line elsewhere.

use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::console;
use crate::text;

const REDRAW: Duration = Duration::from_millis(100);
const FIRST_LINE: Duration = Duration::from_secs(5);
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

pub struct Progress {
    bar: ProgressBar,
    total: u64,
    /// A resumed run's earlier games say nothing of its speed.
    done_before: u64,
    started: Instant,
    next_update: Duration,
}

impl Progress {
    pub fn new(done: u64, total: u64) -> Progress {
        let bar = ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr());
        let style =
            ProgressStyle::with_template("{wide_bar:.cyan/dim} {msg}").unwrap_or_else(|_| ProgressStyle::default_bar());
        bar.set_style(style.progress_chars(if console::has_unicode() { "━╸─" } else { "=>-" }));
        let next_update = if bar.is_hidden() { FIRST_LINE } else { Duration::ZERO };
        Progress { bar, total, done_before: done, started: Instant::now(), next_update }
    }

    pub fn set(&mut self, done: u64) {
        self.done_before = self.done_before.min(done);
        let (played, total, elapsed) = (done - self.done_before, self.total.max(done), self.started.elapsed());
        self.show(total, || {
            let counts = format!("{} of {}", text::thousands(done), text::count(total, "game"));
            let left =
                Duration::try_from_secs_f64(elapsed.as_secs_f64() * total.saturating_sub(done) as f64 / played as f64);
            (done, left.map_or(counts.clone(), |left| format!("{counts}, {} left", HumanDuration(left))))
        });
    }

    /// `state` gives a position along `length`, and words. It is asked only when they will be seen.
    pub fn show(&mut self, length: u64, state: impl FnOnce() -> (u64, String)) {
        let elapsed = self.started.elapsed();
        if elapsed < self.next_update {
            return;
        }
        let (position, words) = state();
        if self.bar.is_hidden() {
            console::note(words);
            self.next_update = elapsed + elapsed.min(LONGEST_SILENCE);
        } else {
            self.bar.set_length(length);
            self.bar.set_position(position);
            self.bar.set_message(words);
            self.next_update = elapsed + REDRAW;
        }
    }

    pub fn warn(&self, warning: &str) {
        self.bar.suspend(|| console::warn(warning));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
