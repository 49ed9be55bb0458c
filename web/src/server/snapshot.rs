//! The results as of one moment, with all that is costly to work out from them.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use axum::body::Bytes;
use referee_engine::config::LadderFile;
use referee_engine::describe::Leaderboard;
use referee_engine::error::Result;
use referee_engine::ladder::{self, Ladder};
use referee_engine::spec::Settings;
use referee_engine::stats::Standings;
use referee_engine::store::{Reader, Summary};
use referee_engine::text::Untrusted;

use crate::report::cards::Tables;

pub struct Snapshot {
    pub settings: Settings,
    pub summary: Summary,
    pub standings: Arc<Standings>,
    pub tables: Tables,
    /// `None` if the site shows a run.
    pub ladder_file: Option<LadderFile>,
    results: Mutex<Reader>,
    /// What every visitor gets alike. Each is made when it is first asked for.
    pub leaderboard_json: OnceLock<Bytes>,
    pub overview_html: OnceLock<String>,
}

impl Snapshot {
    pub fn read(path: &Path) -> Result<Snapshot> {
        let ladder = ladder::is_ladder(path).then(|| Ladder::open(path)).transpose()?;
        let results = ladder.as_ref().map_or_else(|| Reader::open(path), Ladder::results)?;
        results.require_ranking()?;
        let (settings, summary) = (results.settings().clone(), results.summary()?);
        let board = Leaderboard::new(Path::new(""), &settings, &summary);
        let (tables, standings) = (Tables::new(&board), board.standings);
        Ok(Snapshot {
            settings,
            summary,
            standings,
            tables,
            ladder_file: ladder.map(|ladder| ladder.file),
            results: Mutex::new(results),
            leaderboard_json: Default::default(),
            overview_html: Default::default(),
        })
    }

    pub fn board(&self) -> Leaderboard<'_> {
        Leaderboard {
            results: Path::new(""),
            settings: &self.settings,
            summary: &self.summary,
            standings: self.standings.clone(),
        }
    }

    pub fn results(&self) -> MutexGuard<'_, Reader> {
        self.results.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The index of a bot, or on a ladder of a version.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.settings.find(&Untrusted::name(name))
    }

    /// The indexes of all the versions of a bot. In a run it has one.
    pub fn versions_of(&self, bot: &Untrusted) -> Vec<usize> {
        (0..self.settings.bots.len()).filter(|&index| self.settings.plain_name(index) == bot).collect()
    }
}
