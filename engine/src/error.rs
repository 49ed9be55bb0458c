//! Why a command stops early. A bot's faults are results, not errors.

use std::io;

pub use referee_process::cause;

pub type Result<T, E = Error> = std::result::Result<T, E>;

const SHORTAGE_HINT: &str =
    "The referee is short of resources; no bot was charged. Free some, or raise the limits that `ulimit -a` shows.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Bad arguments or a bad file. The text names the cause and the fix.
    #[error("{0}")]
    Input(String),
    /// The run could not go on.
    #[error("{0}")]
    Failed(String),
    /// The referee ran out of processes, memory or descriptors. Fewer workers may succeed.
    #[error("{0}\n{SHORTAGE_HINT}")]
    Shortage(String),
    /// A check failed, or a bot did not prove stronger. The results have already said so.
    #[error("the test was not passed")]
    Unmet,
    /// A signal such as Ctrl-C has come, or the work's `Cancel` was set.
    #[error("interrupted")]
    Interrupted,
    /// A person who was playing chose to stop.
    #[error("the player has left")]
    PersonLeft,
    /// A person who was playing made no move for a long time.
    #[error("the player was idle for too long")]
    PersonIdle,
    /// The reader of the output has closed it, as `head` does.
    #[error("the output was closed")]
    OutputClosed,
}

impl Error {
    pub fn no_thread(error: io::Error) -> Error {
        Error::Shortage(format!("cannot start a thread: {}", cause(&error)))
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Error::OutputClosed | Error::PersonLeft | Error::PersonIdle => 0,
            Error::Failed(_) | Error::Shortage(_) | Error::Unmet => 1,
            Error::Input(_) => 2,
            Error::Interrupted => 130,
        }
    }
}

/// For writing output only. Files and processes add their own context instead of using `?`.
impl From<io::Error> for Error {
    fn from(error: io::Error) -> Error {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Error::OutputClosed,
            _ => Error::Failed(format!("cannot write the output: {}", cause(&error))),
        }
    }
}

impl From<referee_process::Error> for Error {
    fn from(error: referee_process::Error) -> Error {
        match error {
            referee_process::Error::Failed(message) => Error::Failed(message),
            referee_process::Error::Shortage(message) => Error::Shortage(message),
            referee_process::Error::Interrupted => Error::Interrupted,
        }
    }
}
