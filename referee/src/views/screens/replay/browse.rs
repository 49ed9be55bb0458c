//! Going between the list and the games of an archive.

use super::archive::{Archive, Slot};
use super::picker::{Choice, Picker};
use super::viewer::{Mode, Viewer, Wish};
use crate::error::Result;
use crate::views::screens::Terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    List,
    /// From this game to the end of its match.
    Match(Slot),
    Game(Slot),
}

/// Returns when the user quits. The archive holds at least one game.
pub fn browse(terminal: &mut Terminal, archive: &dyn Archive, mut start: Start) -> Result<()> {
    let mut picker = Picker::new(Slot::default(), false);
    loop {
        let left_at = match start {
            Start::List => match pick(terminal, archive, &mut picker)? {
                Choice::Open(chosen) => {
                    start = chosen;
                    continue;
                }
                Choice::Quit => None,
            },
            Start::Match(slot) => view(terminal, archive, slot, Mode::Match)?,
            Start::Game(slot) => view(terminal, archive, slot, Mode::Game)?,
        };
        let Some(slot) = left_at else { return Ok(()) };
        picker = Picker::new(slot, slot.game > 0 || matches!(start, Start::Game(_)));
        start = Start::List;
    }
}

fn pick(terminal: &mut Terminal, archive: &dyn Archive, picker: &mut Picker) -> Result<Choice> {
    loop {
        let room = terminal.room()?;
        terminal.draw(picker.draw(archive, room)?)?;
        if let Some(choice) = terminal.key(None)?.and_then(|key| picker.press(key, archive, room)) {
            return Ok(choice);
        }
    }
}

/// Returns the game that was on the screen when the user asked for the list, or `None` to quit.
fn view(terminal: &mut Terminal, archive: &dyn Archive, mut slot: Slot, mode: Mode) -> Result<Option<Slot>> {
    let (mut viewer, mut showing) = (Viewer::new(mode), archive.scored_showing(slot)?);
    loop {
        let room = terminal.room()?;
        terminal.draw(viewer.draw(&showing, room))?;
        let wish = match terminal.key(viewer.patience(&showing))? {
            Some(key) => viewer.press(key, &showing, room),
            None => viewer.advance_if_due(&showing),
        };
        let wanted = match wish {
            None => continue,
            Some(Wish::Quit) => return Ok(None),
            Some(Wish::List) => return Ok(Some(slot)),
            Some(Wish::NextGame) => archive.after(slot).ok_or("this is the last game"),
            Some(Wish::PreviousGame) => archive.before(slot).ok_or("this is the first game"),
        };
        match wanted {
            Ok(wanted) => {
                (slot, showing) = (wanted, archive.scored_showing(wanted)?);
                viewer.rewind();
            }
            Err(remark) => viewer.remark = Some(remark),
        }
    }
}
