//! Where an entrant stands in each milestone. Its games stay secret, as they are the same for everyone.

use referee_engine::config::describe_time;
use referee_engine::export::{MilestoneResult, Verdict};
use referee_engine::text;

pub struct MilestoneLine {
    pub name: String,
    pub task: String,
    /// In milliseconds since 1970, and in the server's own time.
    pub deadline: (i64, String),
    /// The word on its badge, and that badge's class.
    pub badge: (&'static str, &'static str),
    pub standing: String,
    /// Where its games are kept, from the top of the ladder's folder. It is only for staff.
    pub games_file: Option<String>,
}

impl MilestoneLine {
    pub fn new(result: &MilestoneResult) -> MilestoneLine {
        let milestone = &result.milestone;
        let needed = milestone.wins_needed();
        let games = text::count(milestone.games.into(), "game");
        let points = if milestone.points == 1.0 { "1 point".into() } else { format!("{} points", milestone.points) };
        let badge = match (result.verdict, result.wins) {
            (Verdict::Pass, _) => ("passed", "passed"),
            (Verdict::Fail, _) => ("not passed", "failed"),
            (Verdict::Pending, Some(wins)) if !result.is_due && wins >= needed => ("enough so far", "passed"),
            (Verdict::Pending, Some(_)) if !result.is_due => ("not enough yet", "warning"),
            (Verdict::Pending, _) => ("open", "queued"),
        };
        let standing = match (result.version, result.wins) {
            (Some(version), Some(wins)) => format!("Version {version} won {}.", text::thousands(wins.into())),
            (Some(version), None) => format!("Version {version} is about to play them."),
            (None, _) if result.verdict == Verdict::Fail => "No working version was handed in by then.".into(),
            (None, _) => "There is no working version yet.".into(),
        };
        MilestoneLine {
            name: milestone.name.to_string(),
            task: format!(
                "Win {} of {games} against {}, for {points}.",
                text::thousands(needed.into()),
                milestone.against
            ),
            deadline: (result.deadline.as_millisecond(), describe_time(result.deadline)),
            badge,
            standing,
            games_file: result.games_file.clone(),
        }
    }
}
