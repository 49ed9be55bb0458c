//! A run as a file and flags describe it, before defaults are filled in.

use std::path::PathBuf;

use rand::RngExt;

use super::limits::{LimitChoices, SandboxChoices};
use super::rules::RuleChoices;
use super::schedule::inapplicable;
use crate::error::{Error, Result};
use crate::prepare;
use crate::schedule::unsharded_matches;
use crate::spec::{BotSpec, ScheduleKind, SequentialTest, Settings, Shard};
use crate::text::Untrusted;

pub(super) const DEFAULT_GAMES: u32 = 100;
/// Keeps game ids small enough to be exact as JSON numbers.
const MAX_TOTAL_GAMES: u64 = 1_000_000_000_000;

#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub name: Option<Untrusted>,
    pub schedule: Option<ScheduleKind>,
    pub games: Option<u32>,
    pub rounds: Option<u32>,
    pub stages: Option<u32>,
    pub panel: Option<Vec<Untrusted>>,
    pub seed: Option<Untrusted>,
    pub rules: RuleChoices,
    pub limits: LimitChoices,
    pub wire: bool,
    pub heat: bool,
    pub file: Option<PathBuf>,
    pub sandbox: SandboxChoices,
    pub shard: Option<Shard>,
    pub test: Option<SequentialTest>,
    pub no_pin: bool,
}

impl Draft {
    /// Fills in the defaults, and checks that the choices fit together.
    pub fn resolve(self, bots: Vec<BotSpec>) -> Result<Settings> {
        let kind = self.schedule.unwrap_or_default();
        if let Some(advice) = self.rounds.and_then(|_| inapplicable("rounds", kind)) {
            return Err(Error::Input(format!("--rounds does not apply to a {kind} schedule: {advice}")));
        }
        if self.shard.is_some() && kind.depends_on_results() {
            return Err(Error::Input(format!(
                "--shard does not apply to a {kind} schedule, whose pairings depend on earlier results\n\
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
            schedule: kind,
            games: self.games.unwrap_or(DEFAULT_GAMES),
            rounds: self.rounds.unwrap_or(1),
            stages: self.stages,
            panel: self.panel.unwrap_or_default(),
            seed: self.seed.unwrap_or_else(random_seed),
            rules: self.rules.resolve().map_err(|error| Error::Input(error.to_string()))?,
            limits,
            bots,
            wire: self.wire,
            file: self.file,
            sandbox,
            excluded: Vec::new(),
            shard: self.shard,
            test: self.test,
            anchor: None,
            no_pin: self.no_pin,
            skipped: Vec::new(),
            roster: None,
            heat: self.heat,
            bench: None,
            tuning: None,
            ladder: None,
        };
        prepare::check_layout(&settings)?;
        if unsharded_matches(&settings).saturating_mul(settings.games.into()) > MAX_TOTAL_GAMES {
            return Err(Error::Input("a run has at most a trillion games: lower `games` or `rounds`".into()));
        }
        Ok(settings)
    }
}

pub fn random_seed() -> Untrusted {
    format!("{:032x}", rand::rng().random::<u128>()).into()
}
