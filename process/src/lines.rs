//! Splitting a program's output into answers, in bounded memory.

use std::io;
use std::ops::Range;

/// What the output holds so far.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Next {
    /// A line that is not blank, without its line ending.
    Line(Range<usize>),
    Incomplete,
    /// One line, or the blank lines before one, ran past the limit.
    Overflow,
}

pub(super) struct Lines {
    buffer: Box<[u8]>,
    limit: usize,
    start: usize,
    /// No newline lies between `start` and here.
    scanned: usize,
    end: usize,
    blank_bytes: usize,
}

impl Lines {
    pub(super) fn new(limit: usize) -> Lines {
        Lines { buffer: vec![0; limit + "\r\n".len()].into(), limit, start: 0, scanned: 0, end: 0, blank_bytes: 0 }
    }

    pub(super) fn next(&mut self) -> Next {
        while let Some(offset) = self.buffer[self.scanned..self.end].iter().position(|&byte| byte == b'\n') {
            let start = self.start;
            let newline = self.scanned + offset;
            self.start = newline + 1;
            self.scanned = newline + 1;
            let line = &self.buffer[start..newline];
            let without_byte_order_mark = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            if without_byte_order_mark.trim_ascii().is_empty() {
                self.blank_bytes += line.len() + 1;
                continue;
            }
            let length = line.strip_suffix(b"\r").unwrap_or(line).len();
            if length > self.limit || self.blank_bytes > self.limit {
                self.start = start;
                return Next::Overflow;
            }
            self.blank_bytes = 0;
            return Next::Line(start..start + length);
        }
        self.scanned = self.end;
        let is_full = self.end - self.start == self.buffer.len();
        if is_full || self.blank_bytes > self.limit { Next::Overflow } else { Next::Incomplete }
    }

    /// Reads more, after [`Next::Incomplete`]. This invalidates the ranges given out earlier.
    pub(super) fn fill(
        &mut self,
        read: impl FnOnce(&mut [u8]) -> io::Result<Option<usize>>,
    ) -> io::Result<Option<usize>> {
        if self.start < self.end {
            self.buffer.copy_within(self.start..self.end, 0);
        }
        self.scanned -= self.start;
        self.end -= self.start;
        self.start = 0;
        let count = read(&mut self.buffer[self.end..])?;
        self.end += count.unwrap_or(0);
        Ok(count)
    }

    pub(super) fn get(&self, line: Range<usize>) -> &[u8] {
        &self.buffer[line]
    }

    /// What has arrived and is not yet part of any answer.
    pub(super) fn rest(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The lines, and whether the limit of 8 was passed, when the output arrives in pieces of this size.
    fn split(mut output: &[u8], piece: u64) -> (Vec<Vec<u8>>, bool) {
        let mut lines = Lines::new(8);
        let mut found = Vec::new();
        loop {
            match lines.next() {
                Next::Line(line) => found.push(lines.get(line).to_vec()),
                Next::Overflow => return (found, true),
                Next::Incomplete if output.is_empty() => return (found, false),
                Next::Incomplete => {
                    lines.fill(|space| (&mut output).take(piece).read(space).map(Some)).unwrap();
                }
            }
        }
    }

    #[test]
    fn blank_lines_are_skipped_and_a_line_may_fill_the_limit() {
        assert_eq!(split(b"\n \r\n12345678\r\nb\nc", 3), (vec![b"12345678".to_vec(), b"b".to_vec()], false));
    }

    #[test]
    fn a_line_or_blank_lines_past_the_limit_overflow() {
        for output in ["123456789\n", "1234567890123", "\n\n\n\n\n\n\n\n\n"] {
            assert_eq!(split(output.as_bytes(), 100), (Vec::new(), true), "{output:?}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(500) })]

        #[test]
        fn how_the_output_is_cut_up_makes_no_difference(output in "[a\n\r ]{0,60}", piece in 2..20u64) {
            prop_assert_eq!(split(output.as_bytes(), piece), split(output.as_bytes(), 1));
        }
    }
}
