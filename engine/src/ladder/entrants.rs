//! The people who upload their own bots to a ladder.

use std::fs;

use referee_bots::Builtin;
use serde::Serialize;
use walkdir::WalkDir;

use super::folder::{Ladder, spec_of};
use crate::config::{check_bot_name, random_seed};
use crate::error::{Error, Result, cause};
use crate::prepare::frozen::FrozenBot;
use crate::prepare::intake::disk_bytes;
use crate::spec::Settings;
use crate::text::Untrusted;

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8080";

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
pub struct Invitation {
    pub bot: Untrusted,
    pub token: String,
    pub link: String,
}

impl Ladder {
    /// A name that is invited again gets a new token, and its old one stops working.
    pub fn invite(&self, names: &[String]) -> Result<Vec<Invitation>> {
        if !self.file.conditions()?.sandbox {
            let advice =
                "Set sandbox = true in ladder.toml before there are games, or make a new ladder with --sandbox.";
            return Err(Error::Input(format!(
                "entrants' code would run with all your rights, as this ladder has no sandbox\n{advice}"
            )));
        }
        let (site, mut tokens) = (self.site_address(), Vec::<(Untrusted, String)>::new());
        for bot in names.iter().map(|name| Untrusted::name(name)) {
            let problem = match Builtin::named(bot.raw()) {
                Some(_) => Some("a builtin has this name".into()),
                None if tokens.iter().any(|(other, _)| *other == bot) => Some("it is named twice".into()),
                None => check_bot_name(&bot).err(),
            };
            if let Some(problem) = problem {
                return Err(Error::Input(format!("cannot invite {bot}: {problem}\nChoose another name.")));
            }
            tokens.push((bot, format!("{}{}", random_seed().raw(), random_seed().raw())));
        }
        self.store.invite(&tokens)?;
        let invitation = |(bot, token)| Invitation { bot, link: format!("{site}/join?token={token}"), token };
        Ok(tokens.into_iter().map(invitation).collect())
    }

    /// `url` from the settings, or else where the site was last served, or else where it is by default.
    fn site_address(&self) -> String {
        let last_served = || fs::read_to_string(self.work("address")).ok();
        self.file.site.url.clone().or_else(last_served).unwrap_or_else(|| format!("http://{DEFAULT_ADDRESS}"))
    }

    pub fn remember_address(&self, url: &str) -> Result<()> {
        let written = fs::create_dir_all(self.work("")).and_then(|()| fs::write(self.work("address"), url));
        written.map_err(|error| Error::Input(format!("cannot write to the ladder's folder: {}", cause(&error))))
    }

    /// What a bot's sources and builds take on the disk.
    pub fn stored_bytes(&self, bot: &Untrusted) -> Result<u64> {
        let mut stored = self.store.versions()?;
        stored.retain(|stored| stored.version.bot == *bot && stored.source.is_some());
        let mut folders =
            Vec::from_iter(stored.iter().flat_map(|stored| [self.source_of(stored), self.files_of(stored)]));
        folders.dedup();
        let files = folders.iter().flat_map(WalkDir::new).flatten().filter_map(|entry| entry.metadata().ok());
        Ok(files.map(|file| disk_bytes(file.len())).sum())
    }

    /// A version, ready to be started outside the ladder's own games.
    pub fn frozen(&self, id: usize, settings: &Settings) -> Result<FrozenBot> {
        let stored = self.store.versions()?.swap_remove(id);
        FrozenBot::new(spec_of(&stored), self.files_of(&stored), settings).map_err(Error::Failed)
    }
}
