//! The routes for playing a bot in the browser. Such games are unrated and never stored.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use axum::Json;
use axum::body::Bytes;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use referee_bots::Builtin;
use referee_engine::config::{Draft, random_seed};
use referee_engine::error::Error;
use referee_engine::ladder::Ladder;
use referee_engine::prepare::frozen::FrozenBot;
use referee_engine::spec::{BotSpec, Kind, Settings};
use referee_engine::system::Cancel;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::access::Caller;
use super::failure::{Reply, not_found, refuse};
use super::person::{self, Duel, Phase, View};
use super::site::{Site, lock};
use super::snapshot::Snapshot;

/// Each has a thread and a process.
const MAX_DUELS: usize = 32;
/// When there is no room, a game that has been idle this long gives up its place.
const IDLE_WHEN_FULL: Duration = Duration::from_secs(60);
const REMATCHES: u32 = 100;

#[derive(Deserialize)]
pub struct Challenge {
    /// A builtin's name, or that of the caller's own bot.
    opponent: String,
}

pub async fn begin(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Json(challenge): Json<Challenge>,
) -> Reply<Json<Value>> {
    let (ready, is_ready) = oneshot::channel();
    let (id, duel) = site
        .work(move |site, snapshot| {
            let (bot, settings, is_own) = opponent(site, snapshot, &caller, &challenge.opponent)?;
            let (actions, received) = mpsc::sync_channel(1);
            let mut view = View::default();
            view.opponent = challenge.opponent;
            let state = Arc::new(Mutex::new(person::State { view, last_action: Instant::now() }));
            let (owner, cancel) = (caller.name().filter(|_| is_own).cloned(), Cancel::default());
            let (id, duel) = (
                random_seed().raw().to_owned(),
                Arc::new(Duel { actions, state: state.clone(), owner, cancel: cancel.clone() }),
            );
            let (mut duels, log) = (lock(&site.duels), site.log);
            make_room(&mut duels, &duel)?;
            let play = move || match person::play(&bot, &settings, &state, received, ready, &cancel) {
                Ok(()) | Err(Error::Interrupted) => {}
                Err(error) => log(&format!("a game in a browser has failed: {error}")),
            };
            thread::Builder::new().spawn(play).map_err(Error::no_thread)?;
            duels.insert(id.clone(), duel.clone());
            Ok((id, duel))
        })
        .await?;
    let _ = is_ready.await;
    Ok(Json(json!({"id": id, "view": lock(&duel.state).view})))
}

/// The bot, the settings to play it with, and whether it is the caller's own.
fn opponent(site: &Site, snapshot: &Snapshot, caller: &Caller, name: &str) -> Reply<(FrozenBot, Settings, bool)> {
    // The ladder's own seed stays secret, so these games have one of their own.
    let unrated = |settings: Settings| Settings { seed: random_seed(), games: REMATCHES, ..settings };
    if let Some(builtin) = Builtin::named(name) {
        let settings =
            unrated(Settings { rules: snapshot.settings.rules.clone(), ..Draft::default().resolve(Vec::new())? });
        let bot = FrozenBot::new(
            BotSpec::new(name.into(), Kind::Builtin(builtin.name.into())),
            Default::default(),
            &settings,
        );
        return Ok((bot.map_err(Error::Failed)?, settings, false));
    }
    caller.require_entrant()?;
    let is_playable =
        |&id: &usize| caller.owns(snapshot, id) && snapshot.settings.version(id).is_some_and(|it| it.has_passed());
    let Some(id) = snapshot.find(name).filter(is_playable) else {
        return refuse(StatusCode::FORBIDDEN, "you can play a builtin, or your own bot once it has passed its check");
    };
    let ladder = Ladder::open_to_change(&site.path)?;
    let settings = unrated(ladder.settings(Vec::new())?);
    if settings.sandbox.is_none() {
        return refuse(StatusCode::FORBIDDEN, "this ladder has no sandbox, so only builtins can be played");
    }
    Ok((ladder.frozen(id, &settings)?, settings, true))
}

/// An entrant's own bot runs in only one such game at a time.
fn make_room(duels: &mut HashMap<String, Arc<Duel>>, new: &Duel) -> Reply<()> {
    let is_full = duels.len() >= MAX_DUELS;
    duels.retain(|_, duel| {
        let state = lock(&duel.state);
        let is_idle = is_full && state.last_action.elapsed() > IDLE_WHEN_FULL;
        let must_go = state.view.phase == Phase::Closed || is_idle || new.owner.is_some() && duel.owner == new.owner;
        if must_go {
            duel.cancel.set();
        }
        !must_go
    });
    if duels.len() >= MAX_DUELS {
        refuse(StatusCode::TOO_MANY_REQUESTS, "too many people are playing; try again in a minute")
    } else {
        Ok(())
    }
}

/// A game against an entrant's bot ends with that entrant's token.
fn find(site: &Site, caller: &Caller, id: &str) -> Reply<Arc<Duel>> {
    let duel =
        lock(&site.duels).get(id).filter(|duel| duel.owner.is_none() || duel.owner.as_ref() == caller.name()).cloned();
    duel.ok_or(not_found("game, or it has expired"))
}

pub async fn look(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<String>) -> Reply<Json<View>> {
    Ok(Json(lock(&find(&site, &caller, &id)?.state).view.clone()))
}

/// Answers once the bot has had its turn.
pub async fn act(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path(id): Path<String>,
    line: Bytes,
) -> Reply<Json<View>> {
    let (duel, (done, is_done)) = (find(&site, &caller, &id)?, oneshot::channel());
    if let Err(mpsc::TrySendError::Full(_)) = duel.actions.try_send((line, done)) {
        return refuse(StatusCode::TOO_MANY_REQUESTS, "wait for the bot's move");
    }
    let _ = is_done.await;
    Ok(Json(lock(&duel.state).view.clone()))
}

pub async fn leave(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<String>) -> Reply<Json<Value>> {
    find(&site, &caller, &id)?.cancel.set();
    lock(&site.duels).remove(&id);
    Ok(Json(json!({})))
}
