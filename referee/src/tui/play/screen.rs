//! Playing on the whole screen. The cursor is only another way to type: it spells the same entries.

use std::time::Duration;

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};
use referee_game::{BySide, Cell, Direction, Rules, Side};

use super::desk::{Desk, Question, Sight};
use super::entry::{self, Berth};
use super::shipyard::Shipyard;
use crate::error::Result;
use crate::text;
use crate::views::board::{BAD, Boards, FAINT, Pointer, SEATS, STRONG, letters, pan};
use crate::views::screens::Terminal;
use crate::views::screens::layout::{Room, Stage, wrap};
use crate::views::screens::page::{Page, glossary};

/// How long a bot's move is held back, so that the shot before it can be seen.
const BEAT: Duration = Duration::from_millis(450);
const LONGEST_ENTRY: usize = 20;
const KEYS: &[(&str, &str)] = &[
    ("arrows", "move the ship, or the cursor"),
    ("space, tab", "turn the ship"),
    ("enter", "do what is typed, or else place or shoot at the cursor"),
    ("page up, down", "scroll your own board, if it does not fit"),
    ("esc", "clear what is typed"),
];

pub struct Screen {
    terminal: Terminal,
    form: Form,
}

impl Screen {
    pub fn new(terminal: Terminal) -> Screen {
        Screen { terminal, form: Form::default() }
    }
}

impl Desk for Screen {
    fn show(&mut self, sight: &Sight, awaited: Option<Side>) -> Result<()> {
        let Some(side) = awaited else { return Ok(()) };
        let room = self.terminal.room()?;
        let waiting = Span::styled(format!("Waiting for {}...", sight.names[side]), FAINT);
        self.terminal.draw(stage(sight, room, sight.boards(), vec![waiting.into()], &[("ctrl-c", "stop")]))?;
        let beat = if sight.rules.salvo { BEAT / 3 } else { BEAT };
        if sight.scene.under_fire.is_some() { self.terminal.linger(beat) } else { Ok(()) }
    }

    fn ask(&mut self, sight: &Sight, question: Question<'_>, complaint: Option<&str>) -> Result<Option<String>> {
        self.form.open(question, complaint);
        loop {
            let room = self.terminal.room()?;
            self.terminal.draw(self.form.draw(sight, question, room))?;
            if let Some(entry) = self.terminal.key(None)?.and_then(|key| self.form.press(key, sight, question, room)) {
                return Ok(Some(entry));
            }
        }
    }
}

/// What is being typed, and where the cursors stand.
pub(super) struct Form {
    typed: String,
    complaint: Option<String>,
    /// Where the next ship would go. One person's must not stay for the other to see.
    berth: (Cell, Direction),
    aims: BySide<Cell>,
    /// The row that the board without a cursor was scrolled to.
    row: Option<usize>,
    help: Option<Page>,
}

impl Default for Form {
    fn default() -> Form {
        let (berth, aims) = ((Cell::A1, Direction::Horizontal), BySide::new(Cell::A1, Cell::A1));
        Form { typed: String::new(), complaint: None, berth, aims, row: None, help: None }
    }
}

impl Form {
    pub(super) fn open(&mut self, question: Question<'_>, complaint: Option<&str>) {
        match question {
            Question::Fleet(_, yard) if complaint.is_none() => self.berth = yard.first_room().unwrap_or(self.berth),
            Question::Rematch => *self = Form::default(),
            _ => {}
        }
        (self.complaint, self.row) = (complaint.map(str::to_owned), None);
    }

