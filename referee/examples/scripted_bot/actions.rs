//! What the scripted bot can do instead of, or before, giving its answer.

use std::hint::black_box;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::{Value, json};

use crate::system::{self, spin};

/// Longer than any test waits.
const LONG: Duration = Duration::from_secs(60);

pub fn perform(action: &str, value: &str, message: &Value, answer: &mut Vec<u8>) -> io::Result<()> {
    let number = || value.parse::<u64>().expect("a number");
    match action {
        // Time.
        "sleep" => thread::sleep(Duration::from_millis(number())),
        "spin" => spin(Duration::from_millis(number())),
        "burn" => {
            for _ in 0..number() {
                thread::spawn(|| spin(LONG));
            }
        }
        "tick" => {
            thread::spawn(tick);
        }
        "hang" => thread::sleep(LONG),
        "wait-for" => wait_for(value),
        // The answer.
        "say" => *answer = format!("{value}\n").into(),
        "print" => writeln!(io::stdout(), "{value}")?,
        "say-latin-1" => *answer = b"{\"shot\":\"caf\xe9\"}\n".into(),
        "say-nested" => *answer = format!("{{\"shot\":{}\n", "[".repeat(50_000)).into(),
        "no-flush" => answer.clear(),
        "no-newline" => {
            answer.pop();
        }
        "windows" => *answer = format!("\u{feff}\r\n \r\n\u{feff} {} \r\n", text(answer).trim().to_lowercase()).into(),
        "flood" => flood(&if value.is_empty() { "\n".repeat(4096) } else { value.repeat(4096) })?,
        "flood-line" => flood(&format!("{value}\n").repeat(100))?,
        "unseeded" => *answer = unseeded_shot(message).into(),
        "first-cell-if" if is_above(value) => *answer = format!("{}\n", json!({"shot": open_cells(message)[0]})).into(),
        "exit-if" if is_above(value) => std::process::exit(3),
        "first-cell-if" | "exit-if" => {}
        "append" => *answer = format!("{},{value}}}\n", text(answer).trim().trim_end_matches('}')).into(),
        "refuse-unknown-fields" => assert!(!message.to_string().contains("future"), "an unknown field"),
        "classic-only" => assert_eq!(message["board"].as_array().map(Vec::len), Some(10)),
        // Stderr and files.
        "log" => writeln!(io::stderr(), "{value}")?,
        "log-message" => writeln!(io::stderr(), "{message}")?,
        "log-env" => writeln!(io::stderr(), "{value}={}", env::var(value).unwrap_or_default())?,
        "log-kb" => {
            for _ in 0..number() {
                writeln!(io::stderr(), "{}", "z".repeat(1023))?;
            }
        }
        "touch" => fs::write(value, "")?,
        "add-line" => writeln!(fs::File::options().create(true).append(true).open(value)?, "a line")?,
        "expect-one-line" => assert_eq!(fs::read_to_string(value)?.lines().count(), 1),
        "copy-self" => {
            fs::copy(env::current_exe()?, format!("{value}{}", env::consts::EXE_SUFFIX))?;
        }
        "log-arguments" => writeln!(io::stderr(), "{}", Value::from_iter(env::args().skip(1)))?,
        // Memory and processes.
        "threads" => {
            for _ in 0..number() {
                thread::spawn(|| thread::sleep(LONG));
            }
        }
        "children" => {
            for _ in 0..number() {
                child_command("hang").spawn()?;
            }
        }
        "eat" => {
            let memory = vec![1u8; (number() as usize) << 20].leak();
            black_box(memory.len());
        }
        "big-child" => {
            child_command("sleep=300 eat=200 hang").spawn()?;
        }
        "child" => {
            system::detach(&mut child_command(value), value.contains("setsid")).spawn()?;
        }
        "wait-for-child" => {
            child_command(value).status()?;
        }
        "become" => {
            std::process::exit(Command::new(variable("REFEREE")).args(["bot", value]).status()?.code().unwrap_or(1))
        }
        "exit" => std::process::exit(number() as i32),
        "exit-if-exists" if fs::exists(Path::new(&variable("REFEREE_TEST_ARENA")).join(value))? => {
            std::process::exit(1)
        }
        "exit-if-exists" => {}
        _ => system::perform(action, value)?,
    }
    Ok(())
}

pub fn open_cells(message: &Value) -> Vec<String> {
    let rows = message["board"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let name = |row: usize, column: usize| format!("{}{}", char::from(b'A' + column as u8), row + 1);
    rows.enumerate().flat_map(|(row, marks)| marks.match_indices('.').map(move |(at, _)| name(row, at))).collect()
}

/// For `HIT>5`: whether that variable is above that number.
fn is_above(condition: &str) -> bool {
    let (name, limit) = condition.split_once('>').expect("a condition");
    variable(name).parse::<f64>().ok() > limit.parse().ok()
}

fn variable(name: &str) -> String {
    env::var(name).expect("a variable")
}

/// Makes the file `ticks` longer for as long as this process runs.
fn tick() -> io::Result<()> {
    let start = Instant::now();
    let mut file = fs::File::create("ticks")?;
    while start.elapsed() < LONG {
        file.write_all(b".")?;
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("an answer is text")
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

/// Another copy of this program, which performs these actions (`setsid hang`, `eat=9 hang`) and holds our stdout.
fn child_command(actions: &str) -> Command {
    let mut command = Command::new(env::args().next().unwrap_or_default());
    command.args(["--at", "exit"]).stdin(Stdio::null());
    for action in actions.split(' ') {
        command.args(format!("--{action}").split('='));
    }
    command
}
