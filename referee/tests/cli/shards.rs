//! Splitting a run over machines, and joining it again.

use crate::support::*;

const BOTS: &[(&str, &str)] = &[
    ("hunt", "hunt"),
    ("random", "random"),
    ("parity", "parity"),
    ("crasher", "--at shoot --game 2 --shot 4 --log oops --exit 3"),
];

fn sharded(count: u32) -> Arena {
    let arena = Arena::new();
    arena.tournament("seed = 1\ngames = 3\nrounds = 2\nrules = { rows = 6, columns = 6 }", BOTS);
    for shard in 1..=count {
        arena.ok(&format!("tournament cup.toml --shard {shard}/{count} --out {shard}.db"));
    }
    arena
}

#[test]
fn merged_shards_hold_exactly_the_unsharded_games() {
    let arena = sharded(5);
    let mut shares = [1, 2, 3, 4, 5].map(|shard| arena.games(&format!("{shard}.db")).len());
    shares.sort_unstable();
    assert_eq!(shares, [6, 6, 6, 9, 9]);
    let whole = arena.json("tournament cup.toml --out whole.db");
    let merged = arena.json("merge 3.db 1.db 5.db 2.db 4.db --out all.db");
    assert_eq!(arena.games("all.db --logs"), arena.games("whole.db --logs"));
    for field in ["elo", "elo_low", "wins", "shots_per_win", "faults"] {
        assert_eq!(standing(&merged, "crasher")[field], standing(&whole, "crasher")[field]);
    }
    assert!(merged["complete"] == true && merged.get("shard").is_none());
    arena.run("merge 3.db 1.db 5.db 2.db 4.db --out all.db").exits(2).says("never overwritten");
}

#[test]
fn merge_names_every_shard_that_is_missing_doubled_or_mismatched() {
    let arena = sharded(3);
    for (name, flags) in [("seed", "2/3 --seed 2"), ("rules", "2/3 --salvo"), ("count", "2/4")] {
        arena.ok(&format!("tournament cup.toml --out {name}.db --shard {flags}"));
    }
    arena.ok("tournament cup.toml --out whole.db");
    (arena.run("merge 1.db 1.db seed.db rules.db count.db whole.db cup.toml --out all.db").exits(2))
        .says("shard 1/3 is doubled")
        .says("seed.db is mismatched: it differs from 1.db in `seed`")
        .says("in `rules`")
        .says("in the number of shards")
        .says("whole.db is no shard")
        .says("cup.toml is not a referee results file")
        .says("shard 2/3 is missing - shard 3/3 is missing");
    assert!(!arena.path("all.db").exists());
}

#[test]
fn an_unfinished_shard_is_named_and_resumes_and_a_changed_program_needs_consent() {
    let arena = Arena::new();
    let script = format!("exec {}", scripted("--at place --game 2 --touch stalled --wait-for go"));
    arena.write("mine.sh", &script);
    arena
        .write("cup.toml", "seed = 1\ngames = 2\nrounds = 4\nbot = [{ command = 'sh mine.sh' }, { builtin = 'hunt' }]");
    let run = arena.start("tournament cup.toml --shard 1/2 --out 1.db --move-ms 60000");
    arena.await_file("stalled");
    run.signal(Signal::KILL);
    run.finish();
    arena.write("go", "");
    arena.run("merge 1.db --out all.db").exits(2).says("shard 1/2 is unfinished: run `referee resume 1.db`");
    assert_has(&arena.ok("resume 1.db"), "shard 1/2, 4 games");

    arena.write("mine.sh", script + " # improved");
    arena.ok("tournament cup.toml --shard 2/2 --out 2.db --move-ms 60000");
    arena.run("merge 1.db 2.db --out all.db").exits(2).says("in the program of mine (mine.sh)");
    assert_eq!(arena.json("merge 1.db 2.db --out all.db --allow-other-programs")["games"], 8);
}

#[test]
fn a_shard_needs_a_seed_and_a_fixed_schedule_but_may_be_empty() {
    let arena = Arena::new();
    for (head, shard, problem) in [
        ("", "1/2", "needs a seed"),
        ("seed = 1\nschedule = 'swiss'", "1/2", "does not apply to a swiss"),
        ("seed = 1\nschedule = 'knockout'", "1/2", "does not apply to a knockout"),
        ("seed = 1", "0/2", "I from 1 to N"),
        ("seed = 1", "3/2", "I from 1 to N"),
    ] {
        arena.tournament(head, &BOTS[..2]);
        arena.run(&format!("tournament cup.toml --shard {shard}")).exits(2).says(problem);
    }
    let games =
        [1, 2].map(|shard| arena.json(&format!("tournament cup.toml --shard {shard}/2 --games 2 --out {shard}.db")));
    assert_eq!(games.map(|mut leaderboard| leaderboard["games"].take()), [2, 0]);
    assert_eq!(arena.json("merge 1.db 2.db --out all.db")["games"], 2);
}
