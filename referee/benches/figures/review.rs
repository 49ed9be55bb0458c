//! How long `referee review` takes, beyond playing the games.

use crate::workspace::Workspace;

pub fn thousand_games() {
    let workspace = Workspace::new();
    for bot in ["random", "hunt", "admiral"] {
        let playing = workspace.seconds_without_output(&format!("bench {bot} density --seed 1 --out {bot}.db"));
        let judging = workspace.seconds_without_output(&format!("review {bot}.db --bot {bot}"));
        let whole = workspace.seconds_without_output(&format!("review {bot} --seed 1"));
        println!(
            "{bot}, 1,000 games: playing takes {playing:.1} s, and judging the shots {judging:.1} s. \
             With its hiding, a whole review takes {:.1} s more than playing.",
            whole - playing
        );
    }
}
