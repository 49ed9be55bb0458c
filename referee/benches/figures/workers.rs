//! What a worker costs, and how many of them one referee can keep busy.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufWriter, Write};
use std::process::Stdio;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use serde_json::Value;

use crate::ladder::fill;
use crate::scale::peak_megabytes;
use crate::workspace::{Workspace, median};

const WORKERS: u32 = 25;
const SLOTS: u32 = 20;
/// The mean. Each match is up to a fifth longer or shorter, so that they do not all end at once.
const MATCH_TIME: Duration = Duration::from_secs(5);
/// Each way.
const DELAY: Duration = Duration::from_millis(50);
const WARM_UP: Duration = Duration::from_secs(12);
const MEASURED: Duration = Duration::from_secs(30);

pub fn one_local_worker() {
    let workspace = Workspace::new();
    workspace.run("new python mybot");
    let seconds = |flags| workspace.seconds_without_output(&format!("match mybot parity --rounds 12 --seed 1 {flags}"));
    let shares = (0..5).map(|_| seconds("") / seconds("--on env --concurrency 0"));
    println!("Through one local worker: {:.0}% of the games a second", 100.0 * median(shares));
}

pub fn five_hundred_slots() {
    let workspace = Workspace::new();
    // The simulated workers all answer with the games of this one real match.
    workspace.write("tap.sh", r#""$@" | tee answers"#);
    let mut record = workspace.command("match hunt hunt --seed 1 --concurrency 0");
    assert!(record.args(["--on", "sh tap.sh"]).output().unwrap().status.success());
    workspace.run("ladder new lab");
    fill(&workspace, 200);

    let launcher = format!("{} as-worker", shlex::try_quote(env::current_exe().unwrap().to_str().unwrap()).unwrap());
    let time = (WARM_UP + MEASURED).as_secs() + 1;
    let mut run = workspace.command(&format!("ladder run lab --for {time}s --concurrency 0 --workers {WORKERS}"));
    let mut referee = run.args(["--on", &launcher]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    thread::sleep(WARM_UP);
    let [from, cpu_before] = [seconds_now(), cpu_seconds(referee.id())];
    thread::sleep(MEASURED);
    let [to, cpu_after] = [seconds_now(), cpu_seconds(referee.id())];
    let megabytes = peak_megabytes(referee.id()).unwrap();
    assert!(referee.wait().unwrap().success());

    let mut busy = 0.0;
    for line in fs::read_to_string(workspace.path("busy")).unwrap().lines() {
        let [start, end]: [f64; 2] = serde_json::from_str(line).unwrap();
        busy += (end.min(to) - start.max(from)).max(0.0);
    }
    println!(
        "{} slots: {:.1}% busy; the referee took {megabytes:.0} MB and {:.2} of a core",
        WORKERS * SLOTS,
        100.0 * busy / (to - from) / f64::from(WORKERS * SLOTS),
        (cpu_after - cpu_before) / (to - from)
    );
}

fn seconds_now() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64()
}

fn cpu_seconds(pid: u32) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let ticks = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
    ticks.map(|ticks| ticks.parse::<f64>().unwrap() / 100.0).sum()
}

/// A worker that only takes its time. It adds the start and the end of each match to the file `busy`.
pub fn simulate() {
    let recorded = fs::read_to_string("answers").unwrap();
    let mut recorded = recorded.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut hello = recorded.next().unwrap();
    hello["slots"] = SLOTS.into();
    let reports = recorded.map(|line| line["report"]["report"].clone()).filter(|report| !report.is_null());
    let reports: Vec<String> = reports.map(|report| report.to_string()).collect();

    let (sender, messages) = mpsc::channel();
    thread::spawn(move || io::stdin().lock().lines().try_for_each(|line| sender.send(line.unwrap())));
    let mut busy = File::options().create(true).append(true).open("busy").unwrap();
    let mut out = BufWriter::new(io::stdout());
    writeln!(out, "{hello}").unwrap();
    let mut due: BinaryHeap<Reverse<(Instant, u64, usize)>> = BinaryHeap::new();
    while out.flush().is_ok() {
        let wait = due.peek().map_or(Duration::from_secs(1), |next| next.0.0.saturating_duration_since(Instant::now()));
        match messages.recv_timeout(wait) {
            Ok(line) if line == r#""beat""# => drop(writeln!(out, "{line}")),
            Ok(line) => {
                let message: Value = serde_json::from_str(&line).unwrap();
                let Some(task) = message["start"]["task"].as_u64() else { continue };
                let length = MATCH_TIME.mul_f64(0.8 + (task * 37 % 101) as f64 / 250.0);
                let start = seconds_now() + DELAY.as_secs_f64();
                busy.write_all(format!("[{start}, {}]\n", start + length.as_secs_f64()).as_bytes()).unwrap();
                for index in 0..reports.len() {
                    let played = length * (index as u32 + 1) / reports.len() as u32;
                    due.push(Reverse((Instant::now() + 2 * DELAY + played, task, index)));
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        while let Some(&Reverse((time, task, index))) = due.peek()
            && time <= Instant::now()
        {
            due.pop();
            let _ = writeln!(out, r#"{{"report":{{"task":{task},"report":{}}}}}"#, reports[index]);
        }
    }
}
