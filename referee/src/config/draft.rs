//! A run as a file and flags describe it, before defaults are filled in.

use rand::RngExt;

use super::schedule::misfit;
use super::{BotSpec, Format, LimitChoices, RuleChoices, Settings};
use crate::error::{Error, Result};
use crate::schedule;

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
        }
    }

    pub fn resolve(self, bots: Vec<BotSpec>) -> Result<Settings> {
        let format = self.schedule.unwrap_or_default();
        if let Some(advice) = self.rounds.and_then(|_| misfit("rounds", format)) {
            return Err(Error::Input(format!("--rounds does not apply to a {format} schedule: {advice}")));
        }
        let settings = Settings {
            name: self.name.unwrap_or_else(|| "match".into()),
            schedule: format,
            games: self.games.unwrap_or(100),
            rounds: self.rounds.unwrap_or(1),
            stages: self.stages,
            panel: self.panel.unwrap_or_default(),
            seed: self.seed.unwrap_or_else(|| format!("{:032x}", rand::rng().random::<u128>())),
            rules: self.rules.resolve().map_err(|error| Error::Input(error.to_string()))?,
            limits: self.limits.resolve(),
            bots,
            wire: self.wire,
        };
        if schedule::total_games(&settings) > MAX_TOTAL_GAMES {
            return Err(Error::Input("a run has at most a trillion games: lower `games` or `rounds`".into()));
        }
        Ok(settings)
    }
}
