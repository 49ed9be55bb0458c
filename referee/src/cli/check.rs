//! `referee check`.

use std::path::Path;

use clap::{Args, value_parser};
use referee_engine::config::{self, Content};
use referee_engine::error::Result;
use referee_engine::prepare::{self, Builds, Preparation};
use referee_engine::record::{Finding, Grade, Step};
use referee_engine::spec::{BOT_FILE, BotId, Kind, Lineup};
use referee_engine::system::catch_interrupts;
use referee_engine::text::Explanation;
use referee_engine::{ladder, measure, run};

use super::options::{ConditionFlags, Output, WorkerFlags, is_tournament_file};
use super::outcome::unless_failed;
use crate::print::progress::Progress;
use crate::print::{console, findings};

#[derive(Args)]
pub struct Check {
    /// A builtin's name, a bot's folder, archive or source file, a quoted command, or a tournament file
    bot: String,
    /// Whole games to play
    #[arg(long, value_name = "N", default_value_t = 6, value_parser = value_parser!(u32).range(1..=10_000))]
    games: u32,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    conditions: ConditionFlags,
}

impl Check {
    pub fn run(self) -> Result<()> {
        let mut flags = self.conditions.run_choices(Some(self.games))?;
        let is_tournament = is_tournament_file(&self.bot);
        let (choices, mut lineup) = if is_tournament {
            config::load_lineup(Path::new(&self.bot), flags)?
        } else {
            let bots = ladder::read_bots(std::slice::from_ref(&self.bot), &mut flags)?;
            (flags, Lineup::of(bots))
        };
        let host = choices.conditions.host(choices.file.as_deref())?;
        let conditions = choices.conditions.conditions()?;
        let seed = choices.seed.unwrap_or_else(config::random_seed);
        prepare::check_layout(&host, &lineup.bots, choices.file.as_deref())?;
        catch_interrupts()?;
        run::announce(&host, &lineup, &seed);
        let workers = self.workers.pool();
        let preparation = Preparation { host: &host, limits: &conditions.limits, workers };
        let readiness = preparation.each(&lineup.bots, Builds::All, choices.file.as_deref())?;

        let can_be_sent = is_tournament || self.note_what_is_left_out(&mut lineup, !host.is_sandboxed())?;
        let with_other_rules = !is_tournament && self.conditions.like.is_none();
        let check = measure::Check { conditions: &conditions, seed: &seed, with_other_rules };
        let games = lineup.bots.len() as u64 * u64::from(self.games);
        let mut checked = check.lineup(&lineup, &readiness, workers, &mut Progress::new(0, games))?;
        if !can_be_sent {
            for finding in checked.iter_mut().flat_map(|bot| &mut bot.findings).filter(|it| it.step == Step::Files) {
                finding.grade = Grade::Warning;
            }
        }
        let written = console::print(|out| findings::write(out, check, &lineup.skipped, &checked, self.output.format));
        let has_failed = checked.iter().any(|bot| Finding::worst(&bot.findings) == Grade::Failed);
        unless_failed(has_failed, written)
    }

    /// The bot may work here only thanks to a file that a site would not get. Returns whether it could be sent.
    fn note_what_is_left_out(&self, lineup: &mut Lineup, is_own: bool) -> Result<bool> {
        let Kind::Command(command) = &mut lineup.bots[BotId(0)].kind else { return Ok(true) };
        let path = Path::new(&self.bot);
        let mut can_be_sent = true;
        let is_on_ladder = path.parent().is_some_and(ladder::is_ladder);
        if !is_on_ladder && (path.is_dir() || path.ends_with(BOT_FILE) || command.chosen.is_some()) {
            let left_out = match Content::read_to_send(&self.bot, is_own)? {
                Ok(submission) => submission.left_out_that_may_matter(),
                Err(why) => {
                    can_be_sent = false;
                    Some(Explanation { summary: format!("it could not be sent to a site: {}", why.summary), ..why })
                }
            };
            command.left_out = left_out.map(Box::new);
        }
        Ok(can_be_sent)
    }
}
