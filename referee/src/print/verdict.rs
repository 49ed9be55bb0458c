//! What `referee compare` concludes, and how near it is while it plays.

use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard};
use referee_engine::export::json;
use referee_engine::schedule::{Evidence, MIN_MATCHES, Verdict};
use referee_engine::stats::{Rating, Standing, mirrored_lead};
use referee_engine::text::{self, Untrusted, rounded};
use serde::Serialize;

use super::console::{self, BAD, CAUTION, GOOD, paint};
use super::table::{Cell, Format, Table, json_name};
use super::{first_faults, leaderboard};

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct VerdictJson<'a> {
    verdict: Verdict,
    /// Why there is no verdict, unless that is because the games ran out.
    cause: Option<String>,
    changed: Vec<&'a Untrusted>,
    new: &'a Untrusted,
    old: &'a Untrusted,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    games: u64,
    wins: u64,
    losses: u64,
    new_faults: u64,
    old_faults: u64,
    matches: u64,
    games_per_match: u32,
    llr: f64,
    llr_lower: f64,
    llr_upper: f64,
    elo0: f64,
    elo1: f64,
    alpha: f64,
    beta: f64,
    mirrored: bool,
    seed: &'a Untrusted,
    results_file: String,
}

pub fn write(out: &mut dyn Write, board: &Leaderboard<'_>, evidence: &Evidence, format: Format) -> io::Result<()> {
    let Some(result) = conclude(board, evidence) else { return leaderboard::write(board, out, format) };
    match format {
        Format::Json => json::write_line(out, &result),
        Format::Csv | Format::Markdown => {
            if let Some(cause) = &result.cause {
                console::note(cause);
            }
            for note in leaderboard::legend_and_warnings(board) {
                console::note(note);
            }
            table(&result).write(out, format)
        }
        Format::Table => {
            write_text(out, &result, board)?;
            first_faults::write(out, board)
        }
    }
}

/// `None` unless there are exactly two bots. The new one was named first.
fn conclude<'a>(board: &Leaderboard<'a>, evidence: &Evidence) -> Option<VerdictJson<'a>> {
    let [leader, runner_up] = board.standings.rows.raw.as_slice() else { return None };
    let new = if leader.bot < runner_up.bot { leader } else { runner_up };
    let old = if leader.bot < runner_up.bot { runner_up } else { leader };
    let test = evidence.test;
    let lead = if test.mirrored { mirrored_lead(evidence) } else { rated_lead(new, leader) };
    let [elo, elo_low, elo_high] = lead.map(|figure| rounded(figure, 2));
    let (verdict, cause) = board.verdict(evidence);
    let [llr_lower, llr_upper] = test.bounds().map(|bound| rounded(bound, 3));
    Some(VerdictJson {
        verdict,
        cause,
        changed: board.changed(),
        new: board.name(new),
        old: board.name(old),
        elo,
        elo_low,
        elo_high,
        games: new.games,
        wins: new.wins,
        losses: new.losses(),
        new_faults: new.faults(),
        old_faults: old.faults(),
        matches: evidence.matches,
        games_per_match: board.contest.conditions().games,
        llr: rounded(evidence.llr(), 3),
        llr_lower,
        llr_upper,
        elo0: test.elo0,
        elo1: test.elo1,
        alpha: test.alpha,
        beta: test.beta,
        mirrored: test.mirrored,
        seed: board.contest.seed(),
        results_file: board.results.to_string_lossy().into_owned(),
    })
}

/// The new bot's lead in the ratings, and the two ends of its interval.
fn rated_lead(new: &Standing, leader: &Standing) -> [f64; 3] {
    let Rating { elo, margin } = leader.lead.unwrap_or(Rating::UNKNOWN);
    let elo = if leader.bot == new.bot { elo } else { -elo };
    [elo, elo - margin, elo + margin]
}

fn write_text(out: &mut dyn Write, result: &VerdictJson<'_>, board: &Leaderboard<'_>) -> io::Result<()> {
    let VerdictJson { new, old, elo0, elo1, .. } = *result;
    let (style, headline, meaning) = match result.verdict {
        Verdict::Stronger => {
            let relation = if elo0 < 0.0 { "passes against" } else { "is stronger than" };
            (GOOD, format!("{new} {relation} {old}."), format!("The evidence puts its lead above {elo0} Elo."))
        }
        Verdict::NotStronger => {
            (BAD, format!("{new} is not stronger than {old}."), format!("The evidence puts any lead below {elo1} Elo."))
        }
        Verdict::Undecided if let Some(cause) = &result.cause => {
            (CAUTION, cause.clone(), format!("So it is undecided whether {new} is stronger than {old}."))
        }
        Verdict::Undecided => (
            CAUTION,
            format!("It is undecided whether {new} is stronger than {old}."),
            "The games ran out first: raise --max-games, or set --elo0 and --elo1 further apart.".into(),
        ),
    };
    console::paragraph(out, 0, &format!("{} {meaning}\n", paint(style.bold(), headline)))?;
    for note in leaderboard::legend_and_warnings(board) {
        console::paragraph(out, 0, &format!("{note}\n"))?;
    }
    let elo = rounded(result.elo, 0);
    let low = rounded(result.elo_low, 0);
    let high = rounded(result.elo_high, 0);
    let wins = text::thousands(result.wins);
    let losses = text::thousands(result.losses);
    let mirrored = if result.mirrored { ", in mirrored pairs" } else { "" };
    let played = format!("{} of {}{mirrored}", text::count(result.matches, "match"), result.games_per_match);
    writeln!(out, "  Difference  {elo:+} Elo (95% interval {low:+} to {high:+})")?;
    writeln!(out, "  Games       {wins} won and {losses} lost, in {played}")?;
    writeln!(out, "  Rules       {}", describe::rules(board.contest.rules()))?;
    writeln!(out, "  Evidence    {}", describe_llr(result.llr, [result.llr_lower, result.llr_upper]))
}

fn table(result: &VerdictJson<'_>) -> Table {
    let mut table =
        Table::new(["verdict", "new", "old", "elo", "elo_low", "elo_high", "llr", "games", "wins", "losses"]);
    table.rows.push(vec![
        Cell::text(json_name(result.verdict)),
        Cell::text(result.new),
        Cell::text(result.old),
        Cell::figure(result.elo),
        Cell::figure(result.elo_low),
        Cell::figure(result.elo_high),
        Cell::figure(result.llr),
        Cell::figure(result.games),
        Cell::figure(result.wins),
        Cell::figure(result.losses),
    ]);
    table
}

/// For the progress bar: how far the evidence is from the lower bound to the upper, in thousandths, and a message.
pub fn progress(evidence: &Evidence, games: u64) -> (u64, String) {
    let llr = evidence.llr();
    let [lower, upper] = evidence.test.bounds();
    let thousandths = ((llr - lower) / (upper - lower) * 1000.0) as u64;
    let state = if evidence.matches < MIN_MATCHES {
        format!("no verdict before match {MIN_MATCHES}")
    } else {
        format!("evidence {}", describe_llr(llr, [lower, upper]))
    };
    (thousandths, format!("{}, {state}", text::count(games, "game")))
}

fn describe_llr(llr: f64, [lower, upper]: [f64; 2]) -> String {
    format!("{llr:+.2} (fails at {lower:+.2}, passes at {upper:+.2})")
}
