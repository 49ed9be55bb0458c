//! What `referee compare` concludes, and how near it is while it plays.

use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard};
use referee_engine::export::json;
use referee_engine::schedule::{Evidence, MIN_MATCHES, Verdict};
use referee_engine::spec::SequentialTest;
use referee_engine::stats::{Rating, Standing, mirrored_lead};
use referee_engine::text::{self, Untrusted, rounded};
use serde::Serialize;

use super::console::{self, BAD, CAUTION, GOOD, paint};
use super::leaderboard;
use super::table::{Cell, Format, Table, json_name};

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
    #[serde(flatten)]
    test: SequentialTest,
    seed: &'a Untrusted,
    results_file: String,
}

pub fn write(out: &mut dyn Write, board: &Leaderboard<'_>, evidence: &Evidence, format: Format) -> io::Result<()> {
    let mut rows: Vec<&Standing> = board.standings.rows.iter().collect();
    rows.sort_by_key(|row| row.bot);
    let [new, old] = rows[..] else { return leaderboard::write(board, out, format) };
    let Rating { elo, margin } = board.standings.rows[0].lead.unwrap_or(Rating::UNKNOWN);
    let elo = if board.standings.rows[0].bot == new.bot { elo } else { -elo };
    let lead = if evidence.test.mirrored { mirrored_lead(evidence) } else { [elo, elo - margin, elo + margin] };
    let [elo, elo_low, elo_high] = lead.map(|figure| rounded(figure, 2));
    let (verdict, cause) = board.verdict(evidence);
    let [llr_lower, llr_upper] = evidence.test.bounds().map(|bound| rounded(bound, 3));
    let result = VerdictJson {
        verdict,
        cause,
        changed: board.changed(),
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
        Format::Csv | Format::Markdown => {
            result
                .cause
                .iter()
                .chain(&describe::legend(board.settings))
                .chain(&board.warnings())
                .for_each(console::note);
            table(&result).write(out, format)
        }
        Format::Table => {
            write_text(out, &result, board)?;
            leaderboard::write_first_faults(board, out)
        }
    }
}

fn write_text(out: &mut dyn Write, result: &VerdictJson<'_>, board: &Leaderboard<'_>) -> io::Result<()> {
    let VerdictJson { new, old, test: SequentialTest { elo0, elo1, .. }, .. } = *result;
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
    let mut notes = describe::legend(board.settings).into_iter().chain(board.warnings());
    notes.try_for_each(|note| console::paragraph(out, 0, &format!("{note}\n")))?;
    let [elo, low, high] = [result.elo, result.elo_low, result.elo_high].map(|figure| rounded(figure, 0));
    let [wins, losses] = [result.wins, result.losses].map(text::thousands);
    let mirrored = if result.test.mirrored { ", in mirrored pairs" } else { "" };
    let played = format!("{} of {}{mirrored}", text::count(result.matches, "match"), result.games_per_match);
    writeln!(out, "  Difference  {elo:+} Elo (95% interval {low:+} to {high:+})")?;
    writeln!(out, "  Games       {wins} won and {losses} lost, in {played}")?;
    writeln!(out, "  Rules       {}", describe::rules(&board.settings.rules))?;
    writeln!(out, "  Evidence    {}", describe_llr(result.llr, [result.llr_lower, result.llr_upper]))
}

fn table(result: &VerdictJson<'_>) -> Table {
    let mut table =
        Table::new(["verdict", "new", "old", "elo", "elo_low", "elo_high", "llr", "games", "wins", "losses"]);
    let words = [&json_name(result.verdict), result.new.raw(), result.old.raw()].map(Cell::text);
    let figures = [result.elo, result.elo_low, result.elo_high, result.llr].map(Cell::figure);
    table.rows.push([&words[..], &figures, &[result.games, result.wins, result.losses].map(Cell::figure)].concat());
    table
}

/// For the progress bar: how far the evidence is from the lower bound to the upper, in thousandths, and a message.
pub fn progress(evidence: &Evidence, games: u64) -> (u64, String) {
    let (llr, [lower, upper]) = (evidence.llr(), evidence.test.bounds());
    let state = match evidence.matches {
        ..MIN_MATCHES => format!("no verdict before match {MIN_MATCHES}"),
        _ => format!("evidence {}", describe_llr(llr, [lower, upper])),
    };
    (((llr - lower) / (upper - lower) * 1000.0) as u64, format!("{}, {state}", text::count(games, "game")))
}

fn describe_llr(llr: f64, [lower, upper]: [f64; 2]) -> String {
    format!("{llr:+.2} (fails at {lower:+.2}, passes at {upper:+.2})")
}
