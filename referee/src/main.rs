//! The `referee` command. `docs/architecture.md` is the map of the code.

mod cli;
mod print;
mod tui;

fn main() -> std::process::ExitCode {
    referee_engine::system::run_supervisor_if_asked().unwrap_or_else(cli::run)
}
