//! How the time to take in a class grows with its size.

use std::fs::{self, File};
use std::io::Write;

use crate::workspace::{Workspace, median};

const BOT: &str = include_str!("../../../bots/starters/python/bot.py");

pub fn classes() {
    let classes = [25, 250].map(class);
    let time = |class: &Workspace| {
        let _ = fs::remove_dir_all(class.path(".referee"));
        let (plan, took) = class.run("tournament class.toml --dry-run --format json");
        assert!(plan.contains(r#""excluded":[]"#), "{plan}");
        took.as_secs_f64()
    };
    let runs: Vec<[f64; 2]> = (0..11).map(|_| classes.each_ref().map(time)).collect();
    let [small, large] = [0, 1].map(|class| median(runs.iter().map(|run| run[class]).collect()));
    println!("25 entries: {small:.3} s; 250 entries: {large:.3} s; {:.1} times as long", large / small);
}

/// Each student has a row in the roster, and a folder with a zip of a bot and twenty other files.
fn class(students: u32) -> Workspace {
    let (workspace, mut roster) = (Workspace::new(), "match,name\n".to_owned());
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
    workspace.write("class.toml", "entries = 'in/*'\nroster = 'class.csv'");
    workspace
}
