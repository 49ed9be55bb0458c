//! The CPU time and the memory that reading a submission takes, against unpacking it with `tar` or `unzip`.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::Command;

use flate2::Compression;
use flate2::write::GzEncoder;
use referee_engine::prepare::intake::{Original, Submission, copy_into};

use crate::workspace::{Workspace, median};

const BOT: &str = include_str!("../../../bots/starters/python/bot.py");
const MB: usize = 1 << 20;
/// A reader may have this much address space besides the submission's size. Its own code counts too.
const CAP_MB: usize = 100;

/// Each file's path and bytes.
type Tree = Vec<(String, Vec<u8>)>;

/// `percent` is the share of the limits on a submission's size.
pub fn compare(percent: usize) {
    let bytes = 199 * MB * percent / 100;
    let files = 9_990 * percent / 100;
    let imports: String = (0..MB / 8).map(|number| format!("import a{:x}\n", number % 256)).collect();
    let makefile = format!("A = {}\nall:\n{}", "a ".repeat(1000), "\t$(A)\n".repeat(20_000));
    let shapes: [(&str, Tree); 7] = [
        ("weights that do not compress", vec![("weights".into(), noise(49 * MB * percent / 100))]),
        ("one file of zeroes", vec![("data".into(), vec![0; bytes])]),
        ("one Java file that is not UTF-8", vec![("A.java".into(), vec![0xff; bytes])]),
        ("Python files that only import", many("a#.py", bytes / MB, &imports.as_bytes()[..MB])),
        ("a library of small files", many("library/#.py", files, BOT.as_bytes())),
        ("Makefiles that expand", many("#/Makefile", files / 10, makefile.as_bytes())),
        ("deep folders", many(&format!("{}#.c", "d/".repeat(200)), files, b"int main() {}")),
    ];
    println!("shape, archive: CPU time against the tool's; memory beyond the submission's size");
    for (shape, mut tree) in shapes {
        tree.push(("bot.py".into(), BOT.into()));
        let size: usize = tree.iter().map(|(_, bytes)| bytes.len()).sum();
        let workspace = Workspace::new();
        write_archives(&workspace, &tree);
        for name in ["it.zip", "it.tar.gz"] {
            measure(&workspace, shape, name, size);
        }
    }
    let workspace = Workspace::new();
    write_long_header(&workspace.path("it.tar.gz"), bytes as u64);
    measure(&workspace, "one long header", "it.tar.gz", 0);
}

fn many(pattern: &str, count: usize, bytes: &[u8]) -> Tree {
    (0..count).map(|number| (pattern.replace('#', &number.to_string()), bytes.to_vec())).collect()
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rand::fill(&mut bytes[..]);
    bytes
}

fn write_archives(workspace: &Workspace, tree: &Tree) {
    let files = tree.iter().map(|(path, bytes)| (path.clone(), &bytes[..], false));
    fs::write(workspace.path("it.zip"), referee_engine::prepare::intake::pack_zip(files).unwrap()).unwrap();
    let mut tar =
        tar::Builder::new(GzEncoder::new(File::create(workspace.path("it.tar.gz")).unwrap(), Compression::default()));
    for (path, bytes) in tree {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        tar.append_data(&mut header, path, &bytes[..]).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap();
}

fn write_long_header(path: &Path, length: u64) {
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(path).unwrap(), Compression::default()));
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNULongName);
    header.set_size(length);
    header.set_cksum();
    tar.append(&header, io::repeat(b'a').take(length)).unwrap();
    tar.into_inner().unwrap().finish().unwrap();
}

fn measure(workspace: &Workspace, shape: &str, archive: &str, size: usize) {
    let tool =
        if archive.ends_with("zip") { format!("unzip -q ../{archive}") } else { format!("tar -xzf ../{archive}") };
    let cap_kib = (size + CAP_MB * MB) / 1024;
    let ours = format!("ulimit -v {cap_kib}; \"$BENCH\" as-intake ../{archive}");
    let mut ratios = Vec::new();
    let mut most_kib: usize = 0;
    let mut outcome = String::new();
    for _ in 0..3 {
        let (our_seconds, printed) = run(workspace, &ours);
        let (kib, word) = printed.trim().split_once(' ').expect("it ran out of memory");
        most_kib = most_kib.max(kib.parse().unwrap());
        outcome = word.to_owned();
        ratios.push(our_seconds / run(workspace, &format!("{tool} 2>/dev/null")).0);
    }
    let beyond = (most_kib * 1024).saturating_sub(size) / MB;
    println!("{shape}, {archive}: {:.2} times; {beyond} MB; {outcome}", median(ratios));
}

/// Runs a script in an empty folder. Returns its CPU time and its stdout.
fn run(workspace: &Workspace, script: &str) -> (f64, String) {
    let folder = tempfile::tempdir_in(workspace.path(".")).unwrap();
    let mut bash = Command::new("bash");
    bash.args(["-c", &format!("TIMEFORMAT='%3U %3S'; time ({script})")]).current_dir(folder.path());
    let output = bash.env("BENCH", std::env::current_exe().unwrap()).output().unwrap();
    let times = String::from_utf8_lossy(&output.stderr);
    let seconds = times.lines().last().unwrap().split(' ').map(|part| part.parse::<f64>().unwrap()).sum();
    (seconds, String::from_utf8(output.stdout).unwrap())
}

/// Reads a submission and writes its copy, as the referee does. It prints the most memory that it had, in KiB, and
/// whether it was read or refused.
pub fn take_in(archive: &str) {
    let read = Submission::read(&Original::Alone(archive.into()), None);
    if let Ok(submission) = &read {
        copy_into(Path::new("."), &"it".into(), submission).unwrap();
    }
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    println!("{} {}", line.trim_end_matches("kB").trim(), if read.is_ok() { "read" } else { "refused" });
}
