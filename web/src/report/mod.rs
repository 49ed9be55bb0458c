//! A run as one web page that needs nothing else.
//!
//! Templates draw the tables. Scripts draw the bots' cards and the replays from embedded JSON, which holds every
//! shot's result, so they know no rules. Replays get whatever room the rest leaves.

mod assets;
mod bracket;
mod cards;
mod packing;
mod redact;
mod replays;
mod sample;
mod tables;

use askama::Template;
use referee_game::Side;

use self::bracket::Rounds;
use self::redact::Redactor;
use self::replays::{Coverage, Replays};
use self::tables::{Grid, Table};
use super::leaderboard::Leaderboard;
use super::words;
use crate::config::{Exclusion, Settings, tidy_name};
use crate::error::{Error, Result};
use crate::record::MatchScore;
use crate::stats::Profile;
use crate::store::{Games, Reader};
use crate::text;

/// Under 10 MB, whether a megabyte is decimal or binary.
const MAX_BYTES: usize = 9_900_000;
/// For the sentences on the sample, which are written once it is chosen.
const SPARE_BYTES: usize = 1_000;
/// Every ordinary name is whole at this width; only escapes and wide scripts can exceed it.
const WIDEST_NAME: usize = 100;
const LONGEST_REASON: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Everyone,
    /// The author of this bot.
    Entrant(usize),
    /// The author of this one of the excluded entries.
    Excluded(usize),
}

impl Audience {
    pub fn entrant(results: &Reader, name: &str) -> Result<Audience> {
        let excluded = results.settings().excluded.iter().position(|entry| entry.name == tidy_name(name));
        results.bot_named(name).map(Audience::Entrant).or_else(|error| excluded.map(Audience::Excluded).ok_or(error))
    }

    fn bot(self) -> Option<usize> {
        match self {
            Audience::Entrant(bot) => Some(bot),
            Audience::Everyone | Audience::Excluded(_) => None,
        }
    }

    /// Whether the page has this bot's card and games.
    fn follows(self, bot: usize) -> bool {
        self == Audience::Everyone || self == Audience::Entrant(bot)
    }
}

pub struct Report {
    pub html: String,
    pub coverage: Coverage,
}

/// Its texts are inert, and the templates escape them.
#[derive(Template)]
#[template(path = "page.html")]
struct Page {
    title: String,
    description: String,
    entrant: Option<String>,
    /// Why the entrant did not play. It may quote a build, so no other page has it.
    exclusion: Option<String>,
    excluded: Vec<String>,
    remarks: Vec<String>,
    table: Table,
    bracket: Option<Rounds>,
    grid: Grid,
    cards_json: String,
    replays: Replays,
}

pub fn build(results: &Reader, audience: Audience) -> Result<Report> {
    let (settings, summary) = (results.settings(), results.summary()?);
    let leaderboard = Leaderboard::new(results.path(), settings, &summary);
    let standings = &leaderboard.standings;
    let head_to_head = standings.head_to_head(&summary.scores);
    let matches: Vec<&MatchScore> =
        summary.scores.iter().filter(|score| score.bots.into_iter().any(|bot| audience.follows(bot))).collect();
    let profiles = profiles(results, audience, &matches)?;
    let exclusion = if let Audience::Excluded(entry) = audience { settings.excluded.get(entry) } else { None };
    let entrant = audience.bot().map(|bot| &settings.bots[bot].name).or(exclusion.map(|entry| &entry.name));

    let mut page = Page {
        title: text::inert(&settings.name),
        description: format!("{}, {}", text::count(settings.bots.len() as u64, "bot"), leaderboard.description()),
        entrant: entrant.map(|name| text::inert(name)),
        exclusion: exclusion.map(|entry| explain(settings, entry)),
        excluded: settings.excluded.iter().map(|entry| text::shorten(&text::inert(&entry.name), WIDEST_NAME)).collect(),
        remarks: leaderboard.remarks(),
        table: Table::new(settings, standings, audience),
        bracket: standings.bracket.as_ref().map(|bracket| Rounds::new(settings, bracket, audience)),
        grid: Grid::new(settings, standings, &head_to_head, audience),
        cards_json: cards::json(settings, standings, &head_to_head, &profiles)?,
        replays: Replays::none(matches.iter().map(|score| u64::from(score.games)).sum()),
    };
    let room = MAX_BYTES.saturating_sub(render(&page)?.len() + SPARE_BYTES);
    let faulty = profiles.iter().flatten().flat_map(|profile| profile.first_faults).flatten().collect();
    let games = sample::games(results, faulty, &matches, audience.bot().is_some());
    page.replays.fill(settings, games, audience.bot(), room)?;
    Ok(Report { html: render(&page)?, coverage: page.replays.coverage })
}

/// By bot, for those that the audience follows.
fn profiles(results: &Reader, audience: Audience, matches: &[&MatchScore]) -> Result<Vec<Option<Profile>>> {
    let Settings { bots, rules, .. } = results.settings();
    let mut profiles: Vec<_> = (0..bots.len()).map(|bot| audience.follows(bot).then(|| Profile::new(rules))).collect();
    if matches.is_empty() {
        return Ok(profiles);
    }
    for game in results.games(Games { bot: audience.bot(), ..Games::default() }) {
        let game = game?;
        // A run that goes on has by now played games that the leaderboard did not count.
        if matches.binary_search_by_key(&game.match_id, |score| score.id).is_ok_and(|at| game.game <= matches[at].games)
        {
            for side in Side::BOTH {
                profiles[game.bots[side]].iter_mut().for_each(|profile| profile.add(rules, &game, side));
            }
        }
    }
    Ok(profiles)
}

/// The reason, without the line that tells the organiser how to repeat the build.
fn explain(settings: &Settings, entry: &Exclusion) -> String {
    let lines: Vec<&str> = entry.reason.lines().filter(|line| !line.starts_with("$ cd ")).collect();
    text::shorten(&Redactor::of_excluded(settings).inert_lines(&lines.join("\n")), LONGEST_REASON)
}

fn render(page: &Page) -> Result<String> {
    page.render().map_err(|error| Error::Failed(format!("cannot make the page: {error}")))
}

/// A bot's name, cut to `width` columns.
fn short_name(settings: &Settings, bot: usize, width: usize) -> String {
    text::shorten(&words::bot_name(settings, bot), width)
}
