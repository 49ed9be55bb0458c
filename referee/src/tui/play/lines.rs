//! Playing line by line, for pipes and screen readers. Every change is told in words, and the boards are seldom drawn.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;

use ratatui::text::Text;
use referee_engine::error::{Error, Result};
use referee_engine::system::Cancel;
use referee_engine::text;
use referee_game::{Direction, Placement, Rules, Side};

use super::entry::{self, is_word};
use super::frontend::{Frontend, PlayerView, Question};
use super::placement::FleetEditor;
use crate::tui::board::{self, BoardView, Theme, Tile};
use crate::tui::page::help_table;
use crate::tui::terminal::TICK;

const MAX_LINE_LENGTH: u64 = 1024;
/// Some Windows programs write this at the start of their output.
const BYTE_ORDER_MARK: char = '\u{feff}';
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
        for line in view.news.iter().skip(self.news_printed) {
            writeln!(out, "{line}")?;
        }
        self.news_printed = view.news.len();
        Ok(())
    }

    /// Prints what comes before a question, the first time that it is asked.
    fn introduce(&mut self, out: &mut dyn Write, view: &PlayerView, question: Question<'_>) -> io::Result<()> {
        if matches!(question, Question::HandOver(_)) && io::stdout().is_terminal() {
            write!(out, "{}", "\n".repeat(BLANK_LINES))?;
            // The latest news has just been pushed off the screen, so it is printed again.
            self.news_printed = view.news.len().saturating_sub(1);
        }
        self.print_news(out, view)?;
        match question {
            Question::Fleet(_, editor) => self.print_placements(out, view, editor),
            Question::Rematch | Question::MatchOver => {
                let left = &view.names[view.left];
                let right = &view.names[!view.left];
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

    /// Asks for one line. Returns `None` if the input has ended.
    fn prompt(&self, out: &mut dyn Write, words: &str) -> Result<Option<String>> {
        write!(out, "{words}: ")?;
        out.flush()?;
        let entry = self.next_entry();
        match &entry {
            Ok(Some(_)) if io::stdin().is_terminal() && io::stdout().is_terminal() => {}
            // No terminal has echoed the entry, so it is echoed here, and the output reads as a dialogue.
            Ok(Some(entry)) => writeln!(out, "{}", text::shorten(&text::escape(entry), 40))?,
            Ok(None) | Err(_) => writeln!(out)?,
        }
        entry
    }

    fn next_entry(&self) -> Result<Option<String>> {
        loop {
            let received = self.entries.recv_timeout(TICK);
            self.cancel.check()?;
            match received {
                Ok(entry) => return Ok(Some(entry)),
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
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
            Question::MatchOver => {
                writeln!(out, "{}.", question.text(view))?;
                return Ok(None);
            }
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
        let board = &view.scene.boards[owner];
        writeln!(out, "{}:", view.titles[owner])?;
        for ((ship, damage), letter) in view.rules.ships.iter().zip(&board.fleet).zip(board::letters(&view.rules)) {
            let undamaged = cells_with(Tile::Ship(letter), board, &view.rules);
            let state = match damage.first() {
                Some(Tile::Sunk) => "sunk".into(),
                Some(Tile::Water) => "not placed".into(),
                _ if undamaged.is_empty() => "not known to be sunk".into(),
                _ => format!("whole at {undamaged}"),
            };
            writeln!(out, "  {} ({}): {state}", ship.name, text::count(ship.length as u64, "cell"))?;
        }
        let shots = [(Tile::Hit, "hits"), (Tile::Sunk, "sunk"), (Tile::Miss, "misses"), (Tile::Pending, "in the air")];
        for (tile, label) in shots {
            let cells = cells_with(tile, board, &view.rules);
            if !cells.is_empty() {
                writeln!(out, "  {label}: {cells}")?;
            }
        }
    }
    Ok(())
}

/// The cells that show this tile, such as `A1 B1 C1`.
fn cells_with(tile: Tile, board: &BoardView, rules: &Rules) -> String {
    let cells = rules.cells().filter(|cell| board.tiles[cell.row()][cell.column()] == tile);
    let names: Vec<String> = cells.map(|cell| cell.to_string()).collect();
    names.join(" ")
}

/// Sends each line of stdin, until the input ends or cannot be read.
fn read_lines(entries: &SyncSender<String>) {
    let mut input = io::stdin().lock();
    while let Ok(Some(entry)) = read_line(&mut input) {
        if entries.send(entry).is_err() {
            return;
        }
    }
}

/// The next line, cut to a maximum length. `None` at the end of the input.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<String>> {
    let mut line = Vec::new();
    let length = input.by_ref().take(MAX_LINE_LENGTH).read_until(b'\n', &mut line)?;
    if length == 0 {
        return Ok(None);
    }
    let is_cut = length as u64 == MAX_LINE_LENGTH && !line.ends_with(b"\n");
    if is_cut {
        input.skip_until(b'\n')?;
    }
    Ok(Some(text::from_bytes(&line).trim_start_matches(BYTE_ORDER_MARK).trim().to_owned()))
}
