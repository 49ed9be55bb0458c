//! The shots so far and what was logged for them, beside the boards.

use ratatui::text::{Line, Span};

use super::commentary::Commentary;
use crate::tui::board::{FAINT, padded};
use crate::tui::viewport::Viewport;
use crate::tui::wrap::wrap_all;

/// The boards need this much to show ten columns each.
const MIN_BOARDS_WIDTH: usize = 48;
const MIN_WIDTH: usize = 24;
const BORDER: usize = 2;

/// What is left for the boards, if there is room for the pane.
pub(super) fn boards_viewport(viewport: Viewport) -> Option<Viewport> {
    let width = (viewport.width * 3 / 5).max(MIN_BOARDS_WIDTH);
    (viewport.width >= width + BORDER + MIN_WIDTH).then_some(Viewport { width, ..viewport })
}

/// Puts the pane to the right of a screen that is `screen_width` wide. The current step is at its foot.
pub(super) fn add(
    screen: Vec<Line<'static>>,
    screen_width: usize,
    viewport: Viewport,
    now: &Commentary<'_>,
) -> Vec<Line<'static>> {
    let log = log_lines(now, viewport.width - screen_width - BORDER, screen.len());
    let mut lines = Vec::new();
    for (screen_line, log_line) in screen.into_iter().zip(log) {
        let mut line = padded(screen_line, screen_width);
        line.push_span(Span::styled(viewport.theme.pick("│ ", "| "), FAINT));
        line.extend(log_line);
        lines.push(line);
    }
    lines
}

/// Exactly `height` lines: the current step, and above it, faintly, as much of the earlier steps as fits.
fn log_lines(now: &Commentary<'_>, width: usize, height: usize) -> Vec<Line<'static>> {
    let lines_of = |step| wrap_all(&Commentary { step, ..*now }.lines(), width);
    let mut log = lines_of(now.step);
    if log.len() > height {
        log.truncate(height - 1);
        log.push(Span::styled("L shows the rest", FAINT).into());
    }
    for step in (0..now.step).rev() {
        let room = height - log.len();
        if room == 0 {
            break;
        }
        for line in lines_of(step).iter().rev().take(room) {
            log.insert(0, Span::styled(line.to_string(), FAINT).into());
        }
    }
    log.resize(height, Line::default());
    log
}
