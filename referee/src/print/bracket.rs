//! A knockout's bracket: drawn for the terminal, or as a table.
//!
//! A bracket too wide for the screen is cut into bands of a few rounds, and each band into its separate trees.

use std::io::{self, Write};

use anstyle::Style;
use referee_engine::describe::ranking;
use referee_engine::schedule::knockout::{Bracket, BracketMatch};
use referee_engine::spec::{BotId, BotSpec, PerBot};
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

struct Strokes {
    dash: &'static str,
    top: &'static str,
    bar: &'static str,
    fork: &'static str,
    bottom: &'static str,
}

const STROKES: Strokes = Strokes { dash: "─", top: "┐", bar: "│", fork: "├", bottom: "┘" };
const ASCII_STROKES: Strokes = Strokes { dash: "-", top: "+", bar: "|", fork: "+", bottom: "+" };

pub fn table(bots: &PerBot<BotSpec>, bracket: &Bracket) -> Table {
    let mut table = Table::new(["Round", "Match", "Bot", "Score", "Opponent", "Winner"]);
    let name = |bot: Option<BotId>| Cell::text(bot.map_or("", |bot| bots[bot].name.raw()));
    for (round, pairings) in (1..).zip(&bracket.rounds) {
        for pairing in pairings {
            let Some(id) = pairing.match_id else { continue };
            table.rows.push(vec![
                Cell::text(ranking::round_name(round, bracket.rounds.len() as u32)),
                Cell::figure(id),
                name(pairing.bots[0]),
                Cell::maybe(pairing.wins.map(|[upper, lower]| format!("{upper}-{lower}")), ""),
                name(pairing.bots[1]),
                name(pairing.winner),
            ]);
        }
    }
    table
}

pub fn draw(out: &mut dyn Write, bots: &PerBot<BotSpec>, bracket: &Bracket) -> io::Result<()> {
    let drawing = Drawing::new(bots, bracket);
    let rounds: Vec<usize> = (0..bracket.rounds.len()).collect();
    // The bands are cut from the end, so that only the first can be short.
    for band in rounds.rchunks(drawing.rounds_per_band).rev() {
        drawing.write_band(out, band[0], band[band.len() - 1])?;
    }
    Ok(())
}

/// Rounds count from 0 here.
struct Drawing<'a> {
    bracket: &'a Bracket,
    /// Each bot's seed and name.
    labels: PerBot<String>,
    label_width: usize,
    /// The width of one round.
    column: usize,
    rounds_per_band: usize,
    strokes: Strokes,
}

/// Lines of equal width. The winner's name belongs at the end of line `root`.
struct Tree {
    lines: Vec<String>,
    root: usize,
}

impl<'a> Drawing<'a> {
    fn new(bots: &PerBot<BotSpec>, bracket: &'a Bracket) -> Drawing<'a> {
        let labels: PerBot<String> = (1..).zip(bots).map(|(seed, bot)| format!("{seed} {}", bot.name)).collect();
        let most_wins = bracket.rounds.iter().flatten().filter_map(|pairing| pairing.wins).flatten().max();
        let padding = PADDING + most_wins.map_or(0, |wins| wins.to_string().len());
        let wanted = labels.iter().map(|label| label.width()).max().unwrap_or(0).max(MIN_LABEL_WIDTH);
        // An extra column at the end holds only the winner's name.
        let label_space = |rounds: usize| (WIDTH - rounds * padding) / (rounds + 1);
        let rounds_per_band =
            (MIN_ROUNDS..=MAX_ROUNDS).rfind(|&rounds| label_space(rounds) >= wanted).unwrap_or(MIN_ROUNDS);
        let label_width = wanted.min(label_space(rounds_per_band));
        let strokes = if console::has_unicode() { STROKES } else { ASCII_STROKES };
        Drawing { bracket, labels, label_width, column: label_width + padding, rounds_per_band, strokes }
    }

    /// Writes the names of the rounds from `first` to `last`, and then a tree for each match of the last.
    fn write_band(&self, out: &mut dyn Write, first: usize, last: usize) -> io::Result<()> {
        let mut titles = String::new();
        for round in first..=last + 1 {
            let title = ranking::round_name(round as u32 + 1, self.bracket.rounds.len() as u32);
            titles += &format!("{title:<width$}", width = self.column);
        }
        writeln!(out, "\n{}", paint(STRONG, titles.trim_end()))?;
        for (index, pairing) in self.bracket.rounds[last].iter().enumerate() {
            if is_bye(pairing) {
                continue;
            }
            let mut tree = self.tree(first, last, index);
            tree.lines[tree.root] += &paint(STRONG, self.label(pairing.winner));
            writeln!(out)?;
            for line in tree.lines {
                writeln!(out, "{}", line.trim_end())?;
            }
        }
        Ok(())
    }

    /// Draws the match at this index in its round, and the matches that lead to it from round `first` on.
    fn tree(&self, first: usize, round: usize, index: usize) -> Tree {
        let pairing = &self.bracket.rounds[round][index];
        let margin = " ".repeat((round - first) * self.column);
        let branch = |earlier: usize| {
            if round == first || is_bye(&self.bracket.rounds[round - 1][earlier]) {
                Tree { lines: vec![margin.clone()], root: 0 }
            } else {
                self.tree(first, round - 1, earlier)
            }
        };
        let upper = branch(2 * index);
        let lower = branch(2 * index + 1);
        let upper_row = upper.root;
        let root = upper.lines.len();
        let lower_row = root + 1 + lower.root;

        let Strokes { top, bar, fork, bottom, .. } = self.strokes;
        let blank = " ".repeat(self.column - 2);
        let mut lines = [upper.lines, vec![margin], lower.lines].concat();
        for (row, line) in lines.iter_mut().enumerate() {
            *line += &if row == upper_row {
                format!("{}{} ", self.entrant(pairing, 0), paint(FAINT, top))
            } else if row == lower_row {
                format!("{}{} ", self.entrant(pairing, 1), paint(FAINT, bottom))
            } else if row == root {
                format!("{blank}{} ", paint(FAINT, fork))
            } else if (upper_row..lower_row).contains(&row) {
                format!("{blank}{} ", paint(FAINT, bar))
            } else {
                format!("{blank}  ")
            };
        }
        Tree { lines, root }
    }

    /// The upper or the lower bot of a match, then a line, and then the games that it won.
    fn entrant(&self, pairing: &BracketMatch, side: usize) -> String {
        let bot = pairing.bots[side];
        let label = if bot.is_some() { self.label(bot) + " " } else { String::new() };
        let wins = pairing.wins.map(|wins| format!(" {} ", wins[side])).unwrap_or_default();
        let rule = self.strokes.dash.repeat((self.column - 2).saturating_sub(label.width() + wins.len()));
        let style = if bot.is_some() && pairing.winner == bot { STRONG } else { Style::new() };
        paint(style, label) + &paint(FAINT, rule) + &paint(style, wins)
    }

    fn label(&self, bot: Option<BotId>) -> String {
        bot.map_or("?".into(), |bot| text::shorten(&self.labels[bot], self.label_width))
    }
}

fn is_bye(pairing: &BracketMatch) -> bool {
    pairing.match_id.is_none()
}
