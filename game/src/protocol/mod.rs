//! The line-JSON protocol between the referee and a bot. `protocol.md` specifies it.

mod fast_path;
mod reply;
mod request;
#[cfg(test)]
mod schema;

pub use reply::{FleetChoice, Reply, ReplyError, parse_acknowledgement, parse_fleet, parse_shot};
pub use request::{End, Hello, Outcome, Place, PlacedShip, Reason, Report, Request, Shoot, TimeLimits};

/// The version that `hello` announces.
pub const VERSION: u32 = 1;

/// No line is longer than this, not counting its newline.
pub const MAX_LINE_BYTES: usize = 64 * 1024;
