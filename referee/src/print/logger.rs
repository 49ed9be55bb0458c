//! Prints the notes and warnings that the engine and the server send through the `log` crate.

use std::sync::atomic::{AtomicBool, Ordering};

use log::{Level, LevelFilter, Log, Metadata, Record};
use referee_engine::text;

use super::{console, progress};

static IS_SERVER_LOG: AtomicBool = AtomicBool::new(false);

struct Logger;

pub fn install() {
    if log::set_logger(&Logger).is_ok() {
        log::set_max_level(LevelFilter::Info);
    }
}

/// From now on, each message is one line that begins with the time.
pub fn use_server_format() {
    IS_SERVER_LOG.store(true, Ordering::Relaxed);
}

impl Log for Logger {
    /// Other crates log too, and not in words that are meant for users.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("referee")
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let is_warning = record.level() <= Level::Warn;
        if IS_SERVER_LOG.load(Ordering::Relaxed) {
            let label = if is_warning { "warning: " } else { "" };
            let line = record.args().to_string().replace('\n', " ");
            console::note(format_args!("{} {label}{line}", text::time_now()));
        } else if is_warning {
            progress::above_bar(|| console::warn(record.args()));
        } else {
            progress::above_bar(|| console::note(record.args()));
        }
    }

    fn flush(&self) {}
}
