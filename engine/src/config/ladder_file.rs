//! Reading `ladder.toml`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::command::{absolute_folder, read_entry};
use super::conditions::ConditionChoices;
use super::roster_sheet::RosterSetting;
use super::source::Source;
use super::table::{Field, Table};
use super::time::read_time;
use super::tournament_file::MAX_FILE_KIB;
use super::{bots, keys, milestones};
use crate::error::{Error, Result, cause};
use crate::prepare::intake::MAX_ARCHIVE_BYTES;
use crate::spec::{Command, Conditions, LADDER_FILE, Milestone};
use crate::text::{self, Untrusted};

/// A match is held in memory until it is stored.
const MAX_GAMES: u32 = 10_000;
const USUAL_ANCHOR: &str = "parity";

#[derive(Clone)]
pub struct LadderFile {
    pub name: Option<Untrusted>,
    pub choices: ConditionChoices,
    pub anchor: Option<Untrusted>,
    pub closes: Option<Timestamp>,
    /// The file calls it `placed_within`.
    pub settled_within: u32,
    pub keep_mb: u64,
    pub entry: Option<Command>,
    pub roster: Option<RosterSetting>,
    pub about: Option<PathBuf>,
    pub milestones: Vec<Milestone>,
    pub site: SiteSettings,
}

/// What `referee serve` shows and accepts.
#[derive(Clone)]
pub struct SiteSettings {
    /// Whether every game is public, and not only shown to its two entrants.
    pub shows_all_games: bool,
    /// The site's public address, without a slash at its end.
    pub url: Option<String>,
    pub upload_mb: u64,
    pub uploads_per_hour: usize,
    /// For all the versions of one entrant.
    pub stored_mb: u64,
}

impl Default for SiteSettings {
    fn default() -> SiteSettings {
        SiteSettings {
            shows_all_games: false,
            url: None,
            upload_mb: MAX_ARCHIVE_BYTES >> 20,
            uploads_per_hour: 20,
            stored_mb: 500,
        }
    }
}

impl SiteSettings {
    fn read(top: &Table<'_>) -> Result<SiteSettings> {
        let usual = SiteSettings::default();
        let url = |field: Field<'_>| match field.text()?.trim().trim_end_matches('/') {
            url if url.starts_with("http://") || url.starts_with("https://") => Ok(url.to_owned()),
            _ => Err(field.error("this is no web address", "write it like \"https://example.org/club\"")),
        };
        Ok(SiteSettings {
            shows_all_games: top.choice("replays", &[("own", false), ("all", true)])?.unwrap_or(usual.shows_all_games),
            url: top.read("url", url)?,
            upload_mb: top.number("upload_mb", 1..=usual.upload_mb)?.unwrap_or(usual.upload_mb),
            uploads_per_hour: top.number("uploads_per_hour", 1..=10_000)?.unwrap_or(usual.uploads_per_hour),
            stored_mb: top.number("stored_mb", 1..=1 << 30)?.unwrap_or(usual.stored_mb),
        })
    }
}

impl LadderFile {
    /// The settings of a new ladder that the flags alone describe.
    pub fn new(choices: ConditionChoices) -> LadderFile {
        LadderFile {
            name: None,
            choices,
            anchor: Some(USUAL_ANCHOR.into()),
            closes: None,
            settled_within: 50,
            keep_mb: 100,
            entry: None,
            roster: None,
            about: None,
            milestones: Vec::new(),
            site: SiteSettings::default(),
        }
    }

    pub fn read(path: &Path) -> Result<LadderFile> {
        LadderFile::read_keys(path, keys::LADDER, ConditionChoices::default())
    }

