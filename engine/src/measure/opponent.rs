//! The other side of a match that measures a bot: a bot too, or fleets that the referee draws.

use std::time::Duration;

use referee_game::protocol::{FleetChoice, Place, Shoot};
use referee_game::{Cell, Fleet, Side};

use super::fleet_style::FleetStyle;
use crate::error::{Error, Result};
use crate::play::{Player, RunContext, Seeds, Timed, TurnError};
use crate::record::Fixture;
use crate::spec::Kind;
use crate::system::Pause;

/// The player for the second of the fixture's bots.
pub(super) fn opponent<'a>(context: RunContext<'a>, fixture: &Fixture) -> Result<Box<dyn Player + 'a>> {
    let (settings, bot) = (context.settings, fixture.bots[1]);
    let Kind::Fleets(name) = &settings.bots[bot].kind else { return Ok(Box::new(context.bot(bot, fixture.games))) };
    let style = FleetStyle::NAMED.iter().find(|(known, _)| known == name);
    let (_, style) = style.ok_or_else(|| Error::Input("this version cannot draw such fleets".into()))?;
    let seeds = Seeds::of_match(settings, fixture.round, fixture.bots);
    let seeds = (1..=fixture.games).map(|game| seeds.for_fleet(game, Side::Second));
    Ok(Box::new(DrawnFleets(style.fleets(&settings.rules, seeds)?)))
}

/// Places a prepared fleet in each game of a solo match.
struct DrawnFleets(Vec<Fleet>);

impl Pause for DrawnFleets {}

impl Player for DrawnFleets {
    fn place(&mut self, request: &mut Place, _: &mut dyn Pause) -> Timed<FleetChoice> {
        Ok((FleetChoice::Placed(self.0[request.game as usize - 1].clone()), Duration::ZERO))
    }

    fn shoot(&mut self, _: &mut Shoot, _: &mut dyn Pause) -> Timed<Cell> {
        Err(TurnError::Referee(Error::Failed("a fleet with no player was asked to shoot".into())))
    }
}
