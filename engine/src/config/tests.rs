//! Tournament files, good and bad, through the one entry point.

use std::fs;

use proptest::prelude::*;
use referee_game::{Announce, Rules, Touching};

use super::run::RunChoices;
use super::schedule::ScheduleChoices;
use super::tournament_file::load;
use crate::error::{Error, Result};
use crate::spec::{BotId, BotSpec, Kind, Limits, Mode, Run, Schedule};

const BOTS: &str = "[[bot]]\nbuiltin = \"hunt\"\n[[bot]]\nbuiltin = \"parity\"\n";

/// Beside the file is a folder `my bot`, with a `bot.toml`.
fn load_bytes(bytes: impl AsRef<[u8]>) -> Result<Run> {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my bot")).unwrap();
    fs::write(
        folder.path().join("my bot/bot.toml"),
        "\u{feff}command = 'run \"it all\"'\r\nenv = { A = 1, B = 2 }\r\n",
    )
    .unwrap();
    fs::write(folder.path().join("cup.toml"), bytes).unwrap();
    load(&folder.path().join("cup.toml"), RunChoices::default(), ScheduleChoices::default()).map(|new| new.run)
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    match load_bytes(bytes) {
        Err(Error::Input(message)) => message,
        other => panic!("not refused as bad input: {other:?}"),
    }
}

#[test]
fn only_the_bots_are_required() {
    let run = load_bytes(BOTS).unwrap();
    assert_eq!((run.name.raw(), run.conditions.games, run.seed.raw().len()), ("cup", 100, 32));
    assert_eq!(run.mode, Mode::Tournament(Schedule::RoundRobin { rounds: 1, shard: None }));
    assert_eq!(run.conditions.rules, Rules::classic());
    let Limits { start_ms, move_ms, bank_ms, retries, strikes, memory_mb, .. } = run.conditions.limits;
    assert_eq!((start_ms, move_ms, bank_ms, retries, strikes, memory_mb), (10_000, 1_000, 0, 0, 3, None));
}

#[test]
fn keys_override_the_preset() {
    let file = "[rules]\npreset = 'russian'\nrows = 12\nannounce = 'hits'\nships = [{ name = 'raft', length = 2 }]\n";
    let rules = load_bytes(format!("{file}{BOTS}")).unwrap().conditions.rules;
    assert_eq!((rules.rows, rules.columns, rules.touching, rules.announce), (12, 10, Touching::Never, Announce::Hits));
    assert_eq!((&*rules.ships[0].name, rules.ships.len(), rules.extra_shot_on_hit), ("raft", 1, true));
}

#[test]
fn a_bots_table_overrides_its_folders_file() {
    let run = load_bytes(format!("{BOTS}[[bot]]\ndir = 'my bot'\nenv = {{ B = true }}\nbuild = ['make', 2]")).unwrap();
    let BotSpec { name, kind: Kind::Command(command), .. } = &run.lineup.bots[BotId(2)] else { panic!("a command") };
    assert_eq!((name.raw(), &command.argv), ("my bot", &vec!["run".to_owned(), "it all".to_owned()]));
    assert_eq!((&*command.env["A"], &*command.env["B"]), ("1", "true"));
    assert_eq!(command.build.as_deref().unwrap(), ["make", "2"]);
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let plain =
        format!("name = \"Coupe d'été\"\nseed = 42\nschedule = \"round-robin\"\n[rules]\npreset = \"classic\"\n{BOTS}");
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let variants = [
        format!("\u{feff}{plain}").into_bytes(),
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace('\n', "  \n\t").into_bytes(),
        plain.replace('é', "e\u{301}").into_bytes(),
        plain.replace("42", "\"42\"").into_bytes(),
        plain
            .replace("classic", " Classic ")
            .replace("round-robin", "round_robin")
            .replace("hunt", "HUNT")
            .into_bytes(),
        utf16(&format!("\u{feff}{plain}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{plain}"), u16::to_be_bytes),
    ];
    let expected = Run { file: None, ..load_bytes(&plain).unwrap() };
    for variant in variants {
        assert_eq!(Run { file: None, ..load_bytes(variant).unwrap() }, expected);
    }
}

