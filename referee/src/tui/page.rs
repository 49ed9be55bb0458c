//! Text that takes the whole screen and scrolls: help, or a log.

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};

use super::board::{STRONG, centred};
use super::layout::{Viewport, column, wrap};

/// The lines that the title, the rule and the keys take.
const FRAME_HEIGHT: usize = 3;

pub struct Page {
    title: String,
    lines: Vec<Line<'static>>,
    top: usize,
}

impl Page {
    pub fn new(title: &str, lines: Vec<Line<'static>>) -> Page {
        Page { title: title.to_owned(), lines, top: 0 }
    }

    /// The page after a key press, or `None` if it has closed, as it does on any key that does not scroll.
    pub fn press(self, key: KeyCode, viewport: Viewport) -> Option<Page> {
        let height = viewport.height.saturating_sub(FRAME_HEIGHT);
        let last = self.wrapped(viewport).len().saturating_sub(height);
        scroll(key, self.top.min(last), last, height).map(|top| Page { top, ..self })
    }

    pub fn draw(&self, viewport: Viewport) -> Vec<Line<'static>> {
        let (text, height) = (self.wrapped(viewport), viewport.height - FRAME_HEIGHT);
        let hidden = text.len().saturating_sub(height);
        let mut lines = vec![Span::styled(self.title.clone(), STRONG).into(), viewport.rule(width(viewport)).into()];
        lines.extend(text.into_iter().skip(self.top.min(hidden)).take(height));
        lines.resize(viewport.height - 1, Line::default());
        let mut lines = centred(lines, viewport.width);
        let scrolling = [(viewport.theme.pick("↑↓", "up/down"), "scroll"), ("esc", "back")];
        lines.push(viewport.keys(&scrolling[usize::from(hidden == 0)..]));
        lines
    }

    fn wrapped(&self, viewport: Viewport) -> Vec<Line<'static>> {
        self.lines.iter().flat_map(|line| wrap(line, width(viewport))).collect()
    }
}

fn width(viewport: Viewport) -> usize {
    viewport.width.saturating_sub(2).min(120)
}

/// Things to press or type, each beside what it does.
pub fn help_table(entries: &[(&str, &str)]) -> Vec<Line<'static>> {
    let width = entries.iter().map(|(term, _)| term.len()).max().unwrap_or(0) + 3;
    entries.iter().map(|&(term, meaning)| column(term, width, STRONG) + Span::raw(meaning.to_owned())).collect()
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
