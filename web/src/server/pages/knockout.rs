//! A knockout on the projector, one match at a time.

use askama::Template;
use referee_engine::describe::{self, ranking};
use referee_engine::error::{Error, Result};
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::results::Games;
use referee_engine::schedule;
use referee_engine::schedule::knockout::Bracket;
use referee_engine::spec::MatchId;

use super::screen_step::{Ending, KnockoutStep, Step, named_game};
use crate::report::bracket::{Round, Rounds};
use crate::report::layout::Layout;
use crate::report::render;
use crate::server::access::Caller;
use crate::server::failure::Reply;
use crate::server::snapshot::Snapshot;

/// This many of a match's last games are searched for one that its winner won.
const GAMES_SEARCHED: u64 = 200;
/// No more than these fit on a screen with long names.
const TREE_ROUNDS: usize = 3;
const MAX_TIES: usize = 8;

#[derive(Template)]
#[template(path = "site/screen-bracket.html")]
struct ScreenBracket {
    rounds: Vec<Round>,
    /// Whether each round leads straight to the next.
    is_tree: bool,
    current: MatchId,
}

/// The bracket has only the first `step` results, and the game is from the next match.
pub(super) fn step(snapshot: &Snapshot, room: &Caller, step: usize) -> Reply<Step> {
    let contest = &snapshot.contest;
    let current = MatchId((step as u64).saturating_add(1));
    let finished = schedule::finished(&snapshot.summary.scores);
    let bracket_of = |is_shown: &dyn Fn(MatchId) -> bool| {
        let mut shown = finished.clone();
        shown.retain(|&id, _| is_shown(id));
        Bracket::new(contest.bots().len(), &shown)
    };
    let before = bracket_of(&|id| id < current);
    let mut knockout = KnockoutStep { bracket: draw(snapshot, &before, current)?, ..KnockoutStep::default() };
    let mut step = Step::default();
    if let Some(winner) = before.winner() {
        step.caption = "The winner".into();
        knockout.winner = Some(describe::bot_name(contest, winner));
    } else if let Some(score) = finished.get(&current) {
        step.caption = ranking::match_name(contest, score.id, score.round);
        let after = bracket_of(&|id| id <= current);
        let tie = after.rounds.iter().flatten().find(|tie| tie.match_id == Some(current));
        let winner = usize::from(tie.is_some_and(|tie| tie.winner == Some(score.bots[1])));
        step.game = Some(named_game(snapshot, room, last_win(snapshot, score, winner)?)?);
        knockout.ending = Some(Ending {
            bracket: draw(snapshot, &after, current)?,
            score: score_in_words(snapshot, score, winner),
            ends_round: round_of(&after, current) != round_of(&after, MatchId(current.0 + 1)),
        });
    } else {
        step.caption = "The next match is being played.".into();
    }
    Ok(Step { knockout: Some(knockout), ..step })
}

/// `winner` is 0 or 1, in the order of the score's bots.
fn score_in_words(snapshot: &Snapshot, score: &MatchScore, winner: usize) -> String {
    let name = &snapshot.shared.names.in_bracket[score.bots[winner]];
    let won = score.wins[winner];
    let lost = score.wins[1 - winner];
    if won == lost {
        format!("The match ends {won}–{lost}. {name} goes on, as the higher seed.")
    } else if score.games > snapshot.contest.conditions().games {
        format!("{name} wins the match {won}–{lost}, after extra games to break a tie.")
    } else {
        format!("{name} wins the match {won}–{lost}.")
    }
}

fn round_of(bracket: &Bracket, id: MatchId) -> Option<usize> {
    bracket.rounds.iter().position(|ties| ties.iter().any(|tie| tie.match_id == Some(id)))
}

/// The last rounds as a tree. In an earlier round, it is the ties around the current one, and the final.
fn draw(snapshot: &Snapshot, bracket: &Bracket, current: MatchId) -> Result<String> {
    let Rounds { listed, drawn } = Rounds::new(&snapshot.contest, &snapshot.shared.names, bracket, Layout::TablesOnly);
    let mut rounds: Vec<Round> = listed.into_iter().chain(drawn).collect();
    let mut tree = rounds.split_off(rounds.len().saturating_sub(TREE_ROUNDS));
    let Some(mut early) = round_of(bracket, current).and_then(|index| rounds.into_iter().nth(index)) else {
        return render(&ScreenBracket { rounds: tree, is_tree: true, current });
    };
    early.ties.retain(|pair| pair.match_id.is_some());
    let place = early.ties.iter().position(|pair| pair.match_id == Some(current)).unwrap_or(0);
    let total = early.ties.len();
    let first = place - place % MAX_TIES;
    early.ties.drain(..first);
    early.ties.truncate(MAX_TIES);
    if total > MAX_TIES {
        early.name += &format!(": matches {} to {} of {total}", first + 1, first + early.ties.len());
    }
    render(&ScreenBracket { rounds: [early].into_iter().chain(tree.pop()).collect(), is_tree: false, current })
}

/// The last game that the match's winner won, or else its last game.
fn last_win(snapshot: &Snapshot, score: &MatchScore, winner: usize) -> Result<GameRecord> {
    let results = snapshot.results();
    let (first, last) = results.match_games(score.id)?.into_inner();
    let ids = first.max(last.saturating_sub(GAMES_SEARCHED))..=last;
    let games: Vec<GameRecord> = results.games(Games { ids, ..Games::default() }).collect::<Result<_>>()?;
    // Of equals, `max_by_key` gives the last.
    let game =
        games.into_iter().max_by_key(|game| game.winner.is_some_and(|side| game.bots[side] == score.bots[winner]));
    game.ok_or_else(|| Error::Failed(format!("match {} has no game", score.id)))
}
