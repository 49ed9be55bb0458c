//! What `referee tune` found.

use std::io::{self, Write};

use referee_engine::describe::{self, Leaderboard};
use referee_engine::export::json;
use referee_engine::measure::{TunedParam, Tuning, values_in_match};
use referee_engine::schedule::Verdict;
use referee_engine::spec::{Objective, TuningPlan, to_float, values_text};
use referee_engine::stats::mirrored_lead;
use referee_engine::text::{self, rounded};
use serde_json::{Value, json};

use super::console::{self, BAD, CAUTION, FAINT, GOOD, STRONG, paint};
use super::logs::{write_evidence, write_rerun};
use super::table::{Cell, Format, Table, escape_markdown};

/// JSON lists all the values at which the bot made a fault, and text only this many.
const LISTED_FAULTY_VALUES: usize = 5;

pub fn write(out: &mut dyn Write, board: &Leaderboard<'_>, tuning: &Tuning, format: Format) -> io::Result<()> {
    match format {
        Format::Json => json::write_line(out, &to_json(board, tuning)),
        Format::Csv => {
            console::note(conclusion(board, tuning));
            board.warnings().iter().for_each(console::note);
            csv_table(tuning).write(out, format)
        }
        Format::Markdown => {
            writeln!(out, "{}\n", escape_markdown(&description(board, tuning)))?;
            table(tuning).write(out, format)?;
            let mut notes = remarks(board, tuning).into_iter().chain([conclusion(board, tuning)]);
            notes.try_for_each(|note| writeln!(out, "\n{}", escape_markdown(&note)))
        }
        Format::Table => {
            console::paragraph(out, 0, &format!("{}\n", description(board, tuning)))?;
            table(tuning).write(out, format)?;
            remarks(board, tuning).iter().try_for_each(|remark| console::next_paragraph(out, remark))?;
            write_faults(out, board, tuning)?;
            let style = if tuning.evidence.verdict() == Verdict::Stronger { GOOD } else { CAUTION };
            console::next_paragraph(out, &paint(style, conclusion(board, tuning)))?;
            if !tuning.is_measured() {
                return Ok(());
            }
            writeln!(out, "\nThe best values: {}", paint(STRONG, text::escape(&values_text(&tuning.best_values()))))
        }
    }
}

fn description(board: &Leaderboard<'_>, tuning: &Tuning) -> String {
    let (settings, plan) = (board.settings, tuning.plan);
    let name =
        |bot| if bot == TuningPlan::DEFAULTS { "its defaults".into() } else { describe::bot_name(settings, bot) };
    let opponents = Vec::from_iter((plan.first_opponent..settings.bots.len()).map(name));
    let opponents = text::list(opponents.iter().map(String::as_str), "and");
    let goal = match plan.objective {
        Objective::Wins => format!("wins against {opponents}"),
        Objective::Shots => format!("the fewest shots to sink fleets ({opponents})"),
    };
    let bot = settings.bots.get(TuningPlan::DEFAULTS).map(|bot| bot.name.to_string()).unwrap_or_default();
    format!("{bot}, tuned for {goal}: {}", board.description())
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
        let figures = [best, &declared.value].map(Cell::figure);
        let effect = [Cell::figure(rounded(effect.size, 2)), Cell::figure(effect.is_clear)];
        table.rows.push([[Cell::text(name)].as_slice(), &figures, &effect].concat());
    }
    table
}

fn remarks(board: &Leaderboard<'_>, tuning: &Tuning) -> Vec<String> {
    let mut remarks =
        vec!["Matters is what the worst value in the range would cost, with the others at their best.".into()];
    if tuning.is_measured() && tuning.params.iter().any(|param| !param.effect.is_clear) {
        remarks.push("A parameter with no clear effect keeps its default. Either the bot does not use it, or it needs more games.".into());
    }
    for TunedParam { name, declared, best, .. } in tuning.params.iter().filter(|param| param.effect.is_clear) {
        // A range of two or three whole numbers is a choice among them.
        let is_choice = |[min, max]: &[_; 2]| declared.is_whole() && to_float(max) - to_float(min) < 3.0;
        if declared.range.as_ref().is_some_and(|range| range.contains(best) && !is_choice(range)) {
            remarks.push(format!(
                "The best {} is at an end of its range. A wider range may hold a better one.",
                text::escape(name)
            ));
        }
    }
    remarks.extend(board.warnings());
    remarks
}

