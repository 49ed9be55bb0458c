//! What a bot must fit: the rules and limits, and the languages and packages that it may use.

use std::sync::Arc;

use axum::extract::State;
use referee_engine::export::RulesJson;

use super::{json_response, to_json};
use crate::server::failure::Reply;
use crate::server::site::{Site, blocking};

pub async fn rules(State(site): State<Arc<Site>>) -> Reply {
    blocking(move || {
        let snapshot = site.snapshot();
        let closes = snapshot.ladder_file.as_ref().and_then(|file| file.closes);
        Ok(json_response(to_json(&RulesJson::new(snapshot.contest.conditions(), closes, site.installed()?))?))
    })
    .await
}
