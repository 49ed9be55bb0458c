//! The rush before a deadline: everyone uploads at the last minute, and the server is killed twice.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};
use std::{fs, thread};

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use serde_json::Value;
use tempfile::TempDir;

use crate::workspace::median;

const UPLOADS: usize = 3;
const NOBODY: u32 = 65534;
const RETRY_PAUSE: Duration = Duration::from_millis(200);
const MAX_RETRY_TIME: Duration = Duration::from_secs(60);
const SECONDS_A_DAY: f64 = 86_400.0;

/// It logs its MARK, and does THINK before each shot.
const BOT: &str = r#"echo MARK >&2
while read -r line; do case $line in
  '{"type":"place"'*) set -- A1 B2 C3 D4 A3 B4 C1 D2 A2 B1 C4 D3 A4 B3 C2 D1; echo '{"ships":"random"}';;
  '{"type":"shoot"'*) THINK; echo "{\"shot\":\"$1\"}"; shift;;
  *) echo '{}';;
esac; done
"#;

#[derive(Clone, Copy)]
enum Kind {
    Honest,
    Sleeps,
    Broken,
    Computes,
    BuildNeverEnds,
    BuildSleeps,
}

impl Kind {
    /// Each awkward entrant sends three of the awkward kinds, and each starts at another place in the list.
    fn of(entrant: usize, upload: usize, with_awkward: bool) -> Kind {
        let awkward = [Kind::Sleeps, Kind::Broken, Kind::Computes, Kind::BuildNeverEnds, Kind::BuildSleeps];
        if with_awkward && may_be_awkward(entrant) {
            awkward[(entrant / 10 * UPLOADS + upload) % awkward.len()]
        } else {
            Kind::Honest
        }
    }

    fn passes(self) -> bool {
        !matches!(self, Kind::Broken | Kind::BuildNeverEnds)
    }

    fn archive(self, mark: &str, build_ms: u64) -> Vec<u8> {
        let think = match self {
            Kind::Sleeps => "sleep 0.1",
            Kind::Broken => "exit 1",
            Kind::Computes => "n=0; while [ $n -lt 30000 ]; do n=$((n + 1)); done",
            _ => ":",
        };
        let build = match self {
            Kind::BuildNeverEnds => format!("sleep {}", 2 * build_ms / 1000),
            Kind::BuildSleeps => format!("sleep {}", build_ms * 3 / 4 / 1000),
            _ => "sh -n bot.sh".into(),
        };
        let settings = format!("command = 'sh bot.sh'\nbuild = '{build}'");
        let source = BOT.replace("MARK", mark).replace("THINK", think);
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        for (path, content) in [("bot.toml", settings), ("bot.sh", source)] {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            archive.append_data(&mut header, path, content.as_bytes()).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    }
}

fn may_be_awkward(entrant: usize) -> bool {
    entrant % 10 == 9
}

fn name_of(entrant: usize) -> String {
    format!("entrant-{entrant}")
}

#[derive(Clone, Copy)]
pub struct Rush {
    pub entrants: usize,
    /// How long before the deadline it begins.
    pub seconds: u64,
    pub build_ms: u64,
}

/// How long the honest entrants waited for their checks, in seconds.
struct Waits {
    median: f64,
    worst: f64,
}

impl Rush {
    pub fn compare(self) {
        let without = self.run(false);
        let with = self.run(true);
        println!(
            "with the awkward tenth: {:.2} times the median, and {:.2} times the worst",
            with.median / without.median,
            with.worst / without.worst
        );
    }

    fn run(self, with_awkward: bool) -> Waits {
        let club = Club::new(self.build_ms);
        let names: Vec<String> = (0..self.entrants).map(name_of).collect();
        let invited = club.json(&format!("ladder invite club {}", names.join(" ")));
        let began = club.close_in(self.seconds);
        let mut server = club.serve();
        let last_good_choices: BTreeSet<String> = thread::scope(|scope| {
            let mut clients = Vec::new();
            for entrant in 0..self.entrants {
                let token = invited[entrant]["token"].as_str().unwrap();
                let club = &club;
                clients.push(scope.spawn(move || self.take_part(club, entrant, token, began, with_awkward)));
            }
            for third in [1, 2] {
                sleep_until(began + Duration::from_secs(self.seconds) * third / 3);
                server.kill();
                server = club.serve();
            }
            clients.into_iter().filter_map(|client| client.join().unwrap()).collect()
        });
        sleep_until(began + Duration::from_secs(self.seconds));

        club.run("ladder final club --schedule knockout --games 2 -j 2 --out final.db");
        assert_eq!(marks_in(&club.run("export final.db --logs")), last_good_choices);
        // The final does not wait for a version that a later one has overtaken, but its wait counts too.
        let final_ended = Instant::now();
        let waits = loop {
            if let Some(waits) = self.honest_waits(&club) {
                break waits;
            }
            assert!(final_ended.elapsed() < MAX_RETRY_TIME, "an honest version has not passed its check");
            thread::sleep(Duration::from_secs(1));
        };
        server.kill();
        let worst = waits.iter().copied().fold(0.0, f64::max);
        let count = waits.len();
        let median = median(waits);
        println!(
            "{}: the final has the last good choice of {} entrants; {count} honest checks, median wait {median:.3} s, worst {worst:.3} s",
            if with_awkward { "a tenth awkward" } else { "all honest" },
            last_good_choices.len(),
        );
        Waits { median, worst }
    }

