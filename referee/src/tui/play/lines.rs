//! Playing line by line, for pipes and screen readers. Every change is told in words; boards are drawn seldom.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;

use ratatui::text::Text;
use referee_engine::error::{Error, Result};
use referee_engine::system::Cancel;
use referee_engine::text;
use referee_game::{Direction, Placement, Side};

use super::entry::{self, is_word};
use super::frontend::{Frontend, PlayerView, Question};
use super::placement::FleetEditor;
use crate::tui::board::{self, BoardView, Theme, Tile};
use crate::tui::page::help_table;
use crate::tui::terminal::TICK;

const MAX_LINE_LENGTH: u64 = 1024;
/// Enough blank lines to push one player's ships off any screen.
const BLANK_LINES: usize = 200;
const BOARD_COMMANDS: &[(&str, &str)] =
    &[("board, b", "draw both boards"), ("status, s", "say what is on them, in words")];

pub struct Lines {
    entries: Receiver<String>,
    cancel: Cancel,
    /// How many lines of this game's news have been printed.
    news_printed: usize,
    /// The placements reported so far. `None` while no fleet is being placed.
    placed: Option<Vec<Placement>>,
}

impl Lines {
    pub fn open(cancel: &Cancel) -> Result<Lines> {
        let (sender, entries) = mpsc::sync_channel(0);
        // Reading has its own thread, as Ctrl-C would not end a blocked read.
        thread::Builder::new().spawn(move || read_lines(&sender)).map_err(Error::no_thread)?;
        Ok(Lines { entries, cancel: cancel.clone(), news_printed: 0, placed: None })
    }

    fn print_news(&mut self, out: &mut dyn Write, view: &PlayerView) -> io::Result<()> {
        let printed = std::mem::replace(&mut self.news_printed, view.news.len());
        view.news.iter().skip(printed).try_for_each(|line| writeln!(out, "{line}"))
    }

    /// Prints what comes before a question, the first time that it is asked.
    fn introduce(&mut self, out: &mut dyn Write, view: &PlayerView, question: Question<'_>) -> io::Result<()> {
        if matches!(question, Question::HandOver(_)) && io::stdout().is_terminal() {
            write!(out, "{}", "\n".repeat(BLANK_LINES))?;
            self.news_printed = view.news.len().saturating_sub(1);
        }
        self.print_news(out, view)?;
        match question {
            Question::Fleet(_, editor) => self.print_placements(out, view, editor),
            Question::Rematch | Question::MatchOver => {
                let (left, right) = (&view.names[view.left], &view.names[!view.left]);
                draw(out, view)?;
                writeln!(out, "Score: {left} {}, {right} {}.", view.wins[0], view.wins[1])
            }
            _ => Ok(()),
        }
    }

    fn print_placements(&mut self, out: &mut dyn Write, view: &PlayerView, editor: &FleetEditor) -> io::Result<()> {
        let now = editor.placed();
        let Some(before) = self.placed.replace(now.clone()) else {
            writeln!(out, "{} against {}. {}.", view.names[view.left], view.names[!view.left], view.facts.join(", "))?;
            draw(out, view)?;
            return writeln!(out, "Type a cell and a direction, such as A1 h, or random, undo, board, help or quit.");
        };
        for (ship, placement) in view.rules.ships.iter().zip(&now).skip(before.len()) {
            let way = if placement.direction == Direction::Horizontal { "horizontal" } else { "vertical" };
            writeln!(out, "Placed {} at {}, {way}.", ship.name, placement.at)?;
        }
        for ship in view.rules.ships.iter().take(before.len()).skip(now.len()) {
            writeln!(out, "Took {} back.", ship.name)?;
        }
        if editor.next_ship().is_none() {
            self.placed = None;
            draw(out, view)?;
        }
        Ok(())
    }

