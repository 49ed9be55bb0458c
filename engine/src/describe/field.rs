//! What the organiser should know about how the bots of a run were found and named. Everything returned is escaped.

use crate::spec::{BotSpec, Member, Settings};
use crate::text;

/// What intake decided for each bot that did not say itself how to run.
pub fn choices(settings: &Settings) -> impl Iterator<Item = String> {
    settings.bots.iter().filter_map(|bot| Some(format!("{} {}", bot.name, bot.command()?.chosen.as_ref()?)))
}

pub fn roster_problems(settings: &Settings) -> impl Iterator<Item = String> {
    let members = settings.roster.iter().flat_map(|roster| &roster.members);
    members.filter_map(|Member { bot, problem, .. }| Some(format!("{bot}: {}", problem.as_ref()?)))
}

/// Which is which, of bots that would have had the same name. It may hold the organiser's paths.
pub fn legend(settings: &Settings) -> Option<String> {
    let entry =
        |bot: &BotSpec| Some(format!("{} is `{}`", bot.name, text::shorten(&bot.argument.as_ref()?.to_string(), 200)));
    let entries: Vec<String> = settings.bots.iter().filter_map(entry).collect();
    (!entries.is_empty()).then(|| entries.join(", and ") + ".")
}
