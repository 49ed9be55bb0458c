//! What `referee rerun` found, with the first answer that differs drawn on the board.

use std::io::{self, Write};

use referee_engine::describe;
use referee_engine::export::json;
use referee_engine::play::{Answer, Difference, Rerun, Transcript};
use referee_engine::record::Fault;
use referee_engine::results::Contest;
use referee_engine::text::{self, Untrusted};
use referee_game::{BySide, Cell, Fleet, Side};
use serde_json::{Value, json};

use super::shown_game::ShownGame;
use crate::print::console::{self, BAD, CAUTION, GOOD, paint};
use crate::print::logs::write_evidence;
use crate::print::table::Format;
use crate::tui::board::{Boards, Pointer, Scene, Viewpoint};

pub struct RerunSummary<'a> {
    pub contest: &'a Contest,
    pub transcript: &'a Transcript<'a>,
    /// The bot that answered this time.
    pub name: &'a Untrusted,
    pub rerun: &'a Rerun,
}

impl RerunSummary<'_> {
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        if format == Format::Json {
            return json::write_line(out, &self.to_json());
        }
        console::paragraph(out, 0, &self.headline())?;
        if let Some(difference) = &self.rerun.first {
            self.write_difference(out, "The first is", difference)?;
        }
        if let Some(difference) = &self.rerun.first_in_last_game {
            self.write_difference(out, "The first in the last game is", difference)?;
        }
        let Some(fault) = &self.rerun.fault else { return Ok(()) };
        self.write_fault(out, fault)?;
        let had_heat_maps = self.contest.run().is_some_and(|run| run.recording.heat);
        if self.rerun.differences > 0 && !had_heat_maps {
            console::next_paragraph(
                out,
                "Unlike the stored game, a rerun asks for heat maps. If the bot's code for them is at fault, `referee match --heat` shows it too.",
            )?;
        }
        Ok(())
    }

    fn headline(&self) -> String {
        let name = self.name;
        let first = self.transcript.games.start();
        let last = self.transcript.games.end();
        let games = if first == last { format!("game {last}") } else { format!("games {first} to {last}") };
        let messages = text::count(self.rerun.messages, "message");
        if self.rerun.differences == 0 {
            return paint(GOOD, format!("{name} gave the stored answer to all {messages} of {games}."));
        }
        let differences = text::thousands(self.rerun.differences);
        paint(CAUTION, format!("{name} answered {differences} of {messages} otherwise, in {games}."))
    }

    fn write_difference(&self, out: &mut dyn Write, lead: &str, difference: &Difference) -> io::Result<()> {
        let Difference { game, moment, stored, now, .. } = difference;
        console::next_paragraph(out, &format!("{lead} at {moment} of game {}:", game.id))?;
        console::paragraph(out, 2, &format!("stored: it {}", describe_answer(stored)))?;
        console::paragraph(out, 2, &format!("now:    it {}", describe_answer(now)))?;
        self.draw(out, difference)
    }

    fn write_fault(&self, out: &mut dyn Write, last_answer: &Difference) -> io::Result<()> {
        let Difference { game, moment, now, .. } = last_answer;
        let has_differences = self.rerun.differences > 0;
        let lead = if has_differences { "It ended on a fault" } else { "That includes the fault" };
        let sentence = format!("{lead}: at {moment} of game {}, it {}.", game.id, describe_answer(now));
        console::next_paragraph(out, &paint(BAD, sentence))?;
        if let Answer::Failure(fault) = now {
            // Its stderr has just been shown as it came.
            let without_stderr = Fault { stderr: Untrusted::default(), ..Fault::clone(fault) };
            write_evidence(out, &without_stderr, true)?;
        }
        // With differences, the boards have been drawn already.
        if !has_differences {
            self.draw(out, last_answer)?;
        }
        Ok(())
    }

    fn draw(&self, out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
        match (&difference.stored, &difference.now) {
            (Answer::Fleet(stored), Answer::Fleet(now)) => self.draw_fleets(out, stored, now),
            _ if difference.moment.shot > 0 => self.draw_shots(out, difference),
            _ => Ok(()),
        }
    }

    fn draw_fleets(&self, out: &mut dyn Write, stored: &Fleet, now: &Fleet) -> io::Result<()> {
        let rules = self.contest.rules();
        let scene = Scene::before_first_shot(rules, BySide::new(Some(stored.placements()), Some(now.placements())));
        let titles = BySide::new("stored".into(), "now".into());
        write!(out, "\n{}", Boards::new(rules, &scene, &titles, Side::First).plain())
    }

    /// Draws what the bot knew, with the stored shot marked like a last shot, and the new one like a cursor.
    fn draw_shots(&self, out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
        let Difference { side, fired, .. } = *difference;
        let rules = self.contest.rules();
        let game = ShownGame::new(self.contest, difference.game.clone());
        let viewpoint = Viewpoint::Side(side);
        let target = !side;
        let mut scene = game.position(fired).scene(viewpoint);
        let mut pointer = None;
        let mut marks = Vec::new();

        let stored = cell_shot_at(&difference.stored);
        scene.last_target = Some(target);
        scene.boards[target].latest_shot = stored;
        if stored.is_some() {
            marks.push("[ ] stored");
        }
        if let Some(cell) = cell_shot_at(&difference.now) {
            pointer = Some(Pointer { owner: target, cells: vec![cell], symbol: None, is_legal: true });
            marks.push("( ) now");
        }
        if let Some(heat) = &difference.heat {
            scene.boards[target].heat = Some(game.record.levels_before(rules, heat, side, fired));
            marks.push("1 to 9: its heat map now");
        }

        let titles = game.titles(viewpoint);
        let boards = Boards { pointer, ..Boards::new(rules, &scene, &titles, side) };
        write!(out, "\n{}", boards.plain())?;
        if !marks.is_empty() {
            writeln!(out, "  {}", marks.join("   "))?;
        }
        Ok(())
    }

    /// Scripts depend on these fields: add, but never rename or remove.
    fn to_json(&self) -> Value {
        json!({
            "bot": self.name,
            "first_game": self.transcript.games.start(),
            "last_game": self.transcript.games.end(),
            "messages": self.rerun.messages,
            "differences": self.rerun.differences,
            "first_difference": self.rerun.first.as_ref().map(difference_json),
            "fault": self.rerun.fault.as_ref().map(difference_json),
            "doubts": self.rerun.doubts,
        })
    }
}

fn difference_json(difference: &Difference) -> Value {
    json!({
        "game": difference.game.id,
        "message": difference.moment.message,
        "shot": difference.moment.shot,
        "stored": describe_answer(&difference.stored),
        "now": describe_answer(&difference.now),
    })
}

fn cell_shot_at(answer: &Answer) -> Option<Cell> {
    match answer {
        Answer::Shot(cell) => Some(*cell),
        _ => None,
    }
}

/// What a bot did, to follow "it".
fn describe_answer(answer: &Answer) -> String {
    match answer {
        Answer::Acknowledgement => "answered {}".into(),
        Answer::Fleet(fleet) => {
            let cells: Vec<String> = fleet.placements().iter().map(|ship| ship.at.to_string()).collect();
            format!("placed ships at {}", cells.join(", "))
        }
        Answer::Shot(cell) => format!("shot at {cell}"),
        Answer::Illegal(why) => format!("broke a rule ({why})"),
        Answer::Failure(fault) => describe::fault(fault),
    }
}
