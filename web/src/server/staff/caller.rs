//! A caller who is known to be staff.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use referee_engine::audience::Viewer;
use referee_engine::text::Untrusted;

use crate::server::access::Caller;
use crate::server::failure::{Failure, Reply, refuse};
use crate::server::site::Site;

pub struct Staff {
    pub name: Untrusted,
    pub caller: Caller,
}

impl FromRequestParts<Arc<Site>> for Staff {
    type Rejection = Failure;

    async fn from_request_parts(request: &mut Parts, site: &Arc<Site>) -> Reply<Staff> {
        let caller = Caller::from_request_parts(request, site).await?;
        match &caller.viewer {
            Viewer::Staff(name) => Ok(Staff { name: name.clone(), caller }),
            Viewer::Entrant(_) | Viewer::Projector => refuse(StatusCode::FORBIDDEN, "this is only for staff"),
            Viewer::Anyone => refuse(StatusCode::UNAUTHORIZED, "this is only for staff; open your staff link first"),
        }
    }
}
