//! How many standard errors make a 95% interval.

use statrs::distribution::{ContinuousCDF, StudentsT};

pub(super) const NORMAL_95: f64 = 1.96;

/// The two-sided 95% point of Student's t.
pub(super) fn student_95(freedom: f64) -> f64 {
    let distribution = StudentsT::new(0.0, 1.0, freedom).ok().filter(|_| freedom < 10_000.0);
    distribution.map_or(NORMAL_95, |distribution| distribution.inverse_cdf(0.975))
}
