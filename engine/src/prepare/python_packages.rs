//! The virtual environment that holds the organiser's `python_packages`, for all the bots of a run or a ladder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use walkdir::WalkDir;

use super::copies::{COPIES_FOLDER, make_copies_folder, remove_folder};
use crate::error::{Error, Result, cause};
use crate::system::Cancel;
use crate::text;

const PROGRAMS_FOLDER: &str = if cfg!(windows) { "Scripts" } else { "bin" };
const PYTHON: &str = if cfg!(windows) { "python.exe" } else { "python" };
const POLL: Duration = Duration::from_millis(30);
/// How much of the end of pip's output an error quotes.
const QUOTED_LINES: usize = 8;

#[derive(Debug)]
pub(super) struct PythonPackages {
    /// As the organiser listed them.
    listed: Vec<String>,
    folder: PathBuf,
    /// The exact versions that were first installed, so that the same ones come back if the folder is lost.
    versions_file: PathBuf,
}

impl PythonPackages {
    /// Those of the tournament file or the `ladder.toml` at `settings`, which is absolute. Nothing is installed yet.
    pub(super) fn new(listed: &[String], settings: &Path) -> PythonPackages {
        let hash = blake3::hash(listed.join("\n").as_bytes()).to_hex();
        let name = format!("python-{}", &hash[..12]);
        PythonPackages {
            listed: listed.to_vec(),
            folder: settings.with_file_name(COPIES_FOLDER).join(&name),
            versions_file: settings.with_file_name(format!(".{name}.txt")),
        }
    }

    pub(super) fn listed(&self) -> &[String] {
        &self.listed
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn programs_folder(&self) -> PathBuf {
        self.folder.join(PROGRAMS_FOLDER)
    }

    /// Each package that was installed, such as `numpy==2.4.6`, with those that the listed ones need.
    pub(super) fn installed(&self) -> Vec<String> {
        fs::read_to_string(&self.versions_file).unwrap_or_default().lines().map(str::to_owned).collect()
    }

    /// From now on, they are installed in the versions that another machine has.
    pub(super) fn require_versions(&self, installed: &[String]) -> Result<()> {
        text::replace_file(&self.versions_file, &installed.join("\n")).map_err(|error| self.unwritable(&error))
    }

    /// Installs them, unless they are all there as they were installed.
    pub(super) fn install_if_needed(&self, cancel: &Cancel) -> Result<()> {
        if self.is_whole() {
            return Ok(());
        }
        let _lock = self.lock(cancel)?;
        if self.is_whole() { Ok(()) } else { self.install(cancel) }
    }

    /// When they were last installed.
    pub(super) fn installed_at(&self) -> Option<SystemTime> {
        self.seal_file().metadata().and_then(|about| about.modified()).ok()
    }

    /// It is written last, and has the [`PythonPackages::digest`] of the finished folder.
    fn seal_file(&self) -> PathBuf {
        self.folder.with_extension("installed")
    }

    fn is_whole(&self) -> bool {
        let is_sealed = fs::read_to_string(self.seal_file()).is_ok_and(|sealed| sealed == self.digest());
        // Its Python is a link to the machine's, which an upgrade may have taken away.
        is_sealed && self.programs_folder().join(PYTHON).is_file()
    }

    /// It changes with any file's length or time, and also if the folder moves, as its scripts have its path in them.
    fn digest(&self) -> String {
        let entries = WalkDir::new(&self.folder).sort_by_file_name().into_iter();
        let mut hasher = blake3::Hasher::new();
        for entry in entries.filter_entry(|entry| entry.file_name() != "__pycache__").flatten() {
            hasher.update(entry.path().as_os_str().as_encoded_bytes());
            if let Some(about) = entry.metadata().ok().filter(fs::Metadata::is_file) {
                hasher.update(format!("\0{} {:?}\0", about.len(), about.modified().ok()).as_bytes());
            }
        }
        hasher.finalize().to_string()
    }

    fn lock(&self, cancel: &Cancel) -> Result<File> {
        let copies = self.folder.parent().unwrap_or(&self.folder);
        let opened = make_copies_folder(copies).and_then(|()| File::create(self.folder.with_extension("lock")));
        let file = opened.map_err(|error| self.unwritable(&error))?;
        loop {
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => cancel.wait(POLL)?,
                // A filesystem without locks is no reason to give up.
                Ok(()) | Err(TryLockError::Error(_)) => return Ok(file),
            }
        }
    }

