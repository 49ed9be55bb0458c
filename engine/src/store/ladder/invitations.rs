//! Entrants' tokens, of which only hashes are stored.

use rusqlite::OptionalExtension;

use super::database::LadderStore;
use crate::error::Result;
use crate::text::{Untrusted, time_now};

impl LadderStore {
    /// Gives each bot its token, in place of any that it had.
    pub fn invite(&self, tokens: &[(Untrusted, String)]) -> Result<()> {
        let sql = "REPLACE INTO invitations VALUES (?, ?, ?)";
        self.write(|connection| {
            tokens
                .iter()
                .try_for_each(|(bot, token)| connection.execute(sql, (bot.raw(), hash(token), time_now())).map(drop))
        })
    }

    /// Returns whether the bot had a token.
    pub fn revoke(&self, bot: &Untrusted) -> Result<bool> {
        self.write(|connection| Ok(connection.execute("DELETE FROM invitations WHERE bot = ?", [bot.raw()])? > 0))
    }

    /// The bot that a token belongs to.
    pub fn entrant(&self, token: &str) -> Result<Option<Untrusted>> {
        let sql = "SELECT bot FROM invitations WHERE token_hash = ?";
        let bot = self.read(|connection| {
            connection.prepare_cached(sql)?.query_one([hash(token)], |row| row.get::<_, String>(0)).optional()
        })?;
        Ok(bot.map(Untrusted::from))
    }
}

/// A token is too random to be guessed from its hash, so the hash need not be slow or salted.
fn hash(token: &str) -> String {
    blake3::hash(token.as_bytes()).to_string()
}
