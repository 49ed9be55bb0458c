//! The machine's trouble costs no bot anything.

use std::{env, fs};

use super::*;

/// Adds `ada` with the folder `language` on the PATH. It holds the scripted bot, as the program `interpreter`.
fn add_with_language(arena: &Arena) {
    fs::create_dir(arena.path("language")).unwrap();
    let program = arena.path("language/interpreter").with_extension(env::consts::EXE_EXTENSION);
    // A link, as a copy cannot be run while another test's child holds it open.
    #[cfg(unix)]
    std::os::unix::fs::symlink(scripted_bot(), program).unwrap();
    #[cfg(windows)]
    fs::copy(scripted_bot(), program).unwrap();
    let mut folders = vec![arena.path("language")];
    folders.extend(env::split_paths(&env::var_os("PATH").unwrap()));
    arena.run_with("PATH", env::join_paths(folders).unwrap(), "ladder add lab ada").exits(0);
}

/// While its language is gone, `ada` is left out and loses nothing. Afterwards it plays again.
fn assert_left_out_without_language(arena: &Arena) {
    arena.rename("language", "gone");
    arena.run("ladder run lab").exits(1).says("ada@1 is left out");
    let leaderboard = arena.json("leaderboard lab");
    assert!(standing(&leaderboard, "ada")["games"] == 0 && standing(&leaderboard, "hunt")["placed"] == true);
    let refused = arena.run("ladder final lab --games 2 --out final.db").says("ada");
    assert!(refused.code != Some(0) && !arena.path("final.db").exists(), "{refused:?}");

    arena.rename("gone", "language");
    let leaderboard = arena.json("ladder run lab");
    assert!(standing(&leaderboard, "ada")["placed"] == true && standing(&leaderboard, "ada")["first_fault"].is_null());
    let leaderboard = arena.json("ladder final lab --games 2 --out final.db");
    assert!(standing(&leaderboard, "ada")["games"] == 4 && standing(&leaderboard, "ada")["first_fault"].is_null());
}

#[test]
fn a_version_plays_with_the_path_of_its_check_and_is_left_out_while_its_program_is_gone() {
    let arena = small_ladder("");
    arena.write("ada/bot.toml", "command = 'interpreter'");
    add_with_language(&arena);
    assert_left_out_without_language(&arena);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn so_is_one_whose_interpreter_is_gone_behind_a_script() {
    let arena = small_ladder("");
    write_shell_bot(&arena, "ada", "exec interpreter", "hunt");
    add_with_language(&arena);
    assert_left_out_without_language(&arena);
}

#[test]
fn missing_builds_are_made_again() {
    let arena = small_ladder("");
    write_bot(&arena, "ada", "--expect-one-line built", "hunt");
    add_build(&arena, "ada", "--add-line built");
    add(&arena, "ada");
    for command in ["run lab", "final lab --games 2 --out final.db"] {
        fs::remove_dir_all(arena.path("lab/builds")).unwrap();
        let leaderboard = arena.json(&format!("ladder {command}"));
        let ada = standing(&leaderboard, "ada");
        assert!(ada["games"].as_u64() > Some(0) && ada["first_fault"].is_null(), "{command}: {ada}");
    }
}

#[test]
fn a_ladder_that_cannot_be_made_leaves_nothing_behind() {
    let arena = Arena::new();
    arena.write("class.toml", "roster = 'class.csv'\nsandbox = false");
    arena.write("class.csv", "match,name\n1,Falcon\n1,Heron\n2,\n3,Heron\n");
    arena.run("ladder new lab --from class.toml").exits(2);
    assert_eq!(fs::read_dir(arena.path("")).unwrap().count(), 2);
    arena.write("class.csv", "match,name\n1,Falcon\n");
    arena.ok("ladder new lab --from class.toml");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it mounts a small disk")]
fn a_full_disk_rejects_nobody() {
    let arena = Arena::new();
    fs::create_dir(arena.path("small")).unwrap();
    let on_small_disk = |script: &str| {
        let script = format!("mount -t tmpfs -o size=8m none small && cd small && {script}");
        arena.shell(&format!("unshare --map-root-user --mount sh -c {}", quote(&script)))
    };
    if !has(on_small_disk("true").code == Some(0), "a mount namespace of its own") {
        return;
    }
    write_shell_bot(&arena, "ada", "", "hunt");
    arena.write("ada/bot.toml", "command = 'sh bot.sh'\nbuild = 'dd if=/dev/zero of=table bs=1M count=3'");
    let script = r#""$REFEREE" ladder new lab --size 6 --games 2 --move-ms 30000 > ../made
        head -c 6000000 /dev/zero > filler
        "$REFEREE" ladder add lab ../ada > ../added
        "$REFEREE" ladder history lab ada --format json > ../full.json
        rm filler
        "$REFEREE" ladder run lab --games 2 > ../played
        "$REFEREE" ladder history lab ada --format json > ../with-room.json"#;
    let ran = on_small_disk(script).exits(0);
    for (file, status) in [("full.json", "queued"), ("with-room.json", "active")] {
        let history: Value = serde_json::from_slice(&fs::read(arena.path(file)).unwrap()).unwrap();
        assert_eq!(history["versions"][0]["status"], status, "{}", ran.stderr);
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "it needs taskset")]
fn a_busy_core_does_not_fail_a_bot_that_takes_a_moment_to_exit() {
    let arena = small_ladder("");
    let ending = quote(&arena.path("ending").to_string_lossy());
    let slow_to_exit = scripted(&format!("--at exit --touch {ending} --spin 250"));
    arena.write("ada/bot.toml", format!("command = {}", Value::from(slow_to_exit)));
    // The load begins when the bot's stdin ends.
    let script = r#"core=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
        for _ in 1 2 3 4 5 6; do
            timeout 30 taskset -c $core sh -c 'until [ -e ending -o -e done ]; do sleep 0.02; done; until [ -e done ]; do :; done' &
        done
        taskset -c $core "$REFEREE" ladder add lab ada -j 1
        touch done; wait"#;
    assert_has(&arena.shell(script).stdout, "ada@1: active");
}
