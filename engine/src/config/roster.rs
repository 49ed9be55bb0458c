//! Who is on a roster, and which bot is theirs. Rows that share a name are a team.

use std::collections::{BTreeSet, HashMap};

use super::bots::check_name;
use super::roster_sheet::{RosterSetting, Sheet};
use crate::error::Result;
use crate::spec::{Member, Roster};
use crate::text::{self, Untrusted};

const MAX_ROWS: usize = 10_000;
const MAX_COLUMNS: usize = 200;
#[rustfmt::skip]
const COLOURS: [&str; 16] = [
    "amber", "azure", "black", "blue", "brown", "coral", "golden", "green", "grey", "ivory", "jade", "olive", "red",
    "silver", "violet", "white",
];
#[rustfmt::skip]
const BIRDS: [&str; 16] = [
    "crane", "dove", "eagle", "falcon", "finch", "heron", "ibis", "kite", "lark", "owl", "puffin", "raven", "robin",
    "swan", "tern", "wren",
];

pub struct RosterFile {
    pub columns: Vec<Untrusted>,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub line: u64,
    /// Its `match`, which tells it from the other rows, and picks its submission.
    pub key: Untrusted,
    pub name: Untrusted,
    pub values: Vec<Untrusted>,
}

impl RosterFile {
    /// Made-up names follow from `secret`, so that they stay the same and no classmate can work them out.
    /// Without one, they follow from the whole file.
    pub fn read(setting: &RosterSetting, secret: Option<&Untrusted>) -> Result<RosterFile> {
        let sheet = Sheet::read(setting)?;
        let secret = secret.map_or_else(|| sheet.to_csv(), |secret| secret.raw().to_owned());
        parse(&sheet, setting, &secret).map_err(|why| setting.refusal(&why))
    }

    pub fn into_roster(self) -> Roster {
        let members = self.rows.into_iter().map(|row| Member { bot: row.name, values: row.values, problem: None });
        Roster { columns: self.columns, members: members.collect() }
    }
}

fn parse(sheet: &Sheet, setting: &RosterSetting, secret: &str) -> Result<RosterFile, String> {
    let mut columns = sheet.records[sheet.header].values();
    if let Some(name_at) = sheet.name_at.filter(|_| setting.is_usual()) {
        columns[sheet.match_at] = "match".into();
        columns[name_at] = "name".into();
    }
    if columns.len() > MAX_COLUMNS {
        return Err(format!("it is over the limit of {MAX_COLUMNS} columns\nRemove those that the marks do not need."));
    }
    let match_column = text::escape(&setting.match_column);
    let secret = blake3::derive_key("referee made-up names, version 1", secret.as_bytes());
    let mut rows = Vec::new();
    let mut lines_by_key = HashMap::new();
    let mut names_by_folded = HashMap::new();
    let mut made_up = BTreeSet::new();
    for record in &sheet.records[sheet.header + 1..] {
        let line = record.line;
        let refuse = |why: &str| format!("line {line}: {why}");
        let mut values = record.values();
        if is_no_student(&values, sheet.match_at) {
            continue;
        }
        if rows.len() == MAX_ROWS {
            return Err(refuse("it is over the limit of 10,000 rows\nIs it the right file?"));
        }
        if values.len() > columns.len() {
            return Err(refuse("it has more values than there are columns\nPut quotes around a value with a comma."));
        }
        values.resize(columns.len(), Untrusted::default());
        let key = values[sheet.match_at].clone();
        if key.is_empty() || key.raw().contains('\n') {
            return Err(refuse(&format!(
                "`{match_column}` is empty, or has an unclosed quote\nFill it in, or remove the row."
            )));
        }
        if let Some(earlier) = lines_by_key.insert(key.raw().to_lowercase(), line) {
            return Err(refuse(&format!(
                "its `{match_column}` is the same as on line {earlier}\nGive each row its own, or set `match` to a column of ids."
            )));
        }
        let name = match sheet.name_at.map(|at| &values[at]) {
            Some(name) if !name.is_empty() || setting.is_usual() => name.clone(),
            _ => made_up_name(&secret, &key, &mut made_up),
        };
        if name.raw().contains('\n') {
            return Err(refuse("`name` runs over several lines\nIs a quote left unclosed?"));
        }
        check_name(&name).map_err(|rule| refuse(&format!("{rule}\nFill in the entry's public name.")))?;
        let (earlier, first) = names_by_folded.entry(text::folded(name.raw())).or_insert((line, name.clone()));
        if *first != name {
            return Err(refuse(&format!(
                "{name} is nearly {first} on line {earlier}\nWrite them alike if they are one team."
            )));
        }
        rows.push(Row { line, key, name, values });
    }
    Ok(RosterFile { columns, rows })
}

