//! Playing a milestone's games, or those that show copies, on a worker.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use referee_bots::starters::Starter;
use tempfile::TempDir;
use walkdir::WalkDir;

use super::check_job::CheckRules;
use crate::error::{Error, Result, cause};
use crate::ladder::builds::Build;
use crate::play::{MatchEvent, MatchJob, play_match};
use crate::prepare::{Builder, Host, PreparedBot};
use crate::record::{Fingerprint, Fixture, LogCap, cell_number};
use crate::spec::{BotId, BotSpec, Run};
use crate::store::ladder::Assessment;
use crate::store::{Destination, Writer};
use crate::system::Cancel;
use crate::text;

const MAX_LOG_BYTES: u64 = 256 * 1024;
const LOG_NOTE: &str = "a milestone keeps 256 KiB of a bot's log; the rest is left out";

/// One of the two sides.
pub(super) struct Seat {
    pub(super) spec: BotSpec,
    pub(super) files: PathBuf,
    pub(super) build: Option<Build>,
    pub(super) host: Host,
}

pub(super) struct AssessmentJob {
    /// The bot that is assessed comes first.
    pub(super) seats: [Seat; 2],
    /// The games as a run of one match. Its bots have fixed names, as the seeds follow from those.
    pub(super) run: Run,
    pub(super) keeps_games: bool,
    pub(super) source: Option<PathBuf>,
    pub(super) work: PathBuf,
    pub(super) rules: CheckRules,
}

pub(super) struct Assessed {
    pub(super) result: Assessment,
    /// The results file, in a folder that goes when this is dropped.
    pub(super) games_file: Option<(PathBuf, TempDir)>,
}

impl AssessmentJob {
    pub(super) fn run(&self, cancel: &Cancel) -> Result<Assessed> {
        let bots = [self.prepare(&self.seats[0], cancel)?, self.prepare(&self.seats[1], cancel)?];
        let began = SystemTime::now();
        let (assessed, has_faulted) = self.play(&bots, cancel)?;
        // Nobody is to fail, or to pass, because the machine has lost a language or a package.
        for (bot, _) in bots.iter().zip(has_faulted).filter(|&(_, has_faulted)| has_faulted) {
            if bot.host().restore_packages(began, cancel)? {
                return Ok(self.play(&bots, cancel)?.0);
            }
            if let Some(why) = self.rules.check().still_works(bot, cancel)? {
                return Err(Error::Failed(format!("{} passed its check, but now fails it: {why}", bot.spec().name)));
            }
        }
        Ok(assessed)
    }

    fn prepare(&self, seat: &Seat, cancel: &Cancel) -> Result<PreparedBot> {
        let limits = &self.run.conditions.limits;
        if let Some(build) = &seat.build {
            build.make_if_missing(Builder { host: &seat.host, limits, cancel })?;
        }
        let prepared = PreparedBot::protected(seat.spec.clone(), &seat.files, &self.work, &seat.host, limits);
        prepared.map_err(|why| Error::Failed(why.explanation().to_string()))
    }

    /// Also returns whether each bot made a fault.
    fn play(&self, bots: &[PreparedBot; 2], cancel: &Cancel) -> Result<(Assessed, [bool; 2])> {
        let conditions = &self.run.conditions;
        let job = MatchJob::of_run(&self.run, Fixture::single([BotId(0), BotId(1)], conditions.games));
        let games_file = self.keeps_games.then(|| self.new_file()).transpose()?;
        let mut writer = games_file.as_ref().map(|(path, _)| self.writer(path)).transpose()?;
        let unused_caps = [LogCap::new(MAX_LOG_BYTES, LOG_NOTE); 2];
        let mut caps = unused_caps;
        let mut moves = blake3::Hasher::new();
        let mut has_faulted = [false; 2];
        let score = play_match(&job, [&bots[0], &bots[1]], None, cancel, &mut |event| match (event, &mut writer) {
            (MatchEvent::Played(mut game), writer) => {
                let own = game.home();
                for shot in game.shots_by(own) {
                    moves.update(&(cell_number(&conditions.rules, shot.cell) as u64).to_le_bytes());
                }
                for fault in &game.faults {
                    has_faulted[usize::from(fault.by != own)] = true;
                }
                let log = std::mem::take(&mut game.log).into_iter();
                game.log = log.filter_map(|entry| caps[usize::from(entry.by != own)].admit(entry)).collect();
                writer.as_mut().map_or(Ok(()), |writer| writer.add_game(&game))
            }
            (MatchEvent::Began(fixture, host), writer) => {
                caps = unused_caps;
                moves.reset();
                has_faulted = [false; 2];
                writer.as_mut().map_or(Ok(()), |writer| writer.begin_match(&fixture, host.as_ref()))
            }
            (MatchEvent::Finished(score, logs), Some(writer)) => writer.finish_match(score.id, &logs),
            _ => Ok(()),
        })?;
        writer.map_or(Ok(()), |mut writer| writer.complete())?;
        let result = Assessment {
            wins: score.wins[0],
            moves: (!has_faulted[0]).then(|| moves.finalize().to_string()),
            starter: self.source.as_deref().and_then(starter_in).map(str::to_owned),
        };
        Ok((Assessed { result, games_file }, has_faulted))
    }

    fn new_file(&self) -> Result<(PathBuf, TempDir)> {
        let folder = fs::create_dir_all(&self.work).and_then(|()| tempfile::tempdir_in(&self.work));
        let folder = folder
            .map_err(|error| Error::Failed(format!("cannot write in {}: {}", text::path(&self.work), cause(&error))))?;
        Ok((folder.path().join("games.db"), folder))
    }

    fn writer(&self, path: &Path) -> Result<Writer> {
        let destination = Destination::create(Some(path), &self.run.name)?;
        Writer::create(destination, &self.run, None, &vec![Fingerprint::default(); 2].into())
    }
}

/// The language of the starter whose source this is, apart from its spaces and line ends. A starter that lies beside
/// other code may be unused, so that does not count.
fn starter_in(source: &Path) -> Option<&'static str> {
    const LONGEST_STARTER: u64 = 64 * 1024;
    let files = WalkDir::new(source).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let mut code = files.filter(|entry| crate::prepare::Language::of_file(entry.path()).is_some());
    let only = code.next().filter(|_| code.next().is_none())?;
    let written = text::read_file(only.path(), LONGEST_STARTER).ok()?;
    let is_same = |starter: &&Starter| starter.files[0].1.split_whitespace().eq(written.split_whitespace());
    Starter::ALL.iter().find(is_same).map(|starter| starter.language)
}
