//! Bots on the command line, of which some may be a ladder's versions, such as `lab/mybot@3`.

use std::path::{self, Path};

use super::folder::Ladder;
use super::preparing::spec_of;
use super::reading::is_ladder;
use crate::config::{self, RuleChoices, RunChoices};
use crate::error::{Error, Result};
use crate::prepare::intake::{self, COPIES_FOLDER};
use crate::spec::{BotSpec, Kind, LADDER_FILE, Status};
use crate::text::{self, Untrusted};

/// Reads each BOT. A ladder's version brings that ladder's rules, limits, sandbox and packages into `choices`, unless
/// those say otherwise.
pub fn read_bots(arguments: &[String], choices: &mut RunChoices) -> Result<Vec<BotSpec>> {
    config::bots_from_arguments(arguments, &mut |argument| {
        let Some((folder, name)) = split(argument) else { return Ok(None) };
        Ladder::open(folder)?.version_as_bot(name, choices).map(Some)
    })
}

/// A ladder's folder, and what follows it.
fn split(argument: &str) -> Option<(&Path, &str)> {
    let (folder, name) = argument.rsplit_once(path::is_separator)?;
    let is_version = !name.is_empty() && !Path::new(argument).exists() && is_ladder(Path::new(folder));
    is_version.then_some((Path::new(folder), name))
}

impl Ladder {
    /// It plays from a copy of its source, so the ladder is left as it is. Values may follow the name.
    fn version_as_bot(&self, name: &str, choices: &mut RunChoices) -> Result<BotSpec> {
        let (name, values) = name.rsplit_once(':').filter(|(_, values)| values.contains('=')).unwrap_or((name, ""));
        let stored = self.find(name).map_err(|error| {
            let advice = "`referee leaderboard DIR --all-versions` lists them.";
            Error::Input(format!("{}: {error}\n{advice}", text::path(&self.path)))
        })?;
        let conditions = self.conditions_of_games()?;
        let RuleChoices { preset, size, .. } = choices.conditions.rules;
        if preset.is_none() && size.is_none() {
            choices.conditions = choices.conditions.clone().like(&conditions.rules, &conditions.limits);
        }
        let mut bot = spec_of(&stored);
        if matches!(bot.kind, Kind::Builtin(_)) {
            return Ok(bot);
        }
        if stored.source.is_none() || stored.program.is_none() {
            let why = if stored.version.status == Status::Rejected { "was rejected" } else { "has been erased" };
            return Err(Error::Input(format!("{} {why}, and has no program to run", bot.name)));
        }

        // It may be a stranger's code.
        if conditions.sandbox && choices.conditions.sandbox.is_none() {
            choices.conditions.sandbox = Some(true);
            choices.conditions.sandbox_read.extend(self.file.choices.sandbox_read.iter().cloned());
        }
        if choices.file.is_none() && !conditions.python_packages.is_empty() {
            choices.conditions.python_packages = conditions.python_packages;
            choices.file = Some(self.dir.join(LADDER_FILE));
        }

        let source = self.source_of(&stored);
        let copy = intake::copy_version(Path::new(COPIES_FOLDER), &bot.name, &source)?;
        bot = bot.inside(&config::real_path(&copy).map_err(Error::Input)?);
        if let Kind::Command(command) = &mut bot.kind
            && !values.is_empty()
        {
            config::set_values(command, values)?;
            bot.name = Untrusted::name(&format!("{}:{values}", bot.name.raw()));
        }
        Ok(bot)
    }
}
