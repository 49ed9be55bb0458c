//! Numbers, times and lists as people read them.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Fits text into `width` columns by cutting out its middle, as names often differ at the end.
pub fn shorten(text: &str, width: usize) -> String {
    // Characters with no width count too, or a text could be of any length.
    if text.width() <= width && text.len() <= 16 * width {
        return text.to_owned();
    }
    let columns = width.saturating_sub(2);
    let tail_columns = columns / 3;
    let head = take_columns(text.chars(), columns - tail_columns);
    let tail: String = take_columns(text.chars().rev(), tail_columns).chars().rev().collect();
    format!("{head}..{tail}")
}

/// As many of the first characters as fit. Each counts as at least one column.
fn take_columns(characters: impl Iterator<Item = char>, columns: usize) -> String {
    let mut taken = String::new();
    let mut used = 0;
    for character in characters {
        used += character.width().unwrap_or(1).max(1);
        if used > columns {
            break;
        }
        taken.push(character);
    }
    taken
}

/// Fits each text into `width` columns, so that different texts still look different.
pub fn shorten_apart<'a>(texts: impl IntoIterator<Item = &'a str>, width: usize) -> BTreeMap<&'a str, String> {
    let mut alike: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for text in texts {
        alike.entry(shorten(text, width)).or_default().insert(text);
    }
    let mut taken: BTreeSet<String> = alike.keys().cloned().collect();
    let mut short = BTreeMap::new();
    for (usual, group) in alike {
        let start = start_of_difference(&group, width);
        for &text in &group {
            if group.len() == 1 || text == usual {
                short.insert(text, usual.clone());
                continue;
            }
            let from_difference = format!("..{}", shorten(&text[start..], width.saturating_sub(2)));
            let numbered = (short.len() + 1..).map(|number| {
                let mark = format!("#{number}");
                shorten(text, width.saturating_sub(mark.len())) + &mark
            });
            let chosen = [from_difference].into_iter().chain(numbered).find(|form| taken.insert(form.clone()));
            short.insert(text, chosen.unwrap_or_default());
        }
    }
    short
}

/// The byte at which the texts begin to differ, or the start of that word if it is near.
fn start_of_difference(texts: &BTreeSet<&str>, width: usize) -> usize {
    // In sorted order, what the first and the last share is shared by all.
    let first = texts.first().copied().unwrap_or_default();
    let last = texts.last().copied().unwrap_or_default();
    let difference = first.char_indices().zip(last.chars()).find(|((_, of_first), of_last)| of_first != of_last);
    let shared = difference.map_or(first.len(), |((at, _), _)| at);
    let word_start = first[..shared].trim_end_matches(char::is_alphanumeric).len();
    if shared - word_start < width / 3 { word_start } else { shared }
}

/// Two texts, such as the names in a game, each fitted so that they look different if they are.
pub fn shorten_pair(pair: [&str; 2], width: usize) -> [String; 2] {
    let short = shorten_apart(pair, width);
    pair.map(|text| short[text].clone())
}

/// `1,234,567`.
pub fn thousands(number: u64) -> String {
    let digits = number.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// `1 game`, `2,000 games`, `3 matches`.
pub fn count(number: u64, noun: &str) -> String {
    let ending = match number {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(number))
}

/// `12 us`, `3.4 ms`, `1.25 s`.
pub fn duration(time: Duration) -> String {
    match time.as_micros() {
        micros @ 0..1_000 => format!("{micros} us"),
        1_000..100_000 => format!("{:.1} ms", time.as_secs_f64() * 1e3),
        100_000..1_000_000 => format!("{} ms", time.as_millis()),
        _ => format!("{:.2} s", time.as_secs_f64()),
    }
}

/// In UTC, as in RFC 3339.
pub fn time_now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// Reads a length of time such as `90s`, `1h30m` or `2d`. The error is advice.
pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    if let Ok(span) = text.trim().parse::<jiff::Span>()
        && let Ok(signed) = span.to_duration(jiff::SpanRelativeTo::days_are_24_hours())
        && let Ok(time) = Duration::try_from(signed)
        && !time.is_zero()
    {
        return Ok(time);
    }
    Err("give a length of time with its unit, such as 90s, 10m, 8h or 2d")
}

/// `a, b or c`.
pub fn alternatives<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    list(words, "or")
}

/// The words with commas between them, and `last_joint` before the last.
pub fn list<'a>(words: impl IntoIterator<Item = &'a str>, last_joint: &str) -> String {
    match words.into_iter().collect::<Vec<_>>().split_last() {
        Some((last, [])) => (*last).to_owned(),
        Some((last, others)) => format!("{} {last_joint} {last}", others.join(", ")),
        None => String::new(),
    }
}

/// The known word that a misspelt or partial one most likely means.
pub fn closest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word: String = word.to_lowercase().chars().take(64).collect();
    let scored = known.into_iter().map(|candidate| (likeness(&word, &candidate.to_lowercase()), candidate));
    let (_, best) = scored.filter(|(score, _)| *score > 0.8).max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(best)
}

/// From 0 to 1. The word may be only one part of a long name.
fn likeness(word: &str, name: &str) -> f64 {
    let to_whole = strsim::jaro_winkler(word, name);
    let parts = name.split(|character: char| !character.is_alphanumeric());
    let to_best_part = parts.map(|part| 0.95 * strsim::jaro_winkler(word, part)).fold(0.0, f64::max);
    let as_substring = if word.len() > 2 && name.contains(word) { 0.85 } else { 0.0 };
    to_whole.max(to_best_part).max(as_substring)
}

/// Rounds to `decimals` places. Adding zero turns -0 into 0.
pub fn rounded(number: f64, decimals: i32) -> f64 {
    let scale = 10f64.powi(decimals);
    (number * scale).round() / scale + 0.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_both_its_ends() {
        assert_eq!(shorten("submission-number-12", 11), "submis..-12");
        assert_eq!(shorten("戦艦戦艦戦艦戦艦", 9), "戦艦..艦");
    }

    #[test]
    fn names_that_would_be_cut_alike_show_where_they_differ() {
        let names = ["battleship-alice-final", "battleship-bruno-final", "hunt"];
        let short: Vec<String> = shorten_apart(names, 14).into_values().collect();
        assert_eq!(short, ["..alice-final", "..bruno-final", "hunt"]);
    }

    proptest::proptest! {
        #[test]
        fn different_texts_never_look_alike(texts in proptest::collection::btree_set("[aé.#1-]{0,3}a{0,12}[ab]a{0,12}", 1..30), width in 6..20usize) {
            let short = shorten_apart(texts.iter().map(String::as_str), width);
            assert_eq!(BTreeSet::from_iter(short.values()).len(), texts.len());
            assert!(short.values().all(|text| text.width() <= width));
        }
    }
}
