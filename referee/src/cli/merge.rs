//! `referee merge`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::schedule;
use referee_engine::store::{self, Destination, Reader, Writer};
use referee_engine::system::{Cancel, catch_interrupts};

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
        let mut run = store::check_shards(&self.shards, self.allow_other_programs)?;
        self.anchor.apply(&mut run.settings)?;
        catch_interrupts()?;
        let destination = Destination::create(Some(&self.out), &run.settings.name)?;
        let merged = Writer::create(destination, &run.settings, &run.fingerprints).and_then(|mut store| {
            run.changes.iter().try_for_each(|change| store.add_change(change))?;
            self.shards.iter().try_for_each(|shard| {
                Cancel::default().check()?;
                store.copy_in(shard)
            })?;
            match schedule::pending(&run.settings, &store.finished_matches()?).next() {
                Some(lost) => Err(Error::Input(format!("no shard holds match {}, so one of them is damaged", lost.id))),
                None => store.complete(),
            }
        });
        // A partial file would block the next attempt, and the shards still hold everything.
        merged.inspect_err(|_| drop(std::fs::remove_file(&self.out)))?;
        print_leaderboard(&Reader::open(&self.out)?, self.output.format)
    }
}
