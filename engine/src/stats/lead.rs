//! How far the new bot leads in a sequential test.

use super::student::student_95;
use crate::elo;
use crate::schedule::Evidence;
use crate::spec::Question;

/// No lead over a pool is given as more than this many Elo.
const MAX_LEAD: f64 = 2000.0;

/// The lead, and the two ends of its 95% interval. It is in Elo, or in shots saved if those are the question.
pub fn lead_in_test(evidence: &Evidence) -> [f64; 3] {
    let samples = (evidence.samples as f64).max(2.0);
    let mean = evidence.mean();
    let margin = student_95(samples - 1.0) * (evidence.variance() / samples).sqrt();
    [mean, mean - margin, mean + margin].map(|value| match evidence.question {
        Question::HeadToHead => {
            // Winning every game would be an infinite lead.
            let least = 0.5 / (evidence.wins[0] + evidence.wins[1] + 2) as f64;
            let share = value.clamp(least, 1.0 - least);
            elo::lead(share, 1.0 - share)
        }
        Question::Pool => lead_with_value(evidence, value),
        Question::Shots { .. } => value,
    })
}

/// Finds it by halving, as the value rises with the lead.
fn lead_with_value(evidence: &Evidence, value: f64) -> f64 {
    let mut low = -MAX_LEAD;
    let mut high = MAX_LEAD;
    while high - low > 0.001 {
        let middle = low.midpoint(high);
        if evidence.value_at(middle) < value { low = middle } else { high = middle }
    }
    low.midpoint(high)
}
