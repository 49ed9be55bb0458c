//! `referee replay`.

use std::io::Write;

use clap::Args;

use super::options::ResultsFile;
use super::results::Selection;
use crate::error::{Error, Result};
use crate::process::{Cancel, catch_interrupts};
use crate::store::Reader;
use crate::text;
use crate::views::screens::replay::{Archive, Exported, Slot, Start, Stored, browse};
use crate::views::screens::{Terminal, has_terminal};
use crate::views::{console, import, plain_replay};

#[derive(Args)]
#[command(mut_arg("results", |arg| arg.help("A results file, or exported games [default: the newest in results/]")))]
pub struct Replay {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    selection: Selection,
    /// Print a frame for each shot, as off a terminal; without --game or --match, of the first game
    #[arg(long)]
    plain: bool,
}

impl Replay {
    pub fn run(self) -> Result<()> {
        let path = self.results.path()?;
        let archive: &dyn Archive = match import::is_export(&path) {
            true => &Exported::new(&path, import::read(&path)?),
            false => &Stored::new(Reader::open(&path)?)?,
        };
        let start = self.start(archive)?;
        if self.plain || !has_terminal() {
            return print(archive, start);
        }
        catch_interrupts()?;
        browse(&mut Terminal::open(&Cancel::default())?, archive, start)
    }

    fn start(&self, archive: &dyn Archive) -> Result<Start> {
        let lacks = |what: String, advice: &str| {
            Error::Input(format!("{} has no {what}\n{advice}", text::path(archive.path())))
        };
        let missing = |what, id| lacks(format!("{what} {id}"), &format!("Leave --{what} out to pick from a list."));
        match (self.selection.game, self.selection.match_id, archive.matches()) {
            (Some(id), ..) => archive.find_game(id)?.map(Start::Game).ok_or_else(|| missing("game", id)),
            (_, Some(id), _) => archive.find_match(id).map(Start::Match).ok_or_else(|| missing("match", id)),
            (.., []) => Err(lacks("game yet".into(), "Wait for its run, or carry it on with `referee resume`.")),
            (.., [only]) if only.games == 1 => Ok(Start::Game(Slot::default())),
            _ => Ok(Start::List),
        }
    }
}

fn print(archive: &dyn Archive, start: Start) -> Result<()> {
    let (bout, games) = match start {
        Start::List => (0, 0..1),
        Start::Game(Slot { bout, game }) => (bout, game..game + 1),
        Start::Match(Slot { bout, game }) => (bout, game..archive.games_in(bout)),
    };
    let mut out = console::stdout();
    for game in games {
        plain_replay::write(&mut out, &archive.showing(Slot { bout, game })?)?;
    }
    out.flush()?;
    if start == Start::List {
        console::note("That was the first game. --game ID or --match ID shows others.");
    }
    Ok(())
}
