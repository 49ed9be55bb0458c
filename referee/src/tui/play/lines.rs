//! Playing line by line, for pipes and screen readers. Every change is told in words; boards are drawn seldom.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;

use referee_game::{Cell, Direction, Placement, Side};

use super::desk::{Desk, Question, Sight};
use super::entry::{self, is_word};
use super::shipyard::Shipyard;
use crate::error::{Error, Result};
use crate::process::Cancel;
use crate::text;
use crate::views::board::{self, Theme, Tile, Waters};
use crate::views::screens::page::glossary;
use crate::views::screens::terminal::TICK;

const LONGEST_LINE: u64 = 1024;
/// Enough to push one player's ships off any screen.
const CURTAIN: usize = 200;
const LOOKING: &[(&str, &str)] = &[("board, b", "draw both boards"), ("status, s", "say what is on them, in words")];

pub struct Lines {
    entries: Receiver<String>,
    cancel: Cancel,
    /// How much of this game's news has been told.
    told: usize,
    /// The ships that have been said to be placed, once placing has begun.
    placed: Option<Vec<Placement>>,
}

impl Lines {
    pub fn open(cancel: &Cancel) -> Result<Lines> {
        let (sender, entries) = mpsc::sync_channel(0);
        // A thread of its own, as a read would outlast an interrupt.
        let reader = thread::Builder::new().spawn(move || read_lines(&sender));
        reader.map_err(Error::no_thread)?;
        Ok(Lines { entries, cancel: cancel.clone(), told: 0, placed: None })
    }

    fn tell_news(&mut self, out: &mut dyn Write, sight: &Sight) -> io::Result<()> {
        let told = std::mem::replace(&mut self.told, sight.news.len());
        sight.news.iter().skip(told).try_for_each(|line| writeln!(out, "{line}"))
    }

    /// What comes before a question, the first time that it is put.
    fn introduce(&mut self, out: &mut dyn Write, sight: &Sight, question: Question<'_>) -> io::Result<()> {
        if matches!(question, Question::HandOver(_)) && io::stdout().is_terminal() {
            write!(out, "{}", "\n".repeat(CURTAIN))?;
            self.told = sight.news.len().saturating_sub(1);
        }
        self.tell_news(out, sight)?;
        match question {
            Question::Fleet(_, yard) => self.tell_placing(out, sight, yard),
            Question::Rematch | Question::Farewell => {
                let ([left, right], [left_wins, right_wins]) =
                    (sides(sight).map(|side| &sight.names[side]), sight.wins);
                draw(out, sight)?;
                writeln!(out, "Score: {left} {left_wins}, {right} {right_wins}.")
            }
            _ => Ok(()),
        }
    }

    fn tell_placing(&mut self, out: &mut dyn Write, sight: &Sight, yard: &Shipyard) -> io::Result<()> {
        let now: Vec<Placement> = yard.placed().iter().flatten().copied().collect();
        let Some(before) = self.placed.replace(now.clone()) else {
            let [left, right] = sides(sight).map(|side| &sight.names[side]);
            writeln!(out, "{left} against {right}. {}.", sight.facts.join(", "))?;
            draw(out, sight)?;
            return writeln!(out, "Type a cell and a direction, such as A1 h, or random, undo, board, help or quit.");
        };
        for (ship, placement) in sight.rules.ships.iter().zip(&now).skip(before.len()) {
            let way = if placement.direction == Direction::Horizontal { "horizontal" } else { "vertical" };
            writeln!(out, "Placed {} at {}, {way}.", ship.name, placement.at)?;
        }
        for ship in sight.rules.ships.iter().take(before.len()).skip(now.len()) {
            writeln!(out, "Took {} back.", ship.name)?;
        }
        if yard.next_ship().is_none() {
            self.placed = None;
            draw(out, sight)?;
        }
        Ok(())
    }

