//! `referee replay`.

use clap::{Args, value_parser};
use referee_engine::error::{Error, Result};
use referee_engine::export::import;
use referee_engine::ladder;
use referee_engine::spec::MatchId;
use referee_engine::system::{Cancel, catch_interrupts};
use referee_engine::text;

use super::options::ResultsFile;
use super::results::Selection;
use crate::print::console;
use crate::tui::replay::{Archive, ExportedArchive, GameIndex, Start, StoredArchive, browse, plain};
use crate::tui::{Terminal, has_terminal};

#[derive(Args)]
#[command(mut_arg("results", |arg| arg.help("A results file, a ladder's folder, or exported games [default: the newest in results/]")))]
pub struct Replay {
    #[command(flatten)]
    results: ResultsFile,
    #[command(flatten)]
    selection: Selection,
    /// Begin at this shot of the game, with the chances of a hit
    #[arg(long, value_name = "N", requires = "game", value_parser = value_parser!(u16).range(1..))]
    shot: Option<u16>,
    /// Print a frame for each shot, as off a terminal; without --game or --match, of the first game
    #[arg(long)]
    plain: bool,
}

impl Replay {
    pub fn run(self) -> Result<()> {
        let path = self.results.path()?;
        let archive: &dyn Archive = if !ladder::is_ladder(&path) && import::is_export(&path) {
            &ExportedArchive::new(&path, import::read(&path)?)
        } else {
            &StoredArchive::new(ladder::open_results(&path)?)?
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
            (Some(id), ..) => {
                let index = archive.find_game(id)?.ok_or_else(|| missing("game", id))?;
                let Some(shot) = self.shot.map(usize::from) else { return Ok(Start::Game(index)) };
                let shots = archive.shown_game(index)?.record.shots.len();
                if shot > shots {
                    return Err(lacks(format!("shot {shot} in game {id}"), &format!("That game has {shots}.")));
                }
                Ok(Start::Shot(index, shot))
            }
            (_, Some(id), _) => archive.find_match(MatchId(id)).map(Start::Match).ok_or_else(|| missing("match", id)),
            (.., []) => Err(lacks(
                "game yet".into(),
                "Wait for its run, or carry it on with `referee resume` or `referee ladder run`.",
            )),
            (.., [only]) if only.games == 1 => Ok(Start::Game(GameIndex::default())),
            _ => Ok(Start::List),
        }
    }
}

fn print(archive: &dyn Archive, start: Start) -> Result<()> {
    let (match_index, games) = match start {
        Start::Shot(index, shot) => {
            let game = archive.shown_game(index)?;
            return console::print(|out| plain::write(out, &game, Some(shot)));
        }
        Start::List => (0, 0..1),
        Start::Game(GameIndex { match_index, game }) => (match_index, game..game + 1),
        Start::Match(GameIndex { match_index, game }) => (match_index, game..archive.games_in(match_index)),
    };
    console::print(|out| -> Result<()> {
        for game in games {
            plain::write(out, &archive.shown_game(GameIndex { match_index, game })?, None)?;
        }
        Ok(())
    })?;
    if start == Start::List {
        console::note("That was the first game. --game ID or --match ID shows others.");
    }
    Ok(())
}
