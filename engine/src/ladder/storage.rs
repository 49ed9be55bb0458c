//! The room that one entrant may take on the disk.

use std::fs;
use std::path::Path;

use jiff::Timestamp;
use walkdir::WalkDir;

use super::folder::{Ladder, short_name};
use super::refusal::{LadderResult, Refusal};
use crate::error::Result;
use crate::prepare::intake::disk_bytes;
use crate::spec::Status;
use crate::store::ladder::StoredVersion;
use crate::text::Untrusted;

pub(super) const REFUSED_FOLDER: &str = "refused";

impl Ladder {
    /// Removes builds that do not play, oldest first, until this many more bytes fit. They can be made again.
    /// The build that plays is not counted, or a large one could keep its entrant from ever replacing it.
    pub(super) fn make_room(&self, bot: &Untrusted, bytes: u64) -> LadderResult<()> {
        let max_mb = self.file.site.stored_mb;
        let own = self.stored_of(bot)?;
        let sources = bytes + own.iter().map(|stored| bytes_in(&self.source_of(stored))).sum::<u64>();
        let mut room = (max_mb << 20).checked_sub(sources).ok_or(Refusal::StorageFull { max_mb })?;
        let is_in_use = |stored: &&StoredVersion| matches!(stored.version.status, Status::Active | Status::Queued);
        for build in own.iter().rev().filter(|stored| !is_in_use(stored)).filter_map(|stored| self.build_of(stored)) {
            match room.checked_sub(bytes_in(&build.folder)) {
                Some(left) => room = left,
                None => {
                    room = 0;
                    build.remove();
                }
            }
        }
        Ok(())
    }

    /// Keeps an upload that did not become a version, if its entrant has room. Returns where, from the ladder's folder.
    /// It never takes room from a later version.
    pub(super) fn keep_refused(&self, bot: &Untrusted, began: Timestamp, file: &Path) -> Result<Option<String>> {
        let folder = format!("{REFUSED_FOLDER}/{}", short_name(bot));
        let sources: u64 = self.stored_of(bot)?.iter().map(|stored| bytes_in(&self.source_of(stored))).sum();
        if sources + bytes_in(&self.dir.join(&folder)) + bytes_in(file) > self.file.site.stored_mb << 20 {
            return Ok(None);
        }
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let kept = format!("{folder}/{}-{name}", began.strftime("%Y%m%dT%H%M%S%.6fZ"));
        // The log has the upload even if its file cannot be kept.
        let moved = fs::create_dir_all(self.dir.join(folder)).and_then(|()| fs::rename(file, self.dir.join(&kept)));
        Ok(moved.is_ok().then_some(kept))
    }

    /// A bot's versions that have files, oldest first.
    fn stored_of(&self, bot: &Untrusted) -> Result<Vec<StoredVersion>> {
        let all = self.store.versions()?.into_iter();
        Ok(all.filter(|stored| stored.version.bot == *bot && stored.source.is_some()).collect())
    }
}

fn bytes_in(path: &Path) -> u64 {
    let files = WalkDir::new(path).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    files.map(|file| disk_bytes(file.len())).sum()
}
