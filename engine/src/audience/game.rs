//! A game, with only what one viewer may read of it.

use std::mem;

use referee_game::{BySide, Side};

use super::redact::Redactor;
use crate::record::{Fault, GameRecord, LogEntry};
use crate::results::Contest;
use crate::text::Untrusted;

/// Only [`Audience::game`](super::Audience::game) makes one, so code that takes one has nothing left to hide.
pub struct VisibleGame<'a> {
    contest: &'a Contest,
    /// Its faults are redacted, and its log is empty.
    record: GameRecord,
    is_own: BySide<bool>,
    /// A page leaves most long logs out, so the log is redacted only when it is asked for.
    unredacted_log: Vec<LogEntry>,
}

impl<'a> VisibleGame<'a> {
    pub(super) fn new(contest: &'a Contest, mut record: GameRecord, is_own: BySide<bool>) -> VisibleGame<'a> {
        let mut unredacted_log = mem::take(&mut record.log);
        unredacted_log.retain(|entry| is_own[entry.by]);
        for fault in &mut record.faults {
            let redactor = Redactor::of_bot(contest, record.bots[fault.by], is_own[fault.by]);
            *fault = if is_own[fault.by] { redactor.fault(fault) } else { without_evidence(fault, &redactor) };
        }
        VisibleGame { contest, record, is_own, unredacted_log }
    }

    /// The game without its log.
    pub fn record(&self) -> &GameRecord {
        &self.record
    }

    /// Whether this side is the viewer's own bot. Only then do its faults have their evidence.
    pub fn is_own(&self, side: Side) -> bool {
        self.is_own[side]
    }

    pub fn has_log(&self) -> bool {
        !self.unredacted_log.is_empty()
    }

    /// About how long the log is. This is much quicker than [`VisibleGame::log`].
    pub fn log_bytes(&self) -> usize {
        self.unredacted_log.iter().map(|entry| entry.text.raw().len()).sum()
    }

    /// What the viewer's own bot logged.
    pub fn log(&self) -> Vec<LogEntry> {
        let redactors = self.record.bots.map(|bot| Redactor::of_bot(self.contest, bot, true));
        self.unredacted_log.iter().map(|entry| redactors[entry.by].log_entry(entry)).collect()
    }

    pub fn into_record_with_log(self) -> GameRecord {
        GameRecord { log: self.log(), ..self.record }
    }
}

/// Another bot's fault: what happened, but not what the bot was sent or wrote.
fn without_evidence(fault: &Fault, redactor: &Redactor<'_>) -> Fault {
    Fault {
        by: fault.by,
        message: fault.message,
        reason: fault.reason,
        detail: redactor.untrusted(&fault.detail),
        asked: Untrusted::default(),
        reply: Untrusted::default(),
        hint: Untrusted::default(),
        stderr: Untrusted::default(),
        predates_rerun: fault.predates_rerun,
    }
}
