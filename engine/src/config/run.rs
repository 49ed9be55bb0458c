//! A run as a file and flags describe it, before defaults are filled in.

use std::path::PathBuf;

use rand::RngExt;

use super::conditions::ConditionChoices;
use crate::error::{Error, Result};
use crate::prepare::{self, Host};
use crate::schedule::unsharded_matches;
use crate::spec::{Lineup, Mode, Recording, Run};
use crate::text::Untrusted;

/// Keeps game ids small enough to be exact as JSON numbers.
const MAX_TOTAL_GAMES: u64 = 1_000_000_000_000;

/// The choices that runs of every mode have.
#[derive(Clone, Debug, Default)]
pub struct RunChoices {
    pub name: Option<Untrusted>,
    pub seed: Option<Untrusted>,
    pub conditions: ConditionChoices,
    pub recording: Recording,
    pub no_pin: bool,
    /// The tournament file, if there is one.
    pub file: Option<PathBuf>,
}

/// A run that has not begun, and the machine that is to play it.
#[derive(Debug)]
pub struct NewRun {
    pub run: Run,
    pub host: Host,
}

impl RunChoices {
    /// Fills in the defaults, and checks that the choices fit together.
    pub fn resolve(self, lineup: Lineup, mode: Mode) -> Result<NewRun> {
        if mode.shard().is_some() && self.seed.is_none() {
            return Err(Error::Input(
                "--shard needs a seed, the same for every shard\nSet `seed` in the file, or give --seed.".into(),
            ));
        }
        let host = self.conditions.host(self.file.as_deref())?;
        let run = Run {
            name: self.name.unwrap_or_else(|| "match".into()),
            seed: self.seed.unwrap_or_else(random_seed),
            conditions: self.conditions.conditions()?,
            lineup,
            mode,
            recording: self.recording,
            no_pin: self.no_pin,
            file: self.file,
            default_anchor: None,
        };
        prepare::check_layout(&host, &run.lineup.bots, run.file.as_deref())?;
        if unsharded_matches(&run).saturating_mul(run.conditions.games.into()) > MAX_TOTAL_GAMES {
            return Err(Error::Input("a run has at most a trillion games: lower `games` or `rounds`".into()));
        }
        Ok(NewRun { run, host })
    }
}

pub fn random_seed() -> Untrusted {
    format!("{:032x}", rand::rng().random::<u128>()).into()
}
