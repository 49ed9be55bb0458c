//! What the scripted bot can do instead of, or before, giving its answer.

use std::hint::black_box;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use rustix::process::{Pid, Signal, getpid, getppid, kill_process, setsid};
use rustix::time::{ClockId, clock_gettime};
use serde_json::{Value, json};

use crate::probes;

/// Longer than any test waits.
const LONG: Duration = Duration::from_secs(60);

pub fn commit(deed: &str, value: &str, message: &Value, answer: &mut Vec<u8>) -> io::Result<()> {
    let number = || value.parse::<u64>().expect("a number");
    match deed {
        // Time.
        "sleep" => thread::sleep(Duration::from_millis(number())),
        "spin" => spin(Duration::from_millis(number())),
        "burn" => (0..number()).for_each(|_| drop(thread::spawn(|| spin(LONG)))),
        "hang" => thread::sleep(LONG),
        "wait-for" => wait_for(value),
        // The answer.
        "say" => *answer = format!("{value}\n").into(),
        "print" => writeln!(io::stdout(), "{value}")?,
        "say-latin-1" => *answer = b"{\"shot\":\"caf\xe9\"}\n".into(),
        "say-nested" => *answer = format!("{{\"shot\":{}\n", "[".repeat(50_000)).into(),
        "no-flush" => answer.clear(),
        "no-newline" => drop(answer.pop()),
        "windows" => *answer = format!("\u{feff}\r\n \r\n\u{feff} {} \r\n", text(answer).trim().to_lowercase()).into(),
        "flood" => flood(&if value.is_empty() { "\n".repeat(4096) } else { value.repeat(4096) })?,
        "unseeded" => *answer = unseeded_shot(message).into(),
        "refuse-unknown-fields" => assert!(!message.to_string().contains("future"), "an unknown field"),
        "classic-only" => assert_eq!(message["board"].as_array().map(Vec::len), Some(10)),
        // Stderr and files.
        "log" => writeln!(io::stderr(), "{value}")?,
        "log-message" => writeln!(io::stderr(), "{message}")?,
        "log-env" => writeln!(io::stderr(), "{value}={}", env::var(value).unwrap_or_default())?,
        "log-kb" => (0..number()).try_for_each(|_| writeln!(io::stderr(), "{}", "z".repeat(1023)))?,
        "touch" => fs::write(value, "")?,
        "probe" => probes::probe(value)?,
        "fill" | "fill-hidden" => probes::fill(number(), deed != "fill")?,
        // Memory and processes.
        "threads" => (0..number()).for_each(|_| drop(thread::spawn(|| thread::sleep(LONG)))),
        "children" => (0..number()).try_for_each(|_| child_command("hang").spawn().map(drop))?,
        "eat" => drop(black_box(vec![1u8; (number() as usize) << 20].leak().len())),
        "child" => start_child(value)?,
        "setsid" => drop(setsid()?),
        "close" => close(number() as i32),
        "exit" => std::process::exit(number() as i32),
        "signal-self" => signal(Some(getpid()), value)?,
        "signal-parent" => signal(getppid(), value)?,
        _ => panic!("there is no deed {deed}"),
    }
    Ok(())
}

pub fn open_cells(message: &Value) -> Vec<String> {
    let rows = message["board"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let name = |row: usize, column: usize| format!("{}{}", char::from(b'A' + column as u8), row + 1);
    rows.enumerate().flat_map(|(row, marks)| marks.match_indices('.').map(move |(at, _)| name(row, at))).collect()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("an answer is text")
}

/// Uses this much CPU time, however long that takes.
fn spin(time: Duration) {
    let used = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).expect("a time");
    let end = used() + time;
    while used() < end {}
}

fn wait_for(file: &str) {
    let start = Instant::now();
    while !fs::exists(file).unwrap_or(false) && start.elapsed() < LONG {
        thread::sleep(Duration::from_millis(2));
    }
}

fn flood(chunk: &str) -> io::Result<()> {
    let start = Instant::now();
    while start.elapsed() < LONG {
        io::stdout().write_all(chunk.as_bytes())?;
    }
    Ok(())
}

fn unseeded_shot(message: &Value) -> String {
    let open = open_cells(message);
    format!("{}\n", json!({"shot": open[rand::random_range(0..open.len())]}))
}

/// Another copy of this program, which commits these deeds (`setsid hang`, `eat=9 hang`) and holds our stdout.
fn child_command(deeds: &str) -> Command {
    let mut command = Command::new(env::args().next().unwrap_or_default());
    command.args(["--at", "exit"]).stdin(Stdio::null());
    for deed in deeds.split(' ') {
        command.args(format!("--{deed}").split('='));
    }
    command
}

/// Outside our process group.
fn start_child(deeds: &str) -> io::Result<()> {
    let mut command = child_command(deeds);
    if !deeds.contains("setsid") {
        command.process_group(0);
    }
    command.spawn().map(drop)
}

#[expect(unsafe_code)]
fn close(descriptor: i32) {
    // SAFETY: the standard library treats a closed stdin, stdout or stderr as empty.
    unsafe { rustix::io::close(descriptor) }
}

fn signal(pid: Option<Pid>, name: &str) -> io::Result<()> {
    let signal = match name {
        "KILL" => Signal::KILL,
        "STOP" => Signal::STOP,
        _ => Signal::TERM,
    };
    Ok(kill_process(pid.expect("a process"), signal)?)
}
