//! The page of a bot, and that of a match. Each holds some games, in the report's viewer.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::extract::{Path, State};
use referee_engine::audience::{Audience, VisibleGame};
use referee_engine::describe::{self, ranking};
use referee_engine::error::Result;
use referee_engine::export::History;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::spec::{BotId, MatchId};
use referee_engine::stats::Profile;
use referee_game::Rules;

use super::frame::{Frame, Page, page, run_json};
use crate::report::cards;
use crate::report::layout::Layout;
use crate::report::replays::Replays;
use crate::report::sample::{self, StoredMatch};
use crate::report::versions::BotVersions;
use crate::server::access::Caller;
use crate::server::failure::not_found;
use crate::server::site::Site;
use crate::server::snapshot::Snapshot;

/// A page has at most this many games, from this many of the newest matches, in this many bytes.
const MAX_GAMES: usize = 1_000;
const MAX_MATCHES: usize = 200;
const MAX_BYTES: usize = 1_500_000;
/// The most log that is held in memory while a page is made.
const MAX_LOG_BYTES: usize = 10 * MAX_BYTES;
const MAX_VERSIONS: usize = 30;
const PRIVATE: &str = "On this ladder a game is shown only to its two entrants, as fleets give habits away. \
                       So the charts and the replays here are only of the games that you may see.";

#[derive(Template)]
#[template(path = "site/games.html")]
struct GamesPage {
    frame: Frame,
    style: &'static str,
    has_card: bool,
    cards_title: &'static str,
    cards_note: &'static str,
    cards_json: String,
    versions: Vec<BotVersions>,
    /// Whose games these are, if they are one bot's.
    entrant: Option<String>,
    replays: Replays,
}

pub async fn bot(State(site): State<Arc<Site>>, caller: Caller, Path(name): Path<String>) -> Page {
    site.work(move |_, snapshot| {
        let contest = &snapshot.contest;
        let summary = &snapshot.summary;
        let audience = caller.audience(snapshot);
        let bot = snapshot.find(&name).ok_or(not_found("bot"))?;

        let is_played = |score: &&MatchScore| score.bots.contains(&bot);
        let is_visible = |score: &MatchScore| audience.may_see_games(score.bots);
        let sees_all = summary.scores.iter().filter(is_played).all(is_visible);
        let matches: Vec<&MatchScore> =
            summary.with_games().filter(is_played).filter(|score| is_visible(score)).collect();
        let newest = &matches[matches.len().saturating_sub(MAX_MATCHES)..];
        let first_fault = summary.first_faults[bot].as_ref().map(|(game, _)| *game);
        let games = some_games(snapshot, &audience, newest, first_fault)?;
        let profiles = BTreeMap::from([(bot, profile(contest.rules(), &games, bot))]);

        let mut versions = Vec::new();
        if let Some(ratings) = snapshot.standings.ladder() {
            let history = History::of_newest(contest, ratings, contest.plain_name(bot), MAX_VERSIONS);
            versions.push(BotVersions::new(&history, MAX_VERSIONS, &audience));
        }
        page(&GamesPage {
            frame: Frame::new(snapshot, &caller, 1, &contest.plain_name(bot).to_string()),
            style: Layout::Site.style_attribute(),
            has_card: snapshot.standings.rows.iter().any(|row| row.bot == bot),
            cards_title: "Results",
            cards_note: if sees_all { "The charts count the games that are on this page." } else { PRIVATE },
            cards_json: cards::json(&snapshot.board(), &snapshot.shared, &profiles)?,
            versions,
            entrant: Some(describe::bot_name(contest, bot)),
            replays: replays(snapshot, &matches, games)?,
        })
    })
    .await
}

pub async fn one_match(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Page {
    site.work(move |_, snapshot| {
        let score = snapshot.summary.with_games().find(|score| score.id == MatchId(id));
        let score = score.ok_or(not_found("match, or it has been pruned"))?;
        caller.require_games(snapshot, score.bots)?;
        let games = some_games(snapshot, &caller.audience(snapshot), &[score], None)?;

        let [home, away] = score.bots.map(|bot| describe::bot_name(&snapshot.contest, bot));
        let name = ranking::match_name(&snapshot.contest, score.id, score.round);
        let title = format!("{home} {}–{} {away} ({name})", score.wins[0], score.wins[1]);
        page(&GamesPage {
            frame: Frame::new(snapshot, &caller, 1, &title),
            style: Layout::Site.style_attribute(),
            has_card: false,
            cards_title: "",
            cards_note: "",
            cards_json: run_json(snapshot)?,
            versions: Vec::new(),
            entrant: None,
            replays: replays(snapshot, &[score], games)?,
        })
    })
    .await
}

/// The game of a first fault, and then games from each of the matches in turn.
fn some_games<'a>(
    snapshot: &Snapshot,
    audience: &Audience<'a>,
    matches: &[&MatchScore],
    first_fault: Option<u64>,
) -> Result<Vec<VisibleGame<'a>>> {
    let mut stored = Vec::new();
    for score in matches {
        if let Some(ids) = snapshot.match_games(score.id)? {
            stored.push(StoredMatch::new(score, *ids.start()));
        }
    }
    let with_logs = matches.iter().flat_map(|score| score.bots).any(|bot| audience.owns(bot));
    let results = snapshot.results();
    let mut games = Vec::new();
    let mut log_bytes = 0;
    for game in sample::games(&results, first_fault.into_iter().collect(), &stored, with_logs).take(MAX_GAMES) {
        let Some(mut game) = audience.game(game?) else { continue };
        log_bytes += game.log_bytes();
        if log_bytes > MAX_LOG_BYTES {
            game.forget_log();
        }
        games.push(game);
    }
    Ok(games)
}

fn profile(rules: &Rules, games: &[VisibleGame<'_>], bot: BotId) -> Profile {
    // A profile finds the first faults only if it gets the games in order.
    let mut in_order: Vec<&GameRecord> = games.iter().map(VisibleGame::record).collect();
    in_order.sort_by_key(|game| game.id);
    let mut profile = Profile::new(rules);
    for game in in_order {
        if let Some(side) = game.side_of(bot) {
            profile.add(rules, game, side);
        }
    }
    profile
}

fn replays(snapshot: &Snapshot, matches: &[&MatchScore], games: Vec<VisibleGame<'_>>) -> Result<Replays> {
    let played = matches.iter().map(|score| u64::from(score.games)).sum();
    let mut replays = Replays::new(played);
    replays.fill(&snapshot.contest, games.into_iter().map(Ok), MAX_BYTES)?;
    Ok(replays)
}
