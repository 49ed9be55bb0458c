//! A bot's parameters: numbers that it is given when it starts, and that `referee tune` can search.

use std::collections::BTreeMap;

use serde_json::Number;

pub type Params = BTreeMap<String, Param>;

/// A value for some of a bot's parameters.
pub type Values = BTreeMap<String, Number>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Param {
    /// If this is an integer, so is every other value of the parameter.
    pub value: Number,
    /// Without one, it is not tuned.
    pub range: Option<[Number; 2]>,
    /// Whether it is searched by ratios, and not by differences.
    pub is_log: bool,
}

impl Param {
    pub fn fixed(value: Number) -> Param {
        Param { value, range: None, is_log: false }
    }

    pub fn is_whole(&self) -> bool {
        !self.value.is_f64()
    }

    /// Where a value lies in the range, from -1 to 1.
    pub fn position_of(&self, value: &Number) -> f64 {
        let [low, high] = self.scaled_range();
        (2.0 * (self.scale(to_float(value)) - low) / (high - low) - 1.0).clamp(-1.0, 1.0)
    }

    /// The value at a position from -1 to 1, with no more digits than a search can tell apart.
    pub fn value_at(&self, position: f64) -> Number {
        let [low, high] = self.scaled_range();
        let [min, max] = self.limits();
        let scaled = low + (high - low) * (position + 1.0) / 2.0;
        let exact = if self.is_log { scaled.exp() } else { scaled };
        if self.is_whole() {
            return (exact.round().clamp(min, max) as i64).into();
        }
        let step = if self.is_log { exact * (high - low).min(1.0) } else { high - low } / 1000.0;
        let decimals = (-step.log10()).ceil().max(0.0) as usize;
        let rounded = format!("{exact:.decimals$}").parse().unwrap_or(exact);
        // Adding zero turns -0.0 into 0.0.
        Number::from_f64(rounded.clamp(min, max) + 0.0).unwrap_or_else(|| self.value.clone())
    }

    fn limits(&self) -> [f64; 2] {
        self.range.as_ref().map_or([to_float(&self.value); 2], |range| range.each_ref().map(to_float))
    }

    /// A whole number stands for all that round to it, so the two ends get as many trials as the others.
    fn scaled_range(&self) -> [f64; 2] {
        let [min, max] = self.limits();
        let margin = if self.is_whole() { 0.5 } else { 0.0 };
        [self.scale(min - margin), self.scale(max + margin)]
    }

    fn scale(&self, value: f64) -> f64 {
        if self.is_log { value.ln() } else { value }
    }
}

pub fn to_float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

/// As they are typed after a bot's name: `GAP=0.2,HIT=5`.
pub fn values_text(values: &Values) -> String {
    let pairs: Vec<String> = values.iter().map(|(name, value)| format!("{name}={value}")).collect();
    pairs.join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn param(numbers: &str, is_log: bool) -> Param {
        let [value, min, max] = serde_json::from_str(numbers).unwrap();
        Param { value, range: Some([min, max]), is_log }
    }

    #[test]
    fn positions_map_to_short_values_within_the_range() {
        for (param, expected) in [
            (param("[20, 1, 100]", false), "1 26 51 100"),
            (param("[0, 0, 1]", false), "0 0 1 1"),
            (param("[0.5, 0.01, 100.0]", true), "0.01 0.1 1.0 100.0"),
            (param("[0.0, -0.12345, 0.12345]", false), "-0.12345 -0.0617 0.0 0.12345"),
        ] {
            let values = [-1.0001, -0.5, 0.0, 1.0001].map(|position| param.value_at(position));
            assert_eq!(values.each_ref().map(Number::to_string).join(" "), expected);
            assert_eq!(param.value_at(param.position_of(&values[1])), values[1]);
        }
    }
}
