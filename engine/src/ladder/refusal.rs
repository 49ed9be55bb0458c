//! The ways in which a ladder says no. The command line adds advice and an exit code, and the server a status.

use jiff::Timestamp;

use crate::config::describe_time;
use crate::error::Error;
use crate::text::{self, Explanation, Untrusted};

pub type LadderResult<T> = Result<T, LadderError>;

#[derive(Debug, thiserror::Error)]
pub enum LadderError {
    /// The request breaks one of the ladder's rules.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The referee's own trouble. Its text may have paths in it.
    #[error(transparent)]
    Failed(#[from] Error),
}

/// Its text gives the cause, and not the fix, as that depends on who is asking.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("this ladder has no sandbox")]
    NoSandbox,
    #[error(
        "a class's code would run with all your rights, as this ladder has games that were played without the sandbox"
    )]
    ClassNeedsSandbox,
    #[error("entries closed at {}", describe_time(*.since))]
    Closed { since: Timestamp },
    #[error("entries on this ladder never close")]
    NoDeadline,
    #[error("that is before the deadline for everyone, {}", describe_time(*.usual))]
    NotLater { usual: Timestamp },
    #[error("this ladder has no milestone named {name}")]
    NoSuchMilestone { name: Untrusted, known: Vec<String> },
    #[error("it is not known yet who the best are, as some versions are not placed")]
    NotPlaced,
    #[error("this ladder has no roster")]
    NoRoster,
    #[error("the ladder's settings have changed since its games were played: {changes}")]
    ConditionsChanged { changes: String },
    #[error("another referee is already running this ladder")]
    AlreadyRunning,
    #[error("another referee is already serving this ladder")]
    AlreadyServed,

    #[error("a note has at most {max_chars} characters")]
    NoteTooLong { max_chars: usize },
    #[error("a ladder has at most {} active bots", text::thousands(*.max_bots as u64))]
    Full { max_bots: usize },
    #[error("a builtin of this ladder has this name")]
    NameOfBuiltin,
    /// It is not clear whose submission this is, or that name cannot be used.
    #[error("{0}")]
    NoUsableName(Explanation),

    #[error("the upload has no usable file name")]
    NoFileName,
    #[error("an upload has at most {max_mb} MB")]
    TooLarge { max_mb: u64 },
    #[error("the upload stopped before its end")]
    CutOff,
    #[error("the upload took too long")]
    TooSlow,
    #[error("another upload of yours is still under way")]
    AlreadySending,
    #[error("the limit is {} an hour", text::count(*.uploads as u64, "upload"))]
    HourlyLimit { uploads: usize, minutes_to_wait: u64 },
    /// The explanation may have paths in it.
    #[error("{0}")]
    Unreadable(Explanation),
    #[error("your versions would take more than their {max_mb} MB")]
    StorageFull { max_mb: u64 },

    #[error("this ladder has no bot named {name}")]
    NoSuchBot { name: Untrusted, closest: Option<Untrusted> },
    #[error("this is not your bot")]
    NotYours,
    #[error("the organiser has taken this bot out")]
    Retired,
    #[error("{version} has not passed its check")]
    NotPassed { version: Untrusted },
    #[error("{version} is a builtin of another release")]
    OutdatedBuiltin { version: Untrusted },
    #[error("{version} is not active")]
    NotActive { version: Untrusted, bot: Untrusted },

    #[error("{name} would be a second entrant beside {known}")]
    LooksLike { name: Untrusted, known: Untrusted },
    #[error("{old} has been renamed to {new}")]
    Renamed { old: Untrusted, new: Untrusted },
    #[error("no bot can be renamed to {new}: {problem}")]
    CannotRename { new: Untrusted, problem: String },
    #[error("{bot} is a builtin, or is named in the ladder's settings")]
    NoEntrant { bot: Untrusted },
    #[error("cannot invite {bot}: {problem}")]
    CannotInvite { bot: Untrusted, problem: String },
    #[error("{bot} has no invitation")]
    NotInvited { bot: Untrusted },
    #[error("a final needs two active bots")]
    TooFewForFinal,
    #[error("{} passed a check once, but cannot play here now", text::list(.versions.iter().map(String::as_str), "and"))]
    StoppedWorking { versions: Vec<String> },
}
