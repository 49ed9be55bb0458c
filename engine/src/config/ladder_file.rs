//! Reading `ladder.toml`.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::fmt::temporal::{Pieces, PiecesOffset};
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

    /// Whether a ladder that is being played can go on under these settings in place of the others.
    pub fn plays_like(&self, other: &LadderFile) -> bool {
        self.conditions().ok() == other.conditions().ok()
            && self.choices.sandbox_read == other.choices.sandbox_read
            && (&self.anchor, self.settled_within, self.keep_mb) == (&other.anchor, other.settled_within, other.keep_mb)
    }

    /// Midnight is written as 24:00 of the day before, as people misread 00:00 as the end of the day that it begins.
    pub fn closing_time(&self) -> Option<String> {
        let closes = self.closes?.to_zoned_datetime(TimeZone::system());
        match closes.date().yesterday() {
            Ok(day) if closes.time() == Time::midnight() => Some(format!("{day} 24:00 {}", closes.strftime("%Z"))),
            _ => Some(closes.strftime("%Y-%m-%d %H:%M %Z").to_string()),
        }
    }

    /// When entries closed, if they have.
    pub fn closed_since(&self) -> Option<String> {
        self.closes.filter(|closes| *closes <= Timestamp::now()).and_then(|_| self.closing_time())
    }

    /// Sets `closes` in the file to now, and leaves the rest of it as it is. Returns the text that it had.
    pub fn close(path: &Path) -> Result<String> {
        let source = Source::read(path, MAX_FILE_KIB)?;
        let document = source.parse()?;
        let now = Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
        let edited = match Table::new(&source, &document, keys::LADDER)?.get("closes") {
            Some(field) => source.edited(vec![(field.span(), now)]),
            None => source.edited(vec![(0..0, format!("closes = {now}\n"))]),
        };
        LadderFile::write(path, &edited)?;
        Ok(source.edited(Vec::new()))
    }

    pub fn write(path: &Path, content: &str) -> Result<()> {
        let written = text::replace_file(path, content);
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

/// A time with no offset and no zone is local, and a date alone means the end of that day.
fn read_time(field: Field<'_>) -> Result<Timestamp> {
    let written = field.date()?;
    let advice = "write it like 2027-01-31T18:00:00+01:00, or \"2027-01-31T18:00[Europe/Paris]\"";
    let pieces = Pieces::parse(&written).map_err(|_| field.error("this is no date and time", advice))?;
    let named_zone = pieces.to_time_zone().map_err(|_| field.error("this machine knows no such time zone", advice))?;
    let clock_time = match pieces.time() {
        Some(time) => Ok(pieces.date().to_datetime(time)),
        None => pieces.date().tomorrow().map(Into::into),
    };
    let time = clock_time.and_then(|clock_time| match (pieces.to_numeric_offset(), &named_zone) {
        (Some(offset), _) => offset.to_timestamp(clock_time),
        (None, Some(zone)) => zone.to_timestamp(clock_time),
        (None, None) => TimeZone::system().to_timestamp(clock_time),
    });
    let time = time.map_err(|_| field.error("this is no date and time", advice))?;
    match (pieces.offset(), named_zone) {
        (Some(PiecesOffset::Numeric(written)), Some(zone)) if zone.to_offset(time) != written.offset() => {
            Err(field.error("this time zone has another offset at that time", "leave out one of the two"))
        }
        _ => Ok(time),
    }
}
