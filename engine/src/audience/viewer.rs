//! What one viewer may see of a contest.

use super::game::VisibleGame;
use super::redact::Redactor;
use crate::record::{Fault, Finding, GameRecord};
use crate::results::Contest;
use crate::spec::{BotId, Command, VersionId};
use crate::text::{Explanation, Untrusted};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Viewer {
    #[default]
    Anyone,
    /// The author of the bot with this name. On a ladder, the name has no version number.
    Entrant(Untrusted),
    /// A teacher or an assistant, with their name.
    Staff(Untrusted),
    /// A screen that staff have set up for a room. It sees every game, and otherwise what anyone does.
    Projector,
}

impl Viewer {
    /// The name of their bot.
    pub fn name(&self) -> Option<&Untrusted> {
        match self {
            Viewer::Anyone | Viewer::Staff(_) | Viewer::Projector => None,
            Viewer::Entrant(name) => Some(name),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GamesShown {
    ToEveryone,
    /// A bot's fleets give its habits away, so a ladder can keep each game to its two entrants.
    ToTheirEntrants,
}

/// A viewer of one contest. A method gives `None` for what this viewer may not see, and redacts what it does give.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    contest: &'a Contest,
    viewer: &'a Viewer,
    games_shown: GamesShown,
}

impl<'a> Audience<'a> {
    pub fn new(contest: &'a Contest, viewer: &'a Viewer, games_shown: GamesShown) -> Audience<'a> {
        Audience { contest, viewer, games_shown }
    }

    pub fn owns(&self, bot: BotId) -> bool {
        self.viewer.name() == Some(self.contest.plain_name(bot))
    }

    /// Whether the viewer may read what this bot, its build and its entrant have written.
    pub fn may_read(&self, bot: BotId) -> bool {
        self.owns(bot) || matches!(self.viewer, Viewer::Staff(_))
    }

    /// Whether the viewer may see the games between these two bots.
    pub fn may_see_games(&self, bots: [BotId; 2]) -> bool {
        let is_builtin = |&bot: &BotId| self.contest.bots()[bot].command().is_none();
        match self.games_shown {
            GamesShown::ToEveryone => true,
            GamesShown::ToTheirEntrants if matches!(self.viewer, Viewer::Staff(_) | Viewer::Projector) => true,
            GamesShown::ToTheirEntrants => bots.iter().all(is_builtin) || bots.iter().any(|&bot| self.owns(bot)),
        }
    }

    pub fn game(&self, game: GameRecord) -> Option<VisibleGame<'a>> {
        if !self.may_see_games(game.bots.0) {
            return None;
        }
        let is_own = game.bots.map(|bot| self.may_read(bot));
        Some(VisibleGame::new(self.contest, game, is_own))
    }

    /// A fault that the viewer's own bot made in a game that is not stored.
    pub fn own_fault(&self, bot: BotId, fault: &Fault) -> Option<Fault> {
        Some(self.own_redactor(bot.as_version())?.fault(fault))
    }

    /// The steps of a version's check.
    pub fn findings(&self, version: VersionId, findings: &[Finding]) -> Option<Vec<Finding>> {
        let redactor = self.own_redactor(version)?;
        Some(findings.iter().map(|finding| redactor.finding(finding)).collect())
    }

    /// What the entrant wrote about a version. These are their own words, so nothing is hidden.
    pub fn note(&self, version: VersionId) -> Option<&'a Untrusted> {
        let note = &self.contest.version(version.as_bot())?.note;
        self.may_read(version.as_bot()).then_some(note)
    }

    /// Why a version was rejected.
    pub fn reason(&self, version: VersionId) -> Option<Explanation> {
        let reason = self.contest.version(version.as_bot())?.reason.as_ref()?;
        Some(self.own_redactor(version)?.explanation(reason))
    }

    /// Why the viewer's own entry did not play.
    pub fn exclusion(&self) -> Option<Explanation> {
        let exclusion = self.contest.lineup().exclusion_of(self.viewer.name()?)?;
        Some(refusal(self.contest, &exclusion.reason))
    }

    fn own_redactor(&self, version: VersionId) -> Option<Redactor<'a>> {
        let bot = version.as_bot();
        self.may_read(bot).then(|| Redactor::of_bot(self.contest, bot, true))
    }
}

/// The steps of a trial upload's check, for the entrant who sent it. `given` is the organiser's `[entry]`.
pub fn trial_findings(contest: &Contest, given: Option<&Command>, findings: &[Finding]) -> Vec<Finding> {
    let redactor = Redactor::of_trial(contest, given);
    findings.iter().map(|finding| redactor.finding(finding)).collect()
}

/// Why an entry or an upload was turned away, for the entrant who sent it.
pub fn refusal(contest: &Contest, why: &Explanation) -> Explanation {
    Redactor::of_excluded(contest).explanation(why)
}
