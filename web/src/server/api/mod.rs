//! The routes under `/api/v1` that only read.
//!
//! Each reply has a type of its own, filled in field by field. So a field that is added to the organiser's JSON stays
//! private until someone adds it here too.

mod events;
mod games;
mod leaderboard;
mod pull;
mod rules;
mod versions;

use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use referee_engine::error::Result;
use referee_engine::export::json;
use serde::Serialize;

pub use events::events;
pub use games::{game, games};
pub use leaderboard::leaderboard;
pub use pull::{pull_index, pull_match};
pub use rules::rules;
pub use versions::{bot, version};

/// Control characters are escaped, as in all our JSON, so that it is safe to print in a terminal.
fn to_json(value: &impl Serialize) -> Result<Bytes> {
    let mut bytes = Vec::new();
    json::write_line(&mut bytes, value)?;
    Ok(bytes.into())
}

fn json_response(json: Bytes) -> Response {
    ([(CONTENT_TYPE, "application/json")], json).into_response()
}
