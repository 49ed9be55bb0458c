//! A game as plain frames, one for each shot.

use std::io::{self, Write};

use ratatui::text::Line;

use super::board::{self, Boards, Theme, Viewpoint};
use super::screens::replay::{Commentary, Showing, home};
use super::{console, words};
use crate::record::GameRecord;

pub fn write(out: &mut dyn Write, showing: &Showing) -> io::Result<()> {
    let Showing { rules, names, game, .. } = showing;
    let (GameRecord { id, match_id, game: number, .. }, [first, second]) = (game, &names.0);
    let title = format!("Game {id} (match {match_id}, game {number}): {first} against {second}");
    console::paragraph(out, 0, &format!("{title}, {}", words::rules(rules)))?;
    writeln!(out, "{}", board::legend(rules, Theme::PLAIN))?;
    let viewpoint = Viewpoint::Everything;
    let commentary = |step| Commentary { showing, step, viewpoint, theme: Theme::PLAIN, is_whole: false };
    let titles = showing.titles(viewpoint);
    for step in 0..=game.shots.len() {
        write_lines(out, commentary(step).event())?;
        if game.fleets.0.iter().any(Option::is_some) {
            let scene = showing.position(step).scene(viewpoint);
            let boards = Boards { rules, scene: &scene, titles: &titles, left: home(game), pointer: None, focus: None };
            write!(out, "{}", boards.plain())?;
        }
    }
    let ending = commentary(showing.last_step());
    write_lines(out, [ending.verdict(), ending.aftermath()].concat())?;
    writeln!(out)
}

/// After a blank line.
fn write_lines(out: &mut dyn Write, lines: Vec<Line<'_>>) -> io::Result<()> {
    writeln!(out)?;
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))
}
