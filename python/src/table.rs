//! One environment: game after game between the agent and a fleet, or a builtin.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use referee_bots::Bot;
use referee_game::protocol::{End, FleetChoice, Hello, Outcome, Place, Reason, Shoot, TimeLimits};
use referee_game::{BySide, Duel, Fleet, Side};

use crate::observation::Observation;
use crate::setup::{NO_ROOM, Opponent, Setup};

/// With this, a builtin plays as it does under the referee's default limits.
const MOVE_MS: u64 = 1000;

pub type Checkpoint = ([u8; 32], u128);

/// Its large parts are boxed, so that a vector of them is quick to go through.
pub struct Table {
    pub observation: Observation,
    /// The agent's shots in this game.
    pub shots: usize,
    rng: Box<ChaCha8Rng>,
    /// `None` before the first game.
    duel: Option<Box<Duel>>,
    is_over: bool,
    /// The agent's.
    side: Side,
    bot: Option<Box<dyn Bot + Send>>,
    /// The games begun in this match.
    games: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Step {
    pub reward: f64,
    pub is_over: bool,
    pub is_illegal: bool,
}

/// Wherever a method takes `message`, that is room for what a builtin is told.
impl Table {
    pub fn new(setup: &Setup) -> Table {
        Table {
            observation: Observation::new(&setup.rules),
            shots: 0,
            rng: Box::new(rand::make_rng()),
            duel: None,
            is_over: true,
            side: Side::First,
            bot: None,
            games: 0,
        }
    }

    /// It also begins a new match, so that nothing that came before matters.
    pub fn seed(&mut self, seed: u64) {
        *self.rng = ChaCha8Rng::seed_from_u64(seed);
        self.games = 0;
    }

    /// The generator's state, if the games to come depend on nothing else.
    pub fn checkpoint(&self, setup: &Setup) -> Option<Checkpoint> {
        let has_memory = self.bot.is_some() && !self.games.is_multiple_of(setup.games);
        (!has_memory).then(|| (self.rng.get_seed(), self.rng.get_word_pos()))
    }

    pub fn restore(&mut self, (seed, position): Checkpoint) {
        *self.rng = ChaCha8Rng::from_seed(seed);
        self.rng.set_word_pos(position);
        self.games = 0;
    }

    pub fn has_begun(&self) -> bool {
        self.duel.is_some()
    }

    pub fn is_over(&self) -> bool {
        self.is_over
    }

    /// Plays up to the agent's first shot of a new game. `given` takes the place of the opponent's fleet.
    pub fn reset(&mut self, setup: &Setup, given: Option<&Fleet>, message: &mut Shoot) -> Result<(), &'static str> {
        let mut duel = self.place(setup, given)?;
        self.let_opponent_shoot(&mut duel, message);
        // With extra shots it may win before the agent has moved. The agent shoots first in the next game.
        if duel.winner().is_some() {
            self.tell_opponent_of_end(setup, &mut duel, Reason::Sunk);
            return self.reset(setup, given, message);
        }
        self.observation = Observation::new(&setup.rules);
        self.observation.update(duel.board(!self.side), Some(duel.board(self.side)), None);
        self.duel = Some(duel);
        self.shots = 0;
        self.is_over = false;
        Ok(())
    }

