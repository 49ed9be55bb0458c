//! `referee rerun`.

use std::io::{self, BufWriter, Write};

use clap::Args;
use referee_engine::error::{Error, Result};
use referee_engine::play::{self, Transcript};
use referee_engine::rerun;
use referee_engine::system::catch_interrupts;

use super::options::{Output, ResultsFile};
use crate::print::table::Format;
use crate::print::{console, logs};
use crate::tui::replay::difference::RerunSummary;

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
            let wants_heat = results.contest().run().is_some_and(|run| run.recording.heat);
            return print_input(&transcript, wants_heat);
        }
        if matches!(self.output.format, Format::Csv | Format::Markdown) {
            return Err(Error::Input(
                "a rerun has no table to print\nUse --format json, or leave --format out.".into(),
            ));
        }
        catch_interrupts()?;
        let bot = match &self.with {
            Some(other) => rerun::other_bot(&results, other)?,
            None => rerun::original_bot(&results, &transcript)?,
        };
        let rerun = play::rerun(&transcript, &bot, &mut |game, entries| logs::show_live(game, &entries, self.game))?;
        for doubt in &rerun.doubts {
            console::warn(doubt);
        }
        let name = &bot.spec().name;
        let summary = RerunSummary { contest: results.contest(), transcript: &transcript, name, rerun: &rerun };
        let written = console::print(|out| summary.write(out, self.output.format));
        if rerun.differences == 0 { written } else { Err(Error::Unmet) }
    }
}

fn print_input(transcript: &Transcript<'_>, wants_heat: bool) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let doubts = transcript.walk(wants_heat, &mut |prompt| Ok(out.write_all(&[prompt.line, b"\n"].concat())?))?;
    for doubt in doubts {
        console::warn(doubt);
    }
    Ok(out.flush()?)
}
