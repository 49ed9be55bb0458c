//! Every address of the site. Those under `/api/v1` are a public contract.

use std::sync::Arc;

use axum::Router;
use axum::extract::{DefaultBodyLimit, State};
use axum::middleware::from_fn_with_state;
use axum::routing::{get, post};

use referee_engine::ladder::Serving;

use super::site::Site;
use super::{api, browser_matches, guard, history, pages, replays, sign_in, staff, uploads};

/// For everything but an upload, which counts its own bytes.
const MAX_BODY_BYTES: usize = 8 * 1024;

pub fn routes(site: Arc<Site>) -> Router {
    Router::new()
        .route("/healthz", get(health))
        .route("/api/v1/leaderboard", get(api::leaderboard))
        .route("/api/v1/bots/{name}", get(api::bot))
        .route("/api/v1/bots/{name}/versions/{number}", get(api::version))
        .route("/api/v1/bots/{name}/versions/{number}/restore", post(uploads::restore))
        .route("/api/v1/versions", post(uploads::upload))
        .route("/api/v1/trials", post(uploads::upload_trial))
        .route("/api/v1/trials/{id}", get(uploads::trial))
        .route("/api/v1/rules", get(api::rules))
        .route("/api/v1/pull", get(api::pull_index))
        .route("/api/v1/pull/{id}", get(api::pull_match))
        .route("/api/v1/games", get(api::games))
        .route("/api/v1/games/{id}", get(api::game))
        .route("/api/v1/events", get(api::events))
        .route("/", get(pages::home))
        .route("/bots/{name}", get(pages::bot))
        .route("/matches/{id}", get(pages::one_match))
        .route("/games", get(pages::all_games))
        .route("/games/{id}", get(pages::one_game))
        .route("/replays", get(replays::list))
        .route("/replays/{id}", get(replays::game))
        .route("/replays/{id}/chances", get(replays::chances))
        .route("/history/{name}", get(history::of_bot))
        .route("/me", get(pages::entrant))
        .route("/staff", get(staff::class))
        .route("/staff/marks.csv", get(staff::marks))
        .route("/staff/sources/{version}", get(staff::source))
        .route("/staff/bots/{name}", get(staff::entrant))
        .route("/staff/bots/{name}/invite", post(staff::invite))
        .route("/staff/bots/{name}/extend", post(staff::extend))
        .route("/staff/bots/{name}/retire", post(staff::retire))
        .route("/staff/bots/{name}/rejudge", post(staff::rejudge))
        .route("/rules", get(pages::rules))
        .route("/starters/{file}", get(pages::starter))
        .route("/screen", get(pages::screen))
        .route("/screen/{step}", get(pages::screen_step))
        .route("/play", get(pages::play).post(browser_matches::begin))
        .route("/play/{id}", get(browser_matches::look).post(browser_matches::act).delete(browser_matches::leave))
        .route("/join", get(sign_in::open_link).post(sign_in::join))
        .route("/sign-out", post(sign_in::sign_out))
        .route("/assets/{*name}", get(pages::asset))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(from_fn_with_state(site.clone(), guard::guard))
        .with_state(site)
}

/// The status is 200 either way, as a restart would not help, and would lose the last good settings.
async fn health(State(site): State<Arc<Site>>) -> &'static str {
    if site.serving.as_ref().is_some_and(Serving::has_bad_settings) {
        "warning: ladder.toml or the roster has a mistake, so the last good settings are used; see the server's log\n"
    } else {
        "ok\n"
    }
}
