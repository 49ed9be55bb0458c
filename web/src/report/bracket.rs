//! A knockout's bracket and a Swiss's stages, ready for their templates.

use referee_engine::describe::ranking;
use referee_engine::record::MatchScore;
use referee_engine::schedule::knockout::{Bracket, Matchup};
use referee_engine::schedule::{self, swiss};
use referee_engine::spec::{ScheduleKind, Settings};

use super::audience::Audience;
use super::tables::{Label, labels};

/// A tree of more rounds would be several screens tall.
const DRAWN_ROUNDS: usize = 4;
const NAME_WIDTH: usize = 24;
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
    pub is_bye: bool,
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
    fn new(tie: &Matchup, labels: &[Label], audience: Audience) -> Pair {
        let seat = |seat: usize| {
            let wins = tie.wins.map(|wins| wins[seat]);
            tie.bots[seat].map(|bot| Seat { label: labels[bot].clone(), wins, has_won: tie.winner == Some(bot) })
        };
        let link = || audience.link_to_match(tie.wins.and(tie.match_id)?, [tie.bots[0]?, tie.bots[1]?]);
        Pair { is_bye: tie.match_id.is_none(), seats: [0, 1].map(seat), link: link() }
    }
}

impl Rounds {
    pub fn new(settings: &Settings, bracket: &Bracket, audience: Audience) -> Rounds {
        let labels = labels(settings, NAME_WIDTH, audience);
        let round = |(number, ties): (u32, &Vec<Matchup>)| Round {
            name: ranking::round_name(number, bracket.rounds.len() as u32),
            ties: ties.iter().map(|tie| Pair::new(tie, &labels, audience)).collect(),
        };
        let mut listed: Vec<Round> = (1..).zip(&bracket.rounds).map(round).collect();
        let drawn = listed.split_off(listed.len().saturating_sub(DRAWN_ROUNDS));
        listed.iter_mut().for_each(|round| round.ties.retain(|pair| !pair.is_bye));
        Rounds { listed, drawn }
    }
}

/// Each stage of a Swiss with its finished matches and its bye. Other schedules have none.
pub fn stage_results(settings: &Settings, scores: &[MatchScore]) -> Vec<Vec<Matchup>> {
    if settings.schedule != ScheduleKind::Swiss {
        return Vec::new();
    }
    let finished = schedule::finished(scores);
    let last = finished.values().map(|score| score.round).max().unwrap_or(0).min(swiss::stages(settings));
    let mut stages = vec![Vec::new(); last as usize];
    for &MatchScore { id, round, bots, wins, .. } in finished.values() {
        let winner = (wins[0] != wins[1]).then(|| bots[usize::from(wins[1] > wins[0])]);
        let tie = Matchup { match_id: Some(id), bots: bots.map(Some), wins: Some(wins), winner };
        stages.get_mut((round as usize).wrapping_sub(1)).into_iter().for_each(|stage| stage.push(tie));
    }
    for (stage, bye) in stages.iter_mut().zip(swiss::byes(settings.bots.len(), &finished)) {
        stage.extend(bye.map(|_| Matchup { match_id: None, bots: [bye, None], wins: None, winner: bye }));
    }
    stages
}

/// The last stage comes first.
pub fn stages(settings: &Settings, results: &[Vec<Matchup>], audience: Audience) -> Vec<Round> {
    let labels = labels(settings, NAME_WIDTH, audience);
    let stage = |(index, ties): (usize, &Vec<Matchup>)| Round {
        name: format!("Stage {}", index + 1),
        ties: ties.iter().map(|tie| Pair::new(tie, &labels, audience)).collect(),
    };
    results.iter().enumerate().rev().take(2 * MAX_STAGE_MATCHES / settings.bots.len().max(1)).map(stage).collect()
}
