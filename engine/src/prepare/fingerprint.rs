//! Finding and hashing the files that make a bot what it is.
//!
//! They are its program, the scripts that its command names, and the code in their folders. Outside the sandbox, data
//! files are left out, as the bot may write those itself. Inside, it cannot, so every file counts.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use referee_process::sys;
use walkdir::{DirEntry, WalkDir};

use super::binary;
use super::languages::Language;
use super::reach::Reach;
use crate::error::Result;
use crate::record::Fingerprint;
use crate::spec::{BOT_FILE, Command};
use crate::system::Cancel;

/// Folders that tools generate. They are skipped, as are folders whose names begin with a dot.
const GENERATED: &[&str] = &["target", "node_modules", "venv", "results", "__pycache__"];
/// The files that a fingerprint's summary covers. Stored runs depend on this never changing.
const SUMMARY_SUFFIXES: &str = "py js mjs cjs ts rs c h cpp java class jar go rb pl lua sh php";
/// A command may run in a home folder, which must not be searched whole.
const MAX_ENTRIES: usize = 2_000;
/// How much is hashed of each file, and of each bot.
const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_BOT_BYTES: u64 = 512 << 20;

/// A file's length and time of change, which are quicker to compare than its content. `None` if it is gone.
pub(super) type Stamp = Option<(u64, SystemTime)>;

pub(super) fn stamp(path: &Path) -> Stamp {
    let file = path.metadata().ok().filter(fs::Metadata::is_file)?;
    Some((file.len(), file.modified().ok()?))
}

/// A file as it was when it was hashed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct FileState {
    pub(super) stamp: Stamp,
    pub(super) hash: blake3::Hash,
}

impl FileState {
    /// A file that cannot be read hashes as an empty one. Only its stated length is read, as an entry may link to a
    /// file in `/proc` that never ends.
    pub(super) fn of(path: &Path, reach: &Reach) -> FileState {
        let stamp = stamp(path).filter(|_| reach.has(path));
        let mut hasher = blake3::Hasher::new();
        hasher.update(&stamp.map_or(0, |(length, _)| length).to_le_bytes());
        if let Some((length, _)) = stamp
            && let Ok(file) = reach.open(path)
        {
            let _ = hasher.update_reader(file.take(length.min(MAX_FILE_BYTES)));
        }
        FileState { stamp, hash: hasher.finalize() }
    }
}

/// What is in and around a bot's folder.
pub(super) struct Listing {
    /// The program, and the scripts that the command names.
    pub(super) named: BTreeSet<PathBuf>,
    /// The files and folders beside those.
    pub(super) others: Vec<PathBuf>,
}

impl Listing {
    pub(super) fn new(program: &Path, command: &Command, reach: &Reach) -> Listing {
        let arguments: Vec<PathBuf> =
            command.argv[1..].iter().take(MAX_ENTRIES).map(|word| command.dir.join(word)).collect();
        // An interpreter's first argument is its script, whatever that is called.
        let named = arguments
            .iter()
            .enumerate()
            .filter(|(index, path)| (*index == 0 || is_source(path)) && reach.has_file(path));
        let named: BTreeSet<PathBuf> = named.map(|(_, path)| path.clone()).chain([program.to_owned()]).collect();
        let scripts = named.iter().filter(|file| is_source(file));
        let mut folders: BTreeSet<&Path> =
            scripts.filter_map(|script| script.parent()).filter(|folder| reach.has(folder)).collect();
        if command.build.is_some() || command.dir.join(BOT_FILE).is_file() {
            folders.insert(&command.dir);
        }

        let mut others = Vec::new();
        for folder in folders {
            // A folder's own files come before its subfolders, so that a large one cannot crowd them out.
            let order = |entry: &DirEntry| (entry.file_type().is_dir(), entry.file_name().to_owned());
            let mut entries = WalkDir::new(folder).min_depth(1).sort_by_key(order).into_iter();
            while others.len() < MAX_ENTRIES
                && let Some(entry) = entries.next()
            {
                let Ok(entry) = entry else { continue };
                // A command such as `java -cp target/classes` runs the code in a generated folder.
                let is_on_command = arguments.iter().any(|argument| argument.starts_with(entry.path()));
                if entry.file_type().is_dir() && is_generated(entry.path()) && !is_on_command {
                    entries.skip_current_dir();
                }
                others.push(entry.into_path());
            }
        }
        Listing { named, others }
    }
}

