//! Each challenger meets each bot of a panel, and nobody else.

use super::types::Pairing;
use crate::spec::Settings;

/// The challengers and the panel. Unless a panel is named, the first bot challenges all the others.
pub fn groups(settings: &Settings) -> [Vec<usize>; 2] {
    let is_challenger = |&bot: &usize| match &settings.panel[..] {
        [] => bot == 0,
        panel => !panel.contains(&settings.bots[bot].name),
    };
    let (challengers, panel) = (0..settings.bots.len()).partition(is_challenger);
    [challengers, panel]
}

/// Each pairing with its round. All challengers meet one panel bot before any meets the next, so a run that stops
/// halfway has treated them alike. Who opens alternates from one panel bot to the next, and from round to round.
pub(super) fn pairings(settings: &Settings) -> impl Iterator<Item = Pairing> + Send + use<> {
    let [challengers, panel] = groups(settings);
    let per_round = challengers.len() * panel.len();
    let indices = (1..=settings.rounds).flat_map(move |round| (0..per_round).map(move |index| (round, index)));
    indices.map(move |(round, index)| {
        let panel_index = index / challengers.len();
        let (challenger, opponent) = (challengers[index % challengers.len()], panel[panel_index]);
        (round, if (panel_index + round as usize) % 2 == 1 { [challenger, opponent] } else { [opponent, challenger] })
    })
}
