//! A ladder's folder, which holds all of it and may be moved or copied.

use std::fs;
use std::path::{Path, PathBuf};

use referee_bots::Builtin;

use super::locks::{LOCKS_FOLDER, Lock};
use super::refusal::{LadderResult, Refusal};
use crate::config::{self, LadderFile, RosterFile, writing};
use crate::describe;
use crate::error::{Error, Result, cause};
use crate::prepare::{self, Host, remove_folder};
use crate::record::Fingerprint;
use crate::spec::{Conditions, Kind, LADDER_FILE, PerBot, Roster};
use crate::store::ladder::{Added, LADDER_DATABASE, LadderStore, NewVersion, Origin, StoredVersion};
use crate::system::RealPath;
use crate::text::{self, Untrusted};

const FIRST_BOTS: [&str; 4] = ["hunt", "parity", "density", "admiral"];
pub(super) const ENTRIES_LOCK: &str = "entries";

pub struct Ladder {
    /// As the user named it, for messages.
    pub(super) path: PathBuf,
    /// Absolute.
    pub(super) dir: PathBuf,
    pub(super) file: LadderFile,
    /// A server's last good roster, which is used in place of its file.
    pub(super) roster: Option<Roster>,
    pub(super) store: LadderStore,
}

impl Ladder {
    /// Without a seed, it gets a random one. If this fails, nothing is left of it.
    pub fn create(path: &Path, file: LadderFile, seed: Option<Untrusted>) -> Result<Ladder> {
        if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(cannot_create(path, "it is not empty\nName a new folder."));
        }
        prepare::check_layout(&file.choices.host_without_packages()?, &PerBot::new(), None)?;
        file.conditions()?;
        file.roster.as_ref().map(|setting| RosterFile::read(setting, None)).transpose()?;
        file.read_about()?;
        let is_new = |folder: &&Path| *folder != Path::new("") && folder.symlink_metadata().is_err();
        let new_folders: Vec<&Path> = path.ancestors().take_while(is_new).collect();
        let created = fill_folder(path, file, seed).and_then(|()| Ladder::open(path));
        let created = created.and_then(|ladder| ladder.results().and_then(|_| ladder.host()).map(|_| ladder));
        if created.is_err() {
            for entry in fs::read_dir(path).into_iter().flatten().flatten() {
                let _ = remove_folder(&entry.path());
            }
            for folder in new_folders {
                let _ = fs::remove_dir(folder);
            }
        }
        created
    }

    /// Also takes the path of the ladder's settings or of its database.
    pub fn open(path: &Path) -> Result<Ladder> {
        Ladder::open_with(path, LadderFile::read)
    }

    /// For what must work while the settings have a mistake, and does not depend on them.
    pub fn open_despite_settings(path: &Path) -> Result<Ladder> {
        Ladder::open_with(path, |settings| {
            Ok(LadderFile::read(settings).unwrap_or_else(|_| {
                log::warn!("{} has a mistake, which `referee leaderboard` shows", text::path(settings));
                LadderFile::new(Default::default())
            }))
        })
    }

    fn open_with(path: &Path, read_settings: impl FnOnce(&Path) -> Result<LadderFile>) -> Result<Ladder> {
        let path = folder_of(path);
        if let Some(missing) = [LADDER_FILE, LADDER_DATABASE].into_iter().find(|name| !path.join(name).is_file()) {
            let shown = text::shell_word(&path.to_string_lossy());
            return Err(Error::Input(format!(
                "{shown} is no ladder, as it has no {missing}\nMake one with: referee ladder new {shown}"
            )));
        }
        let dir = config::real_path(&path).map_err(Error::Input)?;
        let file = read_settings(&path.join(LADDER_FILE))?;
        Ok(Ladder { file, roster: None, store: LadderStore::open(&path)?, dir, path })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its settings, as they were when it was opened.
    pub fn file(&self) -> &LadderFile {
        &self.file
    }

    /// Every method that changes or plays the ladder begins with this.
    /// The file must still give the conditions that the stored games were played under, and they are returned.
    pub(super) fn begin_change(&self) -> LadderResult<Conditions> {
        let now = self.unchanged_conditions()?;
        // A builtin that plays differently in this release is a new version.
        for stored in self.store.versions()? {
            if let Some(builtin) = builtin_of(&stored)
                && stored.version.is_active()
                && builtin_hash(builtin) != stored.hash
            {
                let note = format!("referee {}", env!("CARGO_PKG_VERSION")).into();
                add_builtin(&self.store, &stored.version.bot, builtin, &note, Origin::Release)?;
            }
        }
        Ok(now)
    }

    pub(super) fn unchanged_conditions(&self) -> LadderResult<Conditions> {
        let now = self.file.conditions()?;
        match self.store.conditions()?.filter(|stored| *stored != now) {
            Some(stored) => {
                Err(Refusal::ConditionsChanged { changes: describe::changed_conditions(&stored, &now) }.into())
            }
            None => Ok(now),
        }
    }

    /// This machine, with the sandbox and the packages that the ladder's file asks for.
    pub(super) fn host(&self) -> Result<Host> {
        let packages = &self.file.choices.python_packages;
        self.host_without_packages()?.with_python_packages(packages, Some(&self.dir.join(LADDER_FILE)))
    }

    pub(super) fn host_without_packages(&self) -> Result<Host> {
        let host = self.file.choices.host_without_packages()?;
        prepare::check_layout(&host, &PerBot::new(), Some(&self.dir.join(LADDER_FILE)))?;
        Ok(host)
    }

    /// Where each version's files are kept as they were handed in.
    pub(super) fn sources(&self) -> PathBuf {
        self.dir.join("sources")
    }

    /// The files that a version plays from: its build if it has one, or else its source.
    pub(super) fn files_of(&self, stored: &StoredVersion) -> PathBuf {
        if has_build(stored) {
            self.dir.join("builds").join(stored.version.id.to_string())
        } else {
            self.source_of(stored)
        }
    }

    pub(super) fn source_of(&self, stored: &StoredVersion) -> PathBuf {
        self.sources().join(stored.source.as_deref().unwrap_or_default())
    }

    /// A folder for what is needed only while a command runs.
    pub(super) fn work(&self, name: &str) -> PathBuf {
        self.dir.join(".work").join(name)
    }

    pub(super) fn lock(&self, name: &str) -> Lock {
        Lock { path: self.dir.join(LOCKS_FOLDER).join(name) }
    }
}

