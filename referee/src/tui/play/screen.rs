//! Playing on the whole screen. The cursor is only another way to type: it produces the same entries.

use std::time::Duration;

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};
use referee_engine::error::Result;
use referee_engine::text;
use referee_game::{BySide, Cell, Direction, Rules, Side};

use super::entry::{self, TypedPlacement};
use super::frontend::{Frontend, PlayerView, Question};
use crate::tui::board::{BAD, Boards, FAINT, PLAYER_STYLES, Pointer, STRONG, letters, pan};
use crate::tui::layout::{BoardScreen, Viewport, wrap};
use crate::tui::page::{Page, help_table};
use crate::tui::terminal::Terminal;

/// How long a bot's move is held back, so that the shot before it can be seen.
const BOT_DELAY: Duration = Duration::from_millis(450);
const MAX_ENTRY_LENGTH: usize = 20;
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

impl Frontend for Screen {
    fn show(&mut self, view: &PlayerView, awaited: Option<Side>) -> Result<()> {
        let Some(side) = awaited else { return Ok(()) };
        let viewport = self.terminal.viewport()?;
        let waiting = Span::styled(format!("Waiting for {}...", view.names[side]), FAINT);
        self.terminal.draw(draw_screen(view, viewport, view.boards(), vec![waiting.into()], &[("ctrl-c", "stop")]))?;
        let delay = if view.rules.salvo { BOT_DELAY / 3 } else { BOT_DELAY };
        if view.scene.last_target.is_some() { self.terminal.wait_or_key(delay) } else { Ok(()) }
    }

    fn ask(&mut self, view: &PlayerView, question: Question<'_>, error: Option<&str>) -> Result<Option<String>> {
        self.form.open(question, error);
        loop {
            let viewport = self.terminal.viewport()?;
            self.terminal.draw(self.form.draw(view, question, viewport))?;
            let Some(key) = self.terminal.key(Duration::MAX)? else { continue };
            if let Some(entry) = self.form.press(key, view, question, viewport) {
                return Ok(Some(entry));
            }
        }
    }
}

/// What is being typed, and where the cursors stand.
pub(super) struct Form {
    typed: String,
    error: Option<String>,
    /// Where the next ship would go. One person's must not stay for the other to see.
    placement: (Cell, Direction),
    shot_cursors: BySide<Cell>,
    /// The row that the board without a cursor was scrolled to.
    scroll_row: Option<usize>,
    help: Option<Page>,
}

impl Default for Form {
    fn default() -> Form {
        let (placement, shot_cursors) = ((Cell::A1, Direction::Horizontal), BySide::new(Cell::A1, Cell::A1));
        Form { typed: String::new(), error: None, placement, shot_cursors, scroll_row: None, help: None }
    }
}

impl Form {
    pub(super) fn open(&mut self, question: Question<'_>, error: Option<&str>) {
        match question {
            Question::Fleet(_, editor) if error.is_none() => {
                self.placement = editor.first_free_place().unwrap_or(self.placement)
            }
            Question::Rematch => *self = Form::default(),
            _ => {}
        }
        (self.error, self.scroll_row) = (error.map(str::to_owned), None);
    }

