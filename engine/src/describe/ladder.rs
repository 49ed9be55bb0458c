//! A ladder's versions in words. Everything returned is escaped.

use serde_json::{Value, json};

use super::game::bot_name;
use crate::spec::{Conditions, Settings};
use crate::stats::{Comparison, Matchup, Rating};
use crate::text::{self, rounded};

/// A longer list of opponents is cut short.
const MAX_LISTED: usize = 3;

/// Whether a version is better than the one before, by how much, and against whom it gained or lost.
pub fn comparison(settings: &Settings, comparison: &Comparison) -> String {
    let ([new, old], Rating { elo, margin }) =
        ([comparison.new, comparison.old].map(|it| bot_name(settings, it)), comparison.lead);
    let size = format!("{:.0} Elo, give or take {margin:.0}", elo.abs());
    let mut words = match comparison.is_better() {
        Some(true) => format!("{new} is better than {old} by {size}."),
        Some(false) => format!("{new} is worse than {old} by {size}."),
        None => {
            let side = if rounded(elo, 0) < 0.0 { "behind" } else { "ahead" };
            format!("{new} cannot be told apart from {old}: it is {side} by {size}.")
        }
    };
    let clear = || comparison.matchups.iter().filter(|matchup| matchup.is_clear);
    let gains = Vec::from_iter(clear().filter(|matchup| matchup.shares[1] > matchup.shares[0]));
    let losses = Vec::from_iter(clear().rev().filter(|matchup| matchup.shares[1] < matchup.shares[0]));
    for (verb, matchups) in [("gained", &gains), ("lost", &losses)].into_iter().filter(|(_, list)| !list.is_empty()) {
        let one = |Matchup { opponent, shares: [before, after], .. }: &&Matchup| {
            format!("{} ({:.0}% to {:.0}% won)", bot_name(settings, *opponent), 100.0 * before, 100.0 * after)
        };
        let mut listed = Vec::from_iter(matchups.iter().take(MAX_LISTED).map(one));
        listed
            .extend((matchups.len() > MAX_LISTED).then(|| text::count((matchups.len() - MAX_LISTED) as u64, "other")));
        words += &format!(" It {verb} against {}.", text::list(listed.iter().map(String::as_str), "and"));
    }
    if gains.is_empty() && losses.is_empty() && !comparison.matchups.is_empty() {
        words += " It did not clearly gain or lose against any one opponent.";
    }
    words
}

/// Such as `` `move_ms` was 1000, and is now 50 ``.
pub fn changed_conditions(before: &Conditions, now: &Conditions) -> String {
    let values = |conditions: &Conditions| -> Vec<(String, Value)> {
        let tables = [
            json!({"sandbox": conditions.sandbox, "games": conditions.games}),
            json!(conditions.rules),
            json!(conditions.limits),
        ];
        tables.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
    };
    let shown = |value: &Value| {
        if value.is_null() { "not set".into() } else { text::shorten(&text::escape(&value.to_string()), 200) }
    };
    let changes = values(before).into_iter().zip(values(now)).filter(|(before, now)| before != now);
    Vec::from_iter(
        changes.map(|((key, before), (_, now))| format!("`{key}` was {}, and is now {}", shown(&before), shown(&now))),
    )
    .join("; ")
}
