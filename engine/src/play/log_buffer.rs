//! One bot's log for one game, in bounded memory.

use std::collections::VecDeque;

use referee_game::Side;

use crate::record::{LogEntry, Moment, Stream};
use crate::text;

/// The start of a game's stderr is kept up to here, and after that only its end.
const HEAD_BYTES: usize = 60 * 1024;
const TAIL_BYTES: usize = 4 * 1024;
/// Several times the traffic of the longest legal game on the largest board.
const WIRE_BYTES: usize = 4 * 1024 * 1024;
const LAST_LINES: usize = 10;

pub struct Journal {
    /// What the bot is being asked now.
    pub moment: Moment,
    entries: Vec<(Moment, Stream, Vec<u8>)>,
    stderr_bytes: usize,
    other_bytes: usize,
    tail: VecDeque<u8>,
}

impl Journal {
    pub fn new() -> Journal {
        let moment = Moment { message: None, shot: 0 };
        Journal { moment, entries: Vec::new(), stderr_bytes: 0, other_bytes: 0, tail: VecDeque::new() }
    }

    pub fn stderr(&mut self, bytes: &[u8]) {
        let head = &bytes[..bytes.len().min(HEAD_BYTES.saturating_sub(self.stderr_bytes))];
        match self.entries.last_mut() {
            _ if head.is_empty() => {}
            Some((moment, Stream::Stderr, text)) if *moment == self.moment => text.extend(head),
            _ => self.entries.push((self.moment, Stream::Stderr, head.to_vec())),
        }
        self.stderr_bytes += bytes.len();
        self.tail.extend(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    /// A line of wire traffic, or a note.
    pub fn line(&mut self, stream: Stream, line: &[u8]) {
        let was_full = self.other_bytes > WIRE_BYTES;
        self.other_bytes += line.len();
        if self.other_bytes <= WIRE_BYTES {
            self.entries.push((self.moment, stream, line.trim_ascii_end().to_vec()));
        } else if !was_full {
            self.entries.push((
                self.moment,
                Stream::Note,
                b"traffic is capped at 4 MiB a game; the rest is left out".into(),
            ));
        }
    }

    /// The end of this game's stderr, which is where a crash explains itself.
    pub fn last_lines(&mut self) -> String {
        let tail = text::from_bytes(self.tail.make_contiguous());
        let lines: Vec<&str> = tail.trim_end().lines().collect();
        lines[lines.len().saturating_sub(LAST_LINES)..].join("\n")
    }

    /// A copy of the entries of this moment.
    pub fn latest(&self, by: Side) -> Vec<LogEntry> {
        let entries = self.entries.iter().filter(|(moment, ..)| *moment == self.moment);
        entries
            .map(|&(moment, stream, ref bytes)| LogEntry { by, moment, stream, text: text::from_bytes(bytes) })
            .collect()
    }

    /// Empties the journal for the next game.
    pub fn take(&mut self, by: Side) -> Vec<LogEntry> {
        let Journal { moment, mut entries, stderr_bytes, mut tail, .. } = std::mem::replace(self, Journal::new());
        let past_head = stderr_bytes.saturating_sub(HEAD_BYTES);
        if past_head > TAIL_BYTES {
            let left_out = text::count((past_head - TAIL_BYTES) as u64, "byte");
            entries.push((
                moment,
                Stream::Note,
                format!("the log is capped at 64 KiB a game; {left_out} left out").into(),
            ));
        }
        if past_head > 0 {
            entries.push((moment, Stream::Stderr, tail.drain(TAIL_BYTES.saturating_sub(past_head)..).collect()));
        }
        entries
            .into_iter()
            .map(|(moment, stream, bytes)| LogEntry { by, moment, stream, text: text::from_bytes(&bytes) })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(length: usize) -> (String, Vec<LogEntry>) {
        let written: String = (0..length).map(|index| char::from(b'a' + (index % 23) as u8)).collect();
        let mut journal = Journal::new();
        written.as_bytes().chunks(5000).for_each(|chunk| journal.stderr(chunk));
        (written, journal.take(Side::First))
    }

    #[test]
    fn a_log_up_to_the_cap_is_kept_whole() {
        for length in [1, HEAD_BYTES, HEAD_BYTES + 1, HEAD_BYTES + TAIL_BYTES] {
            let (written, entries) = kept(length);
            assert_eq!(entries.into_iter().map(|entry| entry.text).collect::<String>(), written);
        }
    }

    #[test]
    fn a_longer_log_keeps_both_ends_and_says_what_is_missing() {
        let (written, entries) = kept(HEAD_BYTES + TAIL_BYTES + 1000);
        assert_eq!(entries[0].text, written[..HEAD_BYTES]);
        assert_eq!(entries[1].text, "the log is capped at 64 KiB a game; 1,000 bytes left out");
        assert_eq!(entries[2].text, written[HEAD_BYTES + 1000..]);
    }
}
