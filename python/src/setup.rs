//! An environment's arguments, checked.

use referee_bots::Builtin;
use referee_bots::fleet_style::{FleetSource, FleetStyle};
use referee_game::{Announce, Cell, Preset, Rules, Ship, Touching};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

const KEYS: &str = "preset, size, rows, columns, ships, touching, announce, extra_shot_on_hit, salvo and reveal_fleets";

pub enum Opponent {
    /// The agent only sinks fleets, which are drawn.
    Fleets(FleetSource),
    /// The agent only sinks fleets, which this bot places.
    Placer(Builtin),
    Player(Builtin),
}

pub struct Setup {
    pub rules: Rules,
    pub opponent: Opponent,
    /// How many games a builtin remembers, before it starts afresh.
    pub games: u32,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "write a list of lengths, such as [5, 4, 3, 3, 2]")]
enum Ships {
    Lengths(Vec<usize>),
    Named(Vec<Ship>),
}

impl Setup {
    /// `json` has `games`, either `fleets` or `opponent`, and any keys of the rules. The error names the bad one.
    pub fn read(json: &str) -> Result<Setup, String> {
        let mut arguments = Arguments(serde_json::from_str(json).map_err(|error| error.to_string())?);
        let games = arguments.take::<usize>("games")?.and_then(|games| u32::try_from(games).ok());
        let games = games.filter(|&games| games > 0).ok_or("games: give 1 or more, up to 4 billion")?;
        let fleets: Option<String> = arguments.take("fleets")?;
        let opponent: Option<String> = arguments.take("opponent")?;
        let rules = arguments.into_rules()?;
        let builtins = || Builtin::ALL.iter().map(|builtin| builtin.name);
        let opponent = match (fleets, opponent) {
            (Some(_), Some(_)) => return Err("`fleets` is for Shoot-v0, and `opponent` for Duel-v0".into()),
            (None, name) => {
                let name = name.unwrap_or_default();
                Opponent::Player(Builtin::named(&name).ok_or_else(|| no_such("opponent", &name, builtins()))?)
            }
            (Some(name), None) => match FleetStyle::NAMED.iter().find(|(known, _)| *known == name) {
                Some((_, style)) => Opponent::Fleets(style.under(&rules).ok_or(NO_ROOM)?),
                None => {
                    let known = FleetStyle::NAMED.iter().map(|(known, _)| *known).chain(builtins());
                    Opponent::Placer(Builtin::named(&name).ok_or_else(|| no_such("fleets", &name, known))?)
                }
            },
        };
        Ok(Setup { rules, opponent, games })
    }

    pub fn cell(&self, action: usize) -> Option<Cell> {
        Cell::new(action / self.rules.columns, action % self.rules.columns)
    }

    pub fn cells(&self) -> usize {
        self.rules.rows * self.rules.columns
    }
}

pub const NO_ROOM: &str = "these rules leave no room for such fleets: use a larger board, or other `fleets`";

fn no_such<'a>(key: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    format!("{key}: {name:?} is unknown; choose among {}", known.collect::<Vec<_>>().join(", "))
}

struct Arguments(Map<String, Value>);

impl Arguments {
    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>, String> {
        serde_json::from_value(self.0.remove(key).unwrap_or_default())
            .map_err(|error| format!("{key}: {error}").replace("usize", "a whole number"))
    }

    fn into_rules(mut self) -> Result<Rules, String> {
        let size: Option<usize> = self.take("size")?;
        let preset = match self.take::<String>("preset")? {
            None if size.is_some() => Preset::Scaled,
            None => Preset::Classic,
            Some(name) => {
                let known = || Preset::NAMED.iter().map(|(known, _)| *known);
                let found = Preset::NAMED.iter().find(|(known, _)| *known == name);
                found.ok_or_else(|| no_such("preset", &name, known()))?.1
            }
        };
        let rows = self.take("rows")?.or(size).unwrap_or(10);
        let columns = self.take("columns")?.or(size).unwrap_or(10);
        // A preset need not make sense of a board that no rules allow.
        let mut draft = preset.draft(rows.min(26), columns.min(26));
        draft.rows = rows;
        draft.columns = columns;
        match self.take("ships")? {
            Some(Ships::Lengths(lengths)) => draft.ships = Ship::from_lengths(&lengths),
            Some(Ships::Named(ships)) => draft.ships = ships,
            None => {}
        }
        draft.touching = self.take::<Touching>("touching")?.unwrap_or(draft.touching);
        draft.announce = self.take::<Announce>("announce")?.unwrap_or(draft.announce);
        draft.extra_shot_on_hit = self.take("extra_shot_on_hit")?.unwrap_or(draft.extra_shot_on_hit);
        draft.salvo = self.take("salvo")?.unwrap_or(draft.salvo);
        draft.reveal_fleets = self.take("reveal_fleets")?.unwrap_or(draft.reveal_fleets);
        if let Some(key) = self.0.keys().next() {
            return Err(format!("there is no rule named {key:?}; the rules are {KEYS}"));
        }
        draft.validate().map_err(|error| error.to_string())
    }
}
