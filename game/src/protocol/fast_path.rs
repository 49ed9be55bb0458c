//! Writes and reads the commonest messages without serde, which would cost a third of a turn's time.
//!
//! Only plain messages in the referee's own format are handled here, and the rest go to serde. The tests check that
//! both give the same result.

use super::{Reply, Report, Request, Shoot};
use crate::{Cell, ShotResult};

const RESULTS: [(ShotResult, &[u8]); 2] =
    [(ShotResult::Miss, br#"","result":"miss"}"#), (ShotResult::Hit, br#"","result":"hit"}"#)];

impl Request<'_> {
    /// Appends the message as compact JSON, as `serde_json` would.
    pub fn write_json(self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        match self {
            Request::Shoot(shoot) if shoot.error.is_none() => write_shoot(shoot, out),
            _ => serde_json::to_writer(out, &self),
        }
    }
}

impl Reply {
    /// Appends the answer as compact JSON, as `serde_json` would.
    pub fn write_json(&self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        let &Reply::Shot { shot } = self else { return serde_json::to_writer(out, self) };
        out.extend_from_slice(br#"{"shot":""#);
        write_cell(shot, out);
        out.extend_from_slice(br#""}"#);
        Ok(())
    }
}

impl Shoot {
    /// Replaces the message with the `shoot` on this line, reusing its memory. After an error it may hold anything.
    pub fn read_json(&mut self, line: &[u8]) -> serde_json::Result<()> {
        if Cursor(line).shoot(self).is_none() {
            *self = serde_json::from_slice(line)?;
        }
        Ok(())
    }
}

/// Reads `{"shot":"B3"}`, with or without the space that Python puts after the colon.
pub(super) fn read_shot(line: &[u8]) -> Option<Cell> {
    let mut cursor = Cursor(line);
    cursor.skip(br#"{"shot":""#).or_else(|| cursor.skip(br#"{"shot": ""#))?;
    let cell = cursor.cell()?;
    (cursor.0 == br#""}"#).then_some(cell)
}

fn write_shoot(shoot: &Shoot, out: &mut Vec<u8>) -> serde_json::Result<()> {
    out.extend_from_slice(br#"{"type":"shoot","board":["#);
    for row in shoot.board.rows() {
        out.push(b'"');
        out.extend_from_slice(row);
        out.extend_from_slice(br#"","#);
    }
    end_list(out, br#"],"afloat":["#);
    for &length in &shoot.afloat {
        write_number(length as u64, out);
        out.push(b',');
    }
    end_list(out, br#"],"shots_left":"#);
    write_number(shoot.shots_left as u64, out);
    out.extend_from_slice(br#","results":["#);
    write_reports(&shoot.results, out)?;
    end_list(out, br#"],"incoming":["#);
    write_reports(&shoot.incoming, out)?;
    end_list(out, br#"],"time_ms":"#);
    write_number(shoot.time_ms, out);
    out.push(b'}');
    Ok(())
}

fn write_reports(reports: &[Report], out: &mut Vec<u8>) -> serde_json::Result<()> {
    for report in reports {
        let is_plain = report.ship.is_none() && report.length.is_none() && report.cells.is_empty();
        if let Some((_, ending)) = RESULTS.iter().find(|(result, _)| is_plain && *result == report.result) {
            out.extend_from_slice(br#"{"cell":""#);
            write_cell(report.cell, out);
            out.extend_from_slice(ending);
        } else {
            serde_json::to_writer(&mut *out, report)?;
        }
        out.push(b',');
    }
    Ok(())
}

/// Drops the comma after the last item, and then appends `ending`.
#[inline]
fn end_list(out: &mut Vec<u8>, ending: &[u8]) {
    out.pop_if(|last| *last == b',');
    out.extend_from_slice(ending);
}

#[inline]
fn write_cell(cell: Cell, out: &mut Vec<u8>) {
    out.push(b'A' + cell.column() as u8);
    write_number(cell.row() as u64 + 1, out);
}

#[inline]
fn write_number(number: u64, out: &mut Vec<u8>) {
    if number >= 10 {
        write_number(number / 10, out);
    }
    out.push(b'0' + (number % 10) as u8);
}

/// Holds the unread part of a line. Each method consumes something from its front, or returns `None`.
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    fn shoot(&mut self, shoot: &mut Shoot) -> Option<()> {
        shoot.board.clear();
        shoot.afloat.clear();
        shoot.error = None;
        self.skip(br#"{"type":"shoot","board":["#)?;
        let columns = self.0.iter().skip(1).position(|&byte| byte == b'"')?;
        self.list(|cursor| {
            cursor.skip(b"\"")?;
            shoot.board.push_row(cursor.0.split_off(..columns)?)?;
            cursor.skip(b"\"")
        })?;
        self.skip(br#","afloat":["#)?;
        self.list(|cursor| {
            shoot.afloat.push(cursor.number()? as usize);
            Some(())
        })?;
        self.skip(br#","shots_left":"#)?;
        shoot.shots_left = self.number()? as usize;
        self.skip(br#","results":["#)?;
        self.reports(&mut shoot.results)?;
        self.skip(br#","incoming":["#)?;
        self.reports(&mut shoot.incoming)?;
        self.skip(br#","time_ms":"#)?;
        shoot.time_ms = self.number()?.into();
        matches!(self.0, b"}" | b"}\n").then_some(())
    }

    fn reports(&mut self, reports: &mut Vec<Report>) -> Option<()> {
        reports.clear();
        self.list(|cursor| {
            let start = cursor.0;
            if let Some(report) = cursor.plain_report() {
                reports.push(report);
            } else {
                // Serde reads this one report, and the cursor goes on from where it stopped.
                let mut values = serde_json::Deserializer::from_slice(start).into_iter();
                reports.push(values.next()?.ok()?);
                cursor.0 = &start[values.byte_offset()..];
            }
            Some(())
        })
    }

    #[inline]
    fn plain_report(&mut self) -> Option<Report> {
        self.skip(br#"{"cell":""#)?;
        let cell = self.cell()?;
        let &(result, _) = RESULTS.iter().find(|(_, ending)| self.skip(ending).is_some())?;
        Some(Report { cell, result, ship: None, length: None, cells: Vec::new() })
    }

    /// Reads a list's items and its closing bracket.
    #[inline]
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        if self.0.first() != Some(&b']') {
            item(self)?;
            while self.skip(b",").is_some() {
                item(self)?;
            }
        }
        self.skip(b"]")
    }

    #[inline]
    fn cell(&mut self) -> Option<Cell> {
        let column = self.0.split_off_first()?.checked_sub(b'A')?;
        Cell::new(self.number()? as usize - 1, column.into())
    }

    /// Reads a positive number. Any that starts with 0 is left to serde, because JSON forbids leading zeros.
    #[inline]
    fn number(&mut self) -> Option<u32> {
        let mut number: u32 = 0;
        while let [digit @ b'0'..=b'9', rest @ ..] = self.0 {
            number = number.checked_mul(10)?.checked_add((digit - b'0').into())?;
            if number == 0 {
                return None;
            }
            self.0 = rest;
        }
        (number > 0).then_some(number)
    }

    #[inline]
    fn skip(&mut self, text: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(text)?;
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PLAIN: &str = r#"{"type":"shoot","board":["ox.","?#."],"afloat":[12,2],"shots_left":1,"results":[{"cell":"A1","result":"miss"},{"cell":"Z26","result":"hit"}],"incoming":[{"cell":"B2","result":"sunk","ship":"a","length":1}],"time_ms":1000}"#;

    /// Returns copies of the line that each have one byte deleted, inserted or replaced.
    fn mutations(line: &str) -> Vec<Vec<u8>> {
        let line = line.as_bytes();
        let insertions = br#"09AZa[]{},:"\ .-e"#.iter().map(|&byte| vec![byte]).chain([vec![], vec![0xff]]);
        let mut mutations = Vec::new();
        for inserted in insertions {
            for deleted in [0, 1] {
                for at in 0..line.len() {
                    mutations.push([&line[..at], &inserted, &line[at + deleted..]].concat());
                }
            }
        }
        mutations
    }

    #[test]
    fn an_ordinary_shoot_takes_the_fast_path_both_ways() {
        let mut shoot = Shoot::default();
        let mut written = Vec::new();
        Cursor(PLAIN.as_bytes()).shoot(&mut shoot).unwrap();
        write_shoot(&shoot, &mut written).unwrap();
        assert_eq!(str::from_utf8(&written), Ok(PLAIN));
    }

    #[test]
    fn a_reused_message_reads_any_line_as_serde_does() {
        let mut shoot = Shoot::default();
        for line in mutations(PLAIN) {
            shoot.retry("left over".into());
            let read = shoot.read_json(&line).ok().map(|()| shoot.clone());
            assert_eq!(read, serde_json::from_slice(&line).ok(), "{}", line.escape_ascii());
        }
    }

    #[test]
    fn every_shot_is_written_as_serde_does() {
        for reply in Cell::grid(26, 26).map(|shot| Reply::Shot { shot }) {
            let mut written = Vec::new();
            reply.write_json(&mut written).unwrap();
            assert_eq!(written, serde_json::to_vec(&reply).unwrap());
        }
    }

    #[test]
    fn a_shot_is_read_only_where_serde_agrees() {
        for spelling in [r#"{"shot":"B13"}"#, r#"{"shot": "B13"}"#] {
            assert_eq!(read_shot(spelling.as_bytes()), "B13".parse().ok());
            for (line, cell) in mutations(spelling).iter().filter_map(|line| Some((line, read_shot(line)?))) {
                assert_eq!(serde_json::from_slice(line).ok(), Some(serde_json::json!({"shot": cell})));
            }
        }
    }
}
