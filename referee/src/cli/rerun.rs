//! `referee rerun`.

use std::io::{self, BufWriter, Write};

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::ladder::Ladder;
use referee_engine::play::{self, Bot, RunContext, Transcript};
use referee_engine::prepare::{self, Builds, PreparedBot};
use referee_engine::spec::{Settings, TuningPlan};
use referee_engine::store::Reader;
use referee_engine::system::{Cancel, catch_interrupts};
use referee_engine::{config, measure};

use super::options::{Output, ResultsFile, WorkerFlags};
use crate::print::table::Format;
use crate::print::{console, logs};
use crate::tui::replay::difference::Report;

#[derive(Args)]
pub struct Rerun {
    #[command(flatten)]
    results: ResultsFile,
    /// The last game to send; the earlier games of the bot's process come first
    #[arg(long, value_name = "ID")]
    game: u64,
    /// The bot whose messages to send
    #[arg(long, value_name = "NAME")]
    bot: String,
    /// Send them to this bot instead
    #[arg(long, value_name = "BOT")]
    with: Option<String>,
    /// Print the messages, and run no bot
    #[arg(long, conflicts_with_all = ["with", "format"])]
    input: bool,
    #[command(flatten)]
    output: Output,
}

impl Rerun {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let transcript = Transcript::new(&results, self.game, &self.bot)?;
        if self.input {
            return print_input(&transcript, results.settings().heat);
        }
        if matches!(self.output.format, Format::Csv | Format::Markdown) {
            return Err(Error::Input(
                "a rerun has no table to print\nUse --format json, or leave --format out.".into(),
            ));
        }
        catch_interrupts()?;
        let (stored, cancel) = (results.settings(), Cancel::default());
        let mut settings = Settings { wire: false, heat: true, ..stored.clone() };
        let (instance, bots);
        let bot = if stored.ladder.is_some() && self.with.is_none() {
            instance = Ladder::open(results.path())?.lend(transcript.bot, &settings)?;
            settings.bots = vec![stored.bots[transcript.bot].clone()];
            Bot::of_instance(&instance, &settings, &cancel)
        } else {
            bots = self.prepare(&results, &transcript, &mut settings)?;
            RunContext { settings: &settings, bots: &bots, cancel: &cancel }.bot(0, settings.games)
        };
        let rerun =
            play::rerun(&transcript, stored, bot, &mut |game, entries| logs::show_live(game, &entries, self.game))?;
        rerun.doubts.iter().for_each(console::warn);
        let report = Report { settings: stored, transcript: &transcript, name: &settings.bots[0].name, rerun: &rerun };
        let written = console::print(|out| report.write(out, self.output.format));
        if rerun.differences == 0 { written } else { Err(Error::Unmet) }
    }

    /// Leaves only the bot to run in the settings. The run's sandbox and limits on memory still hold.
    fn prepare(
        &self,
        results: &Reader,
        transcript: &Transcript<'_>,
        settings: &mut Settings,
    ) -> Result<Vec<PreparedBot>> {
        // The bot has no rival here, so it needs no warning about the stored seed.
        (settings.ladder, settings.roster, settings.seed) = (None, None, config::random_seed());
        if let Some(other) = &self.with {
            (settings.bots, settings.file) = (config::bots_from_arguments(std::slice::from_ref(other))?, None);
            prepare::check_layout(settings)?;
            return WorkerFlags::default().preparation(settings, Builds::All).all(settings);
        }
        let mut bot = settings.bots.swap_remove(transcript.bot);
        if settings.tuning.is_some() && transcript.bot == TuningPlan::TUNED {
            bot = bot.with_values(&measure::values_in_match(&results.trials()?, transcript.match_id));
        }
        settings.bots = vec![bot];
        let stored = Vec::from_iter(results.fingerprints()?.into_iter().nth(transcript.bot));
        prepare::follow_move(settings, &stored, results.path())?;
        let (bots, changes) = WorkerFlags::default().preparation(settings, Builds::All).resume(settings, &stored)?;
        if !changes.is_empty() {
            let build = settings.bots[0].command().and_then(|command| command.build.as_ref());
            let advice = if build.is_some() { " To build it again first, name it in --with." } else { "" };
            console::note(format_args!("The files of {} have changed since the run.{advice}", settings.bots[0].name));
        }
        Ok(bots)
    }
}

fn print_input(transcript: &Transcript<'_>, wants_heat: bool) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let doubts = transcript.walk(wants_heat, &mut |prompt| Ok(out.write_all(&[prompt.line, b"\n"].concat())?))?;
    doubts.iter().for_each(console::warn);
    Ok(out.flush()?)
}