fn write_faults(out: &mut dyn Write, board: &Leaderboard<'_>, tuning: &Tuning) -> io::Result<()> {
    for (bot, first) in board.summary.first_faults.iter().enumerate() {
        let Some((game, fault)) = first else { continue };
        let name = &board.settings.bots[bot].name;
        let match_id = (game - 1) / u64::from(board.settings.games.max(1)) + 1;
        let values = Some(values_text(&values_in_match(&tuning.trials, match_id))).filter(|_| bot == TuningPlan::TUNED);
        let values = values.map(|values| format!(" with {}", text::escape(&values))).unwrap_or_default();
        console::next_paragraph(
            out,
            &format!("In game {game}, {}{values} {}.", paint(BAD, name), describe::fault(fault)),
        )?;
        write_evidence(out, fault, false)?;
        write_rerun(out, board.results, *game, name)?;
    }
    let faulty = Vec::from_iter(tuning.faulty_trials().map(|trial| text::escape(&values_text(&trial.values))));
    if faulty.len() > 1 {
        writeln!(out, "\nThe tuned bot made faults in {}, such as with:", text::count(faulty.len() as u64, "match"))?;
        faulty.iter().take(LISTED_FAULTY_VALUES).try_for_each(|values| writeln!(out, "  {values}"))?;
    }
    Ok(())
}

fn conclusion(board: &Leaderboard<'_>, tuning: &Tuning) -> String {
    let evidence = &tuning.evidence;
    let verdict = match evidence.verdict() {
        _ if !board.summary.is_complete => {
            return "These are the best so far. `referee resume` finishes the run.".into();
        }
        _ if !tuning.is_measured() => return "Nothing was measured, as faults ended every game of the search.".into(),
        _ if evidence.samples == 0 => return "No game of the final test had a winner.".into(),
        _ if tuning.changed_values().is_empty() => {
            return "No values were clearly better than the defaults. To search further, raise --max-games.".into();
        }
        Verdict::Stronger => "The best values are stronger than the defaults",
        Verdict::NotStronger => "The best values are not clearly stronger than the defaults",
        Verdict::Undecided => "It is undecided whether the best values are stronger than the defaults",
    };
    let [elo, low, high] = mirrored_lead(evidence).map(|figure| rounded(figure, 0));
    let games = text::count(evidence.wins.iter().sum(), "game");
    let advice = match evidence.verdict() {
        Verdict::Undecided => " The games ran out before the test was sure, so raise --max-games.",
        _ => "",
    };
    format!("{verdict}: {elo:+} Elo (95% interval {low:+} to {high:+}), in {games} on fresh seeds.{advice}")
}

/// Scripts depend on these fields: add, but never rename or remove.
fn to_json(board: &Leaderboard<'_>, tuning: &Tuning) -> Value {
    let [elo, elo_low, elo_high] = mirrored_lead(&tuning.evidence).map(|figure| rounded(figure, 2));
    let effect =
        |it: &TunedParam| (it.name.clone(), json!({"size": rounded(it.effect.size, 2), "clear": it.effect.is_clear}));
    json!({
        "params": tuning.best_values(),
        "effects": Value::from_iter(tuning.params.iter().map(effect)),
        "objective": tuning.plan.objective,
        "verdict": tuning.evidence.verdict(),
        "elo": elo, "elo_low": elo_low, "elo_high": elo_high,
        "games": board.standings.games,
        "measured": tuning.is_measured(),
        "test_games": tuning.evidence.matches * u64::from(board.settings.games),
        "faults_with": Vec::from_iter(tuning.faulty_trials().map(|trial| &trial.values)),
        "changed": board.changed(),
        "complete": board.summary.is_complete,
        "seed": board.settings.seed,
        "results_file": board.results.to_string_lossy(),
    })
}
