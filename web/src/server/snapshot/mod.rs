//! The results as of one moment, with all that is costly to work out from them.

mod bot_pages;
mod cached;

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::body::Bytes;
use referee_engine::Timestamp;
use referee_engine::config::LadderFile;
use referee_engine::describe::Leaderboard;
use referee_engine::error::{Error, Result};
use referee_engine::export::Evidence;
use referee_engine::ladder::Serving;
use referee_engine::record::MatchScore;
use referee_engine::results::{Contest, GameWinner, Results, Summary, View};
use referee_engine::spec::{BotId, BotState, MatchId, Version};
use referee_engine::stats::Standings;
use referee_engine::text::Untrusted;

pub use self::bot_pages::BotPageKey;
use self::bot_pages::BotPages;
use self::cached::Cached;
use crate::report::shared::Shared;

pub struct Snapshot {
    /// It tells an open page when its address has come to serve other results, such as a ladder's final.
    pub contest_id: String,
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
    pub bot_pages: BotPages,
    /// For each bot of a ladder, what follows from its log.
    pub states: BTreeMap<Untrusted, BotState>,
    pub evidence: Cached<Evidence>,
    /// The next deadline of anyone, after which the pages must change although nothing else has.
    pub next_deadline: Option<Timestamp>,
    faulty_games: Cached<Vec<GameWinner>>,
}

impl Snapshot {
    pub fn read(path: &Path, serving: Option<&Serving>) -> Result<Snapshot> {
        let began = Timestamp::now();
        let (results, ladder_file, states) = if let Some(serving) = serving {
            let ladder = serving.ladder()?;
            (ladder.results()?, Some(ladder.file().clone()), ladder.states()?)
        } else {
            (Results::open(path)?, None, BTreeMap::new())
        };
        results.require_ranking()?;
        let contest = results.contest().clone();
        let summary = results.summary()?;
        let view = View::usual(&contest);
        let board = Leaderboard::new(Path::new(""), &contest, &summary, &view);
        let shared = Shared::new(&board);
        let standings = board.standings;
        let usual =
            ladder_file.iter().flat_map(|file| file.milestones.iter().map(|milestone| milestone.by).chain(file.closes));
        let deadlines = usual.chain(states.values().flat_map(BotState::extensions));
        let next_deadline = deadlines.filter(|&time| time > began).min();
        let mut hasher = DefaultHasher::new();
        path.file_name().hash(&mut hasher);
        contest.run().map(|run| run.name.raw()).hash(&mut hasher);
        Ok(Snapshot {
            contest_id: format!("{:08x}", hasher.finish() as u32),
            contest,
            summary,
            standings,
            shared,
            ladder_file,
            view,
            results: Mutex::new(results),
            leaderboard_json: Cached::default(),
            overview_html: Cached::default(),
            bot_pages: BotPages::default(),
            states,
            next_deadline,
            evidence: Cached::default(),
            faulty_games: Cached::default(),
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

    /// When entries close for this entrant. `None` if they have no record, or entries never close.
    pub fn closes_for(&self, bot: Option<&Untrusted>) -> Option<Timestamp> {
        Some(self.states.get(bot?)?.own_deadline(self.ladder_file.as_ref()?.closes?, None))
    }

    pub fn is_knockout(&self) -> bool {
        self.standings.bracket.is_some()
    }

    /// Whether a game is shown only to its two entrants.
    pub fn has_private_games(&self) -> bool {
        self.ladder_file.as_ref().is_some_and(|file| !file.site.shows_all_games)
    }

    /// Those that have a row in the standings.
    pub fn ranked_bots(&self) -> BTreeSet<BotId> {
        self.standings.rows.iter().map(|row| row.bot).collect()
    }

    pub fn score_of(&self, id: MatchId) -> Option<&MatchScore> {
        let scores = &self.summary.scores;
        scores.get(scores.binary_search_by_key(&id, |score| score.id).ok()?)
    }

    pub fn faulty_games(&self) -> Result<&[GameWinner]> {
        Ok(self.faulty_games.get_or_make(|| self.results().winners_of_faulty_games())?)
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