    /// Returns the entry, once there is one.
    pub(super) fn press(
        &mut self,
        key: KeyCode,
        view: &PlayerView,
        question: Question<'_>,
        viewport: Viewport,
    ) -> Option<String> {
        self.error = None;
        if let Some(help) = self.help.take() {
            self.help = help.press(key, viewport);
            return None;
        }
        match (question, key) {
            (_, KeyCode::Char('?') | KeyCode::F(1)) => self.open_help(),
            (_, KeyCode::PageUp | KeyCode::PageDown) => {
                self.scroll_row = Some(pan(self.scroll_row.unwrap_or(0), key == KeyCode::PageDown, &view.rules));
            }
            // Not Enter, or one press too many would show the other's ships.
            (Question::HandOver(_), KeyCode::Char(' ')) if self.typed.is_empty() => return Some(String::new()),
            (Question::Rematch, KeyCode::Char(answer @ ('y' | 'Y' | 'n' | 'N'))) => return Some(answer.into()),
            (Question::Rematch | Question::MatchOver, KeyCode::Char('q' | 'Q') | KeyCode::Esc) => {
                return Some("quit".into());
            }
            (Question::Rematch | Question::MatchOver, _) => {}
            (_, KeyCode::Enter) => return self.submit(view, question),
            (_, KeyCode::Backspace) => drop(self.typed.pop()),
            // Leaving takes a second key, as it abandons the game.
            (_, KeyCode::Esc) => self.typed = if self.typed.is_empty() { "quit".into() } else { String::new() },
            (_, KeyCode::Up) => self.move_cursor(-1, 0, view, question),
            (_, KeyCode::Down) => self.move_cursor(1, 0, view, question),
            (_, KeyCode::Left) => self.move_cursor(0, -1, view, question),
            (_, KeyCode::Right) => self.move_cursor(0, 1, view, question),
            (_, KeyCode::Char(' ') | KeyCode::Tab) if self.typed.is_empty() || key == KeyCode::Tab => self.turn(),
            (_, KeyCode::Char(letter)) if !text::is_control(letter) && self.typed.len() < MAX_ENTRY_LENGTH => {
                self.typed.push(letter);
            }
            _ => {}
        }
        None
    }

