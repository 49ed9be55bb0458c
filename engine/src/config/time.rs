//! Deadlines, as people write and read them.

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::fmt::temporal::{Pieces, PiecesOffset};
use jiff::tz::TimeZone;

use super::table::Field;
use crate::error::Result;

const NO_TIME: &str = "this is no date and time";
const ADVICE: &str = "write it like 2027-01-31T18:00:00+01:00, or \"2027-01-31T18:00[Europe/Paris]\"";

pub(super) fn read_time(field: Field<'_>) -> Result<Timestamp> {
    parse(&field.date()?).map_err(|(problem, advice)| field.error(problem, advice))
}

/// A time with no offset and no zone is local, and a date alone means the end of that day.
pub fn parse_time(written: &str) -> Result<Timestamp, String> {
    parse(written.trim()).map_err(|(problem, advice)| format!("{problem}; {advice}"))
}

fn parse(written: &str) -> Result<Timestamp, (&'static str, &'static str)> {
    let pieces = Pieces::parse(written).map_err(|_| (NO_TIME, ADVICE))?;
    let named_zone = pieces.to_time_zone().map_err(|_| ("this machine knows no such time zone", ADVICE))?;
    let clock_time = match pieces.time() {
        Some(time) => Ok(pieces.date().to_datetime(time)),
        None => pieces.date().tomorrow().map(Into::into),
    };
    let time = clock_time.and_then(|clock_time| match (pieces.to_numeric_offset(), &named_zone) {
        (Some(offset), _) => offset.to_timestamp(clock_time),
        (None, Some(zone)) => zone.to_timestamp(clock_time),
        (None, None) => TimeZone::system().to_timestamp(clock_time),
    });
    let time = time.map_err(|_| (NO_TIME, ADVICE))?;
    match (pieces.offset(), named_zone) {
        (Some(PiecesOffset::Numeric(written)), Some(zone)) if zone.to_offset(time) != written.offset() => {
            Err(("this time zone has another offset at that time", "leave out one of the two"))
        }
        _ => Ok(time),
    }
}

/// In this machine's time. Midnight is 24:00 of the day before, as people misread 00:00 as the end of the day that it begins.
pub fn describe_time(time: Timestamp) -> String {
    let local = time.to_zoned_datetime(TimeZone::system());
    match local.date().yesterday() {
        Ok(day) if local.time() == Time::midnight() => format!("{day} 24:00 {}", local.strftime("%Z")),
        _ => local.strftime("%Y-%m-%d %H:%M %Z").to_string(),
    }
}
