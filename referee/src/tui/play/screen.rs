//! Playing on the whole screen.

use std::time::Duration;

use referee_engine::error::Result;
use referee_game::Side;

use super::form::{self, Form};
use super::frontend::{Frontend, PlayerView, Question};
use crate::tui::terminal::Terminal;

/// How long a bot's move is held back, so that the shot before it can be seen.
const BOT_DELAY: Duration = Duration::from_millis(450);

pub struct Screen {
    terminal: Terminal,
    form: Form,
}

impl Screen {
    pub fn new(terminal: Terminal) -> Screen {
        Screen { terminal, form: Form::default() }
    }
}

impl Frontend for Screen {
    fn show(&mut self, view: &PlayerView, awaited: Option<Side>) -> Result<()> {
        let Some(side) = awaited else { return Ok(()) };
        let viewport = self.terminal.viewport()?;
        self.terminal.draw(form::draw_waiting(view, side, viewport))?;
        let has_shot_to_see = view.scene.last_target.is_some();
        if has_shot_to_see {
            let delay = if view.rules.salvo { BOT_DELAY / 3 } else { BOT_DELAY };
            self.terminal.wait_or_key(delay)?;
        }
        Ok(())
    }

    fn ask(&mut self, view: &PlayerView, question: Question<'_>, error: Option<&str>) -> Result<Option<String>> {
        self.form.open(question, error);
        loop {
            let viewport = self.terminal.viewport()?;
            self.terminal.draw(self.form.draw(view, question, viewport))?;
            let Some(key) = self.terminal.key(Duration::MAX)? else { continue };
            if let Some(entry) = self.form.press(key, view, question, viewport) {
                return Ok(Some(entry));
            }
        }
    }
}
