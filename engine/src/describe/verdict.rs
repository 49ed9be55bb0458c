//! The verdict of `referee compare`, with its cause in words.

use super::game::bot_name;
use super::leaderboard::Leaderboard;
use crate::schedule::{Comparison, Objection, Verdict};
use crate::spec::{BotId, ComparePlan};
use crate::text;

/// The cause is there unless the games alone decided, or ran out.
pub fn verdict(board: &Leaderboard<'_>, comparison: &Comparison) -> (Verdict, Option<String>) {
    let name = |bot| bot_name(board.contest, bot);
    let idle: Vec<String> = board.contest.bots().keys().filter(|&bot| has_never_shot(board, bot)).map(name).collect();
    if !idle.is_empty() {
        let idle = text::list(idle.iter().map(String::as_str), "and");
        return (Verdict::Undecided, Some(format!("{idle} never played a move.")));
    }
    let (verdict, objection) = comparison.verdict();
    let new = name(ComparePlan::NEW);
    let old = name(ComparePlan::OLD);
    let [new_faults, old_faults] = comparison.deciding().failures.map(|faults| text::count(faults, "game"));
    let cause = objection.map(|objection| match objection {
        Objection::OldBotsFaults => {
            format!("{old} lost {old_faults} to its own faults, and the lead of {new} rests on those.")
        }
        Objection::NewBotsFaults => format!("{new} lost {new_faults} to its own faults, and {old} {old_faults}."),
    });
    (verdict, cause)
}

/// Such a bot loses every game, which says nothing about how well any other plays.
fn has_never_shot(board: &Leaderboard<'_>, bot: BotId) -> bool {
    let tallies = &board.summary.tallies;
    let own = &tallies[bot];
    let mut forfeited = own.forfeits;
    let mut games = 0;
    for score in board.summary.scores.iter().filter(|score| score.bots.contains(&bot)) {
        games += u64::from(score.games);
        let other = score.bots[usize::from(score.bots[0] == bot)];
        forfeited = forfeited.max(tallies[other].forfeits);
    }
    // Placing a fleet is one move a game.
    let only_placed = own.failures() > 0 && own.moves <= games.saturating_sub(forfeited);
    // Head to head, its opponent cannot have sunk a fleet either.
    let is_head_to_head = tallies.len() == 2;
    only_placed && own.sinkings == 0 && (!is_head_to_head || tallies.iter().all(|tally| tally.sinkings == 0))
}
