//! An entrant's links, words and modes do not reach the organiser's files through the referee.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use referee_engine::prepare::intake::{Original, Submission, is_submission};
use rustix::fs::inotify;
use serde_json::Value;

use crate::sandbox::{as_each_user, contest};
use crate::support::*;

#[test]
fn the_referee_opens_nothing_for_a_bot_that_the_bot_may_not_read() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    contest(&arena, "games = 1", "");
    arena.write("private/marks.py", "#!/bin/sh\n");
    arena.shell("chmod +x private/marks.py").exits(0);
    let marks = "../../private/marks.py";
    let absolute = quote(&arena.path("private/marks.py").to_string_lossy());
    let links = format!("ln -s {marks} x; ln -s {marks} x.py; ln -s ../../private d; mkfifo pipe pipe.py");
    for (name, command, build) in [
        ("words", scripted(&format!("--at other --log {marks} --log {absolute}")), "true"),
        ("links", scripted("--at other --log x.py --log d/marks.py --log pipe.py"), &links),
        ("program", marks.into(), "true"),
        ("linked", "./x".into(), &links),
        ("piped", "./pipe".into(), &links),
    ] {
        arena.write(
            &format!("entries/{name}/bot.toml"),
            format!("command = {}\nbuild = 'sh make'", Value::from(command)),
        );
        arena.write(&format!("entries/{name}/make"), build);
    }
    let watcher = inotify::init(inotify::CreateFlags::NONBLOCK | inotify::CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&watcher, arena.path("private"), inotify::WatchFlags::OPEN).unwrap();
    let was_opened = || rustix::io::read(&watcher, &mut [0; 1024]).is_ok();

    let board = arena.json("tournament cup.toml --sandbox --seed 1");
    assert!(!was_opened());
    let reasons = column(board["excluded"].as_array().unwrap(), "reason");
    assert_eq!(reasons.len(), 3);
    assert_eq!(reasons.iter().filter(|reason| reason.contains("is outside the sandbox")).count(), 2);
    fs::read(arena.path("private/marks.py")).unwrap();
    assert!(was_opened());
}

#[test]
fn a_link_to_a_database_that_is_in_use_leaves_its_lock_alone() {
    let arena = Arena::new();
    let database = rusqlite::Connection::open(arena.path("marks.db")).unwrap();
    database.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE marks (mark)").unwrap();
    let file = format!(":{} ", fs::metadata(arena.path("marks.db")).unwrap().ino());
    let owner = format!(" {} ", std::process::id());
    let is_ours = |lock: &str| lock.contains(&file) && lock.contains(&owner);
    // The list can skip a line while other locks come and go.
    let is_locked = || fs::read_to_string("/proc/locks").unwrap().lines().any(is_ours);
    eventually("the database is locked", is_locked);
    for name in ["bot", "bot.py", "bot.zip"] {
        symlink("marks.db", arena.path(name)).unwrap();
        is_submission(&arena.path(name));
        assert!(Submission::read(&Original::Alone(arena.path(name)), None).is_err());
    }
    eventually("the database is still locked", is_locked);
}

#[test]
fn whatever_modes_a_build_leaves_its_folder_can_be_read_and_removed() {
    as_each_user(|new_arena| {
        for status in [0, 1] {
            let arena = new_arena();
            contest(&arena, "games = 1", "");
            arena.write("secret", "");
            let bot_file = fs::read_to_string(arena.path("entries/rival/bot.toml")).unwrap();
            arena.write("entries/odd/bot.toml", bot_file + "\nbuild = 'sh make'");
            let script = "mkdir d; touch d/f f; ln -s ../../secret link; chmod 000 d/f f; chmod 555 d";
            arena.write("entries/odd/make", format!("{script}; exit {status}"));
            arena.hand_over();
            arena.shell("chmod 400 secret").exits(0);
            arena.ok("tournament cup.toml --sandbox --seed 1");
            let mode = |name: &str| fs::metadata(arena.path(name)).unwrap().mode() & 0o7700;
            let modes = ["entries/odd/d", "entries/odd/d/f", "entries/odd/f", "secret"].map(mode);
            assert_eq!(modes, [0o700, 0o600, 0o600, 0o400]);
        }
    });
}

#[test]
fn removing_a_folder_follows_no_link_and_minds_no_mode() {
    let arena = Arena::new();
    arena.write("kept/file", "");
    arena.shell("mkdir -p top/d; touch top/d/f; ln -s ../kept top/link; ln -s kept link; chmod 0 top/d top").exits(0);
    for name in ["top", "link", "missing"] {
        referee_engine::prepare::remove_folder(&arena.path(name)).unwrap();
        assert!(arena.path(name).symlink_metadata().is_err());
    }
    assert!(arena.path("kept/file").exists());
}
