//! Two boards, and whose turn it is.

use crate::protocol::{End, Shoot};
use crate::{Board, BySide, Cell, Fleet, IllegalShot, Rules, ShotResult, Side};

/// The state of one game after both fleets are placed.
#[derive(Clone, Debug)]
pub struct Duel {
    /// Each side's own waters.
    boards: BySide<Board>,
    turn: Side,
    extra_shot_on_hit: bool,
}

impl Duel {
    /// A game before its first shot. Both fleets were placed under these rules.
    pub fn new(rules: &Rules, fleets: BySide<Fleet>) -> Duel {
        Duel {
            boards: fleets.map(|fleet| Board::new(rules, fleet)),
            turn: Side::First,
            extra_shot_on_hit: rules.extra_shot_on_hit,
        }
    }

    /// The side that fires the next shot.
    pub fn turn(&self) -> Side {
        self.turn
    }

    /// The side that has sunk the other's fleet.
    pub fn winner(&self) -> Option<Side> {
        self.boards[!self.turn].is_sunk().then_some(self.turn)
    }

    /// A side's own waters.
    pub fn board(&self, owner: Side) -> &Board {
        &self.boards[owner]
    }

    /// Fires one shot for the side whose turn it is, and returns the truth.
    pub fn fire(&mut self, cell: Cell) -> Result<ShotResult, IllegalShot> {
        let target = &mut self.boards[!self.turn];
        let truth = target.fire(cell)?;
        let earned_another = self.extra_shot_on_hit && truth != ShotResult::Miss;
        if !earned_another && !target.has_volley_in_air() && !target.is_sunk() {
            let guns = target.ships_afloat();
            self.boards[self.turn].set_guns(guns);
            self.turn = !self.turn;
        }
        Ok(truth)
    }

    /// Fills in what the side to shoot may know, and counts its news as told.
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