    fn prompt(&self, out: &mut dyn Write, words: &str) -> Result<Option<String>> {
        write!(out, "{words}: ")?;
        out.flush()?;
        let entry = loop {
            match (self.cancel.check(), self.entries.recv_timeout(TICK)) {
                (Err(interrupt), _) => break Err(interrupt),
                (_, Err(RecvTimeoutError::Timeout)) => {}
                (_, entry) => break Ok(entry.ok()),
            }
        };
        match &entry {
            Ok(Some(_)) if io::stdin().is_terminal() && io::stdout().is_terminal() => {}
            // What no terminal has echoed is echoed here, so that the output reads as a dialogue.
            Ok(Some(entry)) => writeln!(out, "{}", text::shorten(&text::inert(entry), 40))?,
            _ => writeln!(out)?,
        }
        entry
    }
}

impl Desk for Lines {
    fn show(&mut self, sight: &Sight, _: Option<Side>) -> Result<()> {
        Ok(self.tell_news(&mut io::stdout(), sight)?)
    }

    fn ask(&mut self, sight: &Sight, question: Question<'_>, complaint: Option<&str>) -> Result<Option<String>> {
        let out = &mut io::stdout();
        match complaint {
            Some(why) => writeln!(out, "{why}. Try again.")?,
            None => self.introduce(out, sight, question)?,
        }
        let words = match question {
            // A script's next line is its first shot, so a whole fleet is not asked about.
            Question::Fleet(_, yard) if yard.next_ship().is_none() => return Ok(Some(String::new())),
            Question::Farewell => return Ok(writeln!(out, "{}.", question.words(sight)).map(|()| None)?),
            Question::HandOver(_) => format!("{}, then press Enter", question.words(sight)),
            _ => question.words(sight),
        };
        loop {
            match self.prompt(out, &words)? {
                Some(entry) if is_word(&entry, "board") => draw(out, sight)?,
                Some(entry) if is_word(&entry, "status") => describe(out, sight)?,
                Some(entry) if entry::is_help(&entry) => {
                    glossary(&[entry::HELP, LOOKING].concat()).iter().try_for_each(|line| writeln!(out, "{line}"))?;
                }
                entry => return Ok(entry),
            }
        }
    }
}

fn sides(sight: &Sight) -> [Side; 2] {
    [sight.left, !sight.left]
}

fn draw(out: &mut dyn Write, sight: &Sight) -> io::Result<()> {
    writeln!(out, "\n{}{}\n", sight.boards().plain(), board::legend(&sight.rules, Theme::PLAIN))
}

/// Both boards, for someone who cannot see them.
fn describe(out: &mut dyn Write, sight: &Sight) -> io::Result<()> {
    for owner in sides(sight) {
        let Waters { tiles, fleet, .. } = &sight.scene.waters[owner];
        let cells = |tile: Tile| {
            let cells = sight.rules.cells().filter(|cell| tiles[cell.row()][cell.column()] == tile);
            cells.map(|cell: Cell| format!(" {cell}")).collect::<String>()
        };
        writeln!(out, "{}:", sight.titles[owner])?;
        for ((ship, damage), letter) in sight.rules.ships.iter().zip(fleet).zip(board::letters(&sight.rules)) {
            let state = match (damage.first(), cells(Tile::Ship(letter))) {
                (Some(Tile::Sunk), _) => "sunk".into(),
                (Some(Tile::Water), _) => "not placed".into(),
                (_, whole) if whole.is_empty() => "not known to be sunk".into(),
                (_, whole) => format!("whole at{whole}"),
            };
            writeln!(out, "  {} ({}): {state}", ship.name, text::count(ship.length as u64, "cell"))?;
        }
        for (tile, label) in
            [(Tile::Hit, "hits"), (Tile::Sunk, "sunk"), (Tile::Miss, "misses"), (Tile::Pending, "in the air")]
        {
            Some(cells(tile))
                .filter(|cells| !cells.is_empty())
                .map_or(Ok(()), |cells| writeln!(out, "  {label}:{cells}"))?;
        }
    }
    Ok(())
}

/// Until the input ends or cannot be read.
fn read_lines(entries: &SyncSender<String>) {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    while (&mut input).take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|length| length > 0) {
        if !line.ends_with(b"\n") && line.len() as u64 == LONGEST_LINE && input.skip_until(b'\n').is_err() {
            return;
        }
        if entries.send(text::from_bytes(&line).trim_start_matches('\u{feff}').trim().to_owned()).is_err() {
            return;
        }
        line.clear();
    }
}
