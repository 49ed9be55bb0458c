//! A game after some of its shots, and what each point of view makes of it.

use ratatui::text::Span;
use referee_game::{BySide, Cell, Duel, Placement, Rules, ShotResult, Side};

use super::scene::{Scene, Waters, is_numbered};
use super::theme::{BAD, FAINT, STRONG};
use crate::record::{GameRecord, Shot};
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    Everything,
    /// Its own waters, and what it was told of the enemy's.
    Side(Side),
    /// Only what both sides were told.
    Public,
}

impl Viewpoint {
    pub fn sees(self, owner: Side) -> bool {
        self == Viewpoint::Everything || self == Viewpoint::Side(owner)
    }
}

pub struct Position<'a> {
    rules: &'a Rules,
    game: &'a GameRecord,
    shots: &'a [Shot],
    /// `None` unless both fleets were placed.
    duel: Option<Duel>,
}

impl<'a> Position<'a> {
    /// After so many shots, or all that there are.
    pub fn new(rules: &'a Rules, game: &'a GameRecord, shots: usize) -> Position<'a> {
        let mut duel = game.opening(rules);
        let is_legal = |shot: &&Shot| duel.as_mut().is_some_and(|duel| duel.fire(shot.cell).is_ok());
        let fired = game.shots.iter().take(shots).take_while(is_legal).count();
        Position { rules, game, shots: &game.shots[..fired], duel }
    }

    pub fn last_shot(&self) -> Option<&'a Shot> {
        self.shots.last()
    }

    /// Who is to shoot, if anyone.
    pub fn turn(&self) -> Option<Side> {
        self.duel.as_ref().filter(|duel| duel.winner().is_none()).map(Duel::turn)
    }

    pub fn scene(&self, viewpoint: Viewpoint) -> Scene {
        let Some(duel) = &self.duel else { return self.scene_without_a_battle(viewpoint) };
        let waters = BySide::from_fn(|owner| {
            let waters = match viewpoint.sees(owner) {
                true => Waters::revealed(self.rules, duel.board(owner), viewpoint == Viewpoint::Everything),
                false => Waters::charted(self.rules, duel.board(owner)),
            };
            Waters { latest_shot: self.shots.iter().rfind(|shot| shot.by != owner).map(|shot| shot.cell), ..waters }
        });
        Scene { waters, under_fire: self.last_shot().map(|shot| !shot.by) }
    }

    /// Whether the last shot is part of a volley whose results are not yet told.
    pub fn is_mid_volley(&self) -> bool {
        self.rules.salvo && self.last_shot().is_some_and(|shot| self.turn() == Some(shot.by))
    }

    /// What the last shot brought to light, such as `B3: hit`. The last shot of a volley tells of all of them.
    pub fn call(&self, viewpoint: Viewpoint) -> Vec<Span<'static>> {
        let (Some(duel), Some(shot)) = (&self.duel, self.last_shot()) else { return Vec::new() };
        let target = duel.board(!shot.by);
        if viewpoint == Viewpoint::Everything {
            let ship = target.fleet().ship_at(shot.cell).map(|ship| &self.rules.ships[ship]);
            return call(shot.cell, shot.result, ship.map(|ship| (&*ship.name, ship.length))).into();
        }
        if self.is_mid_volley() {
            return vec![Span::styled(shot.cell.to_string(), STRONG), Span::styled(": in the air", FAINT)];
        }
        let turn = self.shots.iter().rev().take_while(|earlier| earlier.by == shot.by).count();
        let told = target.announcements();
        let volley = &told[told.len().saturating_sub(if self.rules.salvo { turn } else { 1 })..];
        let calls = volley.iter().map(|told| call(told.cell, told.result, told.ship.as_deref().zip(told.length)));
        calls.map(Vec::from).collect::<Vec<_>>().join(&Span::raw(", "))
    }

    fn scene_without_a_battle(&self, viewpoint: Viewpoint) -> Scene {
        let placed: BySide<Vec<Option<Placement>>> = BySide::from_fn(|owner| {
            self.game.fleets[owner].iter().flat_map(|fleet| fleet.placements()).copied().map(Some).collect()
        });
        Scene::at_anchor(self.rules, BySide::from_fn(|owner| viewpoint.sees(owner).then(|| &*placed[owner])))
    }
}

fn call(cell: Cell, result: ShotResult, ship: Option<(&str, usize)>) -> [Span<'static>; 3] {
    let ship = match ship {
        Some((name, length)) if is_numbered(name) => format!(" {name} ({})", text::count(length as u64, "cell")),
        Some((name, _)) => format!(" the {name}"),
        None => String::new(),
    };
    let result = match result {
        ShotResult::Miss => Span::raw("miss"),
        ShotResult::Hit => Span::styled(format!("hit{ship}"), BAD),
        ShotResult::Sunk => Span::styled(format!("sunk{ship}"), BAD.patch(STRONG)),
    };
    [Span::styled(cell.to_string(), STRONG), Span::raw(": "), result]
}
