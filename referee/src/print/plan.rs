//! What a run would play, for `--dry-run`.

use std::io::{self, Write};

use referee_engine::describe::{self, ranking};
use referee_engine::export::{ScheduleJson, exclusions_json, json};
use referee_engine::schedule::knockout::Bracket;
use referee_engine::schedule::{self, Finished};
use referee_engine::spec::{Command, Kind, ScheduleKind, Settings};
use referee_engine::text::{self, Untrusted};
use serde_json::{Value, json};

use super::console::{self, STRONG, paint};
use super::table::{Cell, Format, Table};
use super::{bracket, exclusions};

pub fn write(out: &mut dyn Write, settings: &Settings, format: Format) -> io::Result<()> {
    let (matches, games) = (schedule::total_matches(settings), schedule::total_games(settings));
    if format == Format::Json {
        let bots: Vec<&Untrusted> = settings.bots.iter().map(|bot| &bot.name).collect();
        let chosen = settings.bots.iter().filter_map(|bot| {
            let Command { argv, build, chosen, .. } = bot.command()?;
            chosen.is_some().then(|| json!({"bot": bot.name, "command": argv, "build": build}))
        });
        let mut plan = json!({
            "name": settings.name, "matches": matches, "games": games,
            "games_per_match": settings.games, "rules": settings.rules, "limits": settings.limits, "bots": bots,
            "sandbox": settings.sandbox, "excluded": exclusions_json(&settings.excluded),
            "skipped": settings.skipped, "chosen": Vec::from_iter(chosen),
        });
        if let (Some(plan), Value::Object(schedule)) = (plan.as_object_mut(), json!(ScheduleJson::new(settings))) {
            plan.extend(schedule);
        }
        return json::write_line(out, &plan);
    }
    if format == Format::Table {
        let [bots, matches, games] = [(settings.bots.len() as u64, "bot"), (matches, "match"), (games, "game")]
            .map(|(number, noun)| text::count(number, noun));
        let (name, rules) = (paint(STRONG, settings.name.to_string()), describe::rules(&settings.rules));
        let heading = ranking::preamble(settings);
        console::paragraph(out, 0, &format!("{name}: {heading}{bots} would play {games} in {matches}, {rules}"))?;
        writeln!(out)?;
    }
    let mut table = Table::new(["Bot", "Runs"]);
    for bot in &settings.bots {
        let runs = match &bot.kind {
            Kind::Builtin(name) => format!("builtin {name}"),
            Kind::Person => "a person".into(),
            Kind::Fleets(style) => format!("{style} fleets"),
            Kind::Command(command) => text::shell_command(&command.with_params_filled_in().argv),
        };
        table.rows.push(vec![Cell::text(&bot.name), Cell::text(&runs)]);
    }
    table.write(out, format)?;
    if format == Format::Table {
        if let Some(method) = ranking::method(settings) {
            console::next_paragraph(out, &method)?;
        }
        if settings.schedule == ScheduleKind::Knockout {
            bracket::draw(out, settings, &Bracket::new(settings.bots.len(), &Finished::new()))?;
        }
    }
    exclusions::write(out, settings, format, true)
}
