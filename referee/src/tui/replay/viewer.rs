//! The replay screen: where in a game it stands, what the keys do, and how it looks.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};
use referee_engine::error::Result;
use referee_engine::text;
use referee_game::Cell;

use super::commentary::Commentary;
use super::log_pane;
use super::shown_game::ShownGame;
use crate::tui::board::{Boards, FAINT, STRONG, Viewpoint, pan};
use crate::tui::board_screen::BoardScreen;
use crate::tui::page::{Page, help_table};
use crate::tui::terminal::Terminal;
use crate::tui::viewport::Viewport;
use crate::tui::wrap::wrap_all;

/// The playback speeds, in shots a second.
const SPEEDS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
const DEFAULT_SPEED: usize = 2;
/// An ending stays for as long as this many shots, within limits.
const ENDING_SHOTS: u32 = 16;
const MIN_ENDING_TIME: Duration = Duration::from_millis(500);
const MAX_ENDING_TIME: Duration = Duration::from_secs(5);
const LONG_STEP: usize = 10;

const HELP: &[(&str, &str)] = &[
    ("space", "play or pause"),
    ("right, left", "one shot on or back; also > and <"),
    ("page down, page up", "ten shots on or back"),
    ("home, end", "the start or the end of the game; also g and G"),
    ("+, -", "faster or slower"),
    ("n, p", "the next or the previous game"),
    ("v", "see everything, or only what one side knew"),
    ("h", "show or hide heat maps; lighter or higher is liked more"),
    ("c", "show or hide the chances of a hit; ! marks a poor shot"),
    ("l", "show or hide the log beside the boards"),
    ("L", "the whole log of this shot, or the whole fault"),
    ("up, down", "scroll boards that do not fit"),
];
const STORED_HELP: &[(&str, &str)] = &[("esc", "the list of matches and games"), ("q", "quit")];
const LIVE_HELP: &[(&str, &str)] = &[
    ("m", "skip to the end of this match"),
    ("q", "play the rest unwatched, and print the results"),
    ("ctrl-c", "stop the run, to be resumed later"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Stops at the end of the game.
    Game,
    /// Goes on to the end of the match.
    Match,
    /// Follows a run as it is played.
    Live,
}

/// What the viewer cannot do by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    NextGame,
    PreviousGame,
    EndOfMatch,
    List,
    Quit,
}

/// Whose knowledge is shown. It goes by left and right, as the bots change sides from game to game.
#[derive(Clone, Copy)]
enum Knowledge {
    Everything,
    LeftBot,
    RightBot,
}

impl Knowledge {
    fn next(self) -> Knowledge {
        match self {
            Knowledge::Everything => Knowledge::LeftBot,
            Knowledge::LeftBot => Knowledge::RightBot,
            Knowledge::RightBot => Knowledge::Everything,
        }
    }
}

pub struct Viewer {
    mode: Mode,
    step: usize,
    stepped_at: Instant,
    is_playing: bool,
    /// An index into `SPEEDS`.
    speed: usize,
    knowledge: Knowledge,
    scroll_row: Option<usize>,
    page: Option<Page>,
    shows_heat: bool,
    shows_chances: bool,
    shows_log: bool,
    /// A message that is shown until the next key.
    pub notice: Option<&'static str>,
}

impl Viewer {
    pub fn new(mode: Mode) -> Viewer {
        Viewer {
            mode,
            step: 0,
            stepped_at: Instant::now(),
            is_playing: true,
            speed: DEFAULT_SPEED,
            knowledge: Knowledge::Everything,
            scroll_row: None,
            page: None,
            shows_heat: true,
            shows_chances: false,
            shows_log: false,
            notice: None,
        }
    }

    /// Goes back to the start, as for another game. The speed and the viewpoint are kept.
    pub fn rewind(&mut self) {
        self.go_to(0);
    }

    /// Waits at this shot, with its chances.
    pub fn show_shot(&mut self, number: usize, game: &ShownGame) {
        self.shows_chances = true;
        self.pause_at(number, game);
    }

    pub fn go_to_end(&mut self, game: &ShownGame) {
        self.go_to(game.last_step());
    }

    /// Draws the game, then handles a key or plays the next step, whichever comes first within `max_wait`.
    pub fn update(&mut self, terminal: &mut Terminal, game: &ShownGame, max_wait: Duration) -> Result<Option<Action>> {
        let viewport = terminal.viewport()?;
        terminal.draw(self.draw(game, viewport))?;
        let wait = self.time_to_next_step(game).min(max_wait);
        if let Some(key) = terminal.key(wait)? {
            return Ok(self.press(key, game, viewport));
        }
        if !self.time_to_next_step(game).is_zero() {
            return Ok(None);
        }
        let is_ending = game.is_ending(self.step);
        self.go_to((self.step + 1).min(game.last_step()));
        Ok(is_ending.then_some(Action::NextGame))
    }

