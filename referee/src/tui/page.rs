//! Text that takes the whole screen and scrolls: help, or a log.

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};

use super::layout::{Room, column, wrap};
use crate::views::board::{STRONG, centred};

/// The title, a rule and the keys.
const FRAME: usize = 3;

pub struct Page {
    title: String,
    lines: Vec<Line<'static>>,
    top: usize,
}

impl Page {
    pub fn new(title: &str, lines: Vec<Line<'static>>) -> Page {
        Page { title: title.to_owned(), lines, top: 0 }
    }

    /// Returns whether the page stays open: any key that does not scroll closes it.
    pub fn press(&mut self, key: KeyCode, room: Room) -> bool {
        let height = room.height.saturating_sub(FRAME);
        let last = self.wrapped(room).len().saturating_sub(height);
        let Some(top) = scroll(key, self.top.min(last), last, height) else { return false };
        self.top = top;
        true
    }

    pub fn draw(&self, room: Room) -> Vec<Line<'static>> {
        let (text, height) = (self.wrapped(room), room.height - FRAME);
        let hidden = text.len().saturating_sub(height);
        let mut lines = vec![Span::styled(self.title.clone(), STRONG).into(), room.rule(width(room)).into()];
        lines.extend(text.into_iter().skip(self.top.min(hidden)).take(height));
        lines.resize(room.height - 1, Line::default());
        let mut lines = centred(lines, room.width);
        let scrolling = [(room.theme.pick("↑↓", "up/down"), "scroll"), ("esc", "back")];
        lines.push(room.keys(&scrolling[usize::from(hidden == 0)..]));
        lines
    }

    fn wrapped(&self, room: Room) -> Vec<Line<'static>> {
        self.lines.iter().flat_map(|line| wrap(line, width(room))).collect()
    }
}

fn width(room: Room) -> usize {
    room.width.saturating_sub(2).min(120)
}

/// Things to press or type, each beside what it does.
pub fn glossary(entries: &[(&str, &str)]) -> Vec<Line<'static>> {
    let width = entries.iter().map(|(term, _)| term.len()).max().unwrap_or(0) + 3;
    let line = |&(term, meaning): &(&str, &str)| vec![column(term, width, STRONG), meaning.to_owned().into()].into();
    entries.iter().map(line).collect()
}

/// Where a key moves to in `0..=last`, if it is one that moves.
pub fn scroll(key: KeyCode, at: usize, last: usize, page: usize) -> Option<usize> {
    let to = match key {
        KeyCode::Up | KeyCode::Char('k') => at.saturating_sub(1),
        KeyCode::Down | KeyCode::Char('j') => at + 1,
        KeyCode::PageUp => at.saturating_sub(page),
        KeyCode::PageDown => at + page,
        KeyCode::Home | KeyCode::Char('g') => 0,
        KeyCode::End | KeyCode::Char('G') => last,
        _ => return None,
    };
    Some(to.min(last))
}
