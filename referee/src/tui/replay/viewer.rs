//! The replay screen: where in a game it stands, what the keys do, and how it looks.

use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};
use referee_game::Cell;

use super::commentary::Commentary;
use super::showing::{Showing, home, wins_after};
use crate::text;
use crate::views::board::{Boards, FAINT, STRONG, Viewpoint, pan};
use crate::views::screens::layout::{Room, Stage, wrap};
use crate::views::screens::page::{Page, glossary};

/// Shots a second.
const SPEEDS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];
const USUAL_SPEED: usize = 2;
/// An ending stays for as long as this many shots, within limits.
const ENDING_SHOTS: u32 = 16;
const ENDING_TIME: (Duration, Duration) = (Duration::from_millis(500), Duration::from_secs(5));
const LONG_STEP: usize = 10;

const HELP: &[(&str, &str)] = &[
    ("space", "play or pause"),
    ("right, left", "one shot on or back; also > and <"),
    ("page down, page up", "ten shots on or back"),
    ("home, end", "the start or the end of the game; also g and G"),
    ("+, -", "faster or slower"),
    ("n, p", "the next or the previous game"),
    ("v", "see everything, or only what one side knew"),
    ("l", "the whole log of this shot, or the whole fault"),
    ("up, down", "scroll boards that do not fit"),
];
const STORED_HELP: &[(&str, &str)] = &[("esc", "the list of matches and games"), ("q", "quit")];
const LIVE_HELP: &[(&str, &str)] =
    &[("q", "play the rest unwatched, and print the results"), ("ctrl-c", "stop the match, to be resumed later")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Stops at the end of the game.
    Game,
    /// Goes on to the end of the match.
    Match,
    Live,
}

/// What the viewer cannot do by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    NextGame,
    PreviousGame,
    List,
    Quit,
}

pub struct Viewer {
    mode: Mode,
    step: usize,
    stepped_at: Instant,
    is_playing: bool,
    speed: usize,
    /// Whose knowledge is shown: 0 for the bot on the left, in whichever game.
    seat: Option<usize>,
    /// The row that was scrolled to.
    row: Option<usize>,
    page: Option<Page>,
    /// Shown until the next key.
    pub remark: Option<&'static str>,
}

impl Viewer {
    pub fn new(mode: Mode) -> Viewer {
        Viewer {
            mode,
            step: 0,
            stepped_at: Instant::now(),
            is_playing: true,
            speed: USUAL_SPEED,
            seat: None,
            row: None,
            page: None,
            remark: None,
        }
    }

    /// For another game. The speed and the point of view stay.
    pub fn rewind(&mut self) {
        self.go_to(0);
    }

    /// How long until the next step by itself, if there is to be one.
    pub fn patience(&self, showing: &Showing) -> Option<Duration> {
        let beat = Duration::from_secs(1) / SPEEDS[self.speed];
        let wait = match self.step < showing.last_step() {
            true => beat,
            false if self.goes_on_after(showing) => (beat * ENDING_SHOTS).clamp(ENDING_TIME.0, ENDING_TIME.1),
            false => return None,
        };
        (self.is_playing && self.page.is_none()).then(|| wait.saturating_sub(self.stepped_at.elapsed()))
    }

    pub fn advance_if_due(&mut self, showing: &Showing) -> Option<Wish> {
        self.patience(showing).filter(Duration::is_zero)?;
        let is_ending = showing.is_ending(self.step);
        self.go_to((self.step + 1).min(showing.last_step()));
        is_ending.then_some(Wish::NextGame)
    }

    pub fn press(&mut self, key: KeyCode, showing: &Showing, room: Room) -> Option<Wish> {
        self.remark = None;
        if let Some(page) = &mut self.page {
            if !page.press(key, room) {
                self.page = None;
            }
            return None;
        }
        match key {
            KeyCode::Char(' ') if self.has_stopped(showing) => {
                self.is_playing = true;
                self.rewind();
            }
            KeyCode::Char(' ') => self.is_playing = !self.is_playing,
            KeyCode::Right | KeyCode::Char('>' | '.') => self.pause_at(self.step + 1, showing),
            KeyCode::Left | KeyCode::Char('<' | ',') => self.pause_at(self.step.saturating_sub(1), showing),
            KeyCode::PageDown => self.pause_at(self.step + LONG_STEP, showing),
            KeyCode::PageUp => self.pause_at(self.step.saturating_sub(LONG_STEP), showing),
            KeyCode::Home | KeyCode::Char('g') => self.pause_at(0, showing),
            KeyCode::End | KeyCode::Char('G') => self.go_to(showing.last_step()),
            KeyCode::Char('+' | '=') => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            KeyCode::Char('-' | '_') => self.speed = self.speed.saturating_sub(1),
            KeyCode::Up | KeyCode::Down => self.pan(key == KeyCode::Down, showing),
            KeyCode::Char('v') | KeyCode::Tab => {
                self.seat = self.seat.map_or(Some(0), |seat| (seat == 0).then_some(1));
            }
            KeyCode::Char('l') => {
                let lines = Commentary { is_whole: true, ..self.commentary(showing, room) }.lines();
                self.page = Some(Page::new(&showing.facts()[0], lines));
            }
            KeyCode::Char('?' | 'h') | KeyCode::F(1) => {
                let leaving = if self.mode == Mode::Live { LIVE_HELP } else { STORED_HELP };
                self.page = Some(Page::new("Keys", glossary(&[HELP, leaving].concat())));
            }
            KeyCode::Char('n') => return Some(Wish::NextGame),
            KeyCode::Char('p') => return Some(Wish::PreviousGame),
            KeyCode::Esc | KeyCode::Backspace => return Some(Wish::List),
            KeyCode::Char('q' | 'Q') => return Some(Wish::Quit),
            _ => {}
        }
        None
    }

