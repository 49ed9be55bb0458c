//! The interface between a session and the screen or the plain lines that a person uses.

use ratatui::text::Line;
use referee_engine::error::Result;
use referee_engine::text;
use referee_game::{BySide, Rules, Side};

use super::placement::FleetEditor;
use crate::tui::board::{Boards, Scene};

/// Everything that the person at the keyboard may see.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerView {
    pub rules: Rules,
    pub scene: Scene,
    /// The names and titles are already escaped, so safe to print.
    pub names: BySide<String>,
    pub titles: BySide<String>,
    pub left: Side,
    /// The games won by the left side and by the right.
    pub wins: [u32; 2],
    pub facts: Vec<String>,
    /// What has been announced in this game, oldest first.
    pub news: Vec<Line<'static>>,
}

impl PlayerView {
    pub fn boards(&self) -> Boards<'_> {
        Boards::new(&self.rules, &self.scene, &self.titles, self.left)
    }
}

#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// Where the next ship goes. Once all are placed, whether to begin with this fleet.
    Fleet(Side, &'a FleetEditor),
    /// Where to shoot. In a salvo game, `volley` is how many shots are left in this turn.
    Shot { by: Side, volley: Option<usize> },
    /// Waits until this side has taken over the keyboard.
    HandOver(Side),
    /// Whether to play another game.
    Rematch,
    /// Waits until the end of the last game has been seen.
    MatchOver,
}

impl Question<'_> {
    pub fn text(self, view: &PlayerView) -> String {
        match self {
            Question::Fleet(_, editor) => match editor.next_ship() {
                Some(ship) => format!("Place {} ({})", ship.name, text::count(ship.length as u64, "cell")),
                None => "Your fleet is ready".into(),
            },
            Question::Shot { volley: None, .. } => "Your shot".into(),
            Question::Shot { volley: Some(left), .. } => format!("Your shot ({left} left in this volley)"),
            Question::HandOver(side) => format!("Pass the keyboard to {}", view.names[side]),
            Question::Rematch => "Play again? (y/n)".into(),
            Question::MatchOver => "That was the last game of the match".into(),
        }
    }
}

pub trait Frontend {
    /// Shows a change that needs no answer. `awaited` is the side of a bot that is to move.
    fn show(&mut self, view: &PlayerView, awaited: Option<Side>) -> Result<()>;

    /// The answer as it would be typed, or `None` if the person leaves.
    /// `error` says what was wrong with the last one.
    fn ask(&mut self, view: &PlayerView, question: Question<'_>, error: Option<&str>) -> Result<Option<String>>;
}
