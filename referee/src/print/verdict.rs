//! What `referee compare` concludes, and how near it is while it plays.

use std::io::{self, Write};

use serde::Serialize;

use super::console::{self, BAD, CAUTION, GOOD, paint};
use super::json::{self, rounded};
use super::leaderboard::Leaderboard;
use super::sheet::{Cell, Format, Sheet};
use super::words;
use crate::schedule::{Evidence, FEWEST_MATCHES, SequentialTest, Verdict};
use crate::stats::Standing;
use crate::text;

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct VerdictJson<'a> {
    verdict: Verdict,
    new: &'a str,
    old: &'a str,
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
    #[serde(flatten)]
    test: SequentialTest,
    seed: &'a str,
    results_file: String,
}

pub fn write(out: &mut dyn Write, board: &Leaderboard<'_>, evidence: &Evidence, format: Format) -> io::Result<()> {
    let mut rows: Vec<&Standing> = board.standings.rows.iter().collect();
    rows.sort_by_key(|row| row.bot);
    let [new, old] = rows[..] else { return board.write(out, format) };
    // Two ratings lie either side of zero.
    let [elo, elo_low, elo_high] = new.elo().map(|figure| rounded(2.0 * figure, 2));
    let [llr_lower, llr_upper] = evidence.test.bounds().map(|bound| rounded(bound, 3));
    let result = VerdictJson {
        verdict: evidence.verdict(),
        new: &board.settings.bots[0].name,
        old: &board.settings.bots[1].name,
        elo,
        elo_low,
        elo_high,
        games: new.games,
        wins: new.wins,
        losses: new.losses(),
        new_faults: new.faults(),
        old_faults: old.faults(),
        matches: evidence.matches,
        games_per_match: board.settings.games,
        llr: rounded(evidence.llr(), 3),
        llr_lower,
        llr_upper,
        test: evidence.test,
        seed: &board.settings.seed,
        results_file: board.results.to_string_lossy().into_owned(),
    };
    match format {
        Format::Json => json::write_line(out, &result),
        Format::Csv | Format::Markdown => sheet(&result).write(out, format),
        Format::Table => {
            write_words(out, &result, board)?;
            board.write_first_faults(out)
        }
    }
}

fn write_words(out: &mut dyn Write, result: &VerdictJson<'_>, board: &Leaderboard<'_>) -> io::Result<()> {
    let ([new, old], SequentialTest { elo0, elo1, .. }) = ([result.new, result.old].map(text::inert), result.test);
    let (style, headline, meaning) = match result.verdict {
        Verdict::Stronger if elo0 < 0.0 => {
            (GOOD, format!("{new} passes against {old}."), format!("The evidence puts its lead above {elo0} Elo."))
        }
        Verdict::Stronger => {
            (GOOD, format!("{new} is stronger than {old}."), format!("The evidence puts its lead above {elo0} Elo."))
        }
        Verdict::NotStronger => {
            (BAD, format!("{new} is not stronger than {old}."), format!("The evidence puts any lead below {elo1} Elo."))
        }
        Verdict::Undecided => (
            CAUTION,
            format!("It is undecided whether {new} is stronger than {old}."),
            "The games ran out first: raise --max-games, or set --elo0 and --elo1 further apart.".into(),
        ),
    };
    console::paragraph(out, 0, &format!("{} {meaning}\n", paint(style.bold(), headline)))?;
    let [elo, low, high] = [result.elo, result.elo_low, result.elo_high].map(|figure| rounded(figure, 0));
    let [wins, losses] = [result.wins, result.losses].map(text::thousands);
    let played = format!("{} of {}", text::count(result.matches, "match"), result.games_per_match);
    writeln!(out, "  Difference  {elo:+} Elo (95% interval {low:+} to {high:+})")?;
    writeln!(out, "  Games       {wins} won and {losses} lost, in {played}")?;
    writeln!(out, "  Rules       {}", words::rules(&board.settings.rules))?;
    writeln!(out, "  Evidence    {}", scale(result.llr, [result.llr_lower, result.llr_upper]))
}

fn sheet(result: &VerdictJson<'_>) -> Sheet {
    let mut sheet =
        Sheet::new(["verdict", "new", "old", "elo", "elo_low", "elo_high", "llr", "games", "wins", "losses"]);
    let verdict = serde_json::json!(result.verdict);
    let words = [verdict.as_str().unwrap_or_default(), result.new, result.old].map(Cell::text);
    let figures = [result.elo, result.elo_low, result.elo_high, result.llr].map(Cell::figure);
    sheet.rows.push([&words[..], &figures, &[result.games, result.wins, result.losses].map(Cell::figure)].concat());
    sheet
}

/// Where the evidence stands between the bounds, in thousandths, and the same in words.
pub fn progress(evidence: &Evidence, games: u64) -> (u64, String) {
    let (llr, [lower, upper]) = (evidence.llr(), evidence.test.bounds());
    let state = match evidence.matches {
        ..FEWEST_MATCHES => format!("no verdict before match {FEWEST_MATCHES}"),
        _ => format!("evidence {}", scale(llr, [lower, upper])),
    };
    (((llr - lower) / (upper - lower) * 1000.0) as u64, format!("{}, {state}", text::count(games, "game")))
}

fn scale(llr: f64, [lower, upper]: [f64; 2]) -> String {
    format!("{llr:+.2} (fails at {lower:+.2}, passes at {upper:+.2})")
}
