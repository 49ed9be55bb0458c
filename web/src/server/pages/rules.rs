//! What an entrant needs to write a bot: this site's rules and limits, the starters, and the protocol.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use referee_bots::starters::Starter;
use referee_engine::config::LadderFile;
use referee_engine::error::Error;
use referee_engine::prepare::intake::pack_zip;
use referee_engine::prepare::{Installed, InstalledLanguage, Language};
use referee_engine::spec::{Conditions, LIMITS, Limits};
use referee_engine::text;
use referee_game::{Announce, Touching};

use super::frame::{Frame, Page, page};
use super::protocol::{PROTOCOL_HTML, about_html};
use crate::report::in_address;
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::site::{Site, blocking};

/// A label and its value.
type Fact = (&'static str, String);

/// The languages that can be built here, each with its name in an address. A site that builds nothing offers all.
pub fn starters(installed: &Installed) -> Vec<(&'static str, String)> {
    let title = |name: &str| Language::named(name).map(|language| language.title);
    let is_here = |starter: &&Starter| {
        installed.languages.is_empty()
            || installed.languages.iter().any(|here| title(here.name.raw()) == title(starter.language))
    };
    Starter::ALL
        .iter()
        .filter(is_here)
        .map(|starter| (starter.language, in_address(&starter.language.into())))
        .collect()
}

fn game_facts(conditions: &Conditions) -> Vec<Fact> {
    let rules = &conditions.rules;
    let ships: Vec<String> =
        rules.ships.iter().map(|ship| format!("{} ({})", text::escape(&ship.name), ship.length)).collect();
    let touching = match rules.touching {
        Touching::Allowed => "yes",
        Touching::Corners => "only at their corners",
        Touching::Never => "no, not even at their corners",
    };
    let told = match rules.announce {
        Announce::None => "only whether it hit or missed",
        Announce::Sunk => "whether it hit or missed, and which ship it sank",
        Announce::Wreck => "whether it hit or missed, which ship it sank, and where that ship lay",
        Announce::Hits => "whether it hit or missed, which ship it hit, and whether that sank",
    };
    let turn = match (rules.salvo, rules.extra_shot_on_hit) {
        (true, _) => "one shot for each of your ships that is afloat",
        (false, true) => "one shot, and another after each hit",
        (false, false) => "one shot",
    };
    vec![
        ("Board", format!("{} rows and {} columns", rules.rows, rules.columns)),
        ("Ships and their lengths", ships.join(", ")),
        ("May ships touch?", touching.into()),
        ("A turn is", turn.into()),
        ("After a shot, your bot is told", told.into()),
        ("Is it shown the other fleet after a game?", if rules.reveal_fleets { "yes" } else { "no" }.into()),
        ("Games in a match", text::thousands(conditions.games.into())),
    ]
}

/// The limits that are set.
fn limit_facts(limits: &Limits) -> Vec<Fact> {
    let by_key = serde_json::json!(limits);
    let mut facts = Vec::new();
    for limit in LIMITS {
        let Some(value) = by_key[limit.key].as_u64() else { continue };
        let unit = match limit.unit {
            "MS" => " ms",
            "MB" => " MB",
            _ => "",
        };
        let label = match limit.key {
            "strikes" if value == 0 => continue,
            "strikes" => "Timeouts or failed starts in a row that lose the rest of a match",
            "bank_ms" => "Spare time in each game, for slow moves",
            "retries" => "Second tries in each game, after an illegal move",
            "memory_mb" => "Memory",
            _ => limit.help,
        };
        facts.push((label, text::thousands(value) + unit));
    }
    facts
}

fn entry_facts(file: &LadderFile) -> Vec<Fact> {
    let site = &file.site;
    let uploads = format!(
        "{} MB each, {} an hour, and {} MB stored in all",
        site.upload_mb, site.uploads_per_hour, site.stored_mb
    );
    let viewers = if site.shows_all_games { "everyone" } else { "its two entrants, and the staff" };
    vec![("Uploads", uploads), ("Who sees a game", viewers.into())]
}

#[derive(Template)]
#[template(path = "site/rules.html")]
struct Rules<'a> {
    frame: Frame,
    about_html: Option<String>,
    game: Vec<Fact>,
    limits: Vec<Fact>,
    starters: Vec<(&'static str, String)>,
    /// Each language's title, and its version.
    languages: Vec<Fact>,
    python_packages: Vec<String>,
    protocol_html: &'a str,
}

pub async fn rules(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    // The first call asks every compiler, so it does not take the pages' turn.
    let installed = blocking({
        let site = site.clone();
        move || Ok(site.installed()?)
    })
    .await?;
    site.work(move |_, snapshot| {
        let with_title =
            |known: &InstalledLanguage| Some((Language::named(known.name.raw())?.title, known.version.to_string()));
        let frame =
            Frame::new(snapshot, &caller, 0, "Rules").with_deadline(snapshot, snapshot.closes_for(caller.name()));
        let conditions = snapshot.contest.conditions();
        let mut limits = limit_facts(&conditions.limits);
        limits.extend(snapshot.ladder_file.iter().filter(|_| frame.takes_entries).flat_map(entry_facts));
        let about = snapshot.ladder_file.as_ref().map(LadderFile::read_about).transpose();
        let about = about.inspect_err(|error| log::warn!("{error}")).ok().flatten().flatten();
        page(&Rules {
            about_html: about.as_deref().map(about_html),
            starters: starters(&installed),
            languages: installed.languages.iter().filter_map(with_title).collect(),
            python_packages: installed.python_packages,
            frame,
            game: game_facts(conditions),
            limits,
            protocol_html: &PROTOCOL_HTML,
        })
    })
    .await
}

pub async fn starter(Path(file): Path<String>) -> Reply {
    let starter = Starter::ALL.iter().find(|starter| file.strip_suffix(".zip") == Some(starter.language));
    let starter = starter.ok_or(not_found("starter"))?;
    let files = starter.files.iter().map(|(name, text)| (format!("mybot/{name}"), text.as_bytes(), false));
    let zip = pack_zip(files).map_err(|error| Error::Failed(error.to_string()))?;
    Ok(([(CONTENT_TYPE, "application/zip"), (CONTENT_DISPOSITION, "attachment")], zip).into_response())
}