    /// Returns the entry, once there is one.
    pub(super) fn press(&mut self, key: KeyCode, sight: &Sight, question: Question<'_>, room: Room) -> Option<String> {
        self.complaint = None;
        if let Some(help) = &mut self.help {
            if !help.press(key, room) {
                self.help = None;
            }
            return None;
        }
        match (question, key) {
            (_, KeyCode::Char('?') | KeyCode::F(1)) => self.open_help(),
            (_, KeyCode::PageUp | KeyCode::PageDown) => {
                self.row = Some(pan(self.row.unwrap_or(0), key == KeyCode::PageDown, &sight.rules));
            }
            // Not Enter, or one press too many would show the other's ships.
            (Question::HandOver(_), KeyCode::Char(' ')) if self.typed.is_empty() => return Some(String::new()),
            (Question::Rematch, KeyCode::Char(answer @ ('y' | 'Y' | 'n' | 'N'))) => return Some(answer.into()),
            (Question::Rematch | Question::Farewell, KeyCode::Char('q' | 'Q') | KeyCode::Esc) => {
                return Some("quit".into());
            }
            (Question::Rematch | Question::Farewell, _) => {}
            (_, KeyCode::Enter) => return self.submit(sight, question),
            (_, KeyCode::Backspace) => drop(self.typed.pop()),
            // Leaving takes a second key, as it abandons the game.
            (_, KeyCode::Esc) => self.typed = if self.typed.is_empty() { "quit".into() } else { String::new() },
            (_, KeyCode::Up) => self.nudge(-1, 0, sight, question),
            (_, KeyCode::Down) => self.nudge(1, 0, sight, question),
            (_, KeyCode::Left) => self.nudge(0, -1, sight, question),
            (_, KeyCode::Right) => self.nudge(0, 1, sight, question),
            (_, KeyCode::Char(' ') | KeyCode::Tab) if self.typed.is_empty() || key == KeyCode::Tab => self.turn(),
            (_, KeyCode::Char(letter)) if !text::is_active(letter) && self.typed.len() < LONGEST_ENTRY => {
                self.typed.push(letter);
            }
            _ => {}
        }
        None
    }

