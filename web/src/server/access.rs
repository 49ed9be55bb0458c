//! The caller of a request. [`referee_engine::audience`] decides what they may see, and here a "no" becomes a status.

use axum::http::StatusCode;
use referee_engine::audience::{self, Audience, GamesShown, Viewer, VisibleGame};
use referee_engine::record::GameRecord;
use referee_engine::spec::BotId;
use referee_engine::text::{Explanation, Untrusted};

use super::failure::{Failure, Reply, refuse};
use super::snapshot::Snapshot;

#[derive(Clone)]
pub struct Caller {
    pub viewer: Viewer,
    /// Why the token that came with the request no longer works, if it once did.
    pub ended_token: Option<&'static str>,
    /// Whether the token came in a cookie, which all the tabs of a browser share.
    pub has_cookie: bool,
}

impl Caller {
    pub const ANYONE: Caller = Caller { viewer: Viewer::Anyone, ended_token: None, has_cookie: false };

    /// The name of their bot, if they are an entrant.
    pub fn name(&self) -> Option<&Untrusted> {
        self.viewer.name()
    }

    pub fn is_staff(&self) -> bool {
        matches!(self.viewer, Viewer::Staff(_))
    }

    /// Who is signed in, as a page says it.
    pub fn signed_in_as(&self) -> Option<Untrusted> {
        match &self.viewer {
            Viewer::Anyone => None,
            Viewer::Entrant(name) => Some(name.clone()),
            Viewer::Staff(name) => Some(format!("{} (staff)", name.raw()).into()),
            Viewer::Projector => Some("a projector".into()),
        }
    }

    pub fn require_entrant(&self) -> Reply<&Untrusted> {
        let why = match (self.name(), self.ended_token) {
            (Some(name), _) => return Ok(name),
            (None, Some(why)) => why,
            (None, None) if self.is_staff() => return refuse(StatusCode::FORBIDDEN, "a staff link has no bot"),
            (None, None) => {
                "you are not signed in; open your invitation link, or from a program send `Authorization: Bearer TOKEN`"
            }
        };
        refuse(StatusCode::UNAUTHORIZED, why)
    }

    pub fn audience<'a>(&'a self, snapshot: &'a Snapshot) -> Audience<'a> {
        let shown = if snapshot.has_private_games() { GamesShown::ToTheirEntrants } else { GamesShown::ToEveryone };
        Audience::new(&snapshot.contest, &self.viewer, shown)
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
