//! `referee bot`.

use std::io::{self, IsTerminal};

use clap::Args;
use referee_bots::Builtin;
use referee_engine::config::choose;
use referee_engine::error::{Error, Result};
use referee_engine::prepare::is_started_by_confined_bot;
use referee_engine::text;

use crate::print::console;

#[derive(Args)]
pub struct Bot {
    #[arg(value_name = "NAME", value_parser = parse_builtin, help = text::alternatives(Builtin::ALL.iter().map(|builtin| builtin.name)))]
    builtin: Builtin,
}

impl Bot {
    /// Recognises `referee bot NAME` without clap, whose setup would be a quarter of a builtin's start-up time.
    pub fn parse_fast() -> Option<Bot> {
        match &Vec::from_iter(std::env::args_os().skip(1))[..] {
            [command, name] if command == "bot" => Builtin::named(name.to_str()?).map(|builtin| Bot { builtin }),
            _ => None,
        }
    }

    pub fn run(self) -> Result<()> {
        if is_started_by_confined_bot() {
            return Err(Error::Input(
                "a bot in the sandbox may not run the referee's own bots\nHand in a program of your own.".into(),
            ));
        }
        if io::stdin().is_terminal() {
            console::note("Waiting for protocol messages on stdin, one a line. Ctrl-D ends.");
        }
        referee_bots::serve(self.builtin.start).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Error::OutputClosed,
            _ => Error::Input(format!(
                "cannot follow the input: {}\nSee protocol.md for the messages.",
                text::escape(&error.to_string())
            )),
        })
    }
}

fn parse_builtin(name: &str) -> Result<Builtin, String> {
    choose(name, &Builtin::ALL.iter().map(|builtin| (builtin.name, *builtin)).collect::<Vec<_>>())
}