    fn install(&self, cancel: &Cancel) -> Result<()> {
        log::info!("Installing {} for the bots", text::list(self.listed.iter().map(String::as_str), "and"));
        let _ = fs::remove_file(self.seal_file());
        remove_folder(&self.folder).map_err(|error| self.unwritable(&error))?;
        let machines = which::which(if cfg!(windows) { "python" } else { "python3" });
        let machines =
            machines.map_err(|_| Error::Input("`python_packages` needs Python on PATH\nInstall it.".into()))?;
        let advice = "Install Python's venv module, which Debian and Ubuntu have as python3-venv.";
        self.run(Command::new(machines).args(["-m", "venv"]).arg(&self.folder), advice, cancel)?;

        let pip = |verb: &str| {
            let mut pip = Command::new(self.programs_folder().join(PYTHON));
            pip.args(["-m", "pip", "--disable-pip-version-check", "--no-input", verb]).current_dir(&self.folder);
            // Pip would take what it finds through this for installed, and the bots may not see that.
            pip.env_remove("PYTHONPATH");
            pip
        };
        let mut install = pip("install");
        let mut advice = "Check the names and versions, and that this machine reaches a package index.".to_owned();
        if self.versions_file.exists() {
            install.arg("--constraint").arg(&self.versions_file);
            advice += &format!(" To allow other versions than before, delete {}.", text::path(&self.versions_file));
        }
        self.run(install.args(&self.listed), &advice, cancel)?;
        let versions = self.run(&mut pip("freeze"), &advice, cancel)?;

        let finish = || {
            text::replace_file(&self.versions_file, &versions)?;
            // From here on, a build that runs this pip outside the sandbox fetches nothing.
            let settings = self.folder.join(if cfg!(windows) { "pip.ini" } else { "pip.conf" });
            fs::write(settings, "[global]\nno-index = true\n")?;
            text::replace_file(&self.seal_file(), &self.digest())
        };
        finish().map_err(|error| self.unwritable(&error))
    }

    /// Returns its stdout.
    fn run(&self, command: &mut Command, advice: &str, cancel: &Cancel) -> Result<String> {
        let mut start = || {
            let stdout = tempfile::tempfile()?;
            let stderr = tempfile::tempfile()?;
            let child = command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
            Ok((child, stdout, stderr))
        };
        let failed = |error: io::Error| Error::Failed(format!("cannot install `python_packages`: {}", cause(&error)));
        let (mut child, stdout, stderr) = start().map_err(failed)?;
        let status = loop {
            if let Some(status) = child.try_wait().map_err(failed)? {
                break status;
            }
            if let Err(interrupt) = cancel.wait(POLL) {
                let _ = child.kill();
                let _ = child.wait();
                return Err(interrupt.into());
            }
        };
        let stdout = written_to(stdout).map_err(failed)?;
        if status.success() {
            return Ok(stdout);
        }
        // Ctrl-C reaches Python too, and may end it before the referee has heard.
        cancel.wait(10 * POLL)?;
        if status.code().is_none() {
            return Err(Error::Failed("cannot install `python_packages`: something killed Python meanwhile".into()));
        }
        let output = stdout + &written_to(stderr).map_err(failed)?;
        let lines: Vec<String> = text::escape_lines(&output).map(|line| text::shorten(&line, 300)).collect();
        let quoted = lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n  ");
        Err(Error::Input(format!("cannot install `python_packages`:\n  {quoted}\n{advice}")))
    }

    fn unwritable(&self, error: &io::Error) -> Error {
        Error::Input(format!(
            "cannot install `python_packages` in {}: {}\nIt needs a writable folder with room.",
            text::path(&self.folder),
            cause(error)
        ))
    }
}

fn written_to(mut file: File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(text::from_bytes(&bytes))
}
