//! One game, with everything that is shown around it.

use std::cell::OnceCell;

use ratatui::text::Span;
use referee_engine::describe;
use referee_engine::record::GameRecord;
use referee_engine::results::Contest;
use referee_engine::review::{Judge, JudgedShot};
use referee_engine::text::Untrusted;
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
    /// The names that `referee rerun` knows the bots by. `None` unless the game was stored.
    pub rerun_names: Option<BySide<Untrusted>>,
    pub judged: OnceCell<Vec<JudgedShot>>,
}

impl ShownGame {
    /// A finished game, with no score.
    pub fn new(contest: &Contest, record: GameRecord) -> ShownGame {
        let games = contest.conditions().games;
        ShownGame {
            rules: contest.rules().clone(),
            names: describe::names(contest, &record),
            is_over: true,
            wins_before: None,
            games: Some(games),
            has_next_game: record.game < games,
            rerun_names: None,
            judged: OnceCell::new(),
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

    /// The match's score at this step, home first. The game counts only at its ending.
    pub fn wins_at(&self, step: usize) -> Option<[u32; 2]> {
        let before = self.wins_before?;
        Some(if self.is_ending(step) { self.record.add_to_score(before) } else { before })
    }

    pub fn position(&self, step: usize) -> Position<'_> {
        Position::new(&self.rules, &self.record, step)
    }

    /// Every shot with its chances. They are worked out once, so the game must be over.
    pub fn judged_shots(&self) -> &[JudgedShot] {
        self.judged.get_or_init(|| Judge::new(&self.rules).whole_game(&self.record))
    }

    pub fn styled_name(&self, side: Side) -> Span<'static> {
        Span::styled(self.names[side].clone(), PLAYER_STYLES[usize::from(side != self.record.home())])
    }

    pub fn titles(&self, viewpoint: Viewpoint) -> BySide<String> {
        BySide::from_fn(|owner| {
            if viewpoint.sees(owner) {
                format!("{}'s fleet", self.names[owner])
            } else {
                format!("what {} knew", self.names[!owner])
            }
        })
    }

    /// The facts for the heading, most important first.
    pub fn facts(&self) -> Vec<String> {
        let GameRecord { id, match_id, game, .. } = self.record;
        let of = self.games.map(|games| format!(" of {games}")).unwrap_or_default();
        vec![format!("Match {match_id}, game {game}{of}"), format!("id {id}"), describe::rules(&self.rules)]
    }
}
