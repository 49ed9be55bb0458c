//! Open results: their contest, their games, and what to say when someone asks for what they do not have.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use super::contest::Contest;
use crate::error::{Error, Result};
use crate::record::{DataFiles, Fingerprint, GameRecord, MatchTotals, OwnSeeds, Trial};
use crate::spec::{BotId, LadderState, MatchId, Mode, PerBot, Sandbox};
use crate::store::ladder::LadderStore;
use crate::store::{GameWinner, Games, Reader, Summary};
use crate::text::{self, Untrusted};

/// They can be read while they are being written.
pub struct Results {
    contest: Contest,
    recorded_sandbox: Option<Sandbox>,
    reader: Reader,
}

impl Results {
    /// Opens a run's file.
    pub fn open(path: &Path) -> Result<Results> {
        let (reader, stored) = Reader::open(path)?;
        Ok(Results { contest: Contest::Run(stored.run), recorded_sandbox: stored.sandbox, reader })
    }

    /// Reads a ladder as it stands now. `read_state` must take the versions from the store that it is given.
    pub(crate) fn of_ladder(
        folder: &Path,
        store: LadderStore,
        read_state: impl FnOnce(&LadderStore) -> Result<LadderState>,
    ) -> Result<Results> {
        let (reader, state) = Reader::of_ladder(folder, store, read_state)?;
        Ok(Results { contest: Contest::Ladder(state), recorded_sandbox: None, reader })
    }

    /// The results file, or the ladder's folder.
    pub fn path(&self) -> &Path {
        self.reader.path()
    }

    pub fn contest(&self) -> &Contest {
        &self.contest
    }

    /// The sandbox that a run began in. A ladder records none.
    pub fn recorded_sandbox(&self) -> Option<&Sandbox> {
        self.recorded_sandbox.as_ref()
    }

    pub fn is_complete(&self) -> Result<bool> {
        self.reader.is_complete()
    }

    /// Only a run has them.
    pub fn fingerprints(&self) -> Result<PerBot<Fingerprint>> {
        self.reader.fingerprints()
    }

    /// Only a finished shard has them.
    pub fn data_files(&self) -> Result<PerBot<DataFiles>> {
        self.reader.data_files()
    }

    /// The name of the machine that played a match, if a worker did.
    pub fn played_on(&self, id: MatchId) -> Result<Option<Untrusted>> {
        self.reader.played_on(id)
    }

    /// Only pulled results have them, and only for the side of the bot whose games they are.
    pub fn pulled_seeds(&self, game: u64) -> Result<OwnSeeds> {
        self.reader.seeds(game)
    }

    /// Whether the stored times of moves may be a little less than the bots were charged.
    pub fn has_rounded_times(&self) -> Result<bool> {
        self.reader.has_rounded_times()
    }

    /// The matches of `referee tune` that have values of their own, in order.
    pub fn trials(&self) -> Result<Vec<Trial>> {
        self.reader.trials()
    }

    /// The finished matches of a run, in order.
    pub fn finished_totals(&self) -> Result<Vec<MatchTotals>> {
        self.reader.finished_totals()
    }

    pub fn summary(&self) -> Result<Summary> {
        self.reader.summary()
    }

    /// Games in schedule order, each checked against the rules.
    pub fn games(&self, which: Games) -> impl Iterator<Item = Result<GameRecord>> {
        self.reader.games(which)
    }

    /// The games with these ids, in that order and with their heat maps. One that is not stored is left out.
    pub fn listed_games(
        &self,
        ids: impl Iterator<Item = u64>,
        with_logs: bool,
    ) -> impl Iterator<Item = Result<GameRecord>> {
        self.reader.listed_games(ids, with_logs)
    }

    /// One game, with its logs and heat maps.
    pub fn game(&self, id: u64) -> Result<GameRecord> {
        let which = Games { ids: id..=id, with_logs: true, with_heat: true, ..Games::default() };
        self.games(which).next().ok_or_else(|| self.missing("game", id))?
    }

