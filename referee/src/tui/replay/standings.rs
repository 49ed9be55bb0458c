//! The screen between the matches of a watched tournament: the standings or the bracket, and at last the winner.

use std::path::Path;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};
use referee_engine::describe::Leaderboard;
use referee_engine::error::Result;
use referee_engine::spec::Settings;
use referee_engine::store::Summary;
use referee_engine::text;

use crate::print::leaderboard;
use crate::tui::board::{GOOD, STRONG, centred};
use crate::tui::layout::Viewport;
use crate::tui::page::scroll;
use crate::tui::terminal::Terminal;

const SHOWN_FOR: Duration = Duration::from_secs(6);
/// The lines that the headline, the gap under it and the keys take.
const FRAME_HEIGHT: usize = 3;

/// Shows the screen until its time is up or a key ends it. Returns whether to go on watching.
pub(super) fn show(terminal: &mut Terminal, settings: &Settings, summary: &Summary, latest: &str) -> Result<bool> {
    let board = Leaderboard::new(Path::new(""), settings, summary);
    let headline = match summary.is_complete {
        true => Span::styled(winners(&board), GOOD.patch(STRONG)),
        false => Span::styled(latest.to_owned(), STRONG),
    };
    let (mut top, mut leaves_at) = (0, (!summary.is_complete).then(|| Instant::now() + SHOWN_FOR));
    loop {
        // The table is written anew, as it fits itself to the window.
        let (viewport, mut written) = (terminal.viewport()?, anstream::StripStream::new(Vec::new()));
        leaderboard::write_brief(&board, &mut written)?;
        let lines =
            Vec::from_iter(String::from_utf8_lossy(&written.into_inner()).lines().map(|it| Line::from(it.to_owned())));
        let height = viewport.height.saturating_sub(FRAME_HEIGHT);
        let last = lines.len().saturating_sub(height);
        let keys: &[_] = match leaves_at {
            _ if summary.is_complete => &[("q", "results")],
            Some(_) => &[("space", "stay here"), ("n", "next match"), ("q", "results")],
            None => &[("n", "next match"), ("q", "results")],
        };
        let screen = || draw(viewport, headline.clone(), &lines[top.min(last)..], last > 0, keys);
        terminal.draw(viewport.too_small().unwrap_or_else(screen))?;
        let wait = leaves_at.map_or(Duration::MAX, |time| time.saturating_duration_since(Instant::now()));
        match terminal.key(wait)? {
            Some(KeyCode::Char('q' | 'Q')) => return Ok(false),
            Some(KeyCode::Char('n' | 'm') | KeyCode::Enter) => return Ok(!summary.is_complete),
            Some(key) => (top, leaves_at) = (scroll(key, top.min(last), last, height).unwrap_or(top), None),
            None if wait.is_zero() => return Ok(true),
            None => {}
        }
    }
}

fn draw(
    viewport: Viewport,
    headline: Span<'static>,
    text: &[Line<'static>],
    scrolls: bool,
    keys: &[(&str, &str)],
) -> Vec<Line<'static>> {
    let height = viewport.height - FRAME_HEIGHT;
    let mut lines = vec![Line::default(); height.saturating_sub(text.len()) / 2];
    lines.extend([viewport.centre(headline.into()), Line::default()]);
    lines.extend(centred(text.to_vec(), viewport.width));
    lines.resize(viewport.height - 1, Line::default());
    let scrolling = scrolls.then_some((viewport.theme.pick("↑↓", "up/down"), "scroll"));
    lines.push(viewport.keys(&[scrolling.as_slice(), keys].concat()));
    lines
}

fn winners(board: &Leaderboard<'_>) -> String {
    let first = board.standings.rows.iter().filter(|row| row.rank == 1);
    let names = Vec::from_iter(first.map(|row| board.name(row).to_string()));
    match &names[..] {
        _ if board.settings.shard.is_some() => "This shard is finished.".into(),
        [winner] => format!("{winner} wins!"),
        _ => format!("{} share first place.", text::list(names.iter().map(String::as_str), "and")),
    }
}
