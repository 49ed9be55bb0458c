//! `referee tune --write`: making the best values the defaults in the bot's `bot.toml`.

use std::path::PathBuf;

use super::tuning::Tuning;
use crate::error::{Error, Result};
use crate::prepare::intake::COPIES_FOLDER;
use crate::spec::{BOT_FILE, BotSpec, Run, TuningPlan, values_text};
use crate::stats::lead_in_test;
use crate::{config, text};

/// The bot's `bot.toml`, unless that is only a copy.
pub fn own_bot_file(bot: &BotSpec) -> Option<PathBuf> {
    let folder = &bot.command()?.dir;
    let file = folder.join(BOT_FILE);
    let is_copy = folder.iter().any(|part| part == COPIES_FOLDER);
    (file.is_file() && !is_copy).then_some(file)
}

/// Carries out `--write`, if the tuning was given it. Doing this twice is the same as doing it once.
pub(crate) fn write_tuned_values(run: &Run, tuning: &Tuning) -> Result<()> {
    if !tuning.plan.writes {
        return Ok(());
    }
    let Some(file) = own_bot_file(&run.lineup.bots[TuningPlan::TUNED]) else {
        return Err(Error::Failed("the bot's bot.toml is gone, so nothing was written".into()));
    };
    let shown = text::path(&file);
    let values = tuning.changed_values();
    let [lead, _, _] = lead_in_test(&tuning.evidence);
    let in_file = config::read_defaults(&file)?;
    let is_written = values.iter().all(|(name, best)| in_file.get(name) == Some(best));
    let mut to_change = tuning.params.iter().filter(|param| values.contains_key(&param.name));
    // What the author has set since the run began must not be lost.
    let is_edited = to_change.any(|param| in_file.get(&param.name) != Some(&param.declared.value));

    if !tuning.is_measured() {
        log::info!("{shown} is left as it was.");
    } else if is_written {
        log::info!("{shown} has the best values already.");
    } else if lead <= 0.0 {
        log::info!("{shown} is left as it was, as the values did no better than the defaults in the test.");
    } else if tuning.evidence.has_new_bot_more_faults() {
        log::info!("{shown} is left as it was, as the values caused more faults in the test.");
    } else if is_edited {
        log::info!("{shown} is left as it was, as its defaults have been changed since the run began.");
    } else {
        config::write_defaults(&file, &values)?;
        log::info!("Wrote {} to {shown}", values_text(&values));
    }
    Ok(())
}
