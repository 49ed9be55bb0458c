//! The terminal in raw, full-screen mode. It is restored on every exit, a panic included.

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
use referee_engine::error::{Error, Result, cause};
use referee_engine::system::{Cancel, suspend_self};

use super::board::Theme;
use super::viewport::Viewport;

/// How soon an interrupt is noticed.
pub(super) const TICK: Duration = Duration::from_millis(50);

/// A terminal that is gone counts as the hang-up signal that comes with it, whichever is noticed first.
const HUNG_UP: Error = Error::Interrupted;

static IS_RAW: AtomicBool = AtomicBool::new(false);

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
        restore_terminal_on_panic();
        let output = BufWriter::with_capacity(64 * 1024, io::stdout());
        let screen = ratatui::Terminal::new(CrosstermBackend::new(output)).map_err(unusable)?;
        let (sender, inputs) = mpsc::channel();
        // It is made before raw mode begins, so that dropping it restores the terminal if a later step fails.
        let terminal = Terminal {
            screen: ManuallyDrop::new(screen),
            theme: Theme::detect(),
            inputs,
            typed_ahead: None,
            cancel: cancel.clone(),
        };
        enter_raw_screen().map_err(unusable)?;
        let cancel = cancel.clone();
        // Not joined: crossterm never returns from reading a terminal that has hung up.
        thread::Builder::new().spawn(move || read_keys(&sender, &cancel)).map_err(unusable)?;
        Ok(terminal)
    }

    pub(super) fn viewport(&self) -> Result<Viewport> {
        let size = self.screen.size().map_err(unusable)?;
        Ok(Viewport { width: size.width.into(), height: size.height.into(), theme: self.theme })
    }

    pub(super) fn draw(&mut self, lines: Vec<Line<'_>>) -> Result<()> {
        let has_colour = self.theme.has_colour;
        let drawn = self.screen.draw(|frame| {
            frame.render_widget(Text::from(lines), frame.area());
            if !has_colour {
                for cell in &mut frame.buffer_mut().content {
                    cell.set_fg(Color::Reset).set_bg(Color::Reset);
                }
            }
        });
        drawn.map_err(unusable)?;
        Ok(())
    }

    /// The next key. `None` once the time is up, or when the screen must be drawn again.
    pub(super) fn key(&mut self, timeout: Duration) -> Result<Option<KeyCode>> {
        let started = Instant::now();
        loop {
            self.cancel.check()?;
            if let Some(key) = self.typed_ahead.take() {
                return Ok(Some(key));
            }
            let time_left = timeout.saturating_sub(started.elapsed());
            match self.inputs.recv_timeout(time_left.min(TICK)) {
                Ok(Input::Key(key)) => return Ok(Some(key)),
                Ok(Input::Resize) => {}
                Ok(Input::Repaint) => self.repaint()?,
                Ok(Input::Suspend) => self.suspend()?,
                Err(RecvTimeoutError::Disconnected) => return Err(HUNG_UP),
                Err(RecvTimeoutError::Timeout) if !has_terminal() => return Err(HUNG_UP),
                Err(RecvTimeoutError::Timeout) if time_left > TICK => continue,
                Err(RecvTimeoutError::Timeout) => {}
            }
            return Ok(None);
        }
    }

    /// Pauses so that the screen can be read. A key ends the pause, and is kept for the next call of `key`.
    pub(super) fn wait_or_key(&mut self, time: Duration) -> Result<()> {
        self.typed_ahead = self.key(time)?;
        Ok(())
    }

    /// Gives the terminal back to the shell, and returns when the shell lets the program go on.
    fn suspend(&mut self) -> Result<()> {
        restore_terminal();
        suspend_self().map_err(unusable)?;
        enter_raw_screen().map_err(unusable)?;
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
        restore_terminal();
    }
}

fn enter_raw_screen() -> io::Result<()> {
    IS_RAW.store(true, Ordering::SeqCst);
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All))
}

/// Acts only once, as leaving the screen again would move the cursor back over a panic's message.
fn restore_terminal() {
    if IS_RAW.swap(false, Ordering::SeqCst) {
        let _ = terminal::disable_raw_mode();
        let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
    }
}

