//! The page of a bot, and that of a match. Each holds some games, in the report's viewer.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use referee_engine::describe::{self, ranking};
use referee_engine::error::Result;
use referee_engine::export::History;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::stats::Profile;

use super::frame::{Frame, Page, page, run_json};
use crate::report::audience::Audience;
use crate::report::replays::Replays;
use crate::report::versions::BotVersions;
use crate::report::{cards, sample};
use crate::server::access::Caller;
use crate::server::failure::not_found;
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

/// A page has at most this many games, from this many of the newest matches, in this many bytes.
const MAX_GAMES: usize = 1_000;
const MAX_MATCHES: usize = 200;
const MAX_BYTES: usize = 1_500_000;
const MAX_VERSIONS: usize = 30;
const PRIVATE: &str = "On this ladder a game is shown only to its two entrants, as fleets give habits away. \
                       So the charts and the replays here are only of the games that you may see.";

#[derive(Template)]
#[template(path = "site/games.html")]
struct GamesPage {
    frame: Frame,
    style: &'static str,
    has_card: bool,
    cards_heading: (&'static str, &'static str),
    cards_json: String,
    versions: Vec<BotVersions>,
    /// Whose games these are, if they are one bot's.
    entrant: Option<String>,
    replays: Replays,
}

pub async fn bot(State(site): State<Arc<Site>>, caller: Caller, Path(name): Path<String>) -> Page {
    site.work(move |_, snapshot| {
        let (settings, bot) = (&snapshot.settings, snapshot.find(&name).ok_or(not_found("bot"))?);
        let is_visible = |score: &&MatchScore| score.bots.contains(&bot) && caller.may_see_games(snapshot, score.bots);
        let matches = Vec::from_iter(snapshot.summary.with_games().filter(is_visible));
        let games = some_games(snapshot, &caller, &matches[matches.len().saturating_sub(MAX_MATCHES)..], Some(bot));
        let (mut profiles, mut profile) = (vec![None; settings.bots.len()], Profile::new(&settings.rules));
        let mut in_order = Vec::from_iter(&games);
        in_order.sort_by_key(|game| game.id);
        in_order
            .iter()
            .for_each(|game| game.side_of(bot).into_iter().for_each(|side| profile.add(&settings.rules, game, side)));
        profiles[bot] = Some(profile);

        let versions = snapshot.standings.ladder().map(|ratings| {
            let history = History::of_newest(settings, ratings, settings.plain_name(bot), MAX_VERSIONS);
            BotVersions::new(&history, MAX_VERSIONS, true, caller.owns(snapshot, bot))
        });
        let sees_all = snapshot.summary.scores.iter().all(|score| !score.bots.contains(&bot) || is_visible(&score));
        page(&GamesPage {
            frame: Frame::new(snapshot, &caller, 1, &settings.plain_name(bot).to_string()),
            style: Audience::Site.style_attribute(),
            has_card: snapshot.standings.rows.iter().any(|row| row.bot == bot),
            cards_heading: (
                "Results",
                if sees_all { "The charts count the games that are on this page." } else { PRIVATE },
            ),
            cards_json: cards::json(&snapshot.board(), &snapshot.tables, &profiles)?,
            versions: versions.into_iter().collect(),
            entrant: Some(describe::bot_name(settings, bot)),
            replays: replays(snapshot, &caller, &matches, games)?,
        })
    })
    .await
}

pub async fn one_match(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Page {
    site.work(move |_, snapshot| {
        let score = snapshot
            .summary
            .with_games()
            .find(|score| score.id == id)
            .ok_or(not_found("match, or it has been pruned"))?;
        caller.require_games(snapshot, score.bots)?;
        let [home, away] = score.bots.map(|bot| describe::bot_name(&snapshot.settings, bot));
        let name = ranking::match_name(&snapshot.settings, score.id, score.round);
        page(&GamesPage {
            frame: Frame::new(
                snapshot,
                &caller,
                1,
                &format!("{home} {}–{} {away} ({name})", score.wins[0], score.wins[1]),
            ),
            style: Audience::Site.style_attribute(),
            has_card: false,
            cards_heading: ("", ""),
            cards_json: run_json(snapshot)?,
            versions: Vec::new(),
            entrant: None,
            replays: replays(snapshot, &caller, &[score], some_games(snapshot, &caller, &[score], None))?,
        })
    })
    .await
}

/// A bot's first fault, and then games from each of the matches in turn. The caller must be allowed to see them.
fn some_games(snapshot: &Snapshot, caller: &Caller, matches: &[&MatchScore], bot: Option<usize>) -> Vec<GameRecord> {
    let first_fault = bot.and_then(|bot| snapshot.summary.first_faults[bot].as_ref()).map(|(game, _)| *game);
    let has_own = matches.iter().any(|score| score.bots.iter().any(|&bot| caller.owns(snapshot, bot)));
    let (results, mut games, mut log_bytes) = (snapshot.results(), Vec::new(), 0);
    // A match that has been pruned since the snapshot ends the sample.
    for game in sample::games(&results, first_fault.into_iter().collect(), matches, has_own)
        .take(MAX_GAMES)
        .map_while(Result::ok)
    {
        let Ok(mut game) = caller.view_of_game(snapshot, game) else { continue };
        log_bytes += game.log.iter().map(|entry| entry.text.raw().len()).sum::<usize>();
        game.log.truncate(if log_bytes > 10 * MAX_BYTES { 0 } else { usize::MAX });
        games.push(game);
    }
    games
}

fn replays(snapshot: &Snapshot, caller: &Caller, matches: &[&MatchScore], games: Vec<GameRecord>) -> Result<Replays> {
    let mut replays = Replays::new(matches.iter().map(|score| u64::from(score.games)).sum());
    replays
        .fill(&snapshot.settings, games.into_iter().map(Ok), &caller.own_versions(snapshot), MAX_BYTES)
        .map(|()| replays)
}
