//! One row for everyone who was expected to hand in a bot, or did.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::evidence::{EntrantRecord, Evidence, Verdict};
use crate::describe::{self, Leaderboard};
use crate::record::Fault;
use crate::spec::{Exclusion, MARK_COLUMNS, Member};
use crate::stats::Standing;
use crate::text::{self, Untrusted, rounded};

/// The roster's columns come after this many of the marks' own, as scripts may count the columns.
const BEFORE_ROSTER: usize = 8;

pub struct Marks {
    /// Those of the roster, each under a name that no other column has.
    pub roster_columns: Vec<Untrusted>,
    pub milestones: Vec<Untrusted>,
    pub rows: Vec<Mark>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Participation {
    Played,
    Excluded,
    /// Nothing was sent.
    #[default]
    Missing,
}

#[derive(Clone, Default, Serialize)]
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
    pub version: Option<u32>,
    /// In UTC, as in RFC 3339.
    pub handed_in: Option<String>,
    pub late: bool,
    pub elo_low: Option<f64>,
    pub elo_high: Option<f64>,
    pub entrant_rank: Option<usize>,
    pub same_as: Vec<String>,
    pub points: Option<f64>,
    #[serde(flatten)]
    pub milestones: BTreeMap<Untrusted, Verdict>,
}

/// One cell of the marks as a table. Its text is escaped.
pub enum MarkValue {
    Text(String),
    /// It is empty if there is none.
    Figure(String),
}

impl Marks {
    /// The roster's rows come first, in its order. Then come the other bots, best first, and the other exclusions.
    pub fn new(board: &Leaderboard<'_>, evidence: &Evidence) -> Marks {
        let roster = board.contest.lineup().roster.clone().unwrap_or_default();
        let milestones: Vec<Untrusted> =
            evidence.of_nobody.milestones.iter().map(|result| result.milestone.name.clone()).collect();
        let own = MARK_COLUMNS.into_iter().chain(milestones.iter().map(Untrusted::raw));
        let roster_columns = distinct_columns(own, &roster.columns);

        let entrants = entrants(board, evidence);
        let mark_of: BTreeMap<&Untrusted, &Mark> = entrants.iter().map(|mark| (&mark.bot, mark)).collect();
        let on_roster: BTreeSet<Untrusted> = roster.members.iter().map(|member| member.bot.clone()).collect();
        let is_of_ladder = board.contest.ladder().is_some() || !evidence.records.is_empty();
        let mut rows = Vec::new();
        for member in roster.members {
            let mut mark = mark_of
                .get(&member.bot)
                .map_or_else(|| Mark { bot: member.bot.clone(), ..Mark::default() }, |&mark| mark.clone());
            mark.add_problem_of(&member, is_of_ladder);
            mark.roster = roster_columns.iter().cloned().zip(member.values).collect();
            rows.push(mark);
        }
        for mut mark in entrants.into_iter().filter(|mark| !on_roster.contains(&mark.bot)) {
            if is_of_ladder && !on_roster.is_empty() {
                mark.put_first("no row of the roster has this name".into());
            }
            rows.push(mark);
        }
        for row in &mut rows {
            if row.roster.is_empty() {
                row.roster = roster_columns.iter().map(|column| (column.clone(), "".into())).collect();
            }
            row.add_record(evidence.of(&row.bot));
        }
        Marks { roster_columns, milestones, rows }
    }

    pub fn columns(&self) -> Vec<&str> {
        let (before, after) = MARK_COLUMNS.split_at(BEFORE_ROSTER);
        let mut columns = before.to_vec();
        columns.extend(self.roster_columns.iter().map(Untrusted::raw));
        columns.extend(after);
        columns.extend(self.milestones.iter().map(Untrusted::raw));
        columns
    }

    /// In the order of the columns.
    pub fn values(&self, mark: &Mark) -> Vec<MarkValue> {
        fn text(value: impl ToString) -> MarkValue {
            MarkValue::Text(value.to_string())
        }
        fn figure(value: Option<impl ToString>) -> MarkValue {
            MarkValue::Figure(value.map(|value| value.to_string()).unwrap_or_default())
        }
        let mut values = vec![text(&mark.bot), text(mark.status), figure(mark.rank), figure(mark.elo)];
        values.extend([mark.games, mark.wins, mark.faults].map(|count| figure(Some(count))));
        values.push(text(text::escape(&mark.reason)));
        values.extend(self.roster_columns.iter().map(|column| text(&mark.roster[column])));
        values.extend([figure(mark.version), text(mark.handed_in.clone().unwrap_or_default()), text(mark.late)]);
        values.extend([figure(mark.elo_low), figure(mark.elo_high), figure(mark.entrant_rank)]);
        values.extend([text(mark.same_as.join("; ")), figure(mark.points)]);
        values.extend(self.milestones.iter().map(|name| text(mark.milestones[name])));
        values
    }

