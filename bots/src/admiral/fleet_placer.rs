//! Placing the fleet where the opponent searches late, for as long as that works.

use rand::RngExt;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use referee_game::Fleet;

use super::atlas::{Atlas, PlaceId};
use super::bits::Bits;
use super::lateness::Lateness;

/// At full boldness, the log-odds that a place gains from one standard score of lateness.
const LATENESS: f32 = 40.0;
/// The same for touching another ship, which muddles a chase. The shortest ship lies alone, to be found last.
const HUDDLE: f32 = 5.0;
/// How often each ship is moved.
const SWEEPS: usize = 2;
const FIRST_BOLDNESS: f32 = 0.7;
const LEAST_BOLDNESS: f32 = 0.01;
/// Boldness moves by this share of how far the ships' lateness was above par.
const AGILITY: f32 = 0.4;
const PAR: f32 = 0.4;

pub(super) struct Hiding {
    lateness: Lateness,
    /// From 0, which places uniformly, to 1.
    boldness: f32,
    /// Where the ships lie in this game.
    places: Vec<PlaceId>,
}

impl Hiding {
    pub(super) fn new<const W: usize>(atlas: &Atlas<W>) -> Hiding {
        Hiding { lateness: Lateness::new(atlas), boldness: FIRST_BOLDNESS, places: Vec::new() }
    }

    /// Starts from a uniform fleet and moves one ship at a time, so the fleet is legal however crowded.
    pub(super) fn place<const W: usize>(&mut self, atlas: &Atlas<W>, rng: &mut ChaCha8Rng) -> Fleet {
        let uniform = Fleet::random(&atlas.rules, rng.random());
        self.places = uniform.placements().iter().filter_map(|&placement| atlas.find(placement)).collect();
        let forecast = self.lateness.forecast(atlas);
        for ship in (0..self.places.len()).cycle().take(SWEEPS * self.places.len()) {
            let others = self.places.iter().enumerate().filter(|&(other, _)| other != ship);
            let (cells, berth) = others.fold((Bits::EMPTY, Bits::EMPTY), |(cells, berth), (_, &place)| {
                (cells | atlas.places[place].cells, berth | atlas.places[place].berth)
            });
            let places = atlas.classes[atlas.places[self.places[ship]].class].places.clone();
            let free: Vec<PlaceId> = places.filter(|&place| !atlas.places[place].cells.meets(&berth)).collect();
            let shortest = atlas.places[*self.places.iter().max().unwrap_or(&0)].cells;
            let longer = if shortest.meets(&cells) { cells - shortest } else { Bits::EMPTY };
            let weight = |&place: &PlaceId| {
                let huddle = if atlas.gap(place, &longer) == Some(0) { HUDDLE } else { 0.0 };
                f64::from(self.boldness * (LATENESS * forecast[place] + huddle)).exp()
            };
            if let Ok(&place) = free.choose_weighted(rng, weight) {
                self.places[ship] = place;
            }
        }
        let placements = self.places.iter().map(|&place| atlas.places[place].placement);
        Fleet::new(&atlas.rules, placements.map(|placement| (placement.at, placement.direction))).unwrap_or(uniform)
    }

    /// Takes in the opponent's shots of one game. Ships found sooner than chance mean that it has caught on.
    pub(super) fn learn<const W: usize>(&mut self, atlas: &Atlas<W>, shots: &[usize]) {
        let scores = self.lateness.record(atlas, shots);
        let success = self.places.iter().map(|&place| scores[place]).sum::<f32>() / self.places.len().max(1) as f32;
        self.boldness = (self.boldness + AGILITY * (success - PAR)).clamp(LEAST_BOLDNESS, 1.0);
    }
}