    /// Sends one entrant's uploads, at the same times in every run. Returns the mark of the last that should pass.
    fn take_part(self, club: &Club, entrant: usize, token: &str, began: Instant, with_awkward: bool) -> Option<String> {
        let mut rng = ChaCha8Rng::seed_from_u64(entrant as u64);
        let mut times = [(); UPLOADS].map(|()| rng.random_range(0..(self.seconds - 1) * 1000));
        times.sort();
        let mut last_good = None;
        for (upload, millis) in times.into_iter().enumerate() {
            let kind = Kind::of(entrant, upload, with_awkward);
            let mark = format!("choice-{entrant}-{upload}");
            let archive = kind.archive(&mark, self.build_ms);
            sleep_until(began + Duration::from_millis(millis));
            assert_eq!(club.upload(token, &archive), 202, "{mark}");
            if kind.passes() {
                last_good = Some(mark);
            }
        }
        last_good
    }

    /// From when each version was first handed in until it passed, for those who are honest in both runs.
    /// `None` if any has not passed yet.
    fn honest_waits(self, club: &Club) -> Option<Vec<f64>> {
        let log = club.json("ladder log club");
        let time_of = |wanted: &str, bot: &str, version: usize| {
            let mut events = log.as_array().unwrap().iter();
            let event =
                events.find(|event| event["event"] == wanted && event["bot"] == bot && event["version"] == version);
            event.map(seconds_of_day)
        };
        let mut waits = Vec::new();
        for bot in (0..self.entrants).filter(|&entrant| !may_be_awkward(entrant)).map(name_of) {
            for version in 1..=UPLOADS {
                let wait = time_of("passed", &bot, version)? - time_of("handed_in", &bot, version)?;
                waits.push(wait.rem_euclid(SECONDS_A_DAY));
            }
        }
        Some(waits)
    }
}

fn sleep_until(time: Instant) {
    thread::sleep(time.saturating_duration_since(Instant::now()));
}

/// An event's time is like `2027-01-31T17:59:58.123456Z`.
fn seconds_of_day(event: &Value) -> f64 {
    let (_, clock) = event["time"].as_str().unwrap().trim_end_matches('Z').split_once('T').unwrap();
    clock.split(':').fold(0.0, |sum, part| 60.0 * sum + part.parse::<f64>().unwrap())
}

fn marks_in(logs: &str) -> BTreeSet<String> {
    let words = logs.split(|character: char| !character.is_ascii_alphanumeric() && character != '-');
    words.filter(|word| word.starts_with("choice-")).map(str::to_owned).collect()
}

/// A sandboxed ladder that belongs to a user who is not root.
struct Club {
    folder: TempDir,
    /// `None` while the server is down. It gets a new port at each start.
    url: Mutex<Option<String>>,
}

impl Club {
    fn new(build_ms: u64) -> Club {
        let club = Club { folder: tempfile::tempdir().unwrap(), url: Mutex::new(None) };
        fs::copy(env!("CARGO_BIN_EXE_referee"), club.folder.path().join("referee")).unwrap();
        if is_root() {
            chown(club.folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        club.run(&format!("ladder new club --sandbox --size 4 --ships 3,2 --games 10 --seed 1 --build-ms {build_ms}"));
        club
    }

    /// Sets `closes`, and returns the moment that is so many seconds before it.
    fn close_in(&self, seconds: u64) -> Instant {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
        let start = now.as_secs() + 2;
        let began = Instant::now() + (Duration::from_secs(start) - now);
        let date = Command::new("date").args(["-u", "-d", &format!("@{}", start + seconds), "+%FT%TZ"]).output();
        let closes = String::from_utf8(date.unwrap().stdout).unwrap();
        let file = self.folder.path().join("club/ladder.toml");
        fs::write(&file, format!("closes = {closes}{}", fs::read_to_string(&file).unwrap())).unwrap();
        began
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(self.folder.path().join("referee"));
        command.args(arguments.split_whitespace()).current_dir(self.folder.path()).stdin(Stdio::null());
        if is_root() {
            command.uid(NOBODY).gid(NOBODY).env("HOME", self.folder.path()).env("PATH", "/usr/bin:/bin");
        }
        command
    }

    fn run(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{arguments} --format json"))).unwrap()
    }

    fn serve(&self) -> Server<'_> {
        let mut command = self.command("serve club --listen 127.0.0.1:0 -j 2");
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.as_mut().unwrap()).lines().next().expect("the server did not start");
        *self.url.lock().unwrap() = Some(url.unwrap());
        Server { club: self, process: Some(process) }
    }

    /// Tries until the server answers, and returns the status.
    fn upload(&self, token: &str, archive: &[u8]) -> u16 {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent: ureq::Agent = config.timeout_global(Some(MAX_RETRY_TIME)).build().into();
        let began = Instant::now();
        while began.elapsed() < MAX_RETRY_TIME {
            let url = self.url.lock().unwrap().clone();
            if let Some(url) = url {
                let request = agent.post(format!("{url}api/v1/versions?filename=bot.tar.gz"));
                if let Ok(answer) = request.header("authorization", format!("Bearer {token}")).send(archive) {
                    return answer.status().as_u16();
                }
            }
            thread::sleep(RETRY_PAUSE);
        }
        panic!("the server does not answer");
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// It is also killed if the benchmark fails.
struct Server<'a> {
    club: &'a Club,
    process: Option<Child>,
}

impl Server<'_> {
    fn kill(&mut self) {
        if let Some(mut process) = self.process.take() {
            *self.club.url.lock().unwrap() = None;
            process.kill().unwrap();
            process.wait().unwrap();
        }
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        self.kill();
    }
}
