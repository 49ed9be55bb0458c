//! A hash of each bot's program, so that a resumed run can say if one has changed.
//!
//! It covers the executable, the scripts that the command names, and the source
//! files beside them. Data files are left out, as a bot may write those itself.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::process::{Launch, Program};

const SOURCE_ENDINGS: &[&str] = &[
    "py", "js", "mjs", "cjs", "ts", "rs", "c", "h", "cpp", "java", "class", "jar", "go", "rb", "pl", "lua", "sh", "php",
];
/// A command may run in a home folder, which must not be searched whole.
const MOST_ENTRIES: usize = 2_000;
/// Of one file.
const MOST_BYTES: u64 = 64 << 20;

pub fn fingerprints(launches: &[Launch]) -> Vec<String> {
    let mut hashes: HashMap<PathBuf, blake3::Hash> = HashMap::new();
    let fingerprint = |launch: &Launch| {
        let Program::At(program) = &launch.program else { return format!("referee {}", env!("CARGO_PKG_VERSION")) };
        let hash = |file| *hashes.entry(file).or_insert_with_key(|file| hash_file(file)).as_bytes();
        // In the order of the hashes, not of the paths, which differ between machines.
        let mut parts: Vec<_> = files_of(program, launch).into_iter().map(hash).collect();
        parts.sort_unstable();
        blake3::hash(parts.as_flattened()).to_string()
    };
    launches.iter().map(fingerprint).collect()
}

fn files_of(program: &Path, launch: &Launch) -> BTreeSet<PathBuf> {
    // An interpreter's first argument is its script, whatever that is called.
    let named = launch.arguments.iter().map(|argument| launch.dir.join(argument)).enumerate();
    let named = named.filter(|(index, path)| (*index == 0 || is_source(path)) && path.is_file()).map(|(_, path)| path);
    let mut files: BTreeSet<PathBuf> = named.chain([program.to_owned()]).collect();
    let scripts = files.iter().filter(|file| is_source(file));
    let mut folders: BTreeSet<PathBuf> = scripts.filter_map(|script| script.parent()).map(Path::to_owned).collect();
    if launch.dir.join(crate::config::BOT_FILE).is_file() {
        folders.insert(launch.dir.clone());
    }
    let mut budget = MOST_ENTRIES;
    while let Some(folder) = folders.pop_first() {
        let entries: BTreeSet<PathBuf> =
            fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        for path in entries.into_iter().take(budget) {
            budget -= 1;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_generated =
                name.starts_with('.') || ["target", "node_modules", "venv", "results", "__pycache__"].contains(&&*name);
            if path.is_dir() && !path.is_symlink() && !is_generated {
                folders.insert(path);
            } else if is_source(&path) && path.is_file() {
                files.insert(path);
            }
        }
    }
    files
}

fn is_source(path: &Path) -> bool {
    path.extension().and_then(|ending| ending.to_str()).is_some_and(|ending| SOURCE_ENDINGS.contains(&ending))
}

/// A file that cannot be read hashes as an empty one. Only its stated length is read, as an entry may link to a
/// file in `/proc` that never ends.
fn hash_file(path: &Path) -> blake3::Hash {
    let mut hasher = blake3::Hasher::new();
    let length = path.metadata().map_or(0, |file| file.len());
    hasher.update(&length.to_le_bytes());
    let _ = fs::File::open(path).and_then(|file| hasher.update_reader(file.take(length.min(MOST_BYTES))).map(drop));
    hasher.finalize()
}
