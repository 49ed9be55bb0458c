//! A ladder's refusals, with the advice that an organiser needs at the command line.

use std::path::Path;

use referee_engine::error::{Error, Result};
use referee_engine::ladder::{LadderError, LadderResult, Refusal};
use referee_engine::spec::LADDER_FILE;
use referee_engine::text;

use crate::print::console;

pub trait Explained<T> {
    /// Turns a refusal into an error about the input. `ladder` is the folder as the user named it.
    fn explained(self, ladder: &Path) -> Result<T>;
}

impl<T> Explained<T> for LadderResult<T> {
    fn explained(self, ladder: &Path) -> Result<T> {
        self.map_err(|error| match error {
            LadderError::Refused(refusal) => Error::Input(explain(&refusal, ladder)),
            LadderError::Failed(error) => error,
        })
    }
}

/// The cause, and the fix on the next line.
pub fn explain(refusal: &Refusal, ladder: &Path) -> String {
    let folder = text::path(ladder);
    match refusal {
        Refusal::NoSandbox => format!(
            "entrants' code would run with all your rights, as {refusal}\n\
             Set sandbox = true in {LADDER_FILE} before there are games, or make a new ladder with --sandbox."
        ),
        Refusal::Closed { .. } => {
            format!("{refusal}\nThe organiser can change `closes` in {LADDER_FILE}, or use `referee ladder extend`.")
        }
        Refusal::ClassNeedsSandbox => format!(
            "{refusal}\nSet sandbox = true in {LADDER_FILE}, and give `referee ladder rejudge {folder}`. \
             If you trust the code, write this line there instead: sandbox = false"
        ),
        Refusal::NoDeadline => {
            format!("{refusal}\nSet `closes` in {LADDER_FILE}, or name a milestone with --milestone.")
        }
        Refusal::NotPlaced => {
            let run = console::results_command("ladder run", ladder, "");
            format!("{refusal}\nLet the site play on, or place them with: {run}")
        }
        Refusal::NotLater { .. } => format!("{refusal}\nGive a later time."),
        Refusal::NoSuchMilestone { known, .. } if known.is_empty() => format!("{refusal}\nLeave --milestone out."),
        Refusal::NoSuchMilestone { known, .. } => {
            format!("{refusal}\nName {}.", text::alternatives(known.iter().map(String::as_str)))
        }
        Refusal::NoRoster => format!("{refusal}\nSet `roster` in {LADDER_FILE}, or name the entrants."),
        Refusal::LooksLike { known, .. } => {
            format!("{refusal}\nWrite {known} if it is the same one, or else choose a name that differs more.")
        }
        Refusal::Renamed { new, .. } => format!("{refusal}\nName {new} instead."),
        Refusal::NoEntrant { .. } => format!("{refusal}\nOnly an entrant's bot can be renamed or forgotten."),
        Refusal::ConditionsChanged { changes } => {
            let file = ladder.join(LADDER_FILE);
            format!(
                "{} has changed since the ladder's games were played: {changes}\n\
                 Games under different rules or limits cannot be rated together. Put it back, or start a new season:\n  \
                 referee ladder new NEW-FOLDER --from {}\n\
                 If the old settings were a mistake, this gives up all the games, and checks every bot again:\n  \
                 referee ladder rejudge {}",
                text::path(&file),
                text::shell_word(&file.to_string_lossy()),
                text::shell_word(&ladder.to_string_lossy())
            )
        }
        Refusal::AlreadyRunning => format!(
            "another referee is already running {folder}\n\
             It will play any version that you add. `referee leaderboard` works meanwhile."
        ),
        Refusal::AlreadyServed => format!("another referee is already serving {folder}\nStop that one first."),
        Refusal::NoteTooLong { .. } => format!("{refusal}\nShorten it."),
        Refusal::Full { .. } => format!("{refusal}\nRetire some."),
        Refusal::NameOfBuiltin => format!("{refusal}\nGive it another with --name."),
        Refusal::NoSuchBot { name, closest } => {
            let advice = match closest {
                Some(meant) => format!("Did you mean {meant}?"),
                None => "`referee leaderboard` lists them.".into(),
            };
            format!("{folder} has no bot named {name}\n{advice}")
        }
        Refusal::NotPassed { version } => {
            format!(
                "cannot restore {version}: it has not passed its check\nAdd it again, fixed or as it is, and it gets a new check."
            )
        }
        Refusal::OutdatedBuiltin { version } => {
            format!("cannot restore {version}: it is a builtin of another release\nAdd the builtin again instead.")
        }
        Refusal::NotActive { bot, .. } => format!("{refusal}\nTo take the whole bot out, name only {bot}."),
        Refusal::CannotInvite { .. } | Refusal::CannotRename { .. } => format!("{refusal}\nChoose another name."),
        Refusal::NotInvited { .. } => format!("{refusal}\nGive the name as it was invited."),
        Refusal::TooFewForFinal => format!("{refusal}\nAdd or restore one."),
        Refusal::StoppedWorking { .. } => format!(
            "{refusal}\nPut back what the warnings name. If the bot is at fault, `referee ladder rejudge {} NAME` \
             checks it again, and its last version that passes then plays.",
            text::shell_word(&ladder.to_string_lossy())
        ),
        // The first has its advice in it. Only an entrant on the site meets the others.
        Refusal::NoUsableName(_)
        | Refusal::NoFileName
        | Refusal::TooLarge { .. }
        | Refusal::CutOff
        | Refusal::TooSlow
        | Refusal::AlreadySending
        | Refusal::HourlyLimit { .. }
        | Refusal::Unreadable(_)
        | Refusal::StorageFull { .. }
        | Refusal::NotYours
        | Refusal::Retired => refusal.to_string(),
    }
}
