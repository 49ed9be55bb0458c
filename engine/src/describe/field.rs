//! What the organiser should know about how the bots of a run were found and named. Everything returned is escaped.

use crate::spec::{Lineup, Member};
use crate::text;

/// What intake decided for each bot that did not say itself how to run.
pub fn choices(lineup: &Lineup) -> impl Iterator<Item = String> {
    lineup.bots.iter().filter_map(|bot| {
        let chosen = bot.command()?.chosen.as_ref()?;
        Some(format!("{} {chosen}", bot.name))
    })
}

pub fn roster_problems(lineup: &Lineup) -> impl Iterator<Item = String> {
    let members = lineup.roster.iter().flat_map(|roster| &roster.members);
    members.filter_map(|Member { bot, problem, .. }| Some(format!("{bot}: {}", problem.as_ref()?)))
}

/// Says which bot is which, if some would have had the same name. It may contain the organiser's paths.
pub fn legend(lineup: &Lineup) -> Option<String> {
    let mut entries = Vec::new();
    for bot in &lineup.bots {
        if let Some(argument) = &bot.argument {
            entries.push(format!("{} is `{}`", bot.name, text::shorten(&argument.to_string(), 200)));
        }
    }
    if entries.is_empty() { None } else { Some(entries.join(", and ") + ".") }
}
