//! `--watch`. The screen has a thread of its own, so that drawing never holds a move up.

use std::{panic, thread};

use referee_engine::error::{Error, Result};
use referee_engine::play::{Broadcast, Feed, News};
use referee_engine::results::{Contest, View};
use referee_engine::system::Cancel;

use crate::print::console;
use crate::tui::replay::{self, ShownGame, Watch, plain};
use crate::tui::{Terminal, has_terminal};

/// Shows the run until the user leaves the screen. Returns when both the run and the screen have ended.
pub fn while_playing(
    contest: &Contest,
    view: &View,
    kind: Watch,
    cancel: &Cancel,
    play: impl FnOnce(Broadcast) -> Result<()>,
) -> Result<()> {
    let (broadcast, feed) = Broadcast::open();
    let show = move || show(contest, view, kind, cancel, feed).inspect_err(|_| cancel.set());
    thread::scope(|scope| {
        let screen = thread::Builder::new().spawn_scoped(scope, show).map_err(Error::no_thread)?;
        let played = play(broadcast);
        let shown = screen.join().unwrap_or_else(|panic| panic::resume_unwind(panic));
        // A failed screen interrupts the run, so in that case its error is the one to report.
        match played {
            Ok(()) | Err(Error::Interrupted) if shown.is_err() => shown,
            played => played,
        }
    })
}

fn show(contest: &Contest, view: &View, kind: Watch, cancel: &Cancel, feed: Feed) -> Result<()> {
    if has_terminal() {
        // The progress bar starts when the feed is dropped, so the terminal must be given back before that.
        let mut terminal = Terminal::open(cancel)?;
        return replay::watch(&mut terminal, contest, view, kind, &feed);
    }
    for news in &feed.news {
        if let News::Ending(game) = news {
            console::print(|out| plain::write(out, &ShownGame::new(contest, *game), None))?;
            feed.allow_next_game();
        }
    }
    Ok(())
}
