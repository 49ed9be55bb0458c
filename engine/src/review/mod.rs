//! `referee review`: where a bot's shots go, and how well it hides its ships.

mod hiding;
mod judging;
mod playing;
mod shooting;
mod stand_in;
mod stored;
#[cfg(test)]
mod tests;
mod words;

pub use hiding::{Hiding, Lasting, SHOOTERS};
pub use judging::{Judge, JudgedShot, ShotKind};
pub use playing::play_hiding;
pub use shooting::{Shooting, ShotCounts, WorstShot};
pub use stored::{Reference, Review, Reviewed, Selection};
pub use words::{describe_hiding, describe_shooting, describe_shot, percent};
