//! `referee games`.

use clap::{Args, ValueEnum};
use referee_engine::error::{Error, Result};
use referee_engine::record::GameRecord;
use referee_engine::results::{Games, Results};
use referee_engine::spec::{BotId, Mode};
use referee_engine::text;
use referee_game::Side;

use super::options::{Output, ResultsFile};
use crate::print::console;
use crate::print::games::{self, ShotsOf};

#[derive(Args)]
pub struct GameList {
    #[command(flatten)]
    results: ResultsFile,
    /// Only this bot's games
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Only games against this bot
    #[arg(long, value_name = "NAME")]
    against: Option<String>,
    /// Only the games that --bot won
    #[arg(long, requires = "bot", conflicts_with = "lost")]
    won: bool,
    /// Only the games that --bot lost
    #[arg(long, requires = "bot")]
    lost: bool,
    /// Only games with a fault; with --bot, a fault of that bot's
    #[arg(long)]
    faults: bool,
    /// The order [default: by id]
    #[arg(long, value_enum, value_name = "KEY", ignore_case = true)]
    sort: Option<SortKey>,
    /// Turn the order of --sort around
    #[arg(long, requires = "sort")]
    reverse: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum SortKey {
    /// The cells that the winner had left, most first
    Margin,
    /// The shots of --bot, or else of the winner, most first
    Shots,
}

impl GameList {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        if self.sort == Some(SortKey::Margin) && matches!(results.contest().mode(), Some(Mode::Bench(_))) {
            return Err(Error::Input("nobody shoots back in a bench, so it has no margins\nUse --sort shots.".into()));
        }
        let named = |name: &Option<String>| name.as_ref().map_or(Ok(Vec::new()), |name| results.bots_named(name));
        let bots = named(&self.bot)?;
        let opponents = named(&self.against)?;
        let is_among = |list: &[BotId], bot| list.is_empty() || list.contains(&bot);
        let is_wanted = |game: &GameRecord| {
            Side::BOTH.into_iter().any(|side| {
                let fits_result = if game.winner == Some(side) { !self.lost } else { !self.won };
                fits_result && is_among(&bots, game.bots[side]) && is_among(&opponents, game.bots[!side])
            })
        };
        let all = results.games(Games { bots: bots.clone(), faulty: self.faults, ..Games::default() });
        let chosen = all.filter(|game| game.as_ref().ok().is_none_or(is_wanted));
        let shots_of = ShotsOf(&bots);
        let chosen: Box<dyn Iterator<Item = Result<GameRecord>>> = match self.sort {
            Some(SortKey::Margin) => Box::new(sorted(&results, chosen, GameRecord::margin, self.reverse)?),
            Some(SortKey::Shots) => Box::new(sorted(&results, chosen, |game| shots_of.count(game), self.reverse)?),
            None => Box::new(chosen),
        };
        let shots_of = (self.sort == Some(SortKey::Shots)).then_some(shots_of);
        if console::print(|out| games::write(out, results.contest(), chosen, shots_of, self.output.format))? == 0 {
            console::note(format_args!("{}{}", self.nothing_found(), results.pruning_note()));
        }
        Ok(())
    }

    fn nothing_found(&self) -> String {
        match &self.bot {
            _ if !self.faults || self.won || self.lost || self.against.is_some() => "There is no such game.".into(),
            Some(name) => format!("{} made no faults.", text::escape(name)),
            None => "There were no faults.".into(),
        }
    }
}

/// Only the keys are held, and each game is read again in its turn. Games with no key come last.
fn sorted(
    results: &Results,
    games: impl Iterator<Item = Result<GameRecord>>,
    key: impl Fn(&GameRecord) -> Option<usize>,
    is_rising: bool,
) -> Result<impl Iterator<Item = Result<GameRecord>>> {
    let sort_key =
        |game: &GameRecord| key(game).map_or(i64::MAX, |key| if is_rising { key as i64 } else { -(key as i64) });
    let mut keys = games.map(|game| game.map(|game| (sort_key(&game), game.id))).collect::<Result<Vec<_>>>()?;
    keys.sort_unstable();
    Ok(keys.into_iter().flat_map(|(_, id)| results.games(Games { ids: id..=id, ..Games::default() })))
}