    pub(super) fn draw(&self, view: &PlayerView, question: Question<'_>, viewport: Viewport) -> Vec<Line<'static>> {
        if let Some(help) = self.help.as_ref().filter(|_| viewport.too_small().is_none()) {
            return help.draw(viewport);
        }
        let (pointer, problem) = self.pointer(view, question);
        let problem = self.error.clone().or(problem).map(|why| Span::styled(why, BAD).into());
        let mut prompt = Line::from(match question {
            Question::HandOver(side) => {
                let style = PLAYER_STYLES[usize::from(side != view.left)];
                Span::styled(format!(" {}, then press space ", question.text(view)), style.reversed())
            }
            _ => Span::styled(question.text(view), STRONG),
        });
        let suggestion = self.suggestion(question).filter(|_| self.typed.is_empty());
        if suggestion.is_some() || !self.typed.is_empty() {
            prompt.push_span(format!(": {}", self.typed));
            prompt.push_span(Span::styled(viewport.theme.pick("▏", "_"), STRONG));
            prompt.push_span(Span::styled(suggestion.unwrap_or_default(), FAINT));
        }
        let arrows = viewport.theme.pick("←↑↓→", "arrows");
        let keys: &[(&str, &str)] = match question {
            Question::Fleet(_, editor) if editor.next_ship().is_some() => {
                &[("enter", "place"), (arrows, "move"), ("space", "turn"), ("or type", "B3 v, random, undo, quit")]
            }
            Question::Fleet(..) => &[("enter", "begin"), ("or type", "random, undo, quit")],
            Question::Shot { .. } => &[("enter", "fire"), (arrows, "aim"), ("or type", "B3, quit")],
            Question::HandOver(_) => &[("space", "show my ships"), ("or type", "quit")],
            Question::Rematch => &[("y", "play again"), ("n", "leave")],
            Question::MatchOver => &[("q", "leave")],
        };
        let keys = [keys, &[("?", "help")]].concat();
        let boards = Boards { pointer, focus: self.scroll_row.and_then(|row| Cell::new(row, 0)), ..view.boards() };
        draw_screen(view, viewport, boards, problem.into_iter().chain([prompt]).collect(), &keys)
    }

    fn submit(&mut self, view: &PlayerView, question: Question<'_>) -> Option<String> {
        self.follow_typing(view, question);
        let typed = std::mem::take(&mut self.typed);
        let is_cell = typed.parse().is_ok_and(|cell| view.rules.contains(cell));
        match (question, self.suggestion(question)) {
            _ if entry::is_help(&typed) => self.open_help(),
            (Question::HandOver(_), _) if !entry::is_quit(&typed) => self.error = Some("press space to go on".into()),
            // A cell alone takes the direction of the preview.
            (_, Some(suggestion)) if typed.is_empty() || is_cell => return Some(suggestion),
            _ => return Some(typed),
        }
        None
    }

    /// The entry that the cursor stands for, such as `B3 h`.
    fn suggestion(&self, question: Question<'_>) -> Option<String> {
        match (question, self.placement) {
            (Question::Fleet(_, editor), _) if editor.next_ship().is_none() => None,
            (Question::Fleet(..), (cell, Direction::Horizontal)) => Some(format!("{cell} h")),
            (Question::Fleet(..), (cell, Direction::Vertical)) => Some(format!("{cell} v")),
            (Question::Shot { by, .. }, _) => Some(self.shot_cursors[by].to_string()),
            _ => None,
        }
    }

    /// What is typed so far, if it starts on the board.
    fn typed_placement(&self, rules: &Rules) -> Option<TypedPlacement> {
        TypedPlacement::read(&self.typed, rules).ok().filter(|placement| rules.contains(placement.from))
    }

    fn cursor(&mut self, question: Question<'_>) -> &mut Cell {
        if let Question::Shot { by, .. } = question { &mut self.shot_cursors[by] } else { &mut self.placement.0 }
    }

    fn follow_typing(&mut self, view: &PlayerView, question: Question<'_>) {
        if let Some(typed) = self.typed_placement(&view.rules) {
            *self.cursor(question) = typed.from;
        }
    }

    fn move_cursor(&mut self, down: isize, right: isize, view: &PlayerView, question: Question<'_>) {
        self.follow_typing(view, question);
        self.typed.clear();
        let cursor = self.cursor(question);
        *cursor = cursor.offset(down, right).filter(|&cell| view.rules.contains(cell)).unwrap_or(*cursor);
    }

    fn turn(&mut self) {
        let (_, direction) = &mut self.placement;
        *direction = if *direction == Direction::Horizontal { Direction::Vertical } else { Direction::Horizontal };
    }

    fn open_help(&mut self) {
        let entries = [entry::HELP, &[("", "")], KEYS].concat();
        self.help = Some(Page::new("Type one of these, or use the keys", help_table(&entries)));
    }

    /// The cursor or the preview, and why the ship cannot go there.
    fn pointer(&self, view: &PlayerView, question: Question<'_>) -> (Option<Pointer>, Option<String>) {
        let typed = self.typed_placement(&view.rules);
        match question {
            Question::Shot { by, .. } => {
                let cells = vec![typed.map_or(self.shot_cursors[by], |typed| typed.from)];
                (Some(Pointer { owner: !by, cells, symbol: None, is_legal: true }), None)
            }
            Question::Fleet(owner, editor) if let Some(ship) = editor.next_ship() => {
                let (from, direction) = self.placement;
                let mut placement = typed.unwrap_or(TypedPlacement { from, direction: None, is_backwards: false });
                placement.direction.get_or_insert(direction);
                let cells = (0..ship.length).filter_map(|step| placement.step(step));
                let cells = cells.filter(|&cell| view.rules.contains(cell)).collect();
                let problem = editor.with_next_ship(placement).err();
                let symbol = if problem.is_none() { letters(&view.rules)[editor.placed().len()] } else { '!' };
                (Some(Pointer { owner, cells, symbol: Some(symbol), is_legal: problem.is_none() }), problem)
            }
            _ => (None, None),
        }
    }
}

/// The boards, and under them as much of the latest news as `footer` leaves room for.
fn draw_screen(
    view: &PlayerView,
    viewport: Viewport,
    boards: Boards<'_>,
    footer: Vec<Line<'static>>,
    keys: &[(&str, &str)],
) -> Vec<Line<'static>> {
    if let Some(lines) = viewport.too_small() {
        return lines;
    }
    let score = viewport.score([&view.names[view.left], &view.names[!view.left]], Some(view.wins));
    BoardScreen { score, facts: &view.facts, boards, keys }.draw(viewport, |width, height| {
        let recent = &view.news[view.news.len().saturating_sub(height)..];
        let mut lines = vec![Line::default(); height];
        for (age, line) in (0..recent.len()).rev().zip(recent) {
            // Only the last two items, usually each side's latest shot, stay bright.
            lines.extend(wrap(line, width).into_iter().map(|line| if age < 2 { line } else { faded(line) }));
        }
        lines.extend(footer.iter().flat_map(|line| wrap(line, width)));
        lines.split_off(lines.len() - height)
    })
}

fn faded(line: Line<'static>) -> Line<'static> {
    line.into_iter().map(|span| span.patch_style(FAINT.not_bold())).collect()
}
