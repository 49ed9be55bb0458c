//! A player that only places fleets which the referee has drawn, for a bot to sink.

use std::time::Duration;

use referee_bots::fleet_style::FleetStyle;
use referee_game::protocol::{FleetChoice, Place, Shoot};
use referee_game::{Cell, Fleet, Side};

use super::job::MatchJob;
use super::player::{Player, Timed, TurnError};
use crate::error::{Error, Result};
use crate::system::Pause;

/// One fleet for each game of a solo match.
pub(super) struct DrawnFleets(Vec<Fleet>);

impl DrawnFleets {
    pub(super) fn new(style_name: &str, job: &MatchJob) -> Result<DrawnFleets> {
        let Some((_, style)) = FleetStyle::NAMED.iter().find(|(known, _)| *known == style_name) else {
            return Err(Error::Input("this version cannot draw such fleets".into()));
        };
        let seeds = job.seeds.iter().map(|game| game.for_fleet(Side::Second));
        let fleets =
            style.under(&job.conditions.rules).and_then(|source| seeds.map(|seed| source.draw(seed)).collect());
        fleets.map(DrawnFleets).ok_or_else(|| {
            Error::Input("these rules leave no room for such fleets\nUse a larger board, or other --fleets.".into())
        })
    }
}

impl Pause for DrawnFleets {}

impl Player for DrawnFleets {
    fn place(&mut self, request: &mut Place, _: &mut dyn Pause) -> Timed<FleetChoice> {
        Ok((FleetChoice::Placed(self.0[request.game as usize - 1].clone()), Duration::ZERO))
    }

    fn shoot(&mut self, _: &mut Shoot, _: &mut dyn Pause) -> Timed<Cell> {
        Err(TurnError::Referee(Error::Failed("a fleet with no player was asked to shoot".into())))
    }
}
