//! A game as plain frames, one for each shot.

use std::io::{self, Write};

use ratatui::text::Line;
use referee_engine::describe;
use referee_engine::record::GameRecord;

use super::commentary::Commentary;
use super::shown_game::ShownGame;
use crate::print::console;
use crate::tui::board::{self, Boards, Theme, Viewpoint};

/// With `only_shot`, it writes that one frame, with its chances.
pub fn write(out: &mut dyn Write, game: &ShownGame, only_shot: Option<usize>) -> io::Result<()> {
    let ShownGame { rules, names, record, .. } = game;
    let GameRecord { id, match_id, game: number, .. } = record;
    let [first, second] = &names.0;
    let title = format!("Game {id} (match {match_id}, game {number}): {first} against {second}");
    console::paragraph(out, 0, &format!("{title}, {}", describe::rules(rules)))?;
    writeln!(out, "{}", board::legend(rules, Theme::PLAIN))?;
    let viewpoint = Viewpoint::Everything;
    let shows_chances = only_shot.is_some();
    let commentary =
        |step| Commentary { game, step, viewpoint, theme: Theme::PLAIN, is_detailed: false, shows_chances };
    let titles = game.titles(viewpoint);
    if let Some(step) = only_shot {
        writeln!(out, "! poor shot  1 to 9 the chance of a hit, where 9 is the best")?;
        write_lines(out, commentary(step).event())?;
        let scene = game.position(step).scene_with_chances(viewpoint, game.judged_shots());
        return write!(out, "{}", Boards::new(rules, &scene, &titles, record.home()).plain());
    }
    for step in 0..=record.shots.len() {
        write_lines(out, commentary(step).event())?;
        if record.fleets.0.iter().any(Option::is_some) {
            let scene = game.position(step).scene(viewpoint);
            write!(out, "{}", Boards::new(rules, &scene, &titles, record.home()).plain())?;
        }
    }
    let ending = commentary(game.last_step());
    write_lines(out, [ending.verdict(), ending.final_logs()].concat())?;
    writeln!(out)
}

fn write_lines(out: &mut dyn Write, lines: Vec<Line<'_>>) -> io::Result<()> {
    writeln!(out)?;
    for line in lines {
        writeln!(out, "{line}")?;
    }
    Ok(())
}
