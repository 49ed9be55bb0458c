//! What the keys do while a person is asked a question, and how the screen looks.
//!
//! The cursor is only another way to type: it produces the same entries, such as `B3 h`.

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};
use referee_engine::text;
use referee_game::{BySide, Cell, Direction, Rules, Ship, Side};

use super::entry::{self, TypedPlacement};
use super::frontend::{PlayerView, Question};
use super::placement::FleetEditor;
use crate::tui::board::{BAD, Boards, FAINT, PLAYER_STYLES, Pointer, STRONG, Theme, letters, pan};
use crate::tui::board_screen::BoardScreen;
use crate::tui::page::{Page, help_table};
use crate::tui::viewport::Viewport;
use crate::tui::wrap::wrap_all;

const MAX_ENTRY_LENGTH: usize = 20;
const KEYS: &[(&str, &str)] = &[
    ("arrows", "move the ship, or the cursor"),
    ("space, tab", "turn the ship"),
    ("enter", "do what is typed, or else place or shoot at the cursor"),
    ("page up, down", "scroll your own board, if it does not fit"),
    ("esc", "clear what is typed"),
];

/// What is being typed, and where the cursors stand.
pub(super) struct Form {
    typed: String,
    error: Option<String>,
    /// Where the next ship would go. It is set anew for each ship, so one person never sees the other's.
    ship_cursor: Cell,
    ship_direction: Direction,
    shot_cursors: BySide<Cell>,
    /// The row that the board without a cursor was scrolled to.
    scroll_row: Option<usize>,
    help: Option<Page>,
}

impl Default for Form {
    fn default() -> Form {
        Form {
            typed: String::new(),
            error: None,
            ship_cursor: Cell::A1,
            ship_direction: Direction::Horizontal,
            shot_cursors: BySide::new(Cell::A1, Cell::A1),
            scroll_row: None,
            help: None,
        }
    }
}

