//! What some results are the results of: a run or a ladder.

use std::collections::BTreeSet;
use std::path::Path;

use referee_game::Rules;

use crate::spec::{
    BotId, BotSpec, Conditions, Exclusion, LadderState, Lineup, Mode, PerBot, Run, Schedule, Status, Version,
    anchor_advice,
};
use crate::text::{self, Untrusted};

#[derive(Clone, Debug, PartialEq)]
pub enum Contest {
    Run(Run),
    Ladder(LadderState),
}

impl Contest {
    pub fn run(&self) -> Option<&Run> {
        match self {
            Contest::Run(run) => Some(run),
            Contest::Ladder(_) => None,
        }
    }

    pub fn ladder(&self) -> Option<&LadderState> {
        match self {
            Contest::Run(_) => None,
            Contest::Ladder(ladder) => Some(ladder),
        }
    }

    pub fn mode(&self) -> Option<&Mode> {
        Some(&self.run()?.mode)
    }

    /// Only a tournament has one.
    pub fn schedule(&self) -> Option<&Schedule> {
        self.mode()?.schedule()
    }

    pub fn name(&self) -> &Untrusted {
        match self {
            Contest::Run(run) => &run.name,
            Contest::Ladder(ladder) => &ladder.name,
        }
    }

    pub fn seed(&self) -> &Untrusted {
        match self {
            Contest::Run(run) => &run.seed,
            Contest::Ladder(ladder) => &ladder.seed,
        }
    }

    pub fn conditions(&self) -> &Conditions {
        match self {
            Contest::Run(run) => &run.conditions,
            Contest::Ladder(ladder) => &ladder.conditions,
        }
    }

    pub fn lineup(&self) -> &Lineup {
        match self {
            Contest::Run(run) => &run.lineup,
            Contest::Ladder(ladder) => &ladder.lineup,
        }
    }

    /// The tournament file or the `ladder.toml` that describes it.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Contest::Run(run) => run.file.as_deref(),
            Contest::Ladder(ladder) => Some(&ladder.file),
        }
    }

    pub fn default_anchor(&self) -> Option<&Untrusted> {
        match self {
            Contest::Run(run) => run.default_anchor.as_ref(),
            Contest::Ladder(ladder) => ladder.default_anchor.as_ref(),
        }
    }

    pub fn rules(&self) -> &Rules {
        &self.conditions().rules
    }

    pub fn bots(&self) -> &PerBot<BotSpec> {
        &self.lineup().bots
    }

    /// On a ladder, the version that a bot stands for.
    pub fn version(&self, bot: BotId) -> Option<&Version> {
        self.ladder()?.versions.all.get(bot.as_version())
    }

    /// The entrants that have been taken out of a ladder.
    pub fn retired(&self) -> Vec<Exclusion> {
        let mut names = BTreeSet::new();
        for (bot, spec) in self.bots().iter_enumerated() {
            let is_retired = self.version(bot).is_some_and(|version| version.status == Status::Retired);
            if is_retired && spec.command().is_some() {
                names.insert(self.plain_name(bot));
            }
        }
        names.into_iter().map(|name| Exclusion { name: name.clone(), reason: "it is retired".into() }).collect()
    }

    /// A bot's name, without the number that it has on a ladder.
    pub fn plain_name(&self, bot: BotId) -> &Untrusted {
        match self.version(bot) {
            Some(version) => &version.bot,
            None => &self.bots()[bot].name,
        }
    }

    /// The bot of this name. On a ladder, the name may be a version's, or a bot's for its current version.
    pub fn find(&self, name: &Untrusted) -> Option<BotId> {
        match self {
            Contest::Run(run) => run.lineup.find(name),
            Contest::Ladder(ladder) => Some(ladder.versions.find(name)?.as_bot()),
        }
    }

    /// All the versions of the bot with this plain name, oldest first. In a run, a bot has one.
    pub fn versions_of(&self, name: &Untrusted) -> Vec<BotId> {
        self.bots().keys().filter(|&bot| self.plain_name(bot) == name).collect()
    }

    /// The known name that a misspelt one most likely means.
    pub fn closest_name(&self, name: &str) -> Option<&str> {
        let bots = self.bots().keys().map(|bot| self.plain_name(bot));
        let excluded = self.lineup().excluded.iter().map(|entry| &entry.name);
        text::closest(name, bots.chain(excluded).map(Untrusted::raw))
    }

    /// Checks that a name can be the anchor. It may be an excluded entry, which then anchors nothing.
    /// The error is advice.
    pub fn anchor_named(&self, name: &str) -> Result<Untrusted, String> {
        let name = Untrusted::name(name);
        if self.find(&name).is_some() || self.lineup().exclusion_of(&name).is_some() {
            return Ok(name);
        }
        Err(anchor_advice(self.closest_name(name.raw())))
    }
}
