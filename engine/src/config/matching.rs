//! Pairing a roster's rows with the entries. A row must equal a whole field of a file's name, and no other bot's row may.

use std::collections::{BTreeMap, BTreeSet};

use super::roster::{RosterFile, Row};
use super::search::Found;
use crate::prepare::intake::{self, Submission};
use crate::spec::{Member, Roster};
use crate::text::{self, Untrusted};

/// How many files or lines a message names.
const MAX_LISTED: usize = 5;
/// How alike a row and a name must be, from 0 to 1, for the row to be named as the nearest.
const NEAR: f64 = 0.75;

/// Gives each submission its public name, and returns who is who.
pub(super) fn apply(file: &RosterFile, found: &mut [Found]) -> Roster {
    let fitting = fitting_rows(&file.rows, found);
    let mut found_by_bot: BTreeMap<&Untrusted, Vec<usize>> = BTreeMap::new();
    for (index, rows) in fitting.iter().enumerate() {
        if let Some(first) = rows.first()
            && rows.iter().all(|row| row.name == first.name)
        {
            found_by_bot.entry(&first.name).or_default().push(index);
        }
    }

    let mut taken: BTreeSet<Untrusted> = file.rows.iter().map(|row| row.name.clone()).collect();
    let mut unnamed: BTreeSet<usize> = (0..found.len()).filter(|&index| found[index].original.is_ok()).collect();
    let mut bots_of: BTreeMap<&Untrusted, (Vec<Untrusted>, Option<String>)> = BTreeMap::new();
    for (name, indexes) in found_by_bot {
        unnamed.retain(|index| !indexes.contains(index));
        let (mut entries, others): (Vec<usize>, Vec<usize>) =
            indexes.iter().partition(|&&index| found[index].original.is_ok());
        skip_repeats(&mut entries, found);
        let problem = problem_of(fitting[indexes[0]][0], &entries, &others, found);
        let mut bots = vec![name.clone()];
        bots.extend(entries.iter().skip(1).map(|_| unused_name(name.raw(), 2, &mut taken)));
        for (&index, bot) in entries.iter().zip(&bots) {
            found[index].name = bot.clone();
        }
        bots_of.insert(name, (bots, problem));
    }

    let mut members = Vec::new();
    for row in &file.rows {
        // A row without an entry still gets a member.
        let (bots, problem) = bots_of.get(&row.name).cloned().unwrap_or((vec![row.name.clone()], None));
        let member = |bot| Member { bot, values: row.values.clone(), problem: problem.clone().map(Into::into) };
        members.extend(bots.into_iter().map(member));
    }
    for (number, index) in (1..).zip(unnamed) {
        let problem = why_unmatched(&file.rows, &fitting[index], &found[index]);
        // Its own name may be a student's, which must not be published.
        found[index].name = unused_name("entry", number, &mut taken);
        members.push(Member { bot: found[index].name.clone(), values: Vec::new(), problem: Some(problem.into()) });
    }
    Roster { columns: file.columns.clone(), members }
}

/// For each of `found`, the rows that equal one of its fields.
fn fitting_rows<'a>(rows: &'a [Row], found: &[Found]) -> Vec<Vec<&'a Row>> {
    let mut by_spelling: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        for spelling in spellings(row.key.raw()) {
            by_spelling.entry(spelling).or_default().insert(index);
        }
    }
    let rows_of = |found: &Found| {
        let mut fitting = BTreeSet::new();
        for fields in fields_of(found) {
            fitting.extend(fields.iter().filter_map(|field| by_spelling.get(&plain(field))).flatten());
            if !fitting.is_empty() {
                break;
            }
        }
        fitting.into_iter().map(|&index: &usize| &rows[index]).collect()
    };
    found.iter().map(rows_of).collect()
}

