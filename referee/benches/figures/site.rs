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
/// The games that `fill` writes in for 200 bots.
const SIMULATED_GAMES: u64 = 10_000_000;

/// These are added after the simulated versions, and play at least this many games before the load begins.
const NEW_BOTS: usize = 20;
const FIRST_NEW_VERSION: usize = 2_000;
const STORED_GAMES: usize = 20_000;

const LOGS_EACH_SHOT: &str =
    "quiet = shoot\ndef shoot(*seen):\n    print(seen, file=sys.stderr)\n    return quiet(*seen)";

/// The one bot that writes a log.
struct Entrant {
    token: String,
    games: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Leaderboard,
    Front,
    OfABot,
    List,
    Game,
}

impl Page {
    fn for_client(client: usize) -> Page {
        match client % 10 {
            0 => Page::OfABot,
            1 => Page::Front,
            2 => Page::List,
            3 => Page::Game,
            _ => Page::Leaderboard,
        }
    }
}

/// `round` counts the client's requests, which go through all the bots that have stored games, and the entrant's games.
fn path_for_client(client: usize, round: usize, entrant: &Entrant) -> String {
    let bot = (client + round) % NEW_BOTS;
    match Page::for_client(client) {
        Page::Leaderboard => "/api/v1/leaderboard".into(),
        Page::Front => "/".into(),
        Page::OfABot => format!("/bots/new-{bot}"),
        Page::List => format!("/replays?bot={}&result=lost", FIRST_NEW_VERSION + bot),
        Page::Game => format!("/replays/{}", entrant.games[round % entrant.games.len()]),
    }
}

struct Load {
    /// The fewest events that any stream got.
    fewest_events: usize,
    /// For each client, how long each answer took, and its length.
    times: Vec<Vec<(Duration, usize)>>,
}

pub fn under_load() {
    let workspace = busy_ladder();
    let games = workspace.json("games lab --bot new-0");
    let entrant = Entrant {
        token: workspace.json("ladder invite lab new-0")[0]["token"].as_str().unwrap().into(),
        games: games.as_array().unwrap().iter().map(|game| game["id"].as_u64().unwrap()).collect(),
    };
    let mut command = workspace.command("serve lab --listen 127.0.0.1:0");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let load = apply_load(url.trim_start_matches("http://").trim_end_matches('/'), &entrant);
    let status = fs::read_to_string(format!("/proc/{}/status", server.id())).unwrap();
    server.kill().unwrap();
    server.wait().unwrap();

    print_times("the leaderboard", Page::Leaderboard, &load);
    print_times("the front page", Page::Front, &load);
    print_times("a bot's page", Page::OfABot, &load);
    print_times("a page of games", Page::List, &load);
    print_times("one game with its log", Page::Game, &load);
    let leaderboard = workspace.json("leaderboard lab");
    let rows = leaderboard["standings"].as_array().unwrap();
    let timeouts: u64 = rows.iter().map(|row| row["faults"]["timeout"].as_u64().unwrap()).sum();
    let games = leaderboard["games"].as_u64().unwrap() - SIMULATED_GAMES - STORED_GAMES as u64;
    println!("{games} games, {timeouts} timeouts, at least {} events a stream", load.fewest_events);
    println!("{}", status.lines().find(|line| line.starts_with("VmHWM")).unwrap());
}

/// A ladder with a tight limit, that asks for intervals so narrow that it keeps playing.
fn busy_ladder() -> Workspace {
    let workspace = Workspace::new();
    workspace.run("ladder new lab --move-ms 50 --sandbox");
    let file = fs::read_to_string(workspace.path("lab/ladder.toml")).unwrap();
    let file = file.replace("placed_within = 50", "placed_within = 5").replace("\"own\"", "\"all\"");
    workspace.write("lab/ladder.toml", &file);
    fill(&workspace, 200);
    let starter = include_str!("../../../bots/starters/python/bot.py");
    workspace.write("bot.py", &starter.replace("def main(", &format!("{LOGS_EACH_SHOT}\n\ndef main(")));
    workspace.run("ladder add lab bot.py --name new-0");
    for number in 1..NEW_BOTS {
        workspace.run(&format!("ladder add lab hunt --name new-{number}"));
    }
    workspace.run(&format!("ladder run lab --games {STORED_GAMES}"));
    workspace
}

fn apply_load(address: &str, entrant: &Entrant) -> Load {
    let began = Instant::now();
    thread::scope(|scope| {
        let streams: Vec<_> = (0..STREAMS).map(|_| scope.spawn(|| count_events(address, began))).collect();
        let start_client = |client| scope.spawn(move || ask_again_and_again(address, client, entrant, began));
        let clients: Vec<_> = (0..CLIENTS).map(start_client).collect();
        Load {
            fewest_events: streams.into_iter().map(|stream| stream.join().unwrap()).min().unwrap(),
            times: clients.into_iter().map(|client| client.join().unwrap()).collect(),
        }
    })
}

fn print_times(name: &str, page: Page, load: &Load) {
    let clients = (0..CLIENTS).filter(|&client| Page::for_client(client) == page);
    let mut times: Vec<&(Duration, usize)> = clients.flat_map(|client| &load.times[client]).collect();
    times.sort();
    let median = times[times.len() / 2].0;
    let slow = times[times.len() * 99 / 100].0;
    let largest = times.iter().map(|(_, bytes)| bytes).max().copied().unwrap() as f64 / 1e3;
    println!(
        "{name}: {} answers, median {median:.1?}, 99th percentile {slow:.1?}, at most {largest:.1} kB",
        times.len()
    );
}

fn count_events(address: &str, began: Instant) -> usize {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(b"GET /api/v1/events HTTP/1.1\r\nhost: bench\r\n\r\n").unwrap();
    let lines = BufReader::new(stream).lines().map(Result::unwrap).take_while(|_| began.elapsed() < LENGTH);
    lines.filter(|line| line.starts_with("data:")).count()
}

fn ask_again_and_again(address: &str, client: usize, entrant: &Entrant, began: Instant) -> Vec<(Duration, usize)> {
    let mut stream = BufReader::new(TcpStream::connect(address).unwrap());
    let mut times = Vec::new();
    let mut body = Vec::new();
    let needs_token = Page::for_client(client) == Page::Game;
    let sign_in = if needs_token { format!("authorization: Bearer {}\r\n", entrant.token) } else { String::new() };
    while began.elapsed() < LENGTH {
        let path = path_for_client(client, times.len(), entrant);
        let asked = Instant::now();
        stream.get_mut().write_all(format!("GET {path} HTTP/1.1\r\nhost: bench\r\n{sign_in}\r\n").as_bytes()).unwrap();
        let lines = stream.by_ref().lines().map(Result::unwrap);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        assert!(head[0].contains("200"), "{head:?}");
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        body.resize(length.parse().unwrap(), 0);
        stream.read_exact(&mut body).unwrap();
        assert!(!body.starts_with(br#"{"entries":[]"#), "{path} lists no game");
        times.push((asked.elapsed(), body.len()));
    }
    times
}
