//! `referee new`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::Args;
use referee_bots::Builtin;
use referee_bots::starters::Starter;
use referee_engine::config::choose;
use referee_engine::error::{Error, Result, cause};
use referee_engine::export::json;
use referee_engine::prepare::{Language, locate};
use referee_engine::text;

use crate::print::console;

#[derive(Args)]
pub struct New {
    #[arg(value_name = "LANGUAGE", value_parser = parse_language, help = text::alternatives(Starter::ALL.iter().map(|starter| starter.language)))]
    starter: Starter,
    /// The folder to write it in; the bot takes its name
    dir: PathBuf,
}

impl New {
    pub fn run(self) -> Result<()> {
        self.write_files()?;
        for tool in self.starter.tools {
            if locate(&[(*tool).to_owned()], Path::new("."), &Default::default()).is_err() {
                console::warn(format_args!("`{tool}` is not on PATH; install it before you run this bot"));
            }
        }
        console::print(|out| self.write_next_steps(out))
    }

    fn write_files(&self) -> Result<()> {
        let cannot_write = |path: &Path, why: &str| Error::Input(format!("cannot write {}: {why}", text::path(path)));
        let files = || self.starter.files.iter().map(|(name, content)| (self.dir.join(name), content));
        if let Some((path, _)) = files().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(cannot_write(&path, "it already exists, and is never overwritten\nChoose another folder."));
        }
        fs::create_dir_all(&self.dir).map_err(|error| cannot_write(&self.dir, &cause(&error)))?;
        files().try_for_each(|(path, content)| {
            let written = File::create_new(&path).and_then(|mut file| file.write_all(content.as_bytes()));
            written.map_err(|error| cannot_write(&path, &cause(&error)))
        })
    }

    fn write_next_steps(&self, out: &mut dyn Write) -> Result<()> {
        let dir = self.dir.to_string_lossy();
        // Without the prefix, such a name would be read as a builtin or a flag.
        let prefix = if Builtin::named(&dir).is_some() || dir.starts_with('-') { "./" } else { "" };
        let bot = text::shell_word(&format!("{prefix}{dir}"));
        let source = text::path(&self.dir.join(self.starter.files[0].0));
        writeln!(out, "Wrote {source}. The two places to change are marked EDIT.\n")?;
        let commands = [format!("check {bot}"), format!("match {bot} parity"), format!("bench parity {bot}")];
        let commands = commands.map(|command| format!("referee {command}")).join("\n  ");
        writeln!(out, "{}\n", console::suggestion("Check it, play it and measure it:", &commands))?;
        write!(out, "To enter it in a tournament file in this folder, add:\n  [[bot]]\n  dir = ")?;
        // A JSON string is a TOML string too.
        Ok(json::write_line(out, &dir)?)
    }
}

fn parse_language(name: &str) -> Result<Starter, String> {
    let name = Language::named(name).map_or(name, |language| language.names[0]);
    choose(name, &Starter::ALL.iter().map(|&starter| (starter.language, starter)).collect::<Vec<_>>())
}
