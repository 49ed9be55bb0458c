//! The cap on how much of one bot's stderr is kept.

use super::log::{LogEntry, Stream};

#[derive(Clone, Copy, Debug)]
pub struct LogCap {
    max_bytes: u64,
    used_bytes: u64,
    /// What the log says where the stderr stops.
    note: &'static str,
}

impl LogCap {
    /// What an entry costs besides its text, so that many short entries also reach the cap.
    pub const ENTRY_BYTES: u64 = 100;

    pub fn new(max_bytes: u64, note: &'static str) -> LogCap {
        LogCap { max_bytes, used_bytes: 0, note }
    }

    /// The same cap, for a log that already holds entries of this cost.
    pub fn already_used(self, bytes: u64) -> LogCap {
        LogCap { used_bytes: bytes, ..self }
    }

    /// What to keep of an entry. The stderr entry that passes the cap becomes the note, and later ones are dropped.
    /// The other streams are always kept.
    pub fn admit(&mut self, entry: LogEntry) -> Option<LogEntry> {
        if entry.stream != Stream::Stderr {
            return Some(entry);
        }
        if self.used_bytes > self.max_bytes {
            return None;
        }
        self.used_bytes += LogCap::ENTRY_BYTES + entry.text.raw().len() as u64;
        if self.used_bytes > self.max_bytes {
            return Some(LogEntry { stream: Stream::Note, text: self.note.into(), ..entry });
        }
        Some(entry)
    }
}

#[cfg(test)]
mod tests {
    use referee_game::Side;

    use super::*;
    use crate::record::Moment;

    fn entry(stream: Stream, text: &str) -> LogEntry {
        let moment = Moment { message: None, shot: 0 };
        LogEntry { by: Side::First, moment, stream, text: text.into(), time_ms: None, retry_error: None }
    }

    #[test]
    fn stderr_ends_in_one_note_and_other_streams_go_on() {
        let mut cap = LogCap::new(250, "full").already_used(100);
        assert_eq!(cap.admit(entry(Stream::Stderr, "a")), Some(entry(Stream::Stderr, "a")));
        assert_eq!(cap.admit(entry(Stream::Stderr, "b")), Some(entry(Stream::Note, "full")));
        assert_eq!(cap.admit(entry(Stream::Stderr, "c")), None);
        assert_eq!(cap.admit(entry(Stream::Sent, "d")), Some(entry(Stream::Sent, "d")));
    }
}
