//! Histograms in the terminal, one under another on the same scales.

use std::io::{self, Write};

use referee_engine::text::{self, Untrusted};

use super::console::{self, COMMAND, FAINT, STRONG, WIDTH, paint};

const HEIGHT: u64 = 4;
/// Indexed by how many eighths of a line the bar fills.
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
const ASCII_BLOCKS: [char; 9] = [' ', '.', '.', '.', ':', ':', ':', '#', '#'];

/// Each series is a title, and how many games took each number of shots.
pub fn write(out: &mut dyn Write, series: &[(&Untrusted, &[u64])]) -> io::Result<()> {
    let least = series.iter().filter_map(|(_, counts)| counts.iter().position(|&count| count > 0)).min();
    let (Some(least), Some(end)) = (least, series.iter().map(|(_, counts)| counts.len()).max()) else { return Ok(()) };
    let least = least / 10 * 10;
    let step = [1, 2, 5, 10].into_iter().find(|&step| (end - least).div_ceil(step) <= WIDTH - 4).unwrap_or(10);
    let bins = (end - least).div_ceil(step);
    let bar_width = ((WIDTH - 4) / bins).min(3);
    let binned = |counts: &[u64]| -> Vec<u64> {
        (0..bins).map(|bin| counts.iter().skip(least + bin * step).take(step).sum()).collect()
    };
    let tallest = series.iter().flat_map(|(_, counts)| binned(counts)).fold(1, u64::max);
    let blocks = if console::has_unicode() { BLOCKS } else { ASCII_BLOCKS };
    let tick = [5, 10, 20, 50].into_iter().find(|tick| tick % step == 0 && tick / step * bar_width >= 5).unwrap_or(50);
    let label = |shots: usize| format!("{shots:<width$}", width = tick / step * bar_width);
    let axis: String = (least..end).step_by(tick).map(label).collect();

    for (title, counts) in series.iter().filter(|(_, counts)| !counts.is_empty()) {
        writeln!(out, "\n{}", paint(STRONG, text::shorten(&title.to_string(), WIDTH)))?;
        let eighths: Vec<u64> = binned(counts).iter().map(|count| (count * HEIGHT * 8).div_ceil(tallest)).collect();
        for line in (0..HEIGHT).rev().filter(|line| eighths.iter().any(|&bar| bar > line * 8)) {
            let block = |bar: &u64| vec![blocks[bar.saturating_sub(line * 8).min(8) as usize]; bar_width];
            writeln!(out, "{}", paint(COMMAND, eighths.iter().flat_map(block).collect::<String>().trim_end()))?;
        }
        writeln!(out, "{}", paint(FAINT, axis.trim_end()))?;
    }
    Ok(())
}
