//! The list of matches, and beside it the games of the chosen one.

use std::ops::Range;

use ratatui::crossterm::event::KeyCode;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use referee_game::protocol::Reason;

use super::archive::{Archive, Slot};
use super::browse::Start;
use super::showing::home;
use crate::error::Result;
use crate::record::{GameRecord, MatchScore};
use crate::text;
use crate::views::board::{BAD, FAINT, SEATS, STRONG, centred};
use crate::views::screens::layout::{Room, column};
use crate::views::screens::page::scroll;

/// The heading, the lists' titles and rules, and the keys.
const FRAME: usize = 6;
const WIDEST_LIST: usize = 56;
const GAP: &str = "  ";

pub enum Choice {
    Open(Start),
    Quit,
}

pub struct Picker {
    slot: Slot,
    is_on_games: bool,
}

impl Picker {
    pub fn new(slot: Slot, is_on_games: bool) -> Picker {
        Picker { slot, is_on_games }
    }

    pub fn press(&mut self, key: KeyCode, archive: &dyn Archive, room: Room) -> Option<Choice> {
        let (Slot { bout, game }, page) = (self.slot, room.height.saturating_sub(FRAME));
        match key {
            KeyCode::Enter | KeyCode::Char(' ') => {
                return Some(Choice::Open(if self.is_on_games {
                    Start::Game(self.slot)
                } else {
                    Start::Match(self.slot)
                }));
            }
            KeyCode::Char('q' | 'Q') => return Some(Choice::Quit),
            KeyCode::Esc if !self.is_on_games => return Some(Choice::Quit),
            KeyCode::Left | KeyCode::Esc | KeyCode::Char('<' | 'h') => {
                *self = Picker::new(Slot { bout, game: 0 }, false)
            }
            KeyCode::Right | KeyCode::Char('>' | 'l') => self.is_on_games = true,
            KeyCode::Tab => *self = Picker::new(Slot { bout, game: 0 }, !self.is_on_games),
            _ if self.is_on_games => self.slot.game = scroll(key, game, archive.games_in(bout) - 1, page)?,
            _ => self.slot.bout = scroll(key, bout, archive.matches().len() - 1, page)?,
        }
        None
    }

    pub fn draw(&self, archive: &dyn Archive, room: Room) -> Result<Vec<Line<'static>>> {
        if let Some(lines) = room.too_small() {
            return Ok(lines);
        }
        let (width, height) = (((room.width - 2 - GAP.len()) / 2).min(WIDEST_LIST), room.height - FRAME);
        let (Slot { bout, game }, matches) = (self.slot, archive.matches());
        let list = List { room, width, height };

        let shown = list.part(matches.len(), bout);
        let digits = matches[shown.clone()].iter().map(|score| score.id.to_string().len()).max().unwrap_or(1);
        let rows = matches[shown.clone()].iter().map(|score| match_row(archive, score, digits, room, width));
        let title = format!("Match {} of {}", bout + 1, matches.len());
        let left = list.draw(&title, rows, Some(bout - shown.start), !self.is_on_games);

        let shown = list.part(archive.games_in(bout), game);
        let games = archive.list(bout, shown.clone())?;
        let digits = games.iter().map(|game| game.id.to_string().len()).max().unwrap_or(1);
        let rows = games.iter().map(|game| game_row(archive, game, digits, width));
        let title = format!("{}, by id", text::count(archive.games_in(bout) as u64, "game"));
        let right = list.draw(&title, rows, self.is_on_games.then_some(game - shown.start), self.is_on_games);

        let join = |(left, right): (Line<'static>, Line<'static>)| [left.spans, vec![GAP.into()], right.spans].concat();
        let total = matches.iter().map(|score| u64::from(score.games)).sum();
        let mut lines = vec![
            room.centre(Span::styled(text::shorten(&text::path(archive.path()), room.width - 2), STRONG).into()),
            room.centre(room.facts(&[text::count(matches.len() as u64, "match"), text::count(total, "game")])),
            Line::default(),
        ];
        lines.extend(centred(left.into_iter().zip(right).map(join).map(Line::from).collect(), room.width));
        lines.push(room.keys(&[
            (room.theme.pick("↑↓", "up/down"), "choose"),
            (room.theme.pick("←→", "<>"), "matches or games"),
            ("enter", if self.is_on_games { "watch the game " } else { "watch the match" }),
            ("q", "quit"),
        ]));
        Ok(lines)
    }
}

struct List {
    room: Room,
    width: usize,
    height: usize,
}

impl List {
    /// The rows in view, with the chosen one in the middle where it can be.
    fn part(&self, total: usize, chosen: usize) -> Range<usize> {
        let start = chosen.saturating_sub(self.height / 2).min(total.saturating_sub(self.height));
        start..total.min(start + self.height)
    }

    fn draw(
        &self,
        title: &str,
        rows: impl Iterator<Item = Vec<Span<'static>>>,
        chosen: Option<usize>,
        has_focus: bool,
    ) -> Vec<Line<'static>> {
        let title = column(title, self.width, if has_focus { STRONG } else { FAINT });
        let mut lines = vec![title.into(), self.room.rule(self.width).into()];
        for (index, row) in rows.enumerate() {
            let is_chosen = chosen == Some(index);
            let mut line = Line::from(Span::raw(if is_chosen { self.room.theme.pick("► ", "> ") } else { "  " }));
            line.extend(row);
            line.push_span(" ".repeat(self.width.saturating_sub(line.width())));
            line.spans.iter_mut().filter(|_| is_chosen && has_focus).for_each(|span| span.style = STRONG.reversed());
            lines.push(line);
        }
        lines.resize(2 + self.height, " ".repeat(self.width).into());
        lines
    }
}

fn match_row(archive: &dyn Archive, score: &MatchScore, digits: usize, room: Room, width: usize) -> Vec<Span<'static>> {
    let wins = format!(" {:>3}{}{:<3} ", score.wins[0], room.theme.pick("–", "-"), score.wins[1]);
    let name_width = (width.saturating_sub(digits + 4 + wins.chars().count()) / 2).max(2);
    let [left, right] = [0, 1].map(|seat| {
        let is_ahead = score.wins[seat] > score.wins[1 - seat];
        column(&archive.name(score.bots[seat]), name_width, if is_ahead { SEATS[seat] } else { SEATS[seat].not_bold() })
    });
    vec![Span::styled(format!("{:>digits$}  ", score.id), FAINT), left, wins.into(), right]
}

fn game_row(archive: &dyn Archive, game: &GameRecord, digits: usize, width: usize) -> Vec<Span<'static>> {
    let (how, style) = match (game.winner, game.reason) {
        (Some(winner), Reason::Sunk) => {
            (format!("won in {}", text::count(game.shots_by(winner).count() as u64, "shot")), Style::new())
        }
        (Some(_), reason) => (format!("won: {reason}"), BAD),
        (None, reason) => (format!("lost: {reason}"), BAD),
    };
    let room = width.saturating_sub(digits + 5);
    let how = text::shorten(&how, room * 2 / 3 + 1);
    let (name, seat) = game.winner.map_or(("both".into(), BAD), |winner| {
        (archive.name(game.bots[winner]), SEATS[usize::from(winner != home(game))])
    });
    vec![
        Span::styled(format!("{:>digits$}  ", game.id), FAINT),
        Span::styled(text::shorten(&name, room.saturating_sub(how.len())), seat),
        Span::styled(format!(" {how}"), style),
    ]
}
