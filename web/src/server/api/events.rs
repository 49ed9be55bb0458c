//! The stream that tells a page when to ask for itself again. It holds nothing private.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::StreamExt;
use serde::Serialize;

use crate::server::connections::CONNECTION_TIME;
use crate::server::failure::{Reply, refuse};
use crate::server::site::Site;

/// How soon a browser connects again after its stream has ended.
const RETRY: Duration = Duration::from_secs(2);

#[derive(Serialize)]
struct Progress {
    complete: bool,
    games: u64,
}

/// An event at once, and another whenever anything has changed.
pub async fn events(State(site): State<Arc<Site>>) -> Reply {
    let Ok(permit) = site.event_streams.clone().try_acquire_owned() else {
        return refuse(StatusCode::SERVICE_UNAVAILABLE, "too many event streams are open; try again in a moment");
    };
    let mut changes = site.latest.subscribe();
    changes.mark_changed();
    // The permit is a part of the stream's state, so it is given back when the stream ends.
    let events = futures_util::stream::unfold((changes, permit), async |(mut changes, permit)| {
        changes.changed().await.ok()?;
        let snapshot = changes.borrow_and_update().clone();
        let progress = Progress { complete: snapshot.board().is_complete(), games: snapshot.standings.games };
        Some((Event::default().retry(RETRY).json_data(progress), (changes, permit)))
    });
    let events = Sse::new(events.take_until(tokio::time::sleep(CONNECTION_TIME))).keep_alive(KeepAlive::default());
    // The header keeps nginx from holding the events back.
    Ok(([("x-accel-buffering", "no")], events).into_response())
}
