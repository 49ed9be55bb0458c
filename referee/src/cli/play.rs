//! `referee play`.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::Args;
use referee_engine::config::RunChoices;
use referee_engine::error::Result;
use referee_engine::play::EventSink;
use referee_engine::record::{GameRecord, LogEntry};
use referee_engine::results::Contest;
use referee_engine::run::PeopleRun;
use referee_engine::system::{Cancel, catch_interrupts};
use referee_engine::{ladder, text};
use referee_game::Side;

use super::options::ConditionFlags;
use crate::print::console;
use crate::tui::play::{Frontend, Lines, Person, Screen, Session};
use crate::tui::{Terminal, has_terminal};

#[derive(Args)]
pub struct Play {
    /// A builtin's name, a bot's folder, archive or source file, or a quoted command
    #[arg(default_value = "parity")]
    bot: String,
    /// Two people at one keyboard, and no bot
    #[arg(long, conflicts_with = "bot")]
    two_players: bool,
    /// Play line by line, as with piped input; for screen readers
    #[arg(long)]
    plain: bool,
    /// The results file, which must not exist [default: a new one in results/]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    conditions: ConditionFlags,
}

impl Play {
    pub fn run(self) -> Result<()> {
        let mut choices = RunChoices { name: Some("play".into()), ..self.conditions.run_choices(None)? };
        let bot = if self.two_players { None } else { ladder::read_bots(&[self.bot], &mut choices)?.pop() };
        catch_interrupts()?;
        let mut run = PeopleRun::prepare(choices, bot, self.out.as_deref())?;
        let cancel = Cancel::default();
        let frontend: Box<dyn Frontend> = if self.plain || !has_terminal() {
            Box::new(Lines::open(&cancel)?)
        } else {
            Box::new(Screen::new(Terminal::open(&cancel)?))
        };
        let played = play(&mut run, frontend, &cancel);
        if let Some((path, games)) = run.stored() {
            let label = format!("{} stored. To replay:", text::count(games, "game"));
            console::note(console::suggestion(&label, &console::results_command("replay", path, "")));
        }
        played
    }
}

/// The terminal is given back when this returns, as the frontend is dropped.
fn play(run: &mut PeopleRun, mut frontend: Box<dyn Frontend>, cancel: &Cancel) -> Result<()> {
    let contest = Contest::Run(run.run().clone());
    let first_game = GameRecord::unplayed(&run.fixture(), 1);
    let session = RefCell::new(Session::new(&contest, &mut *frontend, &first_game));
    run.play([&mut Person::new(&session), &mut Person::new(&session)], &mut Show { session: &session }, cancel)
}

struct Show<'a, 's> {
    session: &'a RefCell<Session<'s>>,
}

impl EventSink for Show<'_, '_> {
    fn game_starts(&mut self, game: &GameRecord) -> Result<()> {
        self.session.borrow_mut().begin(game)
    }

    fn game_advances(&mut self, game: &GameRecord, _: &dyn Fn(Side) -> Vec<LogEntry>) -> Result<()> {
        self.session.borrow_mut().follow(game)
    }

    fn game_ends(&mut self, game: GameRecord) -> Result<ControlFlow<()>> {
        let wants_more = self.session.borrow_mut().conclude(&game)?;
        Ok(if wants_more { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    }
}
