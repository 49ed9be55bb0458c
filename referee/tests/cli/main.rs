//! The real `referee`, run as its users run it, with real child processes.
#![allow(clippy::unwrap_used)]

mod bad_input;
mod chaos;
mod containment;
mod faults;
mod league;
mod output;
mod schedules;
mod support;
