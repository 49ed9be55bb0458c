//! The `[limits]` table and its flags.

use std::ops::RangeInclusive;

use clap::value_parser;
use serde::{Deserialize, Serialize};

use super::table::Table;
use crate::error::Result;

const DAY_MS: u64 = 24 * 60 * 60 * 1000;
const TIME: RangeInclusive<u64> = 1..=DAY_MS;
const BANK: RangeInclusive<u64> = 0..=DAY_MS;
const COUNT: RangeInclusive<u64> = 0..=1_000_000;
const TASKS: RangeInclusive<u64> = 1..=1_000_000;
const MEMORY: RangeInclusive<u64> = 1..=16 * 1024 * 1024;

pub(super) const KEYS: &[&str] =
    &["start_ms", "move_ms", "bank_ms", "retries", "strikes", "memory_mb", "build_ms", "processes", "scratch_mb"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Limits {
    pub start_ms: u64,
    pub move_ms: u64,
    pub bank_ms: u64,
    pub retries: u32,
    pub strikes: u32,
    pub memory_mb: Option<u64>,
    pub build_ms: u64,
    /// These two are set in the sandbox, and only there.
    pub processes: Option<u64>,
    pub scratch_mb: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitChoices {
    /// Time to start and answer hello [default: 10000]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(TIME))]
    start_ms: Option<u64>,
    /// Time for each move [default: 1000]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(TIME))]
    move_ms: Option<u64>,
    /// Extra time a game, for moves that run over [default: 0]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(BANK))]
    bank_ms: Option<u64>,
    /// Illegal fleets or shots a game that may be tried again [default: 0]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(COUNT))]
    retries: Option<u64>,
    /// Timeouts or failed starts in a row that forfeit a match; 0 for never [default: 3]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(COUNT))]
    strikes: Option<u64>,
    /// Resident memory for each bot, its children included [default: no limit; 1024 in the sandbox]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(MEMORY))]
    memory_mb: Option<u64>,
    /// Time for a bot's build command [default: 600000]
    #[arg(long, value_name = "MS", value_parser = value_parser!(u64).range(TIME))]
    build_ms: Option<u64>,
    /// Processes and threads for each bot in the sandbox [default: 256]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(TASKS))]
    processes: Option<u64>,
    /// Scratch space for each bot in the sandbox [default: 64]
    #[arg(long, value_name = "MB", value_parser = value_parser!(u64).range(MEMORY))]
    scratch_mb: Option<u64>,
}

impl LimitChoices {
    pub(super) fn read(table: &Table<'_>) -> Result<LimitChoices> {
        Ok(LimitChoices {
            start_ms: table.number("start_ms", TIME)?,
            move_ms: table.number("move_ms", TIME)?,
            bank_ms: table.number("bank_ms", BANK)?,
            retries: table.number("retries", COUNT)?,
            strikes: table.number("strikes", COUNT)?,
            memory_mb: table.number("memory_mb", MEMORY)?,
            build_ms: table.number("build_ms", TIME)?,
            processes: table.number("processes", TASKS)?,
            scratch_mb: table.number("scratch_mb", MEMORY)?,
        })
    }

    pub(super) fn or(self, base: LimitChoices) -> LimitChoices {
        LimitChoices {
            start_ms: self.start_ms.or(base.start_ms),
            move_ms: self.move_ms.or(base.move_ms),
            bank_ms: self.bank_ms.or(base.bank_ms),
            retries: self.retries.or(base.retries),
            strikes: self.strikes.or(base.strikes),
            memory_mb: self.memory_mb.or(base.memory_mb),
            build_ms: self.build_ms.or(base.build_ms),
            processes: self.processes.or(base.processes),
            scratch_mb: self.scratch_mb.or(base.scratch_mb),
        }
    }

    /// In the sandbox, nothing is without a bound.
    pub(super) fn bounded(self) -> LimitChoices {
        self.or(LimitChoices { memory_mb: Some(1024), processes: Some(256), scratch_mb: Some(64), ..self })
    }

    pub fn resolve(self) -> Limits {
        Limits {
            start_ms: self.start_ms.unwrap_or(10_000),
            move_ms: self.move_ms.unwrap_or(1_000),
            bank_ms: self.bank_ms.unwrap_or(0),
            retries: self.retries.unwrap_or(0) as u32,
            strikes: self.strikes.unwrap_or(3) as u32,
            memory_mb: self.memory_mb,
            build_ms: self.build_ms.unwrap_or(600_000),
            processes: self.processes,
            scratch_mb: self.scratch_mb,
        }
    }
}
