//! The real `referee`, run as its users run it, with real child processes.
#![allow(clippy::unwrap_used)]

mod league;
mod support;
