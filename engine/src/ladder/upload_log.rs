//! How many uploads each entrant has made in the last hour.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::refusal::Refusal;
use crate::system::lock;
use crate::text::Untrusted;

const HOUR: Duration = Duration::from_secs(60 * 60);

/// A server keeps one for as long as it runs.
#[derive(Clone, Default)]
pub struct UploadLog(Arc<Mutex<HashMap<Untrusted, RecentUploads>>>);

#[derive(Default)]
struct RecentUploads {
    counted: Vec<Instant>,
    /// Those that did not become a version, and are not counted.
    forgiven: Vec<Instant>,
    is_sending: bool,
}

/// An upload that is under way. Dropping it lets the entrant send another.
pub(super) struct Slot {
    log: UploadLog,
    bot: Untrusted,
    uploads_per_hour: usize,
    /// Unless this is set, the slot is given back. As many are given back in an hour as there are slots.
    pub(super) is_used: bool,
}

impl UploadLog {
    pub(super) fn take_slot(&self, bot: &Untrusted, uploads_per_hour: usize) -> Result<Slot, Refusal> {
        let mut all = lock(&self.0);
        let recent = all.entry(bot.clone()).or_default();
        recent.counted.retain(|time| time.elapsed() < HOUR);
        recent.forgiven.retain(|time| time.elapsed() < HOUR);
        if recent.is_sending {
            return Err(Refusal::AlreadySending);
        }
        if recent.counted.len() >= uploads_per_hour {
            let minutes_to_wait = HOUR.saturating_sub(recent.counted[0].elapsed()).as_secs() / 60 + 1;
            return Err(Refusal::HourlyLimit { uploads: uploads_per_hour, minutes_to_wait });
        }
        recent.counted.push(Instant::now());
        recent.is_sending = true;
        Ok(Slot { log: self.clone(), bot: bot.clone(), uploads_per_hour, is_used: false })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut all = lock(&self.log.0);
        let recent = all.entry(self.bot.clone()).or_default();
        recent.is_sending = false;
        if !self.is_used && recent.forgiven.len() < self.uploads_per_hour {
            recent.forgiven.extend(recent.counted.pop());
        }
    }
}
