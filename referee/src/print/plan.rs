//! What a run would play, for `--dry-run`.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use referee_engine::describe::{self, ranking};
use referee_engine::export::{ExclusionJson, ScheduleJson, exclusions_json, json};
use referee_engine::results::Contest;
use referee_engine::schedule::knockout::Bracket;
use referee_engine::schedule::{self, Finished};
use referee_engine::spec::{BotSpec, Kind, Limits, Sandbox, Schedule, Skipped};
use referee_engine::text::{self, Untrusted};
use referee_game::Rules;
use serde::Serialize;

use super::console::{self, STRONG, paint};
use super::table::{Cell, Format, Table};
use super::{bracket, exclusions};

/// Scripts depend on these fields: add, but never rename or remove.
#[derive(Serialize)]
struct PlanJson<'a> {
    name: &'a Untrusted,
    #[serde(flatten)]
    schedule: ScheduleJson<'a>,
    matches: u64,
    games: u64,
    games_per_match: u32,
    rules: &'a Rules,
    limits: &'a Limits,
    sandbox: Option<SandboxJson<'a>>,
    bots: Vec<&'a Untrusted>,
    excluded: Vec<ExclusionJson<'a>>,
    skipped: &'a [Skipped],
    chosen: Vec<ChosenJson<'a>>,
}

#[derive(Serialize)]
struct SandboxJson<'a> {
    landlock_abi: u32,
    readable: &'a [PathBuf],
    env: &'a BTreeMap<String, String>,
}

/// How intake decided to build and start a bot that did not say so itself.
#[derive(Serialize)]
struct ChosenJson<'a> {
    bot: &'a Untrusted,
    command: &'a [String],
    build: Option<&'a [String]>,
}

/// `sandbox` is the one that the bots would run in on this machine. Only JSON shows it.
pub fn write(out: &mut dyn Write, contest: &Contest, sandbox: Option<&Sandbox>, format: Format) -> io::Result<()> {
    match format {
        Format::Json => return json::write_sorted_line(out, &to_json(contest, sandbox)),
        Format::Table => write_text(out, contest)?,
        Format::Csv | Format::Markdown => table(contest).write(out, format)?,
    }
    exclusions::write(out, contest.lineup(), format, true)
}

fn write_text(out: &mut dyn Write, contest: &Contest) -> io::Result<()> {
    let name = paint(STRONG, contest.name());
    let preamble = ranking::preamble(contest);
    let bots = text::count(contest.bots().len() as u64, "bot");
    let games = text::count(total_games(contest), "game");
    let matches = text::count(total_matches(contest), "match");
    let rules = describe::rules(contest.rules());
    console::paragraph(out, 0, &format!("{name}: {preamble}{bots} would play {games} in {matches}, {rules}"))?;
    writeln!(out)?;
    table(contest).write(out, Format::Table)?;
    if let Some(method) = ranking::method(contest) {
        console::next_paragraph(out, &method)?;
    }
    if let Some(Schedule::Knockout) = contest.schedule() {
        bracket::draw(out, contest.bots(), &Bracket::new(contest.bots().len(), &Finished::new()))?;
    }
    Ok(())
}

fn table(contest: &Contest) -> Table {
    let mut table = Table::new(["Bot", "Runs"]);
    for bot in contest.bots() {
        let runs = match &bot.kind {
            Kind::Builtin(name) => format!("builtin {name}"),
            Kind::OnSite(_) => "a version on a site".into(),
            Kind::Person => "a person".into(),
            Kind::Fleets(style) => format!("{style} fleets"),
            Kind::Command(command) => text::shell_command(&command.with_params_filled_in().argv),
        };
        table.rows.push(vec![Cell::text(&bot.name), Cell::text(&runs)]);
    }
    table
}

fn to_json<'a>(contest: &'a Contest, sandbox: Option<&'a Sandbox>) -> PlanJson<'a> {
    let conditions = contest.conditions();
    let lineup = contest.lineup();
    let sandbox = sandbox.map(|sandbox| SandboxJson {
        landlock_abi: sandbox.landlock_abi,
        readable: &sandbox.readable,
        env: &sandbox.env,
    });
    PlanJson {
        name: contest.name(),
        schedule: ScheduleJson::new(contest),
        matches: total_matches(contest),
        games: total_games(contest),
        games_per_match: conditions.games,
        rules: &conditions.rules,
        limits: &conditions.limits,
        sandbox,
        bots: lineup.bots.iter().map(|bot| &bot.name).collect(),
        excluded: exclusions_json(&lineup.excluded),
        skipped: &lineup.skipped,
        chosen: lineup.bots.iter().filter_map(chosen_json).collect(),
    }
}

fn chosen_json(bot: &BotSpec) -> Option<ChosenJson<'_>> {
    let command = bot.command().filter(|command| command.chosen.is_some())?;
    Some(ChosenJson { bot: &bot.name, command: &command.argv, build: command.build.as_deref() })
}

fn total_matches(contest: &Contest) -> u64 {
    contest.run().map_or(0, schedule::total_matches)
}

fn total_games(contest: &Contest) -> u64 {
    contest.run().map_or(0, schedule::total_games)
}