fn fill_folder(path: &Path, mut file: LadderFile, seed: Option<Untrusted>) -> Result<()> {
    let unwritable = |error| cannot_create(path, &format!("{}\nChoose another place.", cause(&error)));
    let dir = fs::create_dir_all(path).and_then(|()| path.real_path()).map_err(unwritable)?;
    file.name.get_or_insert_with(|| Untrusted::name(&dir.file_name().unwrap_or_default().to_string_lossy()));
    if let Some(roster) = &mut file.roster {
        fs::copy(&roster.file, dir.join("roster.csv")).map_err(unwritable)?;
        roster.file = "roster.csv".into();
        log::info!(
            "The ladder has its own copy of the roster. To enrol a student later, add a row to {}.",
            text::path(&path.join("roster.csv"))
        );
    }
    if let Some(about) = &mut file.about {
        fs::copy(&about, dir.join("about.md")).map_err(unwritable)?;
        *about = "about.md".into();
    }
    let store = LadderStore::create(&dir, &seed.unwrap_or_else(config::random_seed))?;
    let anchor = file.anchor.as_ref().map(Untrusted::raw);
    for builtin in FIRST_BOTS.into_iter().chain(anchor).filter_map(Builtin::named) {
        add_builtin(&store, &builtin.name.into(), builtin, &"".into(), Origin::Added)?;
    }
    fs::write(dir.join(LADDER_FILE), writing::ladder_file(&file)?).map_err(unwritable)
}

fn cannot_create(path: &Path, why: &str) -> Error {
    Error::Input(format!("cannot make a ladder in {}: {why}", text::path(path)))
}

/// A bot's name as a file's name, which no other bot has.
pub(super) fn short_name(bot: &Untrusted) -> String {
    format!("{}-{}", text::file_stem(bot), &blake3::hash(bot.raw().as_bytes()).to_hex()[..16])
}

pub(super) fn folder_of(path: &Path) -> PathBuf {
    let is_inside = path.is_file() && [LADDER_FILE, LADDER_DATABASE].iter().any(|name| path.ends_with(name));
    let folder = path.parent().filter(|_| is_inside).unwrap_or(path);
    if folder == Path::new("") { ".".into() } else { folder.to_owned() }
}

pub(super) fn has_build(stored: &StoredVersion) -> bool {
    matches!(&stored.program, Some(Kind::Command(command)) if command.build.is_some())
}

pub(super) fn builtin_of(stored: &StoredVersion) -> Option<Builtin> {
    match &stored.program {
        Some(Kind::Builtin(name)) => Builtin::named(name),
        _ => None,
    }
}

pub(super) fn builtin_hash(builtin: Builtin) -> String {
    format!("{} {}", builtin.name, Fingerprint::of_builtin(builtin.version).summary)
}

/// A builtin needs no check.
pub(super) fn add_builtin(
    store: &LadderStore,
    bot: &Untrusted,
    builtin: Builtin,
    note: &Untrusted,
    origin: Origin,
) -> Result<Added> {
    let program = Ok(Kind::Builtin(builtin.name.into()));
    Ok(store.add_version(&NewVersion { bot, note, origin, hash: builtin_hash(builtin), program, source: None })?.0)
}
