//! Waiting for a results file that another program has locked. SQLite calls these until they return false.

use std::thread;
use std::time::Duration;

use crate::system::Cancel;

const RETRY: Duration = Duration::from_millis(5);
const TRIES_A_SECOND: i32 = 200;

/// A run waits for as long as it takes, unless it is interrupted.
pub(super) fn as_writer(tries: i32) -> bool {
    wait(tries, "waiting for a reader that keeps the results locked, such as sqlite3 in a pager; close it to go on");
    // An ordinary reader is done in a moment, and the last games are then kept.
    tries < TRIES_A_SECOND / 4 || !Cancel::default().is_set()
}

pub(super) fn as_reader(tries: i32) -> bool {
    wait(tries, "waiting for the results, which another program keeps locked");
    tries < 30 * TRIES_A_SECOND
}

fn wait(tries: i32, warning: &str) {
    if tries == 2 * TRIES_A_SECOND {
        log::warn!("{warning}");
    }
    thread::sleep(RETRY);
}
