//! The marks and the staff's page, for a class whose ladder and milestone are being played.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Instant;

use referee_engine::Timestamp;

use crate::workspace::{Workspace, median};

/// A ladder has at most 1,000 active bots, with its builtins. The other students send nothing.
const SHARE_WITH_A_BOT: f64 = 0.99;
const TIMES: usize = 5;

/// It shoots the cells of a 5x5 board in order.
const BOT: &str = r#"#!/bin/sh
while read -r line; do case $line in
  '{"type":"place"'*) set -- A1 B1 C1 D1 E1 A2 B2 C2 D2 E2 A3 B3 C3 D3 E3 A4 B4 C4 D4 E4 A5 B5 C5 D5 E5; echo '{"ships":"random"}';;
  '{"type":"shoot"'*) echo "{\"shot\":\"$1\"}"; shift;;
  *) echo '{}';;
esac; done
"#;

pub fn marks_and_staff_page(students: usize) {
    let workspace = course(students);
    let marks = median((0..TIMES).map(|_| workspace.seconds_without_output("marks club")));
    assert_eq!(workspace.json("marks club").as_array().unwrap().len(), students);

    let token = workspace.json("ladder invite club kim --staff")[0]["token"].as_str().unwrap().to_owned();
    let mut command = workspace.command("serve club --listen 127.0.0.1:0");
    let mut server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let address = url.trim_start_matches("http://").trim_end_matches('/');
    let pages: Vec<(f64, String)> = (0..TIMES).map(|_| staff_page(address, &token)).collect();
    server.kill().unwrap();
    server.wait().unwrap();
    assert!(pages.iter().all(|(_, page)| page.matches("staff/bots/").count() == students));
    let slowest = pages.iter().map(|(seconds, _)| *seconds).fold(0.0, f64::max);
    println!("{students} students: marks {marks:.2} s; the staff page {slowest:.2} s at its slowest");
}

fn course(students: usize) -> Workspace {
    let workspace = Workspace::new();
    fs::create_dir(workspace.path("in")).unwrap();
    let mut roster = "Student,ID,Section\n".to_owned();
    for number in 1..=students {
        let id = 10_000 + number;
        roster += &format!("\"Student, Number {number}\",{id},A\n");
        if number as f64 <= students as f64 * SHARE_WITH_A_BOT {
            workspace.write(&format!("in/student_{id}_77777_bot.sh"), &format!("{BOT}# {number}"));
        }
    }
    workspace.write("grades.csv", &roster);
    workspace.write("class.toml", "roster = { file = 'grades.csv', match = 'ID' }");
    workspace.run("ladder new club --from class.toml --size 5 --games 10 --move-ms 30000");
    workspace.run("ladder retire club admiral");
    workspace.run("ladder invite club --roster");
    workspace.run("ladder add club in");
    let settings = fs::read_to_string(workspace.path("club/ladder.toml")).unwrap();
    let milestone = format!("[[milestone]]\nname = 'first'\nby = {}\nagainst = 'random'\ngames = 10", Timestamp::now());
    workspace.write("club/ladder.toml", &format!("{settings}\n{milestone}"));
    workspace.run(&format!("ladder run club --games {}", 5 * students));
    workspace
}

fn staff_page(address: &str, token: &str) -> (f64, String) {
    let began = Instant::now();
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET /staff HTTP/1.1\r\nhost: bench\r\nconnection: close\r\nauthorization: Bearer {token}\r\n\r\n")
        .unwrap();
    let mut page = String::new();
    stream.read_to_string(&mut page).unwrap();
    (began.elapsed().as_secs_f64(), page)
}
