//! Reading `ladder.toml`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

use super::command::{absolute_folder, read_entry};
use super::conditions::ConditionChoices;
use super::source::Source;
use super::table::{Field, Table};
use super::tournament_file::MAX_FILE_KIB;
use super::{bots, keys, roster};
use crate::error::{Error, Result, cause};
use crate::prepare::intake::MAX_ARCHIVE_BYTES;
use crate::spec::{Command, Conditions, LADDER_FILE, Member, Roster};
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
    pub roster: Option<PathBuf>,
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
        file.closes = None;
        // A new season is named after its own folder.
        if path.ends_with(LADDER_FILE) {
            file.name = None;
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
            roster: top.read("roster", |field| Ok(folder.join(field.text()?.trim())))?,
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

    pub fn closing_time(&self) -> Option<String> {
        Some(self.closes?.to_zoned_datetime(TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string())
    }

    /// When entries closed, if they have.
    pub fn closed_since(&self) -> Option<String> {
        self.closes.filter(|closes| *closes <= Timestamp::now()).and_then(|_| self.closing_time())
    }

    /// Sets `closes` in the file to now, and leaves the rest of it as it is.
    pub fn close(path: &Path) -> Result<()> {
        let source = Source::read(path, MAX_FILE_KIB)?;
        let document = source.parse()?;
        let now = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let edited = match Table::new(&source, &document, keys::LADDER)?.get("closes") {
            Some(field) => source.edited(vec![(field.span(), now)]),
            None => source.edited(vec![(0..0, format!("closes = {now}\n"))]),
        };
        let written = text::replace_file(path, &edited);
        written.map_err(|error| Error::Input(format!("cannot write {}: {}", text::path(path), cause(&error))))
    }

    /// Everyone on the roster, for the marks.
    pub fn read_roster(&self) -> Result<Option<Roster>> {
        let Some(path) = &self.roster else { return Ok(None) };
        let file = roster::read(path, &[])?;
        let members = file.rows.into_iter().map(|row| Member { bot: row.name, values: row.values, problem: None });
        Ok(Some(Roster { columns: file.columns, members: members.collect() }))
    }
}

/// A time with no offset is local, and a date alone means the end of that day.
fn read_time(field: Field<'_>) -> Result<Timestamp> {
    let written = field.date()?;
    let local = || -> Result<DateTime, jiff::Error> {
        if written.contains(':') { written.parse() } else { Ok(written.parse::<Date>()?.tomorrow()?.into()) }
    };
    let time = written.parse().or_else(|_| TimeZone::system().to_timestamp(local()?));
    time.map_err(|_| field.error("this is no date and time", "write it like 2027-01-31T18:00:00+01:00"))
}
