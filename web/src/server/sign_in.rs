//! Telling who is calling, from a token in a header or in a cookie.

use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, Query, State};
use axum::http::header::{AUTHORIZATION, COOKIE, SET_COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use referee_engine::audience::Viewer;
use referee_engine::ladder::{Role, TokenState};
use referee_engine::text::Untrusted;
use serde::{Deserialize, Serialize};

use super::access::Caller;
use super::failure::{Failure, Reply, refuse};
use super::pages;
use super::site::{Site, blocking};

/// Half a year.
const COOKIE_SECONDS: u32 = 180 * 24 * 60 * 60;

/// The token is looked up for every request, so that revoking it works at once.
impl FromRequestParts<Arc<Site>> for Caller {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Reply<Caller> {
        caller_of(site, &request.headers).await
    }
}

pub async fn caller_of(site: &Arc<Site>, headers: &HeaderMap) -> Reply<Caller> {
    let texts = |name| headers.get_all(name).into_iter().filter_map(|value| value.to_str().ok());
    let bearer = texts(AUTHORIZATION)
        .filter_map(|value| value.split_once(' '))
        .find(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    let mut cookies = texts(COOKIE).flat_map(|line| line.split(';')).filter_map(|pair| pair.trim().split_once('='));
    let found = bearer.or_else(|| cookies.find(|(name, _)| *name == site.cookie_name));
    let Some(token) = found.map(|(_, token)| token.trim().to_owned()) else { return Ok(Caller::ANYONE) };
    let has_cookie = bearer.is_none();
    Ok(Caller { has_cookie, ..holder_of(site, token).await? })
}

async fn holder_of(site: &Arc<Site>, token: String) -> Reply<Caller> {
    let site = site.clone();
    let state = blocking(move || Ok(site.read_ladder(|ladder| ladder.token_state(&token))?)).await?;
    let ended = |why| Caller { ended_token: Some(why), ..Caller::ANYONE };
    Ok(match state {
        TokenState::Unknown => Caller::ANYONE,
        TokenState::Valid(Role::Entrant, name) => Caller { viewer: Viewer::Entrant(name), ..Caller::ANYONE },
        TokenState::Valid(Role::Staff, name) => Caller { viewer: Viewer::Staff(name), ..Caller::ANYONE },
        TokenState::Projector => Caller { viewer: Viewer::Projector, ..Caller::ANYONE },
        TokenState::Revoked => ended("the organiser has revoked your invitation; ask them if you need a new one"),
        TokenState::Replaced => ended("the organiser has replaced your invitation with a new one; open the new link"),
    })
}

/// Whom a token was made for.
async fn invited_with(site: &Arc<Site>, token: &str) -> Reply<Untrusted> {
    let holder = holder_of(site, token.to_owned()).await?;
    let unknown =
        "this invitation is not valid; check that you have the whole link, or ask the organiser for a new one";
    match holder.signed_in_as() {
        Some(name) => Ok(name),
        None => refuse(StatusCode::UNAUTHORIZED, holder.ended_token.unwrap_or(unknown)),
    }
}

#[derive(Deserialize)]
pub struct Link {
    /// Only the links of earlier releases have it here, and not after a `#`.
    token: Option<String>,
}

/// The invitation link. The server does not see its token, so a page has to send that on to [`join`].
pub async fn open_link(
    State(site): State<Arc<Site>>,
    caller: Caller,
    headers: HeaderMap,
    Query(link): Query<Link>,
) -> Reply {
    let Some(token) = link.token else {
        return Ok(pages::join(&site.snapshot(), &caller)?.into_response());
    };
    let bot = invited_with(&site, &token).await?;
    // That page asks before it switches, and takes the token out of the Back button's list. A valid token is safe here.
    if caller.signed_in_as().is_some_and(|name| name != bot) {
        return Ok(Redirect::to(&format!("join#token={token}")).into_response());
    }
    Ok((cookie(&site, &headers, &token, COOKIE_SECONDS), Redirect::to("me")).into_response())
}

#[derive(Deserialize)]
pub struct Invitation {
    token: String,
    /// The reader has agreed to sign out whoever is signed in.
    #[serde(default)]
    may_switch: bool,
}

#[derive(Serialize)]
struct Joined {
    /// Whom the invitation is for.
    bot: Untrusted,
    /// If this is someone else, nothing has changed, and the page asks.
    signed_in_as: Untrusted,
}

/// Moves a token into a cookie. A rival's page can open the rival's own link, so it never switches unasked.
pub async fn join(
    State(site): State<Arc<Site>>,
    caller: Caller,
    headers: HeaderMap,
    Json(invitation): Json<Invitation>,
) -> Reply {
    let bot = invited_with(&site, &invitation.token).await?;
    if let Some(name) = caller.signed_in_as().filter(|name| *name != bot && !invitation.may_switch) {
        return Ok(Json(Joined { bot, signed_in_as: name }).into_response());
    }
    let joined = Joined { signed_in_as: bot.clone(), bot };
    Ok((cookie(&site, &headers, &invitation.token, COOKIE_SECONDS), Json(joined)).into_response())
}

pub async fn sign_out(State(site): State<Arc<Site>>, headers: HeaderMap) -> Response {
    (cookie(&site, &headers, "", 0), Redirect::to("./")).into_response()
}

/// With no `Path`, the cookie is for the folder that the site is under, whatever a proxy has made that.
fn cookie(site: &Site, request: &HeaderMap, token: &str, seconds: u32) -> [(HeaderName, String); 1] {
    let secure = if is_https(site, request) { "; Secure" } else { "" };
    [(SET_COOKIE, format!("{}={token}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}", site.cookie_name))]
}

/// Not every proxy says so, and so the site's public address counts too.
fn is_https(site: &Site, request: &HeaderMap) -> bool {
    let snapshot = site.snapshot();
    let public_url = snapshot.ladder_file.as_ref().and_then(|file| file.site.url.as_deref());
    public_url.is_some_and(|url| url.to_ascii_lowercase().starts_with("https:"))
        || request.get("x-forwarded-proto").is_some_and(|protocol| protocol == "https")
}
