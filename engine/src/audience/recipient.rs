//! Whom a report is made for.

use super::viewer::Viewer;
use crate::error::Result;
use crate::results::{Contest, Results};
use crate::spec::{BotId, Version};
use crate::text::Untrusted;

/// It says more than a [`Viewer`], because on a ladder a report is about one of its entrant's versions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Recipient {
    Everyone,
    /// The author of this bot or version.
    Author(BotId),
    /// The author of the excluded entry with this name.
    Excluded(Untrusted),
}

impl Recipient {
    pub fn viewer(&self, contest: &Contest) -> Viewer {
        match self {
            Recipient::Everyone => Viewer::Anyone,
            Recipient::Author(bot) => Viewer::Entrant(contest.plain_name(*bot).clone()),
            Recipient::Excluded(name) => Viewer::Entrant(name.clone()),
        }
    }
}

/// The author of the bot, the version or the excluded entry with this name.
pub fn entrant_named(results: &Results, name: &str) -> Result<Recipient> {
    let contest = results.contest();
    let wanted = Untrusted::name(name);
    // On a ladder, a bot that has never passed a check has versions, and is excluded too.
    let has_played =
        contest.find(&wanted).is_some_and(|bot| contest.version(bot).is_none_or(|version| version.has_passed));
    if !has_played && contest.lineup().exclusion_of(&wanted).is_some() {
        return Ok(Recipient::Excluded(wanted));
    }
    results.bot_named(name).map(Recipient::Author)
}

/// Everyone who gets a report of their own, with their name. Builtins get one only if there are no other bots.
pub fn entrants(contest: &Contest) -> Vec<(&Untrusted, Recipient)> {
    let are_all_builtins = contest.bots().iter().all(|spec| spec.command().is_none());
    let mut entrants = Vec::new();
    for (bot, spec) in contest.bots().iter_enumerated() {
        let plays_now = contest.version(bot).is_none_or(Version::is_active);
        if plays_now && (are_all_builtins || spec.command().is_some()) {
            entrants.push((contest.plain_name(bot), Recipient::Author(bot)));
        }
    }
    for entry in &contest.lineup().excluded {
        entrants.push((&entry.name, Recipient::Excluded(entry.name.clone())));
    }
    entrants
}
