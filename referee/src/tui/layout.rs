//! What the screens share: a heading, the boards, a panel of text under them, and a line of keys.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use referee_engine::text;
use unicode_width::UnicodeWidthStr;

use super::board::{self, Boards, FAINT, PLAYER_STYLES, STRONG, Theme, centred};

const MIN_SIZE: (usize, usize) = (40, 16);
/// Text is as wide as the boards, or this wide under small ones.
const TEXT_WIDTH: usize = 78;
const MAX_NAME_LENGTH: usize = 24;
/// The lines that the heading, the legend and the keys take.
const FRAME_HEIGHT: usize = 4;
const MIN_PANEL: usize = 5;
const MAX_PANEL: usize = 9;

/// The size of the terminal, and what it can display.
#[derive(Clone, Copy, Debug)]
pub struct Viewport {
    pub width: usize,
    pub height: usize,
    pub theme: Theme,
}

impl Viewport {
    /// What to show instead of a screen that cannot fit.
    pub fn too_small(self) -> Option<Vec<Line<'static>>> {
        let advice = format!("Make the window at least {}x{}.", MIN_SIZE.0, MIN_SIZE.1);
        let fitting = || wrap(&advice.into(), self.width).into_iter().filter(|line| line.width() <= self.width);
        (self.width < MIN_SIZE.0 || self.height < MIN_SIZE.1).then(|| fitting().take(self.height).collect())
    }

    /// Joins the facts into one line, dropping the last ones if they do not fit.
    pub fn facts(self, facts: &[String]) -> Line<'static> {
        let joined = |count: usize| facts[..count].join(self.theme.pick(" · ", " | "));
        let fitting = (1..=facts.len()).rev().map(joined).find(|line| line.width() <= self.width - 2);
        Span::styled(fitting.unwrap_or_default(), FAINT).into()
    }

    /// Keys and what they do, at the foot of the screen. To make them fit, those before the last two are dropped first.
    pub fn keys(self, keys: &[(&str, &str)]) -> Line<'static> {
        let styled = |key: &str, action| vec![Span::styled(key.to_owned(), STRONG), Span::styled(action, FAINT)];
        let mut entries: Vec<_> = keys.iter().map(|(key, action)| styled(key, format!(" {action}"))).collect();
        loop {
            let line = Line::from(entries.join(&Span::raw("  ")));
            if line.width() <= self.width || entries.len() <= 1 {
                return self.centre(line);
            }
            entries.remove(entries.len().saturating_sub(3));
        }
    }

    pub fn centre(self, line: Line<'static>) -> Line<'static> {
        centred(vec![line], self.width).remove(0)
    }

    /// `parity  3 - 2  hunt`, with the dash over the gap between the boards.
    pub fn score(self, names: [&str; 2], wins: Option<[u32; 2]>) -> Line<'static> {
        let [left, right] = wins.map_or(Default::default(), |wins| wins.map(|wins| format!(" {wins} ")));
        let dash = if wins.is_some() { self.theme.pick("–", "-") } else { "v" };
        let [home, away] = text::shorten_pair(names, MAX_NAME_LENGTH.min(self.width / 2 - 8));
        let margin = ((self.width - 1) / 2).saturating_sub(home.width() + 1 + left.len());
        Line::from(vec![
            Span::raw(" ".repeat(margin)),
            Span::styled(home, PLAYER_STYLES[0]),
            Span::styled(format!(" {left}{dash}{right} "), STRONG),
            Span::styled(away, PLAYER_STYLES[1]),
        ])
    }

    pub fn rule(self, width: usize) -> Span<'static> {
        Span::styled(self.theme.pick("─", "-").repeat(width), FAINT)
    }
}

/// A screen with the boards on it.
pub struct BoardScreen<'a> {
    pub score: Line<'static>,
    pub facts: &'a [String],
    pub boards: Boards<'a>,
    pub keys: &'a [(&'a str, &'a str)],
}