impl Form {
    /// Gets ready for a question. `error` says what was wrong with the last answer to it.
    pub(super) fn open(&mut self, question: Question<'_>, error: Option<&str>) {
        match question {
            Question::Fleet(_, editor) if error.is_none() => {
                if let Some(placement) = editor.first_free_placement() {
                    self.ship_cursor = placement.at;
                    self.ship_direction = placement.direction;
                }
            }
            Question::Rematch => *self = Form::default(),
            _ => {}
        }
        self.error = error.map(str::to_owned);
        self.scroll_row = None;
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
            _ => self.edit(key, view, question),
        }
        None
    }

    /// Handles a key that types, or that moves a cursor.
    fn edit(&mut self, key: KeyCode, view: &PlayerView, question: Question<'_>) {
        match key {
            KeyCode::Backspace => {
                self.typed.pop();
            }
            // Leaving takes a second key, as it abandons the game.
            KeyCode::Esc if self.typed.is_empty() => self.typed = "quit".into(),
            KeyCode::Esc => self.typed.clear(),
            KeyCode::Up => self.move_cursor(-1, 0, view, question),
            KeyCode::Down => self.move_cursor(1, 0, view, question),
            KeyCode::Left => self.move_cursor(0, -1, view, question),
            KeyCode::Right => self.move_cursor(0, 1, view, question),
            KeyCode::Tab => self.turn_ship(),
            KeyCode::Char(' ') if self.typed.is_empty() => self.turn_ship(),
            KeyCode::Char(letter) if !text::is_control(letter) && self.typed.len() < MAX_ENTRY_LENGTH => {
                self.typed.push(letter);
            }
            _ => {}
        }
    }

    fn submit(&mut self, view: &PlayerView, question: Question<'_>) -> Option<String> {
        self.move_cursor_to_typed_cell(view, question);
        let typed = std::mem::take(&mut self.typed);
        if entry::is_help(&typed) {
            self.open_help();
            return None;
        }
        if matches!(question, Question::HandOver(_)) && !entry::is_quit(&typed) {
            self.error = Some("press space to go on".into());
            return None;
        }
        // A cell alone takes the direction of the preview.
        let is_cell = typed.parse().is_ok_and(|cell| view.rules.contains(cell));
        match self.suggestion(question) {
            Some(suggestion) if typed.is_empty() || is_cell => Some(suggestion),
            _ => Some(typed),
        }
    }

    /// The entry that the cursor stands for, such as `B3 h`.
    fn suggestion(&self, question: Question<'_>) -> Option<String> {
        match question {
            Question::Fleet(_, editor) if editor.next_ship().is_some() => match self.ship_direction {
                Direction::Horizontal => Some(format!("{} h", self.ship_cursor)),
                Direction::Vertical => Some(format!("{} v", self.ship_cursor)),
            },
            Question::Shot { by, .. } => Some(self.shot_cursors[by].to_string()),
            _ => None,
        }
    }

    /// What is typed so far, if it starts on the board.
    fn typed_placement(&self, rules: &Rules) -> Option<TypedPlacement> {
        TypedPlacement::read(&self.typed, rules).ok().filter(|placement| rules.contains(placement.from))
    }

    fn cursor(&mut self, question: Question<'_>) -> &mut Cell {
        match question {
            Question::Shot { by, .. } => &mut self.shot_cursors[by],
            _ => &mut self.ship_cursor,
        }
    }

    fn move_cursor_to_typed_cell(&mut self, view: &PlayerView, question: Question<'_>) {
        if let Some(typed) = self.typed_placement(&view.rules) {
            *self.cursor(question) = typed.from;
        }
    }

    fn move_cursor(&mut self, down: isize, right: isize, view: &PlayerView, question: Question<'_>) {
        self.move_cursor_to_typed_cell(view, question);
        self.typed.clear();
        let cursor = self.cursor(question);
        if let Some(cell) = cursor.offset(down, right)
            && view.rules.contains(cell)
        {
            *cursor = cell;
        }
    }

    fn turn_ship(&mut self) {
        self.ship_direction = match self.ship_direction {
            Direction::Horizontal => Direction::Vertical,
            Direction::Vertical => Direction::Horizontal,
        };
    }

    fn open_help(&mut self) {
        let entries = [entry::HELP, &[("", "")], KEYS].concat();
        self.help = Some(Page::new("Type one of these, or use the keys", help_table(&entries)));
    }

    pub(super) fn draw(&self, view: &PlayerView, question: Question<'_>, viewport: Viewport) -> Vec<Line<'static>> {
        if let Some(lines) = viewport.too_small() {
            return lines;
        }
        if let Some(help) = &self.help {
            return help.draw(viewport);
        }
        let mut boards = view.boards();
        boards.focus = self.scroll_row.and_then(|row| Cell::new(row, 0));
        let mut problem = self.error.clone();
        match question {
            Question::Shot { by, .. } => boards.pointer = Some(self.shot_pointer(&view.rules, by)),
            Question::Fleet(owner, editor) if let Some(ship) = editor.next_ship() => {
                let (pointer, why_illegal) = self.ship_preview(&view.rules, owner, editor, ship);
                boards.pointer = Some(pointer);
                problem = problem.or(why_illegal);
            }
            _ => {}
        }
        let mut footer = Vec::new();
        if let Some(problem) = problem {
            footer.push(Span::styled(problem, BAD).into());
        }
        footer.push(self.prompt(view, question, viewport.theme));
        draw_screen(view, viewport, boards, &footer, &keys_for(question, viewport.theme))
    }

    /// The question, and then what is typed, or else what Enter would send.
    fn prompt(&self, view: &PlayerView, question: Question<'_>, theme: Theme) -> Line<'static> {
        let mut prompt = Line::from(match question {
            Question::HandOver(side) => {
                let style = PLAYER_STYLES[usize::from(side != view.left)];
                Span::styled(format!(" {}, then press space ", question.text(view)), style.reversed())
            }
            _ => Span::styled(question.text(view), STRONG),
        });
        let suggestion = if self.typed.is_empty() { self.suggestion(question) } else { None };
        if suggestion.is_some() || !self.typed.is_empty() {
            prompt.push_span(format!(": {}", self.typed));
            prompt.push_span(Span::styled(theme.pick("▏", "_"), STRONG));
            prompt.push_span(Span::styled(suggestion.unwrap_or_default(), FAINT));
        }
        prompt
    }

    fn shot_pointer(&self, rules: &Rules, by: Side) -> Pointer {
        let cell = self.typed_placement(rules).map_or(self.shot_cursors[by], |typed| typed.from);
        Pointer { owner: !by, cells: vec![cell], symbol: None, is_legal: true }
    }

    /// The next ship where it would go, and the reason if it cannot go there.
    fn ship_preview(&self, rules: &Rules, owner: Side, editor: &FleetEditor, ship: &Ship) -> (Pointer, Option<String>) {
        let at_cursor = TypedPlacement { from: self.ship_cursor, direction: None, is_backwards: false };
        let mut placement = self.typed_placement(rules).unwrap_or(at_cursor);
        placement.direction = placement.direction.or(Some(self.ship_direction));
        let cells = (0..ship.length).filter_map(|step| placement.step(step));
        let cells = cells.filter(|&cell| rules.contains(cell)).collect();
        let why_illegal = editor.with_next_ship(placement).err();
        let is_legal = why_illegal.is_none();
        let symbol = if is_legal { letters(rules)[editor.placed().len()] } else { '!' };
        (Pointer { owner, cells, symbol: Some(symbol), is_legal }, why_illegal)
    }
}

/// The keys to list at the foot of the screen.
fn keys_for(question: Question<'_>, theme: Theme) -> Vec<(&'static str, &'static str)> {
    let arrows = theme.pick("←↑↓→", "arrows");
    let mut keys = match question {
        Question::Fleet(_, editor) if editor.next_ship().is_some() => {
            vec![("enter", "place"), (arrows, "move"), ("space", "turn"), ("or type", "B3 v, random, undo, quit")]
        }
        Question::Fleet(..) => vec![("enter", "begin"), ("or type", "random, undo, quit")],
        Question::Shot { .. } => vec![("enter", "fire"), (arrows, "aim"), ("or type", "B3, quit")],
        Question::HandOver(_) => vec![("space", "show my ships"), ("or type", "quit")],
        Question::Rematch => vec![("y", "play again"), ("n", "leave")],
        Question::MatchOver => vec![("q", "leave")],
    };
    keys.push(("?", "help"));
    keys
}

/// The screen while there is no question, because the bot on this side is to move.
pub(super) fn draw_waiting(view: &PlayerView, side: Side, viewport: Viewport) -> Vec<Line<'static>> {
    if let Some(lines) = viewport.too_small() {
        return lines;
    }
    let waiting = Span::styled(format!("Waiting for {}...", view.names[side]), FAINT);
    draw_screen(view, viewport, view.boards(), &[waiting.into()], &[("ctrl-c", "stop")])
}

/// The boards, and under them as much of the latest news as `footer` leaves room for.
fn draw_screen(
    view: &PlayerView,
    viewport: Viewport,
    boards: Boards<'_>,
    footer: &[Line<'static>],
    keys: &[(&str, &str)],
) -> Vec<Line<'static>> {
    let score = viewport.score([&view.names[view.left], &view.names[!view.left]], Some(view.wins));
    BoardScreen { score, facts: &view.facts, boards, keys }.draw(viewport, |width, height| {
        let recent = &view.news[view.news.len().saturating_sub(height)..];
        // Only the last two items, usually each side's latest shot, stay bright.
        let (older, latest) = recent.split_at(recent.len().saturating_sub(2));
        // The blank lines push short news down to the foot of the panel.
        let mut lines = vec![Line::default(); height];
        lines.extend(wrap_all(older, width).into_iter().map(faded));
        lines.extend(wrap_all(latest, width));
        lines.extend(wrap_all(footer, width));
        lines.split_off(lines.len() - height)
    })
}

fn faded(line: Line<'static>) -> Line<'static> {
    line.into_iter().map(|span| span.patch_style(FAINT.not_bold())).collect()
}
