//! The routes that change a ladder: a new version, and going back to an earlier one.

use std::path::Path as FilePath;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures_util::StreamExt;
use referee_engine::config::{Content, SiteSettings};
use referee_engine::error::{Error, cause};
use referee_engine::ladder::{Ladder, MAX_BOTS, MAX_NOTE_CHARS};
use referee_engine::prepare::intake::Original;
use referee_engine::spec::Status;
use referee_engine::store::ladder::Added;
use referee_engine::text::{self, Untrusted};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::access::{self, Caller};
use super::api::status;
use super::failure::{Failure, Reply, not_found, refuse};
use super::site::{Site, blocking, lock};
use super::snapshot::Snapshot;

/// How many versions may wait for their check: in all, and of one entrant.
const MAX_QUEUE: usize = 100;
const MAX_OWN_QUEUE: usize = 3;
const HOUR: Duration = Duration::from_secs(60 * 60);
/// How long an upload may pause, and how long it may take in all.
const MAX_PAUSE: Duration = Duration::from_secs(10);
const MAX_TIME: Duration = Duration::from_secs(4 * 60);
/// A client that is still sending may not read its refusal, so the rest is read and dropped for this long.
const DRAIN_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub struct Details {
    filename: Option<String>,
    note: Option<String>,
}

pub async fn upload(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Query(details): Query<Details>,
    body: Body,
) -> Reply {
    let (stated_bytes, mut stream) = (body.size_hint().lower(), body.into_data_stream());
    let outcome = accept(&site, &caller, details, stated_bytes, &mut stream).await;
    tokio::spawn(timeout(DRAIN_TIME, async move { while let Some(Ok(_)) = stream.next().await {} }));
    if let (Some(bot), Err(Failure::Refused(_, why))) = (caller.name(), &outcome) {
        (site.log)(&format!("an upload of {bot} is refused: {}", text::shorten(&text::escape(why), 200)));
    }
    Ok((StatusCode::ACCEPTED, Json(outcome?)).into_response())
}

async fn accept(
    site: &Arc<Site>,
    caller: &Caller,
    details: Details,
    stated_bytes: u64,
    stream: &mut BodyDataStream,
) -> Reply<Value> {
    let snapshot = site.snapshot();
    let limits = open_for_entries(&snapshot)?;
    let bot = caller.require_entrant()?.clone();
    let (name, note) =
        (file_name(details.filename.as_deref())?, Untrusted::from(details.note.unwrap_or_default().trim()));
    if note.raw().chars().count() > MAX_NOTE_CHARS {
        return refuse(StatusCode::UNPROCESSABLE_ENTITY, format!("a note has at most {MAX_NOTE_CHARS} characters"));
    }
    check_size(stated_bytes, limits)?;
    check_queue(&snapshot, &bot)?;
    let _sending = Sending::begin(site, &bot, limits)?;

    let folder = tempfile::tempdir_in(&site.uploads_folder).map_err(cannot_store)?;
    let file = folder.path().join(name);
    let too_slow = |_| Failure::Refused(StatusCode::REQUEST_TIMEOUT, "the upload took too long".into());
    timeout(MAX_TIME, receive(stream, &file, limits)).await.map_err(too_slow)??;
    let (turn, site) = (site.upload_turn.clone().acquire_owned().await, site.clone());
    blocking(move || (store(&site, &bot, &file, &note), folder, turn).0).await
}

/// The limits on uploads, if this site takes any now.
fn open_for_entries(snapshot: &Snapshot) -> Reply<&SiteSettings> {
    match &snapshot.ladder_file {
        None => refuse(StatusCode::FORBIDDEN, "this site only shows a run, and takes no entries"),
        Some(_) if snapshot.settings.sandbox.is_none() => {
            refuse(StatusCode::FORBIDDEN, "this ladder has no sandbox, so it takes no uploads")
        }
        Some(file) if let Some(since) = file.closed_since() => {
            refuse(StatusCode::FORBIDDEN, format!("entries closed at {since}"))
        }
        Some(file) => Ok(&file.site),
    }
}

/// Only its last part counts, and it is the suffix that says what the file is.
fn file_name(given: Option<&str>) -> Reply<String> {
    let name = given.and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default().trim_start_matches('.');
    if name.is_empty() || name.len() > 200 || name.contains(text::is_control) {
        return refuse(StatusCode::UNPROCESSABLE_ENTITY, "give the file's name, as in ?filename=bot.zip");
    }
    Ok(name.to_owned())
}

fn check_size(bytes: u64, limits: &SiteSettings) -> Reply<()> {
    if bytes > limits.upload_mb << 20 {
        return refuse(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("an upload has at most {} MB; leave out what the bot does not need", limits.upload_mb),
        );
    }
    Ok(())
}

fn check_queue(snapshot: &Snapshot, bot: &Untrusted) -> Reply<()> {
    let versions = || snapshot.settings.ladder.iter().flat_map(|ladder| &ladder.versions);
    let queued = || versions().filter(|version| version.status == Status::Queued);
    if queued().filter(|version| version.bot == *bot).count() >= MAX_OWN_QUEUE || queued().count() >= MAX_QUEUE {
        return refuse(
            StatusCode::TOO_MANY_REQUESTS,
            "too many versions are waiting for their check; try again when yours are done",
        );
    }
    if versions().filter(|version| version.is_active() && version.bot != *bot).count() >= MAX_BOTS {
        return refuse(StatusCode::FORBIDDEN, "the ladder is full");
    }
    Ok(())
}

