//! `referee ladder`.

mod entrants;
mod final_round;
mod invitations;
mod new;
mod record;
mod refusals;
mod run;
mod versions;

use clap::Subcommand;
use referee_engine::error::Result;

pub use self::refusals::Explained;

#[derive(Subcommand)]
pub enum LadderCommand {
    /// Make a ladder, with four builtins on it
    #[command(after_help = "Example:\n  referee ladder new lab")]
    New(Box<new::New>),
    /// Copy, build and check bots, each as its next version; exit 1 if any is rejected
    #[command(after_help = "Example:\n  referee ladder add lab mybot --note \"hides in corners\"")]
    Add(versions::Add),
    /// Play until every active version is placed
    #[command(after_help = "Example:\n  referee ladder run lab")]
    Run(run::Run),
    /// Show a bot's versions, and whether each is better than what it replaced
    #[command(after_help = "Example:\n  referee ladder history lab mybot")]
    History(versions::History),
    /// Take a bot out; its games and ratings stay
    #[command(after_help = "Example:\n  referee ladder retire lab mybot")]
    Retire(versions::Retire),
    /// Make an earlier version active again
    #[command(after_help = "Example:\n  referee ladder restore lab mybot@2")]
    Restore(versions::Restore),
    /// Close entries, and play the active versions afresh as a tournament
    #[command(after_help = "Example:\n  referee ladder final lab --schedule knockout --out final.db")]
    Final(final_round::Final),
    /// Make a link for each entrant, which signs them in to `referee serve`
    #[command(after_help = "Example:\n  referee ladder invite club ada bo --format csv")]
    Invite(invitations::Invite),
    /// Make an entrant's link and token stop working
    #[command(after_help = "Example:\n  referee ladder revoke club bo")]
    Revoke(invitations::Revoke),
    /// Give one entrant more time, before or after the deadline
    #[command(after_help = "Example:\n  referee ladder extend club ada --until 2027-02-07")]
    Extend(entrants::Extend),
    /// Give a bot another name; it keeps its versions, games and links
    #[command(after_help = "Example:\n  referee ladder rename club ada falcon")]
    Rename(entrants::Rename),
    /// Erase an entrant's sources, logs, notes, links and rows for good; their scores stay
    #[command(after_help = "Example:\n  referee ladder forget club bo")]
    Forget(entrants::Forget),
    /// Copy the source of each version that counts, for a tool such as JPlag or Dolos
    #[command(after_help = "Example:\n  referee ladder sources club sources")]
    Sources(entrants::Sources),
    /// List what was handed in, checked, restored and retired, when, and by whom
    #[command(after_help = "Example:\n  referee ladder log club ada")]
    Log(record::Log),
    /// Give up some bots' games, or everyone's, and check them again; exit 1 if any is rejected
    #[command(after_help = "Example:\n  referee ladder rejudge club ada bo")]
    Rejudge(record::Rejudge),
    /// Copy the whole ladder, also while it is played or served
    #[command(after_help = "Example:\n  referee ladder backup club backups/club-monday")]
    Backup(record::Backup),
}

impl LadderCommand {
    pub fn run(self) -> Result<()> {
        match self {
            LadderCommand::New(command) => command.run(),
            LadderCommand::Add(command) => command.run(),
            LadderCommand::Run(command) => command.run(),
            LadderCommand::History(command) => command.run(),
            LadderCommand::Retire(command) => command.run(),
            LadderCommand::Restore(command) => command.run(),
            LadderCommand::Invite(command) => command.run(),
            LadderCommand::Revoke(command) => command.run(),
            LadderCommand::Extend(command) => command.run(),
            LadderCommand::Rename(command) => command.run(),
            LadderCommand::Forget(command) => command.run(),
            LadderCommand::Sources(command) => command.run(),
            LadderCommand::Log(command) => command.run(),
            LadderCommand::Rejudge(command) => command.run(),
            LadderCommand::Backup(command) => command.run(),
            LadderCommand::Final(command) => command.run(),
        }
    }
}
