//! Memory, disk and reading time for a long run and for a large field.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::workspace::{RANDOM_TWICE, Workspace, bot_tables, median};

const QUICK_BUILTINS: [&str; 3] = ["random", "hunt", "parity"];

/// Two bots, for this many games.
pub fn write_long_cup(workspace: &Workspace, games: u64) {
    workspace.write("cup.toml", &format!("rounds = {}\n{RANDOM_TWICE}", games / 100));
}

/// A round-robin of this many bots, with two tiny games in each match.
pub fn write_large_cup(workspace: &Workspace, bots: u64) {
    let rules = "rules = { rows = 4, columns = 4, ships = [3] }";
    workspace.write("cup.toml", &format!("games = 2\n{rules}\n{}", bot_tables(bots, "bot-", &QUICK_BUILTINS)));
}

pub fn is_game_stored(workspace: &Workspace, game: u64) -> bool {
    workspace.command(&format!("replay run.db --plain --game {game}")).output().unwrap().status.success()
}

pub fn games(games: u64) {
    let workspace = Workspace::new();
    write_long_cup(&workspace, games);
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
    write_large_cup(&workspace, bots);
    println!("{bots} bots");
    let began = Instant::now();
    thread::scope(|scope| {
        scope.spawn(|| observe("tournament", workspace.command("tournament cup.toml --out run.db")));
        while !is_game_stored(&workspace, 1) {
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
        workspace.write("cup.toml", &format!("schedule = 'knockout'\n{}", bot_tables(bots, "", &QUICK_BUILTINS)));
        workspace.run("tournament cup.toml --games 2 --size 4 --seed 1 --out run.db");
        println!("{bots} bots");
        time(&workspace, "leaderboard run.db");
    }
}

pub fn time(workspace: &Workspace, arguments: &str) {
    let seconds = median((0..3).map(|_| workspace.run(arguments).took.as_secs_f64()));
    println!("  {arguments}: {seconds:.3} s");
}

/// Runs a command, looking at its memory and its processes twenty times a second.
pub fn observe(name: &str, mut command: Command) {
    let began = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let mut peaks = vec![0.0];
    let mut processes = 0;
    while child.try_wait().unwrap().is_none() {
        if let Some(peak) = peak_megabytes(child.id()) {
            peaks.push(peak);
        }
        processes = processes.max(descendants(&child.id().to_string()));
        thread::sleep(Duration::from_millis(50));
    }
    assert!(child.wait().unwrap().success(), "{name} failed");
    let halfway = peaks[peaks.len() / 2];
    let peak = peaks[peaks.len() - 1];
    println!("  {name}: {:.1?}, {halfway:.1} MB halfway, {peak:.1} MB at most, {processes} processes", began.elapsed());
}

/// `None` once the process has ended.
pub fn peak_megabytes(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next())?;
    Some(kilobytes.parse::<f64>().unwrap() / 1024.0)
}

fn descendants(pid: &str) -> usize {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String = threads.flat_map(|thread| fs::read_to_string(thread.path().join("children"))).collect();
    children.split_whitespace().map(|child| 1 + descendants(child)).sum()
}