/// The surer kind of field comes first. What a student called a file on a platform is none, as they could put a
/// classmate's number there.
fn fields_of(found: &Found) -> [Vec<String>; 2] {
    if let Some(platform) = found.platform() {
        let mut fields = vec![platform.group(), platform.person];
        fields.extend(platform.number);
        return [fields, Vec::new()];
    }
    let name = intake::name_of(&found.path).raw().to_owned();
    let numbers =
        name.split(|character: char| !character.is_alphanumeric()).filter(|word| word.chars().any(char::is_numeric));
    let parts = name.split('_').chain(numbers).map(str::to_owned).collect();
    [vec![found.file_name().raw().to_owned(), name], parts]
}

/// Only letters and digits, without case or accents. A number also loses the zeroes that a spreadsheet would drop.
fn plain(text: &str) -> String {
    let letters: String = text::folded(text).chars().filter(|character| character.is_alphanumeric()).collect();
    if letters.bytes().all(|byte| byte.is_ascii_digit()) { letters.trim_start_matches('0').to_owned() } else { letters }
}

/// How a platform may write what a row has. `Lovelace, Ada` is `Ada Lovelace` in Moodle, and `lovelaceada` in Canvas.
fn spellings(key: &str) -> BTreeSet<String> {
    // A spreadsheet writes 1001 as 1001.00 or 1.001E+03. If digits were lost in that, it matches nobody.
    let is_exact = |number: &f64| {
        let digits = key.split(['E', 'e']).next().unwrap_or_default().chars().filter(char::is_ascii_digit).count();
        number.fract() == 0.0 && (1.0..1e15).contains(number) && format!("{number:.0}").len() <= digits
    };
    let has_thousands = key.rsplit_once([',', '.']).is_some_and(|(start, end)| start.len() <= 3 && end.len() == 3);
    if let Some(number) = key.replace(',', ".").parse().ok().filter(is_exact).filter(|_| !has_thousands) {
        return [format!("{number:.0}")].into();
    }
    let words: Vec<&str> = key.split([' ', ',']).filter(|word| !word.is_empty()).take(10).collect();
    let mut spellings = BTreeSet::from([plain(key)]);
    match words[..] {
        // Moodle's worksheet has "Participant 77", in the teacher's language.
        [_, number] if number.parse::<u64>().is_ok() && is_moodles_word(words[0]) => {
            spellings.insert(plain(number));
        }
        _ if key.contains(char::is_numeric) => {}
        _ => spellings.extend((1..words.len()).map(|at| plain(&[&words[at..], &words[..at]].concat().concat()))),
    }
    spellings.remove("");
    spellings
}

fn is_moodles_word(word: &str) -> bool {
    ["particip", "parteci", "teilnehm", "deelnem", "deltag"].iter().any(|start| word.to_lowercase().starts_with(start))
}

/// Each member of a team may have handed in the team's bot.
fn skip_repeats(entries: &mut Vec<usize>, found: &mut [Found]) {
    if entries.len() < 2 {
        return;
    }
    let mut seen = BTreeSet::new();
    entries.retain(|&index| {
        let read = found[index].original.as_ref().ok().and_then(|original| Submission::read(original, None).ok());
        let is_repeat = read.is_some_and(|submission| !seen.insert(*submission.content_hash().as_bytes()));
        if is_repeat {
            found[index].original = Err("it is the same as another submission for the same bot".into());
        }
        !is_repeat
    });
}

/// `entries` are the submissions that a bot's rows match, and `others` the other files. Both index `found`.
fn problem_of(row: &Row, entries: &[usize], others: &[usize], found: &[Found]) -> Option<String> {
    let listed = |indexes: &[usize]| {
        let names: Vec<String> =
            indexes.iter().take(MAX_LISTED).map(|&index| found[index].file_name().to_string()).collect();
        names.join(", ")
    };
    match entries.len() {
        0 => Some(format!("handed in no program, only {}", listed(others))),
        1 => None,
        count => Some(format!("line {} of the roster matches {count} entries: {}", row.line, listed(entries))),
    }
}

