//! One game, with all that is shown around it.

use referee_game::protocol::Reason;
use referee_game::{BySide, Rules, Side};

use crate::config::Settings;
use crate::record::GameRecord;
use crate::views::board::{Position, Viewpoint};
use crate::views::words;

#[derive(Clone, Debug)]
pub struct Showing {
    pub rules: Rules,
    /// Inert.
    pub names: BySide<String>,
    pub game: GameRecord,
    /// False while it is being played.
    pub is_over: bool,
    /// The match's score before this game, home first, if the earlier games are at hand.
    pub wins_before: Option<[u32; 2]>,
    /// In the match, if that is known.
    pub games: Option<u32>,
    /// Whether another game follows on from it.
    pub has_sequel: bool,
}

/// The side of whoever opened the match. It is drawn on the left in every game.
pub fn home(game: &GameRecord) -> Side {
    if game.game % 2 == 1 { Side::First } else { Side::Second }
}

/// A match's score, home first, once this game is counted.
pub fn wins_after(mut wins: [u32; 2], game: &GameRecord) -> [u32; 2] {
    if let Some(winner) = game.winner {
        wins[usize::from(winner != home(game))] += 1;
    }
    wins
}

impl Showing {
    /// A finished game of a run, with no score.
    pub fn new(settings: &Settings, game: GameRecord) -> Showing {
        Showing {
            rules: settings.rules.clone(),
            names: words::names(settings, &game),
            is_over: true,
            wins_before: None,
            games: Some(settings.games),
            has_sequel: game.game < settings.games || game.round < settings.rounds,
            game,
        }
    }

    /// Step 0 is before the first shot. A fault is a step of its own, after the last shot.
    pub fn last_step(&self) -> usize {
        let ends_on_a_fault = self.is_over && self.game.reason != Reason::Sunk;
        let has_begun = self.game.fleets.0.iter().all(Option::is_some);
        self.game.shots.len() + usize::from(ends_on_a_fault && has_begun)
    }

    pub fn is_ending(&self, step: usize) -> bool {
        self.is_over && step >= self.last_step()
    }

    pub fn position(&self, step: usize) -> Position<'_> {
        Position::new(&self.rules, &self.game, step)
    }

    pub fn titles(&self, viewpoint: Viewpoint) -> BySide<String> {
        BySide::from_fn(|owner| match viewpoint.sees(owner) {
            true => format!("{}'s fleet", self.names[owner]),
            false => format!("what {} knew", self.names[!owner]),
        })
    }

    /// The most telling first.
    pub fn facts(&self) -> Vec<String> {
        let GameRecord { id, match_id, game, .. } = self.game;
        let of = self.games.map(|games| format!(" of {games}")).unwrap_or_default();
        vec![format!("Match {match_id}, game {game}{of}"), format!("id {id}"), words::rules(&self.rules)]
    }
}
