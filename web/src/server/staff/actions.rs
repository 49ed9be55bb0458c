//! What staff can change. Each calls the same method as the command of its name, and is logged with who did it.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use referee_engine::config::parse_time;
use referee_engine::ladder::{Ladder, LadderResult, Role};
use referee_engine::text::{self, Untrusted};
use serde::{Deserialize, Serialize};

use super::caller::Staff;
use crate::server::failure::{Failure, Reply};
use crate::server::site::Site;

#[derive(Serialize)]
pub struct Done {
    message: String,
}

async fn act(
    site: Arc<Site>,
    staff: Staff,
    action: impl FnOnce(&Ladder) -> LadderResult<String> + Send + 'static,
) -> Reply<Json<Done>> {
    site.work(move |site, _| {
        let message = site.ask_ladder_as(&staff.name, action)?;
        // The change is stored by now. The thread that reads the results meets the same error, and logs it.
        let _ = site.refresh();
        Ok(Json(Done { message }))
    })
    .await
}

#[derive(Deserialize)]
pub struct Invitee {
    /// The `match` of one row of the roster. Without it, the bot's link is replaced.
    member: Option<Untrusted>,
}

pub async fn invite(
    State(site): State<Arc<Site>>,
    staff: Staff,
    Path(name): Path<String>,
    Json(invitee): Json<Invitee>,
) -> Reply<Json<Done>> {
    act(site, staff, move |ladder| {
        let bot = ladder.entrant_named(&name)?;
        let invitations = match &invitee.member {
            Some(member) => ladder.invite_member(&bot, member)?,
            None => ladder.invite(&[name], Role::Entrant)?,
        };
        let links: Vec<String> = invitations.into_iter().map(|invitation| invitation.link).collect();
        Ok(format!(
            "The old link no longer works. Copy the new one now, as it is not shown again:\n{}",
            links.join("\n")
        ))
    })
    .await
}

#[derive(Deserialize)]
pub struct Extension {
    until: String,
    milestone: Option<String>,
}

pub async fn extend(
    State(site): State<Arc<Site>>,
    staff: Staff,
    Path(name): Path<String>,
    Json(extension): Json<Extension>,
) -> Reply<Json<Done>> {
    let until = parse_time(&extension.until).map_err(|why| Failure::Refused(StatusCode::UNPROCESSABLE_ENTITY, why))?;
    act(site, staff, move |ladder| {
        let milestone = extension.milestone.as_deref().filter(|name| !name.is_empty());
        Ok(match ladder.extend(&name, until, milestone)?.len() {
            0 => "The deadline is moved.".into(),
            late => {
                format!("The deadline is moved, and {} will now be checked.", text::count(late as u64, "late upload"))
            }
        })
    })
    .await
}

pub async fn retire(State(site): State<Arc<Site>>, staff: Staff, Path(name): Path<String>) -> Reply<Json<Done>> {
    act(site, staff, move |ladder| ladder.retire(&name).map(|_| "The bot is off the ladder.".into())).await
}

pub async fn rejudge(State(site): State<Arc<Site>>, staff: Staff, Path(name): Path<String>) -> Reply<Json<Done>> {
    act(site, staff, move |ladder| {
        ladder.void_games(&[name]).map(|_| "Its games are void, and it is being checked again.".into())
    })
    .await
}
