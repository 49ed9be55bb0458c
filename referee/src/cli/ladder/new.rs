//! `referee ladder new`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use referee_engine::config::LadderFile;
use referee_engine::error::Result;
use referee_engine::ladder::Ladder;
use referee_engine::spec::LADDER_FILE;
use referee_engine::{describe, results, text};

use crate::cli::options::ConditionFlags;
use crate::print::console;

#[derive(Args)]
pub struct New {
    /// A new folder, which will hold the whole ladder
    dir: PathBuf,
    /// Take the settings, but not the bots, from a tournament file or another ladder.toml
    #[arg(long, value_name = "FILE.toml")]
    from: Option<PathBuf>,
    /// Games in each match [default: 100]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    games: Option<u32>,
    #[command(flatten)]
    conditions: ConditionFlags,
}

impl New {
    pub fn run(self) -> Result<()> {
        results::check_no_tilde(&self.dir)?;
        let flags = self.conditions.conditions(self.games)?;
        let file = match &self.from {
            Some(template) => LadderFile::from_template(template, flags)?,
            None => LadderFile::new(flags),
        };
        let results = Ladder::create(&self.dir, file, self.conditions.seed)?.results()?;
        let contest = results.contest();
        let bots = text::list(contest.bots().keys().map(|bot| contest.plain_name(bot).raw()), "and");
        let rules = describe::rules(contest.rules());
        let length = text::count(contest.conditions().games.into(), "game");
        let file = text::path(&self.dir.join(LADDER_FILE));
        console::print(|out| {
            let made = format!(
                "Made a ladder with {bots} on it: {rules}, in matches of {length}. Its settings are in {file}."
            );
            console::paragraph(out, 0, &made)?;
            writeln!(
                out,
                "\n{}",
                console::suggestion("Add a bot:", &console::results_command("ladder add", &self.dir, "BOT"))
            )
        })
    }
}
