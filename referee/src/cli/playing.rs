//! What the user sees while a run is played, and after it.

use referee_engine::error::{Error, Result};
use referee_engine::results::{Contest, Results, View};
use referee_engine::run::ReadyRun;
use referee_engine::system::{Cancel, set_exit_message};
use referee_engine::text::Untrusted;
use referee_engine::{schedule, text};

use super::outcome::print_result;
use super::watch;
use crate::print::console;
use crate::print::progress::Progress;
use crate::print::table::Format;
use crate::tui::replay::Watch;

const HOW_TO_FINISH: &str = "The games played so far are kept. To finish the run:";

/// Plays the run, and then prints its results, or how to finish it. `anchor` replaces the run's own.
pub fn play(ready: ReadyRun, anchor: Option<Untrusted>, format: Format, watch: Option<Watch>) -> Result<()> {
    let view = View { anchor: anchor.or_else(|| ready.run().default_anchor.clone()), all_versions: false };
    let results = play_to_the_end(ready, watch.map(|kind| (kind, &view)))?;
    print_result(&results, &view, format)
}

/// If the run is stopped, this says how to finish it.
pub fn play_to_the_end(ready: ReadyRun, watch: Option<(Watch, &View)>) -> Result<Results> {
    let path = ready.results_path().to_owned();
    console::note(format_args!("Seed {}; results in {}", ready.run().seed, text::path(&path)));
    let resume = console::results_command("resume", &path, "");
    set_exit_message(format!("Interrupted. {HOW_TO_FINISH}\n  {resume}\n"));

    let cancel = Cancel::default();
    let play = |ready: ReadyRun, broadcast| {
        let mut progress = Progress::new(ready.games(), schedule::total_games(ready.run()));
        ready.play(&cancel, &mut progress, broadcast)
    };
    let played = match watch {
        Some((kind, view)) => {
            let contest = Contest::Run(ready.run().clone());
            watch::while_playing(&contest, view, kind, &cancel, |broadcast| play(ready, Some(broadcast)))
        }
        None => play(ready, None),
    };
    let how_to_resume = console::suggestion(HOW_TO_FINISH, &resume);
    match played {
        Ok(()) => Results::open(&path),
        Err(Error::Interrupted) => {
            console::note(format_args!("Interrupted. {how_to_resume}"));
            Err(Error::Interrupted)
        }
        Err(error) if !path.exists() => Err(Error::Failed(format!(
            "{error}\nIf it still exists, `referee resume` with its new path finishes the run."
        ))),
        Err(error) => Err(Error::Failed(format!("{error}\n{how_to_resume}"))),
    }
}
