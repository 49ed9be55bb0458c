//! What `referee rerun` found, with the first answer that differs drawn on the board.

use std::io::{self, Write};

use referee_engine::describe;
use referee_engine::export::json;
use referee_engine::play::{Answer, Difference, Rerun, Transcript};
use referee_engine::record::Fault;
use referee_engine::spec::Settings;
use referee_engine::text::{self, Untrusted};
use referee_game::{BySide, Side};
use serde_json::{Value, json};

use super::shown_game::ShownGame;
use crate::print::console::{self, BAD, CAUTION, GOOD, paint};
use crate::print::logs::write_evidence;
use crate::print::table::Format;
use crate::tui::board::{Boards, Pointer, Scene, Viewpoint};

pub struct Report<'a> {
    pub settings: &'a Settings,
    pub transcript: &'a Transcript<'a>,
    /// The bot that answered this time.
    pub name: &'a Untrusted,
    pub rerun: &'a Rerun,
}

impl Report<'_> {
    pub fn write(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        if format == Format::Json {
            return json::write_line(out, &self.to_json());
        }
        let (Rerun { messages, differences, .. }, name) = (self.rerun, self.name);
        let (first, last) = (self.transcript.games.start(), self.transcript.games.end());
        let games = if first == last { format!("game {last}") } else { format!("games {first} to {last}") };
        let messages = text::count(*messages, "message");
        let headline = match differences {
            0 => paint(GOOD, format!("{name} gave the stored answer to all {messages} of {games}.")),
            _ => paint(
                CAUTION,
                format!("{name} answered {} of {messages} otherwise, in {games}.", text::thousands(*differences)),
            ),
        };
        console::paragraph(out, 0, &headline)?;
        let shown =
            [("The first is", &self.rerun.first), ("The first in the last game is", &self.rerun.first_in_last_game)];
        for (lead, difference) in shown {
            let Some(difference @ Difference { game, moment, stored, now, .. }) = difference else { continue };
            console::next_paragraph(out, &format!("{lead} at {moment} of game {}:", game.id))?;
            console::paragraph(out, 2, &format!("stored: it {}", describe_answer(stored)))?;
            console::paragraph(out, 2, &format!("now:    it {}", describe_answer(now)))?;
            self.draw(out, difference)?;
        }
        self.write_fault(out)?;
        if *differences > 0 && self.rerun.fault.is_some() && !self.settings.heat {
            console::next_paragraph(
                out,
                "Unlike the stored game, a rerun asks for heat maps. If the bot's code for them is at fault, `referee match --heat` shows it too.",
            )?;
        }
        Ok(())
    }

    fn write_fault(&self, out: &mut dyn Write) -> io::Result<()> {
        let Some(last @ Difference { game, moment, now, .. }) = &self.rerun.fault else { return Ok(()) };
        let is_drawn = self.rerun.differences > 0;
        let lead = if is_drawn { "It ended on a fault" } else { "That includes the fault" };
        let sentence = format!("{lead}: at {moment} of game {}, it {}.", game.id, describe_answer(now));
        console::next_paragraph(out, &paint(BAD, sentence))?;
        if let Answer::Failure(fault) = now {
            // Its stderr has just been shown as it came.
            write_evidence(out, &Fault { stderr: Untrusted::default(), ..(**fault).clone() }, true)?;
        }
        if is_drawn { Ok(()) } else { self.draw(out, last) }
    }

    fn draw(&self, out: &mut dyn Write, difference: &Difference) -> io::Result<()> {
        let (Difference { game, side, fired, stored, now, heat, moment, .. }, rules) =
            (difference, &self.settings.rules);
        if let (Answer::Fleet(stored), Answer::Fleet(now)) = (stored, now) {
            let scene = Scene::before_first_shot(rules, BySide::new(stored, now).map(|fleet| Some(fleet.placements())));
            let titles = BySide::new("stored".into(), "now".into());
            return write!(out, "\n{}", Boards::new(rules, &scene, &titles, Side::First).plain());
        }
        if moment.shot == 0 {
            return Ok(());
        }
        let (game, viewpoint, target) = (ShownGame::new(self.settings, game.clone()), Viewpoint::Side(*side), !*side);
        let mut scene = game.position(*fired).scene(viewpoint);
        let [stored, now] =
            [stored, now].map(|answer| if let Answer::Shot(cell) = answer { Some(*cell) } else { None });
        (scene.boards[target].latest_shot, scene.last_target) = (stored, Some(target));
        scene.boards[target].heat = heat.as_ref().map(|heat| game.record.levels_before(rules, heat, *side, *fired));
        let pointer = now.map(|cell| Pointer { owner: target, cells: vec![cell], symbol: None, is_legal: true });
        let titles = game.titles(viewpoint);
        write!(out, "\n{}", Boards { pointer, ..Boards::new(rules, &scene, &titles, *side) }.plain())?;
        let marks = [
            (stored.is_some(), "[ ] stored"),
            (now.is_some(), "( ) now"),
            (heat.is_some(), "1 to 9: its heat map now"),
        ];
        let marks = Vec::from_iter(marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)));
        if marks.is_empty() { Ok(()) } else { writeln!(out, "  {}", marks.join("   ")) }
    }

    /// Scripts depend on these fields: add, but never rename or remove.
    fn to_json(&self) -> Value {
        let describe = |it: &Difference| {
            let [stored, now] = [&it.stored, &it.now].map(describe_answer);
            json!({"game": it.game.id, "message": it.moment.message, "shot": it.moment.shot, "stored": stored, "now": now})
        };
        json!({
            "bot": self.name,
            "first_game": self.transcript.games.start(), "last_game": self.transcript.games.end(),
            "messages": self.rerun.messages,
            "differences": self.rerun.differences,
            "first_difference": self.rerun.first.as_ref().map(describe),
            "fault": self.rerun.fault.as_ref().map(describe),
            "doubts": self.rerun.doubts,
        })
    }
}

/// What a bot did, to follow "it".
fn describe_answer(answer: &Answer) -> String {
    match answer {
        Answer::Acknowledgement => "answered {}".into(),
        Answer::Fleet(fleet) => {
            let cells = Vec::from_iter(fleet.placements().iter().map(|ship| ship.at.to_string()));
            format!("placed ships at {}", cells.join(", "))
        }
        Answer::Shot(cell) => format!("shot at {cell}"),
        Answer::Illegal(why) => format!("broke a rule ({why})"),
        Answer::Failure(fault) => describe::fault(fault),
    }
}
