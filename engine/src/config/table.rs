//! Reading typed values out of TOML, with an error that shows the line for each one that is wrong.
//!
//! Serde's derive cannot suggest a key or say which table it belongs in, so the tree is walked by hand.

use std::ops::{Range, RangeInclusive};

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::source::Source;
use super::{bots, limits, rules, tournament_file};
use crate::error::{Error, Result};
use crate::text;

/// A table whose keys are all known.
pub(super) struct Table<'a> {
    source: &'a Source,
    entries: &'a DeTable<'a>,
}

/// A value, and the key that it stands under.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    source: &'a Source,
    pub(super) key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn new(source: &'a Source, entries: &'a DeTable<'a>, known: &[&str]) -> Result<Table<'a>> {
        let unknown = entries.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        match unknown.min_by_key(|key| key.span().start) {
            Some(key) => {
                Err(source.error(key.span(), &format!("unknown key `{key}`"), &key_advice(key.get_ref(), known)))
            }
            None => Ok(Table { source, entries }),
        }
    }

    pub(super) fn get(&self, key: &str) -> Option<Field<'a>> {
        let (key, value) = self.entries.get_key_value(key)?;
        Some(Field { source: self.source, key: key.get_ref(), value })
    }

    pub(super) fn text(&self, key: &str) -> Result<Option<&'a str>> {
        self.get(key).map(|field| field.text()).transpose()
    }

    pub(super) fn number<N: TryFrom<u64>>(&self, key: &str, range: RangeInclusive<u64>) -> Result<Option<N>> {
        self.get(key).map(|field| field.number(range)).transpose()
    }

    pub(super) fn flag(&self, key: &str) -> Result<Option<bool>> {
        let read = |field: Field<'_>| field.value.get_ref().as_bool().ok_or_else(|| field.mismatch("true or false"));
        self.get(key).map(read).transpose()
    }

    pub(super) fn choice<T: Copy>(&self, key: &str, options: &[(&str, T)]) -> Result<Option<T>> {
        let read = |field: Field<'_>| {
            let text = field.text()?;
            choose(text, options).map_err(|advice| field.error(&format!("`{key}` cannot be {text:?}"), &advice))
        };
        self.get(key).map(read).transpose()
    }

    pub(super) fn table(&self, key: &str, known: &[&str]) -> Result<Option<Table<'a>>> {
        self.get(key).map(|field| field.table(known)).transpose()
    }
}

impl<'a> Field<'a> {
    pub(super) fn error(&self, problem: &str, advice: &str) -> Error {
        self.source.error(self.span(), problem, advice)
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.value.span()
    }

    pub(super) fn is_table(&self) -> bool {
        self.value.get_ref().is_table()
    }

    pub(super) fn is_text(&self) -> bool {
        self.value.get_ref().is_str()
    }

    pub(super) fn text(&self) -> Result<&'a str> {
        match self.value.get_ref().as_str() {
            Some(text) if text.contains('\0') => Err(self.error("text cannot hold a NUL character", "")),
            Some(text) => Ok(text),
            None => Err(self.mismatch("text in quotes")),
        }
    }

    /// Text, a whole number or a switch, spelt as text; a number with a fraction stays as it was written.
    pub(super) fn scalar(&self) -> Result<String> {
        match self.value.get_ref() {
            DeValue::Integer(_) => {
                self.integer().map(|number| number.to_string()).ok_or_else(|| self.mismatch("text in quotes"))
            }
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Boolean(switch) => Ok(switch.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    pub(super) fn number<N: TryFrom<u64>>(&self, range: RangeInclusive<u64>) -> Result<N> {
        if !self.value.get_ref().is_integer() {
            return Err(self.mismatch("a whole number"));
        }
        let number =
            self.integer().and_then(|number| u64::try_from(number).ok()).filter(|number| range.contains(number));
        number.and_then(|number| N::try_from(number).ok()).ok_or_else(|| {
            let (least, most) = (text::thousands(*range.start()), text::thousands(*range.end()));
            self.error(&format!("`{}` is out of range", self.key), &format!("use a number from {least} to {most}"))
        })
    }

    pub(super) fn list(&self, expected: &str) -> Result<Vec<Field<'a>>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.mismatch(expected))?;
        Ok(items.iter().map(|value| Field { value, ..*self }).collect())
    }

    /// One text stands for a list of one.
    pub(super) fn texts(&self, expected: &str) -> Result<Vec<Field<'a>>> {
        if self.is_text() { Ok(vec![*self]) } else { self.list(expected) }
    }

    pub(super) fn table(&self, known: &[&str]) -> Result<Table<'a>> {
        Table::new(self.source, self.entries()?, known)
    }

    /// The fields of a table whose keys are the author's to choose.
    pub(super) fn pairs(&self) -> Result<Vec<Field<'a>>> {
        Ok(self.entries()?.iter().map(|(key, value)| Field { key: key.get_ref(), value, ..*self }).collect())
    }

    fn entries(&self) -> Result<&'a DeTable<'a>> {
        self.value.get_ref().as_table().ok_or_else(|| self.mismatch("a table"))
    }

    fn integer(&self) -> Option<i128> {
        let number = self.value.get_ref().as_integer()?;
        i128::from_str_radix(number.as_str(), number.radix()).ok()
    }

    fn mismatch(&self, expected: &str) -> Error {
        let (found, advice) = match self.value.get_ref() {
            DeValue::String(text) if text.trim().parse::<u64>().is_ok() || text.parse::<bool>().is_ok() => {
                ("text", "remove the quotes".into())
            }
            DeValue::String(_) if self.key == "rules" => {
                ("text", "write [rules], and under it preset = \"...\"".into())
            }
            DeValue::String(_) => ("text", String::new()),
            DeValue::Integer(_) => ("a number", String::new()),
            DeValue::Float(_) => ("a number with a fraction", String::new()),
            DeValue::Boolean(_) => ("a switch", String::new()),
            DeValue::Datetime(_) => ("a date", "put it in quotes".into()),
            DeValue::Array(_) if expected == "a table" => {
                ("a list", format!("write [{}], in single brackets", self.key))
            }
            DeValue::Array(_) => ("a list", String::new()),
            DeValue::Table(_) => ("a table", String::new()),
        };
        self.error(&format!("`{}` must be {expected}, not {found}", self.key), &advice)
    }
}

/// Picks an option whatever the letter case and word separators, or returns advice.
pub fn choose<T: Copy>(text: &str, options: &[(&str, T)]) -> Result<T, String> {
    let letters = |word: &str| word.to_lowercase().replace(|c: char| c.is_whitespace() || matches!(c, '-' | '_'), "");
    let names = || options.iter().map(|(name, _)| *name);
    let found = options.iter().find(|(name, _)| letters(name) == letters(text));
    found.map(|(_, value)| *value).ok_or_else(|| match text::closest(text, names()) {
        Some(name) => format!("did you mean {name}? The choices are {}", text::alternatives(names())),
        None => format!("the choices are {}", text::alternatives(names())),
    })
}

fn key_advice(key: &str, known: &[&str]) -> String {
    let homes = [
        (tournament_file::KEYS, "at the top of the tournament file, before any [table]"),
        (rules::KEYS, "under [rules] in the tournament file"),
        (limits::KEYS, "under [limits] in the tournament file"),
        (bots::KEYS, "under a [[bot]] in the tournament file"),
    ];
    if let Some((_, home)) = homes.iter().find(|(keys, _)| keys.contains(&key)) {
        return format!("`{key}` belongs {home}");
    }
    match text::closest(key, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("here a key is {}", text::alternatives(known.iter().copied())),
    }
}
