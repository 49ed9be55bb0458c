//! Holds both boards of a game, and decides whose turn it is.

use crate::protocol::{End, Shoot};
use crate::{Board, BySide, Cell, Fleet, IllegalShot, Rules, ShotResult, Side};

/// The state of one game after both fleets are placed.
#[derive(Clone, Debug)]
pub struct Duel {
    /// Each side's board holds its own fleet, which the other side shoots at.
    boards: BySide<Board>,
    turn: Side,
    extra_shot_on_hit: bool,
    is_solo: bool,
}

impl Duel {
    /// Starts a game. Both fleets must have been placed under these rules.
    pub fn new(rules: &Rules, fleets: BySide<Fleet>) -> Duel {
        Duel {
            boards: fleets.map(|fleet| Board::new(rules, fleet)),
            turn: Side::First,
            extra_shot_on_hit: rules.extra_shot_on_hit,
            is_solo: false,
        }
    }

    /// Starts a game in which the first side has every turn, to measure its shooting.
    pub fn solo(rules: &Rules, fleets: BySide<Fleet>) -> Duel {
        Duel { is_solo: true, ..Duel::new(rules, fleets) }
    }

    /// The side that fires the next shot.
    pub fn turn(&self) -> Side {
        self.turn
    }

    /// The side that has sunk the other's fleet.
    pub fn winner(&self) -> Option<Side> {
        self.boards[!self.turn].is_sunk().then_some(self.turn)
    }

    /// The board that holds this side's own fleet.
    pub fn board(&self, owner: Side) -> &Board {
        &self.boards[owner]
    }

    /// Fires one shot for the side whose turn it is, and returns the true result.
    pub fn fire(&mut self, cell: Cell) -> Result<ShotResult, IllegalShot> {
        let target = &mut self.boards[!self.turn];
        let result = target.fire(cell)?;
        let earned_another = self.is_solo || (self.extra_shot_on_hit && result != ShotResult::Miss);
        if !earned_another && !target.has_pending_shots() && !target.is_sunk() {
            let salvo_size = target.ships_afloat();
            self.boards[self.turn].set_salvo_size(salvo_size);
            self.turn = !self.turn;
        }
        Ok(result)
    }

    /// Fills in what the side whose turn it is may know. Each report is given only once.
    pub fn brief(&mut self, message: &mut Shoot) {
        self.boards[!self.turn].brief(message);
        self.boards[self.turn].tell_defender(&mut message.incoming);
    }

    /// Adds to a side's `end` message the shots that it has not yet been told of.
    pub fn debrief(&mut self, side: Side, message: &mut End) {
        self.boards[!side].tell_attacker(&mut message.results);
        self.boards[side].tell_defender(&mut message.incoming);
    }
}
