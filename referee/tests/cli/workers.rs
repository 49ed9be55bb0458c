//! `--on`, with shell scripts as launchers. `.ci/slurm` and `.ci/ssh` have real ones.

use std::fs;

use serde_json::Value;

use crate::support::*;

const SMALL: &str = "--size 5 --seed the-secret-seed --move-ms 60000 --start-ms 60000";
/// Each worker has the name of its launcher's script as its host.
const START: &str = r#"export SLURMD_NODENAME=${0%.sh}; mkdir -p tmp; export TMPDIR=$PWD/tmp"#;

/// Writes a launcher, in which `"$@"` is the worker. Returns the flags that play on it alone.
fn launcher(arena: &Arena, name: &str, script: &str) -> String {
    arena.write(&format!("{name}.sh"), format!("{START}\n{script}\n"));
    format!("--on 'sh {name}.sh'")
}

fn plain(arena: &Arena) -> String {
    launcher(arena, "plain", r#"exec "$@""#) + " -j 0"
}

/// A scripted bot in a folder of its own. `more` is the rest of its `bot.toml`.
fn write_bot(arena: &Arena, name: &str, flags: &str, more: &str) {
    arena.write(&format!("{name}/bot.toml"), format!("command = {}\n{more}", Value::from(scripted(flags))));
}

/// A scripted bot that first runs this shell script in its folder.
fn write_script_bot(arena: &Arena, name: &str, script: &str, more: &str) {
    arena.write(&format!("{name}/run.sh"), format!("{script}\nexec {}", scripted("")));
    arena.write(&format!("{name}/bot.toml"), format!("command = 'sh run.sh'\n{more}"));
}

fn hosts(arena: &Arena, results: &str) -> Vec<String> {
    let games = arena.games(&format!("{results} --times"));
    let mut hosts: Vec<String> = column(&games, "played_on").into_iter().map(str::to_owned).collect();
    hosts.sort_unstable();
    hosts.dedup();
    hosts
}

#[test]
fn every_kind_of_run_gives_the_same_bytes_as_here() {
    let arena = Arena::new();
    write_script_bot(&arena, "built", "cat made >&2; pwd >&2", "build = \"sh -c 'echo made here >made'\"");
    write_bot(&arena, "faulty", "--at shoot --game 2 --shot 2 --say nonsense --at exit --log bye", "");
    write_bot(&arena, "dead", "--at hello --log broken --exit 3", "");
    write_bot(&arena, "tuned", "--at shoot --first-cell-if X>5", "[params]\nX = { default = 1, min = 0, max = 9 }");
    let bots = "bot = [{ dir = 'built' }, { dir = 'faulty' }, { dir = 'dead' }, { builtin = 'admiral' }]";
    arena.write("swiss.toml", format!("schedule = 'swiss'\n{bots}"));
    arena.write("knockout.toml", format!("schedule = 'knockout'\n{bots}"));
    let on = plain(&arena);
    for (index, run) in [
        "tournament swiss.toml --games 3 --retries 1 --wire --heat",
        "tournament knockout.toml --games 2",
        "compare built hunt --games 2 --max-games 20",
        "bench built hunt --games 4",
        "tune tuned --objective shots --games 1 --max-games 50",
    ]
    .into_iter()
    .enumerate()
    {
        let [there, here] = [("there", on.as_str()), ("here", "")].map(|(place, flags)| {
            let code = arena.run(&format!("{run} {SMALL} --out {place}{index}.db {flags}")).code;
            // The lines on the wire have the time that is left.
            let games = arena.games(&format!("{place}{index}.db {}", if index == 0 { "" } else { "--logs" }));
            (code, games)
        });
        assert!(there == here && !here.1.is_empty(), "{run}:\n{there:?}\n{here:?}");
        assert_eq!(hosts(&arena, &format!("there{index}.db")), ["plain"]);
    }
    assert!(arena.games("here0.db --times")[0]["played_on"].is_null());
    assert_has(&arena.ok("logs there0.db --bot built"), r#"{"type":"place""#);
    arena.await_no_processes();
    assert_eq!(fs::read_dir(arena.path("tmp")).unwrap().count(), 0, "a worker leaves nothing behind");
}

#[test]
fn a_worker_gets_each_bot_once_and_nothing_secret() {
    let arena = Arena::new();
    write_bot(&arena, "lovelace", "", "build = 'touch built-here'");
    arena.ok(&format!("ladder new lovelace/lab {SMALL}"));
    arena.ok(&format!("match hunt hunt {SMALL} --games 1 --out lovelace/old.db"));
    let on = launcher(&arena, "tapped", r#"tee sent | "$@""#);
    arena.ok(&format!("match lovelace hunt {SMALL} --games 1 --rounds 4 {on} -j 0"));
    assert!(!arena.path("lovelace/built-here").exists());

    let sent = fs::read_to_string(arena.path("sent")).unwrap();
    assert!(!sent.contains("the-secret-seed"));
    assert_eq!(sent.matches(r#""base64":"""#).count(), 1);
    let unpacked = arena.shell(r#"grep -o 'base64":"[^"]*' sent | cut -c 10- | base64 -d | tar -t"#).exits(0);
    assert_eq!(unpacked.stdout, "bot.toml\n");
}

#[test]
fn a_shard_from_workers_merges_with_a_local_one_unless_the_bot_differs() {
    let arena = Arena::new();
    write_script_bot(&arena, "ada", "", "");
    arena.write("cup.toml", "rounds = 2\ngames = 1\nbot = [{ dir = 'ada' }, { builtin = 'hunt' }]");
    let on = plain(&arena);
    arena.ok(&format!("tournament cup.toml {SMALL} --shard 1/2 --out 1.db"));
    arena.ok(&format!("tournament cup.toml {SMALL} --shard 2/2 --out 2.db {on}"));
    arena.ok("merge 1.db 2.db --out whole.db");
    assert_eq!(arena.games("whole.db --match 2 --times")[0]["played_on"], "plain");
    write_script_bot(&arena, "ada", "# changed", "");
    arena.ok(&format!("tournament cup.toml {SMALL} --shard 2/2 --out changed.db {on}"));
    arena.run("merge 1.db changed.db --out mixed.db").exits(2).says("run.sh");
}

#[test]
fn a_bot_that_cannot_be_sent_is_refused() {
    let arena = Arena::new();
    let on = plain(&arena);
    arena.run(&format!("match {} hunt {on}", quote(&scripted("")))).exits(2).says("no folder of its own");
    write_bot(&arena, "linked", "", "");
    arena.shell("ln -s ../elsewhere linked/data").exits(0);
    arena.run(&format!("match linked hunt {on}")).exits(2).says("a link that leads outside");
    write_bot(&arena, "unbuilt", "", "build = \"sh -c 'echo no luck; exit 1'\"");
    arena.run(&format!("match unbuilt hunt {on}")).exits(2).says("no luck");
    arena.run("match hunt hunt -j 0").exits(2).says("--on");
}

#[test]
fn a_launcher_that_gives_no_fit_worker_is_reported_with_the_cause() {
    let arena = Arena::new();
    let rewriting = |rule: &str| format!(r#""$@" | sed -u '{rule}'"#);
    let mut cases = vec![
        ("echo 'no such partition' >&2; exit 1".to_owned(), "", "| no such partition"),
        (rewriting(r#"1s/"referee_worker":"[^"]*"/"referee_worker":"9.9"/"#), "", "is version 9.9"),
    ];
    if has_sandbox() {
        cases.push((rewriting(r#"1s/"why_no_sandbox":null/"why_no_sandbox":"too old"/"#), "--sandbox", "too old"));
    }
    for (script, flags, cause) in cases {
        let on = launcher(&arena, "bad", &script);
        arena
            .run(&format!("match hunt hunt {SMALL} {flags} {on} -j 0"))
            .exits(1)
            .says(cause)
            .says("no worker to play on");
    }
}

#[test]
fn a_worker_that_dies_or_lies_loses_nothing() {
    let arena = Arena::new();
    let run = format!("match hunt parity {SMALL} --games 10 --rounds 3");
    arena.ok(&format!("{run} --out here.db"));
    for (name, rule, cause) in [
        ("dies", "16q", "is lost"),
        ("forges", r#"6s/"has_first_won":[a-z]*/"has_first_won":null/"#, "a game that cannot be"),
        ("repeats", r#"/"game"/p"#, "wrong number of games"),
        ("babbles", "6s/.*/nonsense/", "no message"),
    ] {
        // Only its first worker misbehaves. A shell may greet before any of them.
        let script = format!("echo Welcome; mkdir {name} && {{ \"$@\" -j 1 | sed -u '{rule}'; exit; }}; exec \"$@\"");
        let on = launcher(&arena, name, &script);
        arena.run(&format!("{run} --out {name}.db {on} -j 0")).exits(0).says(cause);
        assert_eq!(arena.games(&format!("{name}.db")), arena.games("here.db"), "{name}");
        assert_eq!(arena.json(&format!("leaderboard {name}.db"))["games"], 30);
    }
}

#[test]
fn a_worker_that_lacks_a_language_or_a_library_gets_no_match_that_needs_it() {
    let arena = Arena::new();
    arena.write("tools/rare-language", format!("#!/bin/sh\nexec {}", scripted("")));
    arena.shell("chmod +x tools/rare-language").exits(0);
    arena.write("speaker/bot.toml", "command = 'rare-language'");
    write_script_bot(&arena, "importer", "[ -n \"$LIBRARY\" ] || exit 1", "");
    arena.write("cup.toml", "bot = [{ dir = 'speaker' }, { dir = 'importer' }, { builtin = 'hunt' }]");
    let poor = launcher(&arena, "poor", r#"exec "$@""#);
    let rich = launcher(&arena, "rich", r#"sleep 0.3; PATH=$PWD/tools:$PATH LIBRARY=yes exec "$@""#);
    arena.ok(&format!("tournament cup.toml {SMALL} --games 2 --rounds 2 {poor} {rich} -j 0 --out cup.db"));
    assert!(column(&arena.games("cup.db"), "reason").iter().all(|reason| *reason == "sunk"));
    assert_eq!(hosts(&arena, "cup.db"), ["rich"]);

    arena.ok(&format!("ladder new lab {SMALL} --games 2"));
    arena.ok(&format!("ladder add lab importer {poor} {rich} -j 0"));
    let tools = format!("{}:{}", arena.path("tools").display(), std::env::var("PATH").unwrap());
    let bare = launcher(&arena, "bare", r#"PATH=/nowhere exec "$@""#);
    arena.run_with("PATH", tools, &format!("ladder add lab speaker {bare} -j 0")).exits(1).says("no worker has");
    assert_eq!(arena.statuses("lab", "speaker"), ["queued"]);
    arena.ok("ladder retire lab speaker");
    arena.run(&format!("ladder run lab --games 20 {poor} -j 0")).exits(1).says("importer@1 is left out");
    assert!(column(&arena.games("lab"), "reason").iter().all(|reason| *reason == "sunk"));
}

#[test]
fn workers_and_their_bots_end_with_the_referee_and_the_run_resumes_anywhere() {
    let arena = Arena::new();
    let [arrived, go] = ["arrived", "go"].map(|name| quote(&arena.path(name).to_string_lossy()));
    let flags = format!("--at shoot --game 2 --touch {arrived} --wait-for {go}");
    write_script_bot(&arena, "waits", &format!("exec {}", scripted(&flags)), "build = 'touch made'");
    let queued = launcher(&arena, "queued", "exec sleep 100");
    let on = plain(&arena);
    for (signal, resumed_with) in [(Signal::KILL, ""), (Signal::INT, on.as_str())] {
        let run = arena.start(&format!("match waits hunt {SMALL} --games 3 {on} {queued}"));
        arena.await_file("arrived");
        run.signal(signal);
        let stopped = run.finish();
        assert!(
            signal == Signal::KILL
                || stopped.stderr.contains(".db --on 'sh plain.sh' --on 'sh queued.sh' --concurrency 0")
        );
        arena.await_no_processes();
        arena.write("go", "");
        let resumed = arena.json(&format!("resume {resumed_with}"));
        assert!(resumed["games"] == 3 && resumed["changed"] == serde_json::json!([]), "{resumed}");
        arena.shell("rm -r arrived go results").exits(0);
    }
}

#[test]
fn a_ladder_is_checked_played_and_finished_with_nothing_run_here() {
    let arena = Arena::new();
    let here = quote(&arena.path("ran-here").to_string_lossy());
    let tells = format!("[ -n \"$SLURMD_NODENAME\" ] || touch {here}");
    write_script_bot(&arena, "ada", &format!("{tells}; test -e made || exit 1"), "build = 'sh build.sh'");
    arena.write("ada/build.sh", format!("{tells}; touch made"));
    write_bot(&arena, "bo", "--at shoot --say nonsense", "");
    arena.ok(&format!("ladder new lab {SMALL} --games 4"));
    // Its first worker dies in the middle of a match.
    let dies = launcher(&arena, "dies", r#"mkdir once && { "$@" -j 1 | sed -u 4q; exit; }; exec "$@""#);
    let on = plain(&arena);

    arena.run(&format!("ladder add lab ada bo {on}")).exits(1);
    assert_eq!([arena.statuses("lab", "ada"), arena.statuses("lab", "bo")], [["active"], ["rejected"]]);
    arena.run(&format!("ladder run lab --games 20 {dies} -j 0")).exits(0).says("is lost");
    assert_eq!((arena.games("lab").len(), hosts(&arena, "lab")), (20, vec!["dies".into()]));
    let standings = arena.json(&format!("ladder final lab --games 1 --out final.db {on}"));
    assert_eq!(standing(&standings, "ada")["games"], 4);
    assert!(column(&arena.games("final.db"), "reason").iter().all(|reason| *reason == "sunk"));
    assert!(!arena.path("ran-here").exists() && !arena.path("lab/builds").exists());
    arena.ok("ladder run lab --games 4");
}
