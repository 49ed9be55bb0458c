//! What the matches of a run share, and storing what comes of them.

use super::broadcast::Broadcast;
use super::job::{MatchEvent, MatchJob};
use super::playing::play_match;
use crate::describe;
use crate::error::Result;
use crate::pool::{Sender, Update};
use crate::prepare::PreparedBot;
use crate::record::MatchScore;
use crate::spec::{PerBot, Run};
use crate::store::Writer;
use crate::system::Cancel;

/// A run whose bots are ready.
#[derive(Clone, Copy)]
pub(crate) struct RunContext<'a> {
    pub(crate) run: &'a Run,
    pub(crate) bots: &'a PerBot<PreparedBot>,
    pub(crate) cancel: &'a Cancel,
}

impl RunContext<'_> {
    /// Plays one of the run's matches on a worker.
    pub(crate) fn play(
        self,
        job: &MatchJob,
        broadcast: Option<&Broadcast>,
        send: Sender<'_, MatchEvent>,
    ) -> Result<MatchScore> {
        let bots = job.fixture.bots.map(|bot| &self.bots[bot]);
        play_match(job, bots, broadcast, self.cancel, &mut |event| send(event))
    }

    /// Stores what a worker has sent, if there is a store, and warns of a bot that has changed.
    pub(crate) fn record(self, update: &Update<MatchEvent>, store: Option<&mut Writer>) -> Result<()> {
        if let Update::Event(MatchEvent::Changed(change)) = update {
            log::warn!("{}", describe::change(&self.run.lineup, change));
        }
        let Some(store) = store else { return Ok(()) };
        match update {
            Update::Event(MatchEvent::Began(fixture, host)) => store.begin_match(fixture, host.as_ref())?,
            Update::Event(MatchEvent::Played(game)) => {
                let had_room = store.has_room_for_heat();
                store.add_game(game)?;
                if had_room && !store.has_room_for_heat() {
                    log::warn!("a run keeps 64 MiB of heat maps, so later games have none");
                }
            }
            Update::Event(MatchEvent::Finished(score, exit_logs)) => store.finish_match(score.id, exit_logs)?,
            Update::Event(MatchEvent::Changed(change)) => store.add_change(change)?,
            Update::Idle => {}
        }
        store.commit_if_due()
    }
}