    /// The settings of a new ladder, from a tournament's or another ladder's file. The flags override it.
    pub fn from_template(path: &Path, flags: ConditionChoices) -> Result<LadderFile> {
        let mut file = LadderFile::read_keys(path, &[keys::LADDER, keys::TOP].concat(), flags)?;
        file.anchor.get_or_insert_with(|| USUAL_ANCHOR.into());
        file.closes = file.closes.filter(|closes| *closes > Timestamp::now());
        // A new season is named after its own folder, and has its own students and dates.
        if path.ends_with(LADDER_FILE) {
            if file.roster.take().is_some() || !file.milestones.is_empty() {
                log::info!(
                    "The roster and the milestones are not taken along. Add this season's to the new {LADDER_FILE}."
                );
            }
            file.name = None;
            file.closes = None;
            file.milestones.clear();
        }
        Ok(file)
    }

    fn read_keys(path: &Path, known: &[&str], flags: ConditionChoices) -> Result<LadderFile> {
        let source = Source::read(path, MAX_FILE_KIB)?;
        let document = source.parse()?;
        let top = Table::new(&source, &document, known)?;
        let folder = absolute_folder(path.parent().unwrap_or(Path::new("")))?;
        let name = top.read("name", bots::read_name)?;
        let usual = LadderFile::new(flags.fill_from(&top, &folder, MAX_GAMES)?);
        Ok(LadderFile {
            name,
            anchor: top.read("anchor", bots::read_name)?,
            closes: top.read("closes", read_time)?,
            settled_within: top.number("placed_within", 5..=1000)?.unwrap_or(usual.settled_within),
            keep_mb: top.number("keep_mb", 1..=1 << 30)?.unwrap_or(usual.keep_mb),
            entry: top.read("entry", read_entry)?,
            roster: top.read("roster", |field| RosterSetting::read(field, &folder))?,
            about: top.read("about", |field| Ok(folder.join(field.text()?.trim())))?,
            milestones: top.read("milestone", milestones::read_all)?.unwrap_or_default(),
            site: SiteSettings::read(&top)?,
            choices: usual.choices,
        })
    }

    pub fn conditions(&self) -> Result<Conditions> {
        if self.choices.games.is_some_and(|games| games > MAX_GAMES) {
            return Err(Error::Input("a ladder's matches have at most 10,000 games\nLower --games.".into()));
        }
        self.choices.conditions()
    }

    /// Whether a ladder that is being played can go on under these settings in place of the others.
    pub fn plays_like(&self, other: &LadderFile) -> bool {
        self.conditions().ok() == other.conditions().ok()
            && self.milestones == other.milestones
            && self.choices.sandbox_read == other.choices.sandbox_read
            && (&self.anchor, self.settled_within, self.keep_mb) == (&other.anchor, other.settled_within, other.keep_mb)
    }

    /// When entries closed, if they have. An entrant may have been given longer.
    pub fn closed_since(&self) -> Option<Timestamp> {
        self.closes.filter(|closes| *closes <= Timestamp::now())
    }

    /// Sets `closes` in the file to now. Returns the text that the file had.
    pub fn close(path: &Path) -> Result<String> {
        LadderFile::set(path, "closes", &Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string())
    }

    /// Sets one key at the top of the file, and leaves the rest of it as it is. Returns the text that it had.
    pub fn set(path: &Path, key: &str, value: &str) -> Result<String> {
        let source = Source::read(path, MAX_FILE_KIB)?;
        let document = source.parse()?;
        let edited = match Table::new(&source, &document, keys::LADDER)?.get(key) {
            Some(field) => source.edited(vec![(field.span(), value.to_owned())]),
            None => source.edited(vec![(0..0, format!("{key} = {value}\n"))]),
        };
        LadderFile::write(path, &edited)?;
        Ok(source.edited(Vec::new()))
    }

    pub fn write(path: &Path, content: &str) -> Result<()> {
        let written = text::replace_file(path, content);
        written.map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(path), cause(&error))))
    }

    /// The organiser's own words for the Rules page, in Markdown.
    pub fn read_about(&self) -> Result<Option<String>> {
        let read = |path: &PathBuf| {
            let advice = "It must be a text file of at most 1 MiB. Its path is relative to the file that names it.";
            text::read_file(path, 1 << 20)
                .map_err(|_| Error::Input(format!("cannot read `about`, {}\n{advice}", text::path(path))))
        };
        self.about.as_ref().map(read).transpose()
    }
}
