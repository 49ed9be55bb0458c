//! What a ladder's record says of each entrant, for their marks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use referee_bots::Builtin;

use super::assessing::{FixedGames, Plan, Player, deadline_of, games_file};
use super::folder::Ladder;
use crate::error::Result;
use crate::export::{EntrantRecord, Evidence, MilestoneResult, Verdict};
use crate::spec::{BotState, Milestone, Status, VersionId};
use crate::store::ladder::{Assessments, Entries};
use crate::text::Untrusted;

/// A whole class may have handed in the same thing.
const MAX_SAME: usize = 20;

struct Sources<'a> {
    ladder: &'a Ladder,
    entries: &'a Entries,
    plan: &'a Plan<'a>,
    assessments: &'a Assessments,
    /// The bots that have had a version with each source or each list of moves, by its hash.
    owners: HashMap<&'a str, BTreeSet<&'a Untrusted>>,
    time: Timestamp,
}

impl Ladder {
    /// As it was at this time, or else as it is now.
    pub fn evidence(&self, at: Option<Timestamp>) -> Result<Evidence> {
        let entries = &self.store.entries()?;
        let plan = &self.plan(entries, &self.conditions_of_games()?)?;
        let assessments = &self.store.assessments()?;
        let mut sources = Sources {
            ladder: self,
            entries,
            plan,
            assessments,
            owners: HashMap::new(),
            time: at.unwrap_or_else(Timestamp::now),
        };
        for stored in entries.versions.iter().filter(|stored| stored.source.is_some()) {
            for hash in sources.hashes_of(stored.version.id) {
                sources.owners.entry(hash).or_default().insert(&stored.version.bot);
            }
        }
        let mut records = BTreeMap::new();
        let mut others = BTreeSet::new();
        for (bot, state) in &entries.bots {
            if plan.is_entrant(bot, state, entries) {
                records.insert(bot.clone(), sources.record_of(bot, state, at));
            } else {
                others.insert(bot.clone());
            }
        }
        Ok(Evidence {
            records,
            others,
            of_nobody: sources.record_of(&Untrusted::default(), &BotState::default(), at),
            problems: plan.problems().collect(),
        })
    }
}

impl<'a> Sources<'a> {
    fn record_of(&self, bot: &Untrusted, whole: &BotState, at: Option<Timestamp>) -> EntrantRecord {
        let then = at.map(|time| whole.at(time));
        let state = then.as_ref().unwrap_or(whole);
        let number = |id: VersionId| self.entries.versions[id].version.number;
        let counted = state.active();
        let chosen =
            state.standing_choices().iter().rfind(|choice| Some(choice.version) == counted).map(|choice| choice.time);
        let newest = state.standing_choices().last().map(|choice| choice.version);
        let rejected = newest.filter(|&newest| state.status(newest) == Status::Rejected);
        EntrantRecord {
            version: counted.map(number),
            handed_in: chosen,
            is_late: state.late_uploads().iter().any(|&late| chosen.is_none_or(|chosen| late > chosen)),
            waiting: state.deciding().map(number),
            rejected: rejected.and_then(|id| Some((number(id), state.reason(id)?.clone()))),
            same_as: counted.map(|version| self.same_as(bot, version)).unwrap_or_default(),
            closes: self.ladder.file.closes.map(|closes| whole.own_deadline(closes, None)),
            milestones: self
                .plan
                .milestones
                .iter()
                .map(|(milestone, games)| self.result_of(milestone, games.as_ref(), whole))
                .collect(),
        }
    }

    fn result_of(&self, milestone: &Milestone, games: Option<&FixedGames>, state: &BotState) -> MilestoneResult {
        let deadline = deadline_of(milestone, state);
        let then = state.at(deadline.min(self.time));
        let id = games.zip(then.active()).map(|(games, version)| games.id_of(Player::Version(version)));
        let wins = id.as_ref().and_then(|id| self.assessments.get(id)).map(|result| result.wins);
        let is_due = deadline <= self.time.min(Timestamp::now());
        let verdict = match (then.active(), wins) {
            _ if !is_due || then.deciding().is_some() => Verdict::Pending,
            (Some(_), None) => Verdict::Pending,
            (_, Some(wins)) if wins >= milestone.wins_needed() => Verdict::Pass,
            _ => Verdict::Fail,
        };
        let file = id.filter(|_| wins.is_some()).and_then(|id| games_file(&id));
        MilestoneResult {
            milestone: milestone.clone(),
            deadline,
            is_due,
            verdict,
            version: then.active().map(|id| self.entries.versions[id].version.number),
            wins,
            games_file: file,
        }
    }

    fn moves_of(&self, player: Player) -> Option<&'a str> {
        self.assessments.get(&self.plan.probe.as_ref()?.id_of(player))?.moves.as_deref()
    }

    fn hashes_of(&self, version: VersionId) -> impl Iterator<Item = &'a str> + use<'a> {
        [Some(self.entries.versions[version].hash.as_str()), self.moves_of(Player::Version(version))]
            .into_iter()
            .flatten()
    }

    /// Everyone who has handed in a starter as it is has the same, so then they are not named.
    fn same_as(&self, bot: &Untrusted, version: VersionId) -> Vec<String> {
        let own =
            self.plan.probe.as_ref().and_then(|probe| self.assessments.get(&probe.id_of(Player::Version(version))));
        if let Some(language) = own.and_then(|result| result.starter.as_ref()) {
            return vec![format!("the {language} starter")];
        }
        let moves = self.moves_of(Player::Version(version));
        let builtins =
            Builtin::ALL.iter().filter(|&&builtin| moves.is_some() && self.moves_of(Player::Builtin(builtin)) == moves);
        let owners = self.hashes_of(version).filter_map(|hash| self.owners.get(hash));
        let bots: BTreeSet<&Untrusted> =
            owners.flat_map(|owners| owners.iter().copied().filter(|other| *other != bot).take(MAX_SAME)).collect();
        builtins.map(|builtin| builtin.name.to_owned()).chain(bots.into_iter().map(Untrusted::to_string)).collect()
    }
}
