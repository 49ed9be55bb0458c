//! How the time to take in a class grows with its size.

use std::fs::{self, File};
use std::io::Write;

use crate::workspace::{Workspace, median};

const BOT: &str = include_str!("../../../bots/starters/python/bot.py");

pub fn classes() {
    let small_class = class(25);
    let large_class = class(250);
    let mut small_times = Vec::new();
    let mut large_times = Vec::new();
    for _ in 0..11 {
        small_times.push(seconds_to_take_in(&small_class));
        large_times.push(seconds_to_take_in(&large_class));
    }
    let small = median(small_times);
    let large = median(large_times);
    println!("25 entries: {small:.3} s; 250 entries: {large:.3} s; {:.1} times as long", large / small);
}

fn seconds_to_take_in(class: &Workspace) -> f64 {
    let earlier_work = class.path(".referee");
    if earlier_work.exists() {
        fs::remove_dir_all(earlier_work).unwrap();
    }
    let plan = class.run("tournament class.toml --dry-run --format json");
    assert!(plan.stdout.contains(r#""excluded":[]"#), "{}", plan.stdout);
    plan.took.as_secs_f64()
}

/// Each student has a row in the roster, and a folder with a zip of a bot and twenty other files.
fn class(students: u32) -> Workspace {
    let workspace = Workspace::new();
    let mut roster = "match,name\n".to_owned();
    for student in 0..students {
        roster += &format!("{student},team {student}\n");
        let folder = workspace.path(&format!("in/Student_{student}_file"));
        fs::create_dir_all(&folder).unwrap();
        let mut archive = zip::ZipWriter::new(File::create(folder.join("bot.zip")).unwrap());
        for name in (0..20).map(|number| format!("notes/{number}.txt")).chain(["bot.py".into()]) {
            archive.start_file(format!("project/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
            archive.write_all(BOT.as_bytes()).unwrap();
        }
        archive.finish().unwrap();
    }
    workspace.write("class.csv", &roster);
    workspace.write("class.toml", "entries = 'in/*'\nroster = 'class.csv'\nsandbox = false");
    workspace
}