/// An entrant's upload, for as long as it is under way.
struct Sending<'a> {
    site: &'a Site,
    bot: Untrusted,
}

impl<'a> Sending<'a> {
    fn begin(site: &'a Site, bot: &Untrusted, limits: &SiteSettings) -> Reply<Sending<'a>> {
        let mut uploads = lock(&site.uploads);
        let log = uploads.entry(bot.clone()).or_default();
        log.times.retain(|time| time.elapsed() < HOUR);
        if log.is_sending {
            return refuse(StatusCode::TOO_MANY_REQUESTS, "another upload of yours is still under way");
        }
        if log.times.len() >= limits.uploads_per_hour {
            let minutes = HOUR.saturating_sub(log.times[0].elapsed()).as_secs() / 60 + 1;
            let (limit, wait) = (text::count(limits.uploads_per_hour as u64, "upload"), text::count(minutes, "minute"));
            return refuse(StatusCode::TOO_MANY_REQUESTS, format!("the limit is {limit} an hour; try again in {wait}"));
        }
        log.times.push(Instant::now());
        log.is_sending = true;
        Ok(Sending { site, bot: bot.clone() })
    }
}

impl Drop for Sending<'_> {
    fn drop(&mut self) {
        lock(&self.site.uploads).entry(self.bot.clone()).or_default().is_sending = false;
    }
}

async fn receive(stream: &mut BodyDataStream, path: &FilePath, limits: &SiteSettings) -> Reply<()> {
    let (mut file, mut bytes) = (tokio::fs::File::create(path).await.map_err(cannot_store)?, 0);
    loop {
        let chunk = match timeout(MAX_PAUSE, stream.next()).await {
            Ok(Some(Ok(chunk))) => chunk,
            Ok(None) => return file.flush().await.map_err(cannot_store),
            Ok(Some(Err(_))) | Err(_) => {
                return refuse(StatusCode::REQUEST_TIMEOUT, "the upload stopped before its end");
            }
        };
        bytes += chunk.len() as u64;
        check_size(bytes, limits)?;
        file.write_all(&chunk).await.map_err(cannot_store)?;
    }
}

fn cannot_store(error: std::io::Error) -> Failure {
    Error::Failed(format!("cannot store an upload: {}", cause(&error))).into()
}

/// Once this has returned, the version is on the disk, and a later server would check it.
fn store(site: &Site, bot: &Untrusted, file: &FilePath, note: &Untrusted) -> Reply<Value> {
    let ladder = Ladder::open_to_change(&site.path)?;
    // The settings may have changed while the file came in.
    if !ladder.file.conditions()?.sandbox || ladder.closed().is_some() {
        return refuse(StatusCode::FORBIDDEN, "entries have closed");
    }
    let read = Content::read(&Original::Alone(file.to_owned()), ladder.file.entry.as_ref(), false);
    let read = read.or_else(|why| {
        refuse(StatusCode::UNPROCESSABLE_ENTITY, access::view_of_refusal(&site.snapshot(), &why).to_string())
    })?;
    let stored_mb = ladder.file.site.stored_mb;
    if ladder.stored_bytes(bot)? + read.0.disk_bytes() > stored_mb << 20 {
        let why = format!(
            "your versions would take more than their {stored_mb} MB; send a smaller bot, or ask the organiser for room"
        );
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, why);
    }
    let added = ladder.add_files(bot, Ok(read), note)?;
    site.refresh()?;
    let snapshot = site.snapshot();
    let version = snapshot.settings.version(added.id()).ok_or(not_found("version"))?;
    let status = if matches!(added, Added::Unchanged(_)) {
        "unchanged"
    } else {
        status(site.stage_of(added.id(), version.status))
    };
    (site.log)(&format!("{} is uploaded, and {status}", version.name()));
    Ok(json!({"bot": bot, "version": version.number, "status": status}))
}

pub async fn restore(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<Json<Value>> {
    let snapshot = site.snapshot();
    open_for_entries(&snapshot)?;
    caller.require_entrant()?;
    let found =
        snapshot.find(&format!("{name}@{number}")).and_then(|id| Some((id, snapshot.settings.version(id)?.clone())));
    let (id, version) = found.ok_or(not_found("version"))?;
    match version.status {
        _ if !caller.owns(&snapshot, id) => refuse(StatusCode::FORBIDDEN, "this is not your bot"),
        Status::Retired => refuse(StatusCode::FORBIDDEN, "the organiser has taken this bot out"),
        Status::Queued | Status::Rejected => {
            refuse(StatusCode::UNPROCESSABLE_ENTITY, "this version has not passed its check")
        }
        Status::Active | Status::Replaced => {
            site.work(move |site, _| {
                Ladder::open_to_change(&site.path)?.restore(version.name().raw())?;
                site.refresh()?;
                (site.log)(&format!("{} is restored", version.name()));
                Ok(Json(json!({"bot": version.bot, "version": version.number, "status": "active"})))
            })
            .await
        }
    }
}
