//! The front page's chart of how the best entrants' ratings have moved from version to version.

use referee_engine::results::Contest;
use referee_engine::spec::BotId;
use referee_engine::stats::{LadderRatings, Standings};
use referee_engine::text::{Untrusted, rounded};

use crate::report::axis::Axis;
use crate::report::in_address;
use crate::report::tables::signed;

/// The chart has this many of the best bots, each with this many of its newest versions.
const MAX_BOTS: usize = 6;
const MAX_VERSIONS: usize = 20;

/// Positions are in per cent, from the left and from the top.
pub struct Chart {
    pub ticks: Vec<(String, f64)>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub name: String,
    pub address: String,
    /// An SVG path that steps from each version's rating to the next one's.
    pub path: String,
    pub dots: Vec<Dot>,
}

pub struct Dot {
    pub across: f64,
    pub down: f64,
    /// The version's name and rating.
    pub label: String,
}

#[derive(Clone, Copy)]
struct RatedVersion {
    bot: BotId,
    elo: f64,
}

impl Chart {
    /// `None` unless it is a ladder on which an entrant has a rating.
    pub fn new(contest: &Contest, standings: &Standings) -> Option<Chart> {
        let ratings = standings.ladder()?;
        let rated = standings.rows.iter().filter(|row| row.rating.is_some()).map(|row| row.bot);
        let best: Vec<BotId> = rated.filter(|&bot| contest.bots()[bot].command().is_some()).take(MAX_BOTS).collect();
        if best.is_empty() {
            return None;
        }
        let histories: Vec<Vec<RatedVersion>> = best.iter().map(|&bot| history(contest, ratings, bot)).collect();
        let scale = Scale::new(&histories.concat());
        let mut lines = Vec::new();
        for (&bot, versions) in best.iter().zip(&histories) {
            let dots = versions.iter().map(|&version| scale.dot(contest, version)).collect();
            lines.push(Line::new(contest.plain_name(bot), dots));
        }
        let ticks = scale.axis.ticks().map(|elo| (signed(elo), scale.down(elo))).collect();
        Some(Chart { ticks, lines })
    }
}

/// The newest versions up to the active one, oldest first.
fn history(contest: &Contest, ratings: &LadderRatings, active: BotId) -> Vec<RatedVersion> {
    let mut versions = contest.versions_of(contest.plain_name(active));
    versions.retain(|&version| version <= active);
    let newest = &versions[versions.len().saturating_sub(MAX_VERSIONS)..];
    newest.iter().filter_map(|&bot| Some(RatedVersion { bot, elo: ratings.elo(bot.as_version())? })).collect()
}

/// Where a version goes on the chart.
struct Scale {
    axis: Axis,
    /// The versions are evenly spaced, in the order in which they were added.
    order: Vec<BotId>,
}

impl Scale {
    fn new(versions: &[RatedVersion]) -> Scale {
        let mut order: Vec<BotId> = versions.iter().map(|version| version.bot).collect();
        order.sort_unstable();
        Scale { axis: Axis::around(versions.iter().map(|version| version.elo)), order }
    }

    fn down(&self, elo: f64) -> f64 {
        rounded(100.0 - self.axis.position(elo), 1)
    }

    fn dot(&self, contest: &Contest, version: RatedVersion) -> Dot {
        let earlier = self.order.partition_point(|&other| other < version.bot);
        Dot {
            across: rounded(2.0 + 98.0 * earlier as f64 / self.order.len() as f64, 1),
            down: self.down(version.elo),
            label: format!("{}: {}", contest.bots()[version.bot].name, signed(version.elo)),
        }
    }
}

impl Line {
    fn new(name: &Untrusted, dots: Vec<Dot>) -> Line {
        let mut path = String::new();
        for Dot { across, down, .. } in &dots {
            path += &if path.is_empty() { format!("M{across} {down}") } else { format!("H{across}V{down}") };
        }
        path += "H100";
        Line { name: name.to_string(), address: in_address(name), path, dots }
    }
}
