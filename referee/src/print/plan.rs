//! What a run would play, for `--dry-run`.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::console::{self, STRONG, paint};
use super::ranking::{self, ScheduleJson};
use super::sheet::{Cell, Format, Sheet};
use super::{bracket, exclusions, json, words};
use crate::config::{self, Kind, Settings};
use crate::schedule::Finished;
use crate::schedule::knockout::Bracket;
use crate::{schedule, text};

pub fn write(out: &mut dyn Write, settings: &Settings, format: Format) -> io::Result<()> {
    let (matches, games) = (schedule::total_matches(settings), schedule::total_games(settings));
    if format == Format::Json {
        let bots: Vec<&str> = settings.bots.iter().map(|bot| bot.name.as_str()).collect();
        let mut plan = json!({
            "name": settings.name, "matches": matches, "games": games,
            "games_per_match": settings.games, "rules": settings.rules, "limits": settings.limits, "bots": bots,
            "sandbox": settings.sandbox, "excluded": exclusions::as_json(&settings.excluded),
        });
        if let (Some(plan), Value::Object(schedule)) = (plan.as_object_mut(), json!(ScheduleJson::new(settings))) {
            plan.extend(schedule);
        }
        return json::write_line(out, &plan);
    }
    if format == Format::Table {
        let [bots, matches, games] = [(settings.bots.len() as u64, "bot"), (matches, "match"), (games, "game")]
            .map(|(number, noun)| text::count(number, noun));
        let (name, rules) = (paint(STRONG, text::inert(&settings.name)), words::rules(&settings.rules));
        let heading = ranking::preamble(settings);
        console::paragraph(out, 0, &format!("{name}: {heading}{bots} would play {games} in {matches}, {rules}"))?;
        writeln!(out)?;
    }
    let mut sheet = Sheet::new(["Bot", "Runs"]);
    for bot in &settings.bots {
        let runs = match &bot.kind {
            Kind::Builtin(name) => format!("builtin {name}"),
            Kind::Person => "a person".into(),
            Kind::Command(command) => {
                command.argv.iter().map(|word| text::shell_word(word)).collect::<Vec<_>>().join(" ")
            }
        };
        sheet.rows.push(vec![Cell::text(&bot.name), Cell::text(&runs)]);
    }
    sheet.write(out, format)?;
    if format == Format::Table {
        if let Some(method) = ranking::method(settings) {
            writeln!(out)?;
            console::paragraph(out, 0, &method)?;
        }
        if settings.schedule == config::Format::Knockout {
            bracket::draw(out, settings, &Bracket::new(settings.bots.len(), &Finished::new()))?;
        }
    }
    exclusions::write(out, &settings.excluded, format, true)
}
