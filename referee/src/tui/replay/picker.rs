//! The lists of an archive's matches and games, from which the user picks one to watch.

use std::ops::Range;

use ratatui::crossterm::event::KeyCode;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use referee_engine::error::Result;
use referee_engine::record::{GameRecord, MatchScore};
use referee_engine::text;
use referee_game::protocol::Reason;

use super::archive::{Archive, GameIndex, Start};
use crate::tui::board::{BAD, FAINT, PLAYER_STYLES, STRONG, centred, padded};
use crate::tui::page::scroll;
use crate::tui::viewport::{Viewport, column};

/// The lines that the heading, the lists' titles and rules, and the keys take.
const FRAME_HEIGHT: usize = 6;
const MAX_LIST_WIDTH: usize = 56;
const GAP: &str = "  ";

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
        let GameIndex { match_index, game } = self.index;
        let page = viewport.height.saturating_sub(FRAME_HEIGHT);
        match key {
            KeyCode::Enter | KeyCode::Char(' ') if self.is_on_games => {
                return Some(Choice::Open(Start::Game(self.index)));
            }
            KeyCode::Enter | KeyCode::Char(' ') => return Some(Choice::Open(Start::Match(self.index))),
            KeyCode::Char('q' | 'Q') => return Some(Choice::Quit),
            KeyCode::Esc if !self.is_on_games => return Some(Choice::Quit),
            KeyCode::Left | KeyCode::Esc | KeyCode::Char('<' | 'h') => self.go_to_matches(),
            KeyCode::Right | KeyCode::Char('>' | 'l') => self.is_on_games = true,
            KeyCode::Tab if self.is_on_games => self.go_to_matches(),
            KeyCode::Tab => self.is_on_games = true,
            _ if self.is_on_games => self.index.game = scroll(key, game, archive.games_in(match_index) - 1, page)?,
            _ => self.index.match_index = scroll(key, match_index, archive.matches().len() - 1, page)?,
        }
        None
    }

    fn go_to_matches(&mut self) {
        self.index.game = 0;
        self.is_on_games = false;
    }

    pub fn draw(&self, archive: &dyn Archive, viewport: Viewport) -> Result<Vec<Line<'static>>> {
        if let Some(lines) = viewport.too_small() {
            return Ok(lines);
        }
        let width = ((viewport.width - 2 - GAP.len()) / 2).min(MAX_LIST_WIDTH);
        let list = List { viewport, width, height: viewport.height - FRAME_HEIGHT };
        let mut both_lists = self.draw_matches(archive, &list);
        for (line, games_line) in both_lists.iter_mut().zip(self.draw_games(archive, &list)?) {
            line.push_span(GAP);
            line.extend(games_line);
        }

        let matches = archive.matches();
        let games = matches.iter().map(|score| u64::from(score.games)).sum();
        let path = Span::styled(text::shorten(&text::path(archive.path()), viewport.width - 2), STRONG);
        let counts = viewport.facts(&[text::count(matches.len() as u64, "match"), text::count(games, "game")]);
        let mut lines = vec![viewport.centre(path.into()), viewport.centre(counts), Line::default()];
        lines.extend(centred(both_lists, viewport.width));
        lines.push(viewport.keys(&[
            (viewport.theme.pick("↑↓", "up/down"), "choose"),
            (viewport.theme.pick("←→", "<>"), "matches or games"),
            ("enter", if self.is_on_games { "watch the game " } else { "watch the match" }),
            ("q", "quit"),
        ]));
        Ok(lines)
    }

    fn draw_matches(&self, archive: &dyn Archive, list: &List) -> Vec<Line<'static>> {
        let matches = archive.matches();
        let chosen = self.index.match_index;
        let visible = list.visible(matches.len(), chosen);
        let rows = match_rows(archive, &matches[visible.clone()], list);
        let title = format!("Match {} of {}", chosen + 1, matches.len());
        list.draw(&title, rows, Some(chosen - visible.start), !self.is_on_games)
    }

    fn draw_games(&self, archive: &dyn Archive, list: &List) -> Result<Vec<Line<'static>>> {
        let total = archive.games_in(self.index.match_index);
        let visible = list.visible(total, self.index.game);
        let games = archive.list(self.index.match_index, visible.clone())?;
        let id_width = games.iter().map(|game| game.id.to_string().len()).max().unwrap_or(1);
        let rows = games.iter().map(|game| game_row(archive, game, id_width, list.width)).collect();
        let title = format!("{}, by id", text::count(total as u64, "game"));
        let chosen = self.is_on_games.then_some(self.index.game - visible.start);
        Ok(list.draw(&title, rows, chosen, self.is_on_games))
    }
}

