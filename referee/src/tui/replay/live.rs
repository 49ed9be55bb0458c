//! The replay screen, following a run as it is played.
//!
//! The bots play each game at their own pace and the screen follows at its own. They wait for it only
//! between games, when nobody is on the clock.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::mpsc::TryRecvError;
use std::time::Duration;

use referee_engine::describe::Leaderboard;
use referee_engine::error::Result;
use referee_engine::play::{Feed, News};
use referee_engine::record::{GameRecord, Heat, LogEntry, MatchScore, Shot};
use referee_engine::results::{Contest, Summary, View};
use referee_engine::schedule;

use super::shown_game::ShownGame;
use super::standings;
use super::viewer::{Action, Mode, Viewer};
use crate::tui::terminal::Terminal;

/// How often to look for news.
const POLL: Duration = Duration::from_millis(100);
/// How often to look while the user is waiting for the next game.
const QUICK_POLL: Duration = Duration::from_millis(5);
/// How far back `p` reaches. `referee replay` has the rest.
const KEPT_GAMES: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watch {
    Match,
    /// With the standings between matches.
    Event,
}

/// Returns when the user has seen enough, or the run has stopped early. The run's own thread reports why it did.
pub fn watch(terminal: &mut Terminal, contest: &Contest, view: &View, kind: Watch, feed: &Feed) -> Result<()> {
    let mut live = Live {
        contest,
        view,
        kind,
        feed,
        viewer: Viewer::new(Mode::Live),
        games: VecDeque::new(),
        shown: 0,
        summary: Summary::empty(contest.bots().len()),
        matches_left: contest.run().map_or(0, schedule::total_matches),
        ended_match: None,
        wanted: Wanted::Nothing,
        is_next_game_allowed: false,
    };
    if live.matches_left == 0 {
        return Ok(());
    }
    loop {
        if live.take_news().is_break() || live.move_on(terminal)?.is_break() || live.update_screen(terminal)?.is_break()
        {
            return Ok(());
        }
    }
}

/// How far past the latest game the user wants to go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wanted {
    Nothing,
    NextGame,
    EndOfMatch,
}

/// A method that returns `Break` ends the watching.
struct Live<'a> {
    contest: &'a Contest,
    view: &'a View,
    kind: Watch,
    feed: &'a Feed,
    viewer: Viewer,
    /// The latest games, oldest first.
    games: VecDeque<ShownGame>,
    /// Which of them is on the screen.
    shown: usize,
    /// The scores and totals of the games that have ended.
    summary: Summary,
    matches_left: u64,
    /// The match that the latest game ended, until the user moves on from it.
    ended_match: Option<MatchScore>,
    wanted: Wanted,
    /// Whether the next game has been allowed, and is not on the screen yet.
    is_next_game_allowed: bool,
}

