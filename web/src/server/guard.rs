//! What happens around every request: refusing other origins, security headers, the form of an error, and the log.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Json;
use axum::extract::{Request, State};
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_LENGTH, CONTENT_TYPE, HOST, ORIGIN, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use referee_engine::text;
use serde_json::json;

use super::failure::Cause;
use super::pages;
use super::site::Site;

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

pub async fn guard(State(site): State<Arc<Site>>, request: Request, next: Next) -> Response {
    let (began, method, path) = (Instant::now(), request.method().clone(), request.uri().path().to_owned());
    let wants_page = !path.starts_with("/api/") && header(request.headers(), ACCEPT.as_str()).contains("text/html");
    let mut response = if !method.is_safe() && !is_same_origin(&site, request.headers()) {
        (StatusCode::FORBIDDEN, "a request from another site may not change anything here").into_response()
    } else if path == "/api/v1/versions" {
        next.run(request).await
    } else {
        let late = |_| (StatusCode::SERVICE_UNAVAILABLE, "this took too long; try again").into_response();
        tokio::time::timeout(MAX_REQUEST_TIME, next.run(request)).await.unwrap_or_else(late)
    };
    let cause =
        response.extensions().get().map(|Cause(cause)| format!(": {}", text::escape(cause))).unwrap_or_default();
    if response.status().is_client_error() || response.status().is_server_error() {
        response = explain(response, wants_page.then_some(&path), &site).await;
    }
    let headers = response.headers_mut();
    HEADERS.into_iter().for_each(|(name, value)| drop(headers.insert(name, HeaderValue::from_static(value))));
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    let (status, millis) = (response.status().as_u16(), began.elapsed().as_millis());
    (site.log)(&format!(
        "{} {} {status} {millis} ms{cause}",
        text::shorten(method.as_str(), 12),
        without_secrets(&path)
    ));
    response
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// A browser says where a request comes from. A program that says nothing has no cookie that could be misused.
fn is_same_origin(site: &Site, headers: &HeaderMap) -> bool {
    let public_url = site.snapshot().ladder_file.as_ref().and_then(|file| file.site.url.clone()).unwrap_or_default();
    let host_of = |url: &str| url.split('/').nth(2).unwrap_or("?").to_ascii_lowercase();
    match (header(headers, "sec-fetch-site"), headers.contains_key(ORIGIN)) {
        ("same-origin" | "none", _) | ("", false) => true,
        ("", true) => {
            let origin = host_of(header(headers, ORIGIN.as_str()));
            header(headers, HOST.as_str()).eq_ignore_ascii_case(&origin)
                || !public_url.is_empty() && host_of(&public_url) == origin
        }
        _ => false,
    }
}

/// Turns an error's plain text into JSON, or into a page if the path of one is given.
async fn explain(response: Response, page_path: Option<&String>, site: &Site) -> Response {
    let (mut parts, body) = response.into_parts();
    let why = axum::body::to_bytes(body, MAX_ERROR_BYTES).await.unwrap_or_default();
    let why = if why.is_empty() {
        parts.status.canonical_reason().unwrap_or_default().to_lowercase()
    } else {
        String::from_utf8_lossy(&why).into()
    };
    parts.headers.remove(CONTENT_TYPE);
    parts.headers.remove(CONTENT_LENGTH);
    if parts.status == StatusCode::UNAUTHORIZED {
        parts.headers.insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    let body = match page_path {
        Some(path) => pages::problem(&site.snapshot(), path, &why).into_response(),
        None => Json(json!({"error": why})).into_response(),
    };
    (parts.status, parts.headers, body).into_response()
}

/// The query is never logged. A token or a game's id in the path is a long hexadecimal number.
fn without_secrets(path: &str) -> String {
    let is_secret =
        |part: &str| part.split(|character: char| !character.is_ascii_hexdigit()).any(|run| run.len() >= 32);
    let parts = path.split('/').map(|part| if is_secret(part) { "..." } else { part });
    text::shorten(&text::escape(&Vec::from_iter(parts).join("/")), 200)
}
