//! Putting the page together, within its size limit.

use std::collections::HashSet;

use askama::Template;
use referee_engine::describe::Leaderboard;
use referee_engine::error::{Error, Result};
use referee_engine::record::MatchScore;
use referee_engine::spec::{Exclusion, Settings};
use referee_engine::stats::Profile;
use referee_engine::store::{Games, Reader, Summary};
use referee_engine::text::{self, Explanation};
use referee_game::Side;

use super::audience::Audience;
use super::cards::{self, Tables};
use super::overview::Overview;
use super::redact::Redactor;
use super::replays::{Coverage, Replays};
use super::sample;
use super::versions::{self, BotVersions};

/// Under 10 MB, whether a megabyte is decimal or binary.
const MAX_BYTES: usize = 9_900_000;
/// Kept free for the sentences that describe the sample of games, which are written after it is chosen.
const SPARE_BYTES: usize = 1_000;
const LONGEST_REASON: usize = 200_000;

pub struct Report {
    pub html: String,
    pub coverage: Coverage,
}

/// Its texts have no control characters, and the templates escape them for HTML.
#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    title: String,
    description: String,
    entrant: Option<String>,
    /// Why the entrant did not play. It may quote a build, so no other page has it.
    exclusion: Option<String>,
    style: &'static str,
    overview: Overview,
    versions: Vec<BotVersions>,
    /// The title of the section with the cards, and the note under it.
    cards_heading: (&'static str, &'static str),
    cards_json: String,
    replays: Replays,
}

/// What all the pages of one run share.
pub struct Pages<'a> {
    results: &'a Reader,
    leaderboard: Leaderboard<'a>,
    tables: Tables,
}

impl<'a> Pages<'a> {
    pub fn new(results: &'a Reader, summary: &'a Summary) -> Pages<'a> {
        let leaderboard = Leaderboard::new(results.path(), results.settings(), summary);
        Pages { results, tables: Tables::new(&leaderboard), leaderboard }
    }

    pub fn build(&self, audience: Audience) -> Result<Report> {
        let Pages { results, leaderboard, tables } = self;
        let Leaderboard { settings, summary, standings, .. } = leaderboard;
        // On a ladder, the versions that no longer play have no card, and their games among themselves are left out.
        let listed = standings.rows.iter().map(|row| row.bot).chain(audience.bot());
        let followed: HashSet<usize> = listed.filter(|&bot| audience.follows(bot)).collect();
        let is_followed = |score: &&MatchScore| score.bots.iter().any(|bot| followed.contains(bot));
        let matches: Vec<&MatchScore> = summary.with_games().filter(is_followed).collect();
        let profiles = profiles(results, &followed, &matches)?;
        let exclusion = if let Audience::Excluded(entry) = audience { settings.excluded.get(entry) } else { None };
        let entrant = audience.bot().map(|bot| &settings.bots[bot].name).or(exclusion.map(|entry| &entry.name));
        let played = summary.scores.iter().filter(is_followed).map(|score| u64::from(score.games)).sum();

        let mut page = Page {
            title: settings.name.to_string(),
            description: format!("{}, {}", text::count(standings.rows.len() as u64, "bot"), leaderboard.description()),
            entrant: entrant.map(|name| name.to_string()),
            exclusion: exclusion.map(|entry| explain(settings, entry)),
            style: audience.style_attribute(),
            overview: Overview::new(leaderboard, tables, audience),
            versions: versions::of_all(leaderboard, audience),
            cards_heading: (
                if entrant.is_some() { "Your bot" } else { "Bots" },
                "The charts count every game of a bot whose moves are stored.",
            ),
            cards_json: cards::json(leaderboard, tables, &profiles)?,
            replays: Replays::new(played),
        };
        let max_bytes = MAX_BYTES.saturating_sub(render(&page)?.len() + SPARE_BYTES);
        let faulty = profiles.iter().flatten().flat_map(|profile| profile.first_faults).flatten().collect();
        let games = sample::games(results, faulty, &matches, audience.bot().is_some());
        page.replays.fill(settings, games, audience.bot().as_slice(), max_bytes)?;
        Ok(Report { html: render(&page)?, coverage: page.replays.coverage })
    }
}

/// The profile of each bot, or `None` if the page has no card for it.
fn profiles(results: &Reader, followed: &HashSet<usize>, matches: &[&MatchScore]) -> Result<Vec<Option<Profile>>> {
    let Settings { bots, rules, .. } = results.settings();
    let mut profiles: Vec<_> =
        (0..bots.len()).map(|bot| followed.contains(&bot).then(|| Profile::new(rules))).collect();
    // If the run is still going, it has by now played games that the leaderboard did not count.
    for score in matches {
        let first = *results.match_games(score.id)?.start();
        for game in results.games(Games { ids: first..=first + u64::from(score.games) - 1, ..Games::default() }) {
            let game = game?;
            for side in Side::BOTH {
                profiles[game.bots[side]].iter_mut().for_each(|profile| profile.add(rules, &game, side));
            }
        }
    }
    Ok(profiles)
}

/// Why an entry was excluded, without the command that lets the organiser repeat the build.
fn explain(settings: &Settings, entry: &Exclusion) -> String {
    let reason = Explanation { command: None, ..entry.reason.clone() }.to_string();
    text::shorten(&Redactor::of_excluded(settings).escape_lines(&reason.into()), LONGEST_REASON)
}

pub(crate) fn render(page: &impl Template) -> Result<String> {
    page.render().map_err(|error| Error::Failed(format!("cannot make the page: {error}")))
}
