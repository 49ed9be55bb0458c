//! Which games are to be the same for every entrant: those of each milestone, and a few that show copies.

use std::path::PathBuf;

use jiff::Timestamp;
use referee_bots::Builtin;

use super::folder::{Ladder, builtin_hash, builtin_of};
use crate::error::Result;
use crate::spec::{Actor, BotState, Conditions, Milestone, VersionId};
use crate::store::ladder::{AssessmentId, Entries};
use crate::text::{self, Untrusted};

/// A bot that shoots at random seldom ends a game early, so all of the other's shots are seen.
const PROBE_OPPONENT: &str = "random";
const PROBE_GAMES: u32 = 3;
const MILESTONES_FOLDER: &str = "milestones";

#[derive(Clone, Copy)]
pub(super) enum Player {
    Builtin(Builtin),
    Version(VersionId),
}

/// Games that have the same seeds whoever plays them.
#[derive(Clone)]
pub(super) struct FixedGames {
    key: String,
    pub(super) opponent: Player,
    pub(super) games: u32,
    /// The same for all milestones, so that changing one's length or opponent does not change its fleets.
    pub(super) seed: Untrusted,
    /// Only a milestone's games are kept.
    pub(super) are_kept: bool,
}

impl FixedGames {
    pub(super) fn id_of(&self, player: Player) -> AssessmentId {
        match player {
            Player::Builtin(builtin) => {
                AssessmentId { key: format!("{} {}", self.key, builtin_hash(builtin)), version: None }
            }
            Player::Version(version) => AssessmentId { key: self.key.clone(), version: Some(version) },
        }
    }
}

/// All the fixed games of a ladder as it stands.
pub(super) struct Plan<'a> {
    /// `None` unless the ladder is for strangers' code.
    pub(super) probe: Option<FixedGames>,
    /// A milestone has no games while its opponent is not there.
    pub(super) milestones: Vec<(&'a Milestone, Option<FixedGames>)>,
}

impl Ladder {
    pub(super) fn plan(&self, entries: &Entries, conditions: &Conditions) -> Result<Plan<'_>> {
        let secret = self.store.seed()?;
        let fixed = |purpose: &str, opponent: Player, games: u32| {
            let which = match opponent {
                // A release that changes a builtin must not change marks that have been given.
                Player::Builtin(builtin) => builtin.name.to_owned(),
                Player::Version(version) => version.to_string(),
            };
            let terms = serde_json::json!([purpose, which, games, conditions.rules, conditions.limits]);
            FixedGames {
                key: blake3::hash(terms.to_string().as_bytes()).to_hex()[..16].to_owned(),
                opponent,
                games,
                seed: blake3::hash(format!("{purpose} {}", secret.raw()).as_bytes()).to_string().into(),
                are_kept: purpose == "milestone",
            }
        };
        let is_course = conditions.sandbox || self.file.roster.is_some();
        let probe = Builtin::named(PROBE_OPPONENT).filter(|_| is_course);
        let games_of =
            |milestone: &Milestone| Some(fixed("milestone", opponent_of(milestone, entries)?, milestone.games));
        Ok(Plan {
            probe: probe.map(|builtin| fixed("probe", Player::Builtin(builtin), PROBE_GAMES)),
            milestones: self.file.milestones.iter().map(|milestone| (milestone, games_of(milestone))).collect(),
        })
    }

    pub(super) fn milestone_folder(&self, version: VersionId) -> PathBuf {
        self.dir.join(MILESTONES_FOLDER).join(version.to_string())
    }
}

/// The results file that has a version's games of a milestone, from the top of the ladder's folder.
pub(super) fn games_file(id: &AssessmentId) -> Option<String> {
    Some(format!("{MILESTONES_FOLDER}/{}/{}.db", id.version?, id.key))
}

/// The organiser's last version from before the milestone's time, or else their first. An entrant's upload never is one.
fn opponent_of(milestone: &Milestone, entries: &Entries) -> Option<Player> {
    if let Some(builtin) = Builtin::named(milestone.against.raw()) {
        return Some(Player::Builtin(builtin));
    }
    let mut changes = entries.bots.get(&milestone.against)?.changes();
    changes.retain(|choice| choice.by != Actor::Entrant);
    let chosen = changes.iter().rfind(|choice| choice.time <= milestone.by).or(changes.first())?;
    Some(Player::Version(chosen.version))
}

impl Plan<'_> {
    /// Whether this bot is an entrant's, and neither a builtin nor a milestone's opponent.
    pub(super) fn is_entrant(&self, bot: &Untrusted, state: &BotState, entries: &Entries) -> bool {
        let is_builtin = state.choices().iter().any(|choice| builtin_of(&entries.versions[choice.version]).is_some());
        !is_builtin && !state.is_forgotten() && self.milestones.iter().all(|(milestone, _)| milestone.against != *bot)
    }

    /// Who has to play which games, whether or not they already have. The quick ones come first.
    pub(super) fn wanted(&self, entries: &Entries) -> Vec<(Player, &FixedGames)> {
        let entrants: Vec<&BotState> = entries
            .bots
            .iter()
            .filter(|(bot, state)| self.is_entrant(bot, state, entries))
            .map(|(_, state)| state)
            .collect();
        let mut wanted = Vec::new();
        if let Some(probe) = &self.probe {
            wanted.extend(entrants.iter().filter_map(|state| Some((Player::Version(state.active()?), probe))));
            if !wanted.is_empty() {
                wanted.extend(Builtin::ALL.iter().map(|&builtin| (Player::Builtin(builtin), probe)));
            }
        }
        for (milestone, games) in &self.milestones {
            for state in &entrants {
                let version = state.at(deadline_of(milestone, state)).active();
                wanted.extend(version.map(Player::Version).zip(games.as_ref()));
            }
        }
        wanted
    }

    /// The warnings for milestones whose opponent is not there.
    pub(super) fn problems(&self) -> impl Iterator<Item = String> {
        self.milestones.iter().filter(|(_, games)| games.is_none()).map(|(milestone, _)| {
            let builtins = text::alternatives(Builtin::ALL.iter().map(|builtin| builtin.name));
            format!(
                "the milestone {} cannot be played: add the bot {}, or set `against` to {builtins}",
                milestone.name, milestone.against
            )
        })
    }
}

pub(super) fn deadline_of(milestone: &Milestone, state: &BotState) -> Timestamp {
    state.own_deadline(milestone.by, Some(&milestone.name))
}
