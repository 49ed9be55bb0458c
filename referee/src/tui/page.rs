//! Text that takes the whole screen and scrolls: help, or a log.

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};

use super::board::{STRONG, centred};
use super::viewport::{Viewport, column};
use super::wrap::wrap_all;

/// The lines that the title, the rule and the keys take.
const FRAME_HEIGHT: usize = 3;
const MAX_WIDTH: usize = 120;

pub struct Page {
    title: String,
    lines: Vec<Line<'static>>,
    /// The first line in view.
    top: usize,
}

impl Page {
    pub fn new(title: &str, lines: Vec<Line<'static>>) -> Page {
        Page { title: title.to_owned(), lines, top: 0 }
    }

    /// The page after a key press. Any key that does not scroll closes it, which gives `None`.
    pub fn press(self, key: KeyCode, viewport: Viewport) -> Option<Page> {
        let height = viewport.height.saturating_sub(FRAME_HEIGHT);
        let hidden = wrap_all(&self.lines, width(viewport)).len().saturating_sub(height);
        let top = scroll(key, self.top.min(hidden), hidden, height)?;
        Some(Page { top, ..self })
    }

    pub fn draw(&self, viewport: Viewport) -> Vec<Line<'static>> {
        let text = wrap_all(&self.lines, width(viewport));
        let height = viewport.height - FRAME_HEIGHT;
        let hidden = text.len().saturating_sub(height);
        let mut lines = vec![Span::styled(self.title.clone(), STRONG).into(), viewport.rule(width(viewport)).into()];
        lines.extend(text.into_iter().skip(self.top.min(hidden)).take(height));
        lines.resize(viewport.height - 1, Line::default());
        let mut lines = centred(lines, viewport.width);

        let mut keys = Vec::new();
        if hidden > 0 {
            keys.push((viewport.theme.pick("↑↓", "up/down"), "scroll"));
        }
        keys.push(("esc", "back"));
        lines.push(viewport.keys(&keys));
        lines
    }
}

fn width(viewport: Viewport) -> usize {
    viewport.width.saturating_sub(2).min(MAX_WIDTH)
}

/// Things to press or type, each beside what it does.
pub fn help_table(entries: &[(&str, &str)]) -> Vec<Line<'static>> {
    let width = entries.iter().map(|(term, _)| term.len()).max().unwrap_or(0) + 3;
    entries.iter().map(|&(term, meaning)| column(term, width, STRONG) + Span::raw(meaning.to_owned())).collect()
}

/// The position in `0..=last` after this key, or `None` if the key does not scroll.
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
