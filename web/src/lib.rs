//! The web pages: their templates, styles and scripts, and the report that joins them into one file.
//!
//! This crate is internal to `referee`, and offers no API to others.

#![expect(missing_docs, reason = "an internal crate")]

mod assets;
pub mod report;

pub mod server;
