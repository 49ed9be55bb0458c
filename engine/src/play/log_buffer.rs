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
const FIRST_LINES: usize = 5;
const MAX_LINE_WIDTH: usize = 400;
const LAST_LINES: usize = 10;

struct Entry {
    moment: Moment,
    stream: Stream,
    bytes: Vec<u8>,
    /// On the note of a retry: the error and the time left that the bot was told.
    retry: Option<(String, u64)>,
}

impl Entry {
    fn new(moment: Moment, stream: Stream, bytes: impl Into<Vec<u8>>) -> Entry {
        Entry { moment, stream, bytes: bytes.into(), retry: None }
    }

    fn decode(&self, by: Side) -> LogEntry {
        let (retry_error, time_ms) = self.retry.clone().unzip();
        let text = text::from_bytes(&self.bytes).into();
        LogEntry { by, moment: self.moment, stream: self.stream, text, time_ms, retry_error }
    }
}

pub(super) struct LogBuffer {
    /// What the bot is being asked now.
    pub moment: Moment,
    entries: Vec<Entry>,
    stderr_bytes: usize,
    other_bytes: usize,
    tail: VecDeque<u8>,
}

impl LogBuffer {
    pub fn new() -> LogBuffer {
        let moment = Moment { message: None, shot: 0 };
        LogBuffer { moment, entries: Vec::new(), stderr_bytes: 0, other_bytes: 0, tail: VecDeque::new() }
    }

    pub fn stderr(&mut self, bytes: &[u8]) {
        let head = &bytes[..bytes.len().min(HEAD_BYTES.saturating_sub(self.stderr_bytes))];
        match self.entries.last_mut() {
            _ if head.is_empty() => {}
            Some(Entry { moment, stream: Stream::Stderr, bytes, .. }) if *moment == self.moment => bytes.extend(head),
            _ => self.entries.push(Entry::new(self.moment, Stream::Stderr, head)),
        }
        self.stderr_bytes += bytes.len();
        self.tail.extend(&bytes[bytes.len().saturating_sub(TAIL_BYTES)..]);
        self.tail.drain(..self.tail.len().saturating_sub(TAIL_BYTES));
    }

    /// Adds a line of protocol traffic, or a note.
    pub fn line(&mut self, stream: Stream, line: &[u8]) {
        let was_full = self.other_bytes > WIRE_BYTES;
        self.other_bytes += line.len();
        if self.other_bytes <= WIRE_BYTES {
            self.entries.push(Entry::new(self.moment, stream, line.trim_ascii_end()));
        } else if !was_full {
            let note = "traffic is capped at 4 MiB a game; the rest is left out";
            self.entries.push(Entry::new(self.moment, Stream::Note, note));
        }
    }

    /// Notes that the bot is asked again. This is never left out, as `rerun` needs it.
    pub fn retry(&mut self, error: &str, time_ms: u64) {
        let note = Entry::new(self.moment, Stream::Note, format!("asked again: {error}"));
        self.entries.push(Entry { retry: Some((error.to_owned(), time_ms)), ..note });
    }

    /// Where a crash explains itself: the end of this game's stderr, and before that the start of a long one.
    /// Python names the cause last, and Java first.
    pub fn both_ends(&mut self) -> String {
        let stderr_since = |moment: Option<Moment>| {
            let entries = self
                .entries
                .iter()
                .filter(|entry| entry.stream == Stream::Stderr && moment.is_none_or(|moment| moment == entry.moment));
            text::from_bytes(&Vec::from_iter(entries.flat_map(|entry| &entry.bytes).copied()))
        };
        let is_long = |text: &String| text.trim_end().lines().count() > LAST_LINES || text.len() > TAIL_BYTES;
        // A long answer to the last request starts with the cause. Earlier lines are the bot's ordinary log.
        let start = [Some(self.moment), None].into_iter().map(stderr_since).find(is_long).unwrap_or_default();
        let start: Vec<&str> = start.trim_end().lines().collect();
        let tail = self.tail();
        let end: Vec<&str> = tail.trim_end().lines().collect();
        let end = &end[end.len().saturating_sub(LAST_LINES)..];
        let before_end = if start.ends_with(end) { start.len() - end.len() } else { usize::MAX };
        let first = start.iter().take(before_end.min(FIRST_LINES)).map(|line| text::shorten(line, MAX_LINE_WIDTH));
        let gap = (!start.is_empty() && before_end > FIRST_LINES).then(|| "[...]".to_owned());
        Vec::from_iter(first.chain(gap).chain(end.iter().map(|&line| line.to_owned()))).join("\n")
    }

    pub fn tail(&mut self) -> String {
        text::from_bytes(self.tail.make_contiguous())
    }

    /// A copy of the entries for the current request.
    pub fn latest(&self, by: Side) -> Vec<LogEntry> {
        self.entries.iter().filter(|entry| entry.moment == self.moment).map(|entry| entry.decode(by)).collect()
    }

    /// Empties the log for the next game.
    pub fn take(&mut self, by: Side) -> Vec<LogEntry> {
        let LogBuffer { moment, mut entries, stderr_bytes, mut tail, .. } = std::mem::replace(self, LogBuffer::new());
        let past_head = stderr_bytes.saturating_sub(HEAD_BYTES);
        if past_head > TAIL_BYTES {
            let left_out = text::count((past_head - TAIL_BYTES) as u64, "byte");
            let note = format!("the log is capped at 64 KiB a game; {left_out} left out");
            entries.push(Entry::new(moment, Stream::Note, note));
        }
        if past_head > 0 {
            entries.push(Entry::new(moment, Stream::Stderr, tail.split_off(TAIL_BYTES.saturating_sub(past_head))));
        }
        entries.iter().map(|entry| entry.decode(by)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(length: usize) -> (String, Vec<LogEntry>) {
        let written: String = (0..length).map(|index| char::from(b'a' + (index % 23) as u8)).collect();
        let mut log = LogBuffer::new();
        written.as_bytes().chunks(5000).for_each(|chunk| log.stderr(chunk));
        (written, log.take(Side::First))
    }

    #[test]
    fn a_log_up_to_the_cap_is_kept_whole() {
        for length in [1, HEAD_BYTES, HEAD_BYTES + 1, HEAD_BYTES + TAIL_BYTES] {
            let (written, entries) = kept(length);
            assert_eq!(entries.into_iter().map(|entry| entry.text.raw().to_owned()).collect::<String>(), written);
        }
    }

    #[test]
    fn a_crash_shows_both_ends_of_its_stderr_and_no_line_twice() {
        let lines = |numbers: std::ops::Range<u32>| Vec::from_iter(numbers.map(|number| number.to_string())).join("\n");
        for count in [0, 3, 12, 15, 16, 50_000] {
            let mut log = LogBuffer::new();
            log.stderr(lines(0..count).as_bytes());
            let expected = if count <= 15 {
                lines(0..count)
            } else {
                format!("{}\n[...]\n{}", lines(0..5), lines(count - 10..count))
            };
            assert_eq!(log.both_ends(), expected);
        }
    }

    #[test]
    fn a_longer_log_keeps_both_ends_and_says_what_is_missing() {
        let (written, entries) = kept(HEAD_BYTES + TAIL_BYTES + 1000);
        assert_eq!(entries[0].text.raw(), &written[..HEAD_BYTES]);
        assert_eq!(entries[1].text.raw(), "the log is capped at 64 KiB a game; 1,000 bytes left out");
        assert_eq!(entries[2].text.raw(), &written[HEAD_BYTES + 1000..]);
    }
}
