//! An opponent is one way to guess where `admiral` hides, and one way to hide from it.
//!
//! Every one also learns how often `admiral`'s ships touch.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use referee_bots::Bot;
use referee_game::protocol::{End, Place, Report, Shoot};
use referee_game::{Board, Cell, Fleet};

use crate::ships::{self, CELLS, CONTACTS, Lateness, RULES, SHIPS};
use crate::shooter::Shooter;

/// The number of fleets that a copy of `admiral` is asked for, before each game.
const COPY_FLEETS: usize = 8;

#[derive(Clone, Copy)]
pub enum Guess {
    /// New random weights in each game, so that there is nothing to learn.
    Noise,
    /// On the cells where its ships have been. Past games are weighted by `decay` after each game.
    SeenCells { decay: f64 },
    /// On the exact placements where its ships have been.
    SeenPlacements { decay: f64 },
    /// Where this opponent has itself searched late.
    OwnLateness { decay: f64, strength: f64 },
    /// As `OwnLateness`, and where a copy of `admiral`, which has been told of the same games, puts its ships.
    Copy,
}

#[derive(Clone, Copy)]
pub enum Hide {
    Uniform,
    Edges(f64),
    /// Where `admiral` has searched late, in one game of every few.
    Late {
        decay: f64,
        strength: f64,
        every: u32,
    },
    /// The best of a few fleets, by the shots that the copy of `admiral` needs for each.
    FromCopy {
        fleets: usize,
    },
    /// The way that `admiral` itself would hide.
    AsAdmiral,
    /// It teaches a habit for some games, and then does the opposite for as many.
    Switch {
        games: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Plan {
    pub guess: Guess,
    pub hide: Hide,
    /// It guesses only in one game of every few, and shoots as `density` in the others, to make `admiral` bolder.
    pub guesses_every: u32,
}

pub struct Opponent {
    plan: Plan,
    rng: ChaCha8Rng,
    shooter: Shooter,
    fired: Vec<Report>,
    incoming: Vec<Report>,
    /// For each placement, how often `admiral` has used it.
    seen: Vec<f64>,
    /// For each kind of contact, how many of its ships have had it, and how many would have by chance.
    contacts: [[f64; 2]; CONTACTS],
    own_lateness: Lateness,
    its_lateness: Lateness,
    copy: Box<dyn Bot>,
}

impl Opponent {
    pub fn new(plan: Plan, copy: Box<dyn Bot>) -> Opponent {
        let own_decay = match plan.guess {
            Guess::OwnLateness { decay, .. } => decay,
            _ => 1.0,
        };
        let its_decay = match plan.hide {
            Hide::Late { decay, .. } => decay,
            _ => 1.0,
        };
        Opponent {
            plan,
            rng: ChaCha8Rng::seed_from_u64(0),
            shooter: Shooter::default(),
            fired: Vec::new(),
            incoming: Vec::new(),
            seen: vec![0.0; SHIPS.len()],
            contacts: [[0.0; 2]; CONTACTS],
            own_lateness: Lateness::new(own_decay),
            its_lateness: Lateness::new(its_decay),
            copy,
        }
    }

    fn guess(&mut self, game: u32) -> Vec<f64> {
        let mut weights = match self.plan.guess {
            _ if !game.is_multiple_of(self.plan.guesses_every) => ships::uniform(),
            Guess::Noise => {
                let noise = [0; CELLS].map(|_| self.rng.random_range(0.5..1.5));
                SHIPS.iter().map(|ship| ship.mean(&noise)).collect()
            }
            Guess::SeenCells { .. } => by_cells(&self.seen, 1.0),
            Guess::SeenPlacements { .. } => {
                by_cells(&self.seen, 2.0).iter().zip(&self.seen).map(|(near, exact)| near + 20.0 * exact).collect()
            }
            Guess::OwnLateness { strength, .. } => self.own_lateness.weights(strength),
            Guess::Copy => {
                let mut counts = vec![0.0; SHIPS.len()];
                for _ in 0..COPY_FLEETS {
                    let fleet = self.copy.place(&Place::new(game, self.rng.random(), true));
                    for &placement in fleet.placements() {
                        counts[ships::find(placement)] += 1.0;
                    }
                }
                // Among so few fleets, only a placement that comes twice shows anything.
                let late = self.own_lateness.weights(2.0);
                counts.iter().zip(late).map(|(count, late)| late + 10.0 * count * (count - 1.0)).collect()
            }
        };
        for ids in (2..=5).map(ships::of_length) {
            let mean = weights[ids.clone()].iter().sum::<f64>() / ids.len() as f64;
            for weight in &mut weights[ids] {
                *weight /= mean;
            }
        }
        weights
    }

    fn hide(&mut self, game: u32) -> Fleet {
        let (weights, touching) = match self.plan.hide {
            Hide::Late { strength, every, .. } if game.is_multiple_of(every) => {
                (self.its_lateness.weights(strength), 1.0)
            }
            Hide::Uniform | Hide::Late { .. } => return Fleet::random(&RULES, self.rng.random()),
            Hide::Edges(strength) => (ships::towards_edges(strength), 0.6),
            Hide::Switch { games } if (game / games).is_multiple_of(2) => (ships::towards_edges(4.0), 0.1),
            Hide::Switch { .. } => (ships::towards_edges(-1.0), 3.0),
            Hide::AsAdmiral => return self.copy.place(&Place::new(game, self.rng.random(), true)),
            Hide::FromCopy { fleets } => {
                let weights = ships::towards_edges(1.0);
                let fleets: Vec<Fleet> = (0..fleets).map(|_| ships::draw_fleet(&weights, 1.0, &mut self.rng)).collect();
                return fleets.into_iter().max_by_key(|fleet| self.shots_of_copy(game, fleet)).expect("a fleet");
            }
        };
        ships::draw_fleet(&weights, touching, &mut self.rng)
    }

    fn shots_of_copy(&mut self, game: u32, fleet: &Fleet) -> usize {
        self.copy.place(&Place::new(game, self.rng.random(), true));
        let mut board = Board::new(&RULES, fleet.clone());
        let mut message = Shoot::default();
        while !board.is_sunk() {
            board.brief(&mut message);
            board.fire(self.copy.shoot(&message)).expect("a legal shot");
        }
        board.announcements().len()
    }

    fn record(&mut self, results: &[Report], incoming: &[Report]) {
        for report in results {
            self.shooter.learn(report);
        }
        self.fired.extend_from_slice(results);
        self.incoming.extend_from_slice(incoming);
    }

    fn learn_fleet(&mut self, fleet: &[usize]) {
        if let Guess::SeenCells { decay } | Guess::SeenPlacements { decay } = self.plan.guess {
            for count in &mut self.seen {
                *count *= decay;
            }
            for &id in fleet {
                self.seen[id] += 1.0;
            }
        }
        let mut earlier = 0;
        for count in self.contacts.iter_mut().flatten() {
            *count *= 0.97;
        }
        for ship in fleet.iter().map(|&id| &SHIPS[id]) {
            let free = SHIPS[ships::of_length(ship.cells.len())].iter().filter(|other| other.mask & earlier == 0);
            let chance = 1.0 / free.clone().count() as f64;
            for other in free {
                self.contacts[other.contact(earlier)][1] += chance;
            }
            self.contacts[ship.contact(earlier)][0] += 1.0;
            earlier |= ship.mask;
        }
    }
}

/// Weights each placement by how much more often than chance its cells have been used.
fn by_cells(seen: &[f64], pseudocount: f64) -> Vec<f64> {
    let mut used = [0.0; CELLS];
    let mut expected = [0.0; CELLS];
    let mean = seen.iter().sum::<f64>() / seen.len() as f64;
    for (ship, count) in SHIPS.iter().zip(seen) {
        for &cell in &ship.cells {
            used[cell] += count;
            expected[cell] += mean;
        }
    }
    let ratios = std::array::from_fn(|cell| (used[cell] + pseudocount) / (expected[cell] + pseudocount));
    SHIPS.iter().map(|ship| ship.mean(&ratios).powf(1.5)).collect()
}

impl Bot for Opponent {
    fn place(&mut self, request: &Place) -> Fleet {
        self.rng = ChaCha8Rng::seed_from_u64(request.seed);
        let ratios = self.contacts.map(|[seen, expected]| (seen + 0.5) / (expected + 0.5));
        let contacts = ratios.map(|ratio| ratio / ratios[0]);
        self.shooter = Shooter::new(self.guess(request.game), contacts);
        self.fired = Vec::new();
        self.incoming = Vec::new();
        self.hide(request.game)
    }

    fn shoot(&mut self, request: &Shoot) -> Cell {
        self.record(&request.results, &request.incoming);
        self.shooter.choose(&request.afloat, &mut self.rng)
    }

    fn end(&mut self, request: &End) {
        self.record(&request.results, &request.incoming);
        self.learn_fleet(&ships::find_all(&request.opponent_ships));
        self.own_lateness.record(&self.fired);
        self.its_lateness.record(&self.incoming);
        if matches!(self.plan.hide, Hide::AsAdmiral) {
            let mut whole = request.clone();
            whole.results = self.fired.clone();
            whole.incoming = self.incoming.clone();
            self.copy.end(&whole);
        } else if matches!(self.plan.guess, Guess::Copy) || matches!(self.plan.hide, Hide::FromCopy { .. }) {
            // The copy is told the game as the real `admiral` saw it.
            let mut mirrored = request.clone();
            mirrored.results = self.incoming.clone();
            mirrored.incoming = self.fired.clone();
            mirrored.own_ships = request.opponent_ships.clone();
            mirrored.opponent_ships = request.own_ships.clone();
            self.copy.place(&Place::new(request.game, 0, true));
            self.copy.end(&mirrored);
        }
    }
}
