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
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::access::Caller;
use super::failure::{Failure, Reply, refuse};
use super::person::{self, Action, BrowserMatch, Phase, View};
use super::site::Site;
use super::snapshot::Snapshot;
use crate::report::replay::ShownFault;

/// Each has a thread and a process.
const MAX_MATCHES: usize = 32;
/// When there is no room, a game that has been idle this long gives up its place.
const IDLE_WHEN_FULL: Duration = Duration::from_secs(60);
const REMATCHES: u32 = 100;

/// By their secret ids.
type Matches = HashMap<String, Arc<BrowserMatch>>;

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
    if !site.workers.includes_this_machine() {
        return refuse(StatusCode::FORBIDDEN, "this site runs no entrant's bot itself, so only builtins can be played");
    }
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

/// An entrant's own bot runs in only one such match at a time. If all places are taken, one idle match gives way.
fn make_room(matches: &mut Matches, new: &BrowserMatch) -> Reply<()> {
    matches.retain(|_, old| {
        let must_go = lock(&old.state).view.phase == Phase::Closed || new.owner.is_some() && old.owner == new.owner;
        if must_go {
            old.cancel.set();
        }
        !must_go
    });
    if matches.len() < MAX_MATCHES {
        return Ok(());
    }
    let Some(idle) = most_idle(matches).and_then(|id| matches.remove(&id)) else {
        return refuse(StatusCode::TOO_MANY_REQUESTS, "too many people are playing; try again in a minute");
    };
    idle.cancel.set();
    Ok(())
}

/// One whose game is over loses nothing, so it goes first.
fn most_idle(matches: &Matches) -> Option<String> {
    let mut idle = Vec::new();
    for (id, old) in matches {
        let state = lock(&old.state);
        if state.last_action.elapsed() > IDLE_WHEN_FULL {
            idle.push((state.view.phase != Phase::Over, state.last_action, id));
        }
    }
    idle.into_iter().min().map(|(_, _, id)| id.clone())
}

/// A match against an entrant's bot ends with that entrant's token.
fn find(site: &Site, caller: &Caller, id: &str) -> Reply<Arc<BrowserMatch>> {
    let found = lock(&site.browser_matches).get(id).cloned();
    let may_play = |found: &Arc<BrowserMatch>| found.owner.is_none() || found.owner.as_ref() == caller.name();
    found.filter(may_play).ok_or(Failure::Refused(
        StatusCode::NOT_FOUND,
        "this game has ended; a game does when it is left alone for long, or when you sign out".into(),
    ))
}

/// The view, with what the caller may read of the bot's fault.
#[derive(Serialize)]
pub struct ShownView {
    #[serde(flatten)]
    view: View,
    fault: Option<ShownFault>,
}

fn shown_view(site: &Site, caller: &Caller, found: &BrowserMatch) -> ShownView {
    let view = lock(&found.state).view.clone();
    let snapshot = site.snapshot();
    let own_fault = |fault| caller.audience(&snapshot).own_fault(snapshot.find(&view.opponent)?, fault);
    let fault = view.fault.as_ref().and_then(own_fault).map(|fault| ShownFault::new(&fault, true));
    ShownView { view, fault }
}

pub async fn look(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<String>) -> Reply<Json<ShownView>> {
    let found = find(&site, &caller, &id)?;
    lock(&found.state).last_action = Instant::now();
    Ok(Json(shown_view(&site, &caller, &found)))
}

/// Answers once the bot has had its turn.
pub async fn act(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path(id): Path<String>,
    line: Bytes,
) -> Reply<Json<ShownView>> {
    let found = find(&site, &caller, &id)?;
    let (done, is_done) = oneshot::channel();
    if let Err(mpsc::TrySendError::Full(_)) = found.actions.try_send(Action { line, done }) {
        return refuse(StatusCode::TOO_MANY_REQUESTS, "wait for the bot's move");
    }
    let _ = is_done.await;
    Ok(Json(shown_view(&site, &caller, &found)))
}

pub async fn leave(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<String>) -> Reply<Json<Value>> {
    find(&site, &caller, &id)?.cancel.set();
    lock(&site.browser_matches).remove(&id);
    Ok(Json(json!({})))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn idle_for(seconds: u64, phase: Phase) -> Arc<BrowserMatch> {
        let mut view = View::default();
        view.phase = phase;
        let last_action = Instant::now().checked_sub(Duration::from_secs(seconds)).unwrap();
        let state = Arc::new(Mutex::new(person::State { view, last_action }));
        Arc::new(BrowserMatch { actions: mpsc::sync_channel(1).0, state, owner: None, cancel: Cancel::default() })
    }

    #[test]
    fn a_newcomer_to_a_full_server_ends_one_idle_game_and_a_finished_one_first() {
        let mut matches: Matches = (2..MAX_MATCHES).map(|id| (id.to_string(), idle_for(62, Phase::Placing))).collect();
        matches.insert("longest".into(), idle_for(70, Phase::Shooting));
        matches.insert("over".into(), idle_for(61, Phase::Over));
        for (id, must_go) in ["over", "longest"].into_iter().enumerate() {
            let new = idle_for(0, Phase::Placing);
            assert!(make_room(&mut matches, &new).is_ok());
            assert!(matches.len() == MAX_MATCHES - 1 && !matches.contains_key(must_go));
            matches.insert(format!("new {id}"), new);
        }
        assert!(matches.values().all(|kept| !kept.cancel.is_set()));
    }
}
