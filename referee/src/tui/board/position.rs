//! A game after some of its shots, and what can be seen of it from each viewpoint.

use ratatui::text::Span;
use referee_engine::record::{GameRecord, Shot};
use referee_engine::review::JudgedShot;
use referee_engine::text;
use referee_game::{BySide, Cell, Duel, Fleet, Mark, Rules, ShotResult, Side};

use super::scene::{BoardView, Scene, Tile, is_numbered};
use super::theme::{BAD, FAINT, STRONG};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    Everything,
    /// Its own board, and what it was told of the enemy's.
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
    /// The position after this many shots, or after the last one if there are fewer.
    pub fn new(rules: &'a Rules, game: &'a GameRecord, shots: usize) -> Position<'a> {
        let mut duel = game.opening(rules);
        let mut fired = 0;
        if let Some(duel) = &mut duel {
            for shot in game.shots.iter().take(shots) {
                if duel.fire(shot.cell).is_err() {
                    break;
                }
                fired += 1;
            }
        }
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
        let Some(duel) = &self.duel else {
            let placed = BySide::from_fn(|owner| {
                let placements = self.game.fleets[owner].as_ref().map(Fleet::placements).unwrap_or_default();
                viewpoint.sees(owner).then_some(placements)
            });
            return Scene::before_first_shot(self.rules, placed);
        };
        let boards = BySide::from_fn(|owner| {
            let view = if viewpoint.sees(owner) {
                BoardView::revealed(self.rules, duel.board(owner), viewpoint == Viewpoint::Everything)
            } else {
                BoardView::as_attacker_sees(self.rules, duel.board(owner))
            };
            let latest_shot = self.shots.iter().rfind(|shot| shot.by != owner).map(|shot| shot.cell);
            BoardView { latest_shot, ..view }
        });
        Scene { boards, last_target: self.last_shot().map(|shot| !shot.by) }
    }

    /// The scene with the heat map of each side's latest shot. A side sees only its own heat maps.
    pub fn scene_with_heat(&self, viewpoint: Viewpoint) -> Scene {
        let mut scene = self.scene(viewpoint);
        for by in Side::BOTH.into_iter().filter(|&by| viewpoint.sees(by)) {
            let latest = self.shots.iter().rposition(|shot| shot.by == by);
            scene.boards[!by].heat = latest.and_then(|shot| self.game.heat_levels(self.rules, shot));
        }
        scene
    }

    /// The scene with the chances before each side's latest shot, and with its poor shots marked.
    /// `judged` has every shot of the game.
    pub fn scene_with_chances(&self, viewpoint: Viewpoint, judged: &[JudgedShot]) -> Scene {
        let mut scene = self.scene(viewpoint);
        for by in Side::BOTH {
            let board = &mut scene.boards[!by];
            let own_shots = || self.shots.iter().zip(judged).filter(|(shot, _)| shot.by == by).map(|(_, it)| it);
            board.heat = own_shots().next_back().map(JudgedShot::levels);
            for poor in own_shots().filter(|shot| shot.is_poor()) {
                let tile = &mut board.tiles[poor.cell.row()][poor.cell.column()];
                if *tile == Tile::Miss {
                    *tile = Tile::PoorMiss;
                }
            }
        }
        scene
    }

    /// Whether the last shot is part of a volley whose results are not yet told.
    pub fn is_mid_volley(&self) -> bool {
        let Some(duel) = &self.duel else { return false };
        let Some(shot) = self.last_shot() else { return false };
        duel.board(!shot.by).chart().get(shot.cell) == Some(Mark::Pending)
    }

    /// What the last shot revealed, such as `B3: hit`. A volley's results all come with its last shot.
    pub fn shot_results(&self, viewpoint: Viewpoint) -> Vec<Span<'static>> {
        let Some(duel) = &self.duel else { return Vec::new() };
        let Some(shot) = self.last_shot() else { return Vec::new() };
        let target = duel.board(!shot.by);
        if viewpoint == Viewpoint::Everything {
            let ship = target.fleet().ship_at(shot.cell).map(|ship| &self.rules.ships[ship]);
            return describe_shot(shot.cell, shot.result, ship.map(|ship| (&*ship.name, ship.length))).into();
        }
        if self.is_mid_volley() {
            return vec![Span::styled(shot.cell.to_string(), STRONG), Span::styled(": in the air", FAINT)];
        }
        let announcements = target.announcements();
        let volley_start = announcements.len().saturating_sub(self.last_volley_length(shot.by));
        let mut spans = Vec::new();
        for told in &announcements[volley_start..] {
            if !spans.is_empty() {
                spans.push(Span::raw(", "));
            }
            spans.extend(describe_shot(told.cell, told.result, told.ship.as_deref().zip(told.length)));
        }
        spans
    }

    /// How many shots were in the volley that `by` has just finished. Without salvo rules, a volley is one shot.
    fn last_volley_length(&self, by: Side) -> usize {
        if !self.rules.salvo {
            return 1;
        }
        let in_a_row = self.shots.iter().rev().take_while(|shot| shot.by == by).count();
        // In a solo game all the shots are one side's, and a volley has one for each ship.
        if self.game.is_solo { (in_a_row - 1) % self.rules.ships.len() + 1 } else { in_a_row }
    }
}

/// `ship` is the name and the length of the ship that was hit, if they may be told.
fn describe_shot(cell: Cell, result: ShotResult, ship: Option<(&str, usize)>) -> [Span<'static>; 3] {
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
