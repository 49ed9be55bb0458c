//! Making sure that a bot from a git revision runs that revision's code, and none from the working tree.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};

use walkdir::WalkDir;

use super::revision::Checkout;
use crate::prepare::languages::Language;
use crate::prepare::locate;
use crate::spec::Command;
use crate::system::RealPath;
use crate::text;

/// Prints the folders that Python imports from. Setuptools keeps some editable projects apart from `sys.path`.
const LIST_IMPORT_FOLDERS: &str = "\
import os, sys
folders = sys.path[1:]
for name, module in list(sys.modules.items()):
    if name.startswith('__editable__'):
        folders += map(os.path.dirname, getattr(module, 'MAPPING', {}).values())
sys.stdout.buffer.write('\\0'.join(folders).encode('utf-8', 'replace'))";

impl Checkout {
    /// Points the command at the copy wherever that can be done. The error is why it would run other code all the same.
    pub fn keep_from_working_tree(&self, command: &mut Command) -> Result<(), String> {
        let program = locate(&command.argv, &command.dir, &command.env).ok();
        let words = command.argv.iter().chain(command.build.iter().flatten()).chain(command.env.values());
        let named = words.flat_map(|word| env::split_paths(word.rsplit('=').next().unwrap_or(word)));
        if let Some(path) = named.chain(program).find(|path| self.in_copy(path).is_some()) {
            return Err(format!(
                "it would use {} from the working tree\nName it by a path from the bot's folder, and commit that.",
                text::path(&path)
            ));
        }
        let folders = python_import_folders(command);
        let mut in_copy: Vec<PathBuf> = folders.iter().filter_map(|folder| self.in_copy(folder)).collect();
        if !in_copy.is_empty() {
            let own = command.env.get("PYTHONPATH").map(Into::into).or_else(|| env::var_os("PYTHONPATH"));
            in_copy.extend(own.iter().flat_map(env::split_paths).filter(|folder| self.in_copy(folder).is_none()));
            let joined = env::join_paths(in_copy).map_err(|error| {
                format!("Python imports from the working tree, and cannot be pointed at the revision: {error}")
            })?;
            command.env.insert("PYTHONPATH".into(), joined.to_string_lossy().into_owned());
        }
        Ok(())
    }

    /// For an absolute path in the working tree, the same in the copy, if the commit has it.
    fn in_copy(&self, path: &Path) -> Option<PathBuf> {
        let real = path.real_path().ok().filter(|real| path.is_absolute() && !real.starts_with(&self.copy))?;
        let there = self.copy.join(real.strip_prefix(&self.working_tree).ok()?);
        there.exists().then_some(there)
    }

    /// Refuses a link in the bot's `folder` that would lead to other files than it should.
    pub(super) fn check_links(&self, folder: &Path) -> Result<(), String> {
        let entries = WalkDir::new(self.copy.join(folder)).into_iter().flatten();
        for link in entries.filter(walkdir::DirEntry::path_is_symlink) {
            let inner = link.path().strip_prefix(&self.copy).unwrap_or(link.path());
            let in_working_tree = self.working_tree.join(inner).real_path();
            let problem = match link.path().real_path() {
                Ok(target) if self.in_copy(&target).is_some() => "leads to the working tree",
                Err(_) if in_working_tree.is_ok_and(|target| !target.starts_with(&self.working_tree)) => {
                    "leads out of the repository"
                }
                _ => continue,
            };
            return Err(format!(
                "its link {} {problem}\nCommit a relative link to something in the repository.",
                text::path(inner)
            ));
        }
        Ok(())
    }
}

/// A project that is installed as editable shows here. Only a Python on the user's own PATH is asked, as this is not
/// confined, and the bot may be a stranger's.
fn python_import_folders(command: &Command) -> Vec<PathBuf> {
    let is_python = |name: &&String| Language::of_interpreter(name).is_some_and(|it| it.names[0] == "python");
    let named = command.argv.first().filter(is_python).filter(|name| !name.contains(['/', '\\']));
    let usual = if cfg!(windows) { "python" } else { "python3" };
    let mut python = process::Command::new(named.map_or(usual, String::as_str));
    let listed = python.args(["-c", LIST_IMPORT_FOLDERS]).stdin(Stdio::null()).stderr(Stdio::null()).output();
    let listed = listed.map(|output| output.stdout).unwrap_or_default();
    String::from_utf8_lossy(&listed).split('\0').map(PathBuf::from).collect()
}
