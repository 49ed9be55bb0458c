//! A knockout's bracket: drawn for the terminal, or as a table.
//!
//! A bracket too wide for the screen is cut into bands of a few rounds, and each band into its separate trees.

use std::io::{self, Write};

use anstyle::Style;
use referee_engine::describe::{self, ranking};
use referee_engine::schedule::knockout::Bracket;
use referee_engine::spec::Settings;
use referee_engine::text;
use unicode_width::UnicodeWidthStr;

use super::console::{self, FAINT, STRONG, WIDTH, paint};
use super::table::{Cell, Table};

/// A tree of more rounds would be taller than a screen.
const MAX_ROUNDS: usize = 4;
/// Names are shortened if that is needed to fit this many rounds side by side.
const MIN_ROUNDS: usize = 2;
/// The width that a column needs beyond its name and score: a dash and a corner, each between spaces.
const PADDING: usize = 6;
/// Leaves room for any round's name.
const MIN_LABEL_WIDTH: usize = 9;

pub fn table(settings: &Settings, bracket: &Bracket) -> Table {
    let mut table = Table::new(["Round", "Match", "Bot", "Score", "Opponent", "Winner"]);
    let name = |bot: Option<usize>| Cell::text(bot.map_or("", |bot| settings.bots[bot].name.raw()));
    for (round, tie) in bracket.ties().filter(|(_, tie)| tie.match_id.is_some()) {
        table.rows.push(vec![
            Cell::text(ranking::round_name(round, bracket.rounds.len() as u32)),
            Cell::maybe(tie.match_id, ""),
            name(tie.bots[0]),
            Cell::maybe(tie.wins.map(|[upper, lower]| format!("{upper}-{lower}")), ""),
            name(tie.bots[1]),
            name(tie.winner),
        ]);
    }
    table
}

pub fn draw(out: &mut dyn Write, settings: &Settings, bracket: &Bracket) -> io::Result<()> {
    let label = |bot: usize| format!("{} {}", bot + 1, describe::bot_name(settings, bot));
    let labels: Vec<String> = (0..settings.bots.len()).map(label).collect();
    let most_wins = bracket.ties().filter_map(|(_, tie)| tie.wins).flatten().max();
    let padding = PADDING + most_wins.map_or(0, |wins| wins.to_string().len());
    let wanted = labels.iter().map(|label| label.width()).max().unwrap_or(0).max(MIN_LABEL_WIDTH);
    // An extra column at the end holds only the winner's name.
    let label_space = |rounds: usize| (WIDTH - rounds * padding) / (rounds + 1);
    let span = (MIN_ROUNDS..=MAX_ROUNDS).rfind(|&rounds| label_space(rounds) >= wanted).unwrap_or(MIN_ROUNDS);
    let label_width = wanted.min(label_space(span));
    let strokes = if console::has_unicode() { ["─", "┐", "│", "├", "┘"] } else { ["-", "+", "|", "+", "+"] };
    let drawing = Drawing { bracket, labels, label_width, column: label_width + padding, strokes };

    let rounds: Vec<usize> = (0..bracket.rounds.len()).collect();
    for band in rounds.rchunks(span).rev() {
        let (first, last) = (band[0], band[band.len() - 1]);
        let titles = (first..=last + 1).map(|round| ranking::round_name(round as u32 + 1, rounds.len() as u32));
        let titles: String = titles.map(|title| format!("{title:<0$}", drawing.column)).collect();
        writeln!(out, "\n{}", paint(STRONG, titles.trim_end()))?;
        for (place, tie) in bracket.rounds[last].iter().enumerate().filter(|(_, tie)| tie.match_id.is_some()) {
            let mut tree = drawing.tree(first, last, place);
            tree.lines[tree.root] += &paint(STRONG, drawing.label(tie.winner));
            writeln!(out)?;
            tree.lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
        }
    }
    Ok(())
}

struct Drawing<'a> {
    bracket: &'a Bracket,
    /// Each bot's seed and name.
    labels: Vec<String>,
    label_width: usize,
    column: usize,
    strokes: [&'static str; 5],
}

/// Lines of equal width. The winner's name belongs at the end of line `root`.
struct Tree {
    lines: Vec<String>,
    root: usize,
}

impl Drawing<'_> {
    /// Draws one match, and the matches that lead to it from round `first` on. Rounds count from 0 here.
    fn tree(&self, first: usize, round: usize, place: usize) -> Tree {
        let [dash, top, bar, fork, bottom] = self.strokes;
        let tie = &self.bracket.rounds[round][place];
        let margin = " ".repeat((round - first) * self.column);
        let [upper, lower] = [0, 1].map(|side| {
            let feeder = 2 * place + side;
            match round > first && self.bracket.rounds[round - 1][feeder].match_id.is_some() {
                true => self.tree(first, round - 1, feeder),
                false => Tree { lines: vec![margin.clone()], root: 0 },
            }
        });
        let (from, root, to) = (upper.root, upper.lines.len(), upper.lines.len() + 1 + lower.root);
        let entrant = |side: usize| {
            let (bot, wins) = (tie.bots[side], tie.wins.map(|wins| format!(" {} ", wins[side])));
            let label = bot.map(|_| self.label(bot) + " ").unwrap_or_default();
            let rule =
                dash.repeat((self.column - 2).saturating_sub(label.width() + wins.as_ref().map_or(0, String::len)));
            let style = if tie.winner.is_some() && tie.winner == bot { STRONG } else { Style::new() };
            paint(style, label) + &paint(FAINT, rule) + &paint(style, wins.unwrap_or_default())
        };
        let blank = || " ".repeat(self.column - 2);
        let mut lines = [upper.lines, vec![margin.clone()], lower.lines].concat();
        for (row, line) in lines.iter_mut().enumerate() {
            let (content, joint) = match row {
                _ if row == from => (entrant(0), top),
                _ if row == to => (entrant(1), bottom),
                _ if row == root => (blank(), fork),
                _ => (blank(), if (from..to).contains(&row) { bar } else { " " }),
            };
            *line += &format!("{content}{} ", if joint == " " { joint.into() } else { paint(FAINT, joint) });
        }
        Tree { lines, root }
    }

    fn label(&self, bot: Option<usize>) -> String {
        bot.map_or("?".into(), |bot| text::shorten(&self.labels[bot], self.label_width))
    }
}
