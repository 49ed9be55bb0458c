//! The results as of one moment, with all that is costly to work out from them.

mod cached;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use referee_engine::config::LadderFile;
use referee_engine::describe::Leaderboard;
use referee_engine::error::{Error, Result};
use referee_engine::ladder::Serving;
use referee_engine::results::{Contest, Results, Summary, View};
use referee_engine::spec::{BotId, MatchId, Version};
use referee_engine::stats::Standings;
use referee_engine::text::Untrusted;

use self::cached::Cached;
use crate::report::shared::Shared;

pub struct Snapshot {
    pub contest: Contest,
    pub summary: Summary,
    pub standings: Arc<Standings>,
    pub shared: Shared,
    /// `None` if the site shows a run.
    pub ladder_file: Option<LadderFile>,
    view: View,
    results: Mutex<Results>,
    /// These two are the same for every visitor.
    pub leaderboard_json: Cached<Bytes>,
    pub overview_html: Cached<String>,
}

impl Snapshot {
    pub fn read(path: &Path, serving: Option<&Serving>) -> Result<Snapshot> {
        let (results, ladder_file) = if let Some(serving) = serving {
            let ladder = serving.ladder()?;
            (ladder.results()?, Some(ladder.file().clone()))
        } else {
            (Results::open(path)?, None)
        };
        results.require_ranking()?;
        let contest = results.contest().clone();
        let summary = results.summary()?;
        let view = View::usual(&contest);
        let board = Leaderboard::new(Path::new(""), &contest, &summary, &view);
        let shared = Shared::new(&board);
        let standings = board.standings;
        Ok(Snapshot {
            contest,
            summary,
            standings,
            shared,
            ladder_file,
            view,
            results: Mutex::new(results),
            leaderboard_json: Cached::default(),
            overview_html: Cached::default(),
        })
    }

    /// It has no path, because no visitor may see one.
    pub fn board(&self) -> Leaderboard<'_> {
        Leaderboard {
            results: Path::new(""),
            contest: &self.contest,
            summary: &self.summary,
            view: &self.view,
            standings: self.standings.clone(),
        }
    }

    pub fn results(&self) -> MutexGuard<'_, Results> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A bot, or on a ladder a version.
    pub fn find(&self, name: &str) -> Option<BotId> {
        self.contest.find(&Untrusted::name(name))
    }

    pub fn find_version(&self, bot: &str, number: u32) -> Option<&Version> {
        self.contest.version(self.find(&format!("{bot}@{number}"))?)
    }

    /// The ids of a match's games, or `None` if a ladder has pruned or voided them since this snapshot was made.
    pub fn match_games(&self, id: MatchId) -> Result<Option<RangeInclusive<u64>>> {
        let results = self.results();
        let error = match results.match_games(id) {
            Ok(ids) => return Ok(Some(ids)),
            Err(error) => error,
        };
        let is_gone = self.ladder_file.is_some() && matches!(error, Error::Input(_));
        if is_gone { Ok(None) } else { Err(error) }
    }
}
