//! A tournament's schedule, as a file and flags choose it. Some keys belong to some schedules and not to others.

use super::table::{Field, Table};
use crate::error::{Error, Result};
use crate::spec::{BotSpec, MAX_ROUNDS, MAX_STAGES, Schedule, ScheduleKind, Shard};
use crate::text::{self, Untrusted};

const SCHEDULE_KEYS: &[(&str, &[ScheduleKind])] = &[
    ("rounds", &[ScheduleKind::RoundRobin, ScheduleKind::Gauntlet]),
    ("panel", &[ScheduleKind::Gauntlet]),
    ("stages", &[ScheduleKind::Swiss]),
];

#[derive(Clone, Debug, Default)]
pub struct ScheduleChoices {
    pub kind: Option<ScheduleKind>,
    pub rounds: Option<u32>,
    pub stages: Option<u32>,
    pub panel: Vec<Untrusted>,
    pub shard: Option<Shard>,
}

/// What is wrong, and how to fix it.
type Problem = (String, String);

impl ScheduleChoices {
    /// Takes from a file whatever the flags have not chosen, and refuses a key that the schedule would ignore.
    /// The panel is read later, once the bots are known.
    pub(super) fn fill_from(self, top: &Table<'_>) -> Result<ScheduleChoices> {
        let choices = ScheduleChoices {
            kind: self.kind.or(top.choice("schedule", ScheduleKind::NAMED)?),
            rounds: self.rounds.or(top.number("rounds", 1..=MAX_ROUNDS.into())?),
            stages: self.stages.or(top.number("stages", 1..=MAX_STAGES.into())?),
            ..self
        };
        let kind = choices.kind.unwrap_or_default();
        for (key, _) in SCHEDULE_KEYS {
            if let Some(field) = top.get(key)
                && let Some(advice) = advice_if_ignored(key, kind)
            {
                return Err(field.error(&format!("`{key}` does not apply to a {kind} schedule"), &advice));
            }
        }
        Ok(choices)
    }

    /// Refuses a flag that does not fit the schedule or the bots.
    pub fn resolve(self, bots: &[BotSpec]) -> Result<Schedule> {
        let ScheduleChoices { kind, rounds, stages, panel, shard } = self;
        let kind = kind.unwrap_or_default();
        for (key, is_given) in
            [("rounds", rounds.is_some()), ("panel", !panel.is_empty()), ("stages", stages.is_some())]
        {
            if is_given && let Some(advice) = advice_if_ignored(key, kind) {
                return Err(Error::Input(format!("--{key} does not apply to a {kind} schedule: {advice}")));
            }
        }
        if shard.is_some() && kind.depends_on_results() {
            return Err(Error::Input(format!(
                "--shard does not apply to a {kind} schedule, whose pairings depend on earlier results\n\
                 Run it on one machine, or use a round-robin or a gauntlet."
            )));
        }
        let refuse_panel = |(problem, advice): Problem| Error::Input(format!("--panel: {problem}; {advice}"));
        for (index, name) in panel.iter().enumerate() {
            check_panel_member(name, &panel[..index], bots).map_err(refuse_panel)?;
        }
        check_panel_size(&panel, bots).map_err(refuse_panel)?;

        let rounds = rounds.unwrap_or(1);
        Ok(match kind {
            ScheduleKind::RoundRobin => Schedule::RoundRobin { rounds, shard },
            ScheduleKind::Gauntlet => Schedule::Gauntlet { rounds, panel, shard },
            ScheduleKind::Swiss => Schedule::Swiss { stages },
            ScheduleKind::Knockout => Schedule::Knockout,
        })
    }
}

/// `None` if the key applies to this schedule.
fn advice_if_ignored(key: &str, kind: ScheduleKind) -> Option<String> {
    let (_, kinds) = SCHEDULE_KEYS.iter().find(|(name, kinds)| *name == key && !kinds.contains(&kind))?;
    Some(match (key, kind) {
        ("rounds", ScheduleKind::Swiss) => "the length of a Swiss is set by `stages` in the tournament file".into(),
        ("rounds", _) => "remove it; for longer matches, raise `games`".into(),
        _ => format!("remove it, or set schedule = \"{}\"", kinds[0]),
    })
}

/// The names on a gauntlet's panel.
pub(super) fn read_panel(field: Field<'_>, bots: &[BotSpec]) -> Result<Vec<Untrusted>> {
    let mut panel = Vec::new();
    for member in field.texts("a list of bots' names")? {
        let name = Untrusted::name(member.text()?);
        check_panel_member(&name, &panel, bots).map_err(|(problem, advice)| member.error(&problem, &advice))?;
        panel.push(name);
    }
    if panel.is_empty() {
        return Err(field.error("the panel is empty", "name a bot, or leave `panel` out: the first bot meets the rest"));
    }
    check_panel_size(&panel, bots).map_err(|(problem, advice)| field.error(&problem, &advice))?;
    Ok(panel)
}

fn check_panel_member(name: &Untrusted, earlier: &[Untrusted], bots: &[BotSpec]) -> Result<(), Problem> {
    if !bots.iter().any(|bot| bot.name == *name) {
        let advice = match text::closest(name.raw(), bots.iter().map(|bot| bot.name.raw())) {
            Some(meant) => format!("did you mean {}?", text::escape(meant)),
            None => "the panel can have only bots that play in the tournament".into(),
        };
        return Err((format!("there is no bot named {name}"), advice));
    }
    if earlier.contains(name) {
        return Err((format!("{name} is on the panel twice"), "name it once".into()));
    }
    Ok(())
}

fn check_panel_size(panel: &[Untrusted], bots: &[BotSpec]) -> Result<(), Problem> {
    if panel.len() == bots.len() {
        return Err(("every bot is on the panel".into(), "leave at least one off it, to play against it".into()));
    }
    Ok(())
}
