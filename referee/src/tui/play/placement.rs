//! A fleet that a person places ship by ship, and can take back.

use referee_game::{Cell, Direction, Fleet, FleetBuilder, IllegalPlacement, Placement, Rules, Ship};

use super::entry::{Berth, is_word};

pub struct Shipyard {
    rules: Rules,
    builder: FleetBuilder,
    /// As it stood before each step, and whether that step was random.
    earlier: Vec<(FleetBuilder, bool)>,
    seed: u64,
}

impl Shipyard {
    pub fn new(rules: &Rules, seed: u64) -> Shipyard {
        Shipyard { rules: rules.clone(), builder: FleetBuilder::new(rules), earlier: Vec::new(), seed }
    }

    pub fn placed(&self) -> &[Option<Placement>] {
        self.builder.placed()
    }

    /// Ships are placed in the rules' order, so this is also the index of the next one.
    pub fn count(&self) -> usize {
        self.placed().iter().flatten().count()
    }

    pub fn next_ship(&self) -> Option<&Ship> {
        self.rules.ships.get(self.count())
    }

    /// Somewhere that the next ship may go, for its preview to start from.
    pub fn first_room(&self) -> Option<(Cell, Direction)> {
        let places = Placement::all(&self.rules, self.next_ship()?.length).map(|place| (place.at, place.direction));
        let is_free = |&(from, direction): &(Cell, Direction)| {
            self.with_next_ship(Berth { from, direction: Some(direction), is_backwards: false }).is_ok()
        };
        // The left edge first, so that ships that are not moved line up.
        places.filter(is_free).min_by_key(|&(cell, direction)| (direction == Direction::Vertical, cell.column()))
    }

    /// Does what the entry says, or says why not. An empty entry accepts a whole fleet.
    pub fn obey(&mut self, entry: &str) -> Result<Option<Fleet>, String> {
        if is_word(entry, "undo") {
            self.builder = self.earlier.pop().ok_or("there is nothing to undo")?.0;
        } else if is_word(entry, "random") {
            self.scatter()?;
        } else if let Ok(fleet) = self.builder.finish() {
            return if entry.trim().is_empty() { Ok(Some(fleet)) } else { Err("every ship is placed".into()) };
        } else {
            let builder = self.with_next_ship(Berth::read(entry, &self.rules)?)?;
            self.advance(builder, false);
        }
        Ok(None)
    }

    /// The fleet as it would be, or the rules' objection.
    pub fn with_next_ship(&self, berth: Berth) -> Result<FleetBuilder, String> {
        let mut builder = self.builder.clone();
        let Some(ship) = self.next_ship() else { return Ok(builder) };
        let placed = match berth.step(if berth.is_backwards { ship.length - 1 } else { 0 }) {
            Some(top_left) => builder.place(&ship.name, top_left, berth.direction),
            None => Err(IllegalPlacement::OffBoard(ship.name.clone(), berth.from)),
        };
        // The rules name the top-left cell, which need not be the one that was typed.
        let as_typed = |error| match error {
            IllegalPlacement::OffBoard(ship, _) => IllegalPlacement::OffBoard(ship, berth.from),
            IllegalPlacement::Overlaps(ship, _, other) => IllegalPlacement::Overlaps(ship, berth.from, other),
            IllegalPlacement::Touches(ship, _, other) => IllegalPlacement::Touches(ship, berth.from, other),
            other => other,
        };
        placed.map(|()| builder).map_err(|error| as_typed(error).to_string())
    }

    /// Draws the ships that are left. With none left it draws the last random ones again, or else all.
    fn scatter(&mut self) -> Result<(), String> {
        let mut builder = match self.earlier.pop_if(|(_, was_random)| *was_random) {
            Some((before, _)) => {
                self.builder = before;
                self.builder.clone()
            }
            None if self.next_ship().is_none() => FleetBuilder::new(&self.rules),
            None => self.builder.clone(),
        };
        self.seed = self.seed.wrapping_add(1);
        let fleet = builder.finish_at_random(self.seed).ok_or("the other ships find no room: undo a ship")?;
        let kept = builder.placed().iter().flatten().count();
        for (ship, placement) in self.rules.ships.iter().zip(fleet.placements()).skip(kept) {
            builder.place(&ship.name, placement.at, Some(placement.direction)).map_err(|error| error.to_string())?;
        }
        self.advance(builder, true);
        Ok(())
    }

    fn advance(&mut self, builder: FleetBuilder, is_random: bool) {
        self.earlier.push((std::mem::replace(&mut self.builder, builder), is_random));
    }
}

#[cfg(test)]
mod tests {
    use referee_game::{Preset, Touching};

    use super::*;

    fn after(rules: &Rules, entries: &[&str]) -> Shipyard {
        let mut yard = Shipyard::new(rules, 1);
        entries.iter().for_each(|entry| assert_eq!(yard.obey(entry), Ok(None), "{entry}"));
        yard
    }

    #[test]
    fn random_keeps_the_ships_placed_by_hand_and_undo_takes_back_only_the_others() {
        let by_hand = after(&Rules::classic(), &["A1 h", "J10 up"]);
        let mut yard = after(&Rules::classic(), &["A1 h", "J10 up", "random"]);
        let first_draw = yard.placed().to_vec();
        yard.obey("r").unwrap();
        assert_ne!(yard.placed(), first_draw);
        assert_eq!((yard.count(), &yard.placed()[..2]), (5, &by_hand.placed()[..2]));
        yard.obey("undo").unwrap();
        assert_eq!(yard.placed(), by_hand.placed());
    }

    #[test]
    fn a_refusal_names_the_cell_that_was_typed_and_changes_nothing() {
        let mut yard = after(&Rules::classic(), &["A1 h"]);
        for (entry, why) in [
            ("B4 up", "battleship at B4 overlaps carrier"),
            ("C5 left", "battleship at C5 runs off the board"),
            ("K5 left", "battleship at K5 runs off the board"),
            ("C5", "battleship at C5 needs a direction: horizontal or vertical"),
        ] {
            assert_eq!((yard.obey(entry), yard.count()), (Err(why.into()), 1));
        }
    }

    #[test]
    fn a_dead_end_is_said_to_be_one() {
        let mut draft = Preset::Classic.draft(3, 3);
        (draft.ships, draft.touching) = (Ship::from_lengths(&[3, 3]), Touching::Never);
        let mut yard = after(&draft.validate().unwrap(), &["A2 h"]);
        assert_eq!(yard.obey("random"), Err("the other ships find no room: undo a ship".into()));
    }
}
