//! `referee serve`: a ladder or a run as a live site.
//!
//! Requests are answered on one thread, from a [`snapshot`] of the results. Whatever reads a file or takes real work goes
//! to another thread, a few such tasks at a time, and games are played on plain threads of their own. [`access`] alone
//! decides who may see what.

mod access;
mod api;
mod background;
mod browser_matches;
mod connections;
mod failure;
mod game_search;
mod guard;
mod history;
mod pages;
mod person;
mod refusals;
mod replays;
mod reviews;
mod routes;
mod sign_in;
mod site;
mod snapshot;
mod staff;
mod start;
mod uploads;

pub use start::Server;
