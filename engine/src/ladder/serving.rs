//! What a server does to a ladder as it starts.

use std::fs::{self, File};

use super::folder::Ladder;
use super::refusal::{LadderResult, Refusal};
use crate::error::{Error, Result, cause};
use crate::text;

/// For as long as this is kept, no other server can take the ladder's uploads.
pub struct Serving {
    _lock: File,
}

impl Ladder {
    /// Makes sure that this machine can play the ladder, and clears away the uploads that a killed server was receiving.
    pub fn begin_serving(&self) -> LadderResult<Serving> {
        self.begin_change()?;
        self.host()?;
        let lock = self.try_lock("serve")?.ok_or(Refusal::AlreadyServed)?;
        let uploads = self.work("uploads");
        let _ = fs::remove_dir_all(&uploads);
        fs::create_dir(&uploads)
            .map_err(|error| Error::Input(format!("cannot make {}: {}", text::path(&uploads), cause(&error))))?;
        Ok(Serving { _lock: lock })
    }

    /// Invitations lead to this address, unless the settings have a `url`.
    pub fn remember_address(&self, url: &str) -> Result<()> {
        let written = fs::create_dir_all(self.work("")).and_then(|()| fs::write(self.work("address"), url));
        written.map_err(|error| Error::Input(format!("cannot write to the ladder's folder: {}", cause(&error))))
    }
}
