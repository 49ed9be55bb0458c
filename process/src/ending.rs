//! How a program stopped taking part.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// Holds a signal, or on Windows the code of an exception.
    Signalled(i32),
    ClosedStdin,
    ClosedStdout,
    SupervisorKilled,
    /// Its supervisor stopped it at a limit of the sandbox.
    Stopped(ExceededLimit),
}

impl Ending {
    pub const SUCCESS: Ending = Ending::Exited(0);
    /// Ended by SIGKILL, which the kernel also sends when memory runs out.
    pub const KILLED: Ending = Ending::Signalled(9);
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
