//! macOS: a supervisor's descendants are found in the table of all processes, as it cannot adopt them.
//!
//! Only `kernel.rs` needs a Mac. With the feature `macos-on-linux`, `/proc` is read instead, so tests can run the rest.

mod absent;
#[cfg_attr(target_os = "linux", path = "kernel_on_linux.rs")]
mod kernel;
mod process;
mod tree;

pub use absent::*;
pub use kernel::unread_bytes;
pub use tree::*;