    pub fn to_csv(&self) -> String {
        let cell = |value| match value {
            MarkValue::Text(text) => text::not_a_formula(&text),
            MarkValue::Figure(figure) => figure,
        };
        let mut rows = vec![self.columns().into_iter().map(|name| text::not_a_formula(&text::escape(name))).collect()];
        rows.extend(self.rows.iter().map(|mark| self.values(mark).into_iter().map(cell).collect()));
        text::csv(rows.iter(), b',')
    }
}

impl std::fmt::Display for Participation {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Mark {
    fn add_problem_of(&mut self, member: &Member, is_ladder: bool) {
        match (&member.problem, self.status) {
            (Some(problem), Participation::Missing) => {
                // They sent something, although it was no program.
                self.status = Participation::Excluded;
                self.reason = problem.summary.clone();
            }
            (Some(problem), _) => self.put_first(problem.summary.clone()),
            (None, Participation::Missing) if is_ladder => self.reason = "nothing was handed in".into(),
            (None, Participation::Missing) => self.reason = "no entry matches this row of the roster".into(),
            (None, _) => {}
        }
    }

    fn put_first(&mut self, reason: String) {
        self.reason = if self.reason.is_empty() { reason } else { format!("{reason}; {}", self.reason) };
    }

    fn add_record(&mut self, record: &EntrantRecord) {
        self.version = record.version;
        self.handed_in = record.handed_in.map(|time| format!("{time:.0}"));
        self.late = record.is_late;
        self.same_as = record.same_as.clone();
        self.points = record.points();
        self.milestones =
            record.milestones.iter().map(|result| (result.milestone.name.clone(), result.verdict)).collect();
        if let Some((number, why)) = record.rejected.as_ref().filter(|_| self.status == Participation::Played) {
            self.put_first(format!("its newest version, {number}, was rejected: {}", why.brief()));
        }
        if let Some(number) = record.waiting {
            self.put_first(format!("version {number} is waiting for its check"));
        }
    }
}

/// A mark for every entrant: those who played, best first, and then those who did not.
fn entrants(board: &Leaderboard<'_>, evidence: &Evidence) -> Vec<Mark> {
    let contest = board.contest;
    let lineup = contest.lineup();
    // In a class, a builtin is a yardstick and not a student.
    let is_class = lineup.bots.iter().any(|bot| bot.command().is_some()) || lineup.roster.is_some();
    let is_entrant = |name: &Untrusted| !is_class || !evidence.others.contains(name);
    let rows = board.standings.rows.iter().filter(|row| !is_class || lineup.bots[row.bot].command().is_some());
    let mut marks: Vec<Mark> = rows.map(|row| played(board, row)).filter(|mark| is_entrant(&mark.bot)).collect();
    let ranks: Vec<usize> = marks.iter().filter_map(|mark| mark.rank).collect();
    for mark in &mut marks {
        mark.entrant_rank = mark.rank.map(|rank| 1 + ranks.partition_point(|&other| other < rank));
    }
    let left_out = lineup.excluded.iter().cloned().chain(contest.retired());
    marks.extend(left_out.filter(|entry| is_entrant(&entry.name)).map(|entry| excluded(&entry)));
    if lineup.roster.is_none() {
        // They were invited, and have sent nothing.
        let listed: BTreeSet<Untrusted> = marks.iter().map(|mark| mark.bot.clone()).collect();
        let invited = evidence.records.keys().filter(|bot| !listed.contains(bot));
        marks.extend(invited.map(|bot| Mark {
            bot: bot.clone(),
            reason: "nothing was handed in".into(),
            ..Mark::default()
        }));
    }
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
    if let Some((game, fault)) = &board.summary.first_faults[row.bot] {
        reasons.push(describe_first_fault(*game, fault));
    }
    let elo = |margins: f64| row.rating.map(|rating| rounded(rating.elo + margins * rating.margin, 2));
    Mark {
        bot: board.contest.plain_name(row.bot).clone(),
        status: Participation::Played,
        rank: (row.games > 0).then_some(row.rank),
        elo: elo(0.0),
        elo_low: elo(-1.0),
        elo_high: elo(1.0),
        games: row.games,
        wins: row.wins,
        faults: row.faults(),
        reason: reasons.join("; "),
        ..Mark::default()
    }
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
pub fn distinct_columns<'a>(own: impl Iterator<Item = &'a str>, of_roster: &[Untrusted]) -> Vec<Untrusted> {
    let mut taken: BTreeSet<String> = own.map(str::to_lowercase).collect();
    let mut columns = Vec::new();
    for wanted in of_roster {
        let mut name = wanted.raw().to_owned();
        while !taken.insert(name.to_lowercase()) {
            name = format!("roster_{name}");
        }
        columns.push(name.into());
    }
    columns
}
