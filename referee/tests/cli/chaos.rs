//! A league of good and bad bots, with the referee killed at random moments, equals an unbroken one.
//!
//! `CHAOS_KILLS` sets the number of kills.

use std::time::Duration;

use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::*;

const BOTS: &[(&str, &str)] = &[
    ("hunt", "hunt"),
    ("parity", "parity"),
    ("crasher", "--at shoot --game 2 --shot 4 --log oops --exit 3"),
    ("babbler", "--at place --game 3 --say hello --at shoot --log-kb 2"),
    ("cheat", r#"--at shoot --game 1 --say '{"shot":"A1"}' --at end --game 4 --signal-self KILL"#),
    ("breeder", "--at hello --child 'setsid hang' --child hang --at shoot --game 5 --flood"),
    ("hog", "--at shoot --game 4 --eat 80 --hang"),
];

#[test]
fn a_run_that_is_killed_again_and_again_equals_an_unbroken_one() {
    let wanted: u32 = std::env::var("CHAOS_KILLS").map_or(10, |kills| kills.parse().unwrap());
    let arena = Arena::new();
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let limits = "limits = { move_ms = 60000, memory_mb = 60 }";
    arena.tournament(&format!("seed = 1\ngames = 6\nrounds = 2\nrules = {{ rows = 7, columns = 7 }}\n{limits}"), BOTS);
    arena.ok("tournament cup.toml --out unbroken.db");
    let unbroken = arena.ok("export unbroken.db");
    let faults = |results: &str| {
        let standings = arena.json(&format!("leaderboard {results}"))["standings"].take();
        standings.as_array().unwrap().iter().map(|row| [row["wins"].clone(), row["faults"].clone()]).collect::<Vec<_>>()
    };

    let mut kills = 0;
    let mut leagues = 0;
    #[cfg_attr(not(target_os = "linux"), expect(unused_mut))]
    let mut most_descriptors = 0;
    while kills < wanted {
        leagues += 1;
        let results = format!("broken-{leagues}.db");
        let mut run = arena.start(&format!("tournament cup.toml --out {results} -j 2"));
        eventually("the run begins", || arena.run(&format!("leaderboard {results}")).code == Some(0));
        while kills < wanted {
            std::thread::sleep(Duration::from_millis(rng.random_range(0..700)));
            #[cfg(target_os = "linux")]
            if let Ok(descriptors) = std::fs::read_dir(format!("/proc/{}/fd", run.pid())) {
                most_descriptors = most_descriptors.max(descriptors.count());
            }
            if !run.is_running() {
                break;
            }
            run.signal(*[Signal::KILL, Signal::KILL, Signal::KILL, Signal::TERM].choose(&mut rng).unwrap());
            let code = run.finish().code;
            assert!(matches!(code, None | Some(0 | 130)), "exit {code:?}");
            kills += u32::from(code != Some(0));
            arena.await_no_processes();
            run = arena.start(&format!("resume {results} -j 2"));
        }
        run.finish().exits(0);
        assert!(arena.ok(&format!("export {results}")) == unbroken, "the games of {results} differ");
        assert_eq!(faults(&results), faults("unbroken.db"));
        assert_eq!(arena.processes(), []);
    }
    assert!(most_descriptors <= 48, "{most_descriptors} descriptors were open, for two workers");
    println!(
        "{kills} kills, {leagues} leagues of {} games, at most {most_descriptors} descriptors",
        unbroken.lines().count()
    );
}
