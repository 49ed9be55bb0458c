//! Browsing an archive: the list of its matches and games, from which one is opened in the viewer.

use std::ops::Range;
use std::time::Duration;

use ratatui::crossterm::event::KeyCode;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use referee_engine::error::Result;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::text;
use referee_game::protocol::Reason;

use super::archive::{Archive, GameIndex, Start};
use super::viewer::{Action, Mode, Viewer};
use crate::tui::board::{BAD, FAINT, PLAYER_STYLES, STRONG, centred};
use crate::tui::layout::{Viewport, column};
use crate::tui::page::scroll;
use crate::tui::terminal::Terminal;

/// The lines that the heading, the lists' titles and rules, and the keys take.
const FRAME_HEIGHT: usize = 6;
const MAX_LIST_WIDTH: usize = 56;
const GAP: &str = "  ";

/// Returns when the user quits. The archive holds at least one game.
pub fn browse(terminal: &mut Terminal, archive: &dyn Archive, mut start: Start) -> Result<()> {
    let mut picker = Picker::default();
    loop {
        let (index, mode) = match start {
            Start::Match(index) => (index, Mode::Match),
            Start::Game(index) => (index, Mode::Game),
            Start::List => {
                let viewport = terminal.viewport()?;
                terminal.draw(picker.draw(archive, viewport)?)?;
                match terminal.key(Duration::MAX)?.and_then(|key| picker.press(key, archive, viewport)) {
                    Some(Choice::Open(chosen)) => start = chosen,
                    Some(Choice::Quit) => return Ok(()),
                    None => {}
                }
                continue;
            }
        };
        let Some(index) = view(terminal, archive, index, mode)? else { return Ok(()) };
        picker = Picker { index, is_on_games: index.game > 0 || mode == Mode::Game };
        start = Start::List;
    }
}

/// Returns the game that was on the screen when the user asked for the list, or `None` to quit.
fn view(terminal: &mut Terminal, archive: &dyn Archive, mut index: GameIndex, mode: Mode) -> Result<Option<GameIndex>> {
    let (mut viewer, mut game) = (Viewer::new(mode), archive.shown_game_with_score(index)?);
    loop {
        let wanted = match viewer.update(terminal, &game, Duration::MAX)? {
            None | Some(Action::EndOfMatch) => continue,
            Some(Action::Quit) => return Ok(None),
            Some(Action::List) => return Ok(Some(index)),
            Some(Action::NextGame) => archive.after(index).ok_or("this is the last game"),
            Some(Action::PreviousGame) => archive.before(index).ok_or("this is the first game"),
        };
        match wanted {
            Ok(wanted) => {
                (index, game) = (wanted, archive.shown_game_with_score(wanted)?);
                viewer.rewind();
            }
            Err(notice) => viewer.notice = Some(notice),
        }
    }
}

pub enum Choice {
    Open(Start),
    Quit,
}

#[derive(Default)]
pub struct Picker {
    pub index: GameIndex,
    /// Whether the keys move in the list of games, and not in the list of matches.
    pub is_on_games: bool,
}

impl Picker {
    pub fn press(&mut self, key: KeyCode, archive: &dyn Archive, viewport: Viewport) -> Option<Choice> {
        let (GameIndex { match_index, game }, page) = (self.index, viewport.height.saturating_sub(FRAME_HEIGHT));
        match key {
            KeyCode::Enter | KeyCode::Char(' ') if self.is_on_games => {
                return Some(Choice::Open(Start::Game(self.index)));
            }
            KeyCode::Enter | KeyCode::Char(' ') => return Some(Choice::Open(Start::Match(self.index))),
            KeyCode::Char('q' | 'Q') => return Some(Choice::Quit),
            KeyCode::Esc if !self.is_on_games => return Some(Choice::Quit),
            KeyCode::Left | KeyCode::Esc | KeyCode::Char('<' | 'h') => (self.index.game, self.is_on_games) = (0, false),
            KeyCode::Right | KeyCode::Char('>' | 'l') => self.is_on_games = true,
            KeyCode::Tab => (self.index.game, self.is_on_games) = (0, !self.is_on_games),
            _ if self.is_on_games => self.index.game = scroll(key, game, archive.games_in(match_index) - 1, page)?,
            _ => self.index.match_index = scroll(key, match_index, archive.matches().len() - 1, page)?,
        }
        None
    }

    pub fn draw(&self, archive: &dyn Archive, viewport: Viewport) -> Result<Vec<Line<'static>>> {
        if let Some(lines) = viewport.too_small() {
            return Ok(lines);
        }
        let (width, height) =
            (((viewport.width - 2 - GAP.len()) / 2).min(MAX_LIST_WIDTH), viewport.height - FRAME_HEIGHT);
        let (GameIndex { match_index, game }, matches) = (self.index, archive.matches());
        let list = List { viewport, width, height };

