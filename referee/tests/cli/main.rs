//! The real `referee`, run as its users run it, with real child processes.
#![allow(clippy::print_stderr, clippy::unwrap_used)]

mod authoring;
mod bad_input;
mod chaos;
mod compare;
mod containment;
mod entries;
mod faults;
mod formats;
mod league;
mod manual;
mod output;
mod report;
mod sandbox;
mod schedules;
mod screens;
mod shards;
mod support;
