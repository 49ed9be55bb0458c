//! The caller of a request. [`referee_engine::audience`] decides what they may see, and here a "no" becomes a status.

use axum::http::StatusCode;
use referee_engine::audience::{self, Audience, GamesShown, Viewer, VisibleGame};
use referee_engine::record::GameRecord;
use referee_engine::spec::BotId;
use referee_engine::text::{Explanation, Untrusted};

use super::failure::{Failure, Reply, refuse};
use super::snapshot::Snapshot;

/// It is an entrant if the request has their token.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Caller(pub Viewer);

impl Caller {
    pub const ANYONE: Caller = Caller(Viewer::Anyone);

    pub fn name(&self) -> Option<&Untrusted> {
        self.0.name()
    }

    pub fn require_entrant(&self) -> Reply<&Untrusted> {
        match self.name() {
            Some(name) => Ok(name),
            None => refuse(
                StatusCode::UNAUTHORIZED,
                "this needs an entrant's token; open your invitation link, or send `Authorization: Bearer TOKEN`",
            ),
        }
    }

    pub fn audience<'a>(&'a self, snapshot: &'a Snapshot) -> Audience<'a> {
        let games_shown = match &snapshot.ladder_file {
            Some(file) if !file.site.shows_all_games => GamesShown::ToTheirEntrants,
            _ => GamesShown::ToEveryone,
        };
        Audience::new(&snapshot.contest, &self.0, games_shown)
    }

    pub fn owns(&self, snapshot: &Snapshot, bot: BotId) -> bool {
        self.audience(snapshot).owns(bot)
    }

    pub fn require_games(&self, snapshot: &Snapshot, bots: [BotId; 2]) -> Reply<()> {
        if self.audience(snapshot).may_see_games(bots) { Ok(()) } else { Err(self.game_is_private()) }
    }

    pub fn require_game<'a>(&'a self, snapshot: &'a Snapshot, game: GameRecord) -> Reply<VisibleGame<'a>> {
        self.audience(snapshot).game(game).ok_or_else(|| self.game_is_private())
    }

    fn game_is_private(&self) -> Failure {
        let status = if self.name().is_some() { StatusCode::FORBIDDEN } else { StatusCode::UNAUTHORIZED };
        Failure::Refused(status, "on this ladder a game is shown only to its two entrants".into())
    }
}

/// Why an upload could not be read, for the entrant who sent it.
pub fn view_of_refusal(snapshot: &Snapshot, why: &Explanation) -> Explanation {
    audience::refusal(&snapshot.contest, why)
}
