//! `referee ladder invite` and `revoke`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::error::Result;
use referee_engine::export::json;
use referee_engine::ladder::{Ladder, Role};
use referee_engine::text::Untrusted;

use super::refusals::Explained;
use crate::cli::options::Output;
use crate::print::table::Format;
use crate::print::{console, invitations};

#[derive(Args)]
pub struct Invite {
    /// The ladder's folder
    dir: PathBuf,
    /// Each entrant's public name, which is also their bot's
    #[arg(value_name = "NAME", required_unless_present = "roster")]
    names: Vec<String>,
    /// Invite each row of the roster that has no link yet, and print its columns too
    #[arg(long, conflicts_with_all = ["names", "staff"])]
    roster: bool,
    /// Invite teachers and assistants, who see everything and can extend, retire and rejudge
    #[arg(long)]
    staff: bool,
    #[command(flatten)]
    output: Output,
}

impl Invite {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        let role = if self.staff { Role::Staff } else { Role::Entrant };
        let invited = if self.roster { ladder.invite_roster() } else { ladder.invite(&self.names, role) };
        let invited = invited.explained(ladder.path())?;
        console::print(|out| invitations::write(out, &invited, self.output.format))?;
        if invited.is_empty() {
            console::note("Every row of the roster has had its link. To replace one, invite its bot by name.");
            return Ok(());
        }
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
