//! One bot's time in one game: the move's own, and the bank.

use std::time::Duration;

use referee_process::Allowance;

use crate::spec::Limits;

pub(super) struct MoveClock {
    move_time: Duration,
    /// The bank as it stood when this move began.
    bank: Duration,
    /// The move's time so far, retries included.
    spent: Duration,
}

impl MoveClock {
    pub(super) fn new(limits: &Limits) -> MoveClock {
        let move_time = Duration::from_millis(limits.move_ms);
        let bank = Duration::from_millis(limits.bank_ms);
        MoveClock { move_time, bank, spent: Duration::ZERO }
    }

    pub(super) fn begin_move(&mut self) {
        self.bank = self.bank.saturating_sub(self.spent.saturating_sub(self.move_time));
        self.spent = Duration::ZERO;
    }

    /// Returns the move's time so far. Only whole microseconds count, as only those are stored for `rerun`.
    pub(super) fn charge(&mut self, took: Duration) -> Duration {
        self.spent += took - Duration::from_nanos((took.subsec_nanos() % 1000).into());
        self.spent
    }

    pub(super) fn allowance(&self) -> Allowance {
        Allowance {
            limit: (self.move_time + self.bank).saturating_sub(self.spent),
            free: self.move_time.saturating_sub(self.spent),
        }
    }

    /// What the bot is told.
    pub(super) fn time_ms(&self) -> u64 {
        self.allowance().limit.as_millis() as u64
    }
}
