//! The command that starts a worker.

use std::path::Path;

use crate::error::{Error, Result, cause};
use crate::{system, text};

#[derive(Debug)]
pub struct Launcher {
    /// What messages call it. It is safe to print.
    pub(super) title: String,
    pub(super) argv: Vec<String>,
    /// How many times it is started.
    pub(super) copies: usize,
}

impl Launcher {
    /// `words` are those of `--on`, and `remote_path` is the referee where they lead.
    pub fn new(mut words: Vec<String>, remote_path: Option<&str>, copies: usize) -> Result<Launcher> {
        let Some(program) = words.first() else {
            return Err(Error::Input("--on is empty\nGive a command, such as --on \"ssh box\".".into()));
        };
        let path = match remote_path {
            Some(path) => path.to_owned(),
            None => std::env::current_exe().map_err(no_own_path)?.to_string_lossy().into_owned(),
        };
        // ssh gives its words to a shell on the other machine, which is also what expands a ~.
        let needs_quotes = Path::new(program).file_stem() == Some("ssh".as_ref()) && !path.starts_with('~');
        let quoted = shlex::try_quote(&path).ok().filter(|_| needs_quotes).map(String::from);
        let title = format!("`{}`", text::shell_command(&words));
        words.extend([quoted.unwrap_or(path), "worker".into()]);
        Ok(Launcher { title, argv: words, copies })
    }

    /// This machine takes its share as one more worker, so that every task goes the same way.
    pub fn here(slots: usize) -> Result<Launcher> {
        let own = system::own_executable().map_err(no_own_path)?.to_string_lossy().into_owned();
        let argv = vec![own, "worker".into(), "--concurrency".into(), slots.to_string()];
        Ok(Launcher { title: "this machine".into(), argv, copies: 1 })
    }
}

fn no_own_path(error: std::io::Error) -> Error {
    Error::Failed(format!("cannot tell where the referee is: {}\nGive --remote-path.", cause(&error)))
}
