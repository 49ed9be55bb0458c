//! This referee against an older one: `cargo bench -p referee -- against /path/to/older/referee [MEASUREMENT]`.
//!
//! The two take turns, so that the machine's drift hits both alike. The older one writes every input, because it
//! could not read the formats of this one, and each gets a copy of its own.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use crate::workspace::{Workspace, median};
use crate::{ladder, large_field, scale, speed};

const MEASUREMENTS: [&str; 5] = ["turns", "export", "report", "bots-report", "all-versions"];

pub fn run(older: &str, only: Option<&str>) {
    assert!(only.is_none_or(|name| MEASUREMENTS.contains(&name)), "choose among {MEASUREMENTS:?}");
    let older = fs::canonicalize(older).expect("give the older referee by its absolute path");
    let is_wanted = |name: &str| only.is_none_or(|only| only == name);
    println!("{:<44}{:>12}{:>12}  this / older", "medians", "older", "this");

    if is_wanted("turns") {
        turns(&older);
    }
    let long_run = LazyCell::new(|| Rivals::new(&older, play_long_run));
    if is_wanted("export") {
        long_run.compare_seconds("export of 100,000 games", "export run.db");
    }
    if is_wanted("report") {
        long_run.compare_seconds("report of 100,000 games", "report run.db --out run.html");
    }
    if is_wanted("bots-report") {
        let rivals = Rivals::new(&older, |workspace| large_field::make_run(workspace, 1000));
        rivals.compare_seconds("report of 1,000 bots", "report run.db --out run.html");
    }
    if is_wanted("all-versions") {
        let rivals = Rivals::new(&older, make_old_ladder);
        // Opening the ladder migrates it, which must not be timed.
        rivals.this.run("leaderboard lab");
        rivals.compare_seconds("leaderboard of 2,000 versions", "leaderboard lab --all-versions");
    }
}

fn turns(older: &Path) {
    for concurrency in [1, 2] {
        let rivals = Rivals::new(older, |workspace| speed::write_turns_cup(workspace, concurrency));
        let turns_a_second = |workspace: &Workspace| workspace.play(&format!("-j {concurrency}")).turns_a_second();
        rivals.compare(&format!("turns a second at concurrency {concurrency}"), 7, 0, turns_a_second);
    }
}

fn play_long_run(workspace: &Workspace) {
    scale::write_long_cup(workspace, 100_000);
    workspace.run("tournament cup.toml --out run.db");
}

fn make_old_ladder(workspace: &Workspace) {
    workspace.run("ladder new lab");
    ladder::fill(workspace, 200);
    // `ladder-full` plays twenty times as many. That takes minutes, and adds only 4% to the matches that are rated.
    workspace.run("ladder run lab --games 20000");
}

/// The two referees, each with its own copy of the same files.
struct Rivals {
    older: Workspace,
    this: Workspace,
}

impl Rivals {
    fn new(older_referee: &Path, make_input: impl FnOnce(&Workspace)) -> Rivals {
        let older = Workspace::for_referee(older_referee);
        make_input(&older);
        let this = Workspace::new();
        this.copy_files_from(&older);
        Rivals { older, this }
    }

    fn compare_seconds(&self, label: &str, arguments: &str) {
        self.compare(&format!("{label}, in seconds"), 3, 2, |workspace| {
            workspace.remove("run.html");
            workspace.seconds_without_output(arguments)
        });
    }

    fn compare(&self, label: &str, runs: usize, decimals: usize, measure: impl Fn(&Workspace) -> f64) {
        let mut of_older = Vec::new();
        let mut of_this = Vec::new();
        for _ in 0..runs {
            of_older.push(measure(&self.older));
            of_this.push(measure(&self.this));
        }
        let older = median(of_older);
        let this = median(of_this);
        println!("{label:<44}{older:>12.decimals$}{this:>12.decimals$}  {:>12.3}", this / older);
    }
}
