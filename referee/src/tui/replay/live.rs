//! The replay screen, following a match as it is played.
//!
//! The bots play each game at their own pace and the screen follows at its own. They wait for it only
//! between games, when nobody is on the clock.

use std::collections::VecDeque;
use std::time::Duration;

use super::showing::{Showing, wins_after};
use super::viewer::{Mode, Viewer, Wish};
use crate::config::Settings;
use crate::error::Result;
use crate::record::{GameRecord, LogEntry, Shot};
use crate::views::screens::Terminal;

/// How often to look for news.
const POLL: Duration = Duration::from_millis(100);
/// How far back `p` reaches. `referee replay` has the rest.
const KEPT_GAMES: usize = 100;

pub enum News {
    /// A game that is under way: before its fleets are placed, and again before its first shot.
    Opening(Box<GameRecord>),
    /// With what was logged for it.
    Shot(Shot, Vec<LogEntry>),
    Ending(Box<GameRecord>),
}

pub trait Feed {
    /// Does not wait.
    fn news(&mut self) -> Result<Option<News>>;

    /// Lets the bots begin one more game.
    fn allow_next_game(&mut self);
}

/// Returns when the user has seen enough.
pub fn watch(terminal: &mut Terminal, settings: &Settings, feed: &mut dyn Feed) -> Result<()> {
    let mut live = Live { settings, games: VecDeque::new(), shown: 0, awaits_next: false };
    let mut viewer = Viewer::new(Mode::Live);
    loop {
        while let Some(news) = feed.news()? {
            live.take(news, &mut viewer);
        }
        let Some(showing) = live.games.get(live.shown) else {
            // The first news comes before any bot is started.
            terminal.linger(POLL / 10)?;
            continue;
        };
        let room = terminal.room()?;
        terminal.draw(viewer.draw(showing, room))?;
        let wish = match terminal.key(Some(viewer.patience(showing).unwrap_or(POLL).min(POLL)))? {
            Some(key) => viewer.press(key, showing, room),
            None => viewer.advance_if_due(showing),
        };
        match wish {
            Some(Wish::Quit) => return Ok(()),
            Some(Wish::NextGame) => live.next(&mut viewer, feed),
            Some(Wish::PreviousGame) => live.previous(&mut viewer),
            Some(Wish::List) | None => {}
        }
    }
}

struct Live<'a> {
    settings: &'a Settings,
    games: VecDeque<Showing>,
    shown: usize,
    /// Whether the next game has been allowed, and has not yet begun.
    awaits_next: bool,
}

impl Live<'_> {
    fn take(&mut self, news: News, viewer: &mut Viewer) {
        let (game, is_over) = match (news, self.games.back_mut()) {
            (News::Shot(shot, log), latest) => {
                if let Some(latest) = latest {
                    latest.game.shots.push(shot);
                    latest.game.log.extend(log);
                }
                return;
            }
            (News::Opening(game), _) => (*game, false),
            (News::Ending(game), _) => (*game, true),
        };
        if let Some(latest) = self.games.back_mut().filter(|latest| latest.game.id == game.id) {
            (latest.game, latest.is_over) = (game, is_over);
            return;
        }
        let was_on_latest = self.shown + 1 == self.games.len();
        self.games.push_back(self.showing(game, is_over));
        if std::mem::take(&mut self.awaits_next) && was_on_latest {
            self.shown += 1;
            viewer.rewind();
        }
        if self.games.len() > KEPT_GAMES && self.shown > 0 {
            self.games.pop_front();
            self.shown -= 1;
        }
    }

    fn showing(&self, game: GameRecord, is_over: bool) -> Showing {
        let previous = self.games.back().filter(|previous| previous.game.match_id == game.match_id);
        let wins = previous.and_then(|previous| Some(wins_after(previous.wins_before?, &previous.game)));
        Showing { is_over, wins_before: Some(wins.unwrap_or_default()), ..Showing::new(self.settings, game) }
    }

    fn next(&mut self, viewer: &mut Viewer, feed: &mut dyn Feed) {
        if self.shown + 1 < self.games.len() {
            self.shown += 1;
            viewer.rewind();
        } else if !self.games[self.shown].has_sequel {
            viewer.remark = Some("this is the last game");
        } else if !std::mem::replace(&mut self.awaits_next, true) {
            feed.allow_next_game();
        }
    }

    fn previous(&mut self, viewer: &mut Viewer) {
        match self.shown.checked_sub(1) {
            Some(earlier) => {
                self.shown = earlier;
                viewer.rewind();
            }
            None => viewer.remark = Some("there is no earlier game here"),
        }
    }
}