    /// Who won each of these games, in order.
    pub fn winners(&self, ids: &RangeInclusive<u64>) -> Result<Vec<GameWinner>> {
        self.reader.winners(ids)
    }

    /// Who won each game in which a bot made a fault, in order.
    pub fn winners_of_faulty_games(&self) -> Result<Vec<GameWinner>> {
        self.reader.winners_of_faulty_games()
    }

    /// The ids of a match's games.
    pub fn match_games(&self, id: MatchId) -> Result<RangeInclusive<u64>> {
        self.reader.match_games(id)?.ok_or_else(|| self.missing("match", id.0))
    }

    /// The score over the first games of a match, for the bot that opened it and for the other.
    pub fn wins_among(&self, ids: Range<u64>, is_solo: bool) -> Result<[u32; 2]> {
        self.reader.wins_among(ids, is_solo)
    }

    /// On a ladder, a bot's name stands for its current version.
    pub fn bot_named(&self, name: &str) -> Result<BotId> {
        let wanted = Untrusted::name(name);
        if let Some(bot) = self.contest.find(&wanted) {
            return Ok(bot);
        }
        let advice = if let Some(entry) = self.contest.lineup().exclusion_of(&wanted) {
            format!("That entry was excluded: {}", entry.reason.summary)
        } else if let Some(meant) = self.contest.closest_name(name) {
            format!("Did you mean {}?", text::escape(meant))
        } else {
            "`referee leaderboard` lists them.".into()
        };
        Err(Error::Input(format!("{} has no bot named {}\n{advice}", text::path(self.path()), text::escape(name))))
    }

    /// On a ladder, a bot's name stands for all its versions.
    pub fn bots_named(&self, name: &str) -> Result<Vec<BotId>> {
        let bot = self.bot_named(name)?;
        let name = Untrusted::name(name);
        let versions = [self.contest.versions_of(&name), self.contest.lineup().versions_on_site(&name)].concat();
        Ok(if versions.is_empty() { vec![bot] } else { versions })
    }

    /// The bot of this name that plays in a game.
    pub fn bot_in(&self, game: &GameRecord, name: &str) -> Result<BotId> {
        self.bots_named(name)?.into_iter().find(|&bot| game.side_of(bot).is_some()).ok_or_else(|| {
            let advice = "`referee games --bot NAME` lists a bot's games.";
            Error::Input(format!("{} did not play in game {}\n{advice}", text::escape(name), game.id))
        })
    }

    /// Refuses the results that rank no field, such as those of `bench`.
    pub fn require_ranking(&self) -> Result<()> {
        let command = match self.contest.mode() {
            Some(Mode::Bench(_)) => "bench",
            Some(Mode::Tune(_)) => "tune",
            Some(mode @ Mode::Compare(_)) if mode.is_solo(MatchId(1)) => "compare --objective shots",
            Some(Mode::Tournament(_) | Mode::Compare(_)) | None => return Ok(()),
        };
        let path = text::path(self.path());
        let advice = "`referee leaderboard` prints its figures, and `games`, `replay` and `export` show its games.";
        Err(Error::Input(format!("{path} is from `referee {command}`, which ranks no bots\n{advice}")))
    }

    /// A sentence to follow a message that a game is not there. It is empty for a run.
    pub fn pruning_note(&self) -> &'static str {
        match self.contest {
            Contest::Run(_) => "",
            Contest::Ladder(_) => {
                " A ladder keeps only the newest games, up to its `keep_mb`, and none that a rejudge made void."
            }
        }
    }

    fn missing(&self, what: &str, id: u64) -> Error {
        let path = text::path(self.path());
        let pruning = self.pruning_note();
        Error::Input(format!("{path} has no {what} {id}\n`referee games` lists what it has.{pruning}"))
    }
}
