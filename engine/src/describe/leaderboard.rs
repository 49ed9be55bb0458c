//! A contest's standings, and the sentences that go with them in every format.

use std::path::Path;
use std::sync::Arc;

use super::game::{self, bot_name};
use super::ranking;
use crate::results::{Contest, Summary, View};
use crate::schedule;
use crate::spec::{Run, ScheduleKind, Version};
use crate::stats::{Rating, Standing, Standings};
use crate::text::{self, Untrusted};

/// Tables put it in the row of a bot that cannot be told apart from the next.
const CLOSE_MARK: &str = "~";

/// Tables put it in the row of a version whose rating has not settled yet.
const UNSETTLED_MARK: &str = "?";

pub struct Leaderboard<'a> {
    pub results: &'a Path,
    pub contest: &'a Contest,
    pub summary: &'a Summary,
    pub view: &'a View,
    pub standings: Arc<Standings>,
}

impl<'a> Leaderboard<'a> {
    pub fn new(results: &'a Path, contest: &'a Contest, summary: &'a Summary, view: &'a View) -> Leaderboard<'a> {
        let standings = Arc::new(Standings::new(contest, summary, view));
        Leaderboard { results, contest, summary, view, standings }
    }

    pub fn name(&self, row: &Standing) -> &'a Untrusted {
        &self.contest.bots()[row.bot].name
    }

    /// A run is complete when all its games are played, and a ladder while all its active versions are settled.
    pub fn is_complete(&self) -> bool {
        self.summary.is_complete && !self.standings.rows.iter().any(|row| self.needs_more_games(row))
    }

    fn needs_more_games(&self, row: &Standing) -> bool {
        !row.is_settled && self.contest.version(row.bot).is_some_and(Version::is_active)
    }

    fn no_longer_plays(&self, row: &Standing) -> bool {
        self.contest.version(row.bot).is_some_and(|version| !version.is_active())
    }

    /// What stands beside a row's Elo. It may be empty.
    pub fn mark(&self, row: &Standing) -> &'static str {
        if self.needs_more_games(row) {
            UNSETTLED_MARK
        } else if row.is_close_to_next() {
            CLOSE_MARK
        } else {
            ""
        }
    }

    /// What each mark in the table means.
    pub fn explain_marks(&self) -> Vec<String> {
        let rows = &self.standings.rows;
        let mut remarks = Vec::new();
        if rows.iter().any(|row| self.mark(row) == UNSETTLED_MARK) {
            remarks.push(format!("{UNSETTLED_MARK} marks a version that needs more games before it is placed."));
        }
        if rows.iter().any(|row| self.mark(row) == CLOSE_MARK) {
            remarks.push(format!("{CLOSE_MARK} marks a bot whose Elo cannot be told apart from the next one's."));
        }
        if rows.iter().any(|row| self.no_longer_plays(row)) {
            remarks.push("A version in brackets no longer plays.".into());
        }
        remarks
    }

    /// Describes the contest in one line. It always gives the match length, as that affects how strong a bot is.
    pub fn description(&self) -> String {
        let games = self.standings.games;
        let played = match self.contest.run() {
            Some(run) if !self.summary.is_complete => {
                format!("unfinished, {} of {}", text::thousands(games), text::count(self.total_games(run), "game"))
            }
            _ => text::count(games, "game"),
        };
        let preamble = ranking::preamble(self.contest);
        let length = text::thousands(self.contest.conditions().games.into());
        format!("{preamble}{played} in matches of {length}, {}", game::rules(self.contest.rules()))
    }

    /// The scheduled games, and those that have been played so far to break ties.
    fn total_games(&self, run: &Run) -> u64 {
        let tie_breaks = self.summary.scores.iter().map(|score| score.games.saturating_sub(run.conditions.games));
        schedule::total_games(run) + tie_breaks.map(u64::from).sum::<u64>()
    }

    /// Reasons to trust the results less. Every format shows them.
    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        for change in &self.summary.changes {
            warnings.push(format!("Warning: {}.", game::change(self.contest.lineup(), change)));
        }
        if let Some(name) = &self.view.anchor
            && self.standings.anchor.is_none()
            && self.standings.games > 0
        {
            let is_absent = self.contest.ladder().is_some() && self.contest.find(name).is_none();
            let why = if is_absent { "is not on the ladder" } else { "has no rated game" };
            warnings.push(format!("The anchor, {name}, {why}, so the mean Elo is 0 instead."));
        }
        warnings
    }

    /// The bots whose programs changed during the run.
    pub fn changed(&self) -> Vec<&'a Untrusted> {
        self.summary.changes.iter().map(|change| &self.contest.bots()[change.bot].name).collect()
    }

    /// The sentences that follow the table.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.warnings();
        remarks.extend(self.explain_marks());
        if let Some(name) = &self.view.anchor
            && self.standings.anchor.is_some()
        {
            remarks.push(format!("Ratings are measured from {name}, whose Elo is 0."));
        }
        remarks.extend(ranking::remarks(self.contest, &self.standings));
        if let Some(lead) = self.lead_between_two() {
            remarks.push(lead);
        }
        remarks.extend(self.remark_on_intervals());
        remarks
    }

    fn remark_on_intervals(&self) -> Option<String> {
        let more = match ranking::schedule_kind(self.contest) {
            ScheduleKind::RoundRobin | ScheduleKind::Gauntlet => Some("More --rounds"),
            ScheduleKind::Swiss => Some("More stages"),
            ScheduleKind::Knockout => None,
        };
        let advice = |effect: &str| more.map(|more| format!(" {more} would {effect}.")).unwrap_or_default();
        if self.standings.discounts_games {
            let why = "Some games repeat or drift within their match, as when a bot keeps one fleet";
            Some(format!("{why}, so they count for less.{}", advice("narrow the intervals")))
        } else if self.standings.assumes_independence {
            let why = "The games show no repeats or drift, so the intervals take them as independent";
            Some(format!("{why}.{}", advice("test that")))
        } else {
            None
        }
    }

    /// Says who leads, if there are just two bots and they are ranked by Elo.
    fn lead_between_two(&self) -> Option<String> {
        let [leader, runner_up] = self.standings.rows.raw.as_slice() else { return None };
        let Rating { elo: lead, margin } = leader.lead?;
        let is_ranked_by_elo = ranking::titles(self.contest).is_empty();
        if leader.rating.is_none() || !is_ranked_by_elo {
            return None;
        }
        let first = bot_name(self.contest, leader.bot);
        let second = bot_name(self.contest, runner_up.bot);
        if leader.wins == runner_up.wins {
            return Some(format!("{first} and {second} are level, give or take {margin:.0} Elo."));
        }
        let is_clean_sweep = runner_up.wins == 0 && leader.wins >= 6 && !self.standings.discounts_games;
        let doubt = if lead > margin || is_clean_sweep { "" } else { ", which could be chance" };
        let lead = text::rounded(lead, 0);
        Some(format!("{first} leads {second} by {lead:.0} Elo, give or take {margin:.0}{doubt}."))
    }
}
