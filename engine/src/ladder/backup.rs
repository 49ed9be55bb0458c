//! A whole copy of a ladder, which may be made while it is played and served.

use std::fs;
use std::io;
use std::path::Path;

use super::folder::Ladder;
use super::locks::LOCKS_FOLDER;
use crate::error::{Error, Result, cause};
use crate::prepare::copy_folder;
use crate::prepare::intake::COPIES_FOLDER;
use crate::store::ladder::{LADDER_DATABASE, LadderStore};
use crate::system::{Cancel, RealPath};
use crate::text;

/// These are copied in another way, or not at all. Only SQLite may open the files of the database.
const NOT_COPIED_WHOLE: [&str; 5] = ["sources", "builds", ".work", COPIES_FOLDER, LOCKS_FOLDER];

impl Ladder {
    /// `out` must be new or empty. It gets its name only once it is whole.
    pub fn back_up(&self, out: &Path) -> Result<()> {
        let refuse = |why: &str| Error::Input(format!("cannot make a backup in {}: {why}", text::path(out)));
        let unwritable = |error: io::Error| refuse(&format!("{}\nChoose a writable place with room.", cause(&error)));
        let absolute = std::path::absolute(out).map_err(unwritable)?;
        if absolute.exists() && !fs::read_dir(&absolute).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(refuse("it is not empty\nName a new folder, such as one with today's date in it."));
        }
        let nearest = absolute.ancestors().find_map(|folder| folder.real_path().ok());
        if nearest.is_some_and(|folder| folder.starts_with(&self.dir)) {
            return Err(refuse("that is inside the ladder\nName a folder outside it."));
        }
        let parent = absolute.parent().unwrap_or(&absolute);
        let draft =
            fs::create_dir_all(parent).and_then(|()| tempfile::Builder::new().prefix(".backup").tempdir_in(parent));
        let draft = draft.map_err(unwritable)?;

        self.copy_into(draft.path(), &unwritable)?;
        // Windows does not rename a folder over an empty one.
        let _ = fs::remove_dir(&absolute);
        fs::rename(draft.path(), &absolute).map_err(unwritable)?;
        if let Some(roster) = self.file.roster.as_ref().map(|roster| &roster.file)
            && !roster.real_path().is_ok_and(|roster| roster.starts_with(&self.dir))
        {
            log::warn!("the roster, {}, is outside the ladder's folder, and is not copied", text::path(roster));
        }
        Ok(())
    }

    fn copy_into(&self, copy: &Path, unwritable: &dyn Fn(io::Error) -> Error) -> Result<()> {
        // The database comes first. A version's files are stored before it is, so all that it names is there.
        self.store.copy_into(copy)?;
        let in_copy = |path: &Path| copy.join(path.strip_prefix(&self.dir).unwrap_or(path));
        for stored in LadderStore::open(copy)?.versions()?.iter().filter(|stored| stored.source.is_some()) {
            Cancel::default().check()?;
            let source = self.source_of(stored);
            copy_folder(&source, &in_copy(&source))?;
            // One that is being made is left out. The copy makes it again when it needs it.
            if let Some(build) = self.build_of(stored).filter(|_| stored.version.has_passed)
                && let Some(_lock) = build.lock.try_take()?
                && build.is_whole()
            {
                copy_folder(&build.folder, &in_copy(&build.folder))?;
            }
        }
        for entry in fs::read_dir(&self.dir).map_err(unwritable)? {
            let entry = entry.map_err(unwritable)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let path = entry.path();
            if name.starts_with(LADDER_DATABASE) || NOT_COPIED_WHOLE.contains(&name.as_str()) {
                continue;
            }
            if path.is_dir() {
                copy_folder(&path, &in_copy(&path))?;
            } else if path.is_file() {
                fs::copy(&path, in_copy(&path)).map_err(unwritable)?;
            }
        }
        Ok(())
    }
}
