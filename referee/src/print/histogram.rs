//! Histograms in the terminal, one under another on the same scales.

use std::io::{self, Write};
use std::iter;

use referee_engine::text::{self, Untrusted};

use super::console::{self, COMMAND, FAINT, STRONG, WIDTH, paint};

/// The tallest bar has this many lines.
const HEIGHT: u64 = 4;
/// The bars leave room for the last label of the axis.
const BARS_WIDTH: usize = WIDTH - 4;
/// Indexed by how many eighths of a line the bar fills.
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const ASCII_BLOCKS: [char; 9] = [' ', '.', '.', '.', ':', ':', ':', '#', '#'];

pub struct Series<'a> {
    pub title: &'a Untrusted,
    /// How many games took each number of shots.
    pub counts: &'a [u64],
}

pub fn write(out: &mut dyn Write, all: &[Series<'_>]) -> io::Result<()> {
    let Some(axis) = Axis::covering(all) else { return Ok(()) };
    let tallest = all.iter().flat_map(|series| axis.bars(series)).fold(1, u64::max);
    let blocks = if console::has_unicode() { BLOCKS } else { ASCII_BLOCKS };
    for series in all.iter().filter(|series| !series.counts.is_empty()) {
        writeln!(out, "\n{}", paint(STRONG, text::shorten(&series.title.to_string(), WIDTH)))?;
        let eighths: Vec<u64> = axis.bars(series).map(|games| (games * HEIGHT * 8).div_ceil(tallest)).collect();
        let lines = eighths.iter().max().map_or(0, |highest| highest.div_ceil(8));
        for line in (0..lines).rev() {
            let mut drawn = String::new();
            for bar in &eighths {
                let filled = bar.saturating_sub(line * 8).min(8);
                drawn.extend(iter::repeat_n(blocks[filled as usize], axis.bar_width));
            }
            writeln!(out, "{}", paint(COMMAND, drawn.trim_end()))?;
        }
        writeln!(out, "{}", paint(FAINT, axis.labels().trim_end()))?;
    }
    Ok(())
}

/// The numbers of shots from `start` up to `end`, divided into bars.
struct Axis {
    start: usize,
    end: usize,
    shots_per_bar: usize,
    /// In columns.
    bar_width: usize,
}

impl Axis {
    /// `None` if no series has a game.
    fn covering(all: &[Series<'_>]) -> Option<Axis> {
        let fewest_shots = all.iter().filter_map(|series| series.counts.iter().position(|&games| games > 0)).min()?;
        let start = fewest_shots / 10 * 10;
        let end = all.iter().map(|series| series.counts.len()).max()?;
        let bars_of = |shots: usize| (end - start).div_ceil(shots);
        let shots_per_bar = [1, 2, 5, 10].into_iter().find(|&shots| bars_of(shots) <= BARS_WIDTH).unwrap_or(10);
        let bar_width = (BARS_WIDTH / bars_of(shots_per_bar)).min(3);
        Some(Axis { start, end, shots_per_bar, bar_width })
    }

    /// The number of games in each bar.
    fn bars(&self, series: &Series<'_>) -> impl Iterator<Item = u64> {
        let firsts = (self.start..self.end).step_by(self.shots_per_bar);
        firsts.map(|first| series.counts.iter().skip(first).take(self.shots_per_bar).sum())
    }

    /// The labels are round numbers, at least five columns apart.
    fn labels(&self) -> String {
        let columns = |shots: usize| shots / self.shots_per_bar * self.bar_width;
        let fits = |&shots: &usize| shots % self.shots_per_bar == 0 && columns(shots) >= 5;
        let spacing = [5, 10, 20, 50].into_iter().find(fits).unwrap_or(50);
        let width = columns(spacing);
        (self.start..self.end).step_by(spacing).map(|shots| format!("{shots:<width$}")).collect()
    }
}
