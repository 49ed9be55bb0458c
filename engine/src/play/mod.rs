//! Playing games and matches, with the rules of `referee_game` and the processes of `referee_process`.

mod bot;
mod broadcast;
mod diagnosis;
mod drawn_fleets;
mod game;
mod heat_reply;
mod job;
mod log_buffer;
mod match_loop;
mod move_clock;
mod observer;
mod on_worker;
mod player;
mod playing;
mod rerun;
mod run_context;
mod seeds;
mod transcript;

pub use bot::Bot;
pub use broadcast::{Broadcast, Feed, News};
pub use game::EventSink;
#[cfg(any(test, feature = "testing"))]
pub(crate) use game::play_game;
pub use job::{MatchEvent, MatchJob};
pub(crate) use match_loop::EXIT_TIMEOUT;
pub use match_loop::Match;
pub use observer::{LadderProgress, Observer};
pub(crate) use on_worker::{MatchAnswer, MatchTask};
pub use player::{Player, Timed, TurnError};
pub use playing::play_match;
pub use rerun::{Difference, Rerun, rerun};
pub(crate) use run_context::RunContext;
pub use seeds::{GameSeeds, MatchSeeds, Seeds};
pub use transcript::{Answer, Transcript};
