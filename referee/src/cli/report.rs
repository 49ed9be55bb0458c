//! `referee report`.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::options::ResultsFile;
use crate::error::{Error, Result, cause};
use crate::text;
use crate::views::console;
use crate::views::report::{self, Audience};

#[derive(Args)]
pub struct Report {
    #[command(flatten)]
    results: ResultsFile,
    /// The page to write; an earlier page there is replaced
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Make the page for this entrant: its games, with its own log and no other
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
}

impl Report {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let audience = self.bot.map_or(Ok(Audience::Everyone), |name| Audience::entrant(&results, &name))?;
        let unwritable = |error| refuse(&self.out, &format!("{}\nChoose another place with --out.", cause(&error)));
        // Until its folders exist, a path through `..` does not show what it would replace.
        fs::create_dir_all(self.out.parent().unwrap_or(Path::new(""))).map_err(unwritable)?;
        check_destination(&self.out)?;
        let page = report::build(&results, audience)?;
        replace(&self.out, &page.html).map_err(unwritable)?;
        let size = indicatif::DecimalBytes(page.html.len() as u64);
        console::note(format_args!("Wrote {} ({size}), with {} to replay.", text::path(&self.out), page.coverage));
        Ok(())
    }
}

/// The ending keeps a page off every results file, journal and source; the header, off results under any name.
fn check_destination(out: &Path) -> Result<()> {
    if out.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(refuse(out, "it is not a file\nName the page itself: --out league.html"));
    }
    let mut header = [0; 16];
    if File::open(out).and_then(|mut file| file.read_exact(&mut header)).is_ok() && header == *b"SQLite format 3\0" {
        return Err(refuse(out, "it holds results, which are never overwritten\nChoose another --out."));
    }
    match out.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "html" || ending == "htm" => Ok(()),
        _ => Err(refuse(out, "a page's name ends in .html\nFor example: --out league.html")),
    }
}

/// In one step, so that a web server never hands out half a page.
fn replace(out: &Path, html: &str) -> io::Result<()> {
    let draft = out.with_file_name(format!(".referee-report-{}", std::process::id()));
    let written = File::create_new(&draft)?.write_all(html.as_bytes()).and_then(|()| fs::rename(&draft, out));
    written.inspect_err(|_| drop(fs::remove_file(&draft)))
}

fn refuse(out: &Path, why: &str) -> Error {
    Error::Input(format!("cannot write {}: {why}", text::path(out)))
}
