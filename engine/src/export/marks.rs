//! One row for everyone who was expected to hand in a bot, or did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::describe::{self, Leaderboard};
use crate::record::Fault;
use crate::results::Contest;
use crate::spec::{BotId, Exclusion, Member};
use crate::stats::Standing;
use crate::text::{self, Untrusted, rounded};

/// The names of the fields of a [`Mark`], in their order.
const OWN_COLUMNS: [&str; 8] = ["bot", "status", "rank", "elo", "games", "wins", "faults", "reason"];

pub struct Marks {
    /// The marks' own columns, and then the roster's.
    pub columns: Vec<Untrusted>,
    pub rows: Vec<Mark>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Participation {
    Played,
    Excluded,
    #[default]
    Missing,
}

#[derive(Default, Serialize)]
pub struct Mark {
    pub bot: Untrusted,
    pub status: Participation,
    pub rank: Option<usize>,
    pub elo: Option<f64>,
    pub games: u64,
    pub wins: u64,
    pub faults: u64,
    /// Why it did not play, its first fault, or what is doubtful about its row of the roster. It is escaped.
    pub reason: String,
    /// The values of the roster's columns.
    #[serde(flatten)]
    pub roster: BTreeMap<Untrusted, Untrusted>,
}

impl Marks {
    /// The roster's rows come first, in its order. Then come the other bots, best first, and the other exclusions.
    pub fn new(board: &Leaderboard<'_>) -> Marks {
        let roster = board.contest.lineup().roster.clone().unwrap_or_default();
        let columns = distinct_columns(&roster.columns);
        let roster_columns = &columns[OWN_COLUMNS.len()..];

        let entrants = entrants(board);
        let row_of: BTreeMap<Untrusted, usize> =
            entrants.iter().enumerate().map(|(row, mark)| (mark.bot.clone(), row)).collect();
        let mut unclaimed: Vec<Option<Mark>> = entrants.into_iter().map(Some).collect();

        let mut rows = Vec::new();
        for Member { bot, values, problem } in roster.members {
            let claimed = row_of.get(&bot).and_then(|&row| unclaimed[row].take());
            let mut mark = claimed.unwrap_or_else(|| Mark { bot, ..Mark::default() });
            mark.reason = match (problem, mark.status) {
                (Some(problem), _) if mark.reason.is_empty() => problem.summary,
                (Some(problem), _) => format!("{}; {}", problem.summary, mark.reason),
                (None, Participation::Missing) => "no entry matches this row of the roster".into(),
                (None, _) => mark.reason,
            };
            mark.roster = roster_columns.iter().cloned().zip(values).collect();
            rows.push(mark);
        }
        rows.extend(unclaimed.into_iter().flatten());
        for row in rows.iter_mut().filter(|row| row.roster.is_empty()) {
            row.roster = roster_columns.iter().map(|column| (column.clone(), "".into())).collect();
        }
        Marks { columns, rows }
    }

    pub fn roster_columns(&self) -> &[Untrusted] {
        &self.columns[OWN_COLUMNS.len()..]
    }
}

/// A mark for everyone who handed in a bot: those who played, best first, and then those who did not.
fn entrants(board: &Leaderboard<'_>) -> Vec<Mark> {
    let lineup = board.contest.lineup();
    // In a class, a builtin is a yardstick and not a student.
    let is_class = lineup.bots.iter().any(|bot| bot.command().is_some()) || lineup.roster.is_some();
    let rows = board.standings.rows.iter().filter(|row| !is_class || lineup.bots[row.bot].command().is_some());
    let mut marks: Vec<Mark> = rows.map(|row| played(board, row)).collect();
    marks.extend(lineup.excluded.iter().map(excluded));
    marks.extend(board.contest.retired().iter().map(excluded));
    marks
}

fn played(board: &Leaderboard<'_>, row: &Standing) -> Mark {
    let mut reasons = Vec::new();
    if board.summary.changes.iter().any(|change| change.bot == row.bot) {
        reasons.push("its program changed during the run".to_owned());
    }
    if !row.is_settled {
        reasons.push("it is not placed yet".to_owned());
    }
    if let Some(rejection) = newest_rejection(board.contest, row.bot) {
        reasons.push(rejection);
    }
    if let Some((game, fault)) = &board.summary.first_faults[row.bot] {
        reasons.push(describe_first_fault(*game, fault));
    }
    Mark {
        bot: board.contest.plain_name(row.bot).clone(),
        status: Participation::Played,
        rank: Some(row.rank),
        elo: row.rating.map(|rating| rounded(rating.elo, 2)),
        games: row.games,
        wins: row.wins,
        faults: row.faults(),
        reason: reasons.join("; "),
        roster: BTreeMap::new(),
    }
}

/// On a ladder, says so if the bot's newest version was rejected.
fn newest_rejection(contest: &Contest, bot: BotId) -> Option<String> {
    let newest = contest.ladder()?.versions.of_bot(contest.plain_name(bot)).next_back()?;
    let reason = newest.reason.as_ref()?;
    Some(format!("its newest version, {}, was rejected: {}", newest.number, reason.brief()))
}

fn describe_first_fault(game: u64, fault: &Fault) -> String {
    let mut words = format!("in game {game} it {}. {}", describe::fault(fault), fault.hint);
    if let Some(line) = fault.stderr.lines().filter(|line| !line.trim().is_empty()).last() {
        words += &format!(" Its stderr ends: {}", text::shorten(line.trim(), 200));
    }
    words
}

fn excluded(entry: &Exclusion) -> Mark {
    Mark { bot: entry.name.clone(), status: Participation::Excluded, reason: entry.reason.brief(), ..Mark::default() }
}

/// A roster's column whose name is taken gets `roster_` in front, so that no value hides another.
fn distinct_columns(of_roster: &[Untrusted]) -> Vec<Untrusted> {
    let mut taken = BTreeSet::new();
    let mut columns = Vec::new();
    for wanted in OWN_COLUMNS.into_iter().chain(of_roster.iter().map(Untrusted::raw)) {
        let mut name = wanted.to_owned();
        while !taken.insert(name.to_lowercase()) {
            name = format!("roster_{name}");
        }
        columns.push(name.into());
    }
    columns
}