/// An empty row, or one of those in which Canvas describes the assignments.
fn is_no_student(values: &[Untrusted], match_at: usize) -> bool {
    let is_of_canvas = |value: &Untrusted| ["Points Possible", "Manual Posting", "Muted"].contains(&value.raw());
    values.is_empty()
        || (values.get(match_at).is_none_or(|key| key.is_empty() || is_of_canvas(key))
            && values.iter().any(is_of_canvas))
}

/// Such as `amber-heron-48213`. The number is long so that a row that is added later hardly ever takes another's name.
fn made_up_name(secret: &[u8; 32], key: &Untrusted, taken: &mut BTreeSet<Untrusted>) -> Untrusted {
    // A spreadsheet drops a number's leading zeroes when the roster is saved again.
    let mut hash = blake3::keyed_hash(secret, text::folded(key.raw()).trim_start_matches('0').as_bytes());
    loop {
        let [colour, bird, a, b, c, d, ..] = *hash.as_bytes();
        let number = 10_000 + u32::from_le_bytes([a, b, c, d]) % 90_000;
        let name = Untrusted::from(format!(
            "{}-{}-{number}",
            COLOURS[usize::from(colour % 16)],
            BIRDS[usize::from(bird % 16)]
        ));
        if taken.insert(name.clone()) {
            return name;
        }
        hash = blake3::hash(hash.as_bytes());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse_with(text: &str, match_column: &str, name_column: Option<&str>) -> Result<RosterFile, String> {
        let setting = RosterSetting {
            file: "".into(),
            match_column: match_column.into(),
            name_column: name_column.map(Into::into),
        };
        super::parse(&Sheet::parse(text, &setting)?, &setting, "secret")
    }

    fn parse(text: &str) -> Result<RosterFile, String> {
        parse_with(text, "match", Some("name"))
    }

    #[test]
    fn a_gradebook_is_a_roster_and_made_up_names_do_not_depend_on_the_other_rows() {
        let names = |rows: &str| {
            let text = format!("Student,ID,Team,Bots (7)\n,,,Manual Posting\n  Points Possible,,,20\n{rows}");
            Vec::from_iter(parse_with(&text, "ID", Some("Team")).unwrap().rows.into_iter().map(|row| row.name))
        };
        let all = names("Ada,1,Owls,\nBo,2,Owls,\nCy,3,,\nDi,004,,");
        assert!(all[0] == all[1] && all[2] != all[3] && all.len() == 4);
        assert_eq!(names("Di,4,,"), all[3..]);
    }

    fn values(text: &str) -> Vec<Vec<Untrusted>> {
        parse(text).unwrap().rows.into_iter().map(|row| row.values).collect()
    }

    #[test]
    fn a_roster_means_the_same_however_a_spreadsheet_saved_it() {
        let plain = "match,name,student\n007,Falcon,\"Lovelace, Ada\"\nbo,Heron\n";
        assert_eq!(values(plain)[0], ["007", "Falcon", "Lovelace, Ada"].map(Untrusted::from));
        for saved in [
            "match;name;student\n007;Falcon;Lovelace, Ada\nbo;Heron;\n;;\n",
            "Match\tNAME \tstudent\t\n 007\tFalcon\tLovelace, Ada\t\n\nbo\tHeron",
            "sep=;\n\"match\";\"name\";\"student\"\n\"007\";\"Falcon\";\"Lovelace, Ada\"\n\"bo\";\"Heron\";\"\"",
            "Class 4b,,\n,,\nmatch,name,student\n007,Falcon,\"Lovelace, Ada\"\nbo,Heron,\n",
        ] {
            assert_eq!(values(saved), values(plain), "{saved}");
        }
    }

    #[test]
    fn a_wrong_roster_is_refused_with_its_line() {
        for (text, problem) in [
            ("id,name\n1,a", "no row that names the columns"),
            ("match,name\n1,é\n2,E", "line 3: E is nearly é on line 2"),
            ("match,name\nx,a\nX,b", "line 3: its `match` is the same"),
            ("match,name\n1,Lovelace, Ada", "line 2: it has more values"),
            ("match,name\n,a", "line 2: `match` is empty"),
            ("match,name\n1,", "line 2: a name has 1 to"),
            ("match,name\n1,\"a\n2,b", "line 2: `name` runs over several lines"),
        ] {
            let refusal = parse(text).err().unwrap();
            assert!(refusal.contains(problem), "{refusal}");
        }
    }
}
