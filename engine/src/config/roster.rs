//! Reading a roster: a CSV file as a spreadsheet saves it.

use std::collections::HashMap;
use std::path::Path;

use super::bots::{ListedBot, check_name};
use crate::error::{Error, Result, cause};
use crate::text::{self, ReadError, Untrusted};

const MAX_BYTES: u64 = 4 << 20;
const MAX_ROWS: usize = 10_000;
const MAX_COLUMNS: usize = 200;
/// A spreadsheet may have a title above the row with the columns' names.
const MAX_ROWS_ABOVE_HEADER: usize = 20;

pub(super) struct RosterFile {
    pub(super) columns: Vec<Untrusted>,
    pub(super) rows: Vec<Row>,
}

pub(super) struct Row {
    pub(super) line: u64,
    /// The text that picks an entry, in lower case.
    pub(super) pattern: String,
    pub(super) name: Untrusted,
    pub(super) values: Vec<Untrusted>,
}

pub(super) fn read(path: &Path, listed: &[ListedBot]) -> Result<RosterFile> {
    let refuse = |why: &str| Error::Input(format!("cannot use the roster {}: {why}", text::path(path)));
    let text = text::read_file(path, MAX_BYTES).map_err(|error| match error {
        ReadError::Io(error) => refuse(&format!("{}\nIts path is relative to the file that names it.", cause(&error))),
        ReadError::TooLarge => refuse("it is over the limit of 4 MiB\nIs it the right file?"),
        ReadError::NotText(why) => refuse(&format!("{why} In a spreadsheet, that is \"CSV UTF-8\".")),
    })?;
    let roster = parse(&text).map_err(|why| refuse(&why))?;
    let is_builtin = |row: &&Row| listed.iter().any(|bot| bot.spec.command().is_none() && bot.spec.name == row.name);
    if let Some(Row { line, name, .. }) = roster.rows.iter().find(is_builtin) {
        return Err(refuse(&format!("line {line}: a builtin is named {name}\nChoose another name.")));
    }
    Ok(roster)
}

type Record = (u64, Vec<Untrusted>);

/// The rows that are not empty, each with its line number.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    // Reading cannot fail: the text is in memory, and rows may have any length.
    reader.into_records().flatten().filter_map(|record| {
        let mut values: Vec<Untrusted> = record.iter().map(Untrusted::name).collect();
        let last_filled = values.iter().rposition(|value| !value.is_empty())?;
        values.truncate(last_filled + 1);
        Some((record.position()?.line(), values))
    })
}

/// The row that names the columns.
struct Header {
    columns: Vec<Untrusted>,
    /// The index of the column `match`.
    pattern_at: usize,
    /// The index of the column `name`.
    name_at: usize,
}

impl Header {
    /// `None` unless the row has both required columns.
    fn of(columns: Vec<Untrusted>) -> Option<Header> {
        let position = |name| columns.iter().position(|column| column.raw().eq_ignore_ascii_case(name));
        let pattern_at = position("match")?;
        let name_at = position("name")?;
        Some(Header { columns, pattern_at, name_at })
    }
}

/// The header, and the records below it. The delimiter is the first one that gives a header.
fn find_header(text: &str) -> Option<(Header, impl Iterator<Item = Record>)> {
    for delimiter in [b',', b';', b'\t'] {
        let mut records = records(text, delimiter);
        let header = records.by_ref().take(MAX_ROWS_ABOVE_HEADER).find_map(|(_, values)| Header::of(values));
        if let Some(header) = header {
            return Some((header, records));
        }
    }
    None
}

fn parse(text: &str) -> Result<RosterFile, String> {
    let Some((Header { mut columns, pattern_at, name_at }, records)) = find_header(text) else {
        let first = text.trim_start().lines().next().unwrap_or_default();
        let first = text::shorten(&text::escape(first), 76);
        return Err(format!("it has no row that names the columns `match` and `name`\nIts first line is: {first}"));
    };
    columns[pattern_at] = "match".into();
    columns[name_at] = "name".into();
    if columns.len() > MAX_COLUMNS {
        return Err(format!("it is over the limit of {MAX_COLUMNS} columns\nRemove those that the marks do not need."));
    }
    let mut rows = Vec::new();
    let mut lines_by_pattern = HashMap::new();
    let mut lines_by_name = HashMap::new();
    for (line, mut values) in records {
        let refuse = |why: &str| format!("line {line}: {why}");
        if rows.len() == MAX_ROWS {
            return Err(refuse("it is over the limit of 10,000 rows\nIs it the right file?"));
        }
        if values.len() > columns.len() {
            return Err(refuse("it has more values than there are columns\nPut quotes around a value with a comma."));
        }
        values.resize(columns.len(), Untrusted::default());
        let pattern = values[pattern_at].raw().to_lowercase();
        let name = values[name_at].clone();
        if pattern.is_empty() || pattern.contains('\n') {
            return Err(refuse(
                "`match` is empty, or has an unclosed quote\nGive it a part of that entry's file name.",
            ));
        }
        if name.raw().contains('\n') {
            return Err(refuse("`name` runs over several lines\nIs a quote left unclosed?"));
        }
        check_name(&name).map_err(|rule| refuse(&format!("{rule}\nFill in `name` with the entry's public name.")))?;
        let repeated = |column: &str, earlier: u64| {
            refuse(&format!("its `{column}` is the same as on line {earlier}\nGive each row its own."))
        };
        if let Some(earlier) = lines_by_pattern.insert(pattern.clone(), line) {
            return Err(repeated("match", earlier));
        }
        if let Some(earlier) = lines_by_name.insert(name.clone(), line) {
            return Err(repeated("name", earlier));
        }
        rows.push(Row { line, pattern, name, values });
    }
    Ok(RosterFile { columns, rows })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<Vec<Untrusted>> {
        parse(text).unwrap().rows.into_iter().map(|row| row.values).collect()
    }

    #[test]
    fn a_roster_means_the_same_however_a_spreadsheet_saved_it() {
        let plain = "match,name,student\n007,Falcon,\"Lovelace, Ada\"\nbo,Heron\n";
        assert_eq!(values(plain)[0], ["007", "Falcon", "Lovelace, Ada"].map(Untrusted::from));
        for saved in [
            "match;name;student\n007;Falcon;Lovelace, Ada\nbo;Heron;\n;;\n",
            "Match\tNAME \tstudent\t\n 007\tFalcon\tLovelace, Ada\t\n\nbo\tHeron",
            "sep=;\n\"match\";\"name\";\"student\"\n\"007\";\"Falcon\";\"Lovelace, Ada\"\n\"bo\";\"Heron\";\"\"",
            "Class 4b,,\n,,\nmatch,name,student\n007,Falcon,\"Lovelace, Ada\"\nbo,Heron,\n",
        ] {
            assert_eq!(values(saved), values(plain), "{saved}");
        }
    }

    #[test]
    fn a_wrong_roster_is_refused_with_its_line() {
        for (text, problem) in [
            ("id,name\n1,a", "no row that names the columns"),
            ("match,name\n1,a\n2,a", "line 3: its `name` is the same as on line 2"),
            ("match,name\nx,a\nX,b", "line 3: its `match` is the same"),
            ("match,name\n1,Lovelace, Ada", "line 2: it has more values"),
            ("match,name\n,a", "line 2: `match` is empty"),
            ("match,name\n1,", "line 2: a name has 1 to"),
            ("match,name\n1,\"a\n2,b", "line 2: `name` runs over several lines"),
        ] {
            let refusal = parse(text).err().unwrap();
            assert!(refusal.contains(problem), "{refusal}");
        }
    }
}
