//! A ladder's folder, which holds all of it and may be moved or copied.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use referee_bots::Builtin;

use crate::config::{self, Draft, LadderFile, writing};
use crate::describe;
use crate::error::{Error, Result, cause};
use crate::record::Fingerprint;
use crate::spec::{BotSpec, Conditions, Kind, LADDER_FILE, Settings};
use crate::store::ladder::{Added, LADDER_DATABASE, LadderStore, NewVersion, StoredVersion};
use crate::system::RealPath;
use crate::text::{self, Untrusted};

const FIRST_BOTS: [&str; 4] = ["hunt", "parity", "density", "admiral"];

pub struct Ladder {
    /// As the user named it, for messages.
    pub path: PathBuf,
    /// Absolute.
    pub(super) dir: PathBuf,
    pub file: LadderFile,
    pub store: LadderStore,
}

impl Ladder {
    pub fn create(path: &Path, mut file: LadderFile) -> Result<Ladder> {
        let refuse = |why: &str| Error::Input(format!("cannot make a ladder in {}: {why}", text::path(path)));
        if fs::read_dir(path).is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(refuse("it is not empty\nName a new folder."));
        }
        // This refuses a sandbox that the machine cannot enforce, before anything is written.
        let seed = file.draft.clone().resolve(Vec::new())?.seed;
        file.conditions()?;
        let unwritable = |error| refuse(&format!("{}\nChoose another place.", cause(&error)));
        let dir = fs::create_dir_all(path).and_then(|()| path.real_path()).map_err(unwritable)?;
        file.draft.name.get_or_insert_with(|| Untrusted::name(&dir.file_name().unwrap_or_default().to_string_lossy()));
        if let Some(roster) = &mut file.roster {
            fs::copy(&roster, dir.join("roster.csv")).map_err(unwritable)?;
            *roster = "roster.csv".into();
        }
        let store = LadderStore::create(&dir, &seed)?;
        let anchor = file.anchor.as_ref().map(Untrusted::raw);
        for builtin in FIRST_BOTS.into_iter().chain(anchor).filter_map(Builtin::named) {
            add_builtin(&store, &builtin.name.into(), builtin, &"".into())?;
        }
        fs::write(dir.join(LADDER_FILE), writing::ladder_file(&file)?).map_err(unwritable)?;
        Ladder::open(path)
    }

    /// Also takes the path of the ladder's settings or of its database.
    pub fn open(path: &Path) -> Result<Ladder> {
        let path = folder_of(path);
        if let Some(missing) = [LADDER_FILE, LADDER_DATABASE].into_iter().find(|name| !path.join(name).is_file()) {
            let shown = text::shell_word(&path.to_string_lossy());
            return Err(Error::Input(format!(
                "{shown} is no ladder, as it has no {missing}\nMake one with: referee ladder new {shown}"
            )));
        }
        let dir = config::real_path(&path).map_err(Error::Input)?;
        Ok(Ladder { file: LadderFile::read(&path.join(LADDER_FILE))?, store: LadderStore::open(&path)?, dir, path })
    }

    /// Opens a ladder to change or play it. Its file must still give the conditions that its games were played under.
    pub fn open_to_change(path: &Path) -> Result<Ladder> {
        let ladder = Ladder::open(path)?;
        let now = ladder.file.conditions()?;
        if let Some(stored) = ladder.store.conditions()?.filter(|stored| *stored != now) {
            return Err(ladder.changed_conditions(&stored, &now));
        }
        // A builtin that plays differently in this release is a new version.
        for StoredVersion { version, program, .. } in ladder.store.versions()? {
            if let Some(builtin) = builtin_of(program.as_ref()).filter(|_| version.is_active()) {
                add_builtin(
                    &ladder.store,
                    &version.bot,
                    builtin,
                    &format!("referee {}", env!("CARGO_PKG_VERSION")).into(),
                )?;
            }
        }
        Ok(ladder)
    }

    fn changed_conditions(&self, stored: &Conditions, now: &Conditions) -> Error {
        let file = self.path.join(LADDER_FILE);
        Error::Input(format!(
            "{} has changed since the ladder's games were played: {}\n\
             Games under different rules or limits cannot be rated together. Put it back, or start a new season:\n  \
             referee ladder new NEW-FOLDER --from {}",
            text::path(&file),
            describe::changed_conditions(stored, now),
            text::shell_word(&file.to_string_lossy())
        ))
    }

    /// The settings to build, check or play these bots with on this machine.
    pub fn settings(&self, bots: Vec<BotSpec>) -> Result<Settings> {
        let (seed, file) = (Some(self.store.seed()?), Some(self.dir.join(LADDER_FILE)));
        Draft { seed, file, ..self.file.draft.clone() }.resolve(bots)
    }

    /// Where each version's files are kept as they were handed in.
    pub(super) fn sources(&self) -> PathBuf {
        self.dir.join("sources")
    }

    /// The files that a version plays from: its build if it has one, or else its source.
    pub(super) fn files_of(&self, stored: &StoredVersion) -> PathBuf {
        match &stored.program {
            Some(Kind::Command(command)) if command.build.is_some() => {
                self.dir.join("builds").join(stored.id.to_string())
            }
            _ => self.source_of(stored),
        }
    }

    pub(super) fn source_of(&self, stored: &StoredVersion) -> PathBuf {
        self.sources().join(stored.source.as_deref().unwrap_or_default())
    }

    /// A folder for what is needed only while a command runs.
    pub fn work(&self, name: &str) -> PathBuf {
        self.dir.join(".work").join(name)
    }

    /// Takes the lock of this name, unless another referee has it. It is free again when the file is closed.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>> {
        let path = self.work(&format!("{name}.lock"));
        let fail = |error| {
            Error::Input(format!(
                "cannot lock {}: {}\nA ladder needs a writable folder on a local disk.",
                text::path(&path),
                cause(&error)
            ))
        };
        let file = fs::create_dir_all(self.work("")).and_then(|()| File::create(&path)).map_err(fail)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(fail(error)),
        }
    }
}

pub(super) fn folder_of(path: &Path) -> PathBuf {
    let is_inside = path.is_file() && [LADDER_FILE, LADDER_DATABASE].iter().any(|name| path.ends_with(name));
    let folder = path.parent().filter(|_| is_inside).unwrap_or(path);
    if folder == Path::new("") { ".".into() } else { folder.to_owned() }
}

pub(super) fn builtin_of(program: Option<&Kind>) -> Option<Builtin> {
    if let Some(Kind::Builtin(name)) = program { Builtin::named(name) } else { None }
}

pub(super) fn builtin_hash(builtin: Builtin) -> String {
    format!("{} {}", builtin.name, Fingerprint::of_builtin(builtin.version).summary)
}

/// A builtin needs no check.
pub(super) fn add_builtin(store: &LadderStore, bot: &Untrusted, builtin: Builtin, note: &Untrusted) -> Result<Added> {
    let program = Ok(Kind::Builtin(builtin.name.into()));
    let added = store.add_version(&NewVersion { bot, note, hash: builtin_hash(builtin), program, source: None })?;
    if let Added::New(id) = added {
        store.finish_check(id, &[])?;
    }
    Ok(added)
}

/// A version as a bot to build or start. Its command's `dir` is from the top of its files.
pub(super) fn spec_of(stored: &StoredVersion) -> BotSpec {
    BotSpec::new(stored.version.name(), stored.program.clone().unwrap_or(Kind::Command(Default::default())))
}
