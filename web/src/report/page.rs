//! Putting the page together, within its size limit.

use askama::Template;
use referee_engine::audience::{Audience, GamesShown, Recipient};
use referee_engine::describe::Leaderboard;
use referee_engine::error::{Error, Result};
use referee_engine::results::{Results, Summary, View};
use referee_engine::spec::{BotId, PerBot};
use referee_engine::text::{self, Explanation};

use super::layout::Layout;
use super::overview::{self, Overview};
use super::replays::{Coverage, Replays};
use super::shared::Shared;
use super::survey::Survey;
use super::versions::{self, BotVersions};
use super::{cards, sample};

/// Under 10 MB, whether a megabyte is decimal or binary.
const MAX_BYTES: usize = 9_900_000;
/// Kept free for the sentences that describe the sample of games, which are written after it is chosen.
const SPARE_BYTES: usize = 1_000;
const LONGEST_REASON: usize = 200_000;

pub struct ReportPage {
    pub html: String,
    pub coverage: Coverage,
}

/// The large part of the page, which does not depend on how many games fit.
#[derive(Template)]
#[template(path = "tables.html")]
struct Tables<'a> {
    style: &'static str,
    overview: &'a Overview,
    versions: &'a [BotVersions],
}

/// Its texts have no control characters, and the templates escape them for HTML.
#[derive(Template)]
#[template(path = "page.html")]
struct Page<'a> {
    title: String,
    description: String,
    entrant: Option<String>,
    /// Why the entrant did not play.
    exclusion: Option<String>,
    overview: &'a Overview,
    versions: &'a [BotVersions],
    tables_html: String,
    cards_title: &'static str,
    cards_note: &'static str,
    cards_json: String,
    /// The bot that the page is about, if it is about one.
    bot: Option<BotId>,
    replays: Replays,
}

/// Makes the reports of one run.
pub struct Pages<'a> {
    results: &'a Results,
    board: Leaderboard<'a>,
    shared: Shared,
}

impl<'a> Pages<'a> {
    pub fn new(results: &'a Results, summary: &'a Summary, view: &'a View) -> Pages<'a> {
        let board = Leaderboard::new(results.path(), results.contest(), summary, view);
        let shared = Shared::new(&board);
        Pages { results, board, shared }
    }

    pub fn build(&self, recipient: &Recipient) -> Result<ReportPage> {
        let Pages { results, board, shared } = self;
        let contest = board.contest;
        let viewer = recipient.viewer(contest);
        // The organiser hands a report out, and so chooses who sees its games.
        let audience = Audience::new(contest, &viewer, GamesShown::ToEveryone);
        let (layout, entrant) = match recipient {
            Recipient::Everyone => (Layout::AllBots, None),
            Recipient::Author(bot) => (Layout::OneBot(*bot), Some(contest.bots()[*bot].name.to_string())),
            Recipient::Excluded(name) => (Layout::TablesOnly, Some(name.to_string())),
        };
        let exclusion = if layout == Layout::TablesOnly { audience.exclusion() } else { None };

        let survey = Survey::new(results, board.summary, &self.bots_with_cards(layout), layout == Layout::AllBots)?;
        let overview = &Overview::new(board, shared, layout);
        let versions = &versions::of_all(board, layout, &audience);
        let mut page = Page {
            title: contest.name().to_string(),
            description: overview::description(board),
            exclusion: exclusion.as_ref().map(exclusion_text),
            overview,
            versions,
            tables_html: render(&Tables { style: layout.style_attribute(), overview, versions })?,
            cards_title: if entrant.is_some() { "Your bot" } else { "Bots" },
            cards_note: "The charts count every game of a bot whose moves are stored.",
            cards_json: cards::json(board, shared, &survey.profiles, contest.bots().keys().collect())?,
            entrant,
            bot: if let Layout::OneBot(bot) = layout { Some(bot) } else { None },
            replays: Replays::new(survey.games_played),
        };

        let room = MAX_BYTES.saturating_sub(render(&page)?.len() + SPARE_BYTES);
        let with_logs = viewer.name().is_some();
        let games = sample::games(results, survey.faulty_games(), &survey.matches, with_logs);
        let visible = games.filter_map(|game| game.map(|game| audience.game(game)).transpose());
        page.replays.fill(contest, visible, room)?;
        Ok(ReportPage { html: render(&page)?, coverage: page.replays.coverage })
    }

    /// On a ladder, a version that no longer plays has a card only in a report that is about it.
    fn bots_with_cards(&self, layout: Layout) -> PerBot<bool> {
        let mut has_card: PerBot<bool> = self.board.contest.bots().keys().map(|bot| layout.is_about(bot)).collect();
        for row in &self.board.standings.rows {
            has_card[row.bot] = layout.includes(row.bot);
        }
        has_card
    }
}

fn exclusion_text(reason: &Explanation) -> String {
    let lines: Vec<String> = text::escape_lines(&reason.to_string()).collect();
    text::shorten(&lines.join("\n"), LONGEST_REASON)
}

pub(crate) fn render(page: &impl Template) -> Result<String> {
    page.render().map_err(|error| Error::Failed(format!("cannot make the page: {error}")))
}
