//! The organiser's `python_packages`, libraries that are missing, and what a copy of a bot must still have.

use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::class::zip;
use crate::support::*;

fn starter(file: &str) -> String {
    fs::read_to_string(repository().join("bots/starters").join(file)).unwrap()
}

/// A package named `aim`, in a folder from which pip can install without a network.
fn write_wheel(arena: &Arena, version: &str) {
    let record = format!("aim-{version}.dist-info");
    let wheel = zip(&[
        ("aim.py", &format!("VERSION = '{version}'")),
        (&format!("{record}/METADATA"), &format!("Metadata-Version: 2.1\nName: aim\nVersion: {version}\n")),
        (&format!("{record}/WHEEL"), "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"),
        (&format!("{record}/RECORD"), ""),
    ]);
    arena.write(&format!("wheels/aim-{version}-py3-none-any.whl"), wheel);
}

fn run_with_wheels(arena: &Arena, arguments: &str) -> Ran {
    // Pip splits this variable at spaces, so the path is written as an address.
    let wheels = format!("file://{}", arena.path("wheels").display()).replace(' ', "%20");
    arena.command(arguments).env("PIP_NO_INDEX", "1").env("PIP_FIND_LINKS", wheels).output().unwrap().into()
}

fn write_python_bot(arena: &Arena, name: &str, settings: &str, first: &str) {
    arena.write(&format!("{name}/bot.toml"), settings);
    arena.write(
        &format!("{name}/bot.py"),
        starter("python/bot.py").replace("import json\n", &format!("import json\n{first}\n")),
    );
}