    fn prompt(&self, out: &mut dyn Write, words: &str) -> Result<Option<String>> {
        write!(out, "{words}: ")?;
        out.flush()?;
        let entry = loop {
            match (self.entries.recv_timeout(TICK), self.cancel.check()) {
                (_, Err(interrupt)) => break Err(interrupt.into()),
                (Err(RecvTimeoutError::Timeout), _) => {}
                (entry, _) => break Ok(entry.ok()),
            }
        };
        match &entry {
            Ok(Some(_)) if io::stdin().is_terminal() && io::stdout().is_terminal() => {}
            // What no terminal has echoed is echoed here, so that the output reads as a dialogue.
            Ok(Some(entry)) => writeln!(out, "{}", text::shorten(&text::escape(entry), 40))?,
            _ => writeln!(out)?,
        }
        entry
    }
}

impl Frontend for Lines {
    fn show(&mut self, view: &PlayerView, _: Option<Side>) -> Result<()> {
        Ok(self.print_news(&mut io::stdout(), view)?)
    }

    fn ask(&mut self, view: &PlayerView, question: Question<'_>, error: Option<&str>) -> Result<Option<String>> {
        let out = &mut io::stdout();
        match error {
            Some(why) => writeln!(out, "{why}. Try again.")?,
            None => self.introduce(out, view, question)?,
        }
        let words = match question {
            // A script's next line is its first shot, so a whole fleet is not asked about.
            Question::Fleet(_, editor) if editor.next_ship().is_none() => return Ok(Some(String::new())),
            Question::MatchOver => return Ok(writeln!(out, "{}.", question.text(view)).map(|()| None)?),
            Question::HandOver(_) => format!("{}, then press Enter", question.text(view)),
            _ => question.text(view),
        };
        let help = [entry::HELP, BOARD_COMMANDS].concat();
        loop {
            match self.prompt(out, &words)? {
                Some(entry) if is_word(&entry, "board") => draw(out, view)?,
                Some(entry) if is_word(&entry, "status") => describe(out, view)?,
                Some(entry) if entry::is_help(&entry) => writeln!(out, "{}", Text::from(help_table(&help)))?,
                entry => return Ok(entry),
            }
        }
    }
}

fn draw(out: &mut dyn Write, view: &PlayerView) -> io::Result<()> {
    writeln!(out, "\n{}{}\n", view.boards().plain(), board::legend(&view.rules, Theme::PLAIN))
}

/// Describes both boards in words, for someone who cannot see them.
fn describe(out: &mut dyn Write, view: &PlayerView) -> io::Result<()> {
    for owner in [view.left, !view.left] {
        let BoardView { tiles, fleet, .. } = &view.scene.boards[owner];
        let cells = |tile: Tile| {
            let cells = view.rules.cells().filter(|cell| tiles[cell.row()][cell.column()] == tile);
            cells.map(|cell| format!(" {cell}")).collect::<String>()
        };
        writeln!(out, "{}:", view.titles[owner])?;
        for ((ship, damage), letter) in view.rules.ships.iter().zip(fleet).zip(board::letters(&view.rules)) {
            let state = match (damage.first(), cells(Tile::Ship(letter))) {
                (Some(Tile::Sunk), _) => "sunk".into(),
                (Some(Tile::Water), _) => "not placed".into(),
                (_, whole) if whole.is_empty() => "not known to be sunk".into(),
                (_, whole) => format!("whole at{whole}"),
            };
            writeln!(out, "  {} ({}): {state}", ship.name, text::count(ship.length as u64, "cell"))?;
        }
        let shots = [(Tile::Hit, "hits"), (Tile::Sunk, "sunk"), (Tile::Miss, "misses"), (Tile::Pending, "in the air")];
        for (tile, label) in shots.into_iter().filter(|&(tile, _)| !cells(tile).is_empty()) {
            writeln!(out, "  {label}:{}", cells(tile))?;
        }
    }
    Ok(())
}

/// Sends each line of stdin, cut to a maximum length, until the input ends or cannot be read.
fn read_lines(entries: &SyncSender<String>) {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while (&mut input).take(MAX_LINE_LENGTH).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        if !line.ends_with(b"\n") && line.len() as u64 == MAX_LINE_LENGTH && input.skip_until(b'\n').is_err() {
            return;
        }
        if entries.send(text::from_bytes(&line).trim_start_matches('\u{feff}').trim().to_owned()).is_err() {
            return;
        }
        line.clear();
    }
}
