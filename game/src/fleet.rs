//! Builds fleets, and checks that they are legal.

use std::sync::Arc;

use crate::{Cell, Direction, Placement, Rules, Touching, random_fleet};

/// Why a ship or a fleet is not legal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum IllegalPlacement {
    /// The ship runs off the board when placed at this cell.
    #[error("{0} at {1} runs off the board")]
    OffBoard(Arc<str>, Cell),
    /// The first ship, placed at this cell, overlaps the second.
    #[error("{0} at {1} overlaps {2}")]
    Overlaps(Arc<str>, Cell, Arc<str>),
    /// The first ship, placed at this cell, is too close to the second.
    #[error("{0} at {1} touches {2}, which these rules forbid")]
    Touches(Arc<str>, Cell, Arc<str>),
    /// The rules have no such ship.
    #[error("these rules have no ship named {0:?}")]
    Unknown(String),
    /// The ship is on the board already.
    #[error("{0} is placed twice")]
    Repeated(Arc<str>),
    /// The ship was left out.
    #[error("{0} is not placed")]
    Missing(Arc<str>),
    /// The ship is longer than one cell and has no direction.
    #[error("{0} at {1} needs a direction: horizontal or vertical")]
    NoDirection(Arc<str>, Cell),
}

/// A whole legal fleet, in the order of the rules' ships.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fleet(Vec<Placement>);

impl Fleet {
    /// A fleet drawn uniformly from all the legal ones.
    pub fn random(rules: &Rules, seed: u64) -> Fleet {
        Fleet(random_fleet::draw(rules, seed))
    }

    /// The same fleet as [`Fleet::random`], or `None` if that wastes more than `steps` on tries that fail.
    ///
    /// A step draws one ship, in roughly 10 ns. The classic rules need a few steps, and crowded rules millions.
    pub fn random_within(rules: &Rules, seed: u64, steps: u64) -> Option<Fleet> {
        random_fleet::draw_within(rules, seed, steps).map(Fleet)
    }

    /// Makes a fleet from one position for each of the rules' ships, in their order, and checks that it is legal.
    pub fn new(
        rules: &Rules,
        positions: impl IntoIterator<Item = (Cell, Direction)>,
    ) -> Result<Fleet, IllegalPlacement> {
        let mut builder = FleetBuilder::new(rules);
        for (ship, (at, direction)) in rules.ships.iter().zip(positions) {
            builder.place(&ship.name, at, Some(direction))?;
        }
        builder.finish()
    }

    /// Where each ship lies.
    pub fn placements(&self) -> &[Placement] {
        &self.0
    }

    /// The index of the ship on a cell.
    #[inline]
    pub fn ship_at(&self, cell: Cell) -> Option<usize> {
        self.0.iter().position(|placement| placement.covers(cell))
    }
}

/// A fleet being placed, in any order. It is legal so far at every step.
#[derive(Clone, Debug)]
pub struct FleetBuilder {
    rules: Rules,
    placed: Vec<Option<Placement>>,
}

impl FleetBuilder {
    /// Starts with no ship placed.
    pub fn new(rules: &Rules) -> FleetBuilder {
        FleetBuilder { rules: rules.clone(), placed: vec![None; rules.ships.len()] }
    }

    /// Puts a ship on the board, or changes nothing and says why not.
    /// The name may be in any letter case, and a one-cell ship needs no direction.
    pub fn place(&mut self, name: &str, at: Cell, direction: Option<Direction>) -> Result<(), IllegalPlacement> {
        let ships = &self.rules.ships;
        let index = ships
            .iter()
            .position(|ship| ship.name.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| IllegalPlacement::Unknown(name.to_owned()))?;
        let name = ships[index].name.clone();
        let length = ships[index].length;
        if self.placed[index].is_some() {
            return Err(IllegalPlacement::Repeated(name));
        }
        let direction = match direction {
            _ if length == 1 => Direction::Horizontal,
            Some(direction) => direction,
            None => return Err(IllegalPlacement::NoDirection(name, at)),
        };
        let placement = Placement { at, direction, length };
        if !placement.fits(&self.rules) {
            return Err(IllegalPlacement::OffBoard(name, at));
        }
        if let Some(other) = self.first_clash(placement, Touching::Allowed) {
            return Err(IllegalPlacement::Overlaps(name, at, other));
        }
        if let Some(other) = self.first_clash(placement, self.rules.touching) {
            return Err(IllegalPlacement::Touches(name, at, other));
        }
        self.placed[index] = Some(placement);
        Ok(())
    }

    /// Where each of the rules' ships lies, if it has been placed.
    pub fn placed(&self) -> &[Option<Placement>] {
        &self.placed
    }

    /// The fleet, once every ship is placed.
    pub fn finish(&self) -> Result<Fleet, IllegalPlacement> {
        let mut placements = Vec::with_capacity(self.placed.len());
        for (placed, ship) in self.placed.iter().zip(&self.rules.ships) {
            match placed {
                Some(placement) => placements.push(*placement),
                None => return Err(IllegalPlacement::Missing(ship.name.clone())),
            }
        }
        Ok(Fleet(placements))
    }

    /// Keeps the ships placed so far and draws the rest uniformly.
    /// Returns `None` if they leave no room, or so little that random tries find none.
    pub fn finish_at_random(&self, seed: u64) -> Option<Fleet> {
        random_fleet::complete(&self.rules, &self.placed, seed).map(Fleet)
    }

    fn first_clash(&self, placement: Placement, touching: Touching) -> Option<Arc<str>> {
        let clashes = |other: &Option<Placement>| other.is_some_and(|other| placement.clashes(other, touching));
        self.placed.iter().position(clashes).map(|index| self.rules.ships[index].name.clone())
    }
}
