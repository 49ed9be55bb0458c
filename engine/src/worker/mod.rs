//! `referee worker`: doing tasks for a referee at the other end of stdin and stdout. `remote` is that end.

mod bots;
mod channel;
mod folder;
mod once;
mod serving;
mod tasks;

pub use serving::serve;
