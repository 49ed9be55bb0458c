//! Each challenger meets each bot of a panel, and nobody else.

use super::Pairing;
use crate::config::Settings;

/// The challengers and the panel. Unless a panel is named, the first bot challenges all the others.
pub fn camps(settings: &Settings) -> [Vec<usize>; 2] {
    let is_challenger = |&bot: &usize| match &settings.panel[..] {
        [] => bot == 0,
        panel => !panel.contains(&settings.bots[bot].name),
    };
    let (challengers, panel) = (0..settings.bots.len()).partition(is_challenger);
    [challengers, panel]
}

/// Each pairing with its round. They come in waves of one match for each challenger, so a run that stops halfway has
/// treated them alike. All of them open against the same bots of the panel, and that swaps from round to round.
pub(super) fn pairings(settings: &Settings) -> impl Iterator<Item = Pairing> + Send + use<> {
    let [challengers, panel] = camps(settings);
    let per_round = challengers.len() * panel.len();
    let places = (1..=settings.rounds).flat_map(move |round| (0..per_round).map(move |place| (round, place)));
    places.map(move |(round, place)| {
        let wave = place / challengers.len();
        let (challenger, judge) = (challengers[place % challengers.len()], panel[wave]);
        (round, if (wave + round as usize) % 2 == 1 { [challenger, judge] } else { [judge, challenger] })
    })
}
