//! The names that learning platforms give to students' files in a download.

use crate::text::Untrusted;

const MOODLE: &str = "_assignsubmission_";
const BLACKBOARD: &str = "_attempt_";

/// What a platform's file name says.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct PlatformName {
    /// The student or the group, as the platform writes them.
    pub(super) person: String,
    /// Canvas's id for the student, or Moodle's number for them in this one assignment.
    pub(super) number: Option<String>,
    /// The same in every week's download.
    pub(super) lasting_name: Untrusted,
    /// The name of the file, without what the platform put in front. `None` for a student's whole folder.
    pub(super) file: Option<String>,
    pub(super) is_canvas: bool,
}

impl PlatformName {
    pub(super) fn of(name: &str, is_folder: bool) -> Option<PlatformName> {
        moodle(name, is_folder).or_else(|| if is_folder { None } else { blackboard(name).or_else(|| canvas(name)) })
    }

    /// The same for all the files of one student in one download.
    pub(super) fn group(&self) -> String {
        self.number.as_ref().map_or(self.person.clone(), |number| format!("{}_{number}", self.person))
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Ada Lovelace_77_assignsubmission_file`, and then `_bot.py` if it is not a folder.
fn moodle(name: &str, is_folder: bool) -> Option<PlatformName> {
    let (student, rest) = name.split_once(MOODLE)?;
    let (person, number) = student.rsplit_once('_').filter(|(_, number)| is_number(number))?;
    let file = rest.strip_prefix("file_").filter(|file| !is_folder && !file.is_empty());
    Some(PlatformName {
        person: person.into(),
        number: Some(number.into()),
        // With blind marking, every student is called Participant.
        lasting_name: Untrusted::name(if person == "Participant" { student } else { person }),
        file: file.map(str::to_owned),
        is_canvas: false,
    })
}

/// `Homework_ada_attempt_2027-01-31-18-00-00_bot.py`.
fn blackboard(name: &str) -> Option<PlatformName> {
    let (before, after) = name.split_once(BLACKBOARD)?;
    let (_, person) = before.rsplit_once('_')?;
    let (_, file) =
        after.split_once('_').filter(|(date, _)| date.split('-').count() > 2 && date.split('-').all(is_number))?;
    let lasting_name = Untrusted::name(person);
    Some(PlatformName { person: person.into(), number: None, lasting_name, file: Some(file.into()), is_canvas: false })
}

/// `lovelaceada_LATE_123_4567_bot.py`, `team_1_123_4567_bot.py` or `LATE_anon_Xk3Pq_4567_bot.py`.
fn canvas(name: &str) -> Option<PlatformName> {
    let mut parts: Vec<&str> = name.split('_').collect();
    let ids_begin =
        |parts: &[&str], at: usize| at + 2 < parts.len() && is_number(parts[at]) && is_number(parts[at + 1]);
    let late =
        (0..parts.len()).find(|&at| parts[at].eq_ignore_ascii_case("late") && (at == 0 || ids_begin(&parts, at + 1)));
    if let Some(at) = late {
        parts.remove(at);
    }
    let user = match (late, &parts[..]) {
        (_, ["anon", _, upload, _, ..]) if is_number(upload) => 1,
        (Some(at @ 1..), _) => at,
        _ => {
            let mut first = (1..parts.len()).find(|&at| ids_begin(&parts, at))?;
            // A short number before the two ids is a part of a group's name.
            while parts[first].len() <= 2 && ids_begin(&parts, first + 1) {
                first += 1;
            }
            first
        }
    };
    let person = parts[..user].join("_");
    Some(PlatformName {
        lasting_name: Untrusted::name(&format!("{person}_{}", parts[user])),
        person,
        number: Some(parts[user].into()),
        file: Some(parts[user + 2..].join("_")),
        is_canvas: true,
    })
}

/// The name without what Canvas adds when a file is handed in again: `-1` to `-7`, and after that a UUID.
pub(super) fn without_canvas_ending(file: &str) -> Option<String> {
    const UUID_LENGTH: usize = 36;
    let (stem, suffix) = file.split_at(file.rfind('.').unwrap_or(file.len()));
    let is_uuid = |text: &str| text.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let split = stem.len().checked_sub(UUID_LENGTH).and_then(|at| stem.split_at_checked(at));
    let plain = match split.filter(|(_, ending)| is_uuid(ending)) {
        Some((start, _)) => start.strip_suffix('-')?,
        None => stem.strip_suffix(|last| ('1'..='7').contains(&last))?.strip_suffix('-')?,
    };
    Some(format!("{plain}{suffix}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_platforms_names_give_the_student_and_the_file() {
        for (name, lasting, file) in [
            ("lovelaceada_LATE_123_4567_my_bot.py", "lovelaceada_123", "my_bot.py"),
            ("team_1_123_4567_bot.py", "team_1_123", "bot.py"),
            ("team_100_late_123_4567_bot.py", "team_100_123", "bot.py"),
            ("ada_123_4567_2_bot.py", "ada_123", "2_bot.py"),
            ("LATE_anon_Xk3Pq_4567_bot.py", "anon_Xk3Pq", "bot.py"),
            ("Ada L_77_assignsubmission_file_bot.py", "Ada L", "bot.py"),
            ("Week_1_ada_attempt_2027-01-31-18-00-00_bot.py", "ada", "bot.py"),
        ] {
            let read = PlatformName::of(name, false).unwrap();
            assert_eq!((read.lasting_name.raw(), read.file.as_deref()), (lasting, Some(file)));
        }
        assert!(
            ["bot_2.py", "late", "late_1", "1_2_3", "anon_x"]
                .iter()
                .all(|name| PlatformName::of(name, false).is_none())
        );
    }

    #[test]
    fn only_what_canvas_may_have_added_is_taken_off() {
        let plain =
            ["a-7.py", "a-3f2b8c1e-5d4a-4e6f-9a7b-1c2d3e4f5a6b.py", "a-2024.py", "a-8.py"].map(without_canvas_ending);
        assert_eq!(plain, [Some("a.py".into()), Some("a.py".into()), None, None]);
    }
}
