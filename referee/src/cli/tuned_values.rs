//! `referee tune --write`, which also ends a tuning run that was resumed.

use std::path::PathBuf;

use referee_engine::error::{Error, Result};
use referee_engine::measure::Tuning;
use referee_engine::prepare::intake::COPIES_FOLDER;
use referee_engine::spec::{BOT_FILE, BotSpec, values_text};
use referee_engine::stats::mirrored_lead;
use referee_engine::store::Reader;
use referee_engine::{config, text};

use crate::print::console;

/// The bot's `bot.toml`, unless that is only a copy.
pub fn own_bot_file(bot: &BotSpec) -> Option<PathBuf> {
    let folder = &bot.command()?.dir;
    Some(folder.join(BOT_FILE)).filter(|file| file.is_file() && !folder.iter().any(|part| part == COPIES_FOLDER))
}

/// Carries out `--write`, if these are the results of a finished `tune` that was given it.
pub fn write_best(results: &Reader) -> Result<()> {
    let Some(plan) = results.settings().tuning.filter(|plan| plan.writes) else { return Ok(()) };
    let tuning = Tuning::read(results, plan, &results.summary()?)?;
    let values = tuning.changed_values();
    let [_, _, highest_lead] = mirrored_lead(&tuning.evidence);
    let file = results.settings().bots.first().and_then(own_bot_file);
    let file = file.ok_or_else(|| Error::Failed("the bot's bot.toml is gone, so nothing was written".into()))?;
    let shown = text::path(&file);
    if !tuning.is_measured() {
        console::note(format_args!("{shown} is left as it was."));
    } else if values.is_empty() {
        console::note(format_args!("{shown} has the best values already."));
    } else if highest_lead < 0.0 || tuning.evidence.samples == 0 {
        console::note(format_args!("{shown} is left as it was, as the values did worse in the test."));
    } else {
        config::write_defaults(&file, &values)?;
        console::note(format_args!("Wrote {} to {shown}", values_text(&values)));
    }
    Ok(())
}
