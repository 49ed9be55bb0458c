//! Writing the TOML files that a ladder keeps: its own, and that of its final.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use toml::Value;

use super::ladder_file::{LadderFile, SiteSettings};
use super::roster_sheet::RosterSetting;
use crate::error::Result;
use crate::spec::{BotSpec, Command, Conditions, Kind, Milestone, Values};

pub fn ladder_file(file: &LadderFile) -> Result<String> {
    let conditions = file.conditions()?;
    let mut out = "# A ladder's settings. Paths are relative to this file.\n".to_owned();
    line(&mut out, "name", &file.name, "");
    line(&mut out, "anchor", &file.anchor, "this bot's Elo is 0");
    line(&mut out, "placed_within", &file.settled_within, "`run` plays until every rating is known to this many Elo");
    line(&mut out, "keep_mb", &file.keep_mb, "older moves and logs are pruned; every score is kept");
    line(&mut out, "roster", &file.roster.as_ref().map(RosterSetting::to_toml), "");
    line(&mut out, "about", &file.about, "");
    line(&mut out, "closes", &file.closes.map(|time| time.to_string()), "");
    out += "# Entries end at `closes`, which takes a time such as 2027-01-31T18:00:00+01:00.\n";
    out += "\n# For `referee serve`. Behind a proxy, also set `url` to the site's public address.\n";
    let SiteSettings { shows_all_games, url, upload_mb, uploads_per_hour, stored_mb } = &file.site;
    let replays = if *shows_all_games { "all" } else { "own" };
    line(&mut out, "replays", &replays, "who sees a game: its \"own\" two entrants, or \"all\"");
    line(&mut out, "url", url, "");
    line(&mut out, "upload_mb", upload_mb, "");
    line(&mut out, "uploads_per_hour", uploads_per_hour, "");
    line(&mut out, "stored_mb", stored_mb, "for all the versions of one entrant");
    out += "\n# What follows cannot be changed once there are games.\n";
    write_conditions(&mut out, &conditions, file.choices.sandbox, &file.choices.sandbox_read);
    if let Some(entry) = &file.entry {
        out += "\n[entry]\n";
        write_command(&mut out, entry);
    }
    for Milestone { name, by, against, share, games, points } in &file.milestones {
        out += "\n[[milestone]]\n";
        line(&mut out, "name", name, "");
        line(&mut out, "by", &by.to_string(), "");
        line(&mut out, "against", against, "");
        line(&mut out, "share", share, "of the games, to pass");
        line(&mut out, "games", games, "");
        line(&mut out, "points", points, "");
    }
    Ok(out)
}

/// A tournament file. `top` has the keys that the conditions do not give, and each bot's `dir` is relative.
pub fn tournament_file(
    top: &[(&str, Option<Value>)],
    conditions: &Conditions,
    readable: &[PathBuf],
    bots: &[BotSpec],
) -> String {
    let mut out =
        "# The final of a ladder, written by `referee ladder final`. Keep its seed from the entrants.\n".to_owned();
    for (key, value) in top {
        line(&mut out, key, value, "");
    }
    write_conditions(&mut out, conditions, Some(conditions.sandbox), readable);
    for bot in bots {
        out += "\n[[bot]]\n";
        line(&mut out, "name", &bot.name, "");
        match &bot.kind {
            Kind::Builtin(name) => line(&mut out, "builtin", name, ""),
            Kind::Command(command) => write_command(&mut out, command),
            Kind::Person | Kind::Fleets(_) | Kind::OnSite(_) => {}
        }
    }
    out
}

/// Every value is written out, so that a later change of a default cannot change the games.
fn write_conditions(out: &mut String, conditions: &Conditions, sandbox: Option<bool>, readable: &[PathBuf]) {
    line(out, "games", &conditions.games, "in each match");
    line(out, "sandbox", &sandbox, "");
    if sandbox.is_none() {
        *out += "# `sandbox` is off, but is turned on for a roster or a whole class, unless it is set to false here.\n";
    }
    line(out, "sandbox_read", &Some(readable).filter(|paths| !paths.is_empty()), "");
    line(out, "python_packages", &conditions.python_packages, "installed for every bot, as in [\"numpy==2.4.6\"]");
    for (name, table) in [("rules", Value::try_from(&conditions.rules)), ("limits", Value::try_from(conditions.limits))]
    {
        *out += &format!("\n[{name}]\n");
        for (key, value) in table.iter().filter_map(Value::as_table).flatten() {
            match value {
                Value::Array(ships) => {
                    let lines: String = ships.iter().map(|ship| format!("  {ship},\n")).collect();
                    *out += &format!("{key} = [\n{lines}]\n");
                }
                _ => line(out, key, value, ""),
            }
        }
    }
}

fn write_command(out: &mut String, command: &Command) {
    let Command { argv, dir, env, build, params, .. } = command;
    line(out, "dir", &Some(dir).filter(|dir| *dir != Path::new("")), "");
    line(out, "root", &Some(command.top()).filter(|top| top != dir), "");
    line(out, "command", argv, "");
    line(out, "build", build, "");
    line(out, "env", &Some(env).filter(|env| !env.is_empty()), "");
    let values = Values::from_iter(params.iter().map(|(name, param)| (name.clone(), param.value.clone())));
    line(out, "params", &Some(values).filter(|values| !values.is_empty()), "");
}

/// Writes nothing for `None`, which TOML has no value for.
fn line(out: &mut String, key: &str, value: &impl Serialize, comment: &str) {
    if let Ok(value) = Value::try_from(value) {
        let pair = format!("{key} = {value}");
        let _ = if comment.is_empty() { writeln!(out, "{pair}") } else { writeln!(out, "{pair:<20} # {comment}") };
    }
}
