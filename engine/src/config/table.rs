//! Reading typed values out of TOML, with an error that shows the line for each one that is wrong.
//!
//! Serde's derive cannot suggest a key or say which table it belongs in, so the tree is walked by hand.

use std::ops::{Range, RangeInclusive};

use serde_json::Number;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::keys;
use super::source::Source;
use crate::error::{Error, Result};
use crate::text;

/// A table whose keys are all known.
pub(super) struct Table<'a> {
    source: &'a Source,
    /// `None` if the file leaves the table out.
    entries: Option<&'a DeTable<'a>>,
}

/// A value and its key.
#[derive(Clone, Copy)]
pub(super) struct Field<'a> {
    source: &'a Source,
    pub(super) key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    pub(super) fn new(source: &'a Source, entries: &'a DeTable<'a>, known: &[&str]) -> Result<Table<'a>> {
        let unknown = entries.keys().filter(|key| !known.contains(&key.get_ref().as_ref()));
        if let Some(key) = unknown.min_by_key(|key| key.span().start) {
            return Err(source.error(key.span(), &format!("unknown key `{key}`"), &keys::advice(key.get_ref(), known)));
        }
        Ok(Table { source, entries: Some(entries) })
    }

    pub(super) fn get(&self, key: &str) -> Option<Field<'a>> {
        let (key, value) = self.entries?.get_key_value(key)?;
        Some(Field { source: self.source, key: key.get_ref(), value })
    }

    /// Reads the value of a key with `convert`, if the table has that key.
    pub(super) fn read<T>(&self, key: &str, convert: impl FnOnce(Field<'a>) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(convert).transpose()
    }

    pub(super) fn number<N: TryFrom<u64>>(&self, key: &str, range: RangeInclusive<u64>) -> Result<Option<N>> {
        self.read(key, |field| field.number(range))
    }

    pub(super) fn flag(&self, key: &str) -> Result<Option<bool>> {
        self.read(key, |field| field.value.get_ref().as_bool().ok_or_else(|| field.mismatch("true or false")))
    }

    pub(super) fn choice<T: Copy>(&self, key: &str, options: &[(&str, T)]) -> Result<Option<T>> {
        self.read(key, |field| {
            let text = field.text()?;
            choose(text, options).map_err(|advice| field.error(&format!("`{key}` cannot be {text:?}"), &advice))
        })
    }

    pub(super) fn table(&self, key: &str, known: &[&str]) -> Result<Table<'a>> {
        match self.get(key) {
            Some(field) => field.table(known),
            None => Ok(Table { source: self.source, entries: None }),
        }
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

    /// Reads a string, number or boolean as text. A number with a fraction stays as it was written.
    pub(super) fn scalar(&self) -> Result<String> {
        match self.value.get_ref() {
            DeValue::Integer(_) => Ok(self.integer().ok_or_else(|| self.mismatch("text in quotes"))?.to_string()),
            DeValue::Float(number) => Ok(number.as_str().to_owned()),
            DeValue::Boolean(switch) => Ok(switch.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    /// Reads a date or a time, with or without quotes, as text.
    pub(super) fn date(&self) -> Result<String> {
        match self.value.get_ref() {
            DeValue::Datetime(date) => Ok(date.to_string()),
            DeValue::String(text) => Ok(text.trim().to_owned()),
            _ => Err(self.mismatch("a date and a time")),
        }
    }

    pub(super) fn number<N: TryFrom<u64>>(&self, range: RangeInclusive<u64>) -> Result<N> {
        if !self.value.get_ref().is_integer() {
            return Err(self.mismatch("a whole number"));
        }
        if let Some(integer) = self.integer()
            && let Ok(unsigned) = u64::try_from(integer)
            && range.contains(&unsigned)
            && let Ok(number) = N::try_from(unsigned)
        {
            return Ok(number);
        }
        let least = text::thousands(*range.start());
        let most = text::thousands(*range.end());
        let advice = format!("use a number from {least} to {most}");
        Err(self.error(&format!("`{}` is out of range", self.key), &advice))
    }

    /// Reads a whole number, or one with a fraction.
    pub(super) fn any_number(&self) -> Result<Number> {
        match self.value.get_ref() {
            DeValue::Integer(_) | DeValue::Float(_) => {
                parse_number(&self.scalar()?).map_err(|advice| self.error("this number cannot be used", advice))
            }
            _ => Err(self.mismatch("a number")),
        }
    }

    pub(super) fn list(&self, expected: &str) -> Result<Vec<Field<'a>>> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.mismatch(expected))?;
        Ok(items.iter().map(|value| Field { value, ..*self }).collect())
    }

    /// Reads a list of strings. A single string counts as a list of one.
    pub(super) fn texts(&self, expected: &str) -> Result<Vec<Field<'a>>> {
        if self.is_text() { Ok(vec![*self]) } else { self.list(expected) }
    }

    pub(super) fn table(&self, known: &[&str]) -> Result<Table<'a>> {
        Table::new(self.source, self.entries()?, known)
    }

    /// The fields of a table that may have any keys, such as `env`.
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
        let is_quoted_value = |text: &str| parse_number(text.trim()).is_ok() || text.parse::<bool>().is_ok();
        let use_single_brackets = format!("write [{}], in single brackets", self.key);
        let (found, advice) = match self.value.get_ref() {
            DeValue::String(text) if is_quoted_value(text) => ("text", "remove the quotes"),
            DeValue::String(_) if self.key == "rules" => ("text", "write [rules], and under it preset = \"...\""),
            DeValue::String(_) => ("text", ""),
            DeValue::Integer(_) => ("a number", ""),
            DeValue::Float(_) => ("a number with a fraction", ""),
            DeValue::Boolean(_) => ("a switch", ""),
            DeValue::Datetime(_) => ("a date", "put it in quotes"),
            DeValue::Array(_) if expected == "a table" => ("a list", use_single_brackets.as_str()),
            DeValue::Array(_) => ("a list", ""),
            DeValue::Table(_) => ("a table", ""),
        };
        self.error(&format!("`{}` must be {expected}, not {found}", self.key), advice)
    }
}

/// Picks an option whatever the letter case and word separators, or returns advice.
pub fn choose<T: Copy>(text: &str, options: &[(&str, T)]) -> Result<T, String> {
    let is_separator = |character: char| character.is_whitespace() || matches!(character, '-' | '_');
    let letters = |word: &str| word.to_lowercase().replace(is_separator, "");
    if let Some((_, value)) = options.iter().find(|(name, _)| letters(name) == letters(text)) {
        return Ok(*value);
    }
    let names = || options.iter().map(|(name, _)| *name);
    match text::closest(text, names()) {
        Some(name) => Err(format!("did you mean {name}? The choices are {}", text::alternatives(names()))),
        None => Err(format!("the choices are {}", text::alternatives(names()))),
    }
}

/// The error is advice.
pub(super) fn parse_number(text: &str) -> Result<Number, &'static str> {
    // Up to here, a float holds every whole number exactly.
    const LARGEST: f64 = 1e15;
    const ADVICE: &str = "use a number such as 5 or 0.25, of at most 15 digits before the point";
    let float = text.parse::<f64>().ok().filter(|number| number.abs() <= LARGEST).ok_or(ADVICE)?;
    match text.parse::<i64>() {
        Ok(whole) => Ok(whole.into()),
        Err(_) => Number::from_f64(float).ok_or(ADVICE),
    }
}
