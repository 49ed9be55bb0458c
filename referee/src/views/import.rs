//! Reading a file of exported games: JSON Lines as `referee export` writes them, or as `jq` leaves them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::{Deserializer, Value};

use super::export::{ExportedGame, Imported, VERSION};
use crate::config::decode;
use crate::error::{Error, Result, cause};
use crate::text;

/// Every game of the file is held in memory.
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;
const EXPORT_AGAIN: &str = "Export it again with `referee export --game ID`, and send it as an attachment.";

/// Whether the file is one for [`read`], and not a results file. A pipe is not looked into, as that would drain it.
pub fn is_export(path: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = path.is_file() && File::open(path).and_then(|file| file.take(6).read_to_end(&mut start)).is_ok();
    let is_results = start == b"SQLite" || (start.is_empty() && path.extension().is_some_and(|ending| ending == "db"));
    !(is_read && is_results)
}

/// At least one game. One that breaks the rules refuses the whole file.
pub fn read(path: &Path) -> Result<Vec<Imported>> {
    let refuse = |why: String| Error::Input(format!("cannot replay {}: {why}", text::path(path)));
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| refuse(format!("{}\nName a results file (.db) or an exported game.", cause(&error))))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(refuse("it is over 64 MiB\nReplay the results file, or export one --match or --game.".into()));
    }
    decode(&bytes).and_then(|text| parse(&text)).map_err(refuse)
}

fn parse(text: &str) -> Result<Vec<Imported>, String> {
    let (mut values, mut games) = (Deserializer::from_str(text).into_iter::<Value>(), Vec::new());
    while let Some(value) = values.next() {
        let value = value.map_err(|error| match text.trim_start().starts_with(['{', '[']) {
            true if error.is_eof() => format!("it is cut short\n{EXPORT_AGAIN}"),
            true => format!("it is not valid JSON: {error}\n{EXPORT_AGAIN}"),
            false => {
                "it is neither a results file nor an exported game\nName a .db file, or what `referee export` wrote."
                    .into()
            }
        })?;
        for value in if let Value::Array(list) = value { list } else { vec![value] } {
            let subject = match value["id"].as_u64() {
                Some(id) => format!("game {id}"),
                None => format!("what ends on line {}", text[..values.byte_offset()].lines().count()),
            };
            games.push(import(value).map_err(|why| format!("{subject} {why}"))?);
        }
    }
    if games.is_empty() { Err(format!("it holds no game\n{EXPORT_AGAIN}")) } else { Ok(games) }
}

fn import(value: Value) -> Result<Imported, String> {
    if let Some(version) = value["version"].as_u64().filter(|&version| version > VERSION.into()) {
        let versions = format!("it has version {version}, and this one reads up to {VERSION}");
        return Err(format!("is from a later referee: {versions}\nUpgrade referee to open it."));
    }
    let refusal = |what: &str, why: &str| format!("{what}: {}\n{EXPORT_AGAIN}", text::shorten(&text::inert(why), 200));
    let exported: ExportedGame =
        serde_json::from_value(value).map_err(|error| refusal("is not an exported game", &error.to_string()))?;
    exported.import().map_err(|why| refusal("breaks the rules", &why))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::{Draft, Settings, bots_from_arguments};
    use crate::testing::{any_game, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn any_game_comes_back_from_its_export_as_it_was((rules, game) in any_game()) {
            let bots = bots_from_arguments(&["hunt".into(), "parity".into()]).unwrap();
            let settings = Settings { rules: rules.clone(), ..Draft::default().resolve(bots).unwrap() };
            let text = serde_json::to_string(&ExportedGame::new(&settings, game.clone(), true)).unwrap();
            let imported = parse(&text).unwrap().remove(0);
            prop_assert_eq!((imported.rules, imported.game), (rules, game));
        }
    }
}
