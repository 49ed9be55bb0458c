//! These tests call the builtins directly, without child processes.
#![allow(clippy::unwrap_used)]

mod crowded;
mod hiding;
mod learning;
mod pinned_moves;
mod strength;
mod support;
mod versions;
