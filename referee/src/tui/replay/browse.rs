//! Browsing an archive: going back and forth between the list of its games and the viewer.

use std::time::Duration;

use referee_engine::error::Result;

use super::archive::{Archive, GameIndex, Start};
use super::picker::{Choice, Picker};
use super::viewer::{Action, Mode, Viewer};
use crate::tui::terminal::Terminal;

/// Returns when the user quits. The archive holds at least one game.
pub fn browse(terminal: &mut Terminal, archive: &dyn Archive, start: Start) -> Result<()> {
    let mut picker = Picker::default();
    let mut next = Choice::Open(start);
    while let Choice::Open(screen) = next {
        next = match screen {
            Start::List => pick(terminal, archive, &mut picker)?,
            Start::Match(index) => view(terminal, archive, &mut picker, index, Mode::Match, None)?,
            Start::Game(index) => view(terminal, archive, &mut picker, index, Mode::Game, None)?,
            Start::Shot(index, shot) => view(terminal, archive, &mut picker, index, Mode::Game, Some(shot))?,
        };
    }
    Ok(())
}

fn pick(terminal: &mut Terminal, archive: &dyn Archive, picker: &mut Picker) -> Result<Choice> {
    loop {
        let viewport = terminal.viewport()?;
        terminal.draw(picker.draw(archive, viewport)?)?;
        let Some(key) = terminal.key(Duration::MAX)? else { continue };
        if let Some(choice) = picker.press(key, archive, viewport) {
            return Ok(choice);
        }
    }
}

/// Shows games from `index` on. If the user goes back to the list, `picker` is moved to the game on the screen.
fn view(
    terminal: &mut Terminal,
    archive: &dyn Archive,
    picker: &mut Picker,
    mut index: GameIndex,
    mode: Mode,
    shot: Option<usize>,
) -> Result<Choice> {
    let mut viewer = Viewer::new(mode);
    let mut game = archive.shown_game_with_score(index)?;
    if let Some(shot) = shot {
        viewer.show_shot(shot, &game);
    }
    loop {
        let wanted = match viewer.update(terminal, &game, Duration::MAX)? {
            None | Some(Action::EndOfMatch) => continue,
            Some(Action::Quit) => return Ok(Choice::Quit),
            Some(Action::List) => {
                *picker = Picker { index, is_on_games: index.game > 0 || mode == Mode::Game };
                return Ok(Choice::Open(Start::List));
            }
            Some(Action::NextGame) => archive.after(index).ok_or("this is the last game"),
            Some(Action::PreviousGame) => archive.before(index).ok_or("this is the first game"),
        };
        match wanted {
            Ok(wanted) => {
                index = wanted;
                game = archive.shown_game_with_score(index)?;
                viewer.rewind();
            }
            Err(notice) => viewer.notice = Some(notice),
        }
    }
}
