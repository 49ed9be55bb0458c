//! The space that a screen is drawn in, and the single lines that several screens have: a score, facts and keys.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use referee_engine::text;
use unicode_width::UnicodeWidthStr;

use super::board::{FAINT, PLAYER_STYLES, STRONG, Theme, centred};
use super::wrap::wrap;

const MIN_WIDTH: usize = 40;
const MIN_HEIGHT: usize = 16;
const MAX_NAME_LENGTH: usize = 24;

/// The size of the terminal, and what it can display.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    pub theme: Theme,
}

impl Viewport {
    /// If the window is too small for any screen, what to show instead.
    pub fn too_small(self) -> Option<Vec<Line<'static>>> {
        if self.width >= MIN_WIDTH && self.height >= MIN_HEIGHT {
            return None;
        }
        let advice = Line::from(format!("Make the window at least {MIN_WIDTH}x{MIN_HEIGHT}."));
        let mut lines = wrap(&advice, self.width);
        lines.retain(|line| line.width() <= self.width);
        lines.truncate(self.height);
        Some(lines)
    }

    /// Joins the facts into one line, dropping the last ones if they do not fit.
    pub fn facts(self, mut facts: &[String]) -> Line<'static> {
        let separator = self.theme.pick(" · ", " | ");
        while facts.join(separator).width() > self.width - 2 {
            facts = &facts[..facts.len() - 1];
        }
        Span::styled(facts.join(separator), FAINT).into()
    }

    /// Keys and what they do, for the foot of the screen. If they do not fit, the last two are kept the longest.
    pub fn keys(self, keys: &[(&str, &str)]) -> Line<'static> {
        let mut entries = Vec::new();
        for &(key, action) in keys {
            entries.push(vec![Span::styled(key.to_owned(), STRONG), Span::styled(format!(" {action}"), FAINT)]);
        }
        loop {
            let line = Line::from(entries.join(&Span::raw("  ")));
            if line.width() <= self.width || entries.len() <= 1 {
                return self.centre(line);
            }
            let third_last = entries.len().saturating_sub(3);
            entries.remove(third_last);
        }
    }

    pub fn centre(self, line: Line<'static>) -> Line<'static> {
        centred(vec![line], self.width).remove(0)
    }

    /// `parity  3 - 2  hunt`, with the dash over the gap between the boards.
    pub fn score(self, names: [&str; 2], wins: Option<[u32; 2]>) -> Line<'static> {
        let [left_wins, right_wins] = match wins {
            Some(wins) => wins.map(|count| format!(" {count} ")),
            None => [String::new(), String::new()],
        };
        let dash = if wins.is_some() { self.theme.pick("–", "-") } else { "v" };
        let [left_name, right_name] = text::shorten_pair(names, MAX_NAME_LENGTH.min(self.width / 2 - 8));
        let middle = (self.width - 1) / 2;
        let margin = middle.saturating_sub(left_name.width() + 1 + left_wins.len());
        Line::from(vec![
            Span::raw(" ".repeat(margin)),
            Span::styled(left_name, PLAYER_STYLES[0]),
            Span::styled(format!(" {left_wins}{dash}{right_wins} "), STRONG),
            Span::styled(right_name, PLAYER_STYLES[1]),
        ])
    }

    /// A horizontal line.
    pub fn rule(self, width: usize) -> Span<'static> {
        Span::styled(self.theme.pick("─", "-").repeat(width), FAINT)
    }
}

/// Shortens or pads text to exactly this width.
pub fn column(text: &str, width: usize, style: Style) -> Span<'static> {
    let text = text::shorten(text, width);
    let padding = " ".repeat(width.saturating_sub(text.width()));
    Span::styled(text + &padding, style)
}
