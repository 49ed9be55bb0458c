//! A bot as it was at a git revision, in a checkout of its whole repository, apart from the working tree.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use super::copy::write_once;
use super::git_rules::git_in;
use crate::error::{Error, Result, cause};
use crate::system::RealPath;
use crate::text::{self, Untrusted};

const NOT_IN_COMMIT: &str = "it is not in that commit\nCommit it, or name a later revision.";
const AS_LADDER_VERSION: &str = "A version on a ladder is named with the ladder's folder, as in lab/mybot@3.";

pub struct Checkout {
    /// The bot's folder or file in the copy.
    pub bot: PathBuf,
    /// The top of the repository, as its owner works in it, and in the copy. Both are absolute.
    pub(super) working_tree: PathBuf,
    pub(super) copy: PathBuf,
}

/// The repository, or one of its submodules, at one commit.
struct Part {
    /// From the top of the repository.
    path: PathBuf,
    tree: String,
}

impl Checkout {
    /// Checks out the repository that holds the folder or file `bot`, into `copies`.
    pub fn of(copies: &Path, name: &Untrusted, bot: &Path, revision: &str) -> Result<Checkout> {
        let refuse = |why: String| {
            let is_number = revision.parse::<u16>().is_ok();
            let more = if is_number { format!("\n{AS_LADDER_VERSION}") } else { String::new() };
            Error::Input(format!("cannot use {}@{}: {why}{more}", text::path(bot), text::escape(revision)))
        };
        let file = bot.file_name().filter(|_| bot.is_file());
        let folder = Path::new(".").join(if file.is_some() { bot.parent().unwrap_or(bot) } else { bot });
        let top = ask(git_in(&folder, &["rev-parse", "--show-toplevel"])).map_err(refuse)?;
        let working_tree = Path::new(&top).real_path().map_err(|error| refuse(cause(&error)))?;
        let prefix = ask(git_in(&folder, &["rev-parse", "--show-prefix"])).map_err(refuse)?;
        let commit = resolve(&folder, &format!("{revision}^{{commit}}"));
        let commit = commit.ok_or_else(|| refuse(no_such_commit(&folder)))?;
        let inner = format!("{prefix}{}", file.unwrap_or_default().to_string_lossy());
        resolve(&folder, &format!("{commit}:{inner}")).ok_or_else(|| refuse(NOT_IN_COMMIT.into()))?;

        let mut parts = Vec::new();
        find_parts(&working_tree, PathBuf::new(), &commit, Path::new(&prefix), &mut parts).map_err(refuse)?;
        let trees: Vec<&str> = parts.iter().map(|part| part.tree.as_str()).collect();
        let copy =
            copies.join(format!("{}-{:.16}", text::file_stem(name), blake3::hash(trees.concat().as_bytes()).to_hex()));
        write_once(&copy, name, |draft| parts.iter().try_for_each(|part| part.check_out(&working_tree, draft)))?;

        let real_copy = copy.real_path().map_err(|error| refuse(cause(&error)))?;
        let checkout = Checkout { bot: copy.join(&inner).components().collect(), working_tree, copy: real_copy };
        checkout.check_links(Path::new(&prefix)).map_err(refuse)?;
        Ok(checkout)
    }
}

/// Lists the repository at `path` and, after it, its submodules. Only those in the bot's `folder` must be there.
fn find_parts(top: &Path, path: PathBuf, commit: &str, folder: &Path, parts: &mut Vec<Part>) -> Result<(), String> {
    let repository = top.join(&path);
    let has_repository = repository.join(".git").exists();
    let Some(tree) = resolve(&repository, &format!("{commit}^{{tree}}")).filter(|_| has_repository) else {
        if !path.starts_with(folder) {
            return Ok(());
        }
        return Err(format!(
            "its submodule {} does not have commit {commit:.12} here\n\
             Run `git submodule update --init --recursive`, and `git fetch` in that submodule.",
            text::path(&path)
        ));
    };
    let listing = ask(git_in(&repository, &["ls-tree", "-r", "-d", "-z", &tree]))?;
    parts.push(Part { path: path.clone(), tree });
    for entry in listing.split('\0') {
        if let Some((commit, inner)) = entry.strip_prefix("160000 commit ").and_then(|rest| rest.split_once('\t')) {
            find_parts(top, path.join(inner), commit, folder, parts)?;
        }
    }
    Ok(())
}

impl Part {
    /// It has an index of its own, so the repository's is left alone.
    fn check_out(&self, top: &Path, draft: &Path) -> io::Result<()> {
        let folder = std::path::absolute(draft.join(&self.path))?;
        fs::create_dir_all(&folder)?;
        let scratch = tempfile::tempdir()?;
        let mut git = git_in(&top.join(&self.path), &[]);
        for setting in ["core.sparseCheckout=false", "core.fsmonitor=false", "core.splitIndex=false", "core.hooksPath="]
        {
            git.args(["-c", setting]);
        }
        git.env("GIT_INDEX_FILE", scratch.path().join("index")).arg("--work-tree").arg(folder);
        git.args(["read-tree", "--reset", "-u", "--no-recurse-submodules", &self.tree]);
        ask(git).map(drop).map_err(io::Error::other)
    }
}

/// What git prints. The error has all that it complains of, as that may end with its own advice.
fn ask(mut git: Command) -> Result<String, String> {
    let output = git.output().map_err(|error| format!("git cannot be run: {}\nInstall git.", cause(&error)))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim_end_matches(['\r', '\n']).to_owned());
    }
    let stderr = text::from_bytes(&output.stderr).replace('\t', "  ");
    let lines: Vec<String> = text::escape_lines(&stderr).filter(|line| !line.is_empty()).collect();
    let advice = if lines.len() == 1 { "\nThe bot must be in a git repository." } else { "" };
    Err(format!("git says: {}{advice}", lines.join("\n")))
}

fn resolve(folder: &Path, object: &str) -> Option<String> {
    ask(git_in(folder, &["rev-parse", "--verify", "--quiet", "--end-of-options", object])).ok()
}

fn no_such_commit(folder: &Path) -> String {
    let is_shallow =
        ask(git_in(folder, &["rev-parse", "--is-shallow-repository"])).is_ok_and(|answer| answer == "true");
    let advice = if is_shallow {
        "This clone is shallow. Run `git fetch --unshallow`; in GitHub Actions, give the checkout `fetch-depth: 0`."
    } else {
        "`git log --oneline` lists them, and `git fetch` brings those of other branches."
    };
    format!("git knows no such commit\n{advice}")
}
