//! A knockout's bracket, ready for its template.

use super::Audience;
use super::tables::Label;
use crate::config::Settings;
use crate::schedule::knockout::{Bracket, Tie};
use crate::views::bracket::round_name;

/// A tree of more rounds would be several screens tall.
const DRAWN_ROUNDS: usize = 4;
const NAME_WIDTH: usize = 24;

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
}

pub struct Seat {
    pub label: Label,
    pub wins: Option<u32>,
    pub has_won: bool,
}

impl Rounds {
    pub fn new(settings: &Settings, bracket: &Bracket, audience: Audience) -> Rounds {
        let pair = |tie: &Tie| {
            let seat = |seat: usize| {
                tie.bots[seat].map(|bot| Seat {
                    label: Label::new(settings, bot, NAME_WIDTH, audience),
                    wins: tie.wins.map(|wins| wins[seat]),
                    has_won: tie.winner == Some(bot),
                })
            };
            Pair { is_bye: tie.match_id.is_none(), seats: [0, 1].map(seat) }
        };
        let round = |(number, ties): (u32, &Vec<Tie>)| Round {
            name: round_name(number, bracket.rounds.len() as u32),
            ties: ties.iter().map(pair).collect(),
        };
        let mut listed: Vec<Round> = (1..).zip(&bracket.rounds).map(round).collect();
        let drawn = listed.split_off(listed.len().saturating_sub(DRAWN_ROUNDS));
        listed.iter_mut().for_each(|round| round.ties.retain(|pair| !pair.is_bye));
        Rounds { listed, drawn }
    }
}
