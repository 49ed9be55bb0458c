//! The `referee` command. `docs/architecture.md` is the map of this code.

mod cli;
mod config;
mod error;
mod process;
mod record;
mod runner;
mod schedule;
mod stats;
mod store;
#[cfg(test)]
mod testing;
mod text;
mod views;

fn main() -> std::process::ExitCode {
    process::run_keeper_if_asked().unwrap_or_else(cli::run)
}
