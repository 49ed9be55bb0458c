//! A request that cannot be met.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use referee_engine::error::Error;

pub type Reply<T = Response> = Result<T, Failure>;

pub enum Failure {
    /// The text names the cause and the fix, and is safe for any caller to read.
    Refused(StatusCode, String),
    /// The referee's own trouble. Its text may have paths in it, so it goes only to the log.
    Internal(Error),
}

/// What went wrong inside, on its way from a response to the log.
#[derive(Clone)]
pub struct Cause(pub String);

/// Marks an error whose text is ours, and not that of a library's parser.
#[derive(Clone)]
pub struct OwnWords;

pub fn refuse<T>(status: StatusCode, why: impl Into<String>) -> Reply<T> {
    Err(Failure::Refused(status, why.into()))
}

pub fn not_found(what: &str) -> Failure {
    Failure::Refused(StatusCode::NOT_FOUND, format!("there is no such {what}"))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Internal(error)
    }
}

/// The text is plain here. The guard turns it into JSON or a page.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        match self {
            Failure::Refused(status, why) => (status, axum::Extension(OwnWords), why).into_response(),
            Failure::Internal(error) => {
                let why = "the server could not do this; its log tells the organiser why";
                (
                    StatusCode::INTERNAL_SERVER_ERROR,
                    axum::Extension(Cause(error.to_string())),
                    axum::Extension(OwnWords),
                    why,
                )
                    .into_response()
            }
        }
    }
}
