//! `referee bot`.

use std::io::{self, IsTerminal};

use clap::Args;
use referee_bots::Builtin;

use crate::config::choose;
use crate::error::{Error, Result};
use crate::text;
use crate::views::console;

#[derive(Args)]
pub struct Bot {
    #[arg(value_name = "NAME", value_parser = parse_builtin, help = text::alternatives(Builtin::ALL.iter().map(|builtin| builtin.name)))]
    builtin: Builtin,
}

impl Bot {
    /// Every match starts bots this way, and setting up the full parser would be a quarter of that start.
    pub fn if_plainly_asked() -> Option<Bot> {
        match &Vec::from_iter(std::env::args_os().skip(1))[..] {
            [command, name] if command == "bot" => Builtin::named(name.to_str()?).map(|builtin| Bot { builtin }),
            _ => None,
        }
    }

    pub fn run(self) -> Result<()> {
        if io::stdin().is_terminal() {
            console::note("Waiting for protocol messages on stdin, one a line. Ctrl-D ends.");
        }
        referee_bots::serve(self.builtin.start).map_err(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Error::OutputClosed,
            _ => Error::Input(format!(
                "cannot follow the input: {}\nSee protocol.md for the messages.",
                text::inert(&error.to_string())
            )),
        })
    }
}

fn parse_builtin(name: &str) -> Result<Builtin, String> {
    choose(name, &Builtin::ALL.iter().map(|builtin| (builtin.name, *builtin)).collect::<Vec<_>>())
}
