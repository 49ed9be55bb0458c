//! The tokens of entrants and of staff, of which only hashes are stored.

use rusqlite::{OptionalExtension, Row};

use super::database::LadderStore;
use super::events;
use crate::error::Result;
use crate::spec::{Act, Event};
use crate::text::{Untrusted, time_now};

/// A projector's token is this and the hash of a staff token. So it ends with that one, and does not reveal it.
const PROJECTOR: &str = "projector-";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Entrant,
    Staff,
}

/// What a token is good for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum TokenState {
    #[default]
    Unknown,
    Valid(Role, Untrusted),
    /// It shows the games, and nothing else that is private.
    Projector,
    Revoked,
    /// Its holder has been invited again.
    Replaced,
}

pub struct NewToken {
    pub name: Untrusted,
    /// The `match` of the roster's row that it is for. It is empty if there is none.
    pub member: Untrusted,
    pub token: String,
}

/// An entrant's link that works.
pub struct Link {
    pub bot: Untrusted,
    pub member: Untrusted,
    pub has_been_used: bool,
}

impl LadderStore {
    /// Each replaces its name's earlier token for the same member or for nobody in particular, and its member's for
    /// any other team.
    pub fn invite(&self, role: Role, tokens: &[NewToken]) -> Result<()> {
        let replace = "UPDATE tokens SET ended = 'replaced' WHERE ended IS NULL AND is_staff = ?1
                       AND (name = ?2 AND '' IN (member, ?3) OR member = ?3 AND member != '')";
        let insert = "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, NULL, NULL)";
        let is_staff = role == Role::Staff;
        self.write(|connection| {
            for NewToken { name, member, token } in tokens {
                connection.prepare_cached(replace)?.execute((is_staff, name, member))?;
                connection.prepare_cached(insert)?.execute((hash(token), name, is_staff, member, time_now()))?;
                if !is_staff {
                    events::append_now(connection, self.organisers_event(name, Act::Invited))?;
                }
            }
            Ok(())
        })
    }

    /// Ends all the name's tokens, in both roles. Returns whether it had any.
    pub fn revoke(&self, name: &Untrusted) -> Result<bool> {
        let sql = "UPDATE tokens SET ended = 'revoked' WHERE name = ? AND is_staff = ? AND ended IS NULL";
        self.write(|connection| {
            let was_staff = connection.execute(sql, (name, true))? > 0;
            let was_entrant = connection.execute(sql, (name, false))? > 0;
            if was_entrant {
                events::append_now(connection, self.organisers_event(name, Act::Revoked))?;
            }
            Ok(was_staff || was_entrant)
        })
    }

    /// The first use of a token is noted, so that staff can see who has signed in.
    pub fn token_state(&self, token: &str) -> Result<TokenState> {
        let projector_of = token.strip_prefix(PROJECTOR);
        let hash = projector_of.map_or_else(|| hash(token), str::to_owned);
        let sql = "SELECT name, is_staff, ended, first_used IS NULL FROM tokens WHERE token_hash = ?";
        let found: Option<(Untrusted, bool, Option<String>, bool)> = self
            .read(|connection| connection.prepare_cached(sql)?.query_one([&hash], |row| row.try_into()).optional())?;
        let Some((name, is_staff, ended, is_new)) = found else { return Ok(TokenState::Unknown) };
        if let Some(how) = ended {
            return Ok(if how == "revoked" { TokenState::Revoked } else { TokenState::Replaced });
        }
        if projector_of.is_some() {
            return Ok(if is_staff { TokenState::Projector } else { TokenState::Unknown });
        }
        if is_new {
            let sql = "UPDATE tokens SET first_used = ? WHERE token_hash = ?";
            // A full disk must not keep anyone from signing in.
            let _ = self.write(|connection| connection.execute(sql, (time_now(), &hash)));
        }
        Ok(TokenState::Valid(if is_staff { Role::Staff } else { Role::Entrant }, name))
    }

    /// `None` if this member of staff has no token that works.
    pub fn projector_token(&self, staff: &Untrusted) -> Result<Option<String>> {
        let sql = "SELECT ? || token_hash FROM tokens WHERE name = ? AND is_staff AND ended IS NULL";
        self.read(|connection| connection.query_row(sql, (PROJECTOR, staff), |row| row.get(0)).optional())
    }

    /// With `also_revoked`, it has those too that were revoked.
    pub fn links(&self, also_revoked: bool) -> Result<Vec<Link>> {
        let sql = "SELECT name, member, first_used IS NOT NULL FROM tokens
                   WHERE NOT is_staff AND (ended IS NULL OR ? AND ended = 'revoked')";
        let read = |row: &Row<'_>| Ok(Link { bot: row.get(0)?, member: row.get(1)?, has_been_used: row.get(2)? });
        self.read(|connection| connection.prepare_cached(sql)?.query_map([also_revoked], read)?.collect())
    }

    /// An act of whoever has the ladder open: the organiser, or a member of staff on the site.
    pub fn organisers_event(&self, bot: &Untrusted, act: Act) -> Event {
        Event::of_organiser(bot, act, self.staff.as_ref())
    }
}

/// A token is too random to be guessed from its hash, so the hash need not be slow or salted.
fn hash(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}
