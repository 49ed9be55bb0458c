//! Pairing a roster's rows with the entries.

use std::collections::BTreeSet;

use super::roster::{RosterFile, Row};
use super::search::Found;
use crate::spec::{Member, Roster};
use crate::text::Untrusted;

/// How many files or lines a message names.
const MAX_LISTED: usize = 5;

/// How well a row's text fits a file's name. The first field counts most when two are compared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Whether the text stands there as whole words.
    is_whole: bool,
    length: usize,
}

/// Gives each submission its public name, and returns who is who.
pub(super) fn apply(file: &RosterFile, found: &mut [Found]) -> Roster {
    let best: Vec<Vec<(usize, Fit)>> = found.iter().map(|found| best_rows(&file.rows, found)).collect();
    let mut found_by_row = vec![Vec::new(); file.rows.len()];
    for (index, rows) in best.iter().enumerate() {
        if let [(row, fit)] = rows[..] {
            found_by_row[row].push((index, fit));
        }
    }

    let mut taken: BTreeSet<Untrusted> = file.rows.iter().map(|row| row.name.clone()).collect();
    let mut unnamed: BTreeSet<usize> = (0..found.len()).filter(|&index| found[index].original.is_ok()).collect();
    let mut members = Vec::new();
    for (row, mut matches) in file.rows.iter().zip(found_by_row) {
        // A row for `ada` does not also take `adam`, if there is an `ada`.
        if matches.iter().any(|&(index, fit)| fit.is_whole && found[index].original.is_ok()) {
            matches.retain(|(_, fit)| fit.is_whole);
        }
        let (entries, others): (Vec<usize>, Vec<usize>) =
            matches.into_iter().map(|(index, _)| index).partition(|&index| found[index].original.is_ok());
        let problem = problem_of_row(row, &entries, &others, found);
        // A row without an entry still gets a member.
        for position in 0..entries.len().max(1) {
            let bot = if position == 0 { row.name.clone() } else { unused_name(row.name.raw(), 2, &mut taken) };
            if let Some(&index) = entries.get(position) {
                found[index].name = bot.clone();
                unnamed.remove(&index);
            }
            members.push(Member { bot, values: row.values.clone(), problem: problem.clone().map(Into::into) });
        }
    }

    for (number, index) in (1..).zip(unnamed) {
        let lines: Vec<String> =
            best[index].iter().take(MAX_LISTED).map(|&(row, _)| file.rows[row].line.to_string()).collect();
        let what = if lines.len() > 1 { format!("lines {}", lines.join(" and ")) } else { "no row".into() };
        let problem = format!("{} matches {what} of the roster", found[index].file_name());
        // Its own name may be a student's, which must not be published.
        found[index].name = unused_name("entry", number, &mut taken);
        members.push(Member { bot: found[index].name.clone(), values: Vec::new(), problem: Some(problem.into()) });
    }
    Roster { columns: file.columns.clone(), members }
}

/// `entries` are the submissions that the row matches, and `others` the other files. Both index `found`.
fn problem_of_row(row: &Row, entries: &[usize], others: &[usize], found: &[Found]) -> Option<String> {
    let listed = |indexes: &[usize]| {
        let names: Vec<String> =
            indexes.iter().take(MAX_LISTED).map(|&index| found[index].file_name().to_string()).collect();
        names.join(", ")
    };
    match entries.len() {
        0 if !others.is_empty() => Some(format!("handed in no program, only {}", listed(others))),
        0 | 1 => None,
        count => Some(format!("line {} of the roster matches {count} entries: {}", row.line, listed(entries))),
    }
}

/// The rows that fit best. There are several only if they fit equally well, or name different parts of the name.
fn best_rows(rows: &[Row], found: &Found) -> Vec<(usize, Fit)> {
    let name = found.file_name().raw().to_lowercase();
    let mut fits = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        if let Some(fit) = best_fit(&row.pattern, &name) {
            fits.push((index, fit));
        }
    }
    if let Some(&(best_row, best)) = fits.iter().max_by_key(|(_, fit)| *fit) {
        // `ann lee` wins over `ann`, but `ann` and `bo` in one name are a conflict.
        let is_part_of_best = |row: usize| rows[best_row].pattern.contains(&rows[row].pattern);
        fits.retain(|&(row, fit)| row == best_row || (fit.is_whole == best.is_whole && !is_part_of_best(row)));
    }
    fits
}

fn best_fit(pattern: &str, name: &str) -> Option<Fit> {
    name.match_indices(pattern).filter_map(|(start, _)| fit_at(pattern, name, start)).max()
}

/// Judges the occurrence of `pattern` that begins at `start`, by the characters around it.
fn fit_at(pattern: &str, name: &str, start: usize) -> Option<Fit> {
    let before = name[..start].chars().next_back();
    let after = name[start + pattern.len()..].chars().next();
    let edges = [(before, pattern.chars().next()), (after, pattern.chars().next_back())];
    let runs_on = |is_kind: fn(char) -> bool| {
        edges.iter().any(|(outside, inside)| outside.is_some_and(is_kind) && inside.is_some_and(is_kind))
    };
    // Student 123 is not student 41234, and `ann` is not `joanna`. Canvas joins two names into one word, though.
    let is_mid_word = before.is_some_and(char::is_alphabetic) && after.is_some_and(char::is_alphabetic);
    if runs_on(char::is_numeric) || is_mid_word {
        return None;
    }
    Some(Fit { is_whole: !runs_on(char::is_alphanumeric), length: pattern.len() })
}

fn unused_name(stem: &str, first_number: u32, taken: &mut BTreeSet<Untrusted>) -> Untrusted {
    let mut names = (first_number..).map(|number| Untrusted::from(format!("{stem}-{number}")));
    names.find(|name| taken.insert(name.clone())).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::intake::Original;

    fn names(patterns: &[&str], files: &[&str]) -> Vec<String> {
        let row = |&pattern: &&str| Row {
            line: 2,
            pattern: pattern.into(),
            name: pattern.to_uppercase().into(),
            values: Vec::new(),
        };
        let found =
            |&file: &&str| Found { path: file.into(), name: file.into(), original: Ok(Original::Alone(file.into())) };
        let mut found: Vec<Found> = files.iter().map(found).collect();
        apply(&RosterFile { columns: Vec::new(), rows: patterns.iter().map(row).collect() }, &mut found);
        found.iter().map(|found| found.name.to_string()).collect()
    }

    #[test]
    fn a_row_takes_its_own_entry_and_not_one_with_a_longer_name() {
        assert_eq!(
            names(&["ann", "joanna", "ann lee"], &["Joanna_1", "Ann Lee_2", "ann.zip"]),
            ["JOANNA", "ANN LEE", "ANN"]
        );
        assert_eq!(names(&["ada", "123"], &["ada_9", "adam_8", "x_41234_y"]), ["ADA", "entry-1", "entry-2"]);
        assert_eq!(names(&["ann", "sign"], &["Joanna_41_assignsubmission_file"]), ["entry-1"]);
        assert_eq!(names(&["lovelace"], &["lovelaceada_1_2_bot.py"]), ["LOVELACE"]);
    }

    #[test]
    fn nothing_is_guessed_where_there_are_two() {
        assert_eq!(names(&["ada"], &["ada_1.zip", "ada_2.zip"]), ["ADA", "ADA-2"]);
        assert_eq!(names(&["ann", "bo"], &["ann and bo.zip"]), ["entry-1"]);
    }
}