/// Remembers each file's hash, as many bots share an interpreter.
#[derive(Default)]
pub(super) struct Hasher(HashMap<PathBuf, FileState>);

impl Hasher {
    pub(super) fn state(&mut self, path: &Path, reach: &Reach) -> FileState {
        // One bot may read what another may not.
        if !reach.has(path) {
            return FileState::of(path, reach);
        }
        *self.0.entry(path.to_owned()).or_insert_with(|| FileState::of(path, reach))
    }

    /// Also returns each file that was hashed.
    pub(super) fn fingerprint(
        &mut self,
        program: &Path,
        command: &Command,
        reach: &Reach,
    ) -> Result<(Fingerprint, BTreeMap<PathBuf, FileState>)> {
        let Listing { named, others } = Listing::new(program, command, reach);
        let counts =
            |path: &&PathBuf| (reach.is_confined() && !is_hidden(path) || is_code(path, reach)) && reach.has_file(path);
        let mut states = BTreeMap::new();
        let mut bytes = 0;
        for path in named.iter().chain(others.iter().filter(counts)) {
            Cancel::default().check()?;
            if bytes < MAX_BOT_BYTES {
                let state = *states.entry(path.clone()).or_insert_with(|| self.state(path, reach));
                bytes += state.stamp.map_or(0, |(length, _)| length.min(MAX_FILE_BYTES));
            }
        }
        let is_in_summary = |path: &Path| {
            let has_suffix = SUMMARY_SUFFIXES.split(' ').any(|suffix| path.extension() == Some(suffix.as_ref()));
            let is_generated =
                path.strip_prefix(&command.dir).is_ok_and(|inner| inner.ancestors().skip(1).any(is_generated));
            named.contains(path) || has_suffix && !is_generated
        };
        // Sorted by hash, because paths differ between machines.
        let mut hashes: Vec<_> =
            states.iter().filter(|(path, _)| is_in_summary(path)).map(|(_, state)| *state.hash.as_bytes()).collect();
        hashes.sort_unstable();

        let products =
            others.iter().filter(|path| command.build.is_some() && !is_hidden(path)).map(|path| (path, None));
        let files = products.chain(states.iter().map(|(path, state)| (path, Some(state.hash.to_string()))));
        // JSON cannot hold a name that is not UTF-8.
        let files = files.filter(|(path, _)| path.to_str().is_some());
        let files = files.map(|(path, hash)| (path.strip_prefix(&command.dir).unwrap_or(path).to_owned(), hash));
        Ok((
            Fingerprint { summary: blake3::hash(hashes.as_flattened()).to_string(), files: Some(files.collect()) },
            states,
        ))
    }
}

fn is_source(path: &Path) -> bool {
    Language::of_file(path).is_some()
}

/// Some filesystems mark every file as executable, so a program must also begin like one.
fn is_code(path: &Path, reach: &Reach) -> bool {
    is_source(path)
        || path.metadata().is_ok_and(|file| sys::is_executable(&file))
            && (is_binary(path, reach) || reach.first_bytes(path).starts_with(b"#!"))
}

pub(super) fn is_binary(path: &Path, reach: &Reach) -> bool {
    binary::is_native(&reach.first_bytes(path))
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_generated(folder: &Path) -> bool {
    is_hidden(folder) || GENERATED.iter().any(|name| folder.ends_with(name))
}
