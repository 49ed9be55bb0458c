//! Giving one entrant more time, before or after the deadline.

use jiff::Timestamp;

use super::assessing::deadline_of;
use super::folder::Ladder;
use super::queue::Scope;
use super::refusal::{LadderResult, Refusal};
use crate::config::Content;
use crate::error::Result;
use crate::pool::Workers;
use crate::prepare::intake::Original;
use crate::spec::{Act, BotState, Event, Version};
use crate::store::ladder::Origin;
use crate::text::{self, Untrusted};

impl Ladder {
    /// Sets an entrant's own deadline for entries, or for one milestone. Returns their late uploads that now count.
    pub fn extend(&self, name: &str, until: Timestamp, milestone: Option<&str>) -> LadderResult<Vec<Version>> {
        self.begin_change()?;
        let bot = self.entrant_named(name)?;
        let milestone = milestone.map(Untrusted::name);
        let usual = match &milestone {
            Some(name) => {
                let found = self.file.milestones.iter().find(|milestone| milestone.name == *name);
                let known = || self.file.milestones.iter().map(|milestone| milestone.name.to_string()).collect();
                found.ok_or_else(|| Refusal::NoSuchMilestone { name: name.clone(), known: known() })?.by
            }
            None => self.file.closes.ok_or(Refusal::NoDeadline)?,
        };
        if until < usual {
            return Err(Refusal::NotLater { usual }.into());
        }
        let others = self.extended_along(&bot, until, milestone.is_some())?;
        for milestone in [milestone].into_iter().chain(others) {
            self.store.record(Event {
                deadline: Some(until),
                milestone,
                ..self.store.organisers_event(&bot, Act::Extended)
            })?;
        }
        self.take_in_late_uploads(&bot)
    }

    /// The other deadlines that must move too, or the extra time would be of no use. `None` is that of entries.
    fn extended_along(
        &self,
        bot: &Untrusted,
        until: Timestamp,
        is_for_milestone: bool,
    ) -> Result<Vec<Option<Untrusted>>> {
        let Some(closes) = self.file.closes else { return Ok(Vec::new()) };
        let state = BotState::of(&self.store.events_of(bot)?);
        if is_for_milestone {
            return Ok(if state.own_deadline(closes, None) < until { vec![None] } else { Vec::new() });
        }
        let last = self.file.milestones.iter().filter(|milestone| milestone.by >= closes);
        let too_early = last.filter(|milestone| deadline_of(milestone, &state) < until);
        Ok(too_early.map(|milestone| Some(milestone.name.clone())).collect())
    }

    /// Each takes the place that it would have had when it was sent.
    fn take_in_late_uploads(&self, bot: &Untrusted) -> LadderResult<Vec<Version>> {
        let events = self.store.events_of(bot)?;
        let state = BotState::of(&events);
        let mut versions = Vec::new();
        for event in
            events.iter().filter(|event| state.late_uploads().contains(&event.time) && event.act == Act::Refused)
        {
            if self.file.closes.is_some_and(|closes| event.time >= state.own_deadline(closes, None)) {
                continue;
            }
            let when = format!("{:.0}", event.time);
            let Some(file) = &event.file else {
                log::warn!("what {bot} sent at {when} did not arrive whole or had no room, so it cannot count");
                continue;
            };
            match Content::read(&Original::Alone(self.dir.join(file)), self.file.entry.as_ref(), false) {
                Ok((submission, command)) => {
                    let origin = Origin::Upload(event.time);
                    versions.push(self.store_submission(bot, &submission, command, &Untrusted::default(), origin)?.1);
                }
                Err(why) => log::warn!("what {bot} sent at {when} cannot count: {}", text::shorten(&why.brief(), 300)),
            }
        }
        Ok(versions)
    }

    /// Checks what an entrant has waiting, and returns these versions as they then stand.
    pub fn check_now(&self, versions: &[Version], workers: Workers) -> LadderResult<Vec<Version>> {
        if !versions.is_empty() {
            let bots = Some(versions.iter().map(|version| version.bot.clone()).collect());
            self.finish_checks(&Scope { bots, only_deciding: false }, workers, &mut ())?;
        }
        let stored = self.store.versions()?;
        Ok(versions.iter().map(|version| stored[version.id].version.clone()).collect())
    }
}
