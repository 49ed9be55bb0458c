//! How a ladder's bots have changed over time. Each version has its rating against today's field.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use axum::Json;
use axum::extract::{Path, State};
use referee_engine::spec::{Act, BotState, Choice};
use referee_engine::stats::Standing;
use referee_engine::text::{Untrusted, rounded};
use serde::Serialize;

use super::failure::{Reply, not_found};
use super::site::Site;
use super::snapshot::Snapshot;
use crate::report::tables::{RatingChange, signed};

/// The leaderboard shows each rating's change over this time.
const LATELY: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_POINTS: usize = 200;

/// A version began to play. `scripts/site/history.js` reads it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Point {
    /// In milliseconds since 1970.
    time: i64,
    version: u32,
    elo: f64,
    is_restored: bool,
}

/// Oldest first. Choices that are newer than the snapshot are left out.
fn changes_of(snapshot: &Snapshot, bot: &Untrusted) -> Vec<Choice> {
    let mut changes = snapshot.states.get(bot).map(BotState::changes).unwrap_or_default();
    changes.retain(|choice| snapshot.contest.version(choice.version.as_bot()).is_some());
    changes
}

pub async fn of_bot(State(site): State<Arc<Site>>, Path(name): Path<String>) -> Reply<Json<Vec<Point>>> {
    site.work(move |_, snapshot| {
        let ratings = snapshot.standings.ladder().ok_or(not_found("ladder"))?;
        let bot = snapshot.find(&name).ok_or(not_found("bot"))?;
        let changes = changes_of(snapshot, snapshot.contest.plain_name(bot));
        let point = |choice: &Choice| {
            Some(Point {
                time: choice.time.as_millisecond(),
                version: snapshot.contest.version(choice.version.as_bot())?.number,
                elo: rounded(ratings.elo(choice.version)?, 0),
                is_restored: choice.act == Act::Restored,
            })
        };
        Ok(Json(changes[changes.len().saturating_sub(MAX_POINTS)..].iter().filter_map(point).collect()))
    })
    .await
}

/// From the version that played a week ago, or else the first with a rating, to the one in this row.
pub fn change_lately(snapshot: &Snapshot, row: &Standing) -> Option<RatingChange> {
    let ratings = snapshot.standings.ladder()?;
    let now = row.rating?;
    let changes = changes_of(snapshot, snapshot.contest.plain_name(row.bot));
    let week_ago = UNIX_EPOCH.elapsed().unwrap_or_default().saturating_sub(LATELY).as_secs();
    let older = changes.partition_point(|choice| choice.time.as_second().unsigned_abs() <= week_ago);
    let mut since = changes[older.saturating_sub(1)..].iter();
    let earlier = since.find_map(|choice| Some((choice.version.as_bot(), ratings.elo(choice.version)?)));
    let (version, elo) = earlier.filter(|&(version, _)| version != row.bot)?;
    let change = now.elo - elo;
    // The earlier version's margin is slow to find, so it is taken to be like this one's.
    let is_small = change.abs() <= now.margin * std::f64::consts::SQRT_2;
    let class = match change {
        _ if is_small => "faint",
        0.0.. => "good",
        _ => "bad",
    };
    Some(RatingChange { elo: signed(change), class, since: snapshot.shared.names.full[version].clone() })
}