        let shown = list.visible(matches.len(), match_index);
        let digits = matches[shown.clone()].iter().map(|score| score.id.to_string().len()).max().unwrap_or(1);
        let rows = match_rows(archive, &matches[shown.clone()], digits, &list).into_iter();
        let title = format!("Match {} of {}", match_index + 1, matches.len());
        let left = list.draw(&title, rows, Some(match_index - shown.start), !self.is_on_games);

        let shown = list.visible(archive.games_in(match_index), game);
        let games = archive.list(match_index, shown.clone())?;
        let digits = games.iter().map(|game| game.id.to_string().len()).max().unwrap_or(1);
        let rows = games.iter().map(|game| game_row(archive, game, digits, width));
        let title = format!("{}, by id", text::count(archive.games_in(match_index) as u64, "game"));
        let right = list.draw(&title, rows, self.is_on_games.then_some(game - shown.start), self.is_on_games);

        let join = |(left, right): (Line<'static>, Line<'static>)| [left.spans, vec![GAP.into()], right.spans].concat();
        let total = matches.iter().map(|score| u64::from(score.games)).sum();
        let path = Span::styled(text::shorten(&text::path(archive.path()), viewport.width - 2), STRONG);
        let counts = viewport.facts(&[text::count(matches.len() as u64, "match"), text::count(total, "game")]);
        let mut lines = vec![viewport.centre(path.into()), viewport.centre(counts), Line::default()];
        lines.extend(centred(left.into_iter().zip(right).map(join).map(Line::from).collect(), viewport.width));
        lines.push(viewport.keys(&[
            (viewport.theme.pick("↑↓", "up/down"), "choose"),
            (viewport.theme.pick("←→", "<>"), "matches or games"),
            ("enter", if self.is_on_games { "watch the game " } else { "watch the match" }),
            ("q", "quit"),
        ]));
        Ok(lines)
    }
}

struct List {
    viewport: Viewport,
    width: usize,
    height: usize,
}

impl List {
    /// The rows in view, with the chosen one in the middle where it can be.
    fn visible(&self, total: usize, chosen: usize) -> Range<usize> {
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
        let mut lines = vec![title.into(), self.viewport.rule(self.width).into()];
        for (index, row) in rows.enumerate() {
            let is_chosen = chosen == Some(index);
            let mut line = Line::from(Span::raw(if is_chosen { self.viewport.theme.pick("► ", "> ") } else { "  " }));
            line.extend(row);
            line.push_span(" ".repeat(self.width.saturating_sub(line.width())));
            line.spans.iter_mut().filter(|_| is_chosen && has_focus).for_each(|span| span.style = STRONG.reversed());
            lines.push(line);
        }
        lines.resize(2 + self.height, " ".repeat(self.width).into());
        lines
    }
}

fn match_rows(archive: &dyn Archive, scores: &[MatchScore], digits: usize, list: &List) -> Vec<Vec<Span<'static>>> {
    let dash = list.viewport.theme.pick("–", "-");
    let wins = |score: &MatchScore| format!(" {:>3}{dash}{:<3} ", score.wins[0], score.wins[1]);
    let wins_width = scores.iter().map(|score| wins(score).chars().count()).max().unwrap_or(0);
    let name_width = (list.width.saturating_sub(digits + 4 + wins_width) / 2).max(2);
    let names: Vec<[String; 2]> = scores.iter().map(|score| score.bots.map(|bot| archive.name(bot))).collect();
    let short = text::shorten_apart(names.iter().flatten().map(String::as_str), name_width);
    let row = |(score, names): (&MatchScore, &[String; 2])| {
        let [left, right] = [0, 1].map(|player| {
            let is_ahead = score.wins[player] > score.wins[1 - player];
            let style = if is_ahead { PLAYER_STYLES[player] } else { PLAYER_STYLES[player].not_bold() };
            column(&short[names[player].as_str()], name_width, style)
        });
        vec![Span::styled(format!("{:>digits$}  ", score.id), FAINT), left, wins(score).into(), right]
    };
    scores.iter().zip(&names).map(row).collect()
}

fn game_row(archive: &dyn Archive, game: &GameRecord, digits: usize, width: usize) -> Vec<Span<'static>> {
    let (how, style) = match (game.winner, game.reason) {
        (Some(winner), Reason::Sunk) => {
            (format!("won in {}", text::count(game.shots_by(winner).count() as u64, "shot")), Style::new())
        }
        (Some(_), reason) => (format!("won: {reason}"), BAD),
        (None, reason) => (format!("lost: {reason}"), BAD),
    };
    let available = width.saturating_sub(digits + 5);
    let how = text::shorten(&how, available * 2 / 3 + 1);
    let (name, name_style) = game.winner.map_or(("both".into(), BAD), |winner| {
        let names = [winner, !winner].map(|side| archive.name(game.bots[side]));
        let [name, _] = text::shorten_pair([&names[0], &names[1]], available.saturating_sub(how.len()));
        (name, PLAYER_STYLES[usize::from(winner != game.home())])
    });
    vec![
        Span::styled(format!("{:>digits$}  ", game.id), FAINT),
        Span::styled(text::shorten(&name, available.saturating_sub(how.len())), name_style),
        Span::styled(format!(" {how}"), style),
    ]
}
