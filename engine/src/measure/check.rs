//! Checking bots, here or on a worker.

use super::check_steps::{Extent, Steps};
use crate::error::Result;
use crate::play::{Observer, Seeds};
use crate::pool::{GO_ON, Update, Workers};
use crate::prepare::{PreparedBot, Readiness};
use crate::record::{Finding, Grade, Step};
use crate::remote::Effort;
use crate::remote::messages::TaskKind;
use crate::spec::{BotSpec, Conditions, Exclusion, Lineup, PerBot};
use crate::system::Cancel;
use crate::text::{Explanation, Untrusted};

#[derive(Clone)]
pub struct CheckedBot {
    pub name: Untrusted,
    /// In the order of the steps. They end at a failure that the later steps would only repeat.
    pub findings: Vec<Finding>,
}

/// How bots are checked.
#[derive(Clone, Copy)]
pub struct Check<'a> {
    /// Its `games` is the number of whole games in the check.
    pub conditions: &'a Conditions,
    pub seed: &'a Untrusted,
    /// Whether the bot also plays a game under each of several other rules.
    pub with_other_rules: bool,
}

impl Check<'_> {
    /// Checks the bots side by side. The entries that were excluded follow them, each with its reason.
    pub fn lineup(
        self,
        lineup: &Lineup,
        readiness: &PerBot<Readiness>,
        workers: Workers,
        observer: &mut dyn Observer,
    ) -> Result<Vec<CheckedBot>> {
        let cancel = Cancel::default();
        let mut checked: PerBot<CheckedBot> =
            lineup.bots.iter().map(|bot| CheckedBot { name: bot.name.clone(), findings: Vec::new() }).collect();
        let mut games = 0;
        workers.run(
            lineup.bots.keys(),
            &cancel,
            |&bot, send| send((bot, self.one(&lineup.bots[bot], &readiness[bot], &cancel)?)),
            |update| {
                if let Update::Event((bot, findings)) = update {
                    checked[bot].findings = findings;
                    games += u64::from(self.conditions.games);
                }
                observer.progress(games);
                GO_ON
            },
        )?;
        for Exclusion { name, reason } in lineup.excluded.iter().cloned() {
            checked.push(CheckedBot { name, findings: vec![Finding::new(Step::Build, Grade::Failed, reason)] });
        }
        Ok(checked.raw)
    }

    pub fn one(self, bot: &BotSpec, readiness: &Readiness, cancel: &Cancel) -> Result<Vec<Finding>> {
        let extent = if self.with_other_rules { Extent::OtherRulesToo } else { Extent::TheseRules };
        let mut findings = match readiness {
            Ok(prepared) => self.run_steps(prepared, extent, cancel)?,
            Err(not_ready) => not_ready.clone().findings(bot),
        };
        if let Some(left_out) = bot.command().and_then(|command| command.left_out.clone()) {
            // It may be the cause of a failure.
            let grade = if Finding::worst(&findings) == Grade::Failed { Grade::Warning } else { Grade::Passed };
            findings.insert(0, Finding::new(Step::Files, grade, *left_out));
        }
        Ok(findings)
    }

    /// Plays the check's first game again. Returns why the bot faulted in it, if it did.
    pub fn still_works(self, bot: &PreparedBot, cancel: &Cancel) -> Result<Option<Explanation>> {
        Ok(Finding::failure_among(&self.run_steps(bot, Extent::FirstGame, cancel)?))
    }

    fn run_steps(self, bot: &PreparedBot, extent: Extent, cancel: &Cancel) -> Result<Vec<Finding>> {
        let seeds = Seeds::new(self.seed, 1, ["check", ""]).of_games(self.conditions.games);
        let steps = Steps { conditions: self.conditions.clone(), seeds, extent };
        let Some(sent) = bot.as_sent() else { return steps.run(bot, cancel) };
        let task = (sent.order()?, steps);
        let checked = sent.remote.run(&[&sent.bot], Effort::EachKindOfWorker, cancel, |seat| {
            seat.start(TaskKind::Check, &task)?;
            seat.answer()
        })?;
        Ok(checked.unwrap_or_else(|findings| findings))
    }
}
