//! The builtins, played in process.
#![allow(clippy::unwrap_used)]

mod learning;
mod strength;
mod support;
