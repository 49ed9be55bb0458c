//! What `referee tune` found.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard};
use referee_engine::export::json;
use referee_engine::measure::{TunedParam, Tuning, values_in_match};
use referee_engine::schedule::Verdict;
use referee_engine::spec::{MatchId, Objective, TuningPlan, Values, to_float, values_text};
use referee_engine::stats::lead_in_test;
use referee_engine::text::{self, Untrusted, rounded};
use serde::Serialize;

use super::console::{self, BAD, CAUTION, FAINT, GOOD, STRONG, paint};
use super::logs::{write_evidence, write_rerun};
use super::table::{Cell, Format, Table, escape_markdown};

/// JSON lists all the values at which the bot made a fault, and text only this many.
const LISTED_FAULTY_VALUES: usize = 5;

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct TuningJson<'a> {
    params: Values,
    effects: BTreeMap<&'a str, EffectJson>,
    objective: Objective,
    verdict: Verdict,
    elo: f64,
    elo_low: f64,
    elo_high: f64,
    games: u64,
    measured: bool,
    test_games: u64,
    faults_with: Vec<&'a Values>,
    changed: Vec<&'a Untrusted>,
    complete: bool,
    seed: &'a Untrusted,
    results_file: Cow<'a, str>,
}

#[derive(Serialize)]
struct EffectJson {
    size: f64,
    clear: bool,
}

pub fn write(out: &mut dyn Write, board: &Leaderboard<'_>, tuning: &Tuning, format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write_sorted_line(out, &to_json(board, tuning)),
        Format::Csv => {
            console::note(conclusion(board, tuning));
            for warning in board.warnings() {
                console::note(warning);
            }
            csv_table(tuning).write(out, format)
        }
        Format::Markdown => {
            writeln!(out, "{}\n", escape_markdown(&description(board, tuning)))?;
            table(tuning).write(out, format)?;
            for remark in remarks(board, tuning) {
                writeln!(out, "\n{}", escape_markdown(&remark))?;
            }
            writeln!(out, "\n{}", escape_markdown(&conclusion(board, tuning)))
        }
        Format::Table => write_text(out, board, tuning),
    }
}

fn write_text(out: &mut dyn Write, board: &Leaderboard<'_>, tuning: &Tuning) -> io::Result<()> {
    console::paragraph(out, 0, &format!("{}\n", description(board, tuning)))?;
    table(tuning).write(out, Format::Table)?;
    for remark in remarks(board, tuning) {
        console::next_paragraph(out, &remark)?;
    }
    write_first_faults(out, board, tuning)?;
    write_faulty_values(out, tuning)?;
    let style = if tuning.evidence.verdict() == Verdict::Stronger { GOOD } else { CAUTION };
    console::next_paragraph(out, &paint(style, conclusion(board, tuning)))?;
    if tuning.is_measured() {
        writeln!(out, "\nThe best values: {}", paint(STRONG, escaped(&tuning.best_values())))?;
    }
    Ok(())
}

fn escaped(values: &Values) -> String {
    text::escape(&values_text(values))
}

fn description(board: &Leaderboard<'_>, tuning: &Tuning) -> String {
    let bots = board.contest.bots();
    let mut opponents = Vec::new();
    for bot in bots.keys().filter(|&bot| bot >= tuning.plan.first_opponent) {
        opponents.push(if bot == TuningPlan::DEFAULTS { "its defaults".into() } else { bots[bot].name.to_string() });
    }
    let opponents = text::list(opponents.iter().map(String::as_str), "and");
    let goal = match tuning.plan.objective {
        Objective::Wins => format!("wins against {opponents}"),
        Objective::Shots => format!("the fewest shots to sink fleets ({opponents})"),
    };
    let name = bots.get(TuningPlan::DEFAULTS).map(|bot| bot.name.to_string()).unwrap_or_default();
    format!("{name}, tuned for {goal}: {}", board.description())
}

fn table(tuning: &Tuning) -> Table {
    let mut table = Table::new(["Parameter", "Best", "Default", "Range", "Matters"]);
    for TunedParam { name, declared, best, effect } in &tuning.params {
        let matters = match tuning.plan.objective {
            _ if !effect.is_clear => Cell::figure("no clear effect").styled(FAINT),
            Objective::Wins => Cell::figure(format!("{:.0} Elo", effect.size)),
            Objective::Shots => Cell::figure(format!("{:.2} shots", effect.size)),
        };
        let range = Cell::maybe(declared.range.as_ref().map(|[min, max]| format!("{min} to {max}")), "");
        let best = Cell::figure(best).styled(STRONG);
        table.rows.push(vec![Cell::text(name), best, Cell::figure(&declared.value), range, matters]);
    }
    table
}

fn csv_table(tuning: &Tuning) -> Table {
    let mut table = Table::new(["parameter", "best", "default", "effect", "clear"]);
    for TunedParam { name, declared, best, effect } in &tuning.params {
        table.rows.push(vec![
            Cell::text(name),
            Cell::figure(best),
            Cell::figure(&declared.value),
            Cell::figure(rounded(effect.size, 2)),
            Cell::figure(effect.is_clear),
        ]);
    }
    table
}

