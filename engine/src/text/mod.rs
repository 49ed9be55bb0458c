//! Text: reading it, escaping it, and formatting it.

mod escape;
mod explanation;
mod file;
mod format;
mod spreadsheet;

pub use escape::{
    Untrusted, escape, escape_lines, file_stem, folded, from_bytes, is_control, path, shell_command, shell_word,
};
pub use explanation::Explanation;
pub use file::{ReadError, decode, read_file, replace_file};
pub use format::{
    alternatives, closest, count, duration, list, parse_duration, rounded, shorten, shorten_apart, shorten_pair,
    thousands, time_now,
};
pub use spreadsheet::{BYTE_ORDER_MARK, csv, not_a_formula};
