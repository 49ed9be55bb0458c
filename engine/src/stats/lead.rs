//! How far one bot leads another in mirrored matches.

use super::ratings::student_95;
use crate::elo;
use crate::schedule::Evidence;

/// The first bot's lead in Elo, and the two ends of its 95% interval.
pub fn mirrored_lead(evidence: &Evidence) -> [f64; 3] {
    let samples = (evidence.samples as f64).max(2.0);
    let mean = if evidence.samples == 0 { 0.5 } else { evidence.mean() };
    let margin = student_95(samples - 1.0) * (evidence.variance() / samples).sqrt();
    // Winning every game would be an infinite lead.
    let least = 0.5 / (evidence.wins[0] + evidence.wins[1] + 2) as f64;
    [mean, mean - margin, mean + margin].map(|share| {
        let share = share.clamp(least, 1.0 - least);
        elo::lead(share, 1.0 - share)
    })
}
