//! Text: reading it, escaping it, and formatting it.

mod escape;
mod explanation;
mod file;
mod format;

pub use escape::{Untrusted, escape, escape_lines, file_stem, from_bytes, is_control, path, shell_command, shell_word};
pub use explanation::Explanation;
pub use file::{ReadError, decode, read_file, replace_file};
pub use format::{
    alternatives, closest, count, duration, list, parse_duration, rounded, shorten, shorten_apart, shorten_pair,
    thousands, time_now,
};
