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
    match roster.rows.iter().find(is_builtin) {
        Some(Row { line, name, .. }) => {
            Err(refuse(&format!("line {line}: a builtin is named {name}\nChoose another name.")))
        }
        None => Ok(roster),
    }
}

type Record = (u64, Vec<Untrusted>);

/// The rows that are not empty, each with its line number.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    // Reading cannot fail: the text is in memory, and rows may have any length.
    reader.into_records().flatten().filter_map(|record| {
        let mut values: Vec<Untrusted> = record.iter().map(Untrusted::name).collect();
        values.truncate(values.iter().rposition(|value| !value.is_empty())? + 1);
        Some((record.position()?.line(), values))
    })
}

fn parse(text: &str) -> Result<RosterFile, String> {
    let position =
        |header: &[Untrusted], name| header.iter().position(|column| column.raw().eq_ignore_ascii_case(name));
    // The separator is the one that gives a row with both required columns.
    let found = [b',', b';', b'\t'].into_iter().find_map(|delimiter| {
        let mut records = records(text, delimiter);
        let header = records
            .by_ref()
            .take(MAX_ROWS_ABOVE_HEADER)
            .find_map(|(_, header)| Some(([position(&header, "match")?, position(&header, "name")?], header)))?;
        Some((header, records))
    });
    let Some((([pattern_at, name_at], mut columns), records)) = found else {
        let first = text::shorten(&text::escape(text.trim_start().lines().next().unwrap_or_default()), 76);
        return Err(format!("it has no row that names the columns `match` and `name`\nIts first line is: {first}"));
    };
    (columns[pattern_at], columns[name_at]) = ("match".into(), "name".into());
    if columns.len() > MAX_COLUMNS {
        return Err(format!("it is over the limit of {MAX_COLUMNS} columns\nRemove those that the marks do not need."));
    }
    let (mut rows, mut lines_by_pattern, mut lines_by_name) = (Vec::new(), HashMap::new(), HashMap::new());
    for (line, mut values) in records {
        let refuse = |why: &str| format!("line {line}: {why}");
        if rows.len() == MAX_ROWS {
            return Err(refuse("it is over the limit of 10,000 rows\nIs it the right file?"));
        }
        if values.len() > columns.len() {
            return Err(refuse("it has more values than there are columns\nPut quotes around a value with a comma."));
        }
        values.resize(columns.len(), Untrusted::default());
        let (pattern, name) = (values[pattern_at].raw().to_lowercase(), values[name_at].clone());
        if pattern.is_empty() || pattern.contains('\n') {
            return Err(refuse(
                "`match` is empty, or has an unclosed quote\nGive it a part of that entry's file name.",
            ));
        }
        if name.raw().contains('\n') {
            return Err(refuse("`name` runs over several lines\nIs a quote left unclosed?"));
        }
        check_name(&name).map_err(|rule| refuse(&format!("{rule}\nFill in `name` with the entry's public name.")))?;
        let repeats = [
            ("match", lines_by_pattern.insert(pattern.clone(), line)),
            ("name", lines_by_name.insert(name.clone(), line)),
        ];
        if let Some((column, Some(earlier))) = repeats.into_iter().find(|(_, earlier)| earlier.is_some()) {
            return Err(refuse(&format!("its `{column}` is the same as on line {earlier}\nGive each row its own.")));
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
