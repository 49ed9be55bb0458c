//! The keys that each table may have, and advice on one that is unknown.

use crate::spec::LIMITS;
use crate::text;

#[rustfmt::skip]
pub(super) const TOP: &[&str] = &[
    "name", "schedule", "games", "rounds", "stages", "panel", "seed", "anchor", "entries", "sandbox", "sandbox_read",
    "python_packages", "roster", "rules", "limits", "entry", "bot",
];
#[rustfmt::skip]
pub(super) const LADDER: &[&str] = &[
    "name", "games", "anchor", "closes", "placed_within", "keep_mb", "sandbox", "sandbox_read", "roster", "rules",
    "limits", "entry", "replays", "url", "upload_mb", "uploads_per_hour", "stored_mb", "python_packages", "about",
    "milestone",
];
pub(super) const RULES: &[&str] =
    &["preset", "rows", "columns", "ships", "touching", "announce", "extra_shot_on_hit", "salvo", "reveal_fleets"];
pub(super) const BOT: &[&str] = &["name", "builtin", "command", "dir", "root", "build", "env", "params"];
pub(super) const ENTRY: &[&str] = &["command", "build", "env", "params"];
pub(super) const IN_BOT_FILE: &[&str] = &["command", "build", "env", "params", "include"];
pub(super) const MILESTONE: &[&str] = &["name", "by", "against", "share", "games", "points"];
pub(super) const PARAM: &[&str] = &["default", "min", "max", "log"];

pub(super) fn of_limits() -> Vec<&'static str> {
    LIMITS.iter().map(|limit| limit.key).collect()
}

pub(super) fn advice(key: &str, known: &[&str]) -> String {
    if known == IN_BOT_FILE && key == "python_packages" {
        return "remove it: only the organiser can list packages, and a site's Rules page shows which there are".into();
    }
    if [IN_BOT_FILE, ENTRY, MILESTONE].contains(&known) && text::closest(key, known.iter().copied()).is_none() {
        return format!("remove it: the keys here are {}", text::list(known.iter().copied(), "and"));
    }
    if known == LADDER && TOP.contains(&key) {
        return format!("`{key}` belongs in a tournament file, and not in a ladder's");
    }
    if known == TOP && LADDER.contains(&key) {
        return format!("`{key}` belongs in a ladder's file, and `referee ladder run` plays that");
    }
    let tables = [
        (TOP, "at the top of the tournament file, before any [table]"),
        (LADDER, "at the top of ladder.toml, before any [table]"),
        (RULES, "under [rules] in the tournament file"),
        (&of_limits(), "under [limits] in the tournament file"),
        (BOT, "under a [[bot]] in the tournament file"),
        (IN_BOT_FILE, "in a bot's own bot.toml"),
    ];
    if let Some((_, location)) = tables.iter().find(|(keys, _)| keys.contains(&key)) {
        return format!("`{key}` belongs {location}");
    }
    match text::closest(key, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("here a key is {}", text::alternatives(known.iter().copied())),
    }
}
