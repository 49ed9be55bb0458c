//! One row for everyone who was expected to hand in a bot, or did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::describe::{self, Leaderboard};
use crate::spec::{self, Exclusion, Member, Settings};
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
pub enum Status {
    Played,
    Excluded,
    #[default]
    Missing,
}

#[derive(Default, Serialize)]
pub struct Mark {
    pub bot: Untrusted,
    pub status: Status,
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
        let settings = board.settings;
        let roster = settings.roster.clone().unwrap_or_default();
        // In a class, a builtin is a yardstick and not a student.
        let is_class = settings.bots.iter().any(|bot| bot.command().is_some()) || settings.roster.is_some();
        let entrants =
            board.standings.rows.iter().filter(|row| !is_class || settings.bots[row.bot].command().is_some());
        let retired = retired(settings);
        let marks =
            entrants.map(|row| played(board, row)).chain(settings.excluded.iter().chain(&retired).map(excluded));
        let mut others: Vec<Option<Mark>> = marks.map(Some).collect();
        let places: BTreeMap<Untrusted, usize> =
            others.iter().flatten().enumerate().map(|(place, mark)| (mark.bot.clone(), place)).collect();

        let columns = distinct_columns(&roster.columns);
        let mut rows = Vec::new();
        for Member { bot, values, problem } in roster.members {
            let missing = || Mark { bot: bot.clone(), ..Mark::default() };
            let mut mark = places.get(&bot).and_then(|&place| others[place].take()).unwrap_or_else(missing);
            mark.reason = match (problem, mark.status) {
                (Some(problem), _) if mark.reason.is_empty() => problem.summary,
                (Some(problem), _) => format!("{}; {}", problem.summary, mark.reason),
                (None, Status::Missing) => "no entry matches this row of the roster".into(),
                (None, _) => mark.reason,
            };
            mark.roster = columns[OWN_COLUMNS.len()..].iter().cloned().zip(values).collect();
            rows.push(mark);
        }
        rows.extend(others.into_iter().flatten());
        for row in rows.iter_mut().filter(|row| row.roster.is_empty()) {
            row.roster = columns[OWN_COLUMNS.len()..].iter().map(|column| (column.clone(), "".into())).collect();
        }
        Marks { columns, rows }
    }

    pub fn roster_columns(&self) -> &[Untrusted] {
        &self.columns[OWN_COLUMNS.len()..]
    }
}

fn played(board: &Leaderboard<'_>, row: &Standing) -> Mark {
    let first_fault = board.summary.first_faults[row.bot].as_ref();
    let fault = first_fault.map(|(game, fault)| {
        let said = fault.stderr.lines().filter(|line| !line.trim().is_empty()).last();
        let said =
            said.map(|line| format!(" Its stderr ends: {}", text::shorten(line.trim(), 200))).unwrap_or_default();
        format!("in game {game} it {}. {}{said}", describe::fault(fault), fault.advice())
    });
    let last =
        board.settings.ladder.as_ref().and_then(|it| it.versions_of(board.settings.plain_name(row.bot)).next_back());
    let rejected = last.and_then(|last| board.settings.version(last)).and_then(|last| {
        Some(format!("its newest version, {}, was rejected: {}", last.number, last.reason.as_ref()?.brief()))
    });
    let has_changed = board.summary.changes.iter().any(|change| change.bot == row.bot);
    let doubts = [(has_changed, "its program changed during the run"), (!row.is_placed, "it is not placed yet")];
    let reasons = doubts
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, doubt)| doubt.to_owned())
        .chain(rejected)
        .chain(fault);
    Mark {
        bot: board.settings.plain_name(row.bot).clone(),
        status: Status::Played,
        rank: Some(row.rank),
        elo: row.rating.map(|rating| rounded(rating.elo, 2)),
        games: row.games,
        wins: row.wins,
        faults: row.faults(),
        reason: Vec::from_iter(reasons).join("; "),
        roster: BTreeMap::new(),
    }
}

/// The entrants that have been taken out of a ladder.
fn retired(settings: &Settings) -> Vec<Exclusion> {
    let is_retired =
        |&bot: &usize| settings.version(bot).is_some_and(|version| version.status == spec::Status::Retired);
    let bots = (0..settings.bots.len()).filter(is_retired).filter(|&bot| settings.bots[bot].command().is_some());
    let names = BTreeSet::from_iter(bots.map(|bot| settings.plain_name(bot)));
    names.into_iter().map(|name| Exclusion { name: name.clone(), reason: "it is retired".into() }).collect()
}

fn excluded(entry: &Exclusion) -> Mark {
    Mark { bot: entry.name.clone(), status: Status::Excluded, reason: entry.reason.brief(), ..Mark::default() }
}

/// A roster's column whose name is taken gets `roster_` in front, so that no value hides another.
fn distinct_columns(of_roster: &[Untrusted]) -> Vec<Untrusted> {
    let mut taken = BTreeSet::new();
    let distinct = |name: &str| {
        let mut names = std::iter::successors(Some(name.to_owned()), |name| Some(format!("roster_{name}")));
        names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default().into()
    };
    OWN_COLUMNS.into_iter().chain(of_roster.iter().map(Untrusted::raw)).map(distinct).collect()
}
