//! A bot that cannot play is told the cause.

use std::os::unix::fs::PermissionsExt;

use crate::support::*;

fn findings(arena: &Arena, bot_file: &str, flags: &str) -> String {
    arena.write("me/bot.toml", bot_file);
    arena.run(&format!("check me --games 1 {flags}")).exits(1).stdout
}

fn program(arena: &Arena, path: &str, content: impl AsRef<[u8]>) {
    arena.write(path, content);
    std::fs::set_permissions(arena.path(path), PermissionsExt::from_mode(0o755)).unwrap();
}

#[test]
fn a_command_that_needs_a_shell_or_a_flag_is_explained() {
    let arena = Arena::new();
    program(&arena, "me/npm", "#!/bin/sh\necho '> bot@1.0.0 start'; cat");
    program(&arena, "me/conda", "#!/bin/sh\n");
    program(&arena, "me/mac", b"\xcf\xfa\xed\xfe\0\0");
    arena.write("me/src/bot.sh", "");
    for (bot_file, hint) in [
        ("command = './npm start'", "Add --silent"),
        ("command = './conda run -n bots python bot.py'", "Add --no-capture-output"),
        ("command = './mac'", "was built for macOS"),
        ("command = 'sh ~/bot.sh'", "nothing expands `~/bot.sh`"),
        ("command = '$HOME/bot'", "nothing expands `$HOME/bot`"),
        ("command = 'true'\nbuild = 'cat *.java'", "nothing expands `*.java`"),
        ("command = \"sh src\\bot.sh\"", "not with a backslash"),
        ("command = 'sh bot.sh'", "but there is `src/bot.sh`"),
        ("command = 'sh work.ipynb'", "is a notebook"),
    ] {
        assert_has(&findings(&arena, bot_file, ""), hint);
    }
    arena.run("match hunt hunt --out=~/a.db").exits(2).says("did not expand its ~");
    assert!(!arena.path("~").exists());
}

#[test]
fn a_bot_that_only_the_sandbox_stops_is_told_what_it_allows() {
    if !has_sandbox() {
        return;
    }
    let arena = Arena::new();
    std::fs::create_dir(arena.path("me")).and_then(|()| std::fs::copy(scripted_bot(), arena.path("me/bot"))).unwrap();
    let found = findings(&arena, "command = \"sh -c 'echo > moves.log && exec ./bot'\"", "--sandbox");
    assert_has(&found, "The sandbox refused it something");
    assert_has(&found, "write only to its TMPDIR");
    arena.ok("check me --games 1 --move-ms 30000");
}

#[test]
fn both_ends_of_a_long_stderr_are_shown() {
    let arena = Arena::new();
    let noisy = "\"sh -c '(echo the cause; seq 99999; echo the end) >&2; false'\"";
    for bot_file in [format!("command = {noisy}"), format!("command = 'true'\nbuild = {noisy}")] {
        let found = findings(&arena, &bot_file, "");
        assert!(found.contains("the cause\n") && found.contains("the end\n") && !found.contains("50000"));
    }
}
