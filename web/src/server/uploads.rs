//! The routes that change a ladder: a new version, a trial, and going back to an earlier version.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::body::{Body, BodyDataStream, HttpBody};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use futures_util::StreamExt;
use referee_engine::error::{Error, cause};
use referee_engine::ladder::{Added, Ladder, Refusal, TrialReport, Upload, UploadDetails};
use referee_engine::spec::{ReportedStatus, Version};
use referee_engine::text::{self, Untrusted};
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::time::timeout;

use super::access::Caller;
use super::failure::{Failure, Reply, not_found, refuse};
use super::site::{Site, blocking};

/// How long an upload may pause, and how long it may take in all.
const MAX_PAUSE: Duration = Duration::from_secs(10);
const MAX_TIME: Duration = Duration::from_secs(4 * 60);
/// A client that is still sending may not read its refusal, so the rest is read and dropped for this long.
const DRAIN_TIME: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
pub struct UploadQuery {
    /// The bot that it is meant for.
    bot: Option<String>,
    filename: Option<String>,
    note: Option<String>,
}

/// What an entrant is told of the version that they sent or chose.
#[derive(Serialize)]
pub struct Receipt {
    bot: Untrusted,
    version: u32,
    status: ReportedStatus,
}

pub async fn upload(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Query(query): Query<UploadQuery>,
    body: Body,
) -> Reply {
    take_in(site, caller, query, body, false).await
}

/// It has a route of its own, so that no server can take a trial for a real upload.
pub async fn upload_trial(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Query(query): Query<UploadQuery>,
    body: Body,
) -> Reply {
    take_in(site, caller, query, body, true).await
}

pub async fn trial(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Reply<Json<TrialReport>> {
    let report = site.trial_of(caller.require_entrant()?).filter(|report| report.id == id);
    report.map(Json).ok_or(not_found("trial of yours; only your newest is kept"))
}

async fn take_in(site: Arc<Site>, caller: Caller, query: UploadQuery, body: Body, is_trial: bool) -> Reply {
    let is_meant = check_bot(&caller, query.bot.as_deref());
    let details = UploadDetails {
        file_name: query.filename,
        note: query.note.unwrap_or_default().trim().into(),
        stated_bytes: body.size_hint().lower(),
        is_trial,
    };
    // A task of its own goes on if the client leaves, so that the ladder's log has the upload all the same.
    let task = tokio::spawn(async move {
        let mut stream = body.into_data_stream();
        let outcome = match is_meant {
            Ok(()) => accept(&site, &caller, details, &mut stream).await,
            Err(failure) => Err(failure),
        };
        tokio::spawn(timeout(DRAIN_TIME, async move { while let Some(Ok(_)) = stream.next().await {} }));
        if let (Some(bot), Err(Failure::Refused(_, why))) = (caller.name(), &outcome) {
            log::info!("an upload of {bot} is refused: {}", text::shorten(&text::escape(why), 200));
        }
        outcome
    });
    let receipt = task.await.map_err(|error| Error::Failed(error.to_string()))??;
    Ok((StatusCode::ACCEPTED, receipt).into_response())
}

/// Someone else may have signed in, in another tab, since the page that sends this was opened.
fn check_bot(caller: &Caller, meant: Option<&str>) -> Reply<()> {
    match (caller.name(), meant) {
        (Some(name), Some(meant)) if *name != Untrusted::name(meant) => refuse(
            StatusCode::CONFLICT,
            format!("nothing was handed in: this was meant for {}, but {name} is signed in", text::escape(meant)),
        ),
        (Some(_), None) if caller.has_cookie => {
            refuse(StatusCode::CONFLICT, "nothing was handed in, as this page is out of date; load it again")
        }
        _ => Ok(()),
    }
}

async fn accept(site: &Arc<Site>, caller: &Caller, details: UploadDetails, stream: &mut BodyDataStream) -> Reply {
    let is_trial = details.is_trial;
    let upload = begin(site.clone(), caller.clone(), details).await?;
    let received = timeout(MAX_TIME, receive(stream, &upload)).await.unwrap_or(Ok(Err(Refusal::TooSlow)));
    let received = received.map_err(|error| Error::Failed(format!("cannot store an upload: {}", cause(&error))))?;
    let turn = site.upload_turn.clone().acquire_owned().await;
    let site = site.clone();
    blocking(move || {
        let _turn = turn;
        match received {
            Ok(()) if is_trial => Ok(Json(finish_trial(&site, upload)?).into_response()),
            Ok(()) => Ok(Json(finish(&site, upload)?).into_response()),
            Err(refusal) => site.ask_ladder(|ladder| Err(ladder.abandon_upload(upload, refusal))),
        }
    })
    .await
}

async fn begin(site: Arc<Site>, caller: Caller, details: UploadDetails) -> Reply<Upload> {
    blocking(move || {
        let bot = entrant(&site, &caller)?;
        let log = if details.is_trial { &site.trial_uploads } else { &site.uploads };
        site.ask_ladder(|ladder| ladder.begin_upload(log, bot, details))
    })
    .await
}

/// Someone without a token is first told if the site never takes entries, as a token would not help them.
fn entrant<'a>(site: &Site, caller: &'a Caller) -> Reply<&'a Untrusted> {
    if caller.name().is_none() {
        site.ask_ladder(Ladder::check_has_sandbox)?;
    }
    caller.require_entrant()
}

async fn receive(stream: &mut BodyDataStream, upload: &Upload) -> std::io::Result<Result<(), Refusal>> {
    let mut file = tokio::fs::File::create(upload.file()).await?;
    let mut bytes = 0;
    loop {
        let chunk = match timeout(MAX_PAUSE, stream.next()).await {
            Ok(Some(Ok(chunk))) => chunk,
            Ok(None) => return file.flush().await.map(Ok),
            Ok(Some(Err(_))) | Err(_) => return Ok(Err(Refusal::CutOff)),
        };
        bytes += chunk.len() as u64;
        if let Err(refusal) = upload.check_size(bytes) {
            return Ok(Err(refusal));
        }
        file.write_all(&chunk).await?;
    }
}

fn finish(site: &Site, upload: Upload) -> Reply<Receipt> {
    let (added, version) = site.ask_ladder(|ladder| ladder.finish_upload(upload))?;
    let mut receipt = receipt_for(site, &version);
    if let Added::Unchanged(_) = added {
        receipt.status = ReportedStatus::Unchanged;
    }
    log::info!("{} is uploaded, and {}", version.name(), receipt.status);
    Ok(receipt)
}

fn finish_trial(site: &Site, upload: Upload) -> Reply<TrialReport> {
    let trials = site.serving.as_ref().map(|serving| serving.trials.clone()).unwrap_or_default();
    let report = site.ask_ladder(|ladder| ladder.finish_trial(upload, &trials))?;
    log::info!("{} has sent a trial", report.bot);
    Ok(report)
}

pub async fn restore(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path((name, number)): Path<(String, u32)>,
) -> Reply<Json<Receipt>> {
    site.work(move |site, _| {
        let entrant = entrant(site, &caller)?;
        let version = site.ask_ladder(|ladder| ladder.restore_own(&format!("{name}@{number}"), entrant))?;
        log::info!("{} is restored", version.name());
        Ok(Json(receipt_for(site, &version)))
    })
    .await
}

/// The choice is stored by now, and counts. So nothing that goes wrong here may be answered as an error.
fn receipt_for(site: &Site, version: &Version) -> Receipt {
    // The thread that reads the results meets the same error, and logs it.
    let _ = site.refresh();
    Receipt { bot: version.bot.clone(), version: version.number, status: site.status_of(version.id, version.status) }
}
