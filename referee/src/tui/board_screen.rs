//! The layout of a screen with a game on it: a heading, the boards, a panel of text, and a line of keys.

use ratatui::text::{Line, Span};

use super::board::{self, Boards, Theme, centred};
use super::viewport::Viewport;

/// Text is as wide as the boards, or this wide under small ones.
const TEXT_WIDTH: usize = 78;
/// The lines that the heading, the legend and the keys take.
const FRAME_HEIGHT: usize = 4;
const MIN_PANEL_HEIGHT: usize = 5;
const MAX_PANEL_HEIGHT: usize = 9;

pub struct BoardScreen<'a> {
    pub score: Line<'static>,
    pub facts: &'a [String],
    pub boards: Boards<'a>,
    pub keys: &'a [(&'a str, &'a str)],
}

impl BoardScreen<'_> {
    /// `draw_panel` is given a width and a height, and fills them.
    pub fn draw(
        self,
        viewport: Viewport,
        draw_panel: impl FnOnce(usize, usize) -> Vec<Line<'static>>,
    ) -> Vec<Line<'static>> {
        let room_for_boards = viewport.height - FRAME_HEIGHT - MIN_PANEL_HEIGHT;
        let boards = self.boards.fit(viewport.theme, viewport.width, room_for_boards);
        let boards_width = boards.first().map_or(0, Line::width);
        let text_width = boards_width.max(TEXT_WIDTH).min(viewport.width - 2);

        // Spare lines go to the gaps around the boards, then to the panel, then to the margins.
        let mut spare = room_for_boards - boards.len();
        let gap_above = take_up_to(1, &mut spare);
        let gap_below = take_up_to(1, &mut spare);
        let panel_height = MIN_PANEL_HEIGHT + take_up_to(MAX_PANEL_HEIGHT - MIN_PANEL_HEIGHT, &mut spare);
        let top_margin = spare / 2;
        let bottom_margin = spare - top_margin;

        let mut text = vec![self.divider(viewport, text_width)];
        text.extend(draw_panel(text_width, panel_height));
        text.resize(1 + panel_height, Line::default());
        let indent = " ".repeat((viewport.width - text_width) / 2);
        for line in &mut text {
            line.spans.insert(0, Span::raw(indent.clone()));
        }

        let mut lines = blank(top_margin);
        lines.push(self.score);
        lines.push(viewport.centre(viewport.facts(self.facts)));
        lines.extend(blank(gap_above));
        lines.extend(centred(boards, viewport.width));
        lines.extend(blank(gap_below));
        lines.extend(text);
        lines.extend(blank(bottom_margin));
        lines.push(viewport.keys(self.keys));
        lines
    }

    /// A horizontal rule with the legend in its middle.
    fn divider(&self, viewport: Viewport, width: usize) -> Line<'static> {
        let legend = board::legend(self.boards.rules, viewport.theme);
        let Some(rest) = width.checked_sub(legend.width() + 2) else {
            return self.short_legend(viewport.theme, width);
        };
        let mut line = viewport.rule(rest / 2) + Span::raw(" ");
        line.extend(legend.spans);
        line.push_span(" ");
        line.push_span(viewport.rule(rest - rest / 2));
        line
    }

    /// As much of the legend as fits. It is narrower without colour.
    fn short_legend(&self, theme: Theme, width: usize) -> Line<'static> {
        let mut legend = board::legend(self.boards.rules, Theme { has_colour: false, ..theme });
        while legend.width() > width {
            // Each entry is two spans: a symbol and its meaning.
            legend.spans.truncate(legend.spans.len() - 2);
        }
        legend
    }
}

fn take_up_to(wanted: usize, spare: &mut usize) -> usize {
    let taken = wanted.min(*spare);
    *spare -= taken;
    taken
}

fn blank(lines: usize) -> Vec<Line<'static>> {
    vec![Line::default(); lines]
}
