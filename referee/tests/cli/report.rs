//! What `referee report` puts on a page, and what it keeps off. `tests/browser` looks at the page in use.

use std::fs;

use serde_json::Value;

use crate::support::*;

fn page(arena: &Arena, flags: &str) -> String {
    arena.ok(&format!("report --out page.html {flags}"));
    fs::read_to_string(arena.path("page.html")).unwrap()
}

/// Every part of the text that lies between these marks.
fn between<'a>(text: &'a str, start: &str, end: &str) -> Vec<&'a str> {
    text.split(start).skip(1).map(|rest| rest.split_once(end).unwrap().0).collect()
}

fn embedded(page: &str, id: &str) -> Value {
    serde_json::from_str(between(page, &format!("id=\"{id}\">"), "</script>")[0]).unwrap()
}

fn embedded_games(page: &str) -> Vec<Value> {
    embedded(page, "games-data").as_array().unwrap().clone()
}

#[test]
fn rank_follows_the_schedule_as_on_the_leaderboard() {
    for (schedule, title) in [("round-robin", "Elo"), ("gauntlet", "Elo"), ("swiss", "Points"), ("knockout", "Reached")]
    {
        let arena = Arena::new();
        let bots = [("a", "random"), ("b", "hunt"), ("c", "parity"), ("d", "hunt"), ("e", "parity")];
        arena.tournament(&format!("schedule = '{schedule}'\ngames = 3\nseed = 1\nrules.rows = 6"), &bots);
        let leaderboard = arena.json("tournament cup.toml");
        let page = page(&arena, "");
        let rows = between(between(&page, "<tbody>", "</tbody>")[0], "<tr", "</tr>");
        let standings = leaderboard["standings"].as_array().unwrap();
        assert_eq!(rows.len(), standings.len());
        for (row, standing) in rows.into_iter().zip(standings) {
            assert_eq!(between(row, "<td class=\"faint\">", "<"), [standing["rank"].to_string()], "{schedule}");
            assert_has(row, &format!(">{}</a>", standing["bot"].as_str().unwrap()));
        }
        assert_has(&page, &format!(">{title}</th>"));
        assert_eq!(page.contains("id=\"bracket\""), schedule == "knockout");
        assert_eq!(embedded_games(&page).len() as u64, leaderboard["games"]);
        assert_has(&page, &format!("This page has all {} games.", leaderboard["games"]));
    }
}

#[test]
fn only_an_entrants_own_page_has_its_log() {
    let arena = Arena::new();
    let [ada, bo] = ["ada", "bo"].map(|name| {
        format!(
            "--at place --log {name}-thinks --at shoot --game 2 --log {name}-falls --exit 3 \
             --at place --game 3 --say {name}-babbles"
        )
    });
    arena.tournament("games = 3\nseed = 1\nrules.rows = 6", &[("ada", &ada), ("bo", &bo), ("hunt", "hunt")]);
    arena.ok("tournament cup.toml --wire");
    for (flags, owner) in [("", ""), ("--bot hunt", ""), ("--bot ada", "ada"), ("--bot bo", "bo")] {
        let page = page(&arena, flags);
        for (name, verb) in
            ["ada", "bo"].iter().flat_map(|name| ["thinks", "falls", "babbles"].map(|verb| (name, verb)))
        {
            assert_eq!(page.contains(&format!("{name}-{verb}")), *name == owner, "{name}-{verb} with {flags:?}");
        }
        assert_has(&page, "crashed at shoot (the bot exited with status 3)");
        assert_eq!(embedded_games(&page).len(), if flags.is_empty() { 9 } else { 6 });
    }
}

#[test]
fn no_page_has_a_path_a_command_a_variable_or_the_seed() {
    let arena = Arena::new();
    let script = arena.path("").canonicalize().unwrap().join("bot.py");
    let flags =
        format!("--at place --log-env TOKEN --log {} --at other --log unsaid", quote(&script.to_string_lossy()));
    arena.tournament("games = 1\nseed = 'open-sesame'", &[("hunt", "hunt"), ("ada", &flags)]);
    arena.write("cup.toml", fs::read_to_string(arena.path("cup.toml")).unwrap() + "env = { TOKEN = 'hunter2' }");
    arena.ok("tournament cup.toml --out secret-place.db");
    assert_has(&arena.ok("logs secret-place.db --bot ada"), "TOKEN=hunter2");
    let general = page(&arena, "secret-place.db");
    let own = page(&arena, "secret-place.db --bot ada");
    for private in ["arena", "secret-place", "cup.toml", "scripted_bot", "unsaid", "hunter2", "open-sesame"] {
        assert!(!general.contains(private) && !own.contains(private), "{private}");
    }
    assert_has(&own, r"TOKEN=…\n…/bot.py");
}

