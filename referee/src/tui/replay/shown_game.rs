//! One game, with all that is shown around it.

use ratatui::text::Span;
use referee_engine::describe;
use referee_engine::record::GameRecord;
use referee_engine::spec::Settings;
use referee_game::protocol::Reason;
use referee_game::{BySide, Rules, Side};

use crate::tui::board::{PLAYER_STYLES, Position, Viewpoint};

#[derive(Clone, Debug)]
pub struct ShownGame {
    pub rules: Rules,
    /// Already escaped, so safe to print.
    pub names: BySide<String>,
    pub record: GameRecord,
    /// False while it is being played.
    pub is_over: bool,
    /// The match's score before this game, home first, if the earlier games are at hand.
    pub wins_before: Option<[u32; 2]>,
    /// How many games the match has, if that is known.
    pub games: Option<u32>,
    /// Whether another game follows on from it.
    pub has_next_game: bool,
}

impl ShownGame {
    /// A finished game of a run, with no score.
    pub fn new(settings: &Settings, record: GameRecord) -> ShownGame {
        ShownGame {
            rules: settings.rules.clone(),
            names: describe::names(settings, &record),
            is_over: true,
            wins_before: None,
            games: Some(settings.games),
            has_next_game: record.game < settings.games || record.round < settings.rounds,
            record,
        }
    }

    /// Step 0 is before the first shot. A fault is a step of its own, after the last shot.
    pub fn last_step(&self) -> usize {
        let ends_on_a_fault = self.is_over && self.record.reason != Reason::Sunk;
        let has_begun = self.record.fleets.0.iter().all(Option::is_some);
        self.record.shots.len() + usize::from(ends_on_a_fault && has_begun)
    }

    pub fn is_ending(&self, step: usize) -> bool {
        self.is_over && step >= self.last_step()
    }

    pub fn position(&self, step: usize) -> Position<'_> {
        Position::new(&self.rules, &self.record, step)
    }

    pub fn styled_name(&self, side: Side) -> Span<'static> {
        Span::styled(self.names[side].clone(), PLAYER_STYLES[usize::from(side != self.record.home())])
    }

    pub fn titles(&self, viewpoint: Viewpoint) -> BySide<String> {
        BySide::from_fn(|owner| match viewpoint.sees(owner) {
            true => format!("{}'s fleet", self.names[owner]),
            false => format!("what {} knew", self.names[!owner]),
        })
    }

    /// The facts for the heading, most important first.
    pub fn facts(&self) -> Vec<String> {
        let GameRecord { id, match_id, game, .. } = self.record;
        let of = self.games.map(|games| format!(" of {games}")).unwrap_or_default();
        vec![format!("Match {match_id}, game {game}{of}"), format!("id {id}"), describe::rules(&self.rules)]
    }
}
