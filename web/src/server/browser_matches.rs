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
use referee_engine::config::random_seed;
use referee_engine::error::Error;
use referee_engine::ladder::{LadderError, Refusal};
use referee_engine::play::{MatchJob, Seeds};
use referee_engine::prepare::Instance;
use referee_engine::record::Fixture;
use referee_engine::spec::{BotId, Conditions, Limits};
use referee_engine::system::{Cancel, lock};
use referee_engine::text::Untrusted;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::access::Caller;
use super::failure::{Reply, not_found, refuse};
use super::person::{self, Action, BrowserMatch, Phase, View};
use super::site::Site;
use super::snapshot::Snapshot;

/// Each has a thread and a process.
const MAX_MATCHES: usize = 32;
/// When there is no room, a game that has been idle this long gives up its place.
const IDLE_WHEN_FULL: Duration = Duration::from_secs(60);
const REMATCHES: u32 = 100;

#[derive(Deserialize)]
pub struct Challenge {
    /// A builtin's name, or that of the caller's own bot.
    opponent: String,
}

struct Opponent {
    bot: Instance,
    conditions: Conditions,
    /// The caller, if it is their own bot.
    owner: Option<Untrusted>,
}

pub async fn begin(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Json(challenge): Json<Challenge>,
) -> Reply<Json<Value>> {
    let (ready, is_ready) = oneshot::channel();
    let (id, started) = site
        .work(move |site, snapshot| {
            let opponent = opponent(site, snapshot, &caller, &challenge.opponent)?;
            start(site, opponent, challenge.opponent, ready)
        })
        .await?;
    let _ = is_ready.await;
    Ok(Json(json!({"id": id, "view": lock(&started.state).view})))
}

/// Plays the match on a thread of its own. Returns its secret id.
fn start(
    site: &Site,
    Opponent { bot, conditions, owner }: Opponent,
    name: String,
    ready: oneshot::Sender<()>,
) -> Reply<(String, Arc<BrowserMatch>)> {
    // The ladder's own seed stays secret, so these games have one of their own.
    let seeds = Seeds::new(&random_seed(), 1, ["", ""]);
    let job = MatchJob::new(Fixture::single([BotId(0), BotId(1)], REMATCHES), conditions, &seeds).without_strikes();
    let (actions, received) = mpsc::sync_channel(1);
    let mut view = View::default();
    view.opponent = name;
    let state = Arc::new(Mutex::new(person::State { view, last_action: Instant::now() }));
    let cancel = Cancel::default();
    let new = Arc::new(BrowserMatch { actions, state: state.clone(), owner, cancel: cancel.clone() });

    let mut matches = lock(&site.browser_matches);
    make_room(&mut matches, &new)?;
    let play = move || match person::play(&bot, &job, &state, received, ready, &cancel) {
        Ok(()) | Err(Error::Interrupted | Error::PersonLeft | Error::PersonIdle) => {}
        Err(error) => log::info!("a game in a browser has failed: {error}"),
    };
    thread::Builder::new().spawn(play).map_err(Error::no_thread)?;
    let id = random_seed().raw().to_owned();
    matches.insert(id.clone(), new.clone());
    Ok((id, new))
}

fn opponent(site: &Site, snapshot: &Snapshot, caller: &Caller, name: &str) -> Reply<Opponent> {
    if let Some(builtin) = Builtin::named(name) {
        let rules = snapshot.contest.rules().clone();
        let conditions = Conditions {
            games: REMATCHES,
            sandbox: false,
            rules,
            limits: Limits::new(false, |_| None),
            python_packages: Vec::new(),
        };
        return Ok(Opponent { bot: Instance::of_builtin(builtin.name), conditions, owner: None });
    }
    let entrant = caller.require_entrant()?;
    let prepared = site.ask_ladder(|ladder| match ladder.bot_for_its_entrant(name, entrant) {
        Err(LadderError::Refused(refusal)) => Ok(Err(refusal)),
        other => other.map(Ok),
    })?;
    match prepared {
        Ok((bot, conditions)) => Ok(Opponent { bot: bot.instance()?, conditions, owner: Some(entrant.clone()) }),
        Err(Refusal::NoSandbox) => {
            refuse(StatusCode::FORBIDDEN, "this ladder has no sandbox, so only builtins can be played")
        }
        Err(_) => refuse(StatusCode::FORBIDDEN, "you can play a builtin, or your own bot once it has passed its check"),
    }
}

/// An entrant's own bot runs in only one such match at a time.
fn make_room(matches: &mut HashMap<String, Arc<BrowserMatch>>, new: &BrowserMatch) -> Reply<()> {
    let is_full = matches.len() >= MAX_MATCHES;
    matches.retain(|_, old| {
        let state = lock(&old.state);
        let is_idle = is_full && state.last_action.elapsed() > IDLE_WHEN_FULL;
        let must_go = state.view.phase == Phase::Closed || is_idle || new.owner.is_some() && old.owner == new.owner;
        if must_go {
            old.cancel.set();
        }
        !must_go
    });
    if matches.len() >= MAX_MATCHES {
        return refuse(StatusCode::TOO_MANY_REQUESTS, "too many people are playing; try again in a minute");
    }
    Ok(())
}

/// A match against an entrant's bot ends with that entrant's token.
fn find(site: &Site, caller: &Caller, id: &str) -> Reply<Arc<BrowserMatch>> {
    let found = lock(&site.browser_matches).get(id).cloned();
    let may_play = |found: &Arc<BrowserMatch>| found.owner.is_none() || found.owner.as_ref() == caller.name();
    found.filter(may_play).ok_or(not_found("game, or it has expired"))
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
    let found = find(&site, &caller, &id)?;
    let (done, is_done) = oneshot::channel();
    if let Err(mpsc::TrySendError::Full(_)) = found.actions.try_send(Action { line, done }) {
        return refuse(StatusCode::TOO_MANY_REQUESTS, "wait for the bot's move");
    }
    let _ = is_done.await;
    Ok(Json(lock(&found.state).view.clone()))
}

pub async fn leave(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<String>) -> Reply<Json<Value>> {
    find(&site, &caller, &id)?.cancel.set();
    lock(&site.browser_matches).remove(&id);
    Ok(Json(json!({})))
}
