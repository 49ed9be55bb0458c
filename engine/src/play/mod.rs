//! Playing games, matches and tournaments, with the rules of `referee_game` and the processes of `referee_process`.

mod bot;
mod broadcast;
mod diagnosis;
mod game;
mod heat_reply;
mod log_buffer;
mod match_loop;
mod move_clock;
mod observer;
mod player;
mod recording;
mod rerun;
mod seeds;
mod tournament;
mod transcript;

pub use bot::{Bot, RunContext};
pub use broadcast::{Broadcast, Feed, News};
pub use game::EventSink;
#[cfg(any(test, feature = "testing"))]
pub(crate) use game::play_game;
pub(crate) use match_loop::EXIT_TIMEOUT;
pub use match_loop::Match;
pub use observer::{LadderProgress, Observer};
pub use player::{Player, Timed, TurnError};
pub(crate) use recording::{Event, Reporter, record};
pub use rerun::{Difference, Rerun, rerun};
pub use seeds::Seeds;
pub use tournament::play_tournament;
pub use transcript::{Answer, Transcript};
