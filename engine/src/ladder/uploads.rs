//! An entrant's upload, from before its first byte until it is a version, or is logged as refused.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use tempfile::TempDir;

use super::adding::{Names, check_note};
use super::folder::Ladder;
use super::refusal::{LadderError, LadderResult, Refusal};
use super::trial_uploads::{TrialFiles, TrialReport, TrialUploads};
use super::upload_log::{Slot, UploadLog};
use crate::config::Content;
use crate::error::{Error, Result, cause};
use crate::prepare::intake::{self, Original, Submission};
use crate::spec::{Act, Actor, BotSpec, Command, Event, Kind, Version};
use crate::store::ladder::{Added, Origin};
use crate::text::{self, Explanation, Untrusted};

const MAX_FILE_NAME_BYTES: usize = 200;

/// What an entrant says of an upload before sending it.
pub struct UploadDetails {
    pub file_name: Option<String>,
    pub note: Untrusted,
    /// 0 if its size is not known yet.
    pub stated_bytes: u64,
    /// A trial never becomes a version, and is not logged.
    pub is_trial: bool,
}

/// An upload that is under way. Dropping it removes its file, and lets the entrant send another.
pub struct Upload {
    bot: Untrusted,
    note: Untrusted,
    began: Timestamp,
    /// What a final waits for, or else why the upload is late. A late one is received only to be kept.
    in_time: Result<Option<File>, Refusal>,
    is_trial: bool,
    max_mb: u64,
    file: PathBuf,
    _folder: TempDir,
    slot: Slot,
}

impl Upload {
    /// Where its bytes are to be written.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// Call this with the bytes so far, before more are written.
    pub fn check_size(&self, bytes: u64) -> Result<(), Refusal> {
        if bytes > self.max_mb << 20 { Err(Refusal::TooLarge { max_mb: self.max_mb }) } else { Ok(()) }
    }
}

impl Ladder {
    pub fn check_has_sandbox(&self) -> LadderResult<()> {
        if self.file.conditions()?.sandbox { Ok(()) } else { Err(Refusal::NoSandbox.into()) }
    }

    /// Refuses what can be refused before any byte has come. This is the upload's time.
    pub fn begin_upload(&self, log: &UploadLog, bot: &Untrusted, details: UploadDetails) -> LadderResult<Upload> {
        self.check_has_sandbox()?;
        let in_time = if details.is_trial {
            Ok(self.check_open(bot)?.map(|()| None)?)
        } else {
            self.keep_entries_open(bot)?.map(Some)
        };
        let began = self.store.time_for(bot)?;
        let limits = &self.file.site;
        let slot = match log.take_slot(bot, limits.uploads_per_hour) {
            Ok(slot) => slot,
            Err(refusal) => return Err(in_time.err().unwrap_or(refusal).into()),
        };
        let folder = self.new_work_folder("uploads")?;
        let file_name = file_name(details.file_name.as_deref());
        let upload = Upload {
            bot: bot.clone(),
            note: details.note,
            began,
            in_time,
            is_trial: details.is_trial,
            max_mb: limits.upload_mb,
            file: folder.path().join(file_name.clone().unwrap_or("upload")),
            _folder: folder,
            slot,
        };
        let mut names = Names::new(&self.store.versions()?);
        let allowed = file_name
            .and_then(|_| check_note(&upload.note))
            .and_then(|()| upload.check_size(details.stated_bytes))
            .and_then(|()| names.admit(bot, false));
        match allowed {
            Ok(()) => Ok(upload),
            Err(refusal) => Err(self.abandon_upload(upload, refusal)),
        }
    }

    /// Logs an upload whose file did not arrive whole. Returns what its entrant is to be told.
    pub fn abandon_upload(&self, upload: Upload, refusal: Refusal) -> LadderError {
        self.refuse(&upload, refusal, None)
    }

    /// Once this has returned, the upload is on the disk, and a later server would check it.
    pub fn finish_upload(&self, mut upload: Upload) -> LadderResult<(Added, Version)> {
        let stored = match &upload.in_time {
            Ok(_) => self.store_upload(&upload),
            Err(late) => Err(late.clone().into()),
        };
        upload.slot.is_used = stored.is_ok();
        match stored {
            Err(LadderError::Refused(refusal)) => {
                let kept = self.keep_refused(&upload.bot, upload.began, &upload.file)?;
                Err(self.refuse(&upload, refusal, kept))
            }
            stored => stored,
        }
    }

    /// Puts a trial in the queue, in place of its entrant's last one.
    pub fn finish_trial(&self, mut upload: Upload, trials: &TrialUploads) -> LadderResult<TrialReport> {
        let (submission, command) = self.read_upload(&upload)?;
        let max_mb = self.file.site.stored_mb;
        if submission.disk_bytes() > max_mb << 20 {
            return Err(Refusal::StorageFull { max_mb }.into());
        }
        let spec = BotSpec::new(upload.bot.clone(), Kind::Command(command));
        let mut files = TrialFiles { spec, folder: self.new_work_folder("trials")?.keep(), source: PathBuf::new() };
        files.source = intake::copy_into(&files.folder, &upload.bot, &submission)?;
        upload.slot.is_used = true;
        Ok(trials.add(&upload.bot, files))
    }

    fn new_work_folder(&self, inside: &str) -> Result<TempDir> {
        let parent = self.work(inside);
        let folder = fs::create_dir_all(&parent).and_then(|()| tempfile::tempdir_in(parent));
        folder.map_err(|error| Error::Failed(format!("cannot store an upload: {}", cause(&error))))
    }

    fn read_upload(&self, upload: &Upload) -> LadderResult<(Submission, Command)> {
        self.begin_change()?;
        // The settings may have changed while the file came in.
        self.check_has_sandbox()?;
        let original = Original::Alone(upload.file.clone());
        Ok(Content::read(&original, self.file.entry.as_ref(), false).map_err(Refusal::Unreadable)?)
    }

    fn store_upload(&self, upload: &Upload) -> LadderResult<(Added, Version)> {
        let (submission, command) = self.read_upload(upload)?;
        self.make_room(&upload.bot, submission.disk_bytes())?;
        Ok(self.store_submission(&upload.bot, &submission, command, &upload.note, Origin::Upload(upload.began))?)
    }

    fn refuse(&self, upload: &Upload, refusal: Refusal, file: Option<String>) -> LadderError {
        if upload.is_trial {
            return refusal.into();
        }
        // A late upload is late, whatever else is wrong with it.
        let refusal = upload.in_time.as_ref().err().cloned().unwrap_or(refusal);
        let reason = match &refusal {
            Refusal::Unreadable(why) => why.clone().bounded(),
            other => Explanation::from(other.to_string()),
        };
        let deadline = if let Refusal::Closed { since } = refusal { Some(since) } else { None };
        let event = Event { deadline, ..Event::new(&upload.bot, Act::Refused, None, Actor::Entrant) };
        match self.store.record_begun(&Event { time: upload.began, reason: Some(reason), file, ..event }) {
            Ok(()) => refusal.into(),
            Err(error) => error.into(),
        }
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
