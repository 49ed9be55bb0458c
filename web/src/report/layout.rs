//! Which bots have a card on a page, and where its links lead.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use referee_engine::results::Contest;
use referee_engine::spec::{BotId, MatchId};
use referee_engine::text::Untrusted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A report with every bot's card and games.
    AllBots,
    /// A report with this bot's card and games.
    OneBot(BotId),
    /// A report with no card and no game, for an entry that did not play.
    TablesOnly,
    /// The live site, where bots and matches have pages of their own.
    Site,
}

/// A name as one part of an address.
pub fn in_address(name: &Untrusted) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');
    utf8_percent_encode(name.raw(), ESCAPED).to_string()
}

impl Layout {
    /// The attribute that holds an element's own style. The site's security policy leaves setting it to a script.
    pub fn style_attribute(self) -> &'static str {
        if self == Layout::Site { "data-style" } else { "style" }
    }

    /// Whether the page is about this bot alone.
    pub(super) fn is_about(self, bot: BotId) -> bool {
        self == Layout::OneBot(bot)
    }

    /// Whether a link can lead to this bot's card and games.
    pub(super) fn includes(self, bot: BotId) -> bool {
        matches!(self, Layout::AllBots | Layout::Site) || self.is_about(bot)
    }

    pub(super) fn link_to_bot(self, contest: &Contest, bot: BotId) -> Option<String> {
        if self == Layout::Site {
            return Some(site_page_of(contest, bot));
        }
        self.includes(bot).then(|| format!("#bot-{bot}"))
    }

    /// `result` is `won` or `lost`, and is the first bot's.
    pub(super) fn link_to_games(self, contest: &Contest, [bot, other]: [BotId; 2], result: &str) -> Option<String> {
        if !self.includes(bot) && !self.includes(other) {
            return None;
        }
        let page = if self == Layout::Site { site_page_of(contest, bot) } else { String::new() };
        Some(format!("{page}#games-{bot}-{other}-{result}"))
    }

    pub(super) fn link_to_match(self, id: MatchId, bots: [BotId; 2]) -> Option<String> {
        if self == Layout::Site {
            return Some(format!("matches/{id}"));
        }
        bots.iter().any(|&bot| self.includes(bot)).then(|| format!("#match-{id}"))
    }
}

fn site_page_of(contest: &Contest, bot: BotId) -> String {
    format!("bots/{}", in_address(contest.plain_name(bot)))
}
