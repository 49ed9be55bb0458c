//! The workers in words, for the progress line and the staff's page.

use super::state::{Remote, Worker};
use crate::text;

/// Every part is safe to print.
pub struct WorkerStatus {
    pub launcher: String,
    /// It is empty unless the worker is running.
    pub host: String,
    pub state: String,
}

impl Remote {
    /// Such as `3 workers, 20 of 24 slots busy, 1 starting`.
    pub fn summary(&self) -> String {
        let state = self.lock();
        let count = |holds: fn(&Worker) -> bool| state.workers.iter().filter(|worker| holds(worker)).count() as u64;
        let mut summary = text::count(count(|worker| worker.link.is_some()), "worker");
        if state.slots > 0 {
            summary +=
                &format!(", {} of {} busy", state.busy.min(state.slots), text::count(state.slots as u64, "slot"));
        }
        let starting = count(|worker| worker.starting.is_some() && worker.failures == 0);
        let failing = count(|worker| worker.link.is_none() && worker.failures > 0);
        for (count, word) in [(starting, "starting"), (failing, "failing")] {
            if count > 0 {
                summary += &format!(", {count} {word}");
            }
        }
        summary
    }

    pub fn statuses(&self) -> Vec<WorkerStatus> {
        let describe = |worker: &Worker| WorkerStatus {
            launcher: self.launchers[worker.launcher].title.replace('`', ""),
            host: worker.link.as_ref().map(|link| link.hello.host.to_string()).unwrap_or_default(),
            state: match (&worker.link, &worker.starting) {
                (Some(_), _) => {
                    format!(
                        "{} of {} busy",
                        worker.busy.min(worker.slots()),
                        text::count(worker.slots() as u64, "slot")
                    )
                }
                (None, Some(last_words)) if !last_words.is_empty() => format!("starting: {last_words}"),
                (None, _) if worker.failures > 0 => worker.last_failure.clone(),
                (None, Some(_)) => "starting".into(),
                (None, None) => "not needed just now".into(),
            },
        };
        self.lock().workers.iter().map(describe).collect()
    }
}
