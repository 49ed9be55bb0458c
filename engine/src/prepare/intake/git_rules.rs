//! What git ignores in and below a folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

/// The rules come from the files that git reads, so they hold also where git is not installed.
pub(super) struct GitRules {
    /// Each is for the folder that is its `path`. A later one overrides an earlier one.
    rules: Vec<Gitignore>,
    /// The files that were added to git in spite of the rules, and the folders above them.
    tracked: BTreeSet<PathBuf>,
    ignored_folders: BTreeSet<PathBuf>,
}

impl GitRules {
    /// `top` is absolute. Git follows a repository's own settings, so it is run only if the folder is the user's own.
    pub(super) fn new(top: &Path, is_own: bool) -> GitRules {
        let repository = top.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(top);
        let (of_user, _) = GitignoreBuilder::new(repository).build_global();
        let mut git = GitRules { rules: vec![of_user], tracked: BTreeSet::new(), ignored_folders: BTreeSet::new() };
        git.read(repository, &repository.join(".git/info/exclude"));

        let mut way_down: Vec<&Path> = top.ancestors().take_while(|folder| folder.starts_with(repository)).collect();
        way_down.reverse();
        for folder in way_down {
            // A repository that ignores the bot's whole folder has no say in what belongs to the bot.
            if folder != repository && git.ignores(folder, true) {
                git.rules.truncate(1);
                git.ignored_folders.clear();
                git.enter(top);
                return git;
            }
            git.enter(folder);
        }
        if is_own {
            git.read_tracked(top);
        }
        git
    }

    /// Call this for each folder, before asking about what is in it.
    pub(super) fn enter(&mut self, folder: &Path) {
        self.rules.retain(|rules| folder.starts_with(rules.path()));
        self.read(folder, &folder.join(".gitignore"));
    }

    pub(super) fn ignores(&mut self, path: &Path, is_folder: bool) -> bool {
        let is_in_ignored = path.parent().is_some_and(|folder| self.ignored_folders.contains(folder));
        let around = self.rules.iter().rev().filter(|rules| path != rules.path() && path.starts_with(rules.path()));
        let deciding = around.map(|rules| rules.matched(path, is_folder)).find(|matched| !matched.is_none());
        let is_ignored = is_in_ignored || deciding.is_some_and(|matched| matched.is_ignore());
        if is_ignored && is_folder {
            self.ignored_folders.insert(path.to_owned());
        }
        is_ignored && !self.tracked.contains(path)
    }

    /// Like git, it follows no link, and skips a line that is no pattern.
    fn read(&mut self, folder: &Path, file: &Path) {
        if file.symlink_metadata().is_ok_and(|about| about.is_file()) {
            let mut builder = GitignoreBuilder::new(folder);
            let bytes = std::fs::read(file).unwrap_or_default();
            let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
            for line in text.lines() {
                let _ = builder.add_line(None, line);
            }
            self.rules.extend(builder.build());
        }
    }

    /// Without git, or outside a repository, nothing is tracked.
    fn read_tracked(&mut self, top: &Path) {
        let Ok(listed) = git_in(top, &["ls-files", "-z"]).stderr(Stdio::null()).output() else { return };
        for name in String::from_utf8_lossy(&listed.stdout).split_terminator('\0') {
            self.tracked.extend(top.join(name).ancestors().map(Path::to_owned));
        }
    }
}

pub(super) fn git_in(folder: &Path, arguments: &[&str]) -> Command {
    let mut git = Command::new("git");
    // Inside a git hook these are set, and are relative to another folder.
    git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
    git.current_dir(folder).args(arguments).stdin(Stdio::null());
    git
}
