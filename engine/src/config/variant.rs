//! A BOT with a git revision or values after it: `mybot@HEAD~1`, `mybot:HIT=5`, or both in that order.

use std::path::{Path, PathBuf};

use referee_bots::Builtin;

use super::command::absolute_folder;
use super::params::is_name;
use super::table::parse_number;
use crate::error::{Error, Result};
use crate::prepare::intake::{self, COPIES_FOLDER, Checkout};
use crate::spec::Values;
use crate::text::{self, Untrusted};

pub struct Variant {
    /// The bot's folder or file. With a revision, it is in a copy.
    pub path: PathBuf,
    /// The name that the bot has with nothing after it.
    pub name: Untrusted,
    /// What follows the path, as it was typed.
    pub suffix: String,
    pub values: Values,
    pub checkout: Option<Checkout>,
}

impl Variant {
    /// `None` unless the argument is a bot's folder or file and then a suffix. A command may have `@` and `:` too.
    pub fn parse(argument: &str) -> Result<Option<Variant>> {
        let first_word = argument.split_whitespace().next().unwrap_or_default();
        if Path::new(argument).exists() || Path::new(first_word).is_file() {
            return Ok(None);
        }
        let refuse = |why: &str| Error::Input(format!("{}: {}", text::escape(argument), text::escape(why)));
        let splits = || argument.rmatch_indices(['@', ':']).map(|(at, _)| argument.split_at(at));
        let is_bot = |path: &Path| path.is_dir() || (path.is_file() && intake::is_submission(path));
        let Some((path, suffix)) = splits().find(|(path, _)| is_bot(Path::new(path))) else {
            return match splits().find(|(name, _)| Builtin::named(name).is_some()) {
                Some((name, _)) => Err(refuse(&format!("{name} is a builtin, with no parameters or revisions"))),
                None => Ok(None),
            };
        };
        let path = Path::new(path);
        let resolved = if path.is_dir() { absolute_folder(path)? } else { path.to_owned() };
        let name = intake::name_of(&resolved);
        let (revision, values) = match suffix.split_once(':') {
            Some((revision, list)) => (revision, parse_values(list).map_err(|why| refuse(&why))?),
            None => (suffix, Values::new()),
        };
        let check_out = |revision| Checkout::of(Path::new(COPIES_FOLDER), &name, path, revision);
        let checkout = revision.strip_prefix('@').map(check_out).transpose()?;
        let path = checkout.as_ref().map_or(path, |checkout| &checkout.bot).to_owned();
        Ok(Some(Variant { path, name, suffix: suffix.to_owned(), values, checkout }))
    }
}

pub(super) fn parse_values(list: &str) -> Result<Values, String> {
    let mut values = Values::new();
    for pair in list.split(',') {
        let (name, value) = match pair.split_once('=') {
            Some((name, value)) if is_name(name.trim()) => (name.trim(), value.trim()),
            _ => return Err("write parameters like mybot:HIT=5,GAP=0.2".into()),
        };
        let value = parse_number(value).map_err(|advice| format!("for {name}, {advice}"))?;
        if values.insert(name.to_owned(), value).is_some() {
            return Err(format!("{name} is given twice"));
        }
    }
    Ok(values)
}
