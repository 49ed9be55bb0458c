//! What teachers and assistants do on the site. Every route here takes a [`Staff`], which only a staff link gives.

mod actions;
mod caller;
mod files;
mod pages;

pub use actions::{extend, invite, rejudge, retire};
pub use files::{marks, source};
pub use pages::{class, entrant};
