//! `referee merge`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::error::Result;
use referee_engine::results::{Results, View};
use referee_engine::run::Shards;
use referee_engine::system::catch_interrupts;

use super::options::{Anchor, Output};
use super::outcome::print_leaderboard;

#[derive(Args)]
pub struct Merge {
    /// The results of shards 1/N to N/N, in any order
    #[arg(value_name = "RESULTS", required = true)]
    shards: Vec<PathBuf>,
    /// The results file to write, which must not exist
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Accept a bot whose program differs between shards, as when each machine built its own
    #[arg(long)]
    allow_other_programs: bool,
    #[command(flatten)]
    anchor: Anchor,
    #[command(flatten)]
    output: Output,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let mut shards = Shards::check(&self.shards, self.allow_other_programs)?;
        self.anchor.store_in(&mut shards.run)?;
        catch_interrupts()?;
        shards.merge(&self.out)?;
        let results = Results::open(&self.out)?;
        print_leaderboard(&results, &View::usual(results.contest()), self.output.format)
    }
}
