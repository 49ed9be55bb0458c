//! The screen between the matches of a watched tournament: the standings or the bracket, and at last the winner.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use ratatui::crossterm::event::KeyCode;
use ratatui::text::{Line, Span};
use referee_engine::describe::Leaderboard;
use referee_engine::error::Result;
use referee_engine::spec::Mode;
use referee_engine::text;

use crate::print::leaderboard;
use crate::tui::board::{GOOD, STRONG, centred};
use crate::tui::page::scroll;
use crate::tui::terminal::Terminal;
use crate::tui::viewport::Viewport;

const SHOWN_FOR: Duration = Duration::from_secs(6);
/// The lines that the headline, the gap under it and the keys take.
const FRAME_HEIGHT: usize = 3;

/// Shows the screen until its time is up or a key ends it. Returns `Break` if the user has seen enough of the run.
pub(super) fn show(terminal: &mut Terminal, board: &Leaderboard<'_>, latest_result: &str) -> Result<ControlFlow<()>> {
    let is_final = board.summary.is_complete;
    let headline = if is_final {
        Span::styled(winners(board), GOOD.patch(STRONG))
    } else {
        Span::styled(latest_result.to_owned(), STRONG)
    };
    let mut closes_at = if is_final { None } else { Some(Instant::now() + SHOWN_FOR) };
    let mut top = 0;
    loop {
        let viewport = terminal.viewport()?;
        // The table is written anew each time, as it fits itself to the window.
        let table = table_lines(board)?;
        let height = viewport.height.saturating_sub(FRAME_HEIGHT);
        let hidden = table.len().saturating_sub(height);

        let mut keys = Vec::new();
        if hidden > 0 {
            keys.push((viewport.theme.pick("↑↓", "up/down"), "scroll"));
        }
        if closes_at.is_some() {
            keys.push(("space", "stay here"));
        }
        if !is_final {
            keys.push(("n", "next match"));
        }
        keys.push(("q", "results"));
        terminal.draw(draw(viewport, headline.clone(), &table[top.min(hidden)..], &keys))?;

        let wait = closes_at.map_or(Duration::MAX, |time| time.saturating_duration_since(Instant::now()));
        match terminal.key(wait)? {
            Some(KeyCode::Char('q' | 'Q')) => return Ok(ControlFlow::Break(())),
            Some(KeyCode::Char('n' | 'm') | KeyCode::Enter) if is_final => return Ok(ControlFlow::Break(())),
            Some(KeyCode::Char('n' | 'm') | KeyCode::Enter) => return Ok(ControlFlow::Continue(())),
            Some(key) => {
                top = scroll(key, top.min(hidden), hidden, height).unwrap_or(top);
                closes_at = None;
            }
            None if wait.is_zero() => return Ok(ControlFlow::Continue(())),
            None => {}
        }
    }
}

/// The leaderboard as it is printed, without its colours.
fn table_lines(board: &Leaderboard<'_>) -> Result<Vec<Line<'static>>> {
    let mut stream = anstream::StripStream::new(Vec::new());
    leaderboard::write_brief(board, &mut stream)?;
    let bytes = stream.into_inner();
    Ok(String::from_utf8_lossy(&bytes).lines().map(|line| Line::from(line.to_owned())).collect())
}

fn draw(
    viewport: Viewport,
    headline: Span<'static>,
    table: &[Line<'static>],
    keys: &[(&str, &str)],
) -> Vec<Line<'static>> {
    if let Some(lines) = viewport.too_small() {
        return lines;
    }
    let top_margin = (viewport.height - FRAME_HEIGHT).saturating_sub(table.len()) / 2;
    let mut lines = vec![Line::default(); top_margin];
    lines.push(viewport.centre(headline.into()));
    lines.push(Line::default());
    lines.extend(centred(table.to_vec(), viewport.width));
    lines.resize(viewport.height - 1, Line::default());
    lines.push(viewport.keys(keys));
    lines
}

fn winners(board: &Leaderboard<'_>) -> String {
    if board.contest.mode().and_then(Mode::shard).is_some() {
        return "This shard is finished.".into();
    }
    let first = board.standings.rows.iter().filter(|row| row.rank == 1);
    let names: Vec<String> = first.map(|row| board.name(row).to_string()).collect();
    match &names[..] {
        [winner] => format!("{winner} wins!"),
        _ => format!("{} share first place.", text::list(names.iter().map(String::as_str), "and")),
    }
}
