//! These helpers play a bot against fixed fleets or another bot. They panic on an illegal fleet or shot.

use referee_bots::{Bot, Builtin};
use referee_game::protocol::{End, Hello, Outcome, Place, Reason, Shoot, TimeLimits};
use referee_game::{Board, BySide, Cell, Duel, Fleet, Preset, Rules, Side};

/// This is the referee's default time limit for a move.
pub const MOVE_MS: u64 = 1000;

pub fn preset(preset: Preset) -> Rules {
    preset.draft(10, 10).validate().unwrap()
}

pub fn start(name: &str, rules: &Rules, move_ms: u64) -> Box<dyn Bot> {
    (Builtin::named(name).unwrap().start)(&Hello::new(100, rules, TimeLimits::new(move_ms, 0, 0)))
}

pub fn uniform_fleets(rules: &Rules, games: u32) -> Vec<Fleet> {
    (1..=games).map(|game| Fleet::random(rules, u64::from(game) << 32)).collect()
}

/// Returns the shots that sink one fleet. The `End` is returned and not sent, so the bot learns nothing.
pub fn sink(bot: &mut dyn Bot, rules: &Rules, game: u32, fleet: &Fleet) -> (Vec<Cell>, End) {
    let own = place(bot, rules, &Place::new(game, game.into(), true));
    let mut board = Board::new(rules, fleet.clone());
    let mut message = Shoot::default();
    while !board.is_sunk() {
        board.brief(&mut message);
        board.fire(bot.shoot(&message)).unwrap();
    }
    let mut end = End::new(rules, game, Outcome::Win, Reason::Sunk, Some(&own), Some(fleet));
    board.tell_attacker(&mut end.results);
    (board.announcements().iter().map(|report| report.cell).collect(), end)
}

/// Plays the fleets as one match, so the bot can learn from each game.
pub fn mean_shots_against(bot: &mut dyn Bot, rules: &Rules, fleets: &[Fleet]) -> f64 {
    let games = (1..).zip(fleets).map(|(game, fleet)| {
        let (shots, end) = sink(bot, rules, game, fleet);
        bot.end(&end);
        shots.len()
    });
    games.sum::<usize>() as f64 / fleets.len() as f64
}

/// Counts the games that the first bot wins in one match.
pub fn wins(names: [&str; 2], rules: &Rules, games: u32) -> usize {
    let mut bots = names.map(|name| start(name, rules, MOVE_MS));
    let is_won = |&game: &u32| {
        let index = |side: Side| usize::from(side != Side::BOTH[game as usize % 2]);
        let fleets = BySide::from_fn(|side| {
            let request = Place::new(game, u64::from(game) * 2 + index(side) as u64, side == Side::First);
            place(&mut *bots[index(side)], rules, &request)
        });
        let mut duel = Duel::new(rules, fleets.clone());
        let mut message = Shoot::default();
        while duel.winner().is_none() {
            duel.brief(&mut message);
            duel.fire(bots[index(duel.turn())].shoot(&message)).unwrap();
        }
        for side in Side::BOTH {
            let outcome = if duel.winner() == Some(side) { Outcome::Win } else { Outcome::Loss };
            let mut end = End::new(rules, game, outcome, Reason::Sunk, Some(&fleets[side]), Some(&fleets[!side]));
            duel.debrief(side, &mut end);
            bots[index(side)].end(&end);
        }
        duel.winner().map(index) == Some(0)
    };
    (1..=games).filter(is_won).count()
}

fn place(bot: &mut dyn Bot, rules: &Rules, request: &Place) -> Fleet {
    let fleet = bot.place(request);
    Fleet::new(rules, fleet.placements().iter().map(|ship| (ship.at, ship.direction))).unwrap()
}
