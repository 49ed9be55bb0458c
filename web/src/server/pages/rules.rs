//! What an entrant needs to write a bot: this site's rules and limits, the starters, and the protocol.

use std::sync::{Arc, LazyLock};

use askama::Template;
use axum::extract::{Path, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use referee_bots::starters::Starter;
use referee_engine::describe;
use referee_engine::error::Error;
use referee_engine::prepare::intake::pack_zip;
use referee_engine::spec::LIMITS;
use referee_engine::text;

use super::frame::{Frame, Page, page};
use crate::report::audience::in_address;
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

static PROTOCOL_HTML: LazyLock<String> = LazyLock::new(|| to_html(include_str!("../../../protocol.md")));

/// The conditions of play, and where to start.
pub struct Terms {
    /// Each is a label and its value.
    pub facts: Vec<(String, String)>,
    /// Each language, and its name in an address.
    pub starters: Vec<(&'static str, String)>,
}

impl Terms {
    pub fn new(snapshot: &Snapshot) -> Terms {
        let (settings, rules) = (&snapshot.settings, &snapshot.settings.rules);
        let ships =
            Vec::from_iter(rules.ships.iter().map(|ship| format!("{} ({})", text::escape(&ship.name), ship.length)));
        let mut facts = vec![
            ("Rules".into(), describe::rules(rules)),
            ("Board".into(), format!("{} rows and {} columns", rules.rows, rules.columns)),
            ("Fleet".into(), ships.join(", ")),
            ("Games in a match".into(), text::thousands(settings.games.into())),
        ];
        let limits = serde_json::json!(settings.limits);
        facts.extend(LIMITS.iter().filter_map(|limit| {
            let unit = match limit.unit {
                "MS" => " ms",
                "MB" => " MB",
                _ => "",
            };
            Some((limit.help.into(), text::thousands(limits[limit.key].as_u64()?) + unit))
        }));
        if let Some(file) = snapshot.ladder_file.as_ref().filter(|_| settings.sandbox.is_some()) {
            let site = &file.site;
            let uploads = format!(
                "{} MB each, {} an hour, and {} MB stored in all",
                site.upload_mb, site.uploads_per_hour, site.stored_mb
            );
            facts.push(("Uploads".into(), uploads));
            facts.push((
                "Who sees a game".into(),
                if site.shows_all_games { "everyone" } else { "its two entrants" }.into(),
            ));
            facts.extend(file.closing_time().map(|time| ("Entries close".into(), time)));
        }
        Terms {
            facts,
            starters: Starter::ALL.iter().map(|it| (it.language, in_address(&it.language.into()))).collect(),
        }
    }
}

#[derive(Template)]
#[template(path = "site/rules.html")]
struct Rules<'a> {
    frame: Frame,
    terms: Terms,
    protocol_html: &'a str,
}

pub async fn rules(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    site.work(move |_, snapshot| {
        page(&Rules {
            frame: Frame::new(snapshot, &caller, 0, "Rules"),
            terms: Terms::new(snapshot),
            protocol_html: &PROTOCOL_HTML,
        })
    })
    .await
}

pub async fn starter(Path(file): Path<String>) -> Reply {
    let starter = Starter::ALL.iter().find(|starter| file.strip_suffix(".zip") == Some(starter.language));
    let files = starter
        .ok_or(not_found("starter"))?
        .files
        .iter()
        .map(|(name, text)| (format!("mybot/{name}"), text.as_bytes(), false));
    let zip = pack_zip(files).map_err(|error| Error::Failed(error.to_string()))?;
    Ok(([(CONTENT_TYPE, "application/zip"), (CONTENT_DISPOSITION, "attachment")], zip).into_response())
}

/// Headings go one level down and get ids. A link to another file of the manual becomes plain text.
fn to_html(markdown: &str) -> String {
    let (mut events, mut is_link_kept) = (Vec::from_iter(Parser::new_ext(markdown, Options::ENABLE_TABLES)), false);
    for index in 1..events.len() {
        if let [Event::Start(Tag::Heading { id, .. }), Event::Text(title)] = &mut events[index - 1..=index] {
            *id = Some(title.to_lowercase().replace(' ', "-").into());
        }
    }
    let lower = |level: HeadingLevel| HeadingLevel::try_from(level as usize + 1).unwrap_or(level);
    let events = events.into_iter().filter_map(|event| match event {
        Event::Start(Tag::Heading { level, id, classes, attrs }) => {
            Some(Event::Start(Tag::Heading { level: lower(level), id, classes, attrs }))
        }
        Event::End(TagEnd::Heading(level)) => Some(Event::End(TagEnd::Heading(lower(level)))),
        Event::Start(Tag::Link { ref dest_url, .. }) => {
            is_link_kept = dest_url.starts_with('#');
            is_link_kept.then_some(event)
        }
        Event::End(TagEnd::Link) => is_link_kept.then_some(event),
        _ => Some(event),
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    html
}
