//! The flags that take the place of a tournament file's `[rules]` and `[limits]`.

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, value_parser};
use referee_engine::config::{ANNOUNCE_NAMES, LimitChoices, RuleChoices, TOUCHING_NAMES, choose};
use referee_engine::error::Result;
use referee_engine::spec::{LIMITS, Scope};
use referee_game::{Announce, Preset, Ship, Touching};

/// An alias, so that clap takes the list as one value.
type Ships = Vec<Ship>;

#[derive(Args)]
#[command(next_help_heading = "Rules")]
pub struct RuleFlags {
    /// The rules to start from: classic, salvo, russian or scaled [default: classic]
    #[arg(long, value_name = "NAME", value_parser = |text: &str| choose(text, Preset::NAMED))]
    preset: Option<Preset>,
    /// A square board; without --preset, with the scaled fleet
    #[arg(long, value_name = "N", conflicts_with_all = ["rows", "columns"])]
    size: Option<usize>,
    /// From 2 to 26 [default: 10]
    #[arg(long, value_name = "N")]
    rows: Option<usize>,
    /// From 2 to 26 [default: 10]
    #[arg(long, value_name = "N")]
    columns: Option<usize>,
    /// The fleet, such as 5,4,3,3,2
    #[arg(long, value_name = "LENGTHS", value_parser = parse_lengths)]
    ships: Option<Ships>,
    /// How close ships may lie: allowed, corners or never
    #[arg(long, value_name = "RULE", value_parser = |text: &str| choose(text, TOUCHING_NAMES))]
    touching: Option<Touching>,
    /// What a shooter is told: none, sunk, wreck or hits
    #[arg(long, value_name = "LEVEL", value_parser = |text: &str| choose(text, ANNOUNCE_NAMES))]
    announce: Option<Announce>,
    /// A hit earns another shot
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    extra_shot_on_hit: Option<bool>,
    /// A turn is one shot for each own ship afloat
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    salvo: Option<bool>,
    /// Show each bot its opponent's fleet after a game [default: true]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    reveal_fleets: Option<bool>,
}

impl RuleFlags {
    pub fn choices(&self) -> RuleChoices {
        let RuleFlags {
            preset, size, rows, columns, touching, announce, extra_shot_on_hit, salvo, reveal_fleets, ..
        } = *self;
        let ships = self.ships.clone();
        RuleChoices { preset, size, rows, columns, ships, touching, announce, extra_shot_on_hit, salvo, reveal_fleets }
    }
}

fn parse_lengths(text: &str) -> Result<Ships, &'static str> {
    let lengths: Result<Vec<usize>, _> =
        text.trim_matches(['[', ']']).split(',').map(|length| length.trim().parse()).collect();
    lengths.map(|lengths| Ship::from_lengths(&lengths)).map_err(|_| "give the lengths with commas, such as 5,4,3,3,2")
}

/// One flag for each of the [`LIMITS`].
pub struct LimitFlags(pub LimitChoices);

impl Args for LimitFlags {
    fn augment_args(command: Command) -> Command {
        command.next_help_heading("Limits").args(LIMITS.iter().map(|limit| {
            let default = match limit.scope {
                Scope::Optional => format!("no limit; {} in the sandbox", limit.default),
                Scope::Always | Scope::SandboxOnly => limit.default.to_string(),
            };
            let flag = Arg::new(limit.key).long(limit.key.replace('_', "-")).value_name(limit.unit);
            flag.value_parser(value_parser!(u64).range(limit.range.clone()))
                .help(format!("{} [default: {default}]", limit.help))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        LimitFlags::augment_args(command)
    }
}

impl FromArgMatches for LimitFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<LimitFlags, clap::Error> {
        let given = LIMITS.iter().filter_map(|limit| Some((limit.key, *matches.get_one(limit.key)?)));
        Ok(LimitFlags(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        LimitFlags::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
