//! The terminal while a screen has it. It is put back on every exit, a panic included.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::mem::ManuallyDrop;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};
use std::{env, panic, thread};

use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::crossterm::terminal::{self, Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use ratatui::crossterm::{cursor, execute};
use ratatui::style::Color;
use ratatui::text::{Line, Text};

use super::layout::Room;
use crate::error::{Error, Result, cause};
use crate::process::{self, Cancel};
use crate::views::board::Theme;

/// How soon an interrupt is noticed.
pub(super) const TICK: Duration = Duration::from_millis(50);

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Whether there is a keyboard to read and a screen to draw on.
pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal() && env::var_os("TERM").is_none_or(|name| name != "dumb")
}

enum Input {
    Key(KeyCode),
    Resize,
    Repaint,
    Suspend,
}

pub struct Terminal {
    /// Never dropped, as that would print to a terminal that may be gone, and panic.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    theme: Theme,
    inputs: Receiver<Input>,
    typed_ahead: Option<KeyCode>,
    cancel: Cancel,
}

impl Terminal {
    /// Ctrl-C sets `cancel`, even while nobody asks for a key.
    pub fn open(cancel: &Cancel) -> Result<Terminal> {
        static PANIC_HOOK: Once = Once::new();
        PANIC_HOOK.call_once(|| {
            let report = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                give_back();
                report(panic);
            }));
        });
        let screen = ratatui::Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(64 * 1024, io::stdout())));
        let (screen, (sender, inputs)) = (ManuallyDrop::new(screen.map_err(unusable)?), mpsc::channel());
        let terminal = Terminal { screen, theme: Theme::detect(), inputs, typed_ahead: None, cancel: cancel.clone() };
        take().map_err(unusable)?;
        let cancel = cancel.clone();
        // Not joined: crossterm never returns from reading a terminal that has hung up.
        thread::Builder::new().spawn(move || read_keys(&sender, &cancel)).map_err(unusable)?;
        Ok(terminal)
    }

    pub(super) fn room(&self) -> Result<Room> {
        let size = self.screen.size().map_err(unusable)?;
        Ok(Room { width: size.width.into(), height: size.height.into(), theme: self.theme })
    }

    pub(super) fn draw(&mut self, lines: Vec<Line<'_>>) -> Result<()> {
        let has_colour = self.theme.has_colour;
        let drawn = self.screen.draw(|frame| {
            frame.render_widget(Text::from(lines), frame.area());
            for cell in frame.buffer_mut().content.iter_mut().filter(|_| !has_colour) {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        });
        drawn.map(drop).map_err(unusable)
    }

    /// The next key. `None` once the time is up, or when the screen must be drawn again.
    pub(super) fn key(&mut self, patience: Option<Duration>) -> Result<Option<KeyCode>> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        loop {
            self.cancel.check()?;
            if let Some(key) = self.typed_ahead.take() {
                return Ok(Some(key));
            }
            let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            match self.inputs.recv_timeout(left.min(TICK)) {
                Ok(Input::Key(key)) => return Ok(Some(key)),
                Ok(Input::Resize) => return Ok(None),
                Ok(Input::Repaint) => return self.repaint().map(|()| None),
                Ok(Input::Suspend) => return self.suspend().map(|()| None),
                Err(RecvTimeoutError::Timeout) if has_terminal() && left > TICK => {}
                Err(RecvTimeoutError::Timeout) if has_terminal() => return Ok(None),
                Err(_) => return Err(Error::Interrupted),
            }
        }
    }

    /// Lets the screen be seen for a moment. A key cuts that short, and is kept.
    pub(super) fn linger(&mut self, time: Duration) -> Result<()> {
        self.typed_ahead = self.key(Some(time))?;
        Ok(())
    }

    fn suspend(&mut self) -> Result<()> {
        give_back();
        process::suspend_self().and_then(|()| take()).map_err(unusable)?;
        self.repaint()
    }

    fn repaint(&mut self) -> Result<()> {
        // Forgetting the last frame makes the next one write every cell.
        self.screen.swap_buffers();
        execute!(io::stdout(), Clear(ClearType::All)).map_err(unusable)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn take() -> io::Result<()> {
    IS_TAKEN.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))
}

/// Only once, as leaving the screen again would move the cursor back over a panic's message.
fn give_back() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
    }
}

fn read_keys(inputs: &Sender<Input>, cancel: &Cancel) {
    // What is typed after the screen has closed is for the shell.
    while let Ok(is_ready) = if IS_TAKEN.load(Ordering::SeqCst) { event::poll(TICK) } else { idle() } {
        let input = match is_ready.then(event::read) {
            Some(Ok(Event::Key(key))) => translate(key, cancel),
            Some(Ok(Event::Resize(..))) => Some(Input::Resize),
            Some(Err(_)) => return,
            _ => None,
        };
        if input.is_some_and(|input| inputs.send(input).is_err()) {
            return;
        }
    }
}

fn idle() -> io::Result<bool> {
    thread::sleep(TICK);
    Ok(false)
}

/// In raw mode the control keys are ours to honour.
fn translate(key: KeyEvent, cancel: &Cancel) -> Option<Input> {
    match key.code {
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => match letter {
            'c' => {
                cancel.set();
                None
            }
            'z' => Some(Input::Suspend),
            'l' => Some(Input::Repaint),
            'd' => Some(Input::Key(KeyCode::Esc)),
            'h' => Some(Input::Key(KeyCode::Backspace)),
            'j' => Some(Input::Key(KeyCode::Enter)),
            _ => None,
        },
        code => Some(Input::Key(code)),
    }
}

/// A terminal that has been closed is an interrupt, like the hang-up signal that comes with it.
fn unusable(error: io::Error) -> Error {
    match has_terminal() {
        true => Error::Failed(format!("cannot use the terminal: {}", cause(&error))),
        false => Error::Interrupted,
    }
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::io::Read;
    use std::process::Command;

    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    use rustix::termios::{LocalModes, tcgetattr};

    use super::*;

    const IS_CHILD: &str = "REFEREE_TEST_PANICS";

    /// Runs itself again on a pseudo-terminal, and panics there.
    #[test]
    fn a_panic_gives_the_terminal_back_before_it_is_reported() {
        if env::var_os(IS_CHILD).is_some() {
            let _terminal = Terminal::open(&Cancel::default()).unwrap();
            panic!("with the screen open");
        }
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let end = || File::options().read(true).write(true).open(&name).unwrap();
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
            .envs([(IS_CHILD, "1"), ("TERM", "xterm"), ("RUST_BACKTRACE", "0")])
            .stdin(end())
            .stdout(end())
            .stderr(end())
            .spawn()
            .unwrap();
        let (mut master, mut output) = (File::from(master), Vec::new());
        // The end of a pseudo-terminal's output is an error.
        let _ = master.read_to_end(&mut output);
        assert!(!child.wait().unwrap().success());

        let output = String::from_utf8(output).unwrap();
        let [entered, left, reported] =
            ["\x1b[?1049h", "\x1b[?1049l", "with the screen open"].map(|it| output.rfind(it));
        assert!(entered.is_some() && entered < left && left < reported, "{output:?}");
        assert!(tcgetattr(&master).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO));
    }
}
