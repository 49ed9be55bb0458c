//! A roster's file as rows and columns, however a spreadsheet saved it. It can be written back with a change.

use std::path::{Path, PathBuf};

use super::table::Field;
use crate::error::{Error, Result, cause};
use crate::text::{self, ReadError, Untrusted};

const MAX_BYTES: u64 = 4 << 20;
/// A spreadsheet may have a title above the row with the columns' names.
const MAX_ROWS_ABOVE_HEADER: usize = 20;

/// Where a roster is, and which of its columns say what.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RosterSetting {
    pub file: PathBuf,
    /// It tells the students apart, and picks their submissions.
    pub match_column: String,
    /// It has the public names. Without one, they are made up.
    pub name_column: Option<String>,
}

impl RosterSetting {
    pub(super) fn read(field: Field<'_>, folder: &Path) -> Result<RosterSetting> {
        if !field.is_table() {
            return Ok(RosterSetting::usual(folder.join(field.text()?.trim())));
        }
        let table = field.table(&["file", "match", "name"])?;
        let text = |key| table.read(key, |field| Ok(field.text()?.trim().to_owned()));
        let advice = "write it like { file = \"grades.csv\", match = \"ID\" }";
        let file = text("file")?.ok_or_else(|| field.error("`roster` has no `file`", advice))?;
        let match_column = text("match")?.unwrap_or("match".into());
        Ok(RosterSetting { file: folder.join(file), match_column, name_column: text("name")? })
    }

    fn usual(file: PathBuf) -> RosterSetting {
        RosterSetting { file, match_column: "match".into(), name_column: Some("name".into()) }
    }

    /// Whether its columns are `match` and `name`.
    pub fn is_usual(&self) -> bool {
        *self == RosterSetting::usual(self.file.clone())
    }

    pub(super) fn to_toml(&self) -> toml::Value {
        let file = self.file.to_string_lossy().into_owned();
        if self.is_usual() {
            return file.into();
        }
        let pairs =
            [("file", Some(file)), ("match", Some(self.match_column.clone())), ("name", self.name_column.clone())];
        toml::Value::Table(pairs.into_iter().filter_map(|(key, value)| Some((key.into(), value?.into()))).collect())
    }

    pub(super) fn refusal(&self, why: &str) -> Error {
        Error::Input(format!("cannot use the roster {}: {why}", text::path(&self.file)))
    }
}

/// A row, just as it is in the file.
pub(super) struct Record {
    pub(super) line: u64,
    pub(super) cells: Vec<String>,
}

pub struct Sheet {
    delimiter: u8,
    pub(super) records: Vec<Record>,
    /// The indexes of the record that names the columns, and of the two columns that the setting names.
    pub(super) header: usize,
    pub(super) match_at: usize,
    pub(super) name_at: Option<usize>,
}

impl Record {
    /// Tidied, and without the empty ones at its end.
    pub(super) fn values(&self) -> Vec<Untrusted> {
        let mut values: Vec<Untrusted> = self.cells.iter().map(|cell| Untrusted::name(cell)).collect();
        values.truncate(values.iter().rposition(|value| !value.is_empty()).map_or(0, |last| last + 1));
        values
    }

    /// An exact name goes before one in other letter case.
    fn column(&self, name: &str) -> Option<usize> {
        let name = Untrusted::name(name);
        let values = self.values();
        let in_any_case = || values.iter().position(|value| value.raw().to_lowercase() == name.raw().to_lowercase());
        values.iter().position(|value| *value == name).or_else(in_any_case)
    }
}

impl Sheet {
    pub fn read(setting: &RosterSetting) -> Result<Sheet> {
        let text = text::read_file(&setting.file, MAX_BYTES).map_err(|error| {
            setting.refusal(&match error {
                ReadError::Io(error) => format!("{}\nIts path is relative to the file that names it.", cause(&error)),
                ReadError::TooLarge => "it is over the limit of 4 MiB\nIs it the right file?".into(),
                ReadError::NotText(why) => format!("{why} In a spreadsheet, that is \"CSV UTF-8\"."),
            })
        })?;
        Sheet::parse(&text, setting).map_err(|why| setting.refusal(&why))
    }

    /// The delimiter is the first one that gives a header.
    pub(super) fn parse(text: &str, setting: &RosterSetting) -> Result<Sheet, String> {
        for delimiter in [b',', b';', b'\t'] {
            let mut filled = records(text, delimiter).enumerate().filter(|(_, record)| !record.values().is_empty());
            let found = filled.by_ref().take(MAX_ROWS_ABOVE_HEADER).find_map(|(index, record)| {
                let name_at = match &setting.name_column {
                    Some(name) => Some(record.column(name)?),
                    None => None,
                };
                Some((index, record.column(&setting.match_column)?, name_at))
            });
            if let Some((header, match_at, name_at)) = found {
                return Ok(Sheet { delimiter, records: records(text, delimiter).collect(), header, match_at, name_at });
            }
        }
        let first = text::shorten(&text::escape(text.trim_start().lines().next().unwrap_or_default()), 76);
        let wanted = match &setting.name_column {
            Some(name) => format!("columns `{}` and `{}`", text::escape(&setting.match_column), text::escape(name)),
            None => format!("column `{}`", text::escape(&setting.match_column)),
        };
        let advice = "For other columns, write roster = { file = \"grades.csv\", match = \"ID\", name = \"Team\" }.";
        Err(format!("it has no row that names the {wanted}\nIts first line is: {first}\n{advice}"))
    }

    /// Writes into a column, on the lines for which `value_on` gives something. Returns false if it had to add the column.
    pub fn fill(&mut self, column: &str, value_on: impl Fn(u64) -> Option<String>) -> bool {
        let header = &mut self.records[self.header];
        // Canvas writes an assignment's id after its name.
        let with_id = format!("{column} (");
        let found = header.column(column).or_else(|| header.cells.iter().position(|name| name.starts_with(&with_id)));
        let index = found.unwrap_or(header.cells.len());
        if found.is_none() {
            header.cells.push(column.to_owned());
        }
        for record in &mut self.records[self.header + 1..] {
            record.cells.resize(record.cells.len().max(index + 1), String::new());
            if let Some(value) = value_on(record.line) {
                record.cells[index] = value;
            }
        }
        found.is_some()
    }

    pub fn remove_lines(&mut self, lines: &[u64]) {
        self.records.retain(|record| !lines.contains(&record.line));
    }

    pub fn to_csv(&self) -> String {
        text::csv(self.records.iter().map(|record| &record.cells), self.delimiter)
    }
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    // Reading cannot fail: the text is in memory, and rows may have any length.
    reader.into_records().flatten().filter_map(|record| {
        Some(Record { line: record.position()?.line(), cells: record.iter().map(str::to_owned).collect() })
    })
}
