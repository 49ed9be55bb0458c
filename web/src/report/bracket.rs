//! A knockout's bracket and a Swiss's stages, ready for their templates.

use std::cmp::Ordering;

use referee_engine::describe::ranking;
use referee_engine::record::MatchScore;
use referee_engine::results::Contest;
use referee_engine::schedule::knockout::{Bracket, BracketMatch};
use referee_engine::schedule::{self, swiss};
use referee_engine::spec::{MatchId, Schedule};

use super::layout::Layout;
use super::names::{Label, Names};

/// A tree of more rounds would be several screens tall.
const DRAWN_ROUNDS: usize = 4;
/// The limit for all of a Swiss's stages together. Past it, the earliest are left out.
const MAX_STAGE_MATCHES: usize = 5_000;

pub struct Rounds {
    /// The early rounds of a large field, without their byes.
    pub listed: Vec<Round>,
    pub drawn: Vec<Round>,
}

pub struct Round {
    pub name: String,
    pub ties: Vec<Pair>,
}

pub struct Pair {
    /// `None` for a bye.
    pub match_id: Option<MatchId>,
    pub seats: [Option<Seat>; 2],
    /// To its games, once it has been played.
    pub link: Option<String>,
}

pub struct Seat {
    pub label: Label,
    pub wins: Option<u32>,
    pub has_won: bool,
}

impl Pair {
    fn new(contest: &Contest, names: &Names, tie: &BracketMatch, layout: Layout) -> Pair {
        let seat = |seat: usize| {
            let bot = tie.bots[seat]?;
            Some(Seat {
                label: Label::new(contest, &names.in_bracket, bot, layout),
                wins: tie.wins.map(|wins| wins[seat]),
                has_won: tie.winner == Some(bot),
            })
        };
        let link = match (tie.match_id, tie.bots) {
            (Some(id), [Some(upper), Some(lower)]) if tie.wins.is_some() => layout.link_to_match(id, [upper, lower]),
            _ => None,
        };
        Pair { match_id: tie.match_id, seats: [0, 1].map(seat), link }
    }
}

impl Rounds {
    pub fn new(contest: &Contest, names: &Names, bracket: &Bracket, layout: Layout) -> Rounds {
        let mut listed = Vec::new();
        for (number, ties) in (1..).zip(&bracket.rounds) {
            listed.push(Round {
                name: ranking::round_name(number, bracket.rounds.len() as u32),
                ties: ties.iter().map(|tie| Pair::new(contest, names, tie, layout)).collect(),
            });
        }
        let drawn = listed.split_off(listed.len().saturating_sub(DRAWN_ROUNDS));
        for round in &mut listed {
            round.ties.retain(|pair| pair.match_id.is_some());
        }
        Rounds { listed, drawn }
    }
}

/// Each stage of a Swiss with its finished matches and its bye. Other schedules have none.
pub fn stage_results(contest: &Contest, scores: &[MatchScore]) -> Vec<Vec<BracketMatch>> {
    let Some(&Schedule::Swiss { stages: chosen }) = contest.schedule() else { return Vec::new() };
    let bots = contest.bots().len();
    let finished = schedule::finished(scores);
    let last_played = finished.values().map(|score| score.round).max().unwrap_or(0);
    let mut stages = vec![Vec::new(); last_played.min(swiss::stages(chosen, bots)) as usize];
    for score in finished.values() {
        if let Some(index) = score.round.checked_sub(1)
            && let Some(stage) = stages.get_mut(index as usize)
        {
            stage.push(finished_match(score));
        }
    }
    for (stage, bye) in stages.iter_mut().zip(swiss::byes(bots, &finished)) {
        if bye.is_some() {
            stage.push(BracketMatch { match_id: None, bots: [bye, None], wins: None, winner: bye });
        }
    }
    stages
}

fn finished_match(score: &MatchScore) -> BracketMatch {
    let winner = match score.wins[0].cmp(&score.wins[1]) {
        Ordering::Greater => Some(score.bots[0]),
        Ordering::Less => Some(score.bots[1]),
        Ordering::Equal => None,
    };
    BracketMatch { match_id: Some(score.id), bots: score.bots.map(Some), wins: Some(score.wins), winner }
}

/// The last stage comes first.
pub fn stages(contest: &Contest, names: &Names, results: &[Vec<BracketMatch>], layout: Layout) -> Vec<Round> {
    // A stage has one match for every two bots.
    let max_stages = 2 * MAX_STAGE_MATCHES / contest.bots().len().max(1);
    let mut stages = Vec::new();
    for (index, ties) in results.iter().enumerate().rev().take(max_stages) {
        stages.push(Round {
            name: format!("Stage {}", index + 1),
            ties: ties.iter().map(|tie| Pair::new(contest, names, tie, layout)).collect(),
        });
    }
    stages
}
