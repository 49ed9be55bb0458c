//! What passes between the game and the place where a person sits.

use ratatui::text::Line;
use referee_game::{BySide, Rules, Side};

use super::shipyard::Shipyard;
use crate::error::Result;
use crate::text;
use crate::views::board::{Boards, Scene};

/// All that whoever is at the keyboard may be shown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sight {
    pub rules: Rules,
    pub scene: Scene,
    /// Inert, as are the titles.
    pub names: BySide<String>,
    pub titles: BySide<String>,
    pub left: Side,
    /// The left side's first.
    pub wins: [u32; 2],
    pub facts: Vec<String>,
    /// What has been announced in this game, oldest first.
    pub news: Vec<Line<'static>>,
}

impl Sight {
    pub fn boards(&self) -> Boards<'_> {
        Boards {
            rules: &self.rules,
            scene: &self.scene,
            titles: &self.titles,
            left: self.left,
            pointer: None,
            focus: None,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Question<'a> {
    /// Where the next ship goes, or with all of them placed, whether they stay.
    Fleet(Side, &'a Shipyard),
    /// `volley` is the shots left in a salvo.
    Shot {
        by: Side,
        volley: Option<usize>,
    },
    /// Whether this side has the keyboard to itself.
    HandOver(Side),
    Rematch,
    /// Whether the last game of a match has been seen.
    Farewell,
}

impl Question<'_> {
    pub fn words(self, sight: &Sight) -> String {
        match self {
            Question::Fleet(_, yard) => match yard.next_ship() {
                Some(ship) => format!("Place {} ({})", ship.name, text::count(ship.length as u64, "cell")),
                None => "Your fleet is ready".into(),
            },
            Question::Shot { volley: None, .. } => "Your shot".into(),
            Question::Shot { volley: Some(left), .. } => format!("Your shot ({left} left in this volley)"),
            Question::HandOver(side) => format!("Pass the keyboard to {}", sight.names[side]),
            Question::Rematch => "Play again? (y/n)".into(),
            Question::Farewell => "That was the last game of the match".into(),
        }
    }
}

pub trait Desk {
    /// Shows a change that needs no answer. `awaited` is the side of a bot that is to move.
    fn show(&mut self, sight: &Sight, awaited: Option<Side>) -> Result<()>;

    /// The answer as it would be typed, or `None` if the person leaves.
    /// `complaint` says what was wrong with the last one.
    fn ask(&mut self, sight: &Sight, question: Question<'_>, complaint: Option<&str>) -> Result<Option<String>>;
}
