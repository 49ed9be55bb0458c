//! A person in the match loop, where a bot would be.

use std::cell::RefCell;
use std::time::Duration;

use referee_engine::error::Result;
use referee_engine::play::{Player, Timed, TurnError};
use referee_engine::system::Pause;
use referee_game::protocol::{FleetChoice, Place, Shoot};
use referee_game::{Cell, Side};

use super::session::Session;

/// A person as a [`Player`]: no clock, and any number of tries.
pub struct Person<'a, 's> {
    /// Two people at one keyboard share the session.
    session: &'a RefCell<Session<'s>>,
    side: Side,
}

impl<'a, 's> Person<'a, 's> {
    pub fn new(session: &'a RefCell<Session<'s>>) -> Self {
        Person { session, side: Side::First }
    }
}

impl Pause for Person<'_, '_> {}

impl Player for Person<'_, '_> {
    fn prepare(&mut self, side: Side, _: &mut dyn Pause) -> Timed<()> {
        self.side = side;
        untimed(Ok(()))
    }

    fn place(&mut self, request: &mut Place, _: &mut dyn Pause) -> Timed<FleetChoice> {
        untimed(self.session.borrow_mut().place(self.side, request.seed).map(FleetChoice::Placed))
    }

    fn shoot(&mut self, request: &mut Shoot, _: &mut dyn Pause) -> Timed<Cell> {
        untimed(self.session.borrow_mut().aim(self.side, request))
    }
}

fn untimed<T>(answer: Result<T>) -> Timed<T> {
    answer.map(|answer| (answer, Duration::ZERO)).map_err(TurnError::Referee)
}
