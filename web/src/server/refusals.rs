//! A ladder's refusals, as a status and a sentence for an entrant.

use axum::http::StatusCode;
use referee_engine::ladder::{LadderError, Refusal};
use referee_engine::text;

use super::access;
use super::failure::{Failure, not_found};
use super::snapshot::Snapshot;

pub fn translate(snapshot: &Snapshot, error: LadderError) -> Failure {
    let refusal = match error {
        LadderError::Refused(refusal) => refusal,
        LadderError::Failed(error) => return Failure::Internal(error),
    };
    let (status, words) = match &refusal {
        Refusal::NoSandbox => (StatusCode::FORBIDDEN, format!("{refusal}, so it takes no uploads")),
        Refusal::Closed { .. } | Refusal::NotYours | Refusal::Retired | Refusal::NameOfBuiltin => {
            (StatusCode::FORBIDDEN, refusal.to_string())
        }
        Refusal::Full { .. } => (StatusCode::FORBIDDEN, "the ladder is full".into()),
        Refusal::NoSuchBot { .. } => return not_found("bot or version"),

        Refusal::TooLarge { .. } => {
            (StatusCode::PAYLOAD_TOO_LARGE, format!("{refusal}; leave out what the bot does not need"))
        }
        Refusal::StorageFull { .. } => {
            (StatusCode::PAYLOAD_TOO_LARGE, format!("{refusal}; send a smaller bot, or ask the organiser for room"))
        }

        Refusal::CutOff | Refusal::TooSlow => (StatusCode::REQUEST_TIMEOUT, refusal.to_string()),
        Refusal::AlreadySending => (StatusCode::TOO_MANY_REQUESTS, refusal.to_string()),
        Refusal::HourlyLimit { minutes_to_wait, .. } => {
            let wait = text::count(*minutes_to_wait, "minute");
            (StatusCode::TOO_MANY_REQUESTS, format!("{refusal}; try again in {wait}"))
        }

        Refusal::NoFileName => {
            (StatusCode::UNPROCESSABLE_ENTITY, "give the file's name, as in ?filename=bot.zip".into())
        }
        Refusal::Unreadable(why) => {
            (StatusCode::UNPROCESSABLE_ENTITY, access::view_of_refusal(snapshot, why).to_string())
        }
        Refusal::NotPassed { .. } => (StatusCode::UNPROCESSABLE_ENTITY, "this version has not passed its check".into()),
        Refusal::NoteTooLong { .. } | Refusal::OutdatedBuiltin { .. } | Refusal::NotActive { .. } => {
            (StatusCode::UNPROCESSABLE_ENTITY, refusal.to_string())
        }

        Refusal::ConditionsChanged { .. } => {
            (StatusCode::SERVICE_UNAVAILABLE, format!("{refusal}; try again once the organiser has put that right"))
        }
        // Only the organiser and the staff are refused in these ways.
        Refusal::AlreadyRunning
        | Refusal::AlreadyServed
        | Refusal::ClassNeedsSandbox
        | Refusal::NoDeadline
        | Refusal::NotLater { .. }
        | Refusal::NoSuchMilestone { .. }
        | Refusal::NotPlaced
        | Refusal::NoRoster
        | Refusal::LooksLike { .. }
        | Refusal::Renamed { .. }
        | Refusal::CannotRename { .. }
        | Refusal::NoEntrant { .. }
        | Refusal::NoUsableName(_)
        | Refusal::CannotInvite { .. }
        | Refusal::NotInvited { .. }
        | Refusal::StoppedWorking { .. }
        | Refusal::TooFewForFinal => (StatusCode::CONFLICT, refusal.to_string()),
    };
    Failure::Refused(status, words)
}
