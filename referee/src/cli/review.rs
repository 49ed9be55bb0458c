//! `referee review`.

use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use referee_engine::config::{self, RunChoices};
use referee_engine::error::{Error, Result};
use referee_engine::pool::Workers;
use referee_engine::prepare::Builds;
use referee_engine::results::{self, Results};
use referee_engine::review::{self, Reference, Reviewed, Selection};
use referee_engine::run::Start;
use referee_engine::spec::{BenchPlan, BotId, BotSpec, Lineup, Mode};
use referee_engine::system::{Cancel, catch_interrupts};
use referee_engine::{ladder, text};

use super::options::{ConditionFlags, Output, WorkerFlags};
use super::outcome::unless_failed;
use super::playing::play_to_the_end;
use crate::print::progress::Progress;
use crate::print::{self, console};

/// The games are held in memory.
const MAX_GAMES: i64 = 100_000;

#[derive(Args)]
pub struct Review {
    /// A BOT to play now; or with --bot, a results file or a ladder's folder [default: the newest in results/]
    #[arg(value_name = "BOT|RESULTS", required_unless_present = "bot")]
    subject: Option<String>,
    /// Review this bot's stored games
    #[arg(long, value_name = "NAME", conflicts_with_all = ["out", "ConditionFlags", "RuleFlags"])]
    bot: Option<String>,
    /// Only this stored game
    #[arg(long, value_name = "ID", requires = "bot", conflicts_with = "games")]
    game: Option<u64>,
    /// Fleets to sink, or how many of the newest stored games to take
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = value_parser!(u32).range(1..=MAX_GAMES))]
    games: u32,
    /// The shooter to measure it against; for stored games, a builtin
    #[arg(long, value_name = "BOT", default_value = Reference::USUAL)]
    reference: String,
    /// The results file for its games, which must not exist [default: a new one in results/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    workers: WorkerFlags,
    #[command(flatten)]
    conditions: ConditionFlags,
}

impl Review {
    pub fn run(self) -> Result<()> {
        catch_interrupts()?;
        let subject = self.subject.as_deref();
        let (results, bot, review) = match &self.bot {
            Some(name) => self.of_stored_games(&subject.map_or_else(results::newest, |path| Ok(path.into()))?, name)?,
            None => self.of_new_games(subject.unwrap_or_default())?,
        };
        let first_faults = results.summary()?.first_faults;
        // In a bench, it may be the reference that made the fault.
        let reference = results.contest().find(&review.reference).filter(|_| self.bot.is_none());
        let mut suspects = [bot].into_iter().chain(reference).filter(|_| review.left_out > 0);
        let first_fault = suspects.find_map(|suspect| Some((suspect, first_faults[suspect].clone()?)));
        let shown = print::review::Shown { results: &results, review: &review, first_fault };
        let is_empty = review.shooting.games == 0 && review.hiding.is_none();
        let has_failed = is_empty || (review.shooting.games == 0 && review.left_out > 0);
        unless_failed(has_failed, console::print(|out| shown.write(out, self.output.format)))
    }

    fn of_new_games(&self, argument: &str) -> Result<(Results, BotId, review::Review)> {
        let path = Path::new(argument);
        if ladder::is_ladder(path) || results::is_database(path) {
            let advice = "Name one with --bot NAME; `referee leaderboard` lists them.";
            return Err(Error::Input(format!("{} has the games of several bots\n{advice}", text::path(path))));
        }
        let mut choices = RunChoices {
            name: Some("review".into()),
            no_pin: self.workers.no_pin,
            ..self.conditions.run_choices(Some(BenchPlan::match_length(self.games)))?
        };
        let mut bots = ladder::read_bots(&[argument.to_owned(), self.reference.clone()], &mut choices)?;
        config::add_bot(&mut bots, BotSpec::drawn_fleets("uniform"));
        let plan = BenchPlan { games: self.games, fleets: "uniform".into() };
        let new = choices.resolve(Lineup::of(bots), Mode::Bench(plan))?;
        let host = new.host.clone();
        let ready = Start { out: self.out.as_deref(), builds: Builds::All, workers: self.workers() }.begin(new)?;
        let run = ready.run().clone();
        let results = play_to_the_end(ready, None)?;

        let bot = BotId(0);
        let all = Selection::Newest(self.games as usize);
        let reviewed = Reviewed::read(&results, &results.summary()?, bot, Reference::InBench(BotId(1)), all)?;
        let mut review = reviewed.shooting(self.workers(), &Cancel::default())?;
        if review.shooting.games > 0 {
            let progress = |games| Progress::new(0, games);
            review.hiding = review::play_hiding(&run, self.games, host, self.workers(), progress)?;
        }
        Ok((results, bot, review))
    }

    fn of_stored_games(&self, path: &Path, name: &str) -> Result<(Results, BotId, review::Review)> {
        let results = ladder::open_results(path)?;
        let (bot, selection) = match self.game {
            Some(id) => (results.bot_in(&results.game(id)?, name)?, Selection::Game(id)),
            None => (results.bot_named(name)?, Selection::Newest(self.games as usize)),
        };
        let reference = Reference::named(&results, &self.reference)?;
        let reviewed = Reviewed::read(&results, &results.summary()?, bot, reference, selection)?;
        let mut review = reviewed.shooting(self.workers(), &Cancel::default())?;
        // One fleet says nothing of a bot's habits.
        if self.game.is_none() {
            review.hiding = reviewed.hiding(self.workers(), &Cancel::default())?;
        }
        Ok((results, bot, review))
    }

    fn workers(&self) -> Workers {
        self.workers.pool()
    }
}
