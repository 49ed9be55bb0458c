//! What one game's announcements say of each ship alone: the places still open to it.
//!
//! Reports are applied in order, because a sinking says that the ship's other
//! cells were hit before it, and a plain hit says that its ship was not finished.

use referee_game::protocol::Report;
use referee_game::{Announce, ShotResult};

use super::atlas::{Atlas, Place, PlaceId};
use super::bits::Bits;

pub(super) struct Evidence<const W: usize> {
    pub(super) hits: Bits<W>,
    /// The ships that an announcement has named, each with the places open to it.
    pub(super) named: Vec<(usize, Vec<PlaceId>)>,
    /// The other ships, one bit each.
    pub(super) unnamed: u32,
    /// For each class, the places open to its unnamed ships.
    pub(super) open: Vec<Vec<PlaceId>>,
}

impl<const W: usize> Evidence<W> {
    pub(super) fn new(atlas: &Atlas<W>) -> Self {
        Evidence {
            hits: Bits::EMPTY,
            named: Vec::new(),
            unnamed: (1 << atlas.rules.ships.len()) - 1,
            open: atlas.classes.iter().map(|class| class.places.clone().collect()).collect(),
        }
    }

    pub(super) fn learn(&mut self, atlas: &Atlas<W>, report: &Report) {
        let Some(cell) = atlas.number(report.cell) else { return };
        if report.result == ShotResult::Miss {
            return self.keep(atlas, |_, place| !place.cells.has(cell));
        }
        self.hits.insert(cell);
        let struck = atlas.rules.ships.iter().position(|ship| Some(&ship.name) == report.ship.as_ref());
        if let Some(ship) = struck {
            self.name(atlas, ship);
        }
        let (hits, silent) = (self.hits, atlas.rules.announce == Announce::None);
        let wreck: Bits<W> = report.cells.iter().filter_map(|&cell| atlas.number(cell)).collect();
        self.keep(atlas, |ship, place| {
            if place.cells.has(cell) {
                let finished = (place.cells - hits).is_empty();
                ship == struck
                    && (silent || finished == (report.result == ShotResult::Sunk))
                    && (wreck.is_empty() || wreck == place.cells)
            } else {
                !place.berth.has(cell) && (struck.is_none() || ship != struck)
            }
        });
    }

    fn name(&mut self, atlas: &Atlas<W>, ship: usize) {
        if self.unnamed >> ship & 1 == 0 {
            return;
        }
        self.unnamed ^= 1 << ship;
        let class = atlas.class_of(ship);
        self.named.push((ship, self.open[class].clone()));
        if self.unnamed & atlas.classes[class].ships == 0 {
            self.open[class].clear();
        }
    }

    /// Filters every list of places. The test is told whose list it is, if that ship is named.
    fn keep(&mut self, atlas: &Atlas<W>, test: impl Fn(Option<usize>, &Place<W>) -> bool) {
        let named = self.named.iter_mut().map(|(ship, places)| (Some(*ship), places));
        for (ship, places) in named.chain(self.open.iter_mut().map(|places| (None, places))) {
            places.retain(|&place| test(ship, &atlas.places[place]));
        }
    }
}
