//! Which version of a bot counts: its last choice that passes its check.
//!
//! This is a pure function of the bot's events, and nothing else decides it. So it does not matter in which order
//! the checks end, or whether the referee was stopped in between.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::events::{Act, Actor, Event};
use super::ids::VersionId;
use super::ladder::Status;
use crate::text::{Explanation, Untrusted};

/// A version was handed in or restored.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub version: VersionId,
    pub act: Act,
    pub by: Actor,
    pub time: Timestamp,
}

#[derive(Clone, Debug)]
enum Verdict {
    Passed,
    Rejected(Option<Explanation>),
    /// No check could change this.
    Unreadable(Option<Explanation>),
}

#[derive(Clone, Debug, Default)]
pub struct BotState {
    /// In the order in which they were made.
    choices: Vec<Choice>,
    /// When the bot was retired, each time with how many of the choices came before that.
    retirements: Vec<(Timestamp, usize)>,
    /// A version that has none waits for its check.
    verdicts: BTreeMap<VersionId, Verdict>,
    /// The versions whose verdicts are from before a rejudge.
    outdated: BTreeSet<VersionId>,
    active: Option<VersionId>,
    deciding: Option<VersionId>,
    is_retired: bool,
    played_before: BTreeMap<VersionId, Option<VersionId>>,
    /// The uploads that did not become versions, in the order in which they were stored.
    refusals: Vec<(Timestamp, Option<Explanation>)>,
    /// When those began that were refused as late, and have not been taken in since.
    late_uploads: Vec<Timestamp>,
    /// The entrant's own deadlines, each for a milestone or else for the closing of entries.
    extensions: BTreeMap<Option<Untrusted>, Timestamp>,
    is_forgotten: bool,
}

impl BotState {
    /// `events` are one bot's, in the order in which they were stored.
    pub fn of(events: &[Event]) -> BotState {
        let mut state = BotState::default();
        for event in events {
            state.read_verdict(event);
        }
        // An upload is stored when it ends, but takes its place among the choices by when it began.
        let mut by_time: Vec<&Event> = events.iter().collect();
        by_time.sort_by_key(|event| event.time);
        for event in by_time {
            state.read_choice(event);
        }
        // One that was taken in after all has the time at which it was sent.
        state.late_uploads.retain(|&late| state.choices.iter().all(|choice| choice.time != late));
        state.decide();
        state
    }

    /// As it was at this time, but with the verdicts that its versions have now.
    pub fn at(&self, time: Timestamp) -> BotState {
        let mut then = self.clone();
        then.choices.retain(|choice| choice.time < time);
        then.retirements.retain(|&(retired, _)| retired < time);
        then.refusals.retain(|(began, _)| *began < time);
        then.late_uploads.retain(|&began| began < time);
        // A rejudge checks only the version that plays, so an earlier one keeps its verdict.
        then.outdated.retain(|&version| self.deciding == Some(version));
        then.active = None;
        then.deciding = None;
        then.decide();
        then
    }

    /// `usual` is everyone else's deadline, for this milestone or else for entries.
    pub fn own_deadline(&self, usual: Timestamp, milestone: Option<&Untrusted>) -> Timestamp {
        self.extensions.get(&milestone.cloned()).map_or(usual, |&own| own.max(usual))
    }

    pub fn extensions(&self) -> impl Iterator<Item = Timestamp> {
        self.extensions.values().copied()
    }

    pub fn late_uploads(&self) -> &[Timestamp] {
        &self.late_uploads
    }

    pub fn is_forgotten(&self) -> bool {
        self.is_forgotten
    }

    fn read_verdict(&mut self, event: &Event) {
        let Some(version) = event.version else {
            match event.act {
                Act::Rejudged => {
                    let checked =
                        self.verdicts.iter().filter(|(_, verdict)| !matches!(verdict, Verdict::Unreadable(_)));
                    self.outdated.extend(checked.map(|(version, _)| version));
                }
                Act::Refused => {
                    self.refusals.push((event.time, event.reason.clone()));
                    self.late_uploads.extend(event.deadline.map(|_| event.time));
                }
                Act::Extended => self.extensions.extend(event.deadline.map(|time| (event.milestone.clone(), time))),
                Act::Forgotten => self.is_forgotten = true,
                _ => {}
            }
            return;
        };
        let was_rejected = matches!(self.verdicts.get(&version), Some(Verdict::Rejected(_)));
        match event.act {
            Act::Passed => self.verdicts.insert(version, Verdict::Passed),
            Act::Rejected => self.verdicts.insert(version, Verdict::Rejected(event.reason.clone())),
            Act::Refused => self.verdicts.insert(version, Verdict::Unreadable(event.reason.clone())),
            // It is checked again, as the machine may since have got what it lacked.
            Act::HandedIn | Act::Requeued if was_rejected => self.verdicts.remove(&version),
            _ => return,
        };
        self.outdated.remove(&version);
    }

