//! Commands and files as Windows has them.

use std::path::Path;
use std::{env, fs};

use serde_json::Value;

use crate::class::zip;
use crate::support::*;

fn copy_scripted_bot(arena: &Arena, path: &str) {
    arena.write(path, fs::read(scripted_bot()).unwrap());
}

/// Plays the folder `mine` with this command and this PATH, and returns how that went.
fn play(arena: &Arena, command: &str, search_path: &[&Path]) -> Ran {
    arena.write("mine/bot.toml", format!("command = {}", Value::from(command)));
    arena.run_with("PATH", env::join_paths(search_path).unwrap(), "match mine hunt --games 1 --size 5 --start-ms 60000")
}

#[track_caller]
fn assert_plays(arena: &Arena, command: &str, search_path: &[&Path]) {
    play(arena, command, search_path).exits(0);
    assert_eq!(arena.games("")[0]["faults"], serde_json::json!([]), "{command}");
}

#[test]
fn a_program_is_found_however_its_path_is_written() {
    let arena = Arena::new();
    for path in ["mine/bot.exe", "mine/out dir/other.exe", "tools/tool.exe"] {
        copy_scripted_bot(&arena, path);
    }
    // What a build on Linux left behind does not get in the way.
    arena.write("mine/bot", b"\x7fELF");
    let absolute = format!("\"{}\"", arena.path(r"mine\out dir\other.exe").display());
    for command in ["./bot", r".\bot.exe", "bot", "BOT.EXE", r#""out dir\other""#, r"..\tools\tool", "tool", &absolute]
    {
        assert_plays(&arena, command, &[&arena.path("tools")]);
    }
    assert_plays(&arena, r#"bot --at hello --log C:\new\table --log "say \"hi\"""#, &[]);
    assert_has(&arena.ok("logs --bot mine"), r#"C:\new\table | say "hi""#);
    arena.ok(r"match 'tools\tool.exe' '.\mine\' --games 1");
}

#[test]
fn a_cmd_launcher_passes_its_arguments_on_and_ends_with_the_match() {
    let arena = Arena::new();
    copy_scripted_bot(&arena, "some tools/real.exe");
    // Node installs a shell script and a launcher side by side.
    arena.write("some tools/npm", "#!/bin/sh\n");
    arena.write("some tools/npm.cmd", "@echo off\r\n\"%~dp0real.exe\" %*\r\n");
    assert_plays(&arena, "npm --at hello --log 'two words' --log a&b --at exit --hang", &[&arena.path("some tools")]);
    assert_has(&arena.ok("logs --bot mine"), "two words | a&b");
    assert_eq!(arena.processes(), []);
}

#[test]
fn python3_is_found_under_its_windows_names_and_the_stores_stub_is_named() {
    let arena = Arena::new();
    let store = arena.path(r"Microsoft\WindowsApps");
    let real = arena.path("Python");
    let launcher = arena.path("Windows");
    for name in ["python", "python3"] {
        arena.write(&format!("Microsoft/WindowsApps/{name}.cmd"), "@exit 9009\r\n");
    }
    for path in ["Python/python.exe", "Windows/py.exe"] {
        copy_scripted_bot(&arena, path);
    }
    play(&arena, "python3", &[&store]).exits(2).says("only the Microsoft Store's stub").says("python.org");
    assert_plays(&arena, "python3", &[&store, &real]);
    assert_plays(&arena, "python3", &[&store, &launcher]);
}

#[test]
fn what_windows_cannot_start_is_explained() {
    let arena = Arena::new();
    arena.write("mine/bot.js", "");
    arena.write("mine/linux", b"\x7fELF");
    for (command, cause) in [
        ("./bot.js", "Begin the command with its interpreter"),
        ("./linux", "was built for Linux"),
        (r"out\nothing", r"there is no `out\nothing`"),
        ("node bot.js > log", "put the command in a .cmd file"),
    ] {
        play(&arena, command, &[]).exits(2).says(cause);
    }
    arena.write("mine/bot.toml", r#"command = "C:\Python\python.exe bot.py""#);
    arena.run("check mine").exits(2).says("single quotes");
}

#[test]
fn an_archive_with_names_that_windows_would_misread_is_refused() {
    let arena = Arena::new();
    for (name, cause) in [
        ("C:escaped", "allows no file named `C:escaped`"),
        ("bot.py:hidden", "allows no file named"),
        (".. /escaped", "allows no file named"),
        ("data/NUL.txt", "allows no file named `NUL.txt`"),
        ("Bot.py", "differ only in letter case"),
    ] {
        arena.write("bot.zip", zip(&[("bot.py", "input()"), (name, "")]));
        arena.run("check bot.zip").exits(2).says(cause);
    }
}

#[test]
fn python_reads_and_writes_utf_8() {
    if !has_program("python3") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new python mine");
    let source = fs::read_to_string(arena.path("mine/bot.py")).unwrap();
    arena.write("mine/bot.py", source + "\nprint('é✕', file=sys.stderr)\n");
    arena.ok("match mine hunt --games 1 --move-ms 30000 --start-ms 60000");
    assert_has(&arena.ok("logs --bot mine"), "é✕");
}
