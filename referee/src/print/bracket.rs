//! A knockout's bracket: drawn for the terminal, or as a table.
//!
//! A bracket too wide for the screen is cut into bands of a few rounds, and each band into its separate trees.

use std::io::{self, Write};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::console::{self, FAINT, STRONG, WIDTH, paint};
use super::sheet::{Cell, Sheet};
use super::words;
use crate::config::Settings;
use crate::schedule::knockout::Bracket;
use crate::text;

/// A tree of more rounds would be taller than a screen.
const MOST_ROUNDS: usize = 4;
/// Names are shortened, rather than have fewer rounds than this side by side.
const FEWEST_ROUNDS: usize = 2;
/// Beside a name and a score: a dash between spaces, and a joint between spaces.
const TRIM: usize = 6;
/// Leaves room for any round's name.
const NARROWEST_LABEL: usize = 9;

/// Rounds count from 1, and the one after the final is the winner's.
pub fn round_name(round: u32, rounds: u32) -> String {
    match rounds.checked_sub(round) {
        None => "Winner".into(),
        Some(0) => "Final".into(),
        Some(1) => "Semi-final".into(),
        Some(2) => "Quarter-final".into(),
        Some(_) => format!("Round {round}"),
    }
}

pub fn sheet(settings: &Settings, bracket: &Bracket) -> Sheet {
    let mut sheet = Sheet::new(["Round", "Match", "Bot", "Score", "Opponent", "Winner"]);
    let name = |bot: Option<usize>| Cell::text(bot.map_or("", |bot| &settings.bots[bot].name));
    for (round, tie) in bracket.ties().filter(|(_, tie)| tie.match_id.is_some()) {
        sheet.rows.push(vec![
            Cell::text(&round_name(round, bracket.rounds.len() as u32)),
            Cell::maybe(tie.match_id, ""),
            name(tie.bots[0]),
            Cell::maybe(tie.wins.map(|[upper, lower]| format!("{upper}-{lower}")), ""),
            name(tie.bots[1]),
            name(tie.winner),
        ]);
    }
    sheet
}

pub fn draw(out: &mut dyn Write, settings: &Settings, bracket: &Bracket) -> io::Result<()> {
    let label = |bot: usize| format!("{} {}", bot + 1, words::bot_name(settings, bot));
    let labels: Vec<String> = (0..settings.bots.len()).map(label).collect();
    let most_wins = bracket.ties().filter_map(|(_, tie)| tie.wins).flatten().max();
    let trim = TRIM + most_wins.map_or(0, |wins| wins.to_string().len());
    let wanted = labels.iter().map(|label| label.width()).max().unwrap_or(0).max(NARROWEST_LABEL);
    // The last column has a name alone.
    let room = |rounds: usize| (WIDTH - rounds * trim) / (rounds + 1);
    let span = (FEWEST_ROUNDS..=MOST_ROUNDS).rfind(|&rounds| room(rounds) >= wanted).unwrap_or(FEWEST_ROUNDS);
    let label_width = wanted.min(room(span));
    let strokes = if console::has_unicode() { ["─", "┐", "│", "├", "┘"] } else { ["-", "+", "|", "+", "+"] };
    let drawing = Drawing { bracket, labels, label_width, column: label_width + trim, strokes };

    let rounds: Vec<usize> = (0..bracket.rounds.len()).collect();
    for band in rounds.rchunks(span).rev() {
        let (first, last) = (band[0], band[band.len() - 1]);
        let titles = (first..=last + 1).map(|round| round_name(round as u32 + 1, rounds.len() as u32));
        let titles: String = titles.map(|title| format!("{title:<0$}", drawing.column)).collect();
        writeln!(out, "\n{}", paint(STRONG, titles.trim_end()))?;
        for (place, tie) in bracket.rounds[last].iter().enumerate().filter(|(_, tie)| tie.match_id.is_some()) {
            let mut tree = drawing.tree(first, last, place);
            tree.lines[tree.stem] += &paint(STRONG, drawing.label(tie.winner));
            writeln!(out)?;
            tree.lines.iter().try_for_each(|line| writeln!(out, "{}", line.trim_end()))?;
        }
    }
    Ok(())
}

struct Drawing<'a> {
    bracket: &'a Bracket,
    /// By bot: its seed and name.
    labels: Vec<String>,
    label_width: usize,
    column: usize,
    strokes: [&'static str; 5],
}

/// Lines of equal width. The winner's name belongs at the end of line `stem`.
struct Tree {
    lines: Vec<String>,
    stem: usize,
}

impl Drawing<'_> {
    /// A tie, and all that leads to it from round `first` on. Rounds count from 0 here.
    fn tree(&self, first: usize, round: usize, place: usize) -> Tree {
        let [dash, top, bar, fork, bottom] = self.strokes;
        let tie = &self.bracket.rounds[round][place];
        let margin = " ".repeat((round - first) * self.column);
        let [upper, lower] = [0, 1].map(|seat| {
            let feeder = 2 * place + seat;
            match round > first && self.bracket.rounds[round - 1][feeder].match_id.is_some() {
                true => self.tree(first, round - 1, feeder),
                false => Tree { lines: vec![margin.clone()], stem: 0 },
            }
        });
        let (from, stem, to) = (upper.stem, upper.lines.len(), upper.lines.len() + 1 + lower.stem);
        let entrant = |seat: usize| {
            let (bot, wins) = (tie.bots[seat], tie.wins.map(|wins| format!(" {} ", wins[seat])));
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
                _ if row == stem => (blank(), fork),
                _ => (blank(), if (from..to).contains(&row) { bar } else { " " }),
            };
            *line += &format!("{content}{} ", if joint == " " { joint.into() } else { paint(FAINT, joint) });
        }
        Tree { lines, stem }
    }

    fn label(&self, bot: Option<usize>) -> String {
        bot.map_or("?".into(), |bot| text::shorten(&self.labels[bot], self.label_width))
    }
}
