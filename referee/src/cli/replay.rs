//! `referee replay`.

use std::io::Write;

use clap::Args;

use super::options::ResultsFile;
use super::results::Selection;
use crate::error::Result;
use crate::store::Games;
use crate::views::{console, plain_replay, words};

#[derive(Args)]
pub struct Replay {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    selection: Selection,
    /// Print a frame for each shot; without --game or --match, of the first game
    #[arg(long)]
    plain: bool,
}

impl Replay {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let (which, most) = self.selection.games(&results)?.map_or((Games::default(), 1), |which| (which, usize::MAX));
        let mut out = console::stdout();
        for game in results.games(which).take(most) {
            let (game, settings) = (game?, results.settings());
            plain_replay::write(&mut out, &settings.rules, &words::names(settings, &game), &game)?;
        }
        Ok(out.flush()?)
    }
}