    pub fn draw(&self, showing: &Showing, room: Room) -> Vec<Line<'static>> {
        if let Some(lines) = room.too_small().or_else(|| Some(self.page.as_ref()?.draw(room))) {
            return lines;
        }
        let (left, viewpoint) = (home(&showing.game), self.viewpoint(showing));
        let is_counted = showing.is_ending(self.step);
        let wins = showing.wins_before.map(|wins| if is_counted { wins_after(wins, &showing.game) } else { wins });
        let stage = Stage {
            score: room.score([&showing.names[left], &showing.names[!left]], wins),
            facts: &showing.facts(),
            boards: Boards {
                rules: &showing.rules,
                scene: &showing.position(self.step).scene(viewpoint),
                titles: &showing.titles(viewpoint),
                left,
                pointer: None,
                focus: self.row.and_then(|row| Cell::new(row, 0)),
            },
            keys: &[
                ("space", if self.is_playing && !self.has_stopped(showing) { "pause" } else { "play " }),
                (room.theme.pick("←→", "<>"), "step"),
                ("+-", "speed"),
                ("n/p", "game"),
                ("v", "view"),
                ("g/G", "ends"),
                ("?", "help"),
                ("q", if self.mode == Mode::Live { "results" } else { "quit" }),
            ],
        };
        stage.draw(room, |width, height| {
            let lines = self.commentary(showing, room).lines();
            let mut lines: Vec<Line<'static>> = lines.iter().flat_map(|line| wrap(line, width)).collect();
            let hidden = lines.len().saturating_sub(height - 1);
            lines.resize(height - 1, Line::default());
            lines.push(self.timeline(showing, room, width, hidden));
            lines
        })
    }

    /// Whether it plays and how fast, and how far the game has come.
    fn timeline(&self, showing: &Showing, room: Room, width: usize, hidden_lines: usize) -> Line<'static> {
        let state = match self.is_playing {
            _ if self.has_stopped(showing) => format!("{} the end", room.theme.pick("■", "#")),
            true => format!("{} playing", room.theme.pick("►", ">")),
            false => format!("{} paused", room.theme.pick("‖", "=")),
        };
        let mut line = Line::from(vec![
            Span::styled(format!("{state:<10}"), STRONG),
            Span::styled(format!("{:>2}/s  ", SPEEDS[self.speed]), FAINT),
        ]);
        let (shots, fired) = (showing.game.shots.len(), self.step.min(showing.game.shots.len()));
        let note = match self.remark {
            Some(remark) => remark.to_owned(),
            None if hidden_lines > 0 => format!("l shows {}", text::count(hidden_lines as u64, "more line")),
            None if self.mode != Mode::Live => format!("{fired:>0$} of {shots}", shots.to_string().len()),
            None if !showing.is_over && self.step == shots => "live: waiting for a move".into(),
            None => "live".into(),
        };
        let note = text::shorten(&note, width - line.width() - 2);
        let length = width.saturating_sub(line.width() + note.len() + 2);
        // The length of a live game would give its ending away.
        let done = if self.mode == Mode::Live {
            0
        } else {
            (length * self.step).checked_div(showing.last_step()).unwrap_or(length)
        };
        line.push_span(Span::styled(room.theme.pick("━", "=").repeat(done), STRONG));
        line.extend([room.rule(length - done), Span::raw(format!("  {note}"))]);
        line
    }

    fn commentary<'a>(&self, showing: &'a Showing, room: Room) -> Commentary<'a> {
        Commentary { showing, step: self.step, viewpoint: self.viewpoint(showing), theme: room.theme, is_whole: false }
    }

    fn viewpoint(&self, showing: &Showing) -> Viewpoint {
        let left = home(&showing.game);
        self.seat.map_or(Viewpoint::Everything, |seat| Viewpoint::Side([left, !left][seat]))
    }

    /// Whether playing leads from the end of this game to the next one.
    fn goes_on_after(&self, showing: &Showing) -> bool {
        self.mode != Mode::Game && showing.is_over && showing.has_sequel
    }

    fn has_stopped(&self, showing: &Showing) -> bool {
        showing.is_ending(self.step) && !self.goes_on_after(showing)
    }

    fn pause_at(&mut self, step: usize, showing: &Showing) {
        self.is_playing = false;
        self.go_to(step.min(showing.last_step()));
    }

    fn go_to(&mut self, step: usize) {
        (self.step, self.stepped_at, self.row) = (step, Instant::now(), None);
    }

    fn pan(&mut self, is_down: bool, showing: &Showing) {
        let shot = showing.position(self.step).last_shot().map_or(0, |shot| shot.cell.row());
        self.row = Some(pan(self.row.unwrap_or(shot), is_down, &showing.rules));
    }
}
