//! A ladder's versions in words. Everything returned is escaped.

use serde_json::{Value, json};

use super::game::bot_name;
use crate::results::Contest;
use crate::spec::Conditions;
use crate::stats::{Comparison, Matchup, Rating};
use crate::text::{self, rounded};

/// A longer list of opponents is cut short.
const MAX_LISTED: usize = 3;

/// Whether a version is better than the one before, by how much, and against whom it gained or lost.
pub fn comparison(contest: &Contest, comparison: &Comparison) -> String {
    // The matchups come with the greatest gain first, so the greatest loss is last.
    let clear = comparison.matchups.iter().filter(|matchup| matchup.is_clear);
    let gains: Vec<&Matchup> = clear.clone().filter(|matchup| matchup.shares[1] > matchup.shares[0]).collect();
    let losses: Vec<&Matchup> = clear.rev().filter(|matchup| matchup.shares[1] < matchup.shares[0]).collect();

    let mut words = overall_change(contest, comparison);
    if !gains.is_empty() {
        words += &format!(" It gained against {}.", opponents(contest, &gains));
    }
    if !losses.is_empty() {
        words += &format!(" It lost against {}.", opponents(contest, &losses));
    }
    if gains.is_empty() && losses.is_empty() && !comparison.matchups.is_empty() {
        words += " It did not clearly gain or lose against any one opponent.";
    }
    words
}

fn overall_change(contest: &Contest, comparison: &Comparison) -> String {
    let new = bot_name(contest, comparison.new.as_bot());
    let old = bot_name(contest, comparison.old.as_bot());
    let Rating { elo, margin } = comparison.lead;
    let size = format!("{:.0} Elo, give or take {margin:.0}", elo.abs());
    match comparison.is_better() {
        Some(true) => format!("{new} is better than {old} by {size}."),
        Some(false) => format!("{new} is worse than {old} by {size}."),
        None => {
            let side = if rounded(elo, 0) < 0.0 { "behind" } else { "ahead" };
            format!("{new} cannot be told apart from {old}: it is {side} by {size}.")
        }
    }
}

/// Such as `hunt@1 (40% to 62% won) and parity@1 (31% to 50% won)`.
fn opponents(contest: &Contest, matchups: &[&Matchup]) -> String {
    let mut listed = Vec::new();
    for matchup in matchups.iter().take(MAX_LISTED) {
        let name = bot_name(contest, matchup.opponent.as_bot());
        let [before, after] = matchup.shares;
        listed.push(format!("{name} ({:.0}% to {:.0}% won)", 100.0 * before, 100.0 * after));
    }
    if matchups.len() > MAX_LISTED {
        listed.push(text::count((matchups.len() - MAX_LISTED) as u64, "other"));
    }
    text::list(listed.iter().map(String::as_str), "and")
}

/// Such as `` `move_ms` was 1000, and is now 50 ``.
pub fn changed_conditions(before: &Conditions, now: &Conditions) -> String {
    let mut changes = Vec::new();
    for ((key, old), (_, new)) in keys_and_values(before).into_iter().zip(keys_and_values(now)) {
        if old != new {
            changes.push(format!("`{key}` was {}, and is now {}", shown(&old), shown(&new)));
        }
    }
    changes.join("; ")
}

/// Every condition, under the key that it has in `ladder.toml`.
fn keys_and_values(conditions: &Conditions) -> Vec<(String, Value)> {
    let tables = [
        json!({"sandbox": conditions.sandbox, "games": conditions.games, "python_packages": conditions.python_packages}),
        json!(conditions.rules),
        json!(conditions.limits),
    ];
    tables.iter().filter_map(Value::as_object).flat_map(Clone::clone).collect()
}

fn shown(value: &Value) -> String {
    if value.is_null() { "not set".into() } else { text::shorten(&text::escape(&value.to_string()), 200) }
}
