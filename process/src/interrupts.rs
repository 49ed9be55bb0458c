//! Catching Ctrl-C and the other requests to stop.

use std::sync::OnceLock;

use crate::cancel::INTERRUPTED;
use crate::error::{Result, shortage};
use crate::sys;

static EXIT_MESSAGE: OnceLock<String> = OnceLock::new();

/// From here on, an interrupt sets every `Cancel` instead of ending the referee.
/// If SIGTERM or SIGHUP has not ended it within a second, whatever it is doing, it exits at once.
pub fn catch_interrupts() -> Result<()> {
    sys::flag_interrupts(&INTERRUPTED, &EXIT_MESSAGE).map_err(|error| shortage("set a signal handler", error))
}

/// What to print if the referee has to exit at once.
pub fn set_exit_message(message: String) {
    let _ = EXIT_MESSAGE.set(message);
}