    /// `Duration::MAX` if the game is not playing on by itself.
    fn time_to_next_step(&self, game: &ShownGame) -> Duration {
        if !self.is_playing || self.page.is_some() {
            return Duration::MAX;
        }
        let shot_time = Duration::from_secs(1) / SPEEDS[self.speed];
        let wait = if self.step < game.last_step() {
            shot_time
        } else if self.continues_after(game) {
            (shot_time * ENDING_SHOTS).clamp(MIN_ENDING_TIME, MAX_ENDING_TIME)
        } else {
            return Duration::MAX;
        };
        wait.saturating_sub(self.stepped_at.elapsed())
    }

    pub fn press(&mut self, key: KeyCode, game: &ShownGame, viewport: Viewport) -> Option<Action> {
        self.notice = None;
        if let Some(page) = self.page.take() {
            self.page = page.press(key, viewport);
            return None;
        }
        match key {
            KeyCode::Char(' ') if self.has_stopped(game) => {
                self.is_playing = true;
                self.rewind();
            }
            KeyCode::Char(' ') => self.is_playing = !self.is_playing,
            KeyCode::Right | KeyCode::Char('>' | '.') => self.pause_at(self.step + 1, game),
            KeyCode::Left | KeyCode::Char('<' | ',') => self.pause_at(self.step.saturating_sub(1), game),
            KeyCode::PageDown => self.pause_at(self.step + LONG_STEP, game),
            KeyCode::PageUp => self.pause_at(self.step.saturating_sub(LONG_STEP), game),
            KeyCode::Home | KeyCode::Char('g') => self.pause_at(0, game),
            KeyCode::End | KeyCode::Char('G') => self.go_to_end(game),
            KeyCode::Char('+' | '=') => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            KeyCode::Char('-' | '_') => self.speed = self.speed.saturating_sub(1),
            KeyCode::Up | KeyCode::Down => {
                let shot_row = game.position(self.step).last_shot().map_or(0, |shot| shot.cell.row());
                self.scroll_row = Some(pan(self.scroll_row.unwrap_or(shot_row), key == KeyCode::Down, &game.rules));
            }
            KeyCode::Char('v') | KeyCode::Tab => self.knowledge = self.knowledge.next(),
            KeyCode::Char('h') if game.record.heat.is_empty() => self.notice = Some("no heat maps here; see --heat"),
            KeyCode::Char('h') => {
                self.shows_heat = self.shows_chances || !self.shows_heat;
                self.shows_chances = false;
            }
            KeyCode::Char('c') if self.mode == Mode::Live => self.notice = Some("the chances are only in a replay"),
            KeyCode::Char('c') => self.shows_chances = !self.shows_chances,
            KeyCode::Char('l') if log_pane::boards_viewport(viewport).is_some() => self.shows_log = !self.shows_log,
            KeyCode::Char('l' | 'L') => {
                let lines = Commentary { is_detailed: true, ..self.commentary(game, viewport) }.lines();
                self.page = Some(Page::new(&game.facts()[0], lines));
            }
            KeyCode::Char('?') | KeyCode::F(1) => {
                let leaving = if self.mode == Mode::Live { LIVE_HELP } else { STORED_HELP };
                self.page = Some(Page::new("Keys", help_table(&[HELP, leaving].concat())));
            }
            KeyCode::Char('n') => return Some(Action::NextGame),
            KeyCode::Char('m') if self.mode == Mode::Live => return Some(Action::EndOfMatch),
            KeyCode::Char('p') => return Some(Action::PreviousGame),
            KeyCode::Esc | KeyCode::Backspace => return Some(Action::List),
            KeyCode::Char('q' | 'Q') => return Some(Action::Quit),
            _ => {}
        }
        None
    }

