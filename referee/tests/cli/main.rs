//! The real `referee`, run as its users run it, with real child processes.
#![allow(clippy::print_stderr, clippy::unwrap_used)]

mod authoring;
mod bad_input;
mod chaos;
mod class;
mod compare;
mod containment;
mod entries;
mod faults;
mod formats;
mod games;
mod heat;
#[cfg(unix)]
mod hints;
mod ladder;
mod layers;
mod league;
#[cfg(target_os = "linux")]
mod libraries;
mod manual;
#[cfg(target_os = "linux")]
mod meter;
mod names;
mod output;
mod params;
mod platforms;
#[cfg(unix)]
mod programs;
mod ratings;
#[cfg(target_os = "linux")]
mod reach;
mod report;
mod rerun;
mod review;
mod revisions;
#[cfg(target_os = "linux")]
mod sandbox;
mod schedules;
mod screens;
mod serve;
mod shards;
mod stalls;
mod support;
#[cfg(target_os = "linux")]
mod toolchains;
mod tune;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod workers;
