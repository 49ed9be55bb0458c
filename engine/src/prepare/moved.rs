//! Finding a stored run's bots again after the folder that holds them has moved.

use std::env;
use std::path::{Path, PathBuf};

use super::program::is_present;
use crate::error::{Error, Result};
use crate::record::Fingerprint;
use crate::spec::{BotSpec, Command, Kind, PerBot};
use crate::system::RealPath;
use crate::text;

/// A folder that is gone, and where its content is now.
pub struct Move {
    pub old: PathBuf,
    pub new: PathBuf,
}

impl Move {
    /// Corrects a path that leads into the old folder, and leaves any other alone.
    pub fn apply(&self, path: &mut PathBuf) {
        if let Ok(inner) = path.strip_prefix(&self.old) {
            *path = self.new.join(inner).components().collect();
        }
    }
}

/// Corrects the folders of the bots, and returns the moves that it found.
///
/// The new folder is looked for above the results file and the current folder. If it should hold another program,
/// the fingerprints will show that.
pub fn follow_moves(bots: &mut PerBot<BotSpec>, stored: &PerBot<Fingerprint>, results: &Path) -> Result<Vec<Move>> {
    let starts = [results.real_path(), env::current_dir()].map(Result::unwrap_or_default);
    let mut moves = Vec::new();
    for (id, fingerprint) in stored.iter_enumerated().take(bots.len()) {
        let Some(command) = bots[id].command().filter(|command| !command.dir.is_dir()) else { continue };
        let Some(found) = find_move(command, fingerprint, &starts) else {
            return Err(Error::Input(format!(
                "bot {} cannot run: its folder {} does not exist\n\
                 Put it back. If the whole project has moved, run this from inside it.",
                bots[id].name,
                text::path(&command.dir)
            )));
        };
        for bot in bots.iter_mut() {
            if let Kind::Command(command) = &mut bot.kind {
                found.apply(&mut command.dir);
            }
        }
        moves.push(found);
    }
    Ok(moves)
}

fn find_move(command: &Command, fingerprint: &Fingerprint, starts: &[PathBuf]) -> Option<Move> {
    let gone: Vec<&Path> = command.dir.ancestors().take_while(|folder| !folder.exists()).collect();
    // The outermost folder that is gone comes first, as the longest path that still matches is the surest.
    for old in gone.into_iter().rev() {
        for new in starts.iter().flat_map(|start| start.ancestors()) {
            let candidate = Move { old: old.to_owned(), new: new.to_owned() };
            let mut dir = command.dir.clone();
            candidate.apply(&mut dir);
            if holds_bot(&dir, command, fingerprint) {
                return Some(candidate);
            }
        }
    }
    None
}

fn holds_bot(dir: &Path, command: &Command, stored: &Fingerprint) -> bool {
    let files = stored.files.iter().flatten().filter(|(path, hash)| path.is_relative() && hash.is_some());
    let mut files = files.map(|(path, _)| dir.join(path)).peekable();
    match files.peek() {
        Some(_) => files.any(|file| file.is_file()),
        // Format 1 stored no list of files.
        None => is_present(&command.argv, dir, &command.env),
    }
}
