//! Telling who is calling, from a token in a header or in a cookie.

use std::sync::Arc;

use axum::extract::{FromRequestParts, Query, State};
use axum::http::header::{AUTHORIZATION, COOKIE, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use referee_engine::audience::Viewer;
use serde::Deserialize;

use super::access::Caller;
use super::failure::{Failure, Reply, refuse};
use super::site::{Site, blocking};

/// Half a year.
const COOKIE_SECONDS: u32 = 180 * 24 * 60 * 60;

/// The token is looked up for every request, so that revoking it works at once.
impl FromRequestParts<Arc<Site>> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Reply<Caller> {
        let texts = |name| request.headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
        let bearer = texts(AUTHORIZATION)
            .filter_map(|value| value.split_once(' '))
            .find(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let mut cookies = texts(COOKIE).flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
        match bearer.or_else(|| cookies.find(|(name, _)| *name == site.cookie_name)) {
            Some((_, token)) => holder_of(site, token.trim().to_owned()).await,
            None => Ok(Caller(Viewer::Anyone)),
        }
    }
}

async fn holder_of(site: &Arc<Site>, token: String) -> Reply<Caller> {
    let site = site.clone();
    blocking(move || {
        let entrant = site.read_ladder(|ladder| ladder.entrant_with(&token))?;
        Ok(Caller(entrant.map_or(Viewer::Anyone, Viewer::Entrant)))
    })
    .await
}

#[derive(Deserialize)]
pub struct Invitation {
    token: String,
}

/// The invitation link. It moves the token from the address into a cookie.
pub async fn join(
    State(site): State<Arc<Site>>,
    caller: Caller,
    headers: HeaderMap,
    Query(link): Query<Invitation>,
) -> Reply {
    let holder = holder_of(&site, link.token.clone()).await?;
    if holder.name().is_none() {
        return refuse(
            StatusCode::UNAUTHORIZED,
            "this invitation is not valid, or has been replaced; ask the organiser for a new one",
        );
    }
    // Otherwise a rival's page could sign an entrant in as that rival, and so receive their next upload.
    let is_from_elsewhere = headers.get("sec-fetch-site").is_some_and(|from| from != "none" && from != "same-origin");
    if let Some(name) = caller.name().filter(|_| caller.0 != holder.0 && is_from_elsewhere) {
        return refuse(
            StatusCode::FORBIDDEN,
            format!("you are signed in as {name}; sign out first, and then open the link again"),
        );
    }
    Ok(set_cookie(&site, &headers, &link.token, COOKIE_SECONDS, "me"))
}

pub async fn sign_out(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    set_cookie(&site, &headers, "", 0, "./")
}

/// With no `Path`, the cookie is for the folder that the site is under, whatever a proxy has made that.
fn set_cookie(site: &Site, request: &HeaderMap, token: &str, seconds: u32, next: &str) -> Response {
    let is_https = request.get("x-forwarded-proto").is_some_and(|protocol| protocol == "https");
    let secure = if is_https { "; Secure" } else { "" };
    let cookie = format!("{}={token}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}", site.cookie_name);
    ([(SET_COOKIE, cookie)], Redirect::to(next)).into_response()
}
