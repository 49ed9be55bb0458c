//! Finding the stored games that a filter lets through and that the caller may see.
//!
//! The scores of the matches give every count, so only the few matches on one page of a list are read.

use std::ops::RangeInclusive;

use referee_engine::audience::Audience;
use referee_engine::error::Result;
use referee_engine::record::MatchScore;
use referee_engine::results::GameWinner;
use referee_engine::spec::{BotId, MatchId};
use serde::Deserialize;

use super::snapshot::Snapshot;

/// A long match is read this many games at a time.
const CHUNK: u64 = 500;

#[derive(Default)]
pub struct Filter {
    /// Any of these plays. If there is none, anyone may.
    pub bots: Vec<BotId>,
    pub against: Vec<BotId>,
    pub match_id: Option<MatchId>,
    /// It is that of `bots`, or else of whoever plays against `against`. With neither, it does not count.
    pub result: Option<GameResult>,
    pub has_fault: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GameResult {
    Won,
    Lost,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Older,
    Newer,
}

impl Filter {
    /// The place in the match of the bot that the filter is about, if the match has the bots that it asks for.
    fn seat_in(&self, score: &MatchScore) -> Option<usize> {
        let fits = |wanted: &[BotId], seat: usize| wanted.is_empty() || wanted.contains(&score.bots[seat]);
        let seat = (0..2).find(|&seat| fits(&self.bots, seat) && fits(&self.against, 1 - seat));
        seat.filter(|_| self.match_id.is_none_or(|id| id == score.id))
    }

    fn wanted_result(&self) -> Option<GameResult> {
        self.result.filter(|_| !self.bots.is_empty() || !self.against.is_empty())
    }

    /// How many of a match's games pass, if faults are not asked for.
    fn count_in(&self, score: &MatchScore) -> u64 {
        let Some(seat) = self.seat_in(score) else { return 0 };
        u64::from(match self.wanted_result() {
            None => score.games,
            Some(GameResult::Won) => score.wins[seat],
            Some(GameResult::Lost) => score.games - score.wins[seat],
        })
    }

    fn has_result(&self, score: &MatchScore, game: &GameWinner) -> bool {
        let has_won = || game.winner.is_some() && game.winner == self.seat_in(score).map(|seat| score.bots[seat]);
        self.wanted_result().is_none_or(|result| has_won() == (result == GameResult::Won))
    }
}

pub struct Search<'a> {
    snapshot: &'a Snapshot,
    filter: &'a Filter,
    /// Those with a game that may pass, oldest first.
    matches: Vec<&'a MatchScore>,
    /// If faults are asked for, every game that passes, oldest first.
    faulty: Option<Vec<u64>>,
    pub found: u64,
    /// How many more would pass, but are not the caller's to see, or are no longer stored.
    pub private: u64,
    pub pruned: u64,
}

impl<'a> Search<'a> {
    pub fn new(snapshot: &'a Snapshot, audience: &Audience<'_>, filter: &'a Filter) -> Result<Search<'a>> {
        let mut search =
            Search { snapshot, filter, matches: Vec::new(), faulty: None, found: 0, private: 0, pruned: 0 };
        if filter.has_fault {
            search.find_faulty(audience)?;
            return Ok(search);
        }
        for score in &snapshot.summary.scores {
            let count = filter.count_in(score);
            if count == 0 {
                continue;
            }
            if !snapshot.summary.has_games(score) {
                search.pruned += count;
            } else if audience.may_see_games(score.bots) {
                search.found += count;
                search.matches.push(score);
            } else {
                search.private += count;
            }
        }
        Ok(search)
    }

    fn find_faulty(&mut self, audience: &Audience<'_>) -> Result<()> {
        let mut ids = Vec::new();
        for game in self.snapshot.faulty_games()? {
            let Some(score) = self.snapshot.score_of(game.match_id) else { continue };
            if self.filter.seat_in(score).is_none() || !self.filter.has_result(score, game) {
                continue;
            }
            if audience.may_see_games(score.bots) {
                ids.push(game.game);
            } else {
                self.private += 1;
            }
        }
        self.found = ids.len() as u64;
        self.faulty = Some(ids);
        Ok(())
    }

    /// The ids of at most `count` games that are older or newer than the game `start`, the nearest first.
    pub fn ids_from(&self, start: u64, direction: Direction, count: usize) -> Result<Vec<u64>> {
        let is_beyond = |id: u64| if direction == Direction::Older { id < start } else { id > start };
        if let Some(faulty) = &self.faulty {
            return Ok(in_direction(faulty.iter().copied(), direction)
                .filter(|&id| is_beyond(id))
                .take(count)
                .collect());
        }
        let begun = self.count_begun_before(start)?;
        let matches = match direction {
            Direction::Older => &self.matches[..begun],
            Direction::Newer => &self.matches[begun.saturating_sub(1)..],
        };
        let mut found = Vec::new();
        for score in in_direction(matches.iter(), direction) {
            let Some(ids) = self.snapshot.match_games(score.id)? else { continue };
            for chunk in in_direction(chunks(&ids), direction) {
                if !is_beyond(*chunk.start()) && !is_beyond(*chunk.end()) {
                    continue;
                }
                let games = self.snapshot.results().winners(&chunk)?;
                let passing = in_direction(games.iter(), direction).filter(|game| self.filter.has_result(score, game));
                found.extend(passing.map(|game| game.game).filter(|&id| is_beyond(id)));
                if found.len() >= count {
                    found.truncate(count);
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }

    /// How many of the matches begin before the game with this id. It is a binary search whose steps can fail.
    fn count_begun_before(&self, game: u64) -> Result<usize> {
        let mut low = 0;
        let mut high = self.matches.len();
        while low < high {
            let middle = low.midpoint(high);
            // A pruned match is older than every game that is left.
            if self.snapshot.match_games(self.matches[middle].id)?.is_none_or(|ids| *ids.start() < game) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }
}

fn chunks(ids: &RangeInclusive<u64>) -> impl DoubleEndedIterator<Item = RangeInclusive<u64>> + use<> {
    let first = *ids.start();
    let last = *ids.end();
    (0..=(last - first) / CHUNK).map(move |index| first + index * CHUNK..=last.min(first + (index + 1) * CHUNK - 1))
}

/// `items` are oldest first.
fn in_direction<T>(mut items: impl DoubleEndedIterator<Item = T>, direction: Direction) -> impl Iterator<Item = T> {
    std::iter::from_fn(move || if direction == Direction::Older { items.next_back() } else { items.next() })
}
