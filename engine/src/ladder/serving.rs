//! A ladder that a server keeps open for weeks, while its organiser edits the settings.

use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::SystemTime;

use super::folder::Ladder;
use super::hosts::Hosts;
use super::queue::{Purpose, Scope};
use super::refusal::{LadderError, LadderResult, Refusal};
use super::trial_uploads::TrialUploads;
use crate::config::{LadderFile, RosterFile};
use crate::error::{Error, Result, cause};
use crate::play::Observer;
use crate::pool::Workers;
use crate::prepare::{Installed, remove_folder};
use crate::spec::{LADDER_FILE, Roster};
use crate::store::ladder::LadderStore;
use crate::system::{Cancel, lock};
use crate::text;

/// For as long as this is kept, no other server can take the ladder's uploads.
pub struct Serving {
    path: PathBuf,
    dir: PathBuf,
    settings: Mutex<GoodSettings>,
    pub trials: TrialUploads,
    /// What bots can use here, and the packages with which that was found.
    installed: Mutex<Option<(Vec<String>, Installed)>>,
    /// It is held while that is being found out.
    asking: Mutex<()>,
    _lock: File,
}

/// The last settings that could be used.
struct GoodSettings {
    file: LadderFile,
    roster: Option<Roster>,
    /// What is wrong with those on the disk.
    problem: Option<String>,
}

impl Ladder {
    /// Makes sure that this machine can play the ladder, and clears away the uploads that a killed server was receiving.
    pub fn begin_serving(&self) -> LadderResult<Serving> {
        self.begin_change()?;
        self.host()?;
        let settings = GoodSettings {
            file: self.file.clone(),
            roster: self.roster_file()?.map(RosterFile::into_roster),
            problem: None,
        };
        let lock = self.lock("serve").take_soon()?.ok_or(Refusal::AlreadyServed)?;
        for unfinished in ["uploads", "trials"] {
            let _ = remove_folder(&self.work(unfinished));
        }
        Ok(Serving {
            path: self.path.clone(),
            dir: self.dir.clone(),
            settings: settings.into(),
            trials: TrialUploads::default(),
            installed: Mutex::default(),
            asking: Mutex::default(),
            _lock: lock,
        })
    }

    /// Invitations lead to this address, unless the settings have a `url`.
    pub fn remember_address(&self, url: &str) -> Result<()> {
        let written = fs::create_dir_all(self.work("")).and_then(|()| fs::write(self.work("address"), url));
        written.map_err(|error| Error::Input(format!("cannot write to the ladder's folder: {}", cause(&error))))
    }
}

impl Serving {
    /// The ladder with its settings as they are now. Where those have a mistake, it has the last good ones.
    pub fn ladder(&self) -> Result<Ladder> {
        let store = LadderStore::open(&self.path)?;
        let mut good = lock(&self.settings);
        let mut ladder =
            Ladder { path: self.path.clone(), dir: self.dir.clone(), file: good.file.clone(), roster: None, store };
        let file_problem = read_file_into(&mut ladder).err().map(|error| error.to_string());
        let roster_problem = ladder.roster_file().map(|roster| good.roster = roster.map(RosterFile::into_roster)).err();
        if roster_problem.is_some() {
            ladder.file.roster = good.file.roster.clone();
        }
        good.file = ladder.file.clone();
        ladder.roster = good.roster.clone();

        let problem = file_problem.or(roster_problem.map(|error| error.to_string()));
        match &problem {
            _ if problem == good.problem => {}
            Some(problem) => log::warn!("the site goes on with its last good settings: {problem}"),
            None => log::info!("the settings are good again"),
        }
        good.problem = problem;
        Ok(ladder)
    }

    /// The languages and packages that an upload can use. Finding them takes a moment, so they are remembered.
    /// If no bot runs on this machine, they are what [`Serving::ask_what_is_installed`] has heard so far.
    pub fn installed(&self, workers: Workers) -> Result<Installed> {
        if workers.includes_this_machine() {
            self.ask_what_is_installed(Workers::default(), &Cancel::default())?;
        }
        Ok(lock(&self.installed).as_ref().map(|(_, installed)| installed.clone()).unwrap_or_default())
    }

    /// It does nothing if that is known. With remote workers, it waits for one of them.
    pub fn ask_what_is_installed(&self, workers: Workers, cancel: &Cancel) -> Result<()> {
        let ladder = self.ladder()?;
        let conditions = ladder.conditions_of_games()?;
        let _turn = lock(&self.asking);
        if lock(&self.installed).as_ref().is_none_or(|(packages, _)| *packages != conditions.python_packages) {
            let host = Hosts::new(&ladder, &conditions, workers).usual()?;
            let installed = Installed::on(&host, &conditions.limits, cancel)?;
            *lock(&self.installed) = Some((conditions.python_packages, installed));
        }
        Ok(())
    }

    /// Whether the settings had a mistake when they were last read. The log has what it is.
    pub fn has_bad_settings(&self) -> bool {
        lock(&self.settings).problem.is_some()
    }

    /// When `ladder.toml` and the roster were last saved.
    pub fn settings_saved(&self) -> [Option<SystemTime>; 2] {
        let roster = lock(&self.settings).file.roster.as_ref().map(|roster| roster.file.clone());
        let files = [Some(self.path.join(LADDER_FILE)), roster];
        files.map(|file| file?.metadata().and_then(|about| about.modified()).ok())
    }

    /// Checks uploads and plays, until `cancel` is set, or until it has to begin again with other settings.
    pub fn work(&self, workers: Workers, cancel: &Cancel, observer: &mut dyn Observer) -> LadderResult<()> {
        let ladder = self.ladder()?;
        let goes_on = || !cancel.is_set() && lock(&self.settings).file.plays_like(&ladder.file);
        ladder.run_queue(Purpose::Serve(&goes_on, &self.trials), &Scope::default(), workers, observer).map(drop)
    }
}

/// A wrong rule or limit does not keep the rest of the file from being used, such as a new deadline.
fn read_file_into(ladder: &mut Ladder) -> LadderResult<()> {
    let path = ladder.path.join(LADDER_FILE);
    // An editor empties the file before it saves, and an empty file has no deadline.
    if path.metadata().is_ok_and(|about| about.len() == 0) {
        return Err(Error::Input(format!("{} is empty", text::path(&path))).into());
    }
    let read = LadderFile::read(&path)?;
    let before = std::mem::replace(&mut ladder.file, read);
    let mut usable = ladder.unchanged_conditions().map(drop);
    if usable.is_ok() && !ladder.file.plays_like(&before) {
        usable = ladder.host_without_packages().map(drop).map_err(LadderError::from);
    }
    if usable.is_err() {
        ladder.file.choices = before.choices;
    }
    usable
}
