//! Each challenger meets each bot of a panel, and nobody else.

use super::types::Pairing;
use crate::spec::{BotId, BotSpec, PerBot};
use crate::text::Untrusted;

/// The challengers and the panel. Unless a panel is named, the first bot challenges all the others.
pub fn groups(panel: &[Untrusted], bots: &PerBot<BotSpec>) -> [Vec<BotId>; 2] {
    let is_challenger = |&bot: &BotId| match panel {
        [] => bot == BotId(0),
        names => !names.contains(&bots[bot].name),
    };
    let (challengers, on_panel) = bots.keys().partition(is_challenger);
    [challengers, on_panel]
}

/// Each pairing with its round. All challengers meet one panel bot before any meets the next, so a run that stops
/// halfway has treated them alike. Who opens alternates from one panel bot to the next, and from round to round.
pub(super) fn pairings([challengers, panel]: [Vec<BotId>; 2], rounds: u32) -> impl Iterator<Item = Pairing> + Send {
    let per_round = challengers.len() * panel.len();
    let indices = (1..=rounds).flat_map(move |round| (0..per_round).map(move |index| (round, index)));
    indices.map(move |(round, index)| {
        let panel_index = index / challengers.len();
        let challenger = challengers[index % challengers.len()];
        let opponent = panel[panel_index];
        let challenger_opens = (panel_index + round as usize) % 2 == 1;
        (round, if challenger_opens { [challenger, opponent] } else { [opponent, challenger] })
    })
}