impl Live<'_> {
    /// Takes the news that has come, without waiting for more.
    fn take_news(&mut self) -> ControlFlow<()> {
        loop {
            // A match's end is told a moment after its last game's, so the next game may be allowed by then.
            // That game's news waits in the channel, or the user would never see how the match ended.
            if self.ended_match.is_some() && self.is_next_game_allowed {
                return ControlFlow::Continue(());
            }
            match self.feed.news.try_recv() {
                Ok(News::Opening(record)) => self.open_game(*record),
                Ok(News::Shot(shot, log, heat)) => self.add_shot(shot, log, heat),
                Ok(News::Ending(record)) => self.end_game(*record),
                Ok(News::MatchEnded(score)) => self.end_match(score),
                Err(TryRecvError::Disconnected) if self.matches_left > 0 => return ControlFlow::Break(()),
                Err(_) => return ControlFlow::Continue(()),
            }
        }
    }

    fn open_game(&mut self, record: GameRecord) {
        let wins_before = match self.games.back_mut() {
            // A game opens twice: before its fleets are placed, and after.
            Some(latest) if latest.record.id == record.id => {
                latest.record = record;
                return;
            }
            Some(latest) if latest.record.match_id == record.match_id => latest.wins_at(latest.last_step()),
            _ => Some([0, 0]),
        };
        let game = ShownGame::new(self.contest, record);
        self.games.push_back(ShownGame { is_over: false, wins_before, has_next_game: true, ..game });
        if self.games.len() > KEPT_GAMES {
            self.games.pop_front();
        }
        self.show(self.games.len() - 1);
        self.is_next_game_allowed = false;
        if self.wanted == Wanted::NextGame {
            self.wanted = Wanted::Nothing;
        }
    }

    fn add_shot(&mut self, shot: Shot, log: Vec<LogEntry>, heat: Option<Heat>) {
        let Some(ShownGame { record, .. }) = self.games.back_mut() else { return };
        if let Some(heat) = heat {
            record.heat.insert(record.shots.len(), heat);
        }
        record.shots.push(shot);
        record.log.extend(log);
    }

    fn end_game(&mut self, record: GameRecord) {
        self.summary.add_game(&record);
        if let Some(latest) = self.games.back_mut() {
            latest.record = record;
            latest.is_over = true;
        }
    }

    fn end_match(&mut self, score: MatchScore) {
        if let Some(counted) = self.summary.scores.iter_mut().rfind(|counted| counted.id == score.id) {
            counted.is_finished = true;
        }
        self.ended_match = Some(score);
        self.matches_left = self.matches_left.saturating_sub(1);
        self.summary.is_complete = self.matches_left == 0;
        if let Some(latest) = self.games.back_mut() {
            // After an event's last game come the final standings.
            latest.has_next_game = self.matches_left > 0 || self.kind == Watch::Event;
        }
    }

    /// Once the latest game is over, goes where the user wants to go.
    fn move_on(&mut self, terminal: &mut Terminal) -> Result<ControlFlow<()>> {
        let is_latest_over = self.games.back().is_some_and(|game| game.is_over);
        if self.wanted == Wanted::Nothing || !is_latest_over {
            return Ok(ControlFlow::Continue(()));
        }
        match (self.ended_match, self.kind) {
            (None, _) => self.allow_next_game(),
            (Some(score), Watch::Event) => {
                if self.show_standings(terminal, score)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
                self.wanted = Wanted::NextGame;
                self.allow_next_game();
            }
            (Some(_), Watch::Match) if self.wanted == Wanted::EndOfMatch => {
                self.wanted = Wanted::Nothing;
                self.shown = self.games.len() - 1;
                self.viewer.go_to_end(&self.games[self.shown]);
            }
            (Some(_), Watch::Match) if self.matches_left == 0 => {
                self.wanted = Wanted::Nothing;
                self.viewer.notice = Some("this is the last game");
            }
            (Some(_), Watch::Match) => self.allow_next_game(),
        }
        Ok(ControlFlow::Continue(()))
    }

    fn allow_next_game(&mut self) {
        self.ended_match = None;
        if !self.is_next_game_allowed {
            self.is_next_game_allowed = true;
            self.feed.allow_next_game();
        }
    }

    fn show_standings(&self, terminal: &mut Terminal, latest: MatchScore) -> Result<ControlFlow<()>> {
        let [home, away] = latest.bots.map(|bot| &self.contest.bots()[bot].name);
        let [home_wins, away_wins] = latest.wins;
        let result = format!("Match {}: {home} {home_wins}, {away} {away_wins}", latest.id);
        let board = Leaderboard::new(Path::new(""), self.contest, &self.summary, self.view);
        standings::show(terminal, &board, &result)
    }

    /// Draws the game, and handles a key if one comes soon.
    fn update_screen(&mut self, terminal: &mut Terminal) -> Result<ControlFlow<()>> {
        let Some(game) = self.games.get(self.shown) else {
            // The first news comes before any bot is started, so this wait is short.
            terminal.wait_or_key(QUICK_POLL)?;
            return Ok(ControlFlow::Continue(()));
        };
        let wait = if self.wanted == Wanted::Nothing { POLL } else { QUICK_POLL };
        match self.viewer.update(terminal, game, wait)? {
            Some(Action::Quit) => return Ok(ControlFlow::Break(())),
            Some(Action::NextGame) if self.shown + 1 < self.games.len() => self.show(self.shown + 1),
            Some(Action::NextGame) => self.wanted = self.wanted.max(Wanted::NextGame),
            Some(Action::EndOfMatch) => self.wanted = Wanted::EndOfMatch,
            Some(Action::PreviousGame) if self.shown == 0 => self.viewer.notice = Some("there is no earlier game here"),
            Some(Action::PreviousGame) => self.show(self.shown - 1),
            Some(Action::List) | None => {}
        }
        Ok(ControlFlow::Continue(()))
    }

    fn show(&mut self, game: usize) {
        self.shown = game;
        self.viewer.rewind();
    }
}
