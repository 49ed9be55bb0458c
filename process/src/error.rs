//! What can go wrong on the referee's side. A program's own failures are in [`Failure`](crate::Failure).

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
pub enum Error {
    Failed(String),
    /// The referee ran out of processes, memory or descriptors.
    Shortage(String),
    Interrupted,
}

#[derive(Debug)]
pub enum StartError {
    /// The program itself cannot be run. The text says why.
    Program(String),
    Referee(Error),
}

impl From<Error> for StartError {
    fn from(error: Error) -> StartError {
        StartError::Referee(error)
    }
}

/// For a system call of the referee's own that failed. No bot is charged for it.
pub(crate) fn shortage(doing: &str, error: io::Error) -> Error {
    Error::Shortage(format!("cannot {doing}: {}", cause(&error)))
}

/// An I/O error in the system's words, without its number.
pub fn cause(error: &io::Error) -> String {
    let text = match error.raw_os_error() {
        Some(code) => errno::Errno(code).to_string(),
        None => error.to_string(),
    };
    text.to_lowercase()
}
