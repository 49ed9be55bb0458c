//! The shots so far and what was logged for them, beside the boards.

use ratatui::text::{Line, Span};

use super::commentary::Commentary;
use crate::tui::board::FAINT;
use crate::tui::layout::{Viewport, wrap};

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
    let (width, height) = (viewport.width - screen_width - BORDER, screen.len());
    let wrapped = |step| Vec::from_iter(Commentary { step, ..*now }.lines().iter().flat_map(|line| wrap(line, width)));
    let mut log = wrapped(now.step);
    if log.len() > height {
        log.truncate(height - 1);
        log.push(Span::styled("L shows the rest", FAINT).into());
    }
    for step in (0..now.step).rev() {
        let Some(room) = height.checked_sub(log.len()).filter(|&room| room > 0) else { break };
        let earlier = wrapped(step);
        let kept = earlier[earlier.len().saturating_sub(room)..].iter();
        log.splice(0..0, kept.map(|line| Span::styled(line.to_string(), FAINT).into()));
    }
    log.resize(height, Line::default());
    let join = |(mut line, entry): (Line<'static>, Line<'static>)| {
        line.push_span(" ".repeat(screen_width.saturating_sub(line.width())));
        line.push_span(Span::styled(viewport.theme.pick("│ ", "| "), FAINT));
        line.extend(entry.spans);
        line
    };
    screen.into_iter().zip(log).map(join).collect()
}
