//! `referee report`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use clap::Args;
use referee_engine::audience::{self, Recipient};
use referee_engine::error::{Error, Result, cause};
use referee_engine::results::{self, Results, View};
use referee_engine::text;
use referee_web::report::{Pages, ReportPage};

use super::options::{Anchor, ResultsFile};
use crate::print::console;

#[derive(Args)]
pub struct WriteReport {
    #[command(flatten)]
    results: ResultsFile,
    /// The page to write, or with --all-bots their folder; an earlier page there is replaced
    #[arg(long, value_name = "FILE.html")]
    out: PathBuf,
    /// Make the page for this entrant: its games, with its own log and no other
    #[arg(long, value_name = "NAME")]
    bot: Option<String>,
    /// Write every entrant's page, each named after its bot
    #[arg(long, conflicts_with = "bot")]
    all_bots: bool,
    #[command(flatten)]
    anchor: Anchor,
}

impl WriteReport {
    pub fn run(self) -> Result<()> {
        let results = self.results.open()?;
        let view = self.anchor.view_of(results.contest())?;
        results.require_ranking()?;
        results::check_no_tilde(&self.out)?;
        if self.all_bots {
            return write_all(&results, &view, &self.out);
        }
        let recipient = match &self.bot {
            Some(name) => audience::entrant_named(&results, name)?,
            None => Recipient::Everyone,
        };
        let page = write_page(&self.out, &Pages::new(&results, &results.summary()?, &view), &recipient)?;
        let size = indicatif::DecimalBytes(page.html.len() as u64);
        console::note(format_args!("Wrote {} ({size}), with {} to replay.", text::path(&self.out), page.coverage));
        Ok(())
    }
}

fn write_all(results: &Results, view: &View, folder: &Path) -> Result<()> {
    if folder.is_file() || folder.extension().is_some_and(|ending| ending == "html") {
        return Err(cannot_write(folder, "--all-bots writes many pages\nName a folder for them: --out pages"));
    }
    let summary = results.summary()?;
    let pages = Pages::new(results, &summary, view);
    let mut taken = HashSet::new();
    for (name, recipient) in audience::entrants(results.contest()) {
        let stem = Some(text::file_stem(name)).filter(|stem| !stem.is_empty()).unwrap_or_else(|| "bot".into());
        let mut stems = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        // Some filesystems ignore letter case.
        let stem = stems.find(|stem| taken.insert(stem.to_lowercase())).unwrap_or_default();
        let path = folder.join(stem + ".html");
        write_page(&path, &pages, &recipient)?;
        console::note(format_args!("Wrote {} for {name}", text::path(&path)));
    }
    Ok(())
}

fn write_page(out: &Path, pages: &Pages<'_>, recipient: &Recipient) -> Result<ReportPage> {
    let unwritable = |error| cannot_write(out, &format!("{}\nChoose another place with --out.", cause(&error)));
    // The folders come first: a path through `..` cannot be checked until they exist.
    fs::create_dir_all(out.parent().unwrap_or(Path::new(""))).map_err(unwritable)?;
    check_destination(out)?;
    let page = pages.build(recipient)?;
    text::replace_file(out, &page.html).map_err(unwritable).map(|()| page)
}

/// Requiring `.html` protects journals and source files. A results file is recognised under any name.
fn check_destination(out: &Path) -> Result<()> {
    if out.metadata().is_ok_and(|existing| !existing.is_file()) {
        return Err(cannot_write(out, "it is not a file\nName the page itself: --out league.html"));
    }
    if results::is_database(out) {
        return Err(cannot_write(out, "it holds results, which are never overwritten\nChoose another --out."));
    }
    match out.extension().map(|ending| ending.to_ascii_lowercase()) {
        Some(ending) if ending == "html" || ending == "htm" => Ok(()),
        _ => Err(cannot_write(out, "a page's name ends in .html\nFor example: --out league.html")),
    }
}

fn cannot_write(out: &Path, why: &str) -> Error {
    Error::Input(format!("cannot write {}: {why}", text::path(out)))
}