#[test]
fn a_mistake_is_shown_on_its_line_with_its_cause() {
    let cases = [
        ("gmaes = 5", "did you mean `games`?"),
        ("Games = 5", "did you mean `games`?"),
        ("[[bots]]", "did you mean `bot`?"),
        ("move_ms = 5", "belongs under [limits]"),
        ("[rules]\nrounds = 5", "belongs at the top"),
        ("[limits]\nmove_ms = \"500\"", "remove the quotes"),
        ("games = 1.5", "must be a whole number"),
        ("games = -1", "from 1 to 10,000,000"),
        ("games = 99999999999999999999999999999999999999999", "out of range"),
        ("name = “cup”", "curly quotes"),
        ("games\u{a0}= 5", "non-breaking"),
        ("```toml", "Markdown fence"),
        ("games = 1\ngames = 2", "duplicate key"),
        ("[rules]\nsalvo = True", "true or false"),
        ("[rules]\npreset = 'clasic'", "did you mean classic?"),
        ("[rules]\nrows = 27", "from 2 to 26"),
        ("[rules]\npreset = 'russian'\ncolumns = 8\nrows = 8", "too crowded"),
        ("[rules]\nsalvo = true\nextra_shot_on_hit = true", "cannot be combined"),
        ("[rules]\nships = [{ name = 'Big One', length = 2 }]", "cannot name a ship"),
        ("[rules]\nships = [{ name = 'raft' }]", "needs a name and a length"),
        ("[[bot]]\nbuiltin = 'partiy'", "did you mean parity?"),
        ("[[bot]]\nbuiltin = 'random'\ncommand = 'x'", "a builtin takes no `command`"),
        ("[[bot]]\ndir = 'nowhere'", "there is no folder"),
        ("[[bot]]\ncommand = 'make && ./bot'", "without a shell"),
        ("[[bot]]\ncommand = './bot 2>log'", "without a shell"),
        ("[[bot]]\ncommand = 'python3 \"bot.py'", "unclosed quote"),
        ("[[bot]]\ncommand = \"C:\\Users\\me\\bot\"", "backslash"),
        ("[[bot]]\ncommand = []", "the command is empty"),
        (
            "[[bot]]\nbuiltin = 'random'\nname = 'é'\n[[bot]]\nbuiltin = 'random'\nname = 'e\u{301} '",
            "two bots are named é",
        ),
    ];
    for (mistake, cause) in cases {
        let message = refusal(format!("{mistake}\n{BOTS}"));
        let place = format!("cup.toml:{}:", mistake.lines().count());
        assert!(message.contains(cause) && message.contains(&place), "{message}");
        assert!(message.contains(mistake.lines().last().unwrap()), "{message}");
    }
}

#[test]
fn a_file_that_is_no_tournament_is_refused_with_the_cause() {
    assert!(refusal("").contains("at least two bots, and this has 0"));
    assert!(refusal("[[bot]]\nbuiltin = 'hunt'").contains("at least two bots, and this has 1"));
    assert!(refusal("[bot]\nbuiltin = 'hunt'").contains("double brackets"));
    assert!(refusal(b"games = 1\nname = 'caf\xe9'").contains("line 2 is not UTF-8"));
    assert!(refusal(BOTS.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).contains("Save it as UTF-8"));
    assert!(refusal(format!("games = {}", "[".repeat(100_000))).contains("cup.toml:1:"));
}

#[test]
fn the_stated_limits_are_refused_by_name() {
    assert!(refusal("#".repeat(5 << 20)).contains("over the limit of 4 MiB"));
    assert!(refusal("[[bot]]\n".repeat(2001)).contains("at most 2,000 bots"));
    assert!(refusal(format!("games = 10_000_000\nrounds = 1_000_000\n{BOTS}")).contains("at most a trillion games"));
}

#[test]
fn an_error_passes_on_no_escape_code() {
    for file in ["\"\\u001b[2J\" = 1", "# \x1b[2J\u{9b}", "schedule = \"\u{9b}2J\u{202e}\""] {
        assert!(!refusal(file).contains(['\x1b', '\u{9b}', '\u{202e}']));
    }
}

proptest! {
    #![proptest_config(crate::testing::seeded(1000))]

    #[test]
    fn any_damage_gives_a_run_or_an_error(
        at: prop::sample::Index,
        removed in 0..8usize,
        noise in prop_oneof![prop::collection::vec(any::<u8>(), 0..4), "[\\[\\]{}\"'=.,\n\\\\0-9a-zé戦\u{301} -]{0,6}".prop_map(String::into_bytes)],
    ) {
        let mut bytes = format!(
            "name = 'été'\nseed = 0x2a\n[rules]\nrows = 8\nships = [{{ name = 'a', length = 2 }}]\n[limits]\nretries = 1\n\
             {BOTS}[[bot]]\ndir = 'my bot'\ncommand = \"a 'b c'\"\nenv = {{ X = 1.5 }}\n"
        ).into_bytes();
        let at = at.index(bytes.len());
        bytes.splice(at..(at + removed).min(bytes.len()), noise);
        match load_bytes(bytes) {
            Ok(run) => prop_assert_eq!(crate::store::settings_round_trip(&run), run),
            Err(error) => prop_assert!(error.exit_code() == 2 && error.to_string().contains(".toml"), "{error}"),
        }
    }
}
