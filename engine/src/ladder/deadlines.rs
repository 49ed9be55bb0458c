//! When entries close: for everyone, and for an entrant who has been given more time.

use std::fs::File;

use jiff::Timestamp;

use super::folder::{ENTRIES_LOCK, Ladder};
use super::refusal::Refusal;
use crate::config::LadderFile;
use crate::error::Result;
use crate::spec::{BotState, LADDER_FILE};
use crate::text::Untrusted;

impl Ladder {
    /// Whether entries are open for those who have no extension.
    pub(super) fn is_open_to_all(&self) -> bool {
        self.file.closed_since().is_none()
    }

    pub(super) fn check_open(&self, bot: &Untrusted) -> Result<Result<(), Refusal>> {
        Ok(check_open(&self.file, &BotState::of(&self.store.events_of(bot)?)))
    }

    /// Refuses if entries have closed for this bot. Otherwise no final chooses its field until the file is dropped.
    pub(super) fn keep_entries_open(&self, bot: &Untrusted) -> Result<Result<File, Refusal>> {
        let lock = self.lock(ENTRIES_LOCK).share()?;
        let state = BotState::of(&self.store.events_of(bot)?);
        // A final may have closed them since the settings were read, and found this lock free.
        let now = LadderFile::read(&self.path.join(LADDER_FILE));
        let is_open =
            check_open(&self.file, &state).and_then(|()| now.as_ref().map_or(Ok(()), |now| check_open(now, &state)));
        Ok(is_open.map(|()| lock))
    }
}

fn check_open(file: &LadderFile, state: &BotState) -> Result<(), Refusal> {
    match file.closes.map(|closes| state.own_deadline(closes, None)) {
        Some(since) if since <= Timestamp::now() => Err(Refusal::Closed { since }),
        _ => Ok(()),
    }
}
