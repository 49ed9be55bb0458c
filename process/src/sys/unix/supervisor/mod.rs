//! The supervisor: a small process between the referee and each program, so that no descendant survives.
//!
//! It is the referee's own executable, run with a hidden argument. Its stdin is a socket whose other end only the
//! referee holds. When the program exits or the socket closes, it kills every process left under it, which also covers
//! a referee that was killed by SIGKILL. If a program exits promptly and leaves nothing, its supervisor is used again.

mod client;
mod daemon;
mod monitor;
mod protocol;
mod spawn;

pub(crate) use client::Supervisor;
pub(super) use client::while_none_starts;
pub use daemon::run_supervisor_if_asked;
