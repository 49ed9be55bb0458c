//! A run as a file and flags describe it, before defaults are filled in.

use std::path::PathBuf;

use rand::RngExt;

use super::schedule::misfit;
use super::{BotSpec, Format, LimitChoices, RuleChoices, SandboxChoices, Settings, sandbox};
use crate::error::{Error, Result};
use crate::schedule::{self, SequentialTest, Shard};

/// Game ids must stay exact in JSON.
const MAX_TOTAL_GAMES: u64 = 1_000_000_000_000;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub name: Option<String>,
    pub schedule: Option<Format>,
    pub games: Option<u32>,
    pub rounds: Option<u32>,
    pub stages: Option<u32>,
    pub panel: Option<Vec<String>>,
    pub seed: Option<String>,
    pub rules: RuleChoices,
    pub limits: LimitChoices,
    pub wire: bool,
    pub file: Option<PathBuf>,
    pub sandbox: SandboxChoices,
    pub shard: Option<Shard>,
    pub test: Option<SequentialTest>,
}

impl Draft {
    /// These choices, with the gaps filled from `base`.
    pub(super) fn or(self, base: Draft) -> Draft {
        Draft {
            name: self.name.or(base.name),
            schedule: self.schedule.or(base.schedule),
            games: self.games.or(base.games),
            rounds: self.rounds.or(base.rounds),
            stages: self.stages.or(base.stages),
            panel: self.panel.or(base.panel),
            seed: self.seed.or(base.seed),
            rules: self.rules.or(base.rules),
            limits: self.limits.or(base.limits),
            wire: self.wire || base.wire,
            file: self.file.or(base.file),
            sandbox: self.sandbox.or(base.sandbox),
            shard: self.shard.or(base.shard),
            test: self.test.or(base.test),
        }
    }

    pub fn resolve(self, bots: Vec<BotSpec>) -> Result<Settings> {
        let format = self.schedule.unwrap_or_default();
        if let Some(advice) = self.rounds.and_then(|_| misfit("rounds", format)) {
            return Err(Error::Input(format!("--rounds does not apply to a {format} schedule: {advice}")));
        }
        if self.shard.is_some() && matches!(format, Format::Swiss | Format::Knockout) {
            return Err(Error::Input(format!(
                "--shard does not apply to a {format} schedule, whose pairings depend on earlier results\n\
                 Run it on one machine, or use a round-robin or a gauntlet."
            )));
        }
        if self.shard.is_some() && self.seed.is_none() {
            return Err(Error::Input(
                "--shard needs a seed, the same for every shard\nSet `seed` in the file, or give --seed.".into(),
            ));
        }
        let (sandbox, limits) = self.sandbox.resolve(self.limits)?;
        let settings = Settings {
            name: self.name.unwrap_or_else(|| "match".into()),
            schedule: format,
            games: self.games.unwrap_or(100),
            rounds: self.rounds.unwrap_or(1),
            stages: self.stages,
            panel: self.panel.unwrap_or_default(),
            seed: self.seed.unwrap_or_else(|| format!("{:032x}", rand::rng().random::<u128>())),
            rules: self.rules.resolve().map_err(|error| Error::Input(error.to_string()))?,
            limits,
            bots,
            wire: self.wire,
            file: self.file,
            sandbox,
            excluded: Vec::new(),
            shard: self.shard,
            test: self.test,
        };
        sandbox::check_layout(&settings)?;
        if schedule::unsharded_matches(&settings).saturating_mul(settings.games.into()) > MAX_TOTAL_GAMES {
            return Err(Error::Input("a run has at most a trillion games: lower `games` or `rounds`".into()));
        }
        Ok(settings)
    }
}
