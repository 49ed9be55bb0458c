//! Entrants' tokens, of which only hashes are stored.

use rusqlite::OptionalExtension;

use super::database::LadderStore;
use super::events;
use crate::error::Result;
use crate::spec::{Act, Actor, Event};
use crate::text::{Untrusted, time_now};

impl LadderStore {
    /// Gives each bot its token, instead of any that it had.
    pub fn invite(&self, tokens: &[(Untrusted, String)]) -> Result<()> {
        let sql = "REPLACE INTO invitations VALUES (?, ?, ?)";
        self.write(|connection| {
            for (bot, token) in tokens {
                connection.execute(sql, (bot, hash(token), time_now()))?;
                events::append_now(connection, Event::new(bot, Act::Invited, None, Actor::Organiser))?;
            }
            Ok(())
        })
    }

    /// Returns whether the bot had a token.
    pub fn revoke(&self, bot: &Untrusted) -> Result<bool> {
        self.write(|connection| {
            let had_token = connection.execute("DELETE FROM invitations WHERE bot = ?", [bot])? > 0;
            if had_token {
                events::append_now(connection, Event::new(bot, Act::Revoked, None, Actor::Organiser))?;
            }
            Ok(had_token)
        })
    }

    /// The bot that a token belongs to.
    pub fn entrant(&self, token: &str) -> Result<Option<Untrusted>> {
        let sql = "SELECT bot FROM invitations WHERE token_hash = ?";
        self.read(|connection| connection.prepare_cached(sql)?.query_one([hash(token)], |row| row.get(0)).optional())
    }
}

/// A token is too random to be guessed from its hash, so the hash need not be slow or salted.
fn hash(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}