impl BoardScreen<'_> {
    /// `panel` is given a width and a height, and fills them.
    pub fn draw(
        self,
        viewport: Viewport,
        panel: impl FnOnce(usize, usize) -> Vec<Line<'static>>,
    ) -> Vec<Line<'static>> {
        let for_boards = viewport.height - FRAME_HEIGHT - MIN_PANEL;
        let boards = self.boards.fit(viewport.theme, viewport.width, for_boards);
        let width = boards.first().map_or(0, Line::width).max(TEXT_WIDTH).min(viewport.width - 2);
        // Spare lines go to the gaps around the boards, then to the panel, then to the margins.
        let spare = for_boards - boards.len();
        let [above, below] = [0, 1].map(|gap| usize::from(spare > gap));
        let panel_height = (MIN_PANEL + spare - above - below).min(MAX_PANEL);
        let margin = spare + MIN_PANEL - above - below - panel_height;

        let mut text = vec![self.divider(viewport, width)];
        text.extend(panel(width, panel_height));
        text.resize(1 + panel_height, Line::default());
        let indent = Span::raw(" ".repeat((viewport.width - width) / 2));
        text.iter_mut().for_each(|line| line.spans.insert(0, indent.clone()));
        let heading = vec![self.score, viewport.centre(viewport.facts(self.facts))];
        let body = [heading, blank(above), centred(boards, viewport.width), blank(below), text].concat();
        [blank(margin / 2), body, blank(margin - margin / 2), vec![viewport.keys(self.keys)]].concat()
    }

    /// A horizontal rule with the legend in its middle.
    fn divider(&self, viewport: Viewport, width: usize) -> Line<'static> {
        let legend = board::legend(self.boards.rules, viewport.theme);
        let Some(rest) = width.checked_sub(legend.width() + 2) else {
            let mut short = board::legend(self.boards.rules, Theme { has_colour: false, ..viewport.theme });
            // Each entry is two spans: a symbol and its meaning.
            while short.width() > width {
                short.spans.truncate(short.spans.len() - 2);
            }
            return short;
        };
        let [before, after] = [rest / 2, rest - rest / 2].map(|width| viewport.rule(width));
        [vec![before, Span::raw(" ")], legend.spans, vec![Span::raw(" "), after]].concat().into()
    }
}

fn blank(lines: usize) -> Vec<Line<'static>> {
    vec![Line::default(); lines]
}

/// Shortens or pads text to exactly this width.
pub fn column(text: &str, width: usize, style: Style) -> Span<'static> {
    let text = text::shorten(text, width);
    Span::styled(format!("{text}{}", " ".repeat(width.saturating_sub(text.width()))), style)
}

/// Breaks a line at its spaces, and keeps its styles. An indented first span is a label, and hangs to the left.
pub fn wrap(line: &Line<'_>, width: usize) -> Vec<Line<'static>> {
    match &line.spans[..] {
        [label, rest @ ..] if label.content.starts_with("  ") && label.width() <= width / 2 => {
            let mut margin = Span::styled(label.content.to_string(), label.style);
            let mut lines = wrap_styled(&rest.to_vec().into(), width - label.width());
            for line in &mut lines {
                line.spans.insert(0, std::mem::replace(&mut margin, " ".repeat(label.width()).into()));
            }
            lines
        }
        _ => wrap_styled(line, width),
    }
}

fn wrap_styled(line: &Line<'_>, width: usize) -> Vec<Line<'static>> {
    let whole = line.to_string();
    let options = textwrap::Options::new(width.max(1)).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let mut done = 0;
    let restyle = |piece: std::borrow::Cow<'_, str>| {
        let start = whole[done..].find(&*piece).map_or(done, |at| done + at);
        done = start + piece.len();
        let mut span_end = 0;
        let parts = line.spans.iter().filter_map(|span| {
            let span_start = span_end;
            span_end += span.content.len();
            Some(Span::styled(whole.get(start.max(span_start)..done.min(span_end))?.to_owned(), span.style))
        });
        parts.collect()
    };
    textwrap::wrap(&whole, options).into_iter().map(restyle).collect()
}
