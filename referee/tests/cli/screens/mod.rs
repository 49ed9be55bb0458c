//! `replay`, `match --watch` and `play`, on a real pseudo-terminal and through pipes.

#[cfg(target_os = "linux")]
mod background;
mod piped;
#[cfg(target_os = "linux")]
mod play;
#[cfg(target_os = "linux")]
mod replay;
#[cfg(target_os = "linux")]
mod tty;
#[cfg(target_os = "linux")]
mod watch;

/// Every cell of a square board, row by row.
fn cells(size: u8) -> impl Iterator<Item = String> {
    (1..=size).flat_map(move |row| (b'A'..b'A' + size).map(move |column| format!("{}{row}", char::from(column))))
}
