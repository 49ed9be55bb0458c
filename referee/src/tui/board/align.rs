//! Lining text up with spaces.

use ratatui::text::{Line, Span};

/// Moves lines to the middle as one block.
pub fn centred(mut lines: Vec<Line<'static>>, width: usize) -> Vec<Line<'static>> {
    let margin = width.saturating_sub(widest(&lines)) / 2;
    for line in &mut lines {
        line.spans.insert(0, Span::raw(" ".repeat(margin)));
    }
    lines
}

/// Adds spaces on the right, up to this width.
pub fn padded(mut line: Line<'static>, width: usize) -> Line<'static> {
    line.push_span(" ".repeat(width.saturating_sub(line.width())));
    line
}

pub(super) fn widest(lines: &[Line<'_>]) -> usize {
    lines.iter().map(Line::width).max().unwrap_or(0)
}