type Row = Vec<Span<'static>>;

/// The space for one of the two lists.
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

    fn draw(&self, title: &str, rows: Vec<Row>, chosen: Option<usize>, has_focus: bool) -> Vec<Line<'static>> {
        let title = column(title, self.width, if has_focus { STRONG } else { FAINT });
        let mut lines = vec![title.into(), self.viewport.rule(self.width).into()];
        for (index, row) in rows.into_iter().enumerate() {
            let is_chosen = chosen == Some(index);
            let mut line = Line::from(Span::raw(if is_chosen { self.viewport.theme.pick("► ", "> ") } else { "  " }));
            line.extend(row);
            let mut line = padded(line, self.width);
            if is_chosen && has_focus {
                for span in &mut line.spans {
                    span.style = STRONG.reversed();
                }
            }
            lines.push(line);
        }
        lines.resize(2 + self.height, " ".repeat(self.width).into());
        lines
    }
}

fn match_rows(archive: &dyn Archive, scores: &[MatchScore], list: &List) -> Vec<Row> {
    let dash = list.viewport.theme.pick("–", "-");
    let wins_text = |score: &MatchScore| format!(" {:>3}{dash}{:<3} ", score.wins[0], score.wins[1]);
    let id_width = scores.iter().map(|score| score.id.to_string().len()).max().unwrap_or(1);
    let wins_width = scores.iter().map(|score| wins_text(score).chars().count()).max().unwrap_or(0);
    let name_width = (list.width.saturating_sub(id_width + 4 + wins_width) / 2).max(2);
    let names: Vec<[String; 2]> = scores.iter().map(|score| score.bots.map(|bot| archive.name(bot))).collect();
    let short_names = text::shorten_apart(names.iter().flatten().map(String::as_str), name_width);

    let mut rows = Vec::new();
    for (score, names) in scores.iter().zip(&names) {
        let name = |player: usize| {
            let is_ahead = score.wins[player] > score.wins[1 - player];
            let style = if is_ahead { PLAYER_STYLES[player] } else { PLAYER_STYLES[player].not_bold() };
            column(&short_names[names[player].as_str()], name_width, style)
        };
        let id = Span::styled(format!("{:>id_width$}  ", score.id), FAINT);
        rows.push(vec![id, name(0), wins_text(score).into(), name(1)]);
    }
    rows
}

/// Such as `12  hunt won in 51 shots`.
fn game_row(archive: &dyn Archive, game: &GameRecord, id_width: usize, width: usize) -> Row {
    let (outcome, outcome_style) = match (game.winner, game.reason) {
        (Some(winner), Reason::Sunk) => {
            let shots = text::count(game.shots_by(winner).count() as u64, "shot");
            (format!("won in {shots}"), Style::new())
        }
        (Some(_), reason) => (format!("won: {reason}"), BAD),
        (None, reason) => (format!("lost: {reason}"), BAD),
    };
    let available = width.saturating_sub(id_width + 5);
    let outcome = text::shorten(&outcome, available * 2 / 3 + 1);
    let name_width = available.saturating_sub(outcome.len());
    let name = match game.winner {
        Some(winner) => {
            let names = game.bots.map(|bot| archive.name(bot));
            let [name, _] = text::shorten_pair([&names[winner], &names[!winner]], name_width);
            Span::styled(text::shorten(&name, name_width), PLAYER_STYLES[usize::from(winner != game.home())])
        }
        None => Span::styled(text::shorten("both", name_width), BAD),
    };
    let id = Span::styled(format!("{:>id_width$}  ", game.id), FAINT);
    vec![id, name, Span::styled(format!(" {outcome}"), outcome_style)]
}
