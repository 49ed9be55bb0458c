//! The reviews on the entrants' pages. Each takes about a second, so they are made one at a time, in the background.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use referee_engine::error::Result;
use referee_engine::pool::Workers;
use referee_engine::review::{Reference, Review, Reviewed, Selection};
use referee_engine::spec::BotId;
use referee_engine::system::{Cancel, lock};

use super::snapshot::Snapshot;

/// A review takes the newest games up to this many cells in all, which is 200 classic games.
const MAX_CELLS: usize = 20_000;

#[derive(Default)]
pub struct Reviews(Mutex<State>);

#[derive(Default)]
struct State {
    made: HashMap<BotId, Made>,
    wanted: VecDeque<BotId>,
}

struct Made {
    basis: Basis,
    /// `None` if making it failed.
    review: Option<Arc<Review>>,
}

/// What a review was made from.
#[derive(Clone, PartialEq)]
struct Basis {
    name: String,
    /// A rejudge voids the version's matches, so this changes.
    first_match: Option<u64>,
    /// A review is made again whenever the games have doubled, until it has as many as it takes.
    doublings: u32,
}

impl Basis {
    fn of(snapshot: &Snapshot, bot: BotId) -> Basis {
        let scores = || snapshot.summary.scores.iter().filter(|score| score.bots.contains(&bot));
        let games: usize = scores().map(|score| score.games as usize).sum();
        let most = most_games(snapshot);
        Basis {
            name: snapshot.contest.bots()[bot].name.to_string(),
            first_match: scores().next().map(|score| score.id.0),
            doublings: if games >= most { u32::MAX } else { games.max(1).ilog2() },
        }
    }
}

fn most_games(snapshot: &Snapshot) -> usize {
    let rules = snapshot.contest.rules();
    MAX_CELLS / (rules.rows * rules.columns).max(100)
}

impl Reviews {
    /// The latest review of a version. If that is missing or out of date, another is asked for.
    pub fn of(&self, snapshot: &Snapshot, bot: BotId) -> Option<Arc<Review>> {
        let basis = Basis::of(snapshot, bot);
        basis.first_match?;
        let mut state = lock(&self.0);
        if state.made.get(&bot).is_none_or(|made| made.basis != basis) && !state.wanted.contains(&bot) {
            state.wanted.push_back(bot);
        }
        let still_holds = |made: &&Made| made.basis.first_match == basis.first_match;
        state.made.get(&bot).filter(still_holds)?.review.clone()
    }

    /// Makes the review that has waited longest. Returns whether there was one.
    pub fn make_next(&self, snapshot: &Snapshot, cancel: &Cancel) -> Result<bool> {
        let Some(bot) = lock(&self.0).wanted.front().copied() else { return Ok(false) };
        let review = make(snapshot, bot, cancel).map(Arc::new);
        let mut state = lock(&self.0);
        state.made.insert(bot, Made { basis: Basis::of(snapshot, bot), review: review.as_ref().ok().cloned() });
        state.wanted.pop_front();
        review.map(|_| true)
    }
}

fn make(snapshot: &Snapshot, bot: BotId, cancel: &Cancel) -> Result<Review> {
    let reviewed = {
        let results = snapshot.results();
        let reference = Reference::named(&results, Reference::USUAL)?;
        Reviewed::read(&results, &snapshot.summary, bot, reference, Selection::Newest(most_games(snapshot)))?
    };
    let workers = Workers { concurrency: Some(1), no_pin: true, remote: None };
    let review = reviewed.shooting(workers, cancel)?;
    Ok(Review { hiding: reviewed.hiding(workers, cancel)?, ..review })
}
