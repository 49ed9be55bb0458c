//! Linux: its own system calls, `/proc`, and the sandbox.

mod calls;
mod chmod;
mod confine;
mod cores;
mod listener;
mod memory;
mod procfs;
mod reaping;
mod seccomp;
mod usage;

pub use calls::*;
pub use confine::{confine, sandbox_support};
pub use cores::*;
pub use listener::Listener;
pub use memory::{deleted_file_bytes, exceeds_memory};
pub use procfs::{children, descendants, descendants_within};
pub use usage::read_usage;
