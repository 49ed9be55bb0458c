//! The replay screen, following a run as it is played.
//!
//! The bots play each game at their own pace and the screen follows at its own. They wait for it only
//! between games, when nobody is on the clock.

use std::collections::VecDeque;
use std::sync::mpsc::TryRecvError;
use std::time::Duration;

use referee_engine::error::{Error, Result};
use referee_engine::play::{Feed, News};
use referee_engine::record::GameRecord;
use referee_engine::schedule;
use referee_engine::spec::Settings;
use referee_engine::store::Summary;

use super::shown_game::ShownGame;
use super::standings;
use super::viewer::{Action, Mode, Viewer};
use crate::tui::terminal::Terminal;

/// How often to look for news.
const POLL: Duration = Duration::from_millis(100);
/// How far back `p` reaches. `referee replay` has the rest.
const KEPT_GAMES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Match,
    /// With the standings between matches.
    Event,
}

/// Returns when the user has seen enough.
pub fn watch(terminal: &mut Terminal, settings: &Settings, kind: Watch, feed: &Feed) -> Result<()> {
    let mut live = Live {
        settings,
        kind,
        games: VecDeque::new(),
        shown: 0,
        summary: Summary::empty(settings.bots.len()),
        matches_left: schedule::total_matches(settings),
        finished_match: None,
        wanted: Wanted::Nothing,
        is_allowed: false,
    };
    let mut viewer = Viewer::new(Mode::Live);
    while live.matches_left > 0 || !live.games.is_empty() {
        live.take_news(feed, &mut viewer)?;
        if !live.go_on(terminal, feed, &mut viewer)? {
            break;
        }
        let Some(game) = live.games.get(live.shown) else {
            // The first news comes before any bot is started.
            terminal.wait_or_key(POLL / 10)?;
            continue;
        };
        let wait = if live.wanted == Wanted::Nothing { POLL } else { POLL / 20 };
        match viewer.update(terminal, game, wait)? {
            Some(Action::Quit) => break,
            Some(Action::NextGame) if live.shown + 1 < live.games.len() => live.show(live.shown + 1, &mut viewer),
            Some(Action::NextGame) => live.wanted = live.wanted.max(Wanted::NextGame),
            Some(Action::EndOfMatch) => live.wanted = Wanted::EndOfMatch,
            Some(Action::PreviousGame) if live.shown == 0 => viewer.notice = Some("there is no earlier game here"),
            Some(Action::PreviousGame) => live.show(live.shown - 1, &mut viewer),
            Some(Action::List) | None => {}
        }
    }
    Ok(())
}

/// How far past the latest game the viewer wants to go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wanted {
    Nothing,
    NextGame,
    EndOfMatch,
}

struct Live<'a> {
    settings: &'a Settings,
    kind: Watch,
    games: VecDeque<ShownGame>,
    shown: usize,
    /// Of the games that have ended.
    summary: Summary,
    matches_left: u64,
    /// If the latest game ended its match, the result in words.
    finished_match: Option<String>,
    wanted: Wanted,
    /// Whether the next game has been allowed, and has not yet begun.
    is_allowed: bool,
}

impl Live<'_> {
    /// Does not wait. A run that stops early is an interrupt here, as its own thread reports the cause.
    fn take_news(&mut self, feed: &Feed, viewer: &mut Viewer) -> Result<()> {
        loop {
            match feed.news.try_recv() {
                Ok(News::Opening(record)) => self.open(*record, viewer),
                Ok(News::Shot(shot, log, heat)) => {
                    if let Some(ShownGame { record, .. }) = self.games.back_mut() {
                        record.heat.extend(heat.map(|heat| (record.shots.len(), heat)));
                        record.shots.push(shot);
                        record.log.extend(log);
                    }
                }
                Ok(News::Ending(record)) => self.end(*record),
                Err(TryRecvError::Disconnected) if self.matches_left > 0 => return Err(Error::Interrupted),
                Err(_) => return Ok(()),
            }
        }
    }

    fn open(&mut self, record: GameRecord, viewer: &mut Viewer) {
        if let Some(latest) = self.games.back_mut().filter(|latest| latest.record.id == record.id) {
            latest.record = record;
            return;
        }
        let previous = self.games.back().filter(|previous| previous.record.match_id == record.match_id);
        let wins = previous.and_then(|previous| Some(previous.record.add_to_score(previous.wins_before?)));
        let wins_before = Some(wins.unwrap_or_default());
        self.games.push_back(ShownGame { is_over: false, wins_before, ..ShownGame::new(self.settings, record) });
        if self.games.len() > KEPT_GAMES {
            self.games.pop_front();
        }
        self.show(self.games.len() - 1, viewer);
        (self.is_allowed, self.finished_match) = (false, None);
        if self.wanted == Wanted::NextGame {
            self.wanted = Wanted::Nothing;
        }
    }

    fn end(&mut self, record: GameRecord) {
        let (Some(latest), score) = (self.games.back_mut(), self.summary.add_game(&record)) else { return };
        let further = record.game.checked_sub(self.settings.games);
        if further.is_some_and(|further| !schedule::needs_further_game(self.settings, further, score.wins)) {
            let ([home, away], [won, lost]) = (score.bots.map(|bot| &self.settings.bots[bot].name), score.wins);
            score.is_finished = true;
            self.finished_match = Some(format!("Match {}: {home} {won}, {away} {lost}", score.id));
            self.matches_left = self.matches_left.saturating_sub(1);
            self.summary.is_complete = self.matches_left == 0;
        }
        // After an event's last game come the final standings.
        latest.has_next_game = self.matches_left > 0 || self.kind == Watch::Event;
        (latest.record, latest.is_over) = (record, true);
    }

    /// Once the latest game is over, does what the viewer is waiting for. Returns whether to go on watching.
    fn go_on(&mut self, terminal: &mut Terminal, feed: &Feed, viewer: &mut Viewer) -> Result<bool> {
        if self.wanted == Wanted::Nothing || self.is_allowed || !self.games.back().is_some_and(|game| game.is_over) {
            return Ok(true);
        }
        match (&self.finished_match, self.kind) {
            (None, _) => {}
            (Some(result), Watch::Event) => {
                if !standings::show(terminal, self.settings, &self.summary, result)? {
                    return Ok(false);
                }
                self.wanted = Wanted::NextGame;
            }
            (Some(_), Watch::Match) if self.wanted == Wanted::NextGame && self.matches_left > 0 => {}
            (Some(_), Watch::Match) => {
                match std::mem::replace(&mut self.wanted, Wanted::Nothing) {
                    Wanted::EndOfMatch => {
                        self.shown = self.games.len() - 1;
                        viewer.go_to_end(&self.games[self.shown]);
                    }
                    _ => viewer.notice = Some("this is the last game"),
                }
                return Ok(true);
            }
        }
        self.is_allowed = true;
        feed.allow_next_game();
        Ok(true)
    }

    fn show(&mut self, game: usize, viewer: &mut Viewer) {
        self.shown = game;
        viewer.rewind();
    }
}
