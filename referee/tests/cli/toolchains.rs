//! Real package managers and runtimes in the sandbox.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// Writes `mine/bot.toml`, and checks that bot in the sandbox.
fn check(arena: &Arena, build: &str, command: &str) -> Ran {
    arena.write("mine/bot.toml", format!("build = {}\ncommand = {}", Value::from(build), Value::from(command)));
    arena.run("check mine --sandbox --games 1 --seed 1 --start-ms 60000 --move-ms 20000")
}

/// What `check` says of a build that must fail.
fn hint(arena: &Arena, build: &str) -> String {
    check(arena, build, "true").exits(1).stdout
}

const MAKE_WHEEL: &str = r#"
import zipfile
with zipfile.ZipFile("mine/aim-1-py3-none-any.whl", "w") as wheel:
    wheel.writestr("aim.py", "")
    wheel.writestr("aim-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: aim\nVersion: 1\n")
    wheel.writestr("aim-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
    wheel.writestr("aim-1.dist-info/RECORD", "")
"#;

#[test]
#[ignore = "pip is slow, so it runs with --ignored"]
fn pip_installs_a_local_wheel_into_a_folder() {
    if !has_sandbox() || !has_program("python3") || !has_program("pip3") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new python mine");
    assert!(arena.program("python3").args(["-c", MAKE_WHEEL]).status().unwrap().success());
    arena.write("mine/main.py", "import aim, runpy\nrunpy.run_path('bot.py', run_name='__main__')");
    check(&arena, "pip3 install --no-index --target lib aim-1-py3-none-any.whl", "env PYTHONPATH=lib python3 main.py")
        .exits(0);
    assert_has(&hint(&arena, "pip3 install --target lib absent"), "needs the Python package `absent`");
}

#[test]
fn npm_installs_a_local_package_and_starts_a_bot() {
    if !has_sandbox() || !has_program("npm") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new javascript mine");
    arena.write("mine/aim/package.json", r#"{"name": "aim", "version": "1.0.0"}"#);
    arena.write("mine/aim/index.js", "");
    let package = r#"{"scripts": {"start": "node -r aim bot.mjs"}, "dependencies": {"aim": "file:aim"}}"#;
    arena.write("mine/package.json", package);
    check(&arena, "sh -c 'npm install --offline && npm ci'", "npm start --silent").exits(0);
    assert_has(&hint(&arena, "npm install absent"), "no network");
}

const CSHARP_BOT: &str = r#"
using System;
using System.Threading;

class Bot {
    static string Answer(string line) {
        if (line.StartsWith("{\"type\":\"place\"")) return "{\"ships\":\"random\"}";
        if (!line.StartsWith("{\"type\":\"shoot\"")) return "{}";
        var rows = line.Substring(line.IndexOf("\"board\":[") + 9).Split(',');
        int row = Array.FindIndex(rows, marks => marks.Contains("."));
        return "{\"shot\":\"" + (char)('A' + rows[row].IndexOf('.') - 1) + (row + 1) + "\"}";
    }

    static void Main() {
        var thread = new Thread(GC.Collect) { Priority = ThreadPriority.Lowest };
        thread.Start();
        thread.Join();
        for (string line; (line = Console.ReadLine()) != null;) Console.WriteLine(Answer(line));
    }
}
"#;

#[test]
fn mono_builds_and_plays_as_a_commands_first_process() {
    if !has_sandbox() || !has_program("mcs") {
        return;
    }
    let arena = Arena::new();
    arena.write("mine/bot.cs", CSHARP_BOT);
    check(&arena, "mcs bot.cs", "mono bot.exe").exits(0);
    assert_has(&hint(&arena, "sh -c 'mono bot.exe 2>&1 | head -3; false'"), "first process");
}

#[test]
fn git_and_nice_work_and_the_machines_settings_stay_closed() {
    if !has_sandbox() || !has_program("git") {
        return;
    }
    let arena = Arena::new();
    let build = "sh -c 'git init --quiet && nice git status 2>&1 && echo all $((1 + 1)) worked; false'";
    let output = check(&arena, build, "true").stdout;
    assert!(output.contains("all 2 worked") && !output.contains("niceness"), "{output}");
    let private = ["/etc/pip.conf", "/etc/npmrc", "/etc/gitconfig", "/etc/hosts"];
    for file in private.into_iter().filter(|file| Path::new(file).exists()) {
        assert_has(&hint(&arena, &format!("head -c 0 {file}")), "sandbox_read");
    }
}
