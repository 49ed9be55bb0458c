//! A ladder's `[[milestone]]` tables.

use jiff::Timestamp;

use super::table::Field;
use super::time::read_time;
use super::{bots, keys};
use crate::error::Result;
use crate::spec::{MARK_COLUMNS, Milestone};

const DEFAULT_GAMES: u32 = 1_000;
const MAX_GAMES: u64 = 10_000;
const MAX_MILESTONES: usize = 50;

pub(super) fn read_all(field: Field<'_>) -> Result<Vec<Milestone>> {
    let mut all: Vec<Milestone> = Vec::new();
    for table in field.list("written [[milestone]], in double brackets")? {
        let milestone = read_one(table)?;
        let name = milestone.name.raw().to_lowercase();
        if MARK_COLUMNS.contains(&name.as_str()) || all.iter().any(|other| other.name.raw().to_lowercase() == name) {
            return Err(
                table.error("the marks already have a column of this milestone's name", "choose another `name`")
            );
        }
        if all.len() == MAX_MILESTONES {
            return Err(table.error(&format!("a ladder has at most {MAX_MILESTONES} milestones"), "remove some"));
        }
        all.push(milestone);
    }
    Ok(all)
}

fn read_one(field: Field<'_>) -> Result<Milestone> {
    let table = field.table(keys::MILESTONE)?;
    let missing = |key: &str, example: &str| {
        field.error(&format!("this milestone has no `{key}`"), &format!("add a line: {key} = {example}"))
    };
    let by: Option<Timestamp> = table.read("by", read_time)?;
    Ok(Milestone {
        name: table.read("name", bots::read_name)?.ok_or_else(|| missing("name", "\"beat hunt\""))?,
        by: by.ok_or_else(|| missing("by", "2027-02-05"))?,
        against: table.read("against", bots::read_name)?.ok_or_else(|| missing("against", "\"hunt\""))?,
        share: table.read("share", |field| read_within(field, 1.0, "write half of the games as 0.5"))?.unwrap_or(0.5),
        games: table.number("games", 1..=MAX_GAMES)?.unwrap_or(DEFAULT_GAMES),
        points: table.read("points", |field| read_within(field, 1e6, "use a number from 0 up"))?.unwrap_or(1.0),
    })
}

fn read_within(field: Field<'_>, most: f64, advice: &str) -> Result<f64> {
    let number = field.any_number()?.as_f64().filter(|number| (0.0..=most).contains(number));
    number.ok_or_else(|| field.error(&format!("`{}` is out of range", field.key), advice))
}
