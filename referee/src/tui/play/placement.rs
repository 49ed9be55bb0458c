//! A fleet that a person places ship by ship, and can take back.

use referee_game::{Cell, Direction, Fleet, FleetBuilder, IllegalPlacement, Placement, Rules, Ship};

use super::entry::{TypedPlacement, is_word};

pub struct FleetEditor {
    rules: Rules,
    builder: FleetBuilder,
    history: Vec<Step>,
    seed: u64,
}

/// Something that the person did, kept so that it can be undone.
struct Step {
    fleet_before: FleetBuilder,
    was_random: bool,
}

impl FleetEditor {
    pub fn new(rules: &Rules, seed: u64) -> FleetEditor {
        FleetEditor { rules: rules.clone(), builder: FleetBuilder::new(rules), history: Vec::new(), seed }
    }

    /// The ships placed so far. They are placed in the rules' order.
    pub fn placed(&self) -> Vec<Placement> {
        self.builder.placed().iter().flatten().copied().collect()
    }

    pub fn next_ship(&self) -> Option<&Ship> {
        self.rules.ships.get(self.placed().len())
    }

    /// Somewhere that the next ship may go, for its preview to start from.
    pub fn first_free_placement(&self) -> Option<Placement> {
        let is_free = |placement: &Placement| {
            let typed =
                TypedPlacement { from: placement.at, direction: Some(placement.direction), is_backwards: false };
            self.with_next_ship(typed).is_ok()
        };
        let free = Placement::all(&self.rules, self.next_ship()?.length).filter(is_free);
        // Horizontal and at the left edge first, so that ships that are not moved line up.
        free.min_by_key(|placement| (placement.direction == Direction::Vertical, placement.at.column()))
    }

    /// Does what the entry says, or says why not. Once every ship is placed, an empty entry returns the fleet.
    pub fn apply(&mut self, entry: &str) -> Result<Option<Fleet>, String> {
        if is_word(entry, "undo") {
            let step = self.history.pop().ok_or("there is nothing to undo")?;
            self.builder = step.fleet_before;
        } else if is_word(entry, "random") {
            self.place_at_random()?;
        } else if let Ok(fleet) = self.builder.finish() {
            return if entry.trim().is_empty() { Ok(Some(fleet)) } else { Err("every ship is placed".into()) };
        } else {
            let builder = self.with_next_ship(TypedPlacement::read(entry, &self.rules)?)?;
            self.advance(builder, false);
        }
        Ok(None)
    }

    /// The fleet with the next ship placed here, or why the rules forbid that.
    pub fn with_next_ship(&self, placement: TypedPlacement) -> Result<FleetBuilder, String> {
        let mut builder = self.builder.clone();
        let Some(ship) = self.next_ship() else { return Ok(builder) };
        let steps_to_top_left = if placement.is_backwards { ship.length - 1 } else { 0 };
        let outcome = match placement.step(steps_to_top_left) {
            Some(top_left) => builder.place(&ship.name, top_left, placement.direction),
            None => Err(IllegalPlacement::OffBoard(ship.name.clone(), placement.from)),
        };
        match outcome {
            Ok(()) => Ok(builder),
            Err(error) => Err(with_typed_cell(error, placement.from).to_string()),
        }
    }

    /// Places the remaining ships. On a full fleet it redoes the last step if that was random, or else every ship.
    fn place_at_random(&mut self) -> Result<(), String> {
        let mut builder = match self.history.pop_if(|step| step.was_random) {
            Some(step) => {
                self.builder = step.fleet_before;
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

    fn advance(&mut self, builder: FleetBuilder, was_random: bool) {
        let fleet_before = std::mem::replace(&mut self.builder, builder);
        self.history.push(Step { fleet_before, was_random });
    }
}

/// The rules name a ship's top-left cell, but the person may have typed its other end.
fn with_typed_cell(error: IllegalPlacement, typed: Cell) -> IllegalPlacement {
    match error {
        IllegalPlacement::OffBoard(ship, _) => IllegalPlacement::OffBoard(ship, typed),
        IllegalPlacement::Overlaps(ship, _, other) => IllegalPlacement::Overlaps(ship, typed, other),
        IllegalPlacement::Touches(ship, _, other) => IllegalPlacement::Touches(ship, typed, other),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use referee_game::{Preset, Touching};

    use super::*;

    fn after(rules: &Rules, entries: &[&str]) -> FleetEditor {
        let mut editor = FleetEditor::new(rules, 1);
        for entry in entries {
            assert_eq!(editor.apply(entry), Ok(None), "{entry}");
        }
        editor
    }

    #[test]
    fn random_keeps_the_ships_placed_by_hand_and_undo_takes_back_only_the_others() {
        let by_hand = after(&Rules::classic(), &["A1 h", "J10 up"]);
        let mut editor = after(&Rules::classic(), &["A1 h", "J10 up", "random"]);
        let first_draw = editor.placed();
        editor.apply("r").unwrap();
        assert_ne!(editor.placed(), first_draw);
        assert_eq!(editor.placed().len(), 5);
        assert_eq!(editor.placed()[..2], by_hand.placed()[..2]);
        editor.apply("undo").unwrap();
        assert_eq!(editor.placed(), by_hand.placed());
    }

    #[test]
    fn a_refusal_names_the_cell_that_was_typed_and_changes_nothing() {
        let mut editor = after(&Rules::classic(), &["A1 h"]);
        for (entry, why) in [
            ("B4 up", "battleship at B4 overlaps carrier"),
            ("C5 left", "battleship at C5 runs off the board"),
            ("K5 left", "battleship at K5 runs off the board"),
            ("C5", "battleship at C5 needs a direction: horizontal or vertical"),
        ] {
            assert_eq!(editor.apply(entry), Err(why.into()));
            assert_eq!(editor.placed().len(), 1);
        }
    }

    #[test]
    fn a_dead_end_is_said_to_be_one() {
        let mut draft = Preset::Classic.draft(3, 3);
        draft.ships = Ship::from_lengths(&[3, 3]);
        draft.touching = Touching::Never;
        let mut editor = after(&draft.validate().unwrap(), &["A2 h"]);
        assert_eq!(editor.apply("random"), Err("the other ships find no room: undo a ship".into()));
    }
}
