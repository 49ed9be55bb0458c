//! What an ending means on this system. Each text follows a subject, such as "the bot" or "its build".

use std::fmt;

use crate::ending::Ending;
use crate::sys;

impl Ending {
    /// Whether it looks like the work of a shutdown or a job scheduler. Java and shells exit with 128 plus the signal.
    pub fn is_interrupt(self) -> bool {
        sys::INTERRUPTS.iter().any(|&signal| self == Ending::Signalled(signal) || self == Ending::Exited(128 + signal))
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Ending::Exited(status) => write!(formatter, "exited with status {status}"),
            Ending::Signalled(signal) => write!(formatter, "was killed by {}", sys::signal_name(signal)),
            Ending::ClosedStdin => formatter.write_str("closed its stdin"),
            Ending::ClosedStdout => formatter.write_str("closed its stdout"),
            Ending::SupervisorKilled => formatter.write_str("lost its parent process, which was killed"),
            Ending::Stopped(limit) => limit.fmt(formatter),
        }
    }
}
