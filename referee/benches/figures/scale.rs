//! Memory, disk and reading time for a long run and for a large field.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::workspace::{Workspace, median};

pub fn games(games: u64) {
    let workspace = Workspace::new();
    // Random against random makes the longest games.
    let bots = "bot = [{ name = 'a', builtin = 'random' }, { name = 'b', builtin = 'random' }]";
    workspace.write("cup.toml", &format!("rounds = {}\n{bots}", games / 100));
    println!("{games} games");
    observe("tournament", workspace.command("tournament cup.toml --out run.db"));
    assert_eq!(workspace.json("leaderboard run.db")["games"], games);
    println!("  {} bytes a game", fs::metadata(workspace.path("run.db")).unwrap().len() / games);
    time(&workspace, "leaderboard run.db");
    for game in [1, games / 2, games] {
        time(&workspace, &format!("replay run.db --plain --game {game}"));
    }
    observe("export", workspace.command("export run.db"));
    observe("report", workspace.command("report run.db --out run.html"));
}

pub fn bots(bots: u64) {
    let workspace = Workspace::new();
    let bot = |number: u64| {
        format!("[[bot]]\nname = 'bot-{number}'\nbuiltin = '{}'\n", ["random", "hunt", "parity"][number as usize % 3])
    };
    let rules = "rules = { rows = 4, columns = 4, ships = [3] }";
    workspace.write("cup.toml", &format!("games = 2\n{rules}\n{}", String::from_iter((0..bots).map(bot))));
    println!("{bots} bots");
    let began = Instant::now();
    thread::scope(|scope| {
        scope.spawn(|| observe("tournament", workspace.command("tournament cup.toml --out run.db")));
        while !workspace.command("replay run.db --plain --game 1").output().unwrap().status.success() {
            assert!(began.elapsed() < Duration::from_secs(60), "no game was stored");
            thread::sleep(Duration::from_millis(20));
        }
        println!("  first game on disk after {:.2?}", began.elapsed());
    });
    assert_eq!(workspace.json("leaderboard run.db")["games"], bots * (bots - 1));
    time(&workspace, "leaderboard run.db");
    observe("report", workspace.command("report run.db --out run.html"));
}

/// The leaderboard of a field that has few matches for its size.
pub fn knockout() {
    for bots in [1000, 2000] {
        let workspace = Workspace::new();
        let bot = |number: usize| {
            format!("[[bot]]\nname = '{number}'\nbuiltin = '{}'\n", ["random", "hunt", "parity"][number % 3])
        };
        workspace.write("cup.toml", &format!("schedule = 'knockout'\n{}", String::from_iter((0..bots).map(bot))));
        workspace.run("tournament cup.toml --games 2 --size 4 --seed 1 --out run.db");
        println!("{bots} bots");
        time(&workspace, "leaderboard run.db");
    }
}

pub fn time(workspace: &Workspace, arguments: &str) {
    println!("  {arguments}: {:.3} s", median((0..3).map(|_| workspace.run(arguments).1.as_secs_f64()).collect()));
}

/// Runs a command, looking at its memory and its processes twenty times a second.
pub fn observe(name: &str, mut command: Command) {
    let (began, mut child) = (Instant::now(), command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    let (mut peaks, mut processes) = (vec![0.0], 0);
    while child.try_wait().unwrap().is_none() {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
        peaks.extend(kilobytes.map(|kilobytes| kilobytes.parse::<f64>().unwrap() / 1024.0));
        processes = processes.max(descendants(&child.id().to_string()));
        thread::sleep(Duration::from_millis(50));
    }
    assert!(child.wait().unwrap().success(), "{name} failed");
    let (halfway, peak) = (peaks[peaks.len() / 2], peaks[peaks.len() - 1]);
    println!("  {name}: {:.1?}, {halfway:.1} MB halfway, {peak:.1} MB at most, {processes} processes", began.elapsed());
}

fn descendants(pid: &str) -> usize {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    children.split_whitespace().map(|child| 1 + descendants(child)).sum()
}
