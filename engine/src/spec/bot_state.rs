//! Which version of a bot counts: its last choice that passes its check.
//!
//! This is a pure function of the bot's events, and nothing else decides it. So it does not matter in which order
//! the checks end, or whether the referee was stopped in between.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::events::{Act, Actor, Event};
use super::ids::VersionId;
use super::ladder::Status;
use crate::text::Explanation;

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
    /// How many of the choices came before the bot was last retired, if it ever was.
    retired_after: Option<usize>,
    /// A version that has none waits for its check.
    verdicts: BTreeMap<VersionId, Verdict>,
    /// The versions whose verdicts are from before a rejudge.
    outdated: BTreeSet<VersionId>,
    active: Option<VersionId>,
    deciding: Option<VersionId>,
    is_retired: bool,
    played_before: BTreeMap<VersionId, Option<VersionId>>,
    last_refusal: Option<Explanation>,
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
        state.decide();
        state
    }

    fn read_verdict(&mut self, event: &Event) {
        let Some(version) = event.version else {
            match event.act {
                Act::Rejudged => {
                    let checked =
                        self.verdicts.iter().filter(|(_, verdict)| !matches!(verdict, Verdict::Unreadable(_)));
                    self.outdated.extend(checked.map(|(version, _)| version));
                }
                Act::Refused => self.last_refusal = event.reason.clone(),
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
            (Act::Retired, _) => self.retired_after = Some(self.choices.len()),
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
        self.is_retired = self.retired_after.is_some() && !standing.iter().any(|&version| self.has_passed(version));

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
        &self.choices[self.retired_after.unwrap_or(0)..]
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
        self.last_refusal.as_ref()
    }
}
