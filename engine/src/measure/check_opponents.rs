//! The builtins that a bot plays against in its check.

use referee_game::protocol::{End, FleetChoice, Place, Shoot};
use referee_game::{Cell, Side};

use crate::play::{Bot, Player, Timed};
use crate::prepare::Instance;
use crate::record::Fault;
use crate::spec::{Conditions, Recording};
use crate::system::{Cancel, Pause};

/// A weak opponent lets the bot win games, and a strong one makes it lose some.
pub(super) const OPPONENTS: [&str; 2] = ["random", "parity"];

/// Two bots that take turns at being the opponent, so that each shoots first as often as second.
pub(super) struct Alternating<'a> {
    bots: [Bot<'a>; 2],
    games_begun: usize,
}

impl<'a> Alternating<'a> {
    pub(super) fn new(instances: &'a [Instance; 2], conditions: &'a Conditions, cancel: &'a Cancel) -> Self {
        let bots = instances.each_ref().map(|instance| Bot::new(instance, conditions, Recording::default(), cancel));
        Alternating { bots, games_begun: 0 }
    }

    fn current(&mut self) -> &mut Bot<'a> {
        &mut self.bots[self.games_begun / 2 % 2]
    }
}

/// Builtins need no pausing, as they use no time while the other bot thinks.
impl Pause for Alternating<'_> {}

impl Player for Alternating<'_> {
    fn prepare(&mut self, side: Side, rival: &mut dyn Pause) -> Timed<()> {
        self.games_begun += 1;
        self.current().prepare(side, rival)
    }

    fn place(&mut self, request: &mut Place, rival: &mut dyn Pause) -> Timed<FleetChoice> {
        self.current().place(request, rival)
    }

    fn shoot(&mut self, request: &mut Shoot, rival: &mut dyn Pause) -> Timed<Cell> {
        self.current().shoot(request, rival)
    }

    fn end(&mut self, request: &mut End, rival: &mut dyn Pause) -> Timed<()> {
        self.current().end(request, rival)
    }

    fn reject(&mut self, why: &str) -> Option<Fault> {
        self.current().reject(why)
    }
}