fn remarks(board: &Leaderboard<'_>, tuning: &Tuning) -> Vec<String> {
    let mut remarks =
        vec!["Matters is what the worst value in the range would cost, with the others at their best.".into()];
    if tuning.is_measured() && tuning.params.iter().any(|param| !param.effect.is_clear) {
        remarks.push(
            "A parameter with no clear effect keeps its default. Either the bot does not use it, or it needs more \
             games."
                .into(),
        );
    }
    for param in tuning.params.iter().filter(|param| may_need_wider_range(param)) {
        let name = text::escape(&param.name);
        remarks.push(format!("The best {name} is at an end of its range. A wider range may hold a better one."));
    }
    remarks.extend(board.warnings());
    remarks
}

fn may_need_wider_range(param: &TunedParam) -> bool {
    let Some([min, max]) = &param.declared.range else { return false };
    let is_at_an_end = param.best == *min || param.best == *max;
    // A range of two or three whole numbers is a choice among them.
    let is_choice = param.declared.is_whole() && to_float(max) - to_float(min) < 3.0;
    param.effect.is_clear && is_at_an_end && !is_choice
}

fn write_first_faults(out: &mut dyn Write, board: &Leaderboard<'_>, tuning: &Tuning) -> io::Result<()> {
    let match_length = u64::from(board.contest.conditions().games.max(1));
    for (bot, first) in board.summary.first_faults.iter_enumerated() {
        let Some((game, fault)) = first else { continue };
        let name = &board.contest.bots()[bot].name;
        let mut culprit = paint(BAD, name);
        if bot == TuningPlan::TUNED {
            let match_id = MatchId((game - 1) / match_length + 1);
            culprit += &format!(" with {}", escaped(&values_in_match(&tuning.trials, match_id)));
        }
        console::next_paragraph(out, &format!("In game {game}, {culprit} {}.", describe::fault(fault)))?;
        write_evidence(out, fault, false)?;
        write_rerun(out, board.results, *game, name)?;
    }
    Ok(())
}

/// A single match with faults is not listed, as the bot's first fault has already shown its values.
fn write_faulty_values(out: &mut dyn Write, tuning: &Tuning) -> io::Result<()> {
    let matches = tuning.faulty_trials().count() as u64;
    if matches > 1 {
        writeln!(out, "\nThe tuned bot made faults in {}, such as with:", text::count(matches, "match"))?;
        for trial in tuning.faulty_trials().take(LISTED_FAULTY_VALUES) {
            writeln!(out, "  {}", escaped(&trial.values))?;
        }
    }
    Ok(())
}

fn conclusion(board: &Leaderboard<'_>, tuning: &Tuning) -> String {
    let evidence = &tuning.evidence;
    if !board.summary.is_complete {
        return "These are the best so far. `referee resume` finishes the run.".into();
    }
    if !tuning.is_measured() {
        return "Nothing was measured, as faults ended every game of the search.".into();
    }
    if tuning.changed_values().is_empty() {
        return "No values were clearly better than the defaults. To search further, raise --max-games.".into();
    }
    if evidence.samples == 0 {
        return "No game of the final test had a winner.".into();
    }
    let verdict = match evidence.verdict() {
        Verdict::Stronger => "The best values are stronger than the defaults",
        Verdict::NotStronger => "The best values are not clearly stronger than the defaults",
        Verdict::Undecided => "It is undecided whether the best values are stronger than the defaults",
    };
    let [elo, low, high] = lead_in_test(evidence).map(|figure| rounded(figure, 0));
    let games = text::count(evidence.wins.iter().sum(), "game");
    let mut words = format!("{verdict}: {elo:+} Elo (95% interval {low:+} to {high:+}), in {games} on fresh seeds.");
    if evidence.verdict() == Verdict::Undecided {
        words += " The games ran out before the test was sure, so raise --max-games.";
    }
    words
}

fn to_json<'a>(board: &Leaderboard<'a>, tuning: &'a Tuning) -> TuningJson<'a> {
    let [elo, elo_low, elo_high] = lead_in_test(&tuning.evidence).map(|figure| rounded(figure, 2));
    let mut effects = BTreeMap::new();
    for TunedParam { name, effect, .. } in &tuning.params {
        effects.insert(name.as_str(), EffectJson { size: rounded(effect.size, 2), clear: effect.is_clear });
    }
    TuningJson {
        params: tuning.best_values(),
        effects,
        objective: tuning.plan.objective,
        verdict: tuning.evidence.verdict(),
        elo,
        elo_low,
        elo_high,
        games: board.standings.games,
        measured: tuning.is_measured(),
        test_games: tuning.evidence.matches * u64::from(board.contest.conditions().games),
        faults_with: tuning.faulty_trials().map(|trial| &trial.values).collect(),
        changed: board.changed(),
        complete: board.summary.is_complete,
        seed: board.contest.seed(),
        results_file: board.results.to_string_lossy(),
    }
}
