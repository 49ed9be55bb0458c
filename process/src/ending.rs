//! How a program stopped taking part. Each text follows a subject, such as "the bot" or "its build".

use serde::{Deserialize, Serialize};

use crate::sys;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Ending {
    #[error("exited with status {0}")]
    Exited(i32),
    #[error("was killed by {}", sys::signal_name(*.0))]
    /// Holds a signal, or on Windows the code of an exception.
    Signalled(i32),
    #[error("closed its stdin")]
    ClosedStdin,
    #[error("closed its stdout")]
    ClosedStdout,
    #[error("lost its parent process, which was killed")]
    SupervisorKilled,
    /// Its supervisor stopped it at a limit of the sandbox.
    #[error("{0}")]
    Stopped(ExceededLimit),
}

impl Ending {
    pub const SUCCESS: Ending = Ending::Exited(0);
    /// Ended by SIGKILL, which the kernel also sends when memory runs out.
    pub const KILLED: Ending = Ending::Signalled(9);

    /// Whether it looks like the work of a shutdown or a job scheduler. Java and shells exit with 128 plus the signal.
    pub fn is_interrupt(self) -> bool {
        sys::INTERRUPTS.iter().any(|&signal| self == Ending::Signalled(signal) || self == Ending::Exited(128 + signal))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum ExceededLimit {
    #[error("took more than {megabytes} MB")]
    Memory { megabytes: u64 },
    #[error("ran more than {max} processes and threads")]
    Tasks { max: u64 },
    #[error("filled more than {megabytes} MB of disk")]
    Disk { megabytes: u64 },
    #[error("ran a program whose memory and files cannot be checked")]
    Unreadable,
    #[error("kept running while it was paused")]
    Pause,
}
