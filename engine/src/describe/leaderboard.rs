//! A run's standings, and the sentences that go with them in every format.

use std::path::Path;
use std::sync::Arc;

use super::game::{self, bot_name};
use super::ranking;
use crate::schedule::{self, Evidence, Verdict};
use crate::spec::{ScheduleKind, Settings, Version};
use crate::stats::{Rating, Standing, Standings};
use crate::store::Summary;
use crate::text::{self, Untrusted};

/// Tables put it in the row of a bot that cannot be told apart from the next.
const CLOSE_MARK: &str = "~";

/// Tables put it in the row of a version that is not placed yet.
const UNPLACED_MARK: &str = "?";

pub struct Leaderboard<'a> {
    pub results: &'a Path,
    pub settings: &'a Settings,
    pub summary: &'a Summary,
    pub standings: Arc<Standings>,
}

impl<'a> Leaderboard<'a> {
    pub fn new(results: &'a Path, settings: &'a Settings, summary: &'a Summary) -> Leaderboard<'a> {
        Leaderboard { results, settings, summary, standings: Standings::new(settings, summary).into() }
    }

    pub fn name(&self, row: &Standing) -> &'a Untrusted {
        &self.settings.bots[row.bot].name
    }

    /// A run is complete when all its games are played, and a ladder while all its active versions are placed.
    pub fn is_complete(&self) -> bool {
        self.summary.is_complete && !self.standings.rows.iter().any(|row| self.awaits_placing(row))
    }

    fn awaits_placing(&self, row: &Standing) -> bool {
        !row.is_placed && self.settings.version(row.bot).is_some_and(Version::is_active)
    }

    /// What stands beside a row's Elo. It may be empty.
    pub fn mark(&self, row: &Standing) -> &'static str {
        match (self.awaits_placing(row), row.is_close_to_next()) {
            (true, _) => UNPLACED_MARK,
            (_, true) => CLOSE_MARK,
            _ => "",
        }
    }

    /// What each mark in the table means.
    pub fn explain_marks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.standings.rows.iter().any(|row| self.awaits_placing(row)) {
            remarks.push(format!("{UNPLACED_MARK} marks a version that needs more games before it is placed."));
        }
        if self.standings.rows.iter().any(|row| self.mark(row) == CLOSE_MARK) {
            remarks.push(format!("{CLOSE_MARK} marks a bot whose Elo cannot be told apart from the next one's."));
        }
        if self.standings.rows.iter().any(|row| self.settings.version(row.bot).is_some_and(|it| !it.is_active())) {
            remarks.push("A version in brackets no longer plays.".into());
        }
        remarks
    }

    /// Describes the run in one line. It always gives the match length, as that affects how strong a bot is.
    pub fn description(&self) -> String {
        let (settings, games) = (self.settings, self.standings.games);
        let played = if self.summary.is_complete {
            text::count(games, "game")
        } else {
            let tie_breaks = self.summary.scores.iter().map(|score| score.games.saturating_sub(settings.games));
            let total = schedule::total_games(settings) + tie_breaks.map(u64::from).sum::<u64>();
            format!("unfinished, {} of {}", text::thousands(games), text::count(total, "game"))
        };
        let (preamble, length) = (ranking::preamble(settings), text::thousands(settings.games.into()));
        format!("{preamble}{played} in matches of {length}, {}", game::rules(&settings.rules))
    }

    /// What makes the results less than they seem, for every format to show.
    pub fn warnings(&self) -> Vec<String> {
        let changes =
            self.summary.changes.iter().map(|change| format!("Warning: {}.", game::change(self.settings, change)));
        let is_lost = |_: &&Untrusted| self.standings.games > 0 && self.standings.anchor.is_none();
        let anchor = self.settings.anchor.iter().filter(is_lost).map(|name| {
            let why = if self.settings.ladder.is_some() && self.settings.find(name).is_none() {
                "is not on the ladder"
            } else {
                "has no rated game"
            };
            format!("The anchor, {name}, {why}, so the mean Elo is 0 instead.")
        });
        changes.chain(anchor).collect()
    }

    pub fn changed(&self) -> Vec<&'a Untrusted> {
        self.summary.changes.iter().map(|change| &self.settings.bots[change.bot].name).collect()
    }

    /// The verdict of a sequential test, and what kept it from having one if that was not for want of games.
    ///
    /// A bot that never gets as far as a shot loses every game, which says nothing about how well the other plays.
    pub fn verdict(&self, evidence: &Evidence) -> (Verdict, Option<String>) {
        let played = self
            .standings
            .games
            .saturating_sub(self.summary.tallies.iter().map(|tally| tally.forfeits).max().unwrap_or(0));
        // Placing a fleet is one move a game.
        let never_shot = |row: &&Standing| row.faults() > 0 && row.tally.moves <= played;
        let idle: Vec<String> =
            self.standings.rows.iter().filter(never_shot).map(|row| self.name(row).to_string()).collect();
        match idle.is_empty() || self.summary.tallies.iter().any(|tally| tally.sinkings > 0) {
            true => (evidence.verdict(), None),
            false => (Verdict::Undecided, Some(format!("{} never played a move.", idle.join(" and ")))),
        }
    }

    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.warnings();
        remarks.extend(self.explain_marks());
        let anchor = self.settings.anchor.as_ref().filter(|_| self.standings.anchor.is_some());
        remarks.extend(anchor.map(|name| format!("Elo and its interval are of the difference from {name}.")));
        remarks.extend(ranking::remarks(self.settings, &self.standings));
        if let [leader, runner_up] = &self.standings.rows[..]
            && let Some(Rating { elo: lead, margin }) = leader.lead
            && leader.rating.is_some()
            && ranking::titles(self.settings).is_empty()
        {
            let [first, second] = [leader, runner_up].map(|row| bot_name(self.settings, row.bot));
            let is_clear = lead > margin || runner_up.wins == 0 && leader.wins >= 6;
            let doubt = if is_clear { "" } else { ", which could be chance" };
            let lead = text::rounded(lead, 0);
            remarks.push(match leader.wins == runner_up.wins {
                true => format!("{first} and {second} are level, give or take {margin:.0} Elo."),
                false => format!("{first} leads {second} by {lead:.0} Elo, give or take {margin:.0}{doubt}."),
            });
        }
        if self.standings.assumes_independence && self.standings.rows.iter().any(|row| row.rating.is_some()) {
            let fix = match self.settings.schedule {
                ScheduleKind::RoundRobin | ScheduleKind::Gauntlet => " More rounds would test that.",
                ScheduleKind::Swiss => " More stages would test that.",
                ScheduleKind::Knockout => "",
            };
            remarks.push(format!("With so few matches, the intervals assume that games are independent.{fix}"));
        }
        remarks
    }
}
