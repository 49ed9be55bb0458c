//! A game as plain frames, one for each shot.

use std::io::{self, Write};

use referee_game::{BySide, Duel, Rules, ShotResult};

use super::board::{self, Scene, Viewpoint};
use super::{console, words};
use crate::record::{GameRecord, Shot};
use crate::text;

/// `names` are inert.
pub fn write(out: &mut dyn Write, rules: &Rules, names: &BySide<String>, game: &GameRecord) -> io::Result<()> {
    let [first, second] = &names.0;
    let title = format!(
        "Game {} (match {}, game {}): {first} against {second}, {}",
        game.id,
        game.match_id,
        game.game,
        words::rules(rules)
    );
    console::paragraph(out, 0, &title)?;
    if let Some(mut duel) = game.opening(rules) {
        console::paragraph(out, 0, &board::legend(rules))?;
        writeln!(out, "\nEach bot's own fleet, before the first shot")?;
        write_frame(out, rules, names, &duel, None)?;
        for (index, shot) in game.shots.iter().enumerate() {
            duel.fire(shot.cell).map_err(io::Error::other)?;
            let ship = duel
                .board(!shot.by)
                .fleet()
                .ship_at(shot.cell)
                .map(|ship| &*rules.ships[ship].name)
                .unwrap_or_default();
            let result = match shot.result {
                ShotResult::Miss => "miss".into(),
                ShotResult::Hit => format!("hit, {ship}"),
                ShotResult::Sunk => format!("sunk, {ship}"),
            };
            writeln!(
                out,
                "\nShot {}: {} fires at {}: {result} ({})",
                index + 1,
                names[shot.by],
                shot.cell,
                text::duration(shot.took)
            )?;
            write_frame(out, rules, names, &duel, Some(shot))?;
        }
    }
    writeln!(out)?;
    console::paragraph(out, 0, &words::outcome(game, names))?;
    game.losing_faults().try_for_each(|fault| words::write_evidence(out, fault, false))?;
    writeln!(out)
}

fn write_frame(
    out: &mut dyn Write,
    rules: &Rules,
    names: &BySide<String>,
    duel: &Duel,
    last: Option<&Shot>,
) -> io::Result<()> {
    let scene = Scene::new(rules, duel, Viewpoint::Everything, last.map(|shot| (shot.by, shot.cell)));
    board::side_by_side(&scene, names).iter().try_for_each(|line| writeln!(out, "{}", line.to_string().trim_end()))
}
