//! Earlier versions as bots: `mybot@HEAD~1` from git, and `lab/mybot@3` from a ladder.

use crate::params::write_bot;
use crate::support::*;

const GIT: &str =
    "git() { command git -c user.name=a -c user.email=a@b -c protocol.file.allow=always \"$@\"; }; set -e";
const TINY: &str = "--size 4 --ships 2 --games 2 --move-ms 60000";

#[test]
fn a_revision_plays_as_it_was_committed_and_leaves_the_working_tree_alone() {
    if !has_program("git") {
        return;
    }
    let arena = Arena::new();
    let commit = "git init -q . && git add mybot && git -c user.name=a -c user.email=a@b commit -qm change";
    for version in ["first", "second", "third"] {
        write_bot(&arena, &format!("--at hello --log {version}-{{HIT}}"), "HIT = 1");
        arena.shell(if version == "third" { "true" } else { commit }).exits(0);
    }
    arena.ok("bench mybot mybot@HEAD mybot@HEAD~1:HIT=2 --games 1 --out b.db");
    for (bot, log) in [("mybot", "third-1"), ("mybot@HEAD", "second-1"), ("mybot@HEAD~1:HIT=2", "first-2")] {
        assert_has(&arena.ok(&format!("logs b.db --bot {bot}")), log);
    }
    assert_eq!(arena.shell("git status --porcelain -- . ':!b.db'").stdout, " M mybot/bot.toml\n");
    arena.run("match mybot@nowhere hunt").exits(2).says("nowhere");
}

/// A repository whose `mybot` is the Python starter with `first_lines` before it. `script` runs before the commit.
fn repository_with(first_lines: &str, script: &str) -> Option<Arena> {
    if !has_program("git") || !has_program("python3") {
        return None;
    }
    let arena = Arena::new();
    arena.ok("new python mybot");
    let starter = std::fs::read_to_string(arena.path("mybot/bot.py")).unwrap();
    arena.write("mybot/bot.py", starter.replacen("import json\n", &format!("import json, sys\n{first_lines}\n"), 1));
    arena.shell(&format!("{GIT}; git init -q .; {script}\ngit add .; git commit -qm one")).exits(0);
    Some(arena)
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_revision_has_all_that_a_checkout_has() {
    let script = "echo '*.txt export-ignore' >.gitattributes; echo kept >mybot/prior.txt
        mkdir common; echo 'WORD = \"linked\"' >common/shared.py; ln -s ../common/shared.py mybot/shared.py
        git init -q .git/lib; echo 'WORD = \"inner\"' >.git/lib/helper.py; git -C .git/lib add .
        git -C .git/lib commit -qm one; git submodule add -q \"$PWD/.git/lib\" mybot/lib";
    let uses = "import shared, lib.helper\nprint(open('prior.txt').read().strip(), shared.WORD, lib.helper.WORD, file=sys.stderr)";
    let Some(arena) = repository_with(uses, script) else { return };
    for file in ["common/shared.py", "mybot/lib/helper.py"] {
        arena.write(file, "WORD = 'uncommitted'");
    }
    arena.ok(&format!("match mybot@HEAD hunt {TINY}"));
    assert_has(&arena.ok("logs --bot mybot@HEAD"), "kept linked inner");

    arena.shell(&format!("{GIT}; git clone -q --depth 1 \"file://$PWD\" .git/clone")).exits(0);
    arena.run_in(".git/clone", "check mybot@HEAD").exits(2).says("git submodule update --init");
    arena.run_in(".git/clone", "check mybot@HEAD~1").exits(2).says("git fetch --unshallow");
    arena.run_with("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1", "check mybot@HEAD").exits(2).says("safe.directory");
    arena.run("check mybot@1").exits(2).says("lab/mybot@3");
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_revision_runs_its_own_code_although_the_project_is_installed_as_editable() {
    let script = "mkdir -p src/pkg; echo 'WORD = \"committed\"' >src/pkg/__init__.py; echo .venv >.gitignore
        python3 -m venv --without-pip .venv; cd .venv/lib/python*/site-packages; echo \"$OLDPWD/src\" >_pkg.pth; cd -";
    let Some(arena) = repository_with("import pkg\nprint(pkg.WORD, file=sys.stderr)", script) else { return };
    arena.write("src/pkg/__init__.py", "WORD = 'edited'");
    arena.shell(&format!(". .venv/bin/activate; \"$REFEREE\" match mybot mybot@HEAD {TINY}")).exits(0);
    assert_has(&arena.ok("logs --bot mybot"), "edited");
    assert_has(&arena.ok("logs --bot mybot@HEAD"), "committed");
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_revision_that_would_reach_into_the_working_tree_is_refused() {
    for (script, cause) in [
        ("echo \"command = ['python3', '$PWD/mybot/bot.py']\" >mybot/bot.toml", "from the working tree"),
        ("ln -s \"$PWD/mybot/bot.py\" mybot/other.py", "leads to the working tree"),
    ] {
        let Some(arena) = repository_with("", script) else { return };
        arena.run("check mybot@HEAD").exits(2).says(cause);
    }
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn a_comparison_says_at_once_if_nothing_has_changed() {
    let Some(arena) = repository_with("", "echo 1 >mybot/weights.txt") else { return };
    let is_called_same = |bots: &str| {
        arena.run(&format!("compare {bots} {TINY} --max-games 20")).stderr.contains("are the same program")
    };
    assert!(is_called_same("mybot mybot@HEAD") && is_called_same("hunt hunt"));
    arena.write("mybot/weights.txt", "2");
    assert!(!is_called_same("mybot mybot@HEAD") && !is_called_same("hunt parity"));
}

#[test]
fn a_ladders_version_is_a_bot() {
    let arena = Arena::new();
    arena.ok("ladder new lab --size 4 --ships 2");
    for version in ["first", "second"] {
        write_bot(&arena, &format!("--at hello --log {version}-{{HIT}}"), "HIT = 1");
        arena.ok("ladder add lab mybot");
    }
    arena.ok(&format!("bench lab/mybot@1 lab/mybot lab/mybot@1:HIT=3 {TINY} --out b.db"));
    for (bot, log) in [("mybot@1", "first-1"), ("mybot@2", "second-1"), ("mybot@1:HIT=3", "first-3")] {
        assert_has(&arena.ok(&format!("logs b.db --bot {bot}")), log);
    }
    assert_eq!(arena.json("bench lab/mybot --games 1")["rules"]["rows"], 4);
    assert_eq!(arena.json("bench lab/mybot --games 1 --size 5")["rules"]["rows"], 5);
    arena.run("check lab/mybot@3").exits(2).says("--all-versions");
}

#[test]
fn a_version_from_a_sandboxed_ladder_stays_in_the_sandbox() {
    if !has_sandbox() || !has_program("python3") {
        return;
    }
    let arena = Arena::new();
    arena.ok("new python ada");
    arena.ok("ladder new club --sandbox --size 4 --ships 2 --move-ms 60000");
    arena.ok("ladder add club ada");
    assert_eq!(arena.json(&format!("match club/ada@1 hunt {TINY}"))["sandbox"], true);
}
