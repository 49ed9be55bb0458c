//! `referee ladder final`.

use std::path::PathBuf;

use clap::{Args, value_parser};
use referee_engine::config::{NewRun, ScheduleChoices, choose};
use referee_engine::error::Result;
use referee_engine::ladder::{FinalPlan, Ladder};
use referee_engine::results::Contest;
use referee_engine::spec::{MAX_STAGES, ScheduleKind};
use referee_engine::system::catch_interrupts;
use referee_engine::text::Untrusted;

use super::refusals::Explained;
use crate::cli::machines::MachineFlags;
use crate::cli::options::{Length, Output, parse_seed};
use crate::cli::playing::play;
use crate::print::{console, plan};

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
    /// Only the best N on the ladder play
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(2..))]
    top: Option<u32>,
    /// Leave the builtins out
    #[arg(long)]
    no_builtins: bool,
    /// The stages of a Swiss
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(MAX_STAGES)))]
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
    machines: MachineFlags,
}

impl Final {
    pub fn run(self) -> Result<()> {
        let ladder = Ladder::open(&self.dir)?;
        let schedule = ScheduleChoices {
            kind: self.schedule,
            rounds: self.length.rounds,
            stages: self.stages,
            panel: self.panel.iter().map(|name| Untrusted::name(name)).collect(),
            shard: None,
        };
        let final_plan = FinalPlan {
            schedule,
            top: self.top.map(|top| top as usize),
            without_builtins: self.no_builtins,
            games: self.length.games,
            seed: self.seed,
            out: self.out,
            workers: self.machines.pool()?,
        };
        catch_interrupts()?;
        if self.dry_run {
            let NewRun { run, host } = ladder.write_final(&final_plan).explained(ladder.path())?;
            return console::print(|out| plan::write(out, &Contest::Run(run), host.sandbox(), self.output.format));
        }
        play(ladder.begin_final(&final_plan).explained(ladder.path())?, None, self.output.format, None)
    }
}
