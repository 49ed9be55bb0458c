//! What staff can download: the marks, and an entrant's source.

use std::fs;
use std::sync::Arc;

use axum::extract::{Path, Query, State};
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use referee_engine::error::{Error, cause};
use referee_engine::export::Marks;
use referee_engine::text;
use serde::Deserialize;

use super::caller::Staff;
use crate::server::failure::{Reply, not_found};
use crate::server::site::Site;

pub async fn marks(State(site): State<Arc<Site>>, _staff: Staff) -> Reply {
    site.work(|site, _| {
        // Marks must not be a few seconds old.
        site.refresh()?;
        let snapshot = site.snapshot();
        let csv = Marks::new(&snapshot.board(), site.evidence(&snapshot)?).to_csv();
        let headers = [(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, "attachment")];
        Ok((headers, format!("{}{csv}", text::BYTE_ORDER_MARK)).into_response())
    })
    .await
}

#[derive(Deserialize)]
pub struct SourceWanted {
    file: String,
}

/// Whatever the file is, it is sent as plain text, so that no browser runs it.
pub async fn source(
    State(site): State<Arc<Site>>,
    staff: Staff,
    Path(version): Path<String>,
    Query(wanted): Query<SourceWanted>,
) -> Reply {
    site.work(move |site, _| {
        let files = site.ask_ladder_as(&staff.name, |ladder| ladder.source_files(&version))?;
        let (_, path) = files.into_iter().find(|(name, _)| *name == wanted.file).ok_or(not_found("file"))?;
        let bytes = fs::read(&path)
            .map_err(|error| Error::Failed(format!("cannot read {}: {}", text::path(&path), cause(&error))))?;
        Ok(([(CONTENT_TYPE, "text/plain; charset=utf-8")], bytes).into_response())
    })
    .await
}