fn why_unmatched(all: &[Row], fitting: &[&Row], found: &Found) -> String {
    let file = found.file_name();
    if !fitting.is_empty() {
        let lines: Vec<String> = fitting.iter().take(MAX_LISTED).map(|row| row.line.to_string()).collect();
        return format!("{file} matches lines {} of the roster", lines.join(" and "));
    }
    let fields: Vec<String> = match found.platform() {
        // A number of Moodle's that is nearly a row's means nothing.
        Some(platform) if !platform.is_canvas => vec![plain(&platform.person)],
        _ => fields_of(found).concat().iter().map(|field| plain(field)).collect(),
    };
    let likeness = |row: &Row| {
        let key = plain(row.key.raw());
        fields.iter().map(|field| strsim::jaro_winkler(&key, field)).fold(0.0, f64::max)
    };
    let nearest = all.iter().map(|row| (likeness(row), row)).max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest.filter(|&(likeness, _)| likeness >= NEAR) {
        Some((_, row)) => format!("{file} matches no row of the roster; the nearest is line {}, {}", row.line, row.key),
        None => format!("{file} matches no row of the roster"),
    }
}

fn unused_name(stem: &str, first_number: u32, taken: &mut BTreeSet<Untrusted>) -> Untrusted {
    let mut names = (first_number..).map(|number| Untrusted::from(format!("{stem}-{number}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::intake::Original;

    /// Each row's bot is named after its key.
    fn names(keys: &[&str], files: &[&str]) -> Vec<String> {
        let row = |&key: &&str| Row { line: 2, key: key.into(), name: key.to_uppercase().into(), values: Vec::new() };
        let found =
            |&file: &&str| Found { path: file.into(), name: file.into(), original: Ok(Original::Alone(file.into())) };
        let mut found: Vec<Found> = files.iter().map(found).collect();
        apply(&RosterFile { columns: Vec::new(), rows: keys.iter().map(row).collect() }, &mut found);
        found.iter().map(|found| found.name.to_string()).collect()
    }

    #[test]
    fn a_row_takes_its_own_entry_however_it_is_spelt() {
        for (key, file) in [
            ("ann lee", "Ann Lee_2.zip"),
            ("_1001_", "Ada_1001_assignsubmission_file"),
            ("Participant 77", "Ada_77_assignsubmission_file_bot.py"),
            ("Lovelace, Ada", "Ada Lovelace_77_assignsubmission_file"),
            ("Zoë Müller", "mullerzoe_123_4567_bot.py"),
            ("815", "hw-00815.zip"),
            ("1001.00", "ada_1001_4567_bot.py"),
            ("1,001", "ada_1001_4567_bot.py"),
            ("1.001E+03", "ada_1001_4567_bot.py"),
        ] {
            assert_eq!(names(&[key, "other"], &[file]), [key.to_uppercase()]);
        }
    }

    #[test]
    fn a_row_takes_nobody_elses() {
        for (key, file) in [
            ("Ann Li", "Ann Lindgren_2_assignsubmission_file"),
            ("Ann", "Ann Lindgren_2_assignsubmission_file"),
            ("ada", "adam_8.zip"),
            ("123", "x_41234_y.zip"),
            ("4567", "ada_1001_4567_bot.py"),
            ("1002", "ada_1001_4567_1002.py"),
            ("Team 77", "Ada_77_assignsubmission_file"),
            ("1.23E+05", "ada_123000_4567_bot.py"),
        ] {
            assert_eq!(names(&[key], &[file]), ["entry-1"], "{key}");
        }
    }

    #[test]
    fn nothing_is_guessed_where_there_are_two() {
        assert_eq!(names(&["ada"], &["ada_1.zip", "ada_2.zip"]), ["ADA", "ADA-2"]);
        assert_eq!(names(&["ann", "bo"], &["ann_bo.zip"]), ["entry-1"]);
    }
}