#[test]
fn names_and_logs_stay_text() {
    const HOSTILE: &str = "</script><!-- <u>\u{1b}\u{202e}";
    let arena = Arena::new();
    let rude = format!("--at shoot --log '{HOSTILE}' --say '{{\"shot\":\"</script><u>\"}}'");
    let head = format!("name = {}\nschedule = 'knockout'\ngames = 1", Value::from(HOSTILE));
    arena.tournament(&head, &[(HOSTILE, &rude), ("hunt", "hunt")]);
    arena.ok("tournament cup.toml");
    for flags in [String::new(), format!("--bot '{HOSTILE}'")] {
        let page = page(&arena, &flags);
        assert_eq!(page.matches("</script>").count(), 3);
        assert!(!page.contains("<u>") && !page.contains("<!--") && !page.contains(['\u{1b}', '\u{202e}']));
        assert_eq!(embedded(&page, "run-data")["names"]["0"], r"</script><!-- <u>\x1b\u{202e}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "it needs a Unix shell")]
fn an_excluded_entry_is_named_and_only_its_own_page_says_why() {
    let arena = Arena::new();
    arena.write(
        "in/broken/bot.toml",
        "command = './bot'\nbuild = ['sh', '-c', 'echo \"<u>\" no semicolon in $PWD/bot.c; exit 1']",
    );
    arena.write("in/empty/notes.txt", "");
    arena.tournament(
        "games = 1\nseed = 1\nentries = ['in/*']\nsandbox = false",
        &[("hunt", "hunt"), ("parity", "parity")],
    );
    arena.ok("tournament cup.toml");
    for flags in ["", "--bot hunt", "--bot empty", "--bot broken"] {
        let page = page(&arena, flags);
        assert_has(&page, "<li>broken</li><li>empty</li>");
        assert_eq!(page.contains("no semicolon in …/bot.c"), flags == "--bot broken", "{flags}");
        assert_eq!(page.contains("notes.txt"), flags == "--bot empty", "{flags}");
        assert!(!page.contains("arena") && !page.contains("<u>") && !page.contains("echo"), "{flags}");
    }
}

#[test]
fn a_long_log_gives_way_to_games() {
    let arena = Arena::new();
    let games = arena.duel("--at place --log-kb 59", "--games 180 --size 5");
    let page = page(&arena, "--bot scripted_bot");
    let shown = embedded_games(&page);
    let with = |field: &str| shown.iter().filter(|game| game.get(field).is_some()).count();
    assert!(page.len() < 10_000_000 && shown.len() == games.len());
    assert!(with("log") > 50 && with("log") + with("logLeftOut") == games.len(), "{}", with("log"));
}

#[test]
fn a_run_too_large_for_the_page_is_sampled_and_says_so() {
    let arena = Arena::new();
    // Wide names fill the page with few games, and forfeited games take no time to play.
    let names = ["ada", "bo", "cy"].map(|name| name.to_owned() + &"<".repeat(97));
    let bots: Vec<_> = names.iter().map(|name| (&**name, "--at hello --exit 1")).collect();
    arena.tournament("games = 2600\nseed = 1", &bots);
    arena.ok("tournament cup.toml");
    let page = page(&arena, "");
    let shown = embedded_games(&page);
    assert!((9_000_000..10_000_000).contains(&page.len()), "{}", page.len());
    assert_has(&page, &format!("a sample of {},{:03} of 7,800 games.", shown.len() / 1000, shown.len() % 1000));
    for id in [1, 2600, 2601, 5200, 5201, 7800] {
        assert_eq!(shown.iter().filter(|game| game["id"] == id).count(), 1, "game {id}");
    }
    assert_eq!(embedded(&page, "run-data")["cards"][0]["losses"], 5200);
}

#[test]
fn a_run_that_goes_on_has_a_page() {
    let arena = Arena::new();
    let waiting = "--at place --touch began --wait-for go";
    arena.tournament("games = 2\nlimits.move_ms = 60000", &[("ada", waiting), ("hunt", "hunt")]);
    let run = arena.start("tournament cup.toml");
    arena.await_file("began");
    assert_has(&page(&arena, ""), "unfinished, 0 of 2 games");
    arena.write("go", "");
    run.finish().exits(0);
    assert_eq!(embedded_games(&page(&arena, "")).len(), 2);
}

#[test]
#[cfg_attr(windows, ignore = "it needs a symbolic link")]
fn results_are_never_overwritten_and_bad_arguments_say_why() {
    let arena = Arena::new();
    arena.ok("match hunt parity --games 1 --out run.db");
    let results = fs::read(arena.path("run.db")).unwrap();
    arena.write("copy.html", &results);
    arena.write("folder.html/file", "");
    arena.shell("ln -s run.db link.html").exits(0);
    for (flags, words) in [
        ("--out run.db", "never overwritten"),
        ("--out copy.html", "never overwritten"),
        ("--out link.html", "never overwritten"),
        ("--out missing/../copy.html", "never overwritten"),
        ("--out run.db-journal", "ends in .html"),
        ("--out folder.html", "is not a file"),
        ("--out run.db/page.html", "Choose another place"),
        ("--out page.html --bot parrity", "Did you mean parity?"),
        ("", "--out <FILE.html>"),
    ] {
        arena.run(&format!("report run.db {flags}")).exits(2).says(words);
    }
    assert!(["run.db", "copy.html"].iter().all(|name| fs::read(arena.path(name)).unwrap() == results));
    assert!(!arena.path("page.html").exists());
    arena.run("report run.db --out site/new/index.html").exits(0).says("Wrote site/new/index.html");
    assert_eq!(fs::read_dir(arena.path("site/new")).unwrap().count(), 1);
}