    fn read_choice(&mut self, event: &Event) {
        match (event.act, event.version) {
            (Act::HandedIn | Act::Restored, Some(version)) => {
                self.choices.push(Choice { version, act: event.act, by: event.by, time: event.time });
            }
            (Act::Retired, _) => self.retirements.push((event.time, self.choices.len())),
            _ => {}
        }
    }

    fn decide(&mut self) {
        let standing: Vec<VersionId> = self.standing_choices().iter().map(|choice| choice.version).collect();
        for &version in standing.iter().rev() {
            if self.needs_check(version) {
                self.deciding.get_or_insert(version);
            } else if self.has_passed(version) {
                self.active = Some(version);
                break;
            }
        }
        self.is_retired = !self.retirements.is_empty() && !standing.iter().any(|&version| self.has_passed(version));

        let mut playing = None;
        for choice in &self.choices {
            self.played_before.entry(choice.version).or_insert(playing);
            if self.has_passed(choice.version) {
                playing = Some(choice.version);
            }
        }
    }

    /// Every choice, oldest first.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// The choices that changed which version plays, oldest first.
    pub fn changes(&self) -> Vec<Choice> {
        let mut changes: Vec<Choice> = self.choices.clone();
        changes.retain(|choice| self.has_passed(choice.version));
        changes.dedup_by_key(|choice| choice.version);
        changes
    }

    /// The choices that were made since the bot was last retired.
    pub fn standing_choices(&self) -> &[Choice] {
        &self.choices[self.retirements.last().map_or(0, |&(_, before)| before)..]
    }

    /// The version that plays now.
    pub fn active(&self) -> Option<VersionId> {
        self.active
    }

    /// The version whose check may change which one plays. While there is one, it is not known which counts.
    pub fn deciding(&self) -> Option<VersionId> {
        self.deciding
    }

    /// The deciding version, or else the newest of those that were replaced before they had been checked.
    pub fn next_to_check(&self) -> Option<VersionId> {
        let newest_first = self.choices.iter().rev().map(|choice| choice.version);
        self.deciding.or_else(|| newest_first.into_iter().find(|&version| self.status(version) == Status::Queued))
    }

    pub fn is_retired(&self) -> bool {
        self.is_retired
    }

    fn needs_check(&self, version: VersionId) -> bool {
        !self.verdicts.contains_key(&version) || self.outdated.contains(&version)
    }

    /// Whether it passed the last check that it had.
    pub fn has_passed(&self, version: VersionId) -> bool {
        matches!(self.verdicts.get(&version), Some(Verdict::Passed))
    }

    pub fn status(&self, version: VersionId) -> Status {
        let still_stands = || self.standing_choices().iter().any(|choice| choice.version == version);
        match self.verdicts.get(&version) {
            _ if self.active == Some(version) => Status::Active,
            _ if self.deciding == Some(version) => Status::Queued,
            Some(Verdict::Rejected(_) | Verdict::Unreadable(_)) => Status::Rejected,
            Some(Verdict::Passed) if self.is_retired => Status::Retired,
            Some(Verdict::Passed) => Status::Replaced,
            None if self.is_retired && !still_stands() => Status::Retired,
            None => Status::Queued,
        }
    }

    /// Why it is rejected, if it is.
    pub fn reason(&self, version: VersionId) -> Option<&Explanation> {
        match self.verdicts.get(&version) {
            Some(Verdict::Rejected(why) | Verdict::Unreadable(why)) if self.deciding != Some(version) => why.as_ref(),
            _ => None,
        }
    }

    /// The version that it took the place of, when it was first handed in.
    pub fn played_before(&self, version: VersionId) -> Option<VersionId> {
        *self.played_before.get(&version)?
    }

    /// Why the last upload that did not become a version was refused.
    pub fn last_refusal(&self) -> Option<&Explanation> {
        self.refusals.last()?.1.as_ref()
    }
}
