//! What happens around every request: refusing other origins, security headers, the form of an error, and the log.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Request, State};
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use referee_engine::text;
use serde::Serialize;

use super::access::Caller;
use super::failure::{Cause, Failure, OwnWords};
use super::site::Site;
use super::{pages, sign_in};

const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];
const MAX_ERROR_BYTES: usize = 64 * 1024;
/// For everything but an upload, which has limits of its own.
const MAX_REQUEST_TIME: Duration = Duration::from_secs(60);

#[derive(Serialize)]
struct ErrorReply {
    error: String,
}

pub async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let began = Instant::now();
    let method = text::shorten(request.method().as_str(), 12);
    let path = request.uri().path().to_owned();
    let wants_page = !path.starts_with("/api/") && header(request.headers(), ACCEPT.as_str()).contains("text/html");
    let page_headers = wants_page.then(|| request.headers().clone());

    let mut response = answer(&site, request, next).await;
    let cause = match response.extensions().get() {
        Some(Cause(cause)) => format!(": {}", text::escape(cause)),
        None => String::new(),
    };
    if response.status().is_client_error() || response.status().is_server_error() {
        response = explain(response, &path, page_headers, &site).await;
    }
    let headers = response.headers_mut();
    for (name, value) in HEADERS {
        headers.insert(name, HeaderValue::from_static(value));
    }
    if let Ok(id) = HeaderValue::from_str(&site.snapshot().contest_id) {
        headers.insert("referee-contest", id);
    }
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));

    let status = response.status().as_u16();
    let millis = began.elapsed().as_millis();
    log::info!("{method} {} {status} {millis} ms{cause}", without_secrets(&path));
    response
}

async fn answer(site: &Site, request: Request, next: Next) -> Response {
    if !request.method().is_safe() && !is_same_origin(site, request.headers()) {
        let why = "a request from another site may not change anything here";
        return Failure::Refused(StatusCode::FORBIDDEN, why.into()).into_response();
    }
    if let Some(front_page) = pages::instead_of_results(&site.snapshot(), request.uri().path(), request.headers()) {
        return front_page.into_response();
    }
    if matches!(request.uri().path(), "/api/v1/versions" | "/api/v1/trials") {
        return next.run(request).await;
    }
    match tokio::time::timeout(MAX_REQUEST_TIME, next.run(request)).await {
        Ok(response) => response,
        Err(_) => {
            Failure::Refused(StatusCode::SERVICE_UNAVAILABLE, "this took too long; try again".into()).into_response()
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// A browser says where a request comes from. A program that says nothing has no cookie that could be misused.
fn is_same_origin(site: &Site, headers: &HeaderMap) -> bool {
    match header(headers, "sec-fetch-site") {
        "same-origin" | "none" => true,
        // An older browser sends only the origin.
        "" => !headers.contains_key(ORIGIN) || is_own_origin(site, headers),
        _ => false,
    }
}

/// Whether the origin is the host that was asked, or the site's public address behind a proxy.
fn is_own_origin(site: &Site, headers: &HeaderMap) -> bool {
    let origin = host_of(header(headers, ORIGIN.as_str()));
    let snapshot = site.snapshot();
    let public_url = snapshot.ladder_file.as_ref().and_then(|file| file.site.url.as_deref());
    header(headers, HOST.as_str()).eq_ignore_ascii_case(&origin)
        || public_url.is_some_and(|url| !url.is_empty() && host_of(url) == origin)
}

fn host_of(url: &str) -> String {
    url.split('/').nth(2).unwrap_or("?").to_ascii_lowercase()
}

/// Turns an error's plain text into JSON, or into a page if the headers of a request for one are given.
async fn explain(response: Response, path: &str, page_headers: Option<HeaderMap>, site: &Arc<Site>) -> Response {
    let (mut parts, body) = response.into_parts();
    let why = axum::body::to_bytes(body, MAX_ERROR_BYTES).await.unwrap_or_default();
    let is_for_people = !path.starts_with("/api/") && parts.extensions.get::<OwnWords>().is_none();
    let why = if is_for_people {
        "there is no such page; check the address".into()
    } else if why.is_empty() {
        parts.status.canonical_reason().unwrap_or_default().to_lowercase()
    } else {
        String::from_utf8_lossy(&why).into()
    };
    parts.headers.remove(CONTENT_TYPE);
    parts.headers.remove(CONTENT_LENGTH);
    if parts.status == StatusCode::UNAUTHORIZED {
        parts.headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    let caller = match &page_headers {
        Some(headers) => Some(sign_in::caller_of(site, headers).await.unwrap_or(Caller::ANYONE)),
        None => None,
    };
    let body = match caller.map(|caller| pages::problem(&site.snapshot(), &caller, path, &why)) {
        Some(Ok(html)) => Html(html).into_response(),
        Some(Err(error)) => {
            log::warn!("{error}");
            Json(ErrorReply { error: why }).into_response()
        }
        None => Json(ErrorReply { error: why }).into_response(),
    };
    (parts.status, parts.headers, body).into_response()
}

/// The query is never logged. A token or a game's id in the path is a long hexadecimal number.
fn without_secrets(path: &str) -> String {
    let is_secret =
        |part: &str| part.split(|character: char| !character.is_ascii_hexdigit()).any(|run| run.len() >= 32);
    let parts: Vec<&str> = path.split('/').map(|part| if is_secret(part) { "..." } else { part }).collect();
    text::shorten(&text::escape(&parts.join("/")), 200)
}
