//! An entrant's upload, from before its first byte until it is a version, and the limits on it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::adding::{Names, check_note};
use super::folder::Ladder;
use super::refusal::{LadderResult, Refusal};
use crate::config::Content;
use crate::error::{Error, Result, cause};
use crate::prepare::intake::{Original, disk_bytes};
use crate::spec::{PerVersion, Status};
use crate::store::ladder::{Added, StoredVersion};
use crate::system::lock;
use crate::text::{self, Untrusted};

/// How many versions may wait for their check: in all, and of one entrant.
const MAX_QUEUE: usize = 100;
const MAX_OWN_QUEUE: usize = 3;
const MAX_FILE_NAME_BYTES: usize = 200;
const HOUR: Duration = Duration::from_secs(60 * 60);

/// What an entrant says of an upload before sending it.
pub struct UploadDetails {
    pub file_name: Option<String>,
    pub note: Untrusted,
    /// 0 if its size is not known yet.
    pub stated_bytes: u64,
}

/// Each entrant's recent uploads. A server keeps one for as long as it runs.
#[derive(Clone, Default)]
pub struct UploadLog(Arc<Mutex<HashMap<Untrusted, RecentUploads>>>);

#[derive(Default)]
struct RecentUploads {
    times: Vec<Instant>,
    is_sending: bool,
}

/// An upload that is under way. Dropping it removes its file, and lets the entrant send another.
pub struct Upload {
    bot: Untrusted,
    note: Untrusted,
    max_mb: u64,
    file: PathBuf,
    _folder: TempDir,
    log: UploadLog,
}

impl Upload {
    /// Where its bytes are to be written.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Call this with the bytes so far, before more are written.
    pub fn check_size(&self, bytes: u64) -> Result<(), Refusal> {
        check_size(bytes, self.max_mb)
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        lock(&self.log.0).entry(self.bot.clone()).or_default().is_sending = false;
    }
}

impl UploadLog {
    fn begin(&self, bot: &Untrusted, uploads_per_hour: usize) -> Result<(), Refusal> {
        let mut all = lock(&self.0);
        let recent = all.entry(bot.clone()).or_default();
        recent.times.retain(|time| time.elapsed() < HOUR);
        if recent.is_sending {
            return Err(Refusal::AlreadySending);
        }
        if recent.times.len() >= uploads_per_hour {
            let minutes_to_wait = HOUR.saturating_sub(recent.times[0].elapsed()).as_secs() / 60 + 1;
            return Err(Refusal::HourlyLimit { uploads: uploads_per_hour, minutes_to_wait });
        }
        recent.times.push(Instant::now());
        recent.is_sending = true;
        Ok(())
    }
}

impl Ladder {
    /// Refuses unless entrants may change their bots now.
    pub fn check_takes_uploads(&self) -> LadderResult<()> {
        if !self.file.conditions()?.sandbox {
            return Err(Refusal::NoSandbox.into());
        }
        Ok(self.check_open()?)
    }

    /// Refuses what can be refused before any byte has come.
    pub fn begin_upload(&self, log: &UploadLog, bot: &Untrusted, details: UploadDetails) -> LadderResult<Upload> {
        self.check_takes_uploads()?;
        let limits = &self.file.site;
        let file_name = file_name(details.file_name.as_deref())?;
        check_note(&details.note)?;
        check_size(details.stated_bytes, limits.upload_mb)?;
        let stored = self.store.versions()?;
        check_queue(&stored, bot)?;
        Names::new(&stored).admit(bot, false)?;
        let folder = tempfile::tempdir_in(self.work("uploads"))
            .map_err(|error| Error::Failed(format!("cannot store an upload: {}", cause(&error))))?;
        log.begin(bot, limits.uploads_per_hour)?;
        Ok(Upload {
            bot: bot.clone(),
            note: details.note,
            max_mb: limits.upload_mb,
            file: folder.path().join(file_name),
            _folder: folder,
            log: log.clone(),
        })
    }

    /// Once this has returned, the version is on the disk, and a later server would check it.
    pub fn finish_upload(&self, upload: Upload) -> LadderResult<Added> {
        self.begin_change()?;
        // The settings may have changed while the file came in.
        self.check_takes_uploads()?;
        let original = Original::Alone(upload.file.clone());
        let (submission, command) =
            Content::read(&original, self.file.entry.as_ref(), false).map_err(Refusal::Unreadable)?;
        let max_mb = self.file.site.stored_mb;
        if self.stored_bytes(&upload.bot)? + submission.disk_bytes() > max_mb << 20 {
            return Err(Refusal::StorageFull { max_mb }.into());
        }
        Ok(self.store_submission(&upload.bot, &submission, command, &upload.note)?)
    }

    /// What a bot's sources and builds take on the disk.
    fn stored_bytes(&self, bot: &Untrusted) -> Result<u64> {
        let mut folders = Vec::new();
        for stored in self.store.versions()? {
            if stored.version.bot == *bot && stored.source.is_some() {
                folders.extend([self.source_of(&stored), self.files_of(&stored)]);
            }
        }
        folders.dedup();
        let files = folders.iter().flat_map(WalkDir::new).flatten().filter_map(|entry| entry.metadata().ok());
        Ok(files.map(|file| disk_bytes(file.len())).sum())
    }
}

/// Only the last part of a path counts. Its suffix says what kind of file it is.
fn file_name(given: Option<&str>) -> Result<&str, Refusal> {
    let name = given.and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default().trim_start_matches('.');
    if name.is_empty() || name.len() > MAX_FILE_NAME_BYTES || name.contains(text::is_control) {
        return Err(Refusal::NoFileName);
    }
    Ok(name)
}

fn check_size(bytes: u64, max_mb: u64) -> Result<(), Refusal> {
    if bytes > max_mb << 20 { Err(Refusal::TooLarge { max_mb }) } else { Ok(()) }
}

fn check_queue(stored: &PerVersion<StoredVersion>, bot: &Untrusted) -> Result<(), Refusal> {
    let queued = || stored.iter().map(|stored| &stored.version).filter(|version| version.status == Status::Queued);
    let own = queued().filter(|version| version.bot == *bot).count();
    if own >= MAX_OWN_QUEUE || queued().count() >= MAX_QUEUE { Err(Refusal::QueueFull) } else { Ok(()) }
}
