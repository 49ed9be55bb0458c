//! `referee compare`.

use std::ops::RangeInclusive;

use clap::{Args, value_parser};
use referee_engine::config::{self, RunChoices};
use referee_engine::error::{Error, Result};
use referee_engine::prepare::Builds;
use referee_engine::schedule::MIN_MATCHES;
use referee_engine::spec::{ComparePlan, Lineup, MAX_GAMES, MAX_ROUNDS, Mode, SequentialTest};
use referee_engine::text;

use super::run::RunFlags;

#[derive(Args)]
pub struct Compare {
    /// The changed bot: a builtin's name, a bot's folder, archive or source file, or a quoted command
    new: String,
    /// The bot that it has to beat
    old: String,
    /// A lead that should fail
    #[arg(long, value_name = "ELO", default_value_t = 0.0, allow_negative_numbers = true, value_parser = within(-1000.0..=1000.0))]
    elo0: f64,
    /// A lead that should pass; the nearer to --elo0, the longer the test
    #[arg(long, value_name = "ELO", default_value_t = 10.0, allow_negative_numbers = true, value_parser = within(-1000.0..=1000.0))]
    elo1: f64,
    /// The chance of passing a bot that leads by --elo0
    #[arg(long, value_name = "P", default_value_t = 0.05, value_parser = within(0.000_001..=0.4))]
    alpha: f64,
    /// The chance of failing a bot that leads by --elo1
    #[arg(long, value_name = "P", default_value_t = 0.05, value_parser = within(0.000_001..=0.4))]
    beta: f64,
    /// Games in each match
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = value_parser!(u32).range(1..=i64::from(MAX_GAMES)))]
    games: u32,
    /// Give up, undecided, after this many games
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    max_games: u64,
    /// Give every match seeds of its own, instead of playing each again with the seats swapped
    #[arg(long)]
    no_mirror: bool,
    #[command(flatten)]
    run: RunFlags,
}

impl Compare {
    pub fn run(self) -> Result<()> {
        let Compare { new, old, elo0, elo1, alpha, beta, games, max_games, no_mirror, run } = self;
        if elo1 <= elo0 {
            return Err(Error::Input(format!("--elo1 ({elo1}) must be above --elo0 ({elo0})")));
        }
        let matches = max_games / u64::from(games);
        if !(MIN_MATCHES..=MAX_ROUNDS.into()).contains(&matches) {
            return Err(Error::Input(format!(
                "--max-games {max_games} allows {} of {games}, and a test takes 10 to 1,000,000\n\
                 Change --max-games or --games.",
                text::count(matches, "match")
            )));
        }
        let test = SequentialTest { elo0, elo1, alpha, beta, mirrored: !no_mirror };
        // Mirrored matches come in pairs.
        let max_matches = if no_mirror { matches } else { matches / 2 * 2 } as u32;
        let lineup = Lineup::of(config::bots_from_arguments(&[new, old])?);
        let choices = RunChoices { name: Some("compare".into()), ..run.choices(Some(games))? };
        run.play(choices.resolve(lineup, Mode::Compare(ComparePlan { test, max_matches }))?, Builds::All)
    }
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("use a number from {} to {}", range.start(), range.end()))
    }
}