/// Restores the terminal before a panic's message is printed, or the message would vanish with the screen.
fn restore_terminal_on_panic() {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print_message = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore_terminal();
            print_message(panic);
        }));
    });
}

fn read_keys(inputs: &Sender<Input>, cancel: &Cancel) {
    loop {
        // What is typed after the screen has closed is for the shell.
        if !IS_RAW.load(Ordering::SeqCst) {
            thread::sleep(TICK);
            continue;
        }
        let input = match next_event() {
            Ok(Some(Event::Key(key))) => translate(key, cancel),
            Ok(Some(Event::Resize(..))) => Some(Input::Resize),
            Ok(_) => None,
            Err(_) => return,
        };
        let Some(input) = input else { continue };
        if inputs.send(input).is_err() {
            return;
        }
    }
}

/// Waits for one tick at most.
fn next_event() -> io::Result<Option<Event>> {
    if event::poll(TICK)? { Ok(Some(event::read()?)) } else { Ok(None) }
}

/// In raw mode the terminal does not act on control keys such as Ctrl-C, so that is done here.
fn translate(key: KeyEvent, cancel: &Cancel) -> Option<Input> {
    // Windows also reports the release of each key.
    if key.is_release() {
        return None;
    }
    // Windows reports AltGr, which many keyboards need for `[` and `]`, as Ctrl with Alt.
    let is_control = key.modifiers.contains(KeyModifiers::CONTROL) && !key.modifiers.contains(KeyModifiers::ALT);
    match key.code {
        KeyCode::Char(letter) if is_control => match letter {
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

fn unusable(error: io::Error) -> Error {
    if has_terminal() { Error::Failed(format!("cannot use the terminal: {}", cause(&error))) } else { HUNG_UP }
}

#[cfg(test)]
mod tests {
    use ratatui::crossterm::event::KeyEventKind;

    use super::*;

    #[test]
    fn a_key_acts_when_it_is_pressed_or_held_and_altgr_is_no_ctrl() {
        let is_key = |modifiers, kind| {
            let key = KeyEvent::new_with_kind(KeyCode::Char(']'), modifiers, kind);
            matches!(translate(key, &Cancel::default()), Some(Input::Key(KeyCode::Char(']'))))
        };
        let kinds = [KeyEventKind::Press, KeyEventKind::Repeat, KeyEventKind::Release];
        assert_eq!(kinds.map(|kind| is_key(KeyModifiers::NONE, kind)), [true, true, false]);
        assert!(is_key(KeyModifiers::CONTROL | KeyModifiers::ALT, KeyEventKind::Press));
    }

    /// Runs itself again on a pseudo-terminal, and panics there.
    #[test]
    #[cfg(target_os = "linux")]
    fn a_panic_gives_the_terminal_back_before_it_is_reported() {
        use std::fs::File;
        use std::io::Read;
        use std::process::Command;

        use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
        use rustix::termios::{LocalModes, tcgetattr};

        const IS_CHILD: &str = "REFEREE_TEST_PANICS";
        if env::var_os(IS_CHILD).is_some() {
            let _terminal = Terminal::open(&Cancel::default()).unwrap();
            panic!("with the screen open");
        }
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&master).unwrap();
        unlockpt(&master).unwrap();
        let name = ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
        let open_terminal = || File::options().read(true).write(true).open(&name).unwrap();
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--exact", thread::current().name().unwrap(), "--nocapture"])
            .envs([(IS_CHILD, "1"), ("TERM", "xterm"), ("RUST_BACKTRACE", "0")])
            .stdin(open_terminal())
            .stdout(open_terminal())
            .stderr(open_terminal())
            .spawn()
            .unwrap();
        let mut master = File::from(master);
        let mut output = Vec::new();
        // The end of a pseudo-terminal's output is an error.
        let _ = master.read_to_end(&mut output);
        assert!(!child.wait().unwrap().success());

        let output = String::from_utf8(output).unwrap();
        let entered = output.rfind("\x1b[?1049h");
        let left = output.rfind("\x1b[?1049l");
        let reported = output.rfind("with the screen open");
        assert!(entered.is_some() && entered < left && left < reported, "{output:?}");
        assert!(tcgetattr(&master).unwrap().local_modes.contains(LocalModes::ICANON | LocalModes::ECHO));
    }
}
