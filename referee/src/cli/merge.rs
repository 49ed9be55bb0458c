//! `referee merge`.

use std::path::PathBuf;

use clap::Args;

use super::options::Output;
use super::results::print_leaderboard;
use crate::error::{Error, Result};
use crate::process::{Cancel, catch_interrupts};
use crate::schedule;
use crate::store::{self, Destination, Reader, Writer};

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
    output: Output,
}

impl Merge {
    pub fn run(self) -> Result<()> {
        let whole = store::check_shards(&self.shards, self.allow_other_programs)?;
        catch_interrupts()?;
        let destination = Destination::create(Some(&self.out), &whole.settings.name)?;
        let merged = Writer::create(destination, &whole.settings, &whole.fingerprints).and_then(|mut store| {
            self.shards.iter().try_for_each(|shard| Cancel::default().check().and_then(|()| store.copy_in(shard)))?;
            match schedule::pending(&whole.settings, &store.finished_matches()?).next() {
                Some(lost) => Err(Error::Input(format!("no shard holds match {}, so one of them is damaged", lost.id))),
                None => store.complete(),
            }
        });
        // The shards still hold everything, and half a merge would only be in the next one's way.
        merged.inspect_err(|_| drop(std::fs::remove_file(&self.out)))?;
        print_leaderboard(&Reader::open(&self.out)?, self.output.format)
    }
}
