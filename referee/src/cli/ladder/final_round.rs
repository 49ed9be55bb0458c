//! `referee ladder final`.

use std::path::PathBuf;

use clap::Args;
use referee_engine::config::{self, Draft, choose};
use referee_engine::error::{Error, Result};
use referee_engine::ladder::{FinalPlan, Ladder};
use referee_engine::prepare::Builds;
use referee_engine::spec::ScheduleKind;
use referee_engine::stats::Standings;
use referee_engine::text::{self, Untrusted};

use crate::cli::options::{Length, Output, WorkerFlags, parse_seed};
use crate::cli::run::Start;
use crate::print::console;

#[derive(Args)]
pub struct Final {
    /// The ladder's folder
    dir: PathBuf,
    /// The results file, which must not exist
    #[arg(long, value_name = "FILE.db", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    /// Only write final.toml in the ladder's folder, and print what it would play; entries stay open
    #[arg(long)]
    dry_run: bool,
    /// round-robin, gauntlet, swiss or knockout [default: round-robin]
    #[arg(long, value_name = "NAME", value_parser = |text: &str| choose(text, ScheduleKind::NAMED))]
    schedule: Option<ScheduleKind>,
    /// The stages of a Swiss
    #[arg(long, value_name = "N")]
    stages: Option<u32>,
    /// A bot on a gauntlet's panel; may be repeated
    #[arg(long, value_name = "NAME")]
    panel: Vec<String>,
    /// A number or text [default: random]
    #[arg(long, value_parser = parse_seed, allow_negative_numbers = true)]
    seed: Option<Untrusted>,
    #[command(flatten)]
    length: Length,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: WorkerFlags,
}

impl Final {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open_to_change(&self.dir)?;
        let results = ladder.results()?;
        let ranking =
            Vec::from_iter(Standings::new(results.settings(), &results.summary()?).rows.iter().map(|row| row.bot));
        if ranking.len() < 2 {
            return Err(Error::Input("a final needs two active bots\nAdd or restore one.".into()));
        }
        let Draft { games, rounds, .. } = self.length.apply(Draft::default());
        let plan = FinalPlan {
            schedule: self.schedule,
            games,
            rounds,
            stages: self.stages,
            panel: self.panel,
            seed: self.seed,
        };
        let file = ladder.write_final(plan, &ranking)?;
        let settings = config::load(&file, Draft { no_pin: self.workers.no_pin, ..Draft::default() })?;
        console::note(format_args!("Wrote {}", text::path(&file)));
        let start = Start { out: self.out.as_deref(), output: self.output, workers: self.workers, watch: None };
        if self.dry_run {
            return start.dry_run(settings, Builds::None);
        }
        // Entries close only once it is certain that the final can begin.
        start.play(settings, Builds::None, || ladder.close())
    }
}
