//! What `referee compare` concludes, and how near it is while it plays.

use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard};
use referee_engine::export::json;
use referee_engine::schedule::{Comparison, Evidence, Verdict};
use referee_engine::spec::{BotId, ComparePlan, Objective, Question};
use referee_engine::stats::{Rating, Standing, lead_in_test};
use referee_engine::text::{self, Untrusted, rounded};
use serde::Serialize;

use super::console::{self, BAD, CAUTION, GOOD, paint};
use super::table::{Cell, Format, Table, json_name};
use super::{first_faults, leaderboard};

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct VerdictJson<'a> {
    verdict: Verdict,
    /// What overruled the games, if anything did.
    cause: Option<String>,
    changed: Vec<&'a Untrusted>,
    new: &'a Untrusted,
    old: &'a Untrusted,
    objective: Objective,
    against: Vec<OpponentJson<'a>>,
    #[serde(flatten)]
    lead: LeadJson,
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
    alpha: f64,
    beta: f64,
    mirrored: bool,
    seed: &'a Untrusted,
    results_file: String,
}

#[derive(Clone, Copy, Serialize)]
#[serde(untagged)]
enum LeadJson {
    Elo { elo: f64, elo_low: f64, elo_high: f64, elo0: f64, elo1: f64 },
    Shots { shots: f64, shots_low: f64, shots_high: f64, shots0: f64, shots1: f64 },
}

/// The two bots' shares of the games against an opponent, or their shots for its fleets.
#[derive(Serialize)]
struct OpponentJson<'a> {
    bot: &'a Untrusted,
    new: f64,
    old: f64,
}

pub fn write(out: &mut dyn Write, board: &Leaderboard<'_>, comparison: &Comparison, format: Format) -> io::Result<()> {
    let Some(result) = conclude(board, comparison) else { return leaderboard::write(board, out, format) };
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
            first_faults::write(out, board)?;
            write_advice(out, &result, board, comparison)
        }
    }
}

