//! The pages that have the viewer: that of a bot, of a match, and of all games. The viewer fetches the games itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use askama::Template;
use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::response::{Html, Redirect};
use referee_engine::audience::Audience;
use referee_engine::describe::{self, ranking};
use referee_engine::error::Result;
use referee_engine::spec::{BotId, MatchId};
use referee_engine::stats::Profile;
use referee_engine::text;

use super::frame::{Frame, Page, page, run_json};
use super::versions::{SomeVersions, VersionsWanted};
use crate::report::layout::Layout;
use crate::report::versions::BotVersions;
use crate::report::{cards, render};
use crate::server::access::Caller;
use crate::server::failure::{Reply, not_found};
use crate::server::game_search::{Direction, Filter, Search};
use crate::server::site::Site;
use crate::server::snapshot::{BotPageKey, Snapshot};

/// The charts count this many of a bot's newest games.
const CHART_GAMES: usize = 500;
const PRIVATE: &str =
    "On this ladder a game is shown only to its two entrants, so that nobody can study a rival's fleets.";

#[derive(Template)]
#[template(path = "site/games.html")]
struct GamesPage {
    frame: Frame,
    style: &'static str,
    has_card: bool,
    cards_title: &'static str,
    cards_note: String,
    cards_json: String,
    versions: Vec<BotVersions>,
    /// The list begins with the games of this bot, or of this match.
    bot: Option<BotId>,
    match_id: Option<MatchId>,
}

impl GamesPage {
    fn without_card(frame: Frame, cards_json: String) -> GamesPage {
        GamesPage {
            frame,
            style: Layout::Site.style_attribute(),
            has_card: false,
            cards_title: "Results",
            cards_note: String::new(),
            cards_json,
            versions: Vec::new(),
            bot: None,
            match_id: None,
        }
    }
}

pub async fn bot(
    State(site): State<Arc<Site>>,
    caller: Caller,
    Path(name): Path<String>,
    Query(wanted): Query<VersionsWanted>,
) -> Reply<Html<Bytes>> {
    let key = BotPageKey { name, viewer: caller.viewer.clone(), before: wanted.before };
    if let Some(html) = site.snapshot().bot_pages.get(&key) {
        return Ok(Html(html));
    }
    site.work(move |_, snapshot| {
        let bot = snapshot.find(&key.name).ok_or(not_found("bot"))?;
        let html = Bytes::from(render(&bot_page(snapshot, &caller, bot, wanted)?)?);
        snapshot.bot_pages.insert(key, html.clone());
        Ok(Html(html))
    })
    .await
}

fn bot_page(snapshot: &Snapshot, caller: &Caller, bot: BotId, wanted: VersionsWanted) -> Result<GamesPage> {
    let contest = &snapshot.contest;
    let audience = caller.audience(snapshot);
    let name = contest.plain_name(bot);
    let has_card = snapshot.standings.rows.iter().any(|row| row.bot == bot);
    let mut profiles = BTreeMap::new();
    let mut cards_note = String::new();
    if has_card {
        let (profile, note) = profile(snapshot, &audience, bot)?;
        profiles.insert(bot, profile);
        cards_note = note;
    }
    let mut named = snapshot.ranked_bots();
    let mut versions = Vec::new();
    if let Some(some) = SomeVersions::new(snapshot, name, wanted, Some(bot)) {
        named.extend(some.history.versions.iter().map(|version| version.id.as_bot()));
        versions.push(BotVersions::on_site(&some.history, some.total, some.older, &audience));
    }
    let title = if has_card { name.to_string() } else { describe::bot_name(contest, bot) };
    let json = cards::json(&snapshot.board(), &snapshot.shared, &profiles, named)?;
    let page = GamesPage::without_card(Frame::new(snapshot, caller, 1, &title), json);
    Ok(GamesPage { has_card, cards_note, versions, bot: Some(bot), ..page })
}

/// Also returns a note that says which games it counts.
fn profile(snapshot: &Snapshot, audience: &Audience<'_>, bot: BotId) -> Result<(Profile, String)> {
    let filter = Filter { bots: vec![bot], ..Filter::default() };
    let search = Search::new(snapshot, audience, &filter)?;
    let ids = search.ids_from(u64::MAX, Direction::Older, CHART_GAMES)?;
    let rules = snapshot.contest.rules();
    let mut profile = Profile::new(rules);
    for game in snapshot.results().listed_games(ids.into_iter().rev(), false) {
        let game = game?;
        if let Some(side) = game.side_of(bot) {
            profile.add(rules, &game, side);
        }
    }
    let games = text::count(profile.games, "game");
    let note = match (search.private, profile.games) {
        (0, 0) => String::new(),
        (0, _) => format!("The charts count its newest {games}."),
        (_, 0) => format!("{PRIVATE} That is why there are no charts here."),
        _ => format!("{PRIVATE} The charts count the newest {games} that you may see."),
    };
    Ok((profile, note))
}

pub async fn one_match(State(site): State<Arc<Site>>, caller: Caller, Path(id): Path<u64>) -> Page {
    site.work(move |_, snapshot| {
        let score = snapshot.score_of(MatchId(id)).filter(|score| snapshot.summary.has_games(score));
        let score = score.ok_or(not_found("match, or it is an old one whose games are no longer stored"))?;
        caller.require_games(snapshot, score.bots)?;
        let [home, away] = score.bots.map(|bot| describe::bot_name(&snapshot.contest, bot));
        let name = ranking::match_name(&snapshot.contest, score.id, score.round);
        let title = format!("{home} {}–{} {away} ({name})", score.wins[0], score.wins[1]);
        let frame = Frame::new(snapshot, &caller, 1, &title);
        page(&GamesPage { match_id: Some(score.id), ..GamesPage::without_card(frame, run_json(snapshot)?) })
    })
    .await
}

pub async fn all_games(State(site): State<Arc<Site>>, caller: Caller) -> Page {
    site.work(move |_, snapshot| {
        page(&GamesPage::without_card(Frame::new(snapshot, &caller, 0, "Games"), run_json(snapshot)?))
    })
    .await
}

pub async fn one_game(Path(id): Path<u64>) -> Redirect {
    Redirect::to(&format!("../games#game-{id}"))
}
