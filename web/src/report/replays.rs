//! As many games as fit in a page.

use std::fmt;

use referee_engine::audience::VisibleGame;
use referee_engine::error::Result;
use referee_engine::results::Contest;
use referee_engine::text;

use super::packing::script_json;
use super::replay::{self, Passage, Replay};

/// What a heat map takes in JSON besides its digits.
const HEAT_KEY_BYTES: usize = 10;
/// The same for a shot's chances.
const CHANCE_WORDS_BYTES: usize = 110;
/// They take time to work out, so a page has only this much of them, which is about 25 classic games.
const MAX_CHANCE_BYTES: usize = 500_000;

pub struct Replays {
    /// The games as JSON, with commas between them.
    pub json: String,
    pub coverage: Coverage,
}

/// How many of the games that the page is about are on it.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub embedded: u64,
    pub played: u64,
}

impl Coverage {
    pub fn is_sample(&self) -> bool {
        self.embedded < self.played
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let played = text::count(self.played, "game");
        if self.is_sample() {
            write!(formatter, "a sample of {} of {played}", text::thousands(self.embedded))
        } else if self.played <= 1 {
            formatter.write_str(&played)
        } else {
            write!(formatter, "all {played}")
        }
    }
}

impl Replays {
    pub fn new(played: u64) -> Replays {
        Replays { json: String::new(), coverage: Coverage { embedded: 0, played } }
    }

    /// Adds games until one does not fit in `max_bytes`.
    pub fn fill<'a>(
        &mut self,
        contest: &Contest,
        games: impl Iterator<Item = Result<VisibleGame<'a>>>,
        max_bytes: usize,
    ) -> Result<()> {
        let rules = contest.rules();
        // Logs get at most half the space and heat maps a third, so that they do not crowd out the games.
        let mut log_budget = max_bytes / 2;
        let mut heat_budget = max_bytes / 3;
        let mut chance_budget = (max_bytes / 10).min(MAX_CHANCE_BYTES);
        for game in games {
            let game = game?;
            let mut replay = Replay::new(contest, &game);
            if game.has_log() {
                log_budget = log_budget.min(max_bytes.saturating_sub(self.json.len()));
                match log_within(&game, log_budget)? {
                    Some((log, bytes)) => {
                        replay.log = log;
                        log_budget -= bytes;
                    }
                    None => replay.log_left_out = true,
                }
            }
            let heat_bytes = game.record().heat.len() * (rules.rows * rules.columns + HEAT_KEY_BYTES);
            if heat_bytes <= heat_budget {
                replay.heat = replay::heat_maps(rules, &game);
                heat_budget -= heat_bytes;
            }
            let chance_bytes = game.record().shots.len() * (rules.rows * rules.columns + CHANCE_WORDS_BYTES);
            if chance_bytes <= chance_budget {
                replay.chances = replay::chances(rules, &game);
            }
            chance_budget = chance_budget.saturating_sub(chance_bytes);

            let json = script_json(&replay)?;
            if self.json.len() + 1 + json.len() > max_bytes {
                break;
            }
            if !self.json.is_empty() {
                self.json.push(',');
            }
            self.json += &json;
            self.coverage.embedded += 1;
        }
        Ok(())
    }
}

/// The game's log and its size in JSON, if it fits.
fn log_within(game: &VisibleGame<'_>, max_bytes: usize) -> Result<Option<(Vec<Passage>, usize)>> {
    // This rules out most logs that are too long, without the work of redacting them.
    if game.log_bytes() > max_bytes {
        return Ok(None);
    }
    let log = replay::passages(game);
    let bytes = script_json(&log)?.len();
    Ok((bytes <= max_bytes).then_some((log, bytes)))
}
