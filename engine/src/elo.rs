//! The Elo scale: a lead of 400 means ten wins for each loss.

/// The share of the games that a bot with this lead wins.
pub(crate) fn share_won(lead: f64) -> f64 {
    1.0 / (1.0 + 10f64.powf(-lead / 400.0))
}

/// The lead of a bot that wins and loses in this proportion.
pub(crate) fn lead(wins: f64, losses: f64) -> f64 {
    400.0 * (wins / losses).log10()
}
