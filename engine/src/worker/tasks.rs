//! Doing one task on a worker, with the same code that would do it in the referee.

use std::sync::atomic::Ordering;

use referee_game::protocol::Reason;
use serde_json::value::RawValue;

use super::bots::{Bots, KeptBot, Setback};
use super::channel::Channel;
use crate::error::{Error, Result};
use crate::measure::{Extent, Steps};
use crate::play::{MatchAnswer, MatchEvent, MatchTask, Seeds, play_match};
use crate::prepare::sent::BotOrder;
use crate::prepare::{HostOrder, Installed};
use crate::record::{Finding, Grade};
use crate::remote::messages::{Report, TaskKind, Unable};
use crate::spec::{Conditions, Limits};
use crate::store::{PackedLog, PlayedGame};
use crate::system::Cancel;

/// A bot counts as one that does not work here if it crashes in this many games in a row.
const TRIES: u32 = 3;

pub(super) enum Task {
    Build(Box<BotOrder>),
    Check(Box<(BotOrder, Steps)>),
    Match(Box<MatchTask>),
    ListLanguages(Box<(HostOrder, Limits)>),
}

impl Task {
    pub(super) fn read(kind: TaskKind, details: &RawValue) -> serde_json::Result<Task> {
        let details = details.get();
        Ok(match kind {
            TaskKind::Build => Task::Build(serde_json::from_str(details)?),
            TaskKind::Check => Task::Check(serde_json::from_str(details)?),
            TaskKind::Match => Task::Match(serde_json::from_str(details)?),
            TaskKind::ListLanguages => Task::ListLanguages(serde_json::from_str(details)?),
        })
    }

    pub(super) fn wants_a_core(&self) -> bool {
        matches!(self, Task::Match(task) if !task.no_pin)
    }

    /// However it ends, the referee is told, unless it has stopped the task itself.
    pub(super) fn run(&self, bots: &Bots, channel: &mut Channel) {
        let report = match self.attempt(bots, channel) {
            Ok(()) | Err(Setback::Failed(Error::Interrupted)) => return,
            Err(Setback::Unable(unable)) => Report::Unable(unable),
            Err(Setback::Failed(error)) => Report::Trouble(error.to_string().into()),
        };
        let _ = channel.report(report);
    }

    fn attempt(&self, bots: &Bots, channel: &mut Channel) -> Result<(), Setback> {
        match self {
            Task::Build(order) => {
                bots.ready(order, 0, channel)?;
                Ok(channel.answer(&())?)
            }
            Task::Check(task) => {
                let (order, steps) = &**task;
                let findings = steps.run(&bots.ready(order, 0, channel)?.prepared, &channel.cancel)?;
                if has_crashed(&findings) {
                    return Err(Setback::Unable(Unable { bot: 0, findings, missing_program: None }));
                }
                Ok(channel.answer(&findings)?)
            }
            Task::Match(task) => play(task, bots, channel),
            Task::ListLanguages(task) => {
                let (order, limits) = &**task;
                let cancel = &channel.cancel;
                Ok(channel.answer(&Installed::on(&bots.host(order, cancel)?, limits, cancel)?)?)
            }
        }
    }
}

fn play(task: &MatchTask, bots: &Bots, channel: &mut Channel) -> Result<(), Setback> {
    let kept = [bots.ready(&task.bots[0], 0, channel)?, bots.ready(&task.bots[1], 1, channel)?];
    let conditions = &task.job.conditions;
    let prove_all = || {
        let mut to_try = (0..2).filter(|&index| task.must_be_tried[index]);
        to_try.try_for_each(|index| prove(&kept[index], index, conditions, &channel.cancel))
    };
    prove_all()?;
    let mut exit_log = PackedLog::default();
    play_match(&task.job, [&kept[0].prepared, &kept[1].prepared], None, &channel.cancel, &mut |event| {
        match event {
            MatchEvent::Played(game) => {
                for crash in game.faults.iter().filter(|fault| fault.reason == Reason::Crash) {
                    kept[usize::from(crash.by != game.home())].is_proven.store(false, Ordering::Relaxed);
                }
                channel.answer(&MatchAnswer::Game(PlayedGame::new(*game, &conditions.rules)))?;
            }
            MatchEvent::Finished(_, logs) => exit_log = PackedLog::new(logs.entries.into_iter().map(|(_, it)| it)),
            MatchEvent::Began(..) | MatchEvent::Changed(_) => {}
        }
        Ok(())
    })?;
    // If a bot has crashed because this machine has changed meanwhile, the match must not count.
    prove_all()?;
    Ok(channel.answer(&MatchAnswer::Finished(exit_log))?)
}

/// Makes sure that the bot can get through a game here, as it could not if this machine lacked a library.
fn prove(bot: &KeptBot, index: usize, conditions: &Conditions, cancel: &Cancel) -> Result<(), Setback> {
    let mut findings = Vec::new();
    for round in 0..TRIES {
        if bot.is_proven.load(Ordering::Relaxed) {
            return Ok(());
        }
        // These games count for nothing, so their seeds need be no secret.
        let seeds = Seeds::new(&"worker".into(), round, ["", ""]).of_games(1);
        let steps = Steps { conditions: conditions.clone(), seeds, extent: Extent::FirstGame };
        findings = steps.run(&bot.prepared, cancel)?;
        if !has_crashed(&findings) {
            bot.is_proven.store(true, Ordering::Relaxed);
            return Ok(());
        }
    }
    Err(Setback::Unable(Unable { bot: index, findings, missing_program: None }))
}

fn has_crashed(findings: &[Finding]) -> bool {
    let failed = findings.iter().filter(|finding| finding.grade == Grade::Failed);
    failed.filter_map(|finding| finding.fault.as_ref()).any(|fault| fault.reason == Reason::Crash)
}
