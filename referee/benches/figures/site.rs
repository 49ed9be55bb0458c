//! The server with 200 bots and 2,000 versions, while games are played and many clients ask.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{fs, thread};

use crate::ladder::fill;
use crate::workspace::Workspace;

const LENGTH: Duration = Duration::from_secs(30);
const STREAMS: usize = 200;
/// Each asks again as soon as it has its answer. Most ask for the leaderboard, and the rest for pages.
const CLIENTS: usize = 50;

pub fn under_load() {
    let workspace = Workspace::new();
    // Under a tight limit, and with a width of interval that keeps the ladder playing.
    workspace.run("ladder new lab --move-ms 50");
    let file = fs::read_to_string(workspace.path("lab/ladder.toml")).unwrap();
    workspace.write(
        "lab/ladder.toml",
        &file.replace("placed_within = 50", "placed_within = 5").replace("\"own\"", "\"all\""),
    );
    fill(&workspace, 200);
    (0..20).for_each(|number| drop(workspace.run(&format!("ladder add lab hunt --name new-{number}"))));
    let mut server = workspace
        .command("serve lab --listen 127.0.0.1:0")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (address, began) = (url.trim_start_matches("http://").trim_end_matches('/'), Instant::now());
    let path = |client: usize| match client % 10 {
        0 => format!("/bots/new-{}", client / 10),
        1 => "/".into(),
        _ => "/api/v1/leaderboard".into(),
    };
    let (events, times) = thread::scope(|scope| {
        let streams = Vec::from_iter((0..STREAMS).map(|_| scope.spawn(|| count_events(address, began))));
        let clients = Vec::from_iter(
            (0..CLIENTS).map(|client| scope.spawn(move || ask_again_and_again(address, &path(client), began))),
        );
        let events = streams.into_iter().map(|stream| stream.join().unwrap()).min().unwrap();
        (events, Vec::from_iter(clients.into_iter().map(|client| client.join().unwrap())))
    });
    let status = fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    server.kill().and_then(|()| server.wait()).unwrap();

    for (name, kinds) in [("the leaderboard", 2..10), ("the front page", 1..2), ("a bot's page", 0..1)] {
        let of_kind = times.iter().enumerate().filter(|(client, _)| kinds.contains(&(client % 10)));
        let mut all = Vec::from_iter(of_kind.flat_map(|(_, times)| times));
        all.sort();
        println!(
            "{name}: {} answers, median {:.1?}, 99th percentile {:.1?}",
            all.len(),
            all[all.len() / 2],
            all[all.len() * 99 / 100]
        );
    }
    let leaderboard = workspace.json("leaderboard lab");
    let timeouts: u64 =
        leaderboard["standings"].as_array().unwrap().iter().map(|row| row["faults"]["timeout"].as_u64().unwrap()).sum();
    let games = leaderboard["games"].as_u64().unwrap() - 10_000_000;
    println!("{games} games, {timeouts} timeouts, at least {events} events a stream");
    println!("{}", status.lines().find(|line| line.starts_with("VmHWM")).unwrap());
}

fn count_events(address: &str, began: Instant) -> usize {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(b"GET /api/v1/events HTTP/1.1\r\nhost: bench\r\n\r\n").unwrap();
    let lines = BufReader::new(stream).lines().map(Result::unwrap).take_while(|_| began.elapsed() < LENGTH);
    lines.filter(|line| line.starts_with("data:")).count()
}

fn ask_again_and_again(address: &str, path: &str, began: Instant) -> Vec<Duration> {
    let (mut stream, mut times, mut body) =
        (BufReader::new(TcpStream::connect(address).unwrap()), Vec::new(), Vec::new());
    while began.elapsed() < LENGTH {
        let asked = Instant::now();
        stream.get_mut().write_all(format!("GET {path} HTTP/1.1\r\nhost: bench\r\n\r\n").as_bytes()).unwrap();
        let head = Vec::from_iter(stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
        assert!(head[0].contains("200"), "{head:?}");
        body.resize(head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap().parse().unwrap(), 0);
        stream.read_exact(&mut body).unwrap();
        times.push(asked.elapsed());
    }
    times
}
