//! How long a bot's fleets last, beside uniform ones, and whether they repeat.

use std::collections::HashSet;

use referee_bots::Builtin;
use referee_game::{Fleet, Rules};

use super::stand_in::StandIn;
use crate::error::Result;
use crate::pool::{GO_ON, Update, Workers};
use crate::stats::Estimate;
use crate::system::Cancel;

/// One builtin that does not learn, and one that does.
pub const SHOOTERS: [&str; 2] = ["density", "admiral"];
/// Hiding is measured on at most this many fleets, as it takes four games for each.
pub(super) const MAX_FLEETS: usize = 500;
/// Fleets repeat if fewer of them differ than this share of what chance gives.
const LEAST_VARIETY: f64 = 0.8;

#[derive(Clone, Debug)]
pub struct Hiding {
    pub fleets: usize,
    /// How many different ones there are among them, and among as many uniform fleets.
    pub different: usize,
    pub different_if_uniform: usize,
    /// For each of the [`SHOOTERS`].
    pub lasting: [Lasting; 2],
}

/// The shots that one shooter needs.
#[derive(Clone, Copy, Debug)]
pub struct Lasting {
    pub own: Estimate,
    pub uniform: Estimate,
}

impl Lasting {
    /// How many more shots the bot's fleets last than uniform ones.
    pub fn gain(self) -> Estimate {
        let margin = self.own.margin.zip(self.uniform.margin).map(|(own, uniform)| own.hypot(uniform));
        Estimate { mean: self.own.mean - self.uniform.mean, margin }
    }
}

/// A bot's fleets, with one list for each match.
pub(super) type Fleets = Vec<Vec<Fleet>>;

impl Hiding {
    /// `lasted` has the shots that each of the [`SHOOTERS`] needed for the bot's fleets.
    pub(super) fn new(
        rules: &Rules,
        fleets: &Fleets,
        lasted: [Option<Estimate>; 2],
        workers: Workers,
        cancel: &Cancel,
    ) -> Result<Option<Hiding>> {
        let [Some(first), Some(second)] = lasted else { return Ok(None) };
        let mut seeds = 0..;
        let draw = |of_match: &Vec<Fleet>| {
            seeds.by_ref().take(of_match.len()).map(|seed| Fleet::random(rules, seed)).collect()
        };
        let uniform: Fleets = fleets.iter().map(draw).collect();
        let [Some(first_uniform), Some(second_uniform)] = shots_to_sink(rules, &uniform, workers, cancel)? else {
            return Ok(None);
        };
        let different = |fleets: &Fleets| fleets.iter().flatten().collect::<HashSet<_>>().len();
        Ok(Some(Hiding {
            fleets: fleets.iter().map(Vec::len).sum(),
            different: different(fleets),
            different_if_uniform: different(&uniform),
            lasting: [Lasting { own: first, uniform: first_uniform }, Lasting { own: second, uniform: second_uniform }],
        }))
    }

    pub fn has_repeats(&self) -> bool {
        (self.different as f64) < LEAST_VARIETY * self.different_if_uniform as f64
    }
}

/// For each of the [`SHOOTERS`], which starts afresh for each match.
pub(super) fn shots_to_sink(
    rules: &Rules,
    fleets: &Fleets,
    workers: Workers,
    cancel: &Cancel,
) -> Result<[Option<Estimate>; 2]> {
    let builtins = SHOOTERS.into_iter().filter_map(Builtin::named).enumerate();
    let jobs = builtins.flat_map(|(shooter, builtin)| (0..fleets.len()).map(move |number| (shooter, builtin, number)));
    let mut shots = [Vec::new(), Vec::new()];
    workers.run(
        jobs,
        cancel,
        |&(shooter, builtin, number), send| {
            let mut stand_in = StandIn::new(builtin, rules, fleets[number].len());
            for (seed, fleet) in ((number as u64) << 32..).zip(&fleets[number]) {
                cancel.check()?;
                // Uniform fleets are drawn from small seeds, which the shooter must not share.
                send((shooter, number, stand_in.sink(fleet, !seed).shots.len()))?;
            }
            Ok(())
        },
        |update| {
            if let Update::Event((shooter, number, count)) = update {
                shots[shooter].push((number, count as f64));
            }
            GO_ON
        },
    )?;
    Ok(shots.map(|mut games| {
        games.sort_by_key(|&(number, _)| number);
        Estimate::of_games(games.iter().copied())
    }))
}
