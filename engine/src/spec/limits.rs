//! The limits that bots play under. One table gives each its key, flag, default, range and help.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

const DAY_MS: u64 = 24 * 60 * 60 * 1000;
const MAX_MB: u64 = 16 * 1024 * 1024;

pub struct Limit {
    /// Its key in the `[limits]` table. The flag has the same name, with dashes.
    pub key: &'static str,
    pub unit: &'static str,
    pub default: u64,
    pub range: RangeInclusive<u64>,
    pub scope: Scope,
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Always,
    /// It applies everywhere, but has a default only in the sandbox.
    Optional,
    SandboxOnly,
}

macro_rules! limits {
    ($($key:ident: $type:ty = $default:literal $unit:ident in $range:expr, $scope:ident, $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub struct Limits {
            $(pub $key: $type,)*
        }

        pub const LIMITS: &[Limit] = &[$(Limit {
            key: stringify!($key),
            unit: stringify!($unit),
            default: $default,
            range: $range,
            scope: Scope::$scope,
            help: $help,
        },)*];

        impl Limits {
            fn set(&mut self, key: &str, value: u64) {
                $(if key == stringify!($key) {
                    self.$key = value.into();
                })*
            }
        }
    };
}

limits! {
    start_ms: u64 = 10_000 MS in 1..=DAY_MS, Always, "Time to start and answer hello";
    move_ms: u64 = 1_000 MS in 1..=DAY_MS, Always, "Time for each move";
    bank_ms: u64 = 0 MS in 0..=DAY_MS, Always, "Extra time a game, for moves that run over";
    retries: u64 = 0 N in 0..=1_000_000, Always, "Illegal fleets or shots a game that may be tried again";
    strikes: u64 = 3 N in 0..=1_000_000, Always, "Timeouts or failed starts in a row that forfeit a match; 0 for never";
    memory_mb: Option<u64> = 1024 MB in 1..=MAX_MB, Optional, "Resident memory for each bot, its children included";
    build_ms: u64 = 600_000 MS in 1..=DAY_MS, Always, "Time for a bot's build command";
    processes: Option<u64> = 256 N in 1..=1_000_000, SandboxOnly, "Processes and threads for each bot in the sandbox";
    scratch_mb: Option<u64> = 64 MB in 1..=MAX_MB, SandboxOnly, "Scratch space for each bot in the sandbox";
}

impl Limits {
    /// The limits that were chosen, and the defaults for the rest.
    pub fn new(is_sandboxed: bool, chosen: impl Fn(&str) -> Option<u64>) -> Limits {
        let mut limits = Limits::default();
        for limit in LIMITS.iter().filter(|limit| is_sandboxed || limit.scope != Scope::SandboxOnly) {
            let default = (is_sandboxed || limit.scope == Scope::Always).then_some(limit.default);
            if let Some(value) = chosen(limit.key).or(default) {
                limits.set(limit.key, value);
            }
        }
        limits
    }
}