    fn place(&mut self, setup: &Setup, given: Option<&Fleet>) -> Result<Box<Duel>, &'static str> {
        let rules = &setup.rules;
        self.games = self.games % setup.games + 1;
        let is_duel = matches!(setup.opponent, Opponent::Player(_));
        self.side = if is_duel && self.games.is_multiple_of(2) { Side::Second } else { Side::First };
        let hidden = match &setup.opponent {
            Opponent::Fleets(source) => source.draw(self.rng.random()).ok_or(NO_ROOM)?,
            Opponent::Placer(builtin) | Opponent::Player(builtin) => {
                let hello = Hello::new(setup.games, rules, TimeLimits::new(MOVE_MS, 0, 0));
                let known = self.bot.take().filter(|_| self.games > 1);
                let bot = self.bot.insert(known.unwrap_or_else(|| (builtin.start_sendable)(&hello)));
                let mut request = Place::new(self.games, self.rng.random_range(0..1 << 53), self.side == Side::Second);
                request.time_ms = MOVE_MS;
                match bot.choose_fleet(&request) {
                    FleetChoice::Placed(fleet) => fleet,
                    FleetChoice::Random => Fleet::random(rules, self.rng.random()),
                }
            }
        };
        let hidden = given.cloned().unwrap_or(hidden);
        // Where nobody shoots at the agent's fleet, only a builtin ever sees it.
        let own = if self.bot.is_some() { Fleet::random(rules, self.rng.random()) } else { hidden.clone() };
        let fleets = if self.side == Side::First { BySide::new(own, hidden) } else { BySide::new(hidden, own) };
        Ok(Box::new(if is_duel { Duel::new(rules, fleets) } else { Duel::solo(rules, fleets) }))
    }

    /// Fills in the `shoot` message that a bot would be sent now. Each report is given only once.
    pub fn brief(&mut self, message: &mut Shoot) {
        if let Some(duel) = &mut self.duel {
            duel.brief(message);
        }
    }

    /// Asks the processor to load what `step` will need.
    pub fn prefetch(&self, setup: &Setup, action: usize) {
        if let (Some(duel), Some(cell)) = (&self.duel, setup.cell(action)) {
            duel.board(!self.side).prefetch(cell);
            self.observation.prefetch();
        }
    }

    /// The game must not be over, and `action` must be below the number of cells.
    pub fn step(&mut self, setup: &Setup, action: usize, message: &mut Shoot) -> Step {
        let (Some(duel), Some(cell)) = (&mut self.duel, setup.cell(action)) else { return Step::default() };
        let is_duel = matches!(setup.opponent, Opponent::Player(_));
        self.shots += 1;
        let is_illegal = duel.fire(cell).is_err();
        if let Some(bot) = self.bot.as_mut().filter(|_| !is_illegal) {
            shoot_until_agents_turn(&mut **bot, duel, self.side, message);
        }
        self.observation.update(duel.board(!self.side), is_duel.then(|| duel.board(self.side)), Some(cell));
        if !is_illegal && duel.winner().is_none() {
            return Step { reward: if is_duel { 0.0 } else { -1.0 }, ..Step::default() };
        }

        let has_won = duel.winner() == Some(self.side);
        self.finish(setup, if is_illegal { Reason::IllegalShot } else { Reason::Sunk });
        let reward = match (is_duel, has_won) {
            (true, true) => 1.0,
            (true, false) | (false, true) => -1.0,
            // The episode then adds up to one less than shooting every cell does.
            (false, false) => self.shots as f64 - setup.cells() as f64 - 2.0,
        };
        Step { reward, is_over: true, is_illegal }
    }

    fn finish(&mut self, setup: &Setup, reason: Reason) {
        let Some(mut duel) = self.duel.take() else { return };
        self.observation.set_shots_left(0);
        self.tell_opponent_of_end(setup, &mut duel, reason);
        self.duel = Some(duel);
        self.is_over = true;
    }

    fn let_opponent_shoot(&mut self, duel: &mut Duel, message: &mut Shoot) {
        if let Some(bot) = &mut self.bot {
            shoot_until_agents_turn(&mut **bot, duel, self.side, message);
        }
    }

    fn tell_opponent_of_end(&mut self, setup: &Setup, duel: &mut Duel, reason: Reason) {
        let Some(bot) = &mut self.bot else { return };
        let outcome = if duel.winner() == Some(self.side) { Outcome::Loss } else { Outcome::Win };
        let [own, agents] = [!self.side, self.side].map(|side| Some(duel.board(side).fleet()));
        let mut end = End::new(&setup.rules, self.games, outcome, reason, own, agents);
        end.time_ms = MOVE_MS;
        duel.debrief(!self.side, &mut end);
        bot.end(&end);
    }

    /// Sets the cells that the opponent's ships lie on. It is for a game that is over, under rules that reveal them.
    pub fn mark_ships(&self, cells: &mut [bool]) {
        let ships = self.duel.iter().flat_map(|duel| duel.board(!self.side).fleet().placements());
        for cell in ships.flat_map(|ship| ship.cells()) {
            cells[self.observation.index_of(cell)] = true;
        }
    }
}

fn shoot_until_agents_turn(bot: &mut dyn Bot, duel: &mut Duel, agent: Side, message: &mut Shoot) {
    while duel.turn() != agent && duel.winner().is_none() {
        duel.brief(message);
        message.time_ms = MOVE_MS;
        duel.fire(bot.shoot(message)).expect("a builtin shoots only open cells");
    }
}
