//! The tokens of entrants and of staff, of which only hashes are stored.

use rusqlite::{Connection, OptionalExtension};

use super::database::LadderStore;
use super::events;
use crate::error::Result;
use crate::spec::{Act, Actor, Event};
use crate::text::{Untrusted, time_now};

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
    Revoked,
    /// Its holder has been invited again.
    Replaced,
}

impl Role {
    /// The table of its tokens, and the column for the name.
    fn table(self) -> (&'static str, &'static str) {
        match self {
            Role::Entrant => ("invitations", "bot"),
            Role::Staff => ("staff", "name"),
        }
    }
}

impl LadderStore {
    /// Gives each name its token, instead of any that it had in this role.
    pub fn invite(&self, role: Role, tokens: &[(Untrusted, String)]) -> Result<()> {
        let sql = format!("INSERT INTO {} VALUES (?, ?, ?)", role.table().0);
        self.write(|connection| {
            for (name, token) in tokens {
                end_token(connection, role, name, false)?;
                connection.execute(&sql, (name, hash(token), time_now()))?;
                if role == Role::Entrant {
                    events::append_now(connection, Event::new(name, Act::Invited, None, Actor::Organiser))?;
                }
            }
            Ok(())
        })
    }

    /// Ends the name's tokens in both roles. Returns whether it had any.
    pub fn revoke(&self, name: &Untrusted) -> Result<bool> {
        self.write(|connection| {
            let was_staff = end_token(connection, Role::Staff, name, true)?;
            let was_entrant = end_token(connection, Role::Entrant, name, true)?;
            if was_entrant {
                events::append_now(connection, Event::new(name, Act::Revoked, None, Actor::Organiser))?;
            }
            Ok(was_staff || was_entrant)
        })
    }

    pub fn token_state(&self, token: &str) -> Result<TokenState> {
        let hash = hash(token);
        self.read(|connection| {
            for role in [Role::Entrant, Role::Staff] {
                let (table, name) = role.table();
                let mut find =
                    connection.prepare_cached(&format!("SELECT {name} FROM {table} WHERE token_hash = ?"))?;
                if let Some(name) = find.query_one([&hash], |row| row.get(0)).optional()? {
                    return Ok(TokenState::Valid(role, name));
                }
            }
            let mut find = connection.prepare_cached("SELECT was_revoked FROM ended_tokens WHERE token_hash = ?")?;
            Ok(match find.query_one([&hash], |row| row.get(0)).optional()? {
                Some(true) => TokenState::Revoked,
                Some(false) => TokenState::Replaced,
                None => TokenState::Unknown,
            })
        })
    }
}

/// Returns whether there was one.
fn end_token(connection: &Connection, role: Role, name: &Untrusted, is_revoked: bool) -> rusqlite::Result<bool> {
    let (table, column) = role.table();
    let keep = format!("REPLACE INTO ended_tokens SELECT token_hash, ? FROM {table} WHERE {column} = ?");
    connection.execute(&keep, (is_revoked, name))?;
    Ok(connection.execute(&format!("DELETE FROM {table} WHERE {column} = ?"), [name])? > 0)
}

/// A token is too random to be guessed from its hash, so the hash need not be slow or salted.
fn hash(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}
