//! A bot's `[params]`: declaring them, giving them other values, and writing new defaults back.

use std::fs;
use std::path::Path;

use serde_json::Number;

use super::keys;
use super::source::{MAX_BOT_FILE_KIB, Source};
use super::table::{Field, Table};
use crate::error::{Error, Result, cause};
use crate::spec::{Param, Params, Values, to_float};
use crate::system::RealPath;
use crate::text;

const MAX_PARAMS: usize = 100;
pub const PARAMS_EXAMPLE: &str = "HIT = { default = 20, min = 1, max = 100 }";

/// Reads a `params` table. If the bot has parameters already, it gives them values. If not, it declares them.
pub(super) fn apply(params: &mut Params, field: Field<'_>) -> Result<()> {
    let entries = field.pairs()?;
    let declares = params.is_empty();
    if entries.len() > MAX_PARAMS {
        return Err(field.error(&format!("a bot has at most {MAX_PARAMS} parameters"), "read the rest from a file"));
    }
    for entry in entries {
        if declares {
            params.insert(read_name(entry)?, read_param(entry)?);
        } else {
            set(params, entry.key, &entry.any_number()?).map_err(|(problem, advice)| entry.error(&problem, &advice))?;
        }
    }
    Ok(())
}

/// Fixes a parameter at a value, so that it is not tuned. The error is a problem and advice.
pub(super) fn set(params: &mut Params, name: &str, value: &Number) -> Result<(), (String, String)> {
    let Some(param) = params.get_mut(name) else {
        let names = || params.keys().map(String::as_str);
        let advice = match text::closest(name, names()) {
            _ if params.is_empty() => format!("declare it under [params] in bot.toml, like this: {PARAMS_EXAMPLE}"),
            Some(meant) => format!("did you mean {meant}?"),
            None => format!("it has {}", text::list(names(), "and")),
        };
        return Err((format!("the bot has no parameter {name}"), advice));
    };
    if param.is_whole() && value.is_f64() {
        let advice = "to allow fractions, write its default with a point, such as 20.0";
        return Err((format!("{name} takes whole numbers, not {value}"), advice.into()));
    }
    if let Some([min, max]) = &param.range
        && !is_between(min, max, value)
    {
        let advice = format!("use {min} to {max}, or widen the range in bot.toml");
        return Err((format!("{value} is outside the range of {name}"), advice));
    }
    *param = Param::fixed(if param.is_whole() { value.clone() } else { with_point(value) });
    Ok(())
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| !first.is_ascii_digit())
        && text.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
}

/// Refuses a word such as `{HTI}` or `--hit={HTI}`. Other braces may belong to a script, so they are left alone.
pub(super) fn check_placeholders(params: &Params, argv: &[String], field: Field<'_>) -> Result<()> {
    if params.is_empty() {
        return Ok(());
    }
    for name in argv.iter().filter_map(|word| placeholder(word)) {
        if is_name(name) && !params.contains_key(name) {
            let advice = format!("[params] has {}", text::list(params.keys().map(String::as_str), "and"));
            return Err(field.error(&format!("{{{name}}} is not one of the bot's parameters"), &advice));
        }
    }
    Ok(())
}

/// The `HIT` of `{HIT}` or `--hit={HIT}`.
fn placeholder(word: &str) -> Option<&str> {
    let value = word.rsplit('=').next()?;
    value.strip_prefix('{')?.strip_suffix('}')
}

fn read_name(field: Field<'_>) -> Result<String> {
    if !is_name(field.key) {
        let advice = "use letters, digits and _, as it is also the name of an environment variable";
        return Err(field.error(&format!("{:?} cannot name a parameter", field.key), advice));
    }
    Ok(field.key.to_owned())
}

fn read_param(field: Field<'_>) -> Result<Param> {
    if !field.is_table() {
        return field.any_number().map(Param::fixed);
    }
    let name = field.key;
    let table = field.table(keys::PARAM)?;
    let read = |key: &str| match table.get(key) {
        Some(number) => number.any_number(),
        None => Err(field.error(&format!("{name} has no `{key}`"), &format!("write it like this: {PARAMS_EXAMPLE}"))),
    };
    let mut numbers = [read("default")?, read("min")?, read("max")?];
    if numbers.iter().any(Number::is_f64) {
        numbers = numbers.each_ref().map(with_point);
    }
    let [value, min, max] = numbers;
    let is_log = table.flag("log")?.unwrap_or(false);
    if to_float(&min) >= to_float(&max) {
        let advice = format!("`min` must be below `max`; to fix it, write {name} = {value}");
        return Err(field.error(&format!("the range of {name} is empty"), &advice));
    }
    if !is_between(&min, &max, &value) {
        let advice = format!("use {min} to {max}, or widen the range");
        return Err(field.error(&format!("the default of {name} is outside its range"), &advice));
    }
    if is_log && to_float(&min) <= 0.0 {
        let advice = "raise `min`, or remove `log`";
        return Err(field.error(&format!("{name} has `log`, so its `min` must be above 0"), advice));
    }
    Ok(Param { value, range: Some([min, max]), is_log })
}

fn is_between(min: &Number, max: &Number, value: &Number) -> bool {
    (to_float(min)..=to_float(max)).contains(&to_float(value))
}

fn with_point(number: &Number) -> Number {
    Number::from_f64(to_float(number)).unwrap_or_else(|| number.clone())
}

/// A `bot.toml` in which these values are the defaults. Everything else stays as it was written.
pub(super) fn with_defaults(source: &Source, values: &Values) -> Result<String> {
    let parsed = source.parse()?;
    let table = Table::new(source, &parsed, keys::IN_BOT_FILE)?;
    let mut params = declared(&table)?;
    for (name, value) in values {
        set(&mut params, name, value).map_err(|(problem, advice)| Error::Input(format!("{problem}: {advice}")))?;
    }
    let mut edits = Vec::new();
    for entry in table.read("params", |field| field.pairs())?.unwrap_or_default() {
        let default = if entry.is_table() { entry.table(keys::PARAM)?.get("default") } else { Some(entry) };
        if let Some(default) = default
            && values.contains_key(entry.key)
        {
            edits.push((default.span(), params[entry.key].value.to_string()));
        }
    }
    Ok(source.edited(edits))
}

/// Makes these values the defaults in a `bot.toml`.
pub fn write_defaults(path: &Path, values: &Values) -> Result<()> {
    let refuse = |error| Error::Failed(format!("cannot write {}: {}", text::path(path), cause(&error)));
    let mut edited = with_defaults(&Source::read(path, MAX_BOT_FILE_KIB)?, values)?;
    // Keep Windows line endings, or every line would show as changed in a diff.
    if fs::read(path).map_err(refuse)?.contains(&b'\r') {
        edited = edited.replace('\n', "\r\n");
    }
    text::replace_file(&path.real_path().map_err(refuse)?, &edited).map_err(refuse)
}

/// The defaults that a `bot.toml` has now.
pub(crate) fn read_defaults(path: &Path) -> Result<Values> {
    let source = Source::read(path, MAX_BOT_FILE_KIB)?;
    let parsed = source.parse()?;
    let params = declared(&Table::new(&source, &parsed, keys::IN_BOT_FILE)?)?;
    Ok(params.into_iter().map(|(name, param)| (name, param.value)).collect())
}

fn declared(bot_file: &Table<'_>) -> Result<Params> {
    let mut params = Params::new();
    if let Some(field) = bot_file.get("params") {
        apply(&mut params, field)?;
    }
    Ok(params)
}
