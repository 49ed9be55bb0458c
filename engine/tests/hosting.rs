//! Holding bots and builds, and starting them with remembered languages.
//!
//! A supervisor is a copy of the running program, so this has a `main` of its own in place of the test harness.
#![expect(clippy::unwrap_used, reason = "a test")]

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{fs, thread};

use referee_engine::play::{Bot, Player};
use referee_engine::prepare::{Host, PreparedBot, current_languages};
use referee_engine::spec::{BotSpec, Command, Conditions, Kind, Limits, Recording};
use referee_engine::system::{Cancel, Pause, run_supervisor_if_asked};
use referee_game::{Preset, Side};
use referee_process::{Child, Ending, Launch, Program, Scratch, sys};

/// The limit of each thing that is held. It is held for longer.
const LIMIT: Duration = Duration::from_millis(1500);

fn main() -> ExitCode {
    if let Some(code) = run_supervisor_if_asked() {
        return code;
    }
    if cfg!(unix) {
        thread::scope(|scope| {
            scope.spawn(a_held_bot_waits_with_its_rival_and_is_charged_nothing);
            scope.spawn(a_held_build_stands_still_and_one_that_sleeps_is_idle);
        });
    }
    ExitCode::SUCCESS
}

#[derive(Default)]
struct Rival {
    was_paused: bool,
    is_paused: bool,
}

impl Pause for Rival {
    fn pause(&mut self) {
        self.was_paused = true;
        self.is_paused = true;
    }

    fn resume(&mut self) {
        self.is_paused = false;
    }
}

fn a_held_bot_waits_with_its_rival_and_is_charged_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let limits = Limits::new(false, |key| (key == "start_ms").then_some(LIMIT.as_millis() as u64));
    let rules = Preset::Classic.draft(10, 10).validate().unwrap();
    let conditions = Conditions { games: 1, sandbox: false, rules, limits, python_packages: Vec::new() };
    let prepared = in_a_remembered_language(folder.path(), &limits);
    let instance = prepared.instance().unwrap();
    let cancel = Cancel::default();
    let mut bot = Bot::new(&instance, &conditions, Recording { wire: false, heat: false }, &cancel);
    let mut rival = Rival::default();

    cancel.hold();
    let began = Instant::now();
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(LIMIT);
            cancel.release();
        });
        let ((), took) = bot.prepare(Side::First, &mut rival).unwrap();
        assert!(took + LIMIT / 2 < began.elapsed());
    });
    assert!(began.elapsed() >= LIMIT && rival.was_paused && !rival.is_paused);

    bot.ask_anything(serde_json::json!({"type": "future"})).unwrap();
    cancel.hold();
    cancel.set();
    assert!(bot.ask_anything(serde_json::json!({"type": "future"})).unwrap_err().into_fault().is_err());
}

/// A bot whose interpreter is on the remembered PATH alone, and that answers only if it has the remembered variables.
fn in_a_remembered_language(folder: &Path, limits: &Limits) -> PreparedBot {
    let files = folder.join("files");
    fs::create_dir(&files).unwrap();
    fs::write(files.join("bot"), "while read m; do [ $VIRTUAL_ENV$GOROOT$CARGO_HOME = kept+own ] && echo {}; done")
        .unwrap();
    sys::make_link(Path::new("/bin/sh"), &folder.join("rare")).unwrap();
    let env = [("GOROOT".into(), "+own".into())].into();
    let command = Command { argv: vec!["rare".into(), "bot".into()], env, ..Command::default() };
    let spec = BotSpec::new("rare".into(), Kind::Command(command));
    let prepare = |host| PreparedBot::protected(spec.clone(), &files, &folder.join("work"), &host, limits).ok();
    assert!(prepare(Host::survey(false, &[]).unwrap()).is_none());

    let mut languages = current_languages();
    languages.0.remove("CARGO_HOME");
    languages.0.insert("PATH".into(), folder.to_str().unwrap().into());
    languages.0.insert("VIRTUAL_ENV".into(), "kept".into());
    languages.0.insert("GOROOT".into(), "+overridden".into());
    prepare(Host::with_languages(false, &[], &languages).unwrap()).unwrap()
}

fn a_held_build_stands_still_and_one_that_sleeps_is_idle() {
    let folder = tempfile::tempdir().unwrap();
    let launch = Launch {
        program: Program::At("/bin/sh".into()),
        arguments: vec!["-c".into(), "read line; : >done".into()],
        dir: folder.path().to_owned(),
        ..Launch::default()
    };
    let cancel = Cancel::default();
    let mut scratch = Scratch::default();
    let mut child = Child::start(&launch, &mut scratch, 0, &cancel).unwrap();
    // It sleeps for as long as its stdin is open.
    thread::scope(|scope| {
        let waiter = scope.spawn(|| {
            let began = Instant::now();
            while !cancel.is_idle() && began.elapsed() < Duration::from_secs(30) {
                thread::sleep(Duration::from_millis(5));
            }
            let was_idle = cancel.is_idle();
            cancel.hold();
            thread::sleep(LIMIT);
            cancel.release();
            was_idle
        });
        let began = Instant::now();
        assert_eq!(child.await_work(LIMIT, &mut |_| {}, &mut |_| {}).unwrap(), None);
        assert!(waiter.join().unwrap() && !cancel.is_idle());
        assert!(began.elapsed() > LIMIT * 3 / 2);
    });

    cancel.hold();
    child.pause();
    child.close_stdin();
    thread::scope(|scope| {
        scope.spawn(|| {
            thread::sleep(Duration::from_millis(100));
            let is_done = folder.path().join("done").exists();
            cancel.release();
            assert!(!is_done);
        });
        assert_eq!(child.await_work(LIMIT * 20, &mut |_| {}, &mut |_| {}).unwrap(), Some(Ending::SUCCESS));
    });
}