#[test]
#[ignore = "pip is slow, so it runs with --ignored"]
fn a_ladders_packages_serve_every_bot_and_come_back_as_they_were() {
    if !has_program("python3") || !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    let run = |arguments: &str| run_with_wheels(&arena, arguments);
    write_wheel(&arena, "1.0");
    arena.write("course.toml", "python_packages = ['aim']\nsandbox = true\ngames = 2\nlimits.move_ms = 30000");
    run("ladder new lab --from course.toml --size 5").exits(0).says("Installing aim");

    let uses_aim = "import aim; assert aim.VERSION == '1.0'";
    write_python_bot(&arena, "venv", "command = '.venv/bin/python bot.py'", uses_aim);
    write_python_bot(&arena, "uv", "command = 'uv run --with aim bot.py'\nbuild = 'uv sync'", uses_aim);
    write_python_bot(&arena, "vandal", "command = 'python3 bot.py'", "import aim; open(aim.__file__, 'w')");
    write_python_bot(&arena, "greedy", "command = 'python3 bot.py'", "import torch");
    arena.write("greedy/requirements.txt", "torch");
    let added = run("ladder add lab ./venv ./uv vandal greedy").exits(1).stdout;
    for words in ["venv@1: active", "uv@1: active", "vandal@1: rejected", "PermissionError"] {
        assert_has(&added, words);
    }
    assert_has(&added, "`torch`, which is not installed. The Python packages here are aim.");

    // A newer one is on offer by now, and must not be taken.
    write_wheel(&arena, "2.0");
    arena.shell("rm lab/.referee/python-*/lib/*/site-packages/aim.py").exits(0);
    run("ladder final lab --out final.db --games 2").exits(0).says("Installing aim");
    assert!(column(&arena.games("final.db"), "reason").iter().all(|reason| *reason == "sunk"));

    arena.shell("sed -i '/^closes/d' lab/ladder.toml").exits(0);
    run("ladder run lab --games 2").exits(0);
    arena.shell(r#"sed -i 's/^python_packages.*/python_packages = ["absent"]/' lab/ladder.toml"#).exits(0);
    run("ladder run lab").exits(2).says("`python_packages` was");
    run("ladder rejudge lab").exits(2).says("No matching distribution found for absent");
    assert!(!arena.games("lab").is_empty(), "no game is given up for packages that cannot be had");
}

#[test]
fn only_names_and_versions_are_packages() {
    let arena = Arena::new();
    for written in ["--index-url=https://x", "aim @ https://token@host/aim.whl", "../aim", ""] {
        arena.tournament(&format!("python_packages = ['{written}']"), &[("a", "hunt"), ("b", "hunt")]);
        arena.run("tournament cup.toml").exits(2).says("this is no package's name and version");
    }
    arena.write("mine/bot.toml", "command = 'x'\npython_packages = ['numpy']");
    arena.run("check mine").exits(2).says("only the organiser can list packages");
}

#[test]
fn a_missing_library_is_named_before_the_compilers_output() {
    if !has_program("javac") || !has_program("npm") {
        return;
    }
    let arena = Arena::new();
    arena.write("java/pom.xml", "");
    arena.write("java/Bot.java", format!("import org.example.Reader;\n{}", starter("java/Bot.java")));
    arena.write("typed/package.json", r#"{"main":"dist/bot.js","scripts":{"build":"absent-compiler"}}"#);
    for (bot, line, output) in [
        ("java", "It needs the Java library `org.example`", "error: package"),
        ("typed", "It needs `absent-compiler` from npm", "not found"),
    ] {
        let said = arena.run(&format!("check ./{bot}")).exits(1).stdout;
        assert!(said.find(line).is_some_and(|at| at < said.find(output).unwrap()), "{said}");
    }
}

#[test]
fn a_package_jsons_build_is_run_so_that_nothing_stale_plays() {
    if !has_program("npm") {
        return;
    }
    let arena = Arena::new();
    arena.write("mine/dist/bot.mjs", "process.exit(1)");
    arena.write("mine/src/bot.ts", starter("javascript/bot.mjs"));
    arena.write(
        "mine/package.json",
        r#"{"scripts":{"build":"cp src/bot.ts dist/bot.mjs","start":"node dist/bot.mjs"}}"#,
    );
    arena.ok("match mine hunt --games 1 --move-ms 30000");
    assert_eq!(arena.games("")[0]["reason"], "sunk");
}

#[test]
fn a_bot_in_a_subfolder_has_its_whole_submission_in_the_sandbox_and_in_the_final() {
    if !has_program("make") || !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    let program = starter("c/bot.c").replacen(
        "int main(void) {",
        "int main(void) { if (!fopen(\"../data\", \"r\")) return 1;",
        1,
    );
    assert!(program.contains("../data"));
    arena.write("mine/src/bot.c", program);
    arena.write("mine/data", "");
    arena.write("mine/make/Makefile", "bot: ../src/bot.c\n\tcc -o bot ../src/bot.c\n");
    arena.ok("check mine --sandbox --games 1 --move-ms 30000");
    arena.ok("ladder new lab --sandbox --size 5 --games 2 --move-ms 30000");
    arena.ok("ladder add lab mine");
    arena.ok("ladder final lab --out final.db");
    assert!(column(&arena.games("final.db"), "reason").iter().all(|reason| *reason == "sunk"));
}

#[test]
fn a_ladder_keeps_what_is_ready_made_and_says_what_it_leaves_out() {
    let arena = Arena::new();
    let settings = format!("command = 'sh bot.sh'\nbuild = {}\n", one_off(""));
    arena.write("mine/bot.toml", &settings);
    arena.write("mine/bot.sh", format!("test -f Given.class -a -f tool && exec {}", scripted("")));
    for (name, bytes) in [("Given.class", "?"), ("Own.java", ""), ("Own$Cell.class", "?"), ("tool", "\x7fELF")] {
        arena.write(&format!("mine/{name}"), bytes);
    }
    arena.ok("ladder new lab --size 5 --move-ms 30000");
    assert_has(&arena.ok("ladder add lab mine"), "leaves out Own$Cell.class (made by a build)");

    arena.write("mine/other.c", "");
    let rejected = arena.run("ladder add lab mine").exits(1).stdout;
    assert_has(&rejected, "leaves out Own$Cell.class, tool (made by a build)");
    assert_has(&rejected, "include = [");
    arena.write("mine/bot.toml", settings + "include = 'tool'");
    arena.ok("ladder add lab mine");
}

#[test]
fn go_is_recognised_and_builds_in_the_sandbox() {
    if !has_program("go") || !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    arena.write("mine/go.mod", "module mine\ngo 1.18\n");
    arena.write("mine/cmd/bot/main.go", starter("go/bot.go"));
    arena.ok("match mine hunt --sandbox --games 1 --move-ms 30000");
    assert_eq!(arena.games("")[0]["reason"], "sunk");
}

#[test]
fn an_entry_whose_name_is_not_utf_8_plays() {
    let arena = Arena::new();
    for name in ["ann", "other"] {
        arena.write(&format!("in/{name}/bot.toml"), format!("command = {}", serde_json::json!(scripted(""))));
    }
    fs::rename(arena.path("in/other"), arena.path("in").join(std::ffi::OsStr::from_bytes(b"J\xfcrgen"))).unwrap();
    arena.write("cup.toml", "entries = ['in/*']\nsandbox = false\ngames = 2");
    assert_eq!(standing(&arena.json("tournament cup.toml"), "J\u{fffd}rgen")["games"], 2);
}

#[test]
fn merge_sees_a_changed_file_of_any_kind_but_not_one_that_the_bot_writes() {
    let arena = Arena::new();
    arena.write("mine/bot.sh", format!("echo $$ >> memory.inc; exec {}", scripted("")));
    arena.write("mine/bot.toml", "command = 'sh bot.sh'");
    arena.write("mine/memory.inc", "");
    arena.write("mine/helper.inc", "one");
    arena.write("cup.toml", "seed = 1\ngames = 2\nrounds = 2\nbot = [{ dir = 'mine' }, { builtin = 'hunt' }]");
    arena.ok("tournament cup.toml --shard 1/2 --out 1.db");
    arena.ok("tournament cup.toml --shard 2/2 --out 2.db");
    arena.ok("merge 1.db 2.db --out all.db");
    arena.write("mine/helper.inc", "two");
    arena.ok("tournament cup.toml --shard 2/2 --out changed.db");
    arena.run("merge 1.db changed.db --out mixed.db").exits(2).says("in the program of mine (helper.inc)");
}

#[test]
fn a_start_that_fails_gives_the_true_cause() {
    let arena = Arena::new();
    arena.write("marked/bot.toml", "command = './bot.sh'");
    arena.write("marked/bot.sh", "\u{feff}#!/bin/sh\n");
    arena.write("moved/bot.toml", "command = '.venv/bin/python bot.py'");
    arena
        .shell("chmod +x marked/bot.sh; mkdir -p moved/.venv/bin; ln -s /gone/python3 moved/.venv/bin/python")
        .exits(0);
    arena.run("match marked hunt").exits(2).says("has a byte-order mark before its #! line");
    arena.run("match moved hunt").exits(2).says("is a link to /gone/python3, which does not exist");
}

#[test]
fn a_bot_file_may_only_include_and_a_path_from_a_laptop_is_named() {
    if !has_program("python3") {
        return;
    }
    let arena = Arena::new();
    let check = |bot: &str| arena.run(&format!("check {bot} --size 5 --move-ms 30000 --start-ms 30000"));
    write_python_bot(&arena, "plain", "include = ['weights']", "open('weights')");
    arena.write("plain/weights", "1");
    arena.write("plain/.gitignore", "weights");
    check("plain").exits(0);
    write_python_bot(&arena, "unsent", "command = 'python3 bot.py'\ninclude = ['*.npz']", "");
    let steps = &arena.json("check unsent --size 5 --move-ms 30000 --start-ms 30000")["bots"][0]["steps"];
    assert_eq!((&steps[0]["step"], &steps[0]["result"]), (&"files".into(), &"warning".into()));
    write_python_bot(&arena, "homely", "command = 'python3 bot.py'", "open('/home/nobody/weights.npz')");
    assert_has(&check("homely").exits(1).stdout, "by a whole path");
}
