//! Why a command stops early. A bot's faults are results, and never come this way.

use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    /// Bad arguments or a bad file. The text names the cause and the mend.
    Input(String),
    /// The run could not go on.
    Failed(String),
    /// The referee ran out of processes, memory or descriptors. Fewer workers may serve.
    Shortage(String),
    /// A check failed, or a bot did not prove stronger. The results have already said so.
    Unmet,
    /// A signal, or the referee itself, called the work off.
    Interrupted,
    /// Whatever was reading our output has had enough.
    OutputClosed,
}

impl Error {
    pub fn no_thread(error: io::Error) -> Error {
        Error::Shortage(format!("cannot start a thread: {}", cause(&error)))
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Error::OutputClosed => 0,
            Error::Failed(_) | Error::Shortage(_) | Error::Unmet => 1,
            Error::Input(_) => 2,
            Error::Interrupted => 130,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Error::Input(message) | Error::Failed(message) => formatter.write_str(message),
            Error::Shortage(message) => write!(
                formatter,
                "{message}\nThe referee is short of resources; no bot was charged. \
                 Free some, or raise the limits that `ulimit -a` shows."
            ),
            Error::Unmet => formatter.write_str("the test was not passed"),
            Error::Interrupted => formatter.write_str("interrupted"),
            Error::OutputClosed => formatter.write_str("the output was closed"),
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

/// An I/O error's words, without its "(os error 2)".
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or_default().to_lowercase()
}
