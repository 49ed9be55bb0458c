//! An axis of Elo, for the charts that templates draw.

use referee_engine::text::rounded;

pub struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// An axis that holds all of `elos`, with a margin for a label at either end.
    pub fn around(elos: impl Iterator<Item = f64>) -> Axis {
        let mut low: f64 = -10.0;
        let mut high: f64 = 10.0;
        for elo in elos {
            low = low.min(elo);
            high = high.max(elo);
        }
        let margin = (high - low) * 0.04;
        Axis { low: low - margin, high: high + margin }
    }

    /// The position of `elo`, in per cent from the left.
    pub fn position(&self, elo: f64) -> f64 {
        rounded((elo - self.low) / (self.high - self.low) * 100.0, 1)
    }

    /// At most five round numbers.
    pub fn ticks(&self) -> impl Iterator<Item = f64> {
        let least = (self.high - self.low) / 4.5;
        let power = 10f64.powf(least.log10().floor());
        let step = [1.0, 2.0, 2.5, 5.0].into_iter().find(|factor| factor * power >= least).unwrap_or(10.0) * power;
        (-4..=4).map(move |tick| f64::from(tick) * step).filter(|elo| (self.low..=self.high).contains(elo))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axis_holds_every_interval_and_has_round_ticks() {
        for (elos, ticks) in [
            (vec![], vec![-10.0, -5.0, 0.0, 5.0, 10.0]),
            (vec![-620.0, 410.0], vec![-500.0, -250.0, 0.0, 250.0]),
            (vec![-38.0, 43.0], vec![-40.0, -20.0, 0.0, 20.0, 40.0]),
        ] {
            let axis = Axis::around(elos.iter().copied());
            assert_eq!(axis.ticks().collect::<Vec<_>>(), ticks);
            assert!(elos.iter().all(|&elo| (1.0..99.0).contains(&axis.position(elo))));
        }
    }
}