fn conclude<'a>(board: &Leaderboard<'a>, comparison: &Comparison) -> Option<VerdictJson<'a>> {
    let row_of = |bot: BotId| board.standings.rows.iter().find(|row| row.bot == bot);
    let new = row_of(ComparePlan::NEW)?;
    let old = row_of(ComparePlan::OLD)?;
    let evidence = &comparison.evidence;
    let test = evidence.test;
    let lead = if test.mirrored { lead_in_test(evidence) } else { rated_lead(new, board.standings.rows.first()?) };
    let [lead, low, high] = lead.map(|figure| rounded(figure, 2));
    let (objective, lead) = match evidence.question {
        Question::HeadToHead | Question::Pool => (
            Objective::Wins,
            LeadJson::Elo { elo: lead, elo_low: low, elo_high: high, elo0: test.elo0, elo1: test.elo1 },
        ),
        Question::Shots { shots0, shots1 } => {
            (Objective::Shots, LeadJson::Shots { shots: lead, shots_low: low, shots_high: high, shots0, shots1 })
        }
    };
    let opponents = board.contest.bots().iter().skip(2).zip(evidence.results_by_opponent());
    let against =
        opponents.map(|(bot, [new, old])| OpponentJson { bot: &bot.name, new: rounded(new, 4), old: rounded(old, 4) });
    let (verdict, cause) = describe::verdict(board, comparison);
    let [llr_lower, llr_upper] = test.bounds().map(|bound| rounded(bound, 3));
    Some(VerdictJson {
        verdict,
        cause,
        changed: board.changed(),
        new: board.name(new),
        old: board.name(old),
        objective,
        against: against.collect(),
        lead,
        games: board.standings.games,
        wins: new.wins,
        losses: new.losses(),
        new_faults: new.faults(),
        old_faults: old.faults(),
        matches: comparison.deciding().matches,
        games_per_match: board.contest.conditions().games,
        llr: rounded(evidence.llr(), 3),
        llr_lower,
        llr_upper,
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

/// The verdict, and what it means.
fn summary(result: &VerdictJson<'_>) -> String {
    let VerdictJson { new, old, .. } = *result;
    let (lead_to_fail, lead_to_pass, unit) = match result.lead {
        LeadJson::Elo { elo0, elo1, .. } => (elo0, elo1, "Elo"),
        LeadJson::Shots { shots0, shots1, .. } => (shots0, shots1, "shots a fleet"),
    };
    let (is_better, is_not_better) = match result.objective {
        Objective::Shots => (format!("needs fewer shots than {old}"), format!("needs no fewer shots than {old}")),
        Objective::Wins if result.against.is_empty() => {
            (format!("is stronger than {old}"), format!("is not stronger than {old}"))
        }
        Objective::Wins => (
            format!("does better than {old} against this pool"),
            format!("does no better than {old} against this pool"),
        ),
    };
    let (style, headline, meaning) = match (result.verdict, &result.cause) {
        (Verdict::Stronger, _) => {
            let claim = if lead_to_fail < 0.0 { format!("passes against {old}") } else { is_better };
            (GOOD, format!("{new} {claim}."), format!("The evidence puts its lead above {lead_to_fail} {unit}."))
        }
        (Verdict::NotStronger, Some(cause)) => (BAD, cause.clone(), format!("So {new} does not pass.")),
        (Verdict::NotStronger, None) => {
            (BAD, format!("{new} {is_not_better}."), format!("The evidence puts any lead below {lead_to_pass} {unit}."))
        }
        (Verdict::Undecided, Some(cause)) => {
            (CAUTION, cause.clone(), format!("So it is undecided whether {new} {is_better}."))
        }
        (Verdict::Undecided, None) => {
            let why = "The games ran out first. A verdict needs more than an interval above or below 0, as the test \
                       looks again after every match.";
            (CAUTION, format!("It is undecided whether {new} {is_better}."), why.into())
        }
    };
    format!("{} {meaning}", paint(style.bold(), headline))
}

fn write_text(out: &mut dyn Write, result: &VerdictJson<'_>, board: &Leaderboard<'_>) -> io::Result<()> {
    console::paragraph(out, 0, &format!("{}\n", summary(result)))?;
    for note in leaderboard::legend_and_warnings(board) {
        console::paragraph(out, 0, &format!("{note}\n"))?;
    }
    match result.lead {
        LeadJson::Elo { elo, elo_low, elo_high, .. } => {
            let [elo, low, high] = [elo, elo_low, elo_high].map(|figure| rounded(figure, 0));
            writeln!(out, "  Difference  {elo:+} Elo (95% interval {low:+} to {high:+})")?;
        }
        LeadJson::Shots { shots, shots_low, shots_high, .. } => {
            writeln!(
                out,
                "  Saved       {shots:+.2} shots a fleet (95% interval {shots_low:+.2} to {shots_high:+.2})"
            )?;
        }
    }
    let played = format!("{} of {}", text::count(result.matches, "match"), result.games_per_match);
    if result.against.is_empty() {
        let wins = text::thousands(result.wins);
        let losses = text::thousands(result.losses);
        let mirrored = if result.mirrored { ", in mirrored pairs" } else { "" };
        writeln!(out, "  Games       {wins} won and {losses} lost, in {played}{mirrored}")?;
    } else {
        writeln!(out, "  Games       {} in {played}, in pairs with the same seeds", text::thousands(result.games))?;
    }
    writeln!(out, "  Rules       {}", describe::rules(board.contest.rules()))?;
    writeln!(out, "  Evidence    {}", describe_llr(result.llr, [result.llr_lower, result.llr_upper]))?;
    if !result.against.is_empty() {
        writeln!(out)?;
        opponents_table(result).write(out, Format::Table)?;
    }
    Ok(())
}

fn opponents_table(result: &VerdictJson<'_>) -> Table {
    let title = if result.objective == Objective::Wins { "Won against" } else { "Shots for the fleets of" };
    let figure = |value: f64| match result.objective {
        Objective::Wins => Cell::figure(format!("{:.1}%", value * 100.0)),
        Objective::Shots => Cell::figure(format!("{value:.2}")),
    };
    let mut table = Table::new([title.to_owned(), result.new.to_string(), result.old.to_string()]);
    for opponent in &result.against {
        table.rows.push(vec![Cell::text(opponent.bot), figure(opponent.new), figure(opponent.old)]);
    }
    table
}

fn write_advice(
    out: &mut dyn Write,
    result: &VerdictJson<'_>,
    board: &Leaderboard<'_>,
    comparison: &Comparison,
) -> io::Result<()> {
    let is_revision =
        |name: &Untrusted| name.raw().rsplit_once('@').is_some_and(|(_, end)| end.parse::<u16>().is_err());
    let mut both = [(result.new, result.new_faults), (result.old, result.old_faults)].into_iter();
    if result.cause.is_some() && both.any(|(name, faults)| is_revision(name) && faults > 0) {
        let advice = "A git revision has only what was committed. If the bot needs a file that git ignores, commit it.";
        console::next_paragraph(out, advice)?;
    }
    if !comparison.deciding().is_final() && result.cause.is_none() {
        let flags = format!("--max-games {}", 2 * result.games);
        let command = console::results_command("resume", board.results, &flags);
        writeln!(out, "\n{}", console::suggestion("To go on, raise --max-games:", &command))?;
    }
    Ok(())
}

fn table(result: &VerdictJson<'_>) -> Table {
    let (titles, figures) = match result.lead {
        LeadJson::Elo { elo, elo_low, elo_high, .. } => (["elo", "elo_low", "elo_high"], [elo, elo_low, elo_high]),
        LeadJson::Shots { shots, shots_low, shots_high, .. } => {
            (["shots", "shots_low", "shots_high"], [shots, shots_low, shots_high])
        }
    };
    let mut table = Table::new([&["verdict", "new", "old"][..], &titles, &["llr", "games", "wins", "losses"]].concat());
    let mut row = vec![Cell::text(json_name(result.verdict)), Cell::text(result.new), Cell::text(result.old)];
    row.extend(figures.map(Cell::figure));
    row.push(Cell::figure(result.llr));
    row.extend([result.games, result.wins, result.losses].map(Cell::figure));
    table.rows.push(row);
    table
}

/// For the progress bar: how far the evidence is from the lower bound to the upper, in thousandths, and a message.
pub fn progress(evidence: &Evidence, games: u64) -> (u64, String) {
    let llr = evidence.llr();
    let [lower, upper] = evidence.test.bounds();
    let thousandths = ((llr - lower) / (upper - lower) * 1000.0) as u64;
    let state = if evidence.matches < evidence.min_matches() {
        format!("no verdict before match {}", evidence.min_matches())
    } else {
        format!("evidence {}", describe_llr(llr, [lower, upper]))
    };
    (thousandths, format!("{}, {state}", text::count(games, "game")))
}

fn describe_llr(llr: f64, [lower, upper]: [f64; 2]) -> String {
    format!("{llr:+.2} (fails at {lower:+.2}, passes at {upper:+.2})")
}
