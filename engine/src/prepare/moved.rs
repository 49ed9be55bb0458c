//! Finding a stored run's bots again after the folder that holds them has moved.

use std::env;
use std::path::{Path, PathBuf};

use super::program::locate;
use crate::error::{Error, Result};
use crate::record::Fingerprint;
use crate::spec::{Command, Kind, Settings};
use crate::system::RealPath;
use crate::text;

/// Corrects the paths in the settings, and returns each old folder with its new place.
///
/// The new place is looked for above the results file and the current folder. If it should hold another program,
/// the fingerprints will show that.
pub fn follow_move(settings: &mut Settings, stored: &[Fingerprint], results: &Path) -> Result<Vec<[PathBuf; 2]>> {
    let starts = [results.real_path(), env::current_dir()].map(Result::unwrap_or_default);
    let mut moves = Vec::new();
    for (index, fingerprint) in stored.iter().enumerate().take(settings.bots.len()) {
        let bot = &settings.bots[index];
        let Some(command) = bot.command().filter(|command| !command.dir.is_dir()) else { continue };
        // The outermost folder that is gone comes first, as the longest path that still matches is the surest.
        let gone: Vec<&Path> = command.dir.ancestors().take_while(|folder| !folder.exists()).collect();
        let places = || starts.iter().flat_map(|start| start.ancestors());
        let mut pairs = gone.iter().rev().flat_map(|old| places().map(move |new| [old, new].map(Path::to_owned)));
        let Some(pair) = pairs.find(|pair| holds_bot(&moved(&command.dir, pair), command, fingerprint)) else {
            return Err(Error::Input(format!(
                "bot {} cannot run: its folder {} does not exist\n\
                 Put it back. If the whole project has moved, run this from inside it.",
                bot.name,
                text::path(&command.dir)
            )));
        };
        let commands = settings.bots.iter_mut().filter_map(|bot| match &mut bot.kind {
            Kind::Command(command) => Some(&mut command.dir),
            Kind::Builtin(_) | Kind::Person | Kind::Fleets(_) => None,
        });
        let readable = settings.sandbox.iter_mut().flat_map(|sandbox| &mut sandbox.readable);
        commands.chain(&mut settings.file).chain(readable).for_each(|path| *path = moved(path, &pair));
        moves.push(pair);
    }
    Ok(moves)
}

fn moved(path: &Path, [old, new]: &[PathBuf; 2]) -> PathBuf {
    path.strip_prefix(old).map_or(path.to_owned(), |inner| new.join(inner).components().collect())
}

fn holds_bot(dir: &Path, command: &Command, stored: &Fingerprint) -> bool {
    let files = stored.files.iter().flatten().filter(|(path, hash)| path.is_relative() && hash.is_some());
    let mut files = files.map(|(path, _)| dir.join(path)).peekable();
    match files.peek() {
        Some(_) => files.any(|file| file.is_file()),
        // Format 1 stored no list of files.
        None => locate(&command.argv, dir, &command.env).is_ok(),
    }
}
