//! A fault costs only that bot that game, and says how to fix it.

use serde_json::{Value, json};

use crate::support::*;

/// Plays three games with a fault in the second, checks that the other two are whole, and returns the fault.
#[track_caller]
fn fault_of(at: &str, deeds: &str, options: &str) -> Value {
    let arena = Arena::new();
    let games = arena.duel(&format!("--at {at} --game 2 {deeds}"), &format!("--games 3 --size 5 {options}"));
    let fault = games[1]["faults"][0].clone();
    assert_eq!([&games[0]["faults"], &games[2]["faults"]], [&json!([]); 2], "{at} {deeds}");
    assert_eq!((&fault["message"], &fault["by"]), (&json!(at), &json!(1)), "{at} {deeds}");
    if at == "end" {
        assert_eq!(games[1]["reason"], "sunk", "a fault at end changes no result");
    } else {
        assert_eq!((&games[1]["winner"], &games[1]["reason"]), (&json!("hunt"), &fault["reason"]));
    }
    assert_has(fault["asked"].as_str().unwrap(), &format!(r#"{{"type":"{at}""#));
    assert_eq!(arena.processes(), []);
    fault
}

#[track_caller]
fn assert_fault(fault: &Value, reason: &str, words: &str) {
    assert_eq!(fault["reason"], reason, "{fault}");
    let texts = ["detail", "reply", "hint", "stderr"].map(|field| fault[field].as_str().unwrap_or_default());
    assert_has(&texts.join(" "), words);
}

const AN_HOUR: &str = "--move-ms 3600000 --start-ms 3600000";

#[test]
fn a_bot_that_dies_in_any_phase_crashes_at_once() {
    for at in ["place", "shoot", "end"] {
        let fault = fault_of(at, "--log 'last words' --exit 3", AN_HOUR);
        assert_fault(&fault, "crash", "exited with status 3");
        assert_eq!(fault["stderr"], "last words");
    }
    for (deeds, words) in [
        ("--exit 0", "keep answering until stdin ends"),
        ("--signal-self KILL", if cfg!(windows) { "killed by an access violation" } else { "killed by SIGKILL" }),
        #[cfg(unix)]
        ("--signal-self TERM", "killed by SIGTERM"),
        ("--child hang --exit 1", "exited with status 1"),
        ("--shot 1 --close 0 --say '{\"shot\":\"A1\"}'", "exited with status 0"),
        #[cfg(unix)]
        ("--signal-parent KILL --hang", "must not signal its parent"),
    ] {
        assert_fault(&fault_of("shoot", deeds, AN_HOUR), "crash", words);
    }
}

#[test]
fn a_bot_that_closes_its_stdout_loses_at_once() {
    if sees_a_closed_stdout() {
        assert_fault(&fault_of("shoot", "--close 1 --hang", AN_HOUR), "crash", "closed its stdout");
    }
}

#[test]
fn a_bot_that_closes_its_stderr_or_stops_its_parent_plays_on() {
    let arena = Arena::new();
    let stop = if cfg!(unix) { "--signal-parent STOP" } else { "" };
    let games = arena.duel(&format!("--at hello --close 2 {stop}"), "--games 2 --size 5");
    assert_eq!((column(&games, "reason"), arena.processes()), (vec!["sunk"; 2], vec![]));
}

#[test]
fn what_is_no_answer_is_quoted_back_with_a_hint() {
    for (deeds, words) in [
        ("--print 'thinking...'", "thinking... Stdout is for answers only"),
        ("--say '[\"A1\"]'", "send logs to stderr"),
        ("--say-latin-1", "not valid UTF-8 {\"shot\":\"caf\\xe9\"}"),
        ("--say-nested", "not valid JSON"),
        ("--say {}", "every message with exactly one line"),
        ("--say \"{'shot': 'A1'}\"", "json.dumps"),
        ("--say '{\"shot\":[0,0]}'", "\"shot\" is not a string"),
        ("--flood x", "over 64 KiB"),
        ("--flood", "over 64 KiB"),
    ] {
        assert_fault(&fault_of("shoot", deeds, AN_HOUR), "bad_reply", words);
    }
    for at in ["place", "end"] {
        assert_fault(&fault_of(at, "--say ok", ""), "bad_reply", "not a JSON object");
    }
}

#[test]
fn illegal_answers_name_the_ship_and_the_cell() {
    let ship = r#"--say '{"ships":[{"name":"ship-1","at":"E4","direction":"h"}]}'"#;
    assert_fault(&fault_of("place", ship, ""), "illegal_placement", "ship-1 at E4 runs off the board");
    assert_fault(&fault_of("shoot", r#"--say '{"shot":"B3"}'"#, ""), "illegal_shot", "B3 was already shot");
    assert_fault(&fault_of("shoot", r#"--say '{"shot":"F1"}'"#, ""), "illegal_shot", "F1 is off the board");
}

#[test]
fn silence_is_a_timeout_with_its_likely_cause() {
    for (at, deeds, words) in [
        ("place", "--no-flush", "flush stdout"),
        ("shoot", "--no-newline", "End each answer with a newline"),
        ("shoot", "--spin 60000", "still computing"),
        #[cfg(unix)]
        ("shoot", "--signal-self STOP", "no answer within 300 ms"),
        ("end", "--hang", "no answer within 300 ms"),
    ] {
        assert_fault(&fault_of(at, deeds, "--move-ms 300"), "timeout", words);
    }
}

#[test]
fn a_legal_shot_that_is_late_loses_and_never_reaches_the_next_game() {
    assert_fault(&fault_of("shoot", "--shot 2 --spin 450", "--move-ms 300"), "timeout", "within 300 ms");
}

#[test]
fn a_bot_that_never_reads_cannot_block_the_referee() {
    // It answers without reading, so retries fill its stdin.
    let arena = Arena::new();
    let deaf = quote(&scripted(r#"--at start --flood-line '{"ships":"random","shot":"A1"}'"#));
    arena.ok(&format!("match {deaf} hunt --games 1 --retries 100000 --move-ms 300"));
    assert_eq!(column(&arena.games(""), "reason"), ["timeout"]);
}

#[test]
fn windows_line_endings_marks_blank_lines_and_lower_case_are_accepted() {
    let arena = Arena::new();
    let everywhere = "--at hello --windows --at place --windows --at shoot --windows --at end --windows";
    assert_eq!(arena.duel(everywhere, "--games 2"), arena.duel("", "--games 2"));
}

#[test]
fn a_retry_repeats_the_message_with_the_error_until_none_is_left() {
    let arena = Arena::new();
    let twice = r#"--at place --once --say '{"ships":[]}' --at shoot --shot 2 --once --say '{"shot":"Z9"}'"#;
    assert_eq!(column(&arena.duel(twice, "--games 2 --retries 1"), "reason"), ["illegal_shot"; 2]);
    assert_eq!(column(&arena.duel(twice, "--games 2 --retries 2 --wire"), "reason"), ["sunk"; 2]);
    let log = arena.ok("logs --bot scripted_bot --game 1");
    let sent = log.lines().filter_map(|line| serde_json::from_str::<Value>(line.split_once("> ")?.1).ok());
    let shots: Vec<Value> = sent.filter(|message| message["type"] == "shoot").collect();
    assert_has(shots[2]["error"].as_str().unwrap(), "Z9 is off the board");
    assert_eq!(
        json!([shots[2]["board"], shots[2]["results"], shots[2]["incoming"]]),
        json!([shots[1]["board"], [], []])
    );
    assert!(shots[2]["time_ms"].as_u64() < shots[1]["time_ms"].as_u64(), "the clock runs on");
    assert_eq!(shots[3].get("error"), None);
}

#[test]
fn the_bank_pays_for_slow_moves_until_it_is_spent_and_is_full_again_next_game() {
    if !sees_waiting_threads() {
        return;
    }
    let arena = Arena::new();
    let limits = "--games 2 --size 5 --move-ms 100 --bank-ms 700";
    assert_eq!(column(&arena.duel("--at place --spin 450", limits), "reason"), ["sunk"; 2]);
    let games = arena.duel("--at shoot --game 1 --spin 500", limits);
    assert_eq!(column(&games, "reason"), ["timeout", "sunk"]);
    assert_eq!(games[0]["shots"].as_array().unwrap().len(), 2, "its first shot was paid for");
}

#[test]
fn a_slow_start_is_charged_to_start_ms_alone() {
    let arena = Arena::new();
    assert_eq!(column(&arena.duel("--at hello --sleep 3000", "--games 1 --move-ms 100"), "reason"), ["sunk"]);
    let games = arena.duel("--at hello --hang", "--games 1 --start-ms 500");
    assert_fault(&games[0]["faults"][0], "timeout", "raise start_ms");
}

#[test]
fn one_hung_bot_of_four_strikes_out_and_the_others_play_on() {
    let arena = Arena::new();
    let bots = [("a", "hunt"), ("b", "parity"), ("c", "random"), ("hung", "--at shoot --hang")];
    arena.tournament("games = 20\nlimits = { move_ms = 200, strikes = 2 }\nrules = { rows = 6, columns = 6 }", &bots);
    let board = arena.json("tournament cup.toml --concurrency 3");
    let hung = standing(&board, "hung");
    assert_eq!(
        json!([hung["rank"], hung["losses"], hung["faults"]["timeout"], hung["forfeits"]]),
        json!([4, 60, 6, 54])
    );
    assert!(hung["elo_low"].is_f64() && hung["shots_per_win"].is_null());
    assert_eq!(column(&arena.games(""), "reason").iter().filter(|&&reason| reason == "sunk").count(), 60);
}

#[test]
fn failed_starts_are_strikes_unless_strikes_is_zero() {
    let arena = Arena::new();
    assert_eq!(
        column(&arena.duel("--at hello --exit 1", "--games 4"), "reason"),
        ["crash", "crash", "crash", "forfeit"]
    );
    assert_eq!(column(&arena.duel("--at hello --exit 1", "--games 4 --strikes 0"), "reason"), ["crash"; 4]);
}

#[test]
fn when_both_fault_before_a_shot_both_lose_and_the_game_is_not_rated() {
    let arena = Arena::new();
    arena.tournament("games = 2", &[("a", "--at place --exit 1"), ("b", "--at place --say no")]);
    let board = arena.json("tournament cup.toml");
    assert_eq!(column(&arena.games(""), "winner"), ["null"; 2]);
    for row in ["a", "b"].map(|bot| standing(&board, bot)) {
        assert_eq!(json!([row["games"], row["losses"], row["elo"]]), json!([2, 2, 0.0]));
    }
}

#[test]
fn only_the_bot_over_memory_mb_loses_whichever_of_its_processes_took_it() {
    for deeds in ["--eat 200 --hang", "--child 'eat=60 hang' --child 'setsid eat=60 hang' --hang"] {
        assert_fault(&fault_of("shoot", deeds, &format!("--memory-mb 100 {AN_HOUR}")), "memory", "more than 100 MB");
    }
}

#[test]
fn memory_mb_lets_python_node_and_java_start_and_catches_them() {
    let java = "class Eater { public static void main(String[] size) throws Exception {
        byte[] food = new byte[Integer.parseInt(size[0]) << 20]; java.util.Arrays.fill(food, (byte) 1);
        Thread.sleep(food.length >> 13); System.out.println(\"{}\"); Thread.sleep(100); System.exit(food[0]); } }";
    let arena = Arena::new();
    arena.write("Eater.java", java);
    arena.write(
        "eater.py",
        "import sys, time\nfood = b'x' * (int(sys.argv[1]) << 20)\ntime.sleep(len(food) >> 23)\nprint('{}')",
    );
    arena.write(
        "eater.js",
        "const food = Buffer.alloc(process.argv[2] << 20, 1);\nsetTimeout(() => console.log('{}'), food.length >> 13);",
    );
    for (program, source) in [("python3", "eater.py"), ("node", "eater.js"), ("java", "Eater.java")] {
        for (megabytes, message, reason) in [(1, "place", "crash"), (400, "hello", "memory")] {
            if has_program(program) {
                arena.ok(&format!("match '{program} {source} {megabytes}' hunt --games 1 --memory-mb 300 {AN_HOUR}"));
                let fault = &arena.games("")[0]["faults"][0];
                assert_eq!(json!([fault["message"], fault["reason"]]), json!([message, reason]), "{program}: {fault}");
            }
        }
    }
}

#[test]
fn ten_megabytes_of_stderr_leave_a_normal_game_and_a_capped_log() {
    let arena = Arena::new();
    let games = arena.duel("--at shoot --shot 1 --log-kb 10000 --log done", &format!("--games 1 {AN_HOUR}"));
    assert_eq!(games, arena.duel("", "--games 1"));
    arena.duel("--at shoot --shot 1 --log-kb 10000 --log done --at exit --log-kb 500", &format!("--games 1 {AN_HOUR}"));
    let log = arena.ok("logs --bot scripted_bot");
    assert!(log.len() < 140_000 && log.contains("the log is capped at 64 KiB a game") && log.contains("| done"));
}

#[test]
fn stderr_is_kept_by_game_and_by_shot() {
    let arena = Arena::new();
    arena.duel("--at shoot --game 2 --shot 3 --log aiming --at exit --log goodbye", "--games 3");
    assert_has(&arena.ok("logs --bot scripted_bot --game 2"), "shot 3 | aiming");
    assert_has(&arena.ok("logs --bot scripted_bot --game 3"), "exit | goodbye");
    arena.run("logs --bot scripted_bot --game 1").exits(0).says("wrote nothing");
    arena.run("logs --bot scripted").exits(2).says("Did you mean scripted_bot?");
}

#[test]
fn what_is_logged_before_an_answer_is_kept_with_that_shot_however_quick() {
    for pinning in ["", "--no-pin"] {
        let arena = Arena::new();
        arena.duel("--at shoot --log aiming", &format!("--games 1 {pinning}"));
        let log = arena.ok("logs --bot scripted_bot --game 1");
        let lines: Vec<&str> = log.lines().filter(|line| line.contains("aiming")).collect();
        assert!(lines.len() >= 17, "{log}");
        for (shot, line) in (1..).zip(lines) {
            assert_has(line, &format!("shot {shot} "));
        }
    }
}