    pub(super) fn draw(&self, sight: &Sight, question: Question<'_>, room: Room) -> Vec<Line<'static>> {
        if let Some(help) = self.help.as_ref().filter(|_| room.too_small().is_none()) {
            return help.draw(room);
        }
        let (pointer, objection) = self.pointer(sight, question);
        let problem = self.complaint.clone().or(objection).map(|why| Span::styled(why, BAD).into());
        let mut prompt = Line::from(match question {
            Question::HandOver(side) => {
                let seat = SEATS[usize::from(side != sight.left)];
                Span::styled(format!(" {}, then press space ", question.words(sight)), seat.reversed())
            }
            _ => Span::styled(question.words(sight), STRONG),
        });
        let suggestion = self.suggestion(question).filter(|_| self.typed.is_empty());
        if suggestion.is_some() || !self.typed.is_empty() {
            let caret = Span::styled(room.theme.pick("▏", "_"), STRONG);
            prompt.extend([
                ": ".into(),
                self.typed.clone().into(),
                caret,
                Span::styled(suggestion.unwrap_or_default(), FAINT),
            ]);
        }
        let arrows = room.theme.pick("←↑↓→", "arrows");
        let keys: &[(&str, &str)] = match question {
            Question::Fleet(_, yard) if yard.next_ship().is_some() => {
                &[("enter", "place"), (arrows, "move"), ("space", "turn"), ("or type", "B3 v, random, undo, quit")]
            }
            Question::Fleet(..) => &[("enter", "begin"), ("or type", "random, undo, quit")],
            Question::Shot { .. } => &[("enter", "fire"), (arrows, "aim"), ("or type", "B3, quit")],
            Question::HandOver(_) => &[("space", "show my ships"), ("or type", "quit")],
            Question::Rematch => &[("y", "play again"), ("n", "leave")],
            Question::Farewell => &[("q", "leave")],
        };
        let keys = [keys, &[("?", "help")]].concat();
        let boards = Boards { pointer, focus: self.row.and_then(|row| Cell::new(row, 0)), ..sight.boards() };
        stage(sight, room, boards, problem.into_iter().chain([prompt]).collect(), &keys)
    }

    fn submit(&mut self, sight: &Sight, question: Question<'_>) -> Option<String> {
        self.follow_typing(sight, question);
        let typed = std::mem::take(&mut self.typed);
        let is_cell = typed.parse().is_ok_and(|cell| sight.rules.contains(cell));
        match (question, self.suggestion(question)) {
            _ if entry::is_help(&typed) => self.open_help(),
            (Question::HandOver(_), _) if !entry::is_quit(&typed) => {
                self.complaint = Some("press space to go on".into())
            }
            // A cell alone takes the direction of the preview.
            (_, Some(suggestion)) if typed.is_empty() || is_cell => return Some(suggestion),
            _ => return Some(typed),
        }
        None
    }

    /// What the cursor spells.
    fn suggestion(&self, question: Question<'_>) -> Option<String> {
        match (question, self.berth) {
            (Question::Fleet(_, yard), _) if yard.next_ship().is_none() => None,
            (Question::Fleet(..), (cell, Direction::Horizontal)) => Some(format!("{cell} h")),
            (Question::Fleet(..), (cell, Direction::Vertical)) => Some(format!("{cell} v")),
            (Question::Shot { by, .. }, _) => Some(self.aims[by].to_string()),
            _ => None,
        }
    }

    /// What is typed so far, if it starts on the board.
    fn typed_berth(&self, rules: &Rules) -> Option<Berth> {
        Berth::read(&self.typed, rules).ok().filter(|berth| rules.contains(berth.from))
    }

    fn cursor(&mut self, question: Question<'_>) -> &mut Cell {
        if let Question::Shot { by, .. } = question { &mut self.aims[by] } else { &mut self.berth.0 }
    }

    fn follow_typing(&mut self, sight: &Sight, question: Question<'_>) {
        if let Some(typed) = self.typed_berth(&sight.rules) {
            *self.cursor(question) = typed.from;
        }
    }

    fn nudge(&mut self, down: isize, right: isize, sight: &Sight, question: Question<'_>) {
        self.follow_typing(sight, question);
        self.typed.clear();
        let cursor = self.cursor(question);
        *cursor = cursor.offset(down, right).filter(|&cell| sight.rules.contains(cell)).unwrap_or(*cursor);
    }

    fn turn(&mut self) {
        self.berth.1 = if self.berth.1 == Direction::Horizontal { Direction::Vertical } else { Direction::Horizontal };
    }

    fn open_help(&mut self) {
        self.help =
            Some(Page::new("Type one of these, or use the keys", glossary(&[entry::HELP, &[("", "")], KEYS].concat())));
    }

    /// The cursor or the preview, and why the ship cannot go there.
    fn pointer(&self, sight: &Sight, question: Question<'_>) -> (Option<Pointer>, Option<String>) {
        let typed = self.typed_berth(&sight.rules);
        match question {
            Question::Shot { by, .. } => {
                let cells = vec![typed.map_or(self.aims[by], |typed| typed.from)];
                (Some(Pointer { owner: !by, cells, symbol: None, is_legal: true }), None)
            }
            Question::Fleet(owner, yard) => {
                let berth = typed.unwrap_or(Berth { from: self.berth.0, direction: None, is_backwards: false });
                preview(sight, owner, yard, Berth { direction: berth.direction.or(Some(self.berth.1)), ..berth })
            }
            _ => (None, None),
        }
    }
}

fn preview(sight: &Sight, owner: Side, yard: &Shipyard, berth: Berth) -> (Option<Pointer>, Option<String>) {
    let Some(ship) = yard.next_ship() else { return (None, None) };
    let cells = (0..ship.length).filter_map(|step| berth.step(step)).filter(|&cell| sight.rules.contains(cell));
    let objection = yard.with_next_ship(berth).err();
    let symbol = if objection.is_none() { letters(&sight.rules)[yard.count()] } else { '!' };
    (Some(Pointer { owner, cells: cells.collect(), symbol: Some(symbol), is_legal: objection.is_none() }), objection)
}

/// The boards, and under them as much of the latest news as `foot` leaves room for.
fn stage(
    sight: &Sight,
    room: Room,
    boards: Boards<'_>,
    foot: Vec<Line<'static>>,
    keys: &[(&str, &str)],
) -> Vec<Line<'static>> {
    if let Some(lines) = room.too_small() {
        return lines;
    }
    let score = room.score([&sight.names[sight.left], &sight.names[!sight.left]], Some(sight.wins));
    Stage { score, facts: &sight.facts, boards, keys }.draw(room, |width, height| {
        let recent = &sight.news[sight.news.len().saturating_sub(height)..];
        let mut lines = vec![Line::default(); height];
        for (age, line) in (0..recent.len()).rev().zip(recent) {
            // The last shot of each side is what matters.
            lines.extend(wrap(line, width).into_iter().map(|line| if age < 2 { line } else { faded(line) }));
        }
        lines.extend(foot.iter().flat_map(|line| wrap(line, width)));
        lines.split_off(lines.len() - height)
    })
}

fn faded(line: Line<'static>) -> Line<'static> {
    line.into_iter().map(|span| span.patch_style(FAINT.not_bold())).collect()
}
