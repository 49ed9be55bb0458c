//! Whom a page is for, which decides what it may show.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use referee_engine::error::Result;
use referee_engine::spec::{Settings, Version};
use referee_engine::store::Reader;
use referee_engine::text::Untrusted;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Everyone,
    /// The author of the bot with this index.
    Entrant(usize),
    /// The author of the excluded entry with this index.
    Excluded(usize),
    /// A visitor to the live site, where bots and matches have pages of their own.
    Site,
}

/// A name as one part of an address.
pub fn in_address(name: &Untrusted) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'@');
    utf8_percent_encode(name.raw(), ESCAPED).to_string()
}

impl Audience {
    pub fn entrant(results: &Reader, name: &str) -> Result<Audience> {
        let excluded = results.settings().excluded.iter().position(|entry| entry.name == Untrusted::name(name));
        let has_played = |&bot: &usize| results.settings().version(bot).is_none_or(Version::has_passed);
        match (results.bot_named(name), excluded) {
            (bot, Some(entry)) if !bot.as_ref().is_ok_and(has_played) => Ok(Audience::Excluded(entry)),
            (bot, _) => bot.map(Audience::Entrant),
        }
    }

    /// Everyone who has a page of their own: the authors of the bots that are no builtins, and of the excluded entries.
    pub fn entrants(settings: &Settings) -> impl Iterator<Item = (&Untrusted, Audience)> {
        let has_authors = settings.bots.iter().any(|bot| bot.command().is_some());
        let bots = settings.bots.iter().enumerate().filter(move |(_, bot)| bot.command().is_some() || !has_authors);
        let bots = bots.filter(|&(index, _)| settings.version(index).is_none_or(Version::is_active));
        let excluded =
            settings.excluded.iter().enumerate().map(|(index, entry)| (&entry.name, Audience::Excluded(index)));
        bots.map(|(index, _)| (settings.plain_name(index), Audience::Entrant(index))).chain(excluded)
    }

    /// The attribute that holds an element's own style. The site's security policy leaves setting it to a script.
    pub fn style_attribute(self) -> &'static str {
        if self == Audience::Site { "data-style" } else { "style" }
    }

    pub(super) fn bot(self) -> Option<usize> {
        match self {
            Audience::Entrant(bot) => Some(bot),
            Audience::Everyone | Audience::Excluded(_) | Audience::Site => None,
        }
    }

    /// Whether the page has this bot's card and games.
    pub(super) fn follows(self, bot: usize) -> bool {
        matches!(self, Audience::Everyone | Audience::Site) || self == Audience::Entrant(bot)
    }

    /// The page that has a bot's card and games. It is empty if that is this page.
    fn page_of(self, settings: &Settings, bot: usize) -> String {
        if self == Audience::Site { format!("bots/{}", in_address(settings.plain_name(bot))) } else { String::new() }
    }

    pub(super) fn link_to_bot(self, settings: &Settings, bot: usize) -> Option<String> {
        let link = || if self == Audience::Site { self.page_of(settings, bot) } else { format!("#bot-{bot}") };
        self.follows(bot).then(link)
    }

    /// `result` is `won` or `lost`, and is the first bot's.
    pub(super) fn link_to_games(self, settings: &Settings, [bot, other]: [usize; 2], result: &str) -> Option<String> {
        (self.follows(bot) || self.follows(other))
            .then(|| format!("{}#games-{bot}-{other}-{result}", self.page_of(settings, bot)))
    }

    pub(super) fn link_to_match(self, id: u64, bots: [usize; 2]) -> Option<String> {
        let link = if self == Audience::Site { format!("matches/{id}") } else { format!("#match-{id}") };
        bots.iter().any(|&bot| self.follows(bot)).then_some(link)
    }
}
