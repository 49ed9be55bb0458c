//! `referee ladder invite` and `revoke`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::error::Result;
use referee_engine::export::json;
use referee_engine::ladder::{Invitation, Ladder, Role};
use referee_engine::text::Untrusted;

use super::refusals::Explained;
use crate::cli::options::Output;
use crate::print::console::{self, STRONG, paint};
use crate::print::table::{Cell, Format, Table};

#[derive(Args)]
pub struct Invite {
    /// The ladder's folder
    dir: PathBuf,
    /// Each entrant's public name, which is also their bot's
    #[arg(value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Invite teachers and assistants, who enter no bot and see every game
    #[arg(long)]
    staff: bool,
    #[command(flatten)]
    output: Output,
}

impl Invite {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        let role = if self.staff { Role::Staff } else { Role::Entrant };
        let invitations = ladder.invite(&self.names, role).explained(ladder.path())?;
        console::print(|out| match self.output.format {
            Format::Json => json::write_line(out, &invitations),
            // A table would cut the links to fit the screen.
            Format::Table => invitations
                .iter()
                .try_for_each(|Invitation { bot, link, .. }| writeln!(out, "{}\n  {link}", paint(STRONG, bot))),
            format => {
                let mut table = Table::new(["bot", "token", "link"]);
                table.rows.extend(
                    invitations.iter().map(|Invitation { bot, token, link }| {
                        vec![Cell::text(bot), Cell::text(token), Cell::text(link)]
                    }),
                );
                table.write(out, format)
            }
        })?;
        console::note(
            "Give each person their own link, and no other. It cannot be shown again, but inviting them again replaces it.",
        );
        Ok(())
    }
}

#[derive(Args)]
pub struct Revoke {
    /// The ladder's folder
    dir: PathBuf,
    /// The entrant or member of staff
    name: String,
    #[command(flatten)]
    output: Output,
}

impl Revoke {
    pub fn run(self) -> Result<()> {
        let bot = Untrusted::name(&self.name);
        Ladder::open_despite_settings(&self.dir)?.revoke(&bot).explained(&self.dir)?;
        console::note(format_args!(
            "{bot} is signed out everywhere. If they have a bot, it plays on unless you retire it."
        ));
        let revoked = serde_json::json!([{"bot": bot, "token": null, "link": null}]);
        console::print(|out| if self.output.format == Format::Json { json::write_line(out, &revoked) } else { Ok(()) })
    }
}
