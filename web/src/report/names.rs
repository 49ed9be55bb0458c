//! The bots' names, cut to fit where they are shown.

use referee_engine::describe;
use referee_engine::results::Contest;
use referee_engine::spec::{BotId, PerBot};
use referee_engine::text;

use super::layout::Layout;

/// Every ordinary name fits in this width; only escapes and wide scripts can exceed it.
pub const WIDEST_NAME: usize = 100;
const BRACKET_WIDTH: usize = 24;
const GRID_WIDTH: usize = 22;
const CAPTION_WIDTH: usize = 18;

/// In each list, bots with different names still look different.
pub struct Names {
    pub full: PerBot<String>,
    pub in_bracket: PerBot<String>,
    pub in_grid: PerBot<String>,
    /// For lists, and for the captions of boards.
    pub in_caption: PerBot<String>,
}

impl Names {
    pub fn new(contest: &Contest) -> Names {
        let names: Vec<String> = contest.bots().keys().map(|bot| describe::bot_name(contest, bot)).collect();
        Names {
            full: cut_to(&names, WIDEST_NAME),
            in_bracket: cut_to(&names, BRACKET_WIDTH),
            in_grid: cut_to(&names, GRID_WIDTH),
            in_caption: cut_to(&names, CAPTION_WIDTH),
        }
    }
}

fn cut_to(names: &[String], width: usize) -> PerBot<String> {
    let short = text::shorten_apart(names.iter().map(String::as_str), width);
    names.iter().map(|name| short[name.as_str()].clone()).collect()
}

/// A bot's name as a table shows it.
pub struct Label {
    /// Its number in the order in which the bots were given, counted from 1.
    pub seed: usize,
    pub name: String,
    pub link: Option<String>,
    pub is_entrant: bool,
}

impl Label {
    pub fn new(contest: &Contest, names: &PerBot<String>, bot: BotId, layout: Layout) -> Label {
        Label {
            seed: bot.0 + 1,
            name: names[bot].clone(),
            link: layout.link_to_bot(contest, bot),
            is_entrant: layout.is_about(bot),
        }
    }
}
