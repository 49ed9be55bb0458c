//! `--watch`. The screen has a thread of its own, so that drawing never holds a move up.

use std::{panic, thread};

use referee_engine::error::{Error, Result};
use referee_engine::play::{Broadcast, Feed, News, RunContext};

use crate::print::console;
use crate::tui::replay::{self, ShownGame, Watch, plain};
use crate::tui::{Terminal, has_terminal};

/// Shows the run until the user leaves the screen. Returns when both the run and the screen have ended.
pub fn while_playing(context: RunContext<'_>, kind: Watch, play: impl FnOnce(Broadcast) -> Result<()>) -> Result<()> {
    let (broadcast, feed) = Broadcast::open();
    let show = move || show(context, kind, feed).inspect_err(|_| context.cancel.set());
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

fn show(RunContext { settings, cancel, .. }: RunContext<'_>, kind: Watch, feed: Feed) -> Result<()> {
    if has_terminal() {
        // The progress bar starts when the feed is dropped, so the terminal must be given back before that.
        let mut terminal = Terminal::open(cancel)?;
        return replay::watch(&mut terminal, settings, kind, &feed);
    }
    for news in &feed.news {
        if let News::Ending(game) = news {
            console::print(|out| plain::write(out, &ShownGame::new(settings, *game)))?;
            feed.allow_next_game();
        }
    }
    Ok(())
}
