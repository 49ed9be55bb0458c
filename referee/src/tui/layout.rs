//! What the screens share: a heading, the boards, a panel of text under them, and a line of keys.

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use crate::text;
use crate::views::board::{self, Boards, FAINT, SEATS, STRONG, Theme, centred};

const LEAST: (usize, usize) = (40, 16);
/// Text is as wide as the boards, or this wide under small ones.
const TEXT_WIDTH: usize = 78;
const LONGEST_NAME: usize = 24;

/// What there is to draw on.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    pub width: usize,
    pub height: usize,
    pub theme: Theme,
}

impl Room {
    /// What to show instead of a screen that cannot fit.
    pub fn too_small(self) -> Option<Vec<Line<'static>>> {
        let advice = format!("Make the window at least {}x{}.", LEAST.0, LEAST.1);
        let fitting = || wrap(&advice.into(), self.width).into_iter().filter(|line| line.width() <= self.width);
        (self.width < LEAST.0 || self.height < LEAST.1).then(|| fitting().take(self.height).collect())
    }

    /// Facts in a row, without the last ones if they do not fit.
    pub fn facts(self, facts: &[String]) -> Line<'static> {
        let joined = |count: usize| facts[..count].join(self.theme.pick(" · ", " | "));
        let fitting = (1..=facts.len()).rev().map(joined).find(|line| line.width() <= self.width - 2);
        Span::styled(fitting.unwrap_or_default(), FAINT).into()
    }

    /// Keys and what they do, at the foot of the screen. Those before the last two give way first.
    pub fn keys(self, keys: &[(&str, &str)]) -> Line<'static> {
        let spell = |&(key, deed): &(&str, &str)| {
            [Span::styled(key.to_owned(), STRONG), Span::styled(format!(" {deed}"), FAINT)].to_vec()
        };
        let mut spelt: Vec<Vec<Span<'static>>> = keys.iter().map(spell).collect();
        loop {
            let line = Line::from(spelt.join(&Span::raw("  ")));
            if line.width() <= self.width || spelt.len() <= 1 {
                return self.centre(line);
            }
            spelt.remove(spelt.len().saturating_sub(3));
        }
    }

    pub fn centre(self, line: Line<'static>) -> Line<'static> {
        centred(vec![line], self.width).remove(0)
    }

    /// `parity  3 - 2  hunt`, with the dash over the gap between the boards.
    pub fn score(self, names: [&str; 2], wins: Option<[u32; 2]>) -> Line<'static> {
        let [left, right] = wins.map_or(Default::default(), |wins| wins.map(|wins| format!(" {wins} ")));
        let dash = if wins.is_some() { self.theme.pick("–", "-") } else { "v" };
        let [home, away] = names.map(|name| text::shorten(name, LONGEST_NAME.min(self.width / 2 - 8)));
        let margin = ((self.width - 1) / 2).saturating_sub(home.width() + 1 + left.len());
        Line::from(vec![
            Span::raw(" ".repeat(margin)),
            Span::styled(home, SEATS[0]),
            Span::styled(format!(" {left}{dash}{right} "), STRONG),
            Span::styled(away, SEATS[1]),
        ])
    }

    pub fn rule(self, width: usize) -> Span<'static> {
        Span::styled(self.theme.pick("─", "-").repeat(width), FAINT)
    }
}

/// A screen with the boards on it.
pub struct Stage<'a> {
    pub score: Line<'static>,
    pub facts: &'a [String],
    pub boards: Boards<'a>,
    pub keys: &'a [(&'a str, &'a str)],
}

impl Stage<'_> {
    /// The heading, the legend and the keys.
    const FRAME: usize = 4;
    const LEAST_PANEL: usize = 5;
    const MOST_PANEL: usize = 9;

    /// `panel` is given a width and a height, and fills them.
    pub fn draw(self, room: Room, panel: impl FnOnce(usize, usize) -> Vec<Line<'static>>) -> Vec<Line<'static>> {
        let for_boards = room.height - Stage::FRAME - Stage::LEAST_PANEL;
        let boards = self.boards.fit(room.theme, room.width, for_boards);
        let width = boards.first().map_or(0, Line::width).max(TEXT_WIDTH).min(room.width - 2);
        // Spare lines go to the gaps around the boards, then to the panel, then to the margins.
        let spare = for_boards - boards.len();
        let [above, below] = [0, 1].map(|gap| usize::from(spare > gap));
        let panel_height = (Stage::LEAST_PANEL + spare - above - below).min(Stage::MOST_PANEL);
        let margin = spare + Stage::LEAST_PANEL - above - below - panel_height;

        let mut text = vec![self.divider(room, width)];
        text.extend(panel(width, panel_height));
        text.resize(1 + panel_height, Line::default());
        let indent = Span::raw(" ".repeat((room.width - width) / 2));
        text.iter_mut().for_each(|line| line.spans.insert(0, indent.clone()));
        [
            blank(margin / 2),
            vec![self.score, room.centre(room.facts(self.facts))],
            blank(above),
            centred(boards, room.width),
            blank(below),
            text,
            blank(margin - margin / 2),
            vec![room.keys(self.keys)],
        ]
        .concat()
    }

    /// The legend, set in a rule.
    fn divider(&self, room: Room, width: usize) -> Line<'static> {
        let legend = board::legend(self.boards.rules, room.theme);
        let Some(rest) = width.checked_sub(legend.width() + 2) else {
            let mut short = board::legend(self.boards.rules, Theme { has_colour: false, ..room.theme });
            // An entry is a symbol and its meaning.
            while short.width() > width {
                short.spans.truncate(short.spans.len() - 2);
            }
            return short;
        };
        let [before, after] = [rest / 2, rest - rest / 2].map(|width| room.rule(width));
        [vec![before, Span::raw(" ")], legend.spans, vec![Span::raw(" "), after]].concat().into()
    }
}

pub fn blank(lines: usize) -> Vec<Line<'static>> {
    vec![Line::default(); lines]
}

/// Text of exactly this width.
pub fn column(text: &str, width: usize, style: Style) -> Span<'static> {
    let text = text::shorten(text, width);
    Span::styled(format!("{text}{}", " ".repeat(width.saturating_sub(text.width()))), style)
}

/// Breaks a line at its spaces, and keeps its styles. An indented first span is a label, and hangs to the left.
pub fn wrap(line: &Line<'_>, width: usize) -> Vec<Line<'static>> {
    match &line.spans[..] {
        [label, rest @ ..] if label.content.starts_with("  ") && label.width() <= width / 2 => {
            let mut margin = Span::styled(label.content.to_string(), label.style);
            let mut lines = fill(&rest.to_vec().into(), width - label.width());
            for line in &mut lines {
                line.spans.insert(0, std::mem::replace(&mut margin, " ".repeat(label.width()).into()));
            }
            lines
        }
        _ => fill(line, width),
    }
}

fn fill(line: &Line<'_>, width: usize) -> Vec<Line<'static>> {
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