    pub fn draw(&self, game: &ShownGame, viewport: Viewport) -> Vec<Line<'static>> {
        if let Some(lines) = viewport.too_small() {
            return lines;
        }
        if let Some(page) = &self.page {
            return page.draw(viewport);
        }
        match log_pane::boards_viewport(viewport) {
            Some(beside_log) if self.shows_log => {
                let screen = self.draw_boards(game, beside_log);
                log_pane::add(screen, beside_log.width, viewport, &self.commentary(game, viewport))
            }
            _ => self.draw_boards(game, viewport),
        }
    }

    fn draw_boards(&self, game: &ShownGame, viewport: Viewport) -> Vec<Line<'static>> {
        let left = game.record.home();
        let viewpoint = self.viewpoint(game);
        let position = game.position(self.step);
        let scene = if self.shows_chances {
            position.scene_with_chances(viewpoint, game.judged_shots())
        } else if self.shows_heat {
            position.scene_with_heat(viewpoint)
        } else {
            position.scene(viewpoint)
        };
        let titles = game.titles(viewpoint);
        let focus = self.scroll_row.and_then(|row| Cell::new(row, 0));
        let screen = BoardScreen {
            score: viewport.score([&game.names[left], &game.names[!left]], game.wins_at(self.step)),
            facts: &game.facts(),
            boards: Boards { focus, ..Boards::new(&game.rules, &scene, &titles, left) },
            keys: &[
                ("space", if self.is_playing && !self.has_stopped(game) { "pause" } else { "play " }),
                (viewport.theme.pick("←→", "<>"), "step"),
                ("+-", "speed"),
                ("n/p", "game"),
                if game.record.heat.is_empty() && self.mode == Mode::Live {
                    ("v", "view")
                } else if game.record.heat.is_empty() {
                    ("c", "chances")
                } else {
                    ("h", "heat")
                },
                if self.mode == Mode::Live { ("m", "match") } else { ("l", "log") },
                ("?", "help"),
                ("q", if self.mode == Mode::Live { "results" } else { "quit" }),
            ],
        };
        screen.draw(viewport, |width, height| {
            let mut lines = wrap_all(&self.commentary(game, viewport).lines(), width);
            let hidden = lines.len().saturating_sub(height - 1);
            lines.resize(height - 1, Line::default());
            lines.push(self.status_line(game, viewport, width, hidden));
            lines
        })
    }

    /// Playing or paused, the speed, a progress bar and a note.
    fn status_line(&self, game: &ShownGame, viewport: Viewport, width: usize, hidden_lines: usize) -> Line<'static> {
        let state = if self.has_stopped(game) {
            viewport.theme.pick("■ the end", "# the end")
        } else if self.is_playing {
            viewport.theme.pick("► playing", "> playing")
        } else {
            viewport.theme.pick("‖ paused", "= paused")
        };
        let mut line = Line::from(Span::styled(format!("{state:<10}"), STRONG));
        line.push_span(Span::styled(format!("{:>2}/s  ", SPEEDS[self.speed]), FAINT));

        let note = text::shorten(&self.note(game, hidden_lines), width - line.width() - 2);
        let bar_length = width.saturating_sub(line.width() + note.len() + 2);
        let filled = match self.mode {
            // The length of a live game would give its ending away.
            Mode::Live => 0,
            Mode::Game | Mode::Match => (bar_length * self.step).checked_div(game.last_step()).unwrap_or(bar_length),
        };
        line.push_span(Span::styled(viewport.theme.pick("━", "=").repeat(filled), STRONG));
        line.push_span(viewport.rule(bar_length - filled));
        line.push_span(format!("  {note}"));
        line
    }

    /// The words at the end of the status line.
    fn note(&self, game: &ShownGame, hidden_lines: usize) -> String {
        if let Some(notice) = self.notice {
            return notice.to_owned();
        }
        if hidden_lines > 0 {
            return format!("L shows {}", text::count(hidden_lines as u64, "more line"));
        }
        let shots = game.record.shots.len();
        if self.mode == Mode::Live {
            let is_waiting = !game.is_over && self.step == shots;
            return if is_waiting { "live: waiting for a move".into() } else { "live".into() };
        }
        let fired = self.step.min(shots);
        let digits = shots.to_string().len();
        format!("{fired:>digits$} of {shots}")
    }

    fn commentary<'a>(&self, game: &'a ShownGame, viewport: Viewport) -> Commentary<'a> {
        Commentary {
            game,
            step: self.step,
            viewpoint: self.viewpoint(game),
            theme: viewport.theme,
            is_detailed: false,
            shows_chances: self.shows_chances,
        }
    }

    fn viewpoint(&self, game: &ShownGame) -> Viewpoint {
        let left = game.record.home();
        match self.knowledge {
            Knowledge::Everything => Viewpoint::Everything,
            Knowledge::LeftBot => Viewpoint::Side(left),
            Knowledge::RightBot => Viewpoint::Side(!left),
        }
    }

    /// Whether playing leads from the end of this game to the next one.
    fn continues_after(&self, game: &ShownGame) -> bool {
        self.mode != Mode::Game && game.is_over && game.has_next_game
    }

    fn has_stopped(&self, game: &ShownGame) -> bool {
        game.is_ending(self.step) && !self.continues_after(game)
    }

    fn pause_at(&mut self, step: usize, game: &ShownGame) {
        self.is_playing = false;
        self.go_to(step.min(game.last_step()));
    }

    fn go_to(&mut self, step: usize) {
        self.step = step;
        self.stepped_at = Instant::now();
        self.scroll_row = None;
    }
}
