//! Passing games to a spectator on another thread as they are played, so that drawing never holds a move up.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};

use referee_game::Side;

use crate::record::{GameRecord, Heat, LogEntry, MatchScore, Shot};
use crate::system::lock;

pub enum News {
    /// A game that is under way: before its fleets are placed, and again before its first shot.
    Opening(Box<GameRecord>),
    /// A shot, with what was logged for it and its heat map.
    Shot(Shot, Vec<LogEntry>, Option<Heat>),
    Ending(Box<GameRecord>),
    /// It follows the `Ending` of a match's last game.
    MatchEnded(MatchScore),
}

/// The players' end. While anyone watches, they play one match at a time, and wait between games.
pub struct Broadcast {
    news: Sender<News>,
    permits: Mutex<Receiver<()>>,
    is_watched: AtomicBool,
}

/// The spectator's end. Once it is dropped, the rest of the run is played at full speed.
pub struct Feed {
    /// The channel is disconnected when the run has ended.
    pub news: Receiver<News>,
    permits: Sender<()>,
}

impl Feed {
    pub fn allow_next_game(&self) {
        // After the last game, nobody waits for a permit.
        let _ = self.permits.send(());
    }
}

impl Broadcast {
    /// The first game needs no permit.
    pub fn open() -> (Broadcast, Feed) {
        let (news_sender, news) = mpsc::channel();
        let (permit_sender, permits) = mpsc::channel();
        let feed = Feed { news, permits: permit_sender };
        feed.allow_next_game();
        (Broadcast { news: news_sender, permits: Mutex::new(permits), is_watched: true.into() }, feed)
    }

    pub(crate) fn is_watched(&self) -> bool {
        self.is_watched.load(Ordering::Relaxed)
    }

    pub(super) fn game_starts(&self, game: &GameRecord) {
        // This fails at once if the spectator has left.
        let is_allowed = lock(&self.permits).recv().is_ok();
        self.is_watched.store(is_allowed, Ordering::Relaxed);
        self.send(|| News::Opening(game.clone().into()));
    }

    pub(super) fn game_advances(&self, game: &GameRecord, log: &dyn Fn(Side) -> Vec<LogEntry>) {
        self.send(|| match game.shots.last() {
            Some(&shot) => News::Shot(shot, log(shot.by), game.heat.get(&(game.shots.len() - 1)).cloned()),
            None => News::Opening(GameRecord { log: Side::BOTH.map(log).concat(), ..game.clone() }.into()),
        });
    }

    pub(super) fn game_ends(&self, game: &GameRecord) {
        self.send(|| News::Ending(game.clone().into()));
    }

    pub(super) fn match_ends(&self, score: MatchScore) {
        self.send(|| News::MatchEnded(score));
    }

    fn send(&self, news: impl FnOnce() -> News) {
        if self.is_watched() && self.news.send(news()).is_err() {
            self.is_watched.store(false, Ordering::Relaxed);
        }
    }
}
