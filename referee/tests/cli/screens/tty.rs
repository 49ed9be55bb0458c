//! The referee on a pseudo-terminal, with an emulator to read its screen.

use std::io::{Read, Write};
use std::num::NonZeroU16;
use std::process::Child;

use pty_process::Size;
use pty_process::blocking::{Command, Pty, open};
use rustix::process::{Pid, Signal, kill_process};
use rustix::termios::{LocalModes, tcgetattr};

use crate::support::{Arena, REFEREE, eventually};

pub const UP: &str = "\x1b[A";
pub const DOWN: &str = "\x1b[B";
pub const RIGHT: &str = "\x1b[C";
pub const LEFT: &str = "\x1b[D";
pub const BACKSPACE: &str = "\x7f";
pub const CTRL_C: &str = "\x03";

pub struct Tty {
    pty: Pty,
    child: Child,
    emulator: vt100::Parser,
    /// The start of a character that a read has cut in two.
    unfinished: Vec<u8>,
}

impl Tty {
    /// At 80x24.
    pub fn start(arena: &Arena, arguments: &str) -> Tty {
        Tty::start_with(arena, arguments, &[("LC_ALL", "C.UTF-8")])
    }

    pub fn start_with(arena: &Arena, arguments: &str, variables: &[(&str, &str)]) -> Tty {
        let model = arena.command(arguments);
        let (pty, pts) = open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        rustix::io::ioctl_fionbio(&pty, true).unwrap();
        let mut command =
            Command::new(REFEREE).args(model.get_args()).current_dir(arena.path("")).env_remove("CLICOLOR");
        for (name, value) in model.get_envs() {
            command = if let Some(value) = value { command.env(name, value) } else { command.env_remove(name) };
        }
        let child = command.env("TERM", "xterm-256color").envs(variables.iter().copied()).spawn(pts).unwrap();
        Tty { pty, child, emulator: vt100::Parser::new(size(24), size(80), 0), unfinished: Vec::new() }
    }

    pub fn press(&mut self, keys: &str) -> &mut Tty {
        self.pty.write_all(keys.as_bytes()).unwrap();
        self
    }

    pub fn resize(&mut self, width: u16, height: u16) -> &mut Tty {
        self.emulator.set_size(size(height), size(width));
        self.pty.resize(Size::new(height, width)).unwrap();
        self
    }

    pub fn signal(&mut self, signal: Signal) -> &mut Tty {
        kill_process(Pid::from_child(&self.child), signal).unwrap();
        self
    }

    pub fn screen(&mut self) -> &vt100::Screen {
        // It ends on an error: there is no more for now, or the other end has closed.
        let _ = self.pty.read_to_end(&mut self.unfinished);
        let whole = str::from_utf8(&self.unfinished).map_or_else(|error| error.valid_up_to(), str::len);
        self.emulator.process(self.unfinished.drain(..whole).as_slice());
        self.emulator.screen()
    }

    pub fn text(&mut self) -> String {
        self.screen().contents()
    }

    #[track_caller]
    pub fn shows(&mut self, words: &str) -> &mut Tty {
        self.shows_one_of(&[words]);
        self
    }

    /// Waits for any of these, and returns the index of the first that is there.
    #[track_caller]
    pub fn shows_one_of(&mut self, choices: &[&str]) -> usize {
        let mut found = None;
        eventually(&format!("the screen shows one of {choices:?}"), || {
            let text = self.text();
            found = choices.iter().position(|words| text.contains(words));
            found.is_some()
        });
        found.unwrap()
    }

    /// Waits for the exit, and checks that the terminal is as it was found.
    #[track_caller]
    pub fn exits(&mut self, code: i32) -> &mut Tty {
        eventually("the referee exits", || {
            self.screen();
            self.child.try_wait().unwrap().is_some()
        });
        assert_eq!(self.child.wait().unwrap().code(), Some(code));
        assert!(!self.screen().alternate_screen() && !self.screen().hide_cursor());
        let cooked = LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        assert!(tcgetattr(&self.pty).unwrap().local_modes.contains(cooked));
        self
    }
}

impl Drop for Tty {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("The screen:\n{}", self.text());
        }
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn size(cells: u16) -> NonZeroU16 {
    NonZeroU16::new(cells).unwrap()
}
