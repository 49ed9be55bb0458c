//! `replay`, `match --watch` and `play`, on a real pseudo-terminal and through pipes.

mod piped;
mod play;
mod replay;
mod tty;
mod watch;

/// Every cell of a square board, row by row.
fn cells(size: u8) -> impl Iterator<Item = String> {
    (1..=size).flat_map(move |row| (b'A'..b'A' + size).map(move |column| format!("{}{row}", char::from(column))))
}
