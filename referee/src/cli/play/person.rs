//! A person as a [`Player`]: no clock, and any number of tries.

use std::cell::RefCell;
use std::time::Duration;

use referee_game::protocol::{End, FleetChoice, Place, Shoot};
use referee_game::{Cell, Side};

use crate::error::Result;
use crate::process::Pause;
use crate::record::Fault;
use crate::runner::{Player, Setback, Timed};
use crate::views::screens::play::Host;

pub struct Person<'a, 'h> {
    /// Two people share one.
    host: &'a RefCell<Host<'h>>,
    side: Side,
}

impl<'a, 'h> Person<'a, 'h> {
    pub fn new(host: &'a RefCell<Host<'h>>) -> Self {
        Person { host, side: Side::First }
    }
}

impl Pause for Person<'_, '_> {}

impl Player for Person<'_, '_> {
    fn prepare(&mut self, side: Side, _: &mut dyn Pause) -> Timed<()> {
        self.side = side;
        untimed(Ok(()))
    }

    fn place(&mut self, request: &mut Place, _: &mut dyn Pause) -> Timed<FleetChoice> {
        untimed(self.host.borrow_mut().place(self.side, request.seed).map(FleetChoice::Placed))
    }

    fn shoot(&mut self, request: &mut Shoot, _: &mut dyn Pause) -> Timed<Cell> {
        untimed(self.host.borrow_mut().aim(self.side, request))
    }

    fn end(&mut self, _: &mut End, _: &mut dyn Pause) -> Timed<()> {
        untimed(Ok(()))
    }

    fn reject(&mut self, _: &str) -> Option<Fault> {
        None
    }
}

fn untimed<T>(answer: Result<T>) -> Timed<T> {
    answer.map(|answer| (answer, Duration::ZERO)).map_err(Setback::Referee)
}
